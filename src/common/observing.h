/* observing.h (both sides): the tables that can be read beside a running statement. docs/sql.md has them. */
#pragma once

enum observation {
    OBSERVE_STATS = 0,
    OBSERVE_PAGES = 1,
};

#define STATS_COLUMNS "name, value"
#define PAGES_COLUMNS "first_page, pages, warm, pinned, dirty, reads"

enum {
    STATS_COLUMN_COUNT = 2,
    PAGES_COLUMN_COUNT = 6,
    STRETCHES_MAX = 1024, /* rows of sqlshield_pages */
    OBSERVATION_BYTES_MAX = 64 * 1024
};
