/* moment.h (untrusted): dates and times of the years 1 to 9999, between ISO 8601's text, in which SQLite
 * keeps them, and PostgreSQL's counts from the start of 2000. */
#pragma once

#include "proxy/types.h"

#define PG_DAY INT64_C(86400000000)

/* In microseconds. */
struct pg_moment {
    int64_t local; /* since 2000 began or, without a date, since midnight */
    int64_t zone;  /* east of UTC */
    bool has_date, has_time, has_zone;
};

/* [YYYY-MM-DD][ or T][HH:MM[:SS[.FFFFFF]]][Z or ±HH[:MM[:SS]]] */
bool pg_parse_moment(struct text text, struct pg_moment *moment);
/* As the kind counts it: days for a date, and else microseconds. False if that would lose something. */
bool pg_moment_count(const struct pg_moment *moment, enum pg_kind kind, int64_t *count);
bool pg_count_is_in_range(int64_t count, enum pg_kind kind);
/* Of a count that is in range. It names no zone. */
void pg_write_moment(struct writer *writer, int64_t count, enum pg_kind kind);
