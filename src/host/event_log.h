/* event_log.h (untrusted): the violation log in the home. It needs neither a key nor the database. Paths may
 * be given in any form; the real one counts. */
#pragma once

#include <stdbool.h>

#include "common/host_calls.h"
#include "common/status.h"

enum {
    EVENT_DIGEST_BYTES = 32,
    EVENT_TIME_TEXT_MAX = 32
};

/* Repeats and floods are folded into an earlier entry of their kind, which counts them. */
struct event_entry {
    uint64_t number;         /* from 1, among the entries of all databases */
    int64_t time, last_time; /* of its first and latest event, in milliseconds since 1970 */
    uint64_t count;
    char *database; /* the real path at the time; "" stands for any database, once the log is full */
    uint8_t id[DATABASE_ID_BYTES];
    struct event event;
    uint8_t digest[EVENT_DIGEST_BYTES];
};

/* All zeroes is an empty one. */
struct event_list {
    struct event_entry *entries;
    size_t count;
};

/* Durable on return. `id` is NULL or all zeroes if it is not known. */
ss_status event_log_add(const char *path, const uint8_t id[DATABASE_ID_BYTES], const struct event *event,
                        struct ss_error *error);

/* The entries about the database that is at `path`, wherever it was then, and about any that was there
 * before; with NULL, about all. Oldest first, and only those with an event at or after `since`. SS_VIOLATION
 * if the chain is broken; the list then holds what could be read. Free it whatever the result. */
ss_status event_log_read(const char *path, int64_t since, struct event_list *list, struct ss_error *error);
void event_list_free(struct event_list *list);

/* The digest of the last entry in the home's own log. Zeroes if it has none, or cannot be read. */
void event_log_head(uint8_t digest[EVENT_DIGEST_BYTES]);

/* Visits those entries, then each that is added or whose count grows, until `visit` returns false or the
 * chain breaks. `entry` is NULL before each pause, which comes a few times a second: the time to flush, or to
 * stop. */
ss_status event_log_follow(const char *path, int64_t since,
                           bool (*visit)(const struct event_entry *entry, void *context), void *context,
                           struct ss_error *error);

/* "rolled back" and so on; "unknown" for a later release's. */
const char *event_kind_name(enum event_kind kind);
/* ISO 8601 in UTC: "2026-01-31T09:30:00.250Z". */
void event_time_text(int64_t time, char text[EVENT_TIME_TEXT_MAX]);
