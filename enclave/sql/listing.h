/* listing.h (trusted): read-only tables that show one moment. A scan makes all of its rows when it starts. */
#pragma once

#include <sqlite3.h>

#include "sql/database.h"

enum {
    LISTING_COLUMNS_MAX = 16
};

struct listing {
    const char *name;
    const char *schema; /* a CREATE TABLE statement */
    unsigned column_count;
    /* Writes whole rows of values. */
    ss_status (*list)(void *context, struct writer *rows, struct ss_error *error);
};

extern const struct listing stats_listing;         /* its context is a database */
extern const struct listing members_stats_listing; /* the same */
extern const struct listing pages_listing;         /* the same, or NULL to refuse */
extern const struct listing violations_listing;    /* its context is a vfs */

/* These give a SQLite result code. Only the session's own statements can read the first kind, since what is
 * in the schema may be another user's work. */
int register_listing(sqlite3 *db, const struct listing *listing, void *context);
int register_public_listing(sqlite3 *db, const struct listing *listing, void *context);

void list_text(struct writer *rows, const char *text);
void list_number(struct writer *rows, int64_t number);
