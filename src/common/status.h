/* status.h (both sides): the one result type. Its numbers travel on the wire, so they never change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    SS_OK = 0,
    SS_SQL = 1,       /* SQLite refused or failed the statement */
    SS_INVALID = 2,   /* malformed input, or a call out of order */
    SS_NOMEM = 3,     /* a heap is exhausted */
    SS_BUSY = 4,      /* something else holds what the call needs */
    SS_HOST = 5,      /* the host, or its disk or network, failed */
    SS_CANCELLED = 6, /* the user asked to stop */
    SS_VIOLATION = 7, /* stored data is not what the enclave wrote */
    SS_REFUSED = 8,   /* a key or credential was not accepted */
} ss_status;

enum {
    SS_MESSAGE_MAX = 1024
};

struct ss_error {
    ss_status status;
    int32_t sqlite_code; /* SQLite's extended result code, or 0 */
    int32_t offset;      /* the byte of the SQL text at fault, or -1 */
    char message[SS_MESSAGE_MAX];
};

/* Fills `error` and returns `status`. */
ss_status ss_fail(struct ss_error *error, ss_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
