/* wire.h (both sides): the session protocol's frames and shared fields. docs/protocol.md is the layout. */
#pragma once

#include "common/cursor.h"
#include "common/status.h"

enum {
    WIRE_VERSION = 1,
    WIRE_HEADER_SIZE = 5, /* payload size, type */
    WIRE_PAYLOAD_MAX = 1 << 30,
};

enum frame_type {
    FRAME_OPEN = 1,
    FRAME_PREPARE = 2,
    FRAME_EXECUTE = 3,
    FRAME_FETCH = 4,
    FRAME_BATCH = 5,
    FRAME_FINISH = 6,
    FRAME_OPEN_FILE = 7,
    FRAME_CLOSE = 8,
    FRAME_LIST_KEYS = 9,
    FRAME_ADD_KEY = 10,
    FRAME_ROTATE_KEY = 11,
    FRAME_VERIFY = 12,
    FRAME_COPY = 13,
    FRAME_TRANSFER = 14,
    FRAME_REBUILD = 15,
    FRAME_READ_IMAGE = 16,
    FRAME_LOG_IN = 17,
    FRAME_CANCEL = 18,
    FRAME_EXECUTE_NEXT = 19,
    FRAME_LIST_USERS = 20,
    FRAME_ADD_USER = 21,
    FRAME_REMOVE_USER = 22,
    FRAME_CLAIM = 23,
    FRAME_READ_BACKUP = 24,
    FRAME_SERVE = 25,
    FRAME_DESCRIBE_KEEPER = 26,
    FRAME_LIST_KEEPER_NOTES = 27,
    FRAME_READ_POLICY = 28,
    FRAME_APPLY = 29,
    FRAME_READ_SHARE = 30,
    FRAME_KV_GREET = 31,
    FRAME_KV_PUT = 32,
    FRAME_KV_PUT_PAYLOAD = 33,
    FRAME_KV_GET = 34,
    FRAME_KV_DELETE = 35,
    FRAME_KV_REPORT = 36,
    FRAME_REPLY = 128,
    FRAME_GOODBYE = 129,
};

/* A reply is a run of items that ends with ITEM_END. */
enum reply_item {
    ITEM_END = 0,
    ITEM_ERROR = 1,
    ITEM_NOTICE = 2,
    ITEM_STATEMENT = 3,
    ITEM_COLUMNS = 4,
    ITEM_ROW = 5,
    ITEM_MORE = 6,
    ITEM_BATCH_DONE = 7,
    ITEM_DATABASE = 8,
    ITEM_KEY = 9,
    ITEM_PROGRESS = 10,
    ITEM_DAMAGE = 11,
    ITEM_IMAGE = 12,
    ITEM_SESSION = 13,
    ITEM_USER = 14,
    ITEM_RECOVERY_KEY = 15,
    ITEM_SERVER = 16,
    ITEM_KEEPER = 17,
    ITEM_NOTES = 18,
    ITEM_POLICY = 19,
    ITEM_SHARE = 20,
    ITEM_VALUE = 21,
    ITEM_PAYLOAD = 22,
    ITEM_DELETED = 23,
};

/* What a file is opened for. Each allows its own requests. */
enum purpose {
    PURPOSE_WRITE = 1,
    PURPOSE_READ = 2,
    PURPOSE_CREATE = 3,
    PURPOSE_ADOPT = 4,
    PURPOSE_VERIFY = 5,
    PURPOSE_BACK_UP = 6,
    PURPOSE_RESTORE = 7,
    PURPOSE_SERVE = 8,
    PURPOSE_MANAGE = 9,
};

/* The SQLite code (SQLITE_NOTADB) of the error for a file that is something other than a sqlshield database.
 */
enum {
    CODE_NOT_A_DATABASE = 26
};

enum value_type {
    VALUE_NULL = 0,
    VALUE_INTEGER = 1,
    VALUE_REAL = 2,
    VALUE_TEXT = 3,
    VALUE_BLOB = 4,
};

struct value {
    enum value_type type;
    union {
        int64_t integer;
        double real;
        struct {
            const char *bytes; /* a received one is followed by a NUL, and may hold others */
            size_t size;
        };
    };
};

/* Returns the frame's start, for frame_end. */
size_t frame_begin(struct writer *writer, enum frame_type type);
/* Fails the writer if the payload is past WIRE_PAYLOAD_MAX. */
void frame_end(struct writer *writer, size_t start);

void write_value(struct writer *writer, const struct value *value);
/* The value points into the reader's bytes. */
struct value read_value(struct reader *reader);

void write_error(struct writer *writer, const struct ss_error *error);
void read_error(struct reader *reader, struct ss_error *error);
