/* real_path.h (untrusted): the one name under which the home knows a file. */
#pragma once

#include <limits.h>

#include "common/status.h"

/* As realpath, but the file and its folders need not exist, and a dangling link leads to its target. */
ss_status real_path(const char *path, char real[PATH_MAX], struct ss_error *error);
