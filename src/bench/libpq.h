/* libpq.h (untrusted): PostgreSQL's client library. It is loaded when a benchmark asks for that peer, so
 * sqlshield needs it neither to build nor to run. */
#pragma once

#include "common/status.h"

enum {
    PQ_TEXT_FORMAT = 0,
    PQ_BINARY_FORMAT = 1
};

struct libpq {
    void *(*connect)(const char *settings);
    int (*status)(const void *connection);
    const char *(*message)(const void *connection);
    const char *(*parameter)(const void *connection, const char *name);
    void (*finish)(void *connection);
    void *(*execute)(void *connection, const char *sql);
    void *(*prepare)(void *connection, const char *name, const char *sql, int count, const unsigned *types);
    void *(*execute_prepared)(void *connection, const char *name, int count, const char *const *values,
                              const int *sizes, const int *formats, int result_format);
    /* These return 1 for success. */
    int (*enter_pipeline)(void *connection);
    int (*exit_pipeline)(void *connection);
    int (*send_prepared)(void *connection, const char *name, int count, const char *const *values,
                         const int *sizes, const int *formats, int result_format);
    int (*sync_pipeline)(void *connection);
    void *(*next_result)(void *connection);
    const char *(*result_message)(const void *result);
    int (*row_count)(const void *result);
    int (*column_count)(const void *result);
    unsigned (*column_type)(const void *result, int column);
    const char *(*value)(const void *result, int row, int column);
    void (*clear)(void *result);
};

extern struct libpq pq;

/* To the server that libpq's PG* variables name, over TLS, with these settings too. The first call loads
 * `pq`. */
ss_status postgres_connect(const char *settings, void **connection, struct ss_error *error);
/* The same for a URL, or for settings that say it all. */
ss_status postgres_connect_to(const char *target, void **connection, struct ss_error *error);
/* With the first line of a message. */
ss_status postgres_fail(const char *message, struct ss_error *error);
/* Only its digits and dots. */
void postgres_version(const void *connection, char *version, size_t capacity);
