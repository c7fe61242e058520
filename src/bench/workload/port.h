/* port.h: how a transactional workload reaches any database. Statements are sent ahead and their results come
 * at a sync, so every engine gets the same round trips. The first failure is kept, and later calls do
 * nothing. */
#pragma once

#include <sqlite3.h>

#include "common/wire.h"

enum {
    PORT_STATEMENTS_MAX = 96,
    FOUND_NUMBERS = 4,
    FOUND_TEXT_BYTES = 32,
    TOTALS_COLUMNS = 10
};

/* All of a result, whatever the order of its rows. */
struct totals {
    double sums[TOTALS_COLUMNS];
    uint32_t texts; /* the sum of a hash of each */
};

/* What is kept of a result. Start with zeroes. */
struct found {
    unsigned rows;
    double numbers[FOUND_NUMBERS]; /* the first row's first columns; 0 for others than numbers */
    char text[FOUND_TEXT_BYTES];   /* the start of its first text */
    double *firsts;                /* if given, each row's first column */
    size_t firsts_capacity;
    struct totals *totals; /* if given */
    char *long_text;       /* if given, and zeroed, it takes the place of `text` */
    size_t long_text_capacity;
};

struct port {
    /* The statement was prepared when it was first sent. */
    void (*send)(struct port *port, size_t statement, const struct value *values, size_t count,
                 struct found *found);
    void (*prepare)(struct port *port, size_t statement, const char *sql, const struct value *values,
                    size_t count);
    void (*sync)(struct port *port);
    void (*close)(struct port *port);
    const char *statements[PORT_STATEMENTS_MAX];
    size_t statement_count;
    struct ss_error error;
};

/* `sql` is a literal in SQLite's dialect, with parameters such as ?1. `found` may be NULL, and is filled by
 * the sync. */
void port_send(struct port *port, const char *sql, struct found *found, const struct value *values,
               size_t count);
ss_status port_sync(struct port *port);
/* A statement without parameters, and a sync. */
struct found port_ask(struct port *port, const char *sql);
/* For the kinds of port: a row's values, in order. */
void found_add(struct found *found, size_t column, const struct value *value);

#define SEND(port, found, sql, ...)                                                                          \
    port_send(port, sql, found, (const struct value[]){ __VA_ARGS__ },                                       \
              sizeof((const struct value[]){ __VA_ARGS__ }) / sizeof(struct value))
#define SEND_BARE(port, sql) port_send(port, sql, NULL, NULL, 0)

struct value whole(int64_t integer);
struct value real(double number);
struct value words(const char *text);

/* Straight into SQLite. Closing it leaves the connection open. */
struct direct_port {
    struct port port;
    sqlite3 *db;
    sqlite3_stmt *statements[PORT_STATEMENTS_MAX];
};

void direct_port_open(struct direct_port *direct, sqlite3 *db);

/* Between SQLite and the wire's values. The first returns SQLite's code, and copies nothing. */
int bind_value(sqlite3_stmt *statement, int index, struct value value);
struct value column_value(sqlite3_stmt *statement, int index);
