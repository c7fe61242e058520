/* connection.h (trusted): a SQLite connection to a database, with its functions, its guards and its errors.
 * One thread at a time. */
#pragma once

#include "kv/value.h"
#include "policy/policy.h"
#include "sql/database.h"
#include "sql/pragma.h"
#include "sql/vfs.h"

struct connection {
    sqlite3 *db;
    struct vfs vfs;
    struct policy policy; /* a shared connection has no rights until its session names the user */
    uint64_t progress;    /* rises with the work done, about once in a thousand steps of SQLite's machine */
    struct kv_tools kv_tools;
    /* What the authorizer saw while the last statement was compiled. */
    struct pragma_call pragma;
    bool attaches_memory, attaches_file;
    bool may_attach_file; /* while a statement is compiled, or an ATTACH runs; VACUUM INTO is neither */
    struct ss_error denial;
    /* When it shares its database, it leaves waiting for the write lock to its session. */
    uint64_t patience; /* PRAGMA busy_timeout */
    bool would_wait;   /* the last call failed where SQLite would have waited */
};

/* How many statements are running on this thread, one within another. sqlite_guard.h counts them. */
extern _Thread_local unsigned statement_depth;

/* While `cancel` is requested, statements fail with SS_CANCELLED.
 * A connection must not move once it is open. */
ss_status connection_open(struct connection *connection, struct database *database, struct cancel *cancel,
                          struct ss_error *error);
ss_status connection_open_shared(struct connection *connection, struct database *database,
                                 struct cancel *cancel, struct sharing sharing, struct ss_error *error);
/* After its statements. Harmless on all zeroes, which it leaves behind. */
void connection_close(struct connection *connection);

/* NULL for a handle that was not opened here. */
struct connection *connection_of(sqlite3 *db);
bool connection_is_served(sqlite3 *db);
bool connection_cancelled(const struct connection *connection);
/* Before each call that runs or compiles SQL: forgets the last one's failure, and bounds the stack. */
void connection_begin_call(struct connection *connection);
/* Turns a failed call's SQLite result code into the real cause. */
ss_status connection_explain(struct connection *connection, int code, struct ss_error *error);
ss_status explain_no_heap(struct ss_error *error);
