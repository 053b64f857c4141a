/* What the overview says about a profile in words. */
#ifndef BPROF_WEB_FACTS_H
#define BPROF_WEB_FACTS_H

#include "model/profile.h"

#include <jansson.h>

/* An object with "title", "facts", "losses", "remarks" and "warnings". */
json_t *describe_facts(const Profile *profile);

#endif
