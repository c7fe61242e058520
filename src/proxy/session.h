/* session.h (untrusted): one PostgreSQL connection, with its own session on the server. One thread runs it. A
 * function that returns false has left the reason in the session's fault, unless the client has gone. */
#pragma once

#include "client/client.h"
#include "proxy/command.h"
#include "proxy/stream.h"
#include "proxy/types.h"
#include "proxy/variables.h"

enum {
    /* Together they stay below the statements that the server lets a session have open. */
    PG_IDLE_HANDLES_MAX = 100,
    PG_PORTALS_MAX = 100,
    PG_PREPARED_MAX = 4096,
    PG_NAME_BYTES = 256,
    /* The server keeps an idle statement's text and last values, and counts them against the session. */
    PG_CACHED_BYTES_MAX = 64 * 1024
};

/* A statement that the server has compiled. It belongs to one portal, or else to the session's cache. */
struct pg_handle {
    struct statement *statement;
    bool has_run; /* its columns may be out of date */
    size_t size;
    char sql[];
};

/* What Parse makes. It holds nothing on the server. */
struct pg_prepared {
    struct pg_prepared *next;
    unsigned references;
    const char *name;
    struct text sql;
    struct pg_command command;
    bool is_translated, imitates, reads_catalog;
    size_t parameter_count;
    uint32_t *parameter_oids; /* 0 where nothing gave one */
    /* What the client was last told of the columns. It reads later results by that, unless it asks again. */
    enum pg_kind *kinds;
    size_t column_count;
    struct writer column_names; /* each with its NUL */
    bool kinds_are_final;       /* it was told of the statement itself, not of a portal */
    char bytes[];               /* of the name and the SQL */
};

enum pg_portal_state {
    PG_BOUND,
    PG_RUNNING,
    PG_FINISHED
};

/* What Bind makes. */
struct pg_portal {
    struct pg_portal *next;
    struct pg_prepared *prepared;
    struct pg_handle *handle; /* NULL if the proxy acts on the statement itself */
    enum pg_portal_state state;
    struct writer arguments; /* a value for each of SQLite's parameters */
    struct writer formats;   /* of the results, a byte each: none, one for all, or one for each */
    enum pg_kind *kinds;     /* NULL until they are settled */
    size_t column_count;
    struct writer sample; /* the first rows, which were read to choose the kinds */
    size_t sample_taken;
    bool has_all_rows; /* the server has no more */
    uint64_t changes;
    char name[];
};

enum pg_transaction {
    PG_IDLE,
    PG_IMPLICIT, /* the proxy began it, and ends it with the query or at Sync */
    PG_EXPLICIT,
    PG_FAILED
};

struct pg_session {
    struct pg_stream stream;
    struct client *client;
    char database[PG_NAME_BYTES]; /* the client's word for it */
    uint32_t number;              /* stands for a process id */
    bool is_jdbc;
    struct pg_fault fault;
    struct pg_variables variables;
    enum pg_transaction transaction;
    bool has_changed_schema; /* in this transaction, so a rollback outdates the cached statements */
    bool skips_to_sync;
    struct pg_prepared *prepared;
    struct pg_portal *portals;
    struct pg_portal *running;     /* it outlives the transaction that it ends */
    size_t last_tag;               /* its place in the output, until that is flushed */
    struct pg_portal *undescribed; /* its description waits for the Execute that follows */
    struct pg_handle *idle_handles[PG_IDLE_HANDLES_MAX]; /* the newest is last */
    size_t idle_handle_count;
    struct writer scratch;
    _Atomic bool is_busy, is_cancelled, is_stopping;
};

/* session.c */

/* With a socket of -1, the requests are what the caller puts into the stream's `ahead`. */
void pg_session_init(struct pg_session *session, int socket);
/* Once it has its client, which may be a local one: answers requests until the end, or a fatal fault. */
void pg_session_run(struct pg_session *session);
/* Tells the client of a fatal fault, and frees all but the client and the socket. */
void pg_session_end(struct pg_session *session);
/* From another thread, while the session has its client. */
void pg_session_cancel(struct pg_session *session);
/* True for SS_OK. Passes on the server's notices, and makes a fault of its error. */
bool pg_check(struct pg_session *session, ss_status status);
bool pg_check_not_cancelled(struct pg_session *session);
bool pg_check_finished(struct pg_session *session, const struct reader *fields);

/* simple.c and extended.c: each takes one message. */

