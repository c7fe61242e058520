/* since.h (untrusted): a moment in the past, as people type it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes "2026-01-31", with or without a time and a zone; "today" and "yesterday"; and a time ago, such as
 * "7d", "1h30m" or "2 hours ago". Without a zone, time is local. The result is in milliseconds since 1970. */
bool parse_since(const char *text, int64_t *milliseconds);
