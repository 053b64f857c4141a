/* All that the page may ask for. The server sends these and the export embeds them, so neither
 * opens a file by a name that a request or a profile gives. */
#ifndef BPROF_WEB_RESOURCES_H
#define BPROF_WEB_RESOURCES_H

#include "web/catalog.h"

typedef struct {
  char *name; /* "profile.json", "stacks.bin", "times-0.bin"; or "source/" or "code/" and an id */
  bool is_json;
  GBytes *bytes;
} Resource;

/* An array of Resource, which frees them. */
GPtrArray *resources_new(const Profile *profile, CodeExtent extent);

#endif
