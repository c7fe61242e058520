/* home.h (untrusted): SQLSHIELD_HOME, the folder of keys, anchors, places and violation logs. docs/home.md
 * specifies what it holds. Every `path` buffer under src/host has PATH_MAX bytes. */
#pragma once

#include <limits.h>

#include "common/status.h"

/* The path of `name` ("keys", "keys/…") in the home, or of the home itself for "". Creates nothing. Fails if
 * the environment gives no place for a home. */
ss_status home_path(const char *name, char path[PATH_MAX], struct ss_error *error);

/* The same for a folder, which is made with its parents if need be: mode 0700, durably. */
ss_status home_make_folder(const char *name, char path[PATH_MAX], struct ss_error *error);
/* Makes any folder in that way. */
ss_status make_private_folder(const char *path, struct ss_error *error);
