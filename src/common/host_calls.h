/* host_calls.h (both sides): the arguments and results of the OCALLs for files (edl/host.edl). */
#pragma once

#include <stdint.h>

/* A result from zero up is a success. After these, ocall_last_failure says what happened and what to do. */
enum host_result {
    HOST_FAILED = -1,
    HOST_MISSING = -2,  /* no such file, anchor or key */
    HOST_BUSY = -3,     /* another handle has the write lock; the text names its process */
    HOST_CONFLICT = -4, /* the anchor holds neither the expected value nor the new one */
};

/* Locks belong to a database's handle, and end with it. */
enum file_call {
    FILE_CLOSE = 0,
    FILE_SIZE = 1,     /* in bytes; 0 for a log that has been deleted */
    FILE_TRUNCATE = 2, /* to `argument` bytes */
    FILE_SYNC = 3,
    /* The rest take a database's handle. */
    FILE_IS_WRITABLE = 4,  /* 1 or 0, as are the other questions */
    FILE_IS_IN_PLACE = 5,  /* whether the name that it was opened by still leads to it */
    FILE_OPEN_LOG = 6,     /* a handle; with `argument` 1, a writable one, to a file made if need be */
    FILE_REMOVE_LOG = 7,   /* succeeds if there is none */
    FILE_SYNC_FOLDER = 8,  /* makes the log's name durable */
    FILE_LOCK_READ = 9,    /* as a reader of checkpoint `argument`, in place of any earlier such lock */
    FILE_UNLOCK_READ = 10, /* unlocking succeeds if there is no lock */
    FILE_LOCK_WRITE = 11,  /* excludes other writers, and no reader */
    FILE_UNLOCK_WRITE = 12,
    FILE_HAS_OLDER_READERS = 13, /* whether another handle reads a checkpoint before `argument` */
    /* FILE_LOCK_WRITE, waiting up to `argument` microseconds. Meanwhile the holder cannot take the lock anew.
     */
    FILE_AWAIT_WRITE = 14,
};

enum anchor_reading {
    ANCHOR_AS_IT_IS = 0,
    ANCHOR_DURABLY = 1,     /* no crash can undo the value that is read */
    ANCHOR_AT_A_GLANCE = 2, /* sees every move, but may miss that the anchor was deleted or replaced */
};

enum {
    DATABASE_ID_BYTES = 16,
    /* A u64 commit number, which only rises, and two digests. All zeroes stands for no anchor. */
    ANCHOR_BYTES = 72,
    /* Where a file of any format version has its id, in each of its two headers. */
    HEADER_BYTES = 8192,
    HEADER_ID_AT = 20,
    /* The kind of anchor, the count of key slots and then, with a keeper, its struct keeping. */
    HEADER_ANCHOR_AT = 50,
};

#define FILE_MAGIC "sqlshield file\0" /* 16 bytes with its NUL, at the start of a header */
#define LOG_MAGIC "sqlshield log\0\0" /* the same, at the start of a log; the id follows */

/* These numbers never change. */
enum event_kind {
    EVENT_MODIFIED = 1,
    EVENT_REPLAYED = 2,
    EVENT_TRUNCATED = 3,
    EVENT_ROLLED_BACK = 4,
    EVENT_FORKED = 5,
    EVENT_REPLACED = 6,
    EVENT_FAILED_AUTHENTICATION = 7,
    EVENT_DELIBERATE_RESTORE = 8,
    EVENT_UNANCHORED = 9,   /* the anchor is missing, or older than the database */
    EVENT_BAD_PAYLOAD = 10, /* of the key-value store */
};

/* An entry for the violation log. It holds no user data. Zero is a number that does not apply. */
struct event {
    enum event_kind kind;
    uint64_t first_page, last_page;
    uint64_t commit_found, commit_expected;
};

/* The rows of ocall_event_rows. */
#define EVENT_COLUMNS                                                                                        \
    "number, time, database, kind, first_page, last_page, commit_found, commit_expected, count"
enum {
    EVENT_COLUMN_COUNT = 9
};