bool pg_on_query(struct pg_session *session, struct reader *fields);
bool pg_on_parse(struct pg_session *session, struct reader *fields);
bool pg_on_bind(struct pg_session *session, struct reader *fields);
bool pg_on_describe(struct pg_session *session, struct reader *fields);
bool pg_on_execute(struct pg_session *session, struct reader *fields);
bool pg_on_close(struct pg_session *session, struct reader *fields);

/* handles.c */

/* From the cache, or newly compiled. */
bool pg_handle_take(struct pg_session *session, struct text sql, struct pg_handle **handle);
void pg_handle_keep(struct pg_session *session, struct pg_handle *handle);
/* NULL is allowed. */
void pg_handle_close(struct pg_handle *handle);
void pg_handles_forget(struct pg_session *session);
/* Of a statement without rows. */
bool pg_run_sql(struct pg_session *session, const char *sql);

/* prepared.c */

/* Of one statement. It has one reference, and is in no list. */
bool pg_prepared_create(struct pg_session *session, const char *name, struct text sql,
                        struct pg_prepared **prepared);
void pg_prepared_release(struct pg_prepared *prepared);
/* The link that leads to it; one that holds NULL if there is none. */
struct pg_prepared **pg_prepared_find(struct pg_session *session, const char *name);
void pg_prepared_remove(struct pg_prepared **link);
/* `*handle` is NULL if the proxy acts on the statement itself. */
bool pg_prepared_compile(struct pg_session *session, struct pg_prepared *prepared, struct pg_handle **handle);

/* parameters.c */

/* Sets the statement's parameters, from the u32 types in `oids` and from its $N and $N::TYPE. */
bool pg_parameters_declare(struct pg_session *session, struct pg_prepared *prepared,
                           const struct pg_handle *handle, struct reader oids);
/* `formats` and `values` are Bind's, without their counts. */
bool pg_parameters_bind(struct pg_session *session, struct pg_portal *portal, struct reader formats,
                        struct reader values);

/* portal.c: a portal that has failed is good only for closing. */

bool pg_portal_open(struct pg_session *session, const char *name, struct pg_prepared *prepared,
                    struct pg_portal **portal);
struct pg_portal *pg_portal_find(const struct pg_session *session, const char *name);
/* NULL is allowed. */
void pg_portal_close(struct pg_session *session, struct pg_portal *portal);
/* All but the one that is running. */
void pg_portals_close(struct pg_session *session);
/* `is_alone`: if no transaction is open, nothing else will be part of this statement's. */
bool pg_portal_start(struct pg_session *session, struct pg_portal *portal, bool is_alone);
/* Sends rows, all of them if `limit` is 0, and then the tag, or word that more are left. */
bool pg_portal_send(struct pg_session *session, struct pg_portal *portal, uint32_t limit);
bool pg_portal_writes(const struct pg_portal *portal);

/* columns.c */

/* Settles the portal's kinds, if need be, by its first rows if it is running. */
bool pg_columns_settle(struct pg_session *session, struct pg_portal *portal, bool will_describe);
/* Adds a RowDescription, or NoData. */
bool pg_describe_portal(struct pg_session *session, struct pg_portal *portal);
bool pg_describe_prepared(struct pg_session *session, struct pg_prepared *prepared);
bool pg_column_is_binary(const struct writer *formats, size_t column);

/* transaction.c */

/* Refuses what a failed transaction does not allow. */
bool pg_transaction_admits(struct pg_session *session, enum pg_verb verb);
/* Before and after a statement that the server runs. */
bool pg_transaction_enter(struct pg_session *session, const struct pg_portal *portal, bool is_alone);
void pg_transaction_leave(struct pg_session *session, enum pg_verb verb);
bool pg_transaction_begin(struct pg_session *session, struct text arguments);
/* Of COMMIT and ROLLBACK. */
bool pg_transaction_end(struct pg_session *session, const struct pg_command *command, const char **tag);
/* READ ONLY and the like, up to the statement's end, for the variable that says so. */
bool pg_transaction_set_modes(struct pg_session *session, struct text modes, enum pg_variable reads_only);
/* At Sync and after a query: commits what the client did not begin itself. */
bool pg_transaction_sync(struct pg_session *session);
/* After an error. */
void pg_transaction_abort(struct pg_session *session);

/* local.c */

/* Acts on a statement that the server does not run, and adds its tag. */
bool pg_act_locally(struct pg_session *session, const struct pg_command *command);
/* Takes a variable's name, in any of its spellings. */
bool pg_take_variable(struct pg_session *session, struct text *rest, size_t *variable);
bool pg_expect_end(struct pg_session *session, struct text rest);
void pg_write_tag(struct pg_session *session, const char *tag);
