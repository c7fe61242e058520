/* config_file.h (untrusted): a server's INI file, which sqlshield.ini(5) describes. */
#pragma once

#include "serve/settings.h"

/* A setting whose entry in `flagged` is not NULL is checked, but left to its flag. SS_INVALID names the line.
 */
ss_status read_config_file(const char *path, const char *const flagged[SERVE_SETTING_COUNT],
                           struct serve_settings *settings, struct ss_error *error);
