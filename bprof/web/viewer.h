/* The browser viewer, served or as one file. */
#ifndef BPROF_WEB_VIEWER_H
#define BPROF_WEB_VIEWER_H

#include "model/profile.h"

#include <stdio.h>

bool write_html(const Profile *profile, FILE *out, GError **error);

/* Listens on loopback (port 0 is any free one), calls `ready` with the port, and serves until
 * SIGINT or SIGTERM. */
bool serve_viewer(const Profile *profile, unsigned port, void (*ready)(unsigned port),
                  GError **error);

#endif
