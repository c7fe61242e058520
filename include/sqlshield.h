/* sqlshield.h: the client of a sqlshield server. libsqlshield(3) is the manual.
 *
 * A connection and its statements belong to one thread at a time, but for sqlshield_cancel. Nothing here
 * prints, prompts, exits, or raises or handles a signal. Later releases only add to this file. */
#ifndef SQLSHIELD_H
#define SQLSHIELD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sqlshield sqlshield;
typedef struct sqlshield_options sqlshield_options;
typedef struct sqlshield_statement sqlshield_statement;

/* Take any other value for a failure. */
typedef enum sqlshield_status {
    SQLSHIELD_OK = 0,
    SQLSHIELD_SQL = 1,              /* SQLite refused or failed the statement */
    SQLSHIELD_INVALID = 2,          /* a bad argument, a call out of order, or a request past a limit */
    SQLSHIELD_NO_MEMORY = 3,        /* here or in the server */
    SQLSHIELD_BUSY = 4,             /* roll back, and try again */
    SQLSHIELD_IO = 5,               /* the server cannot be reached, or its disk failed */
    SQLSHIELD_CANCELLED = 6,        /* also by a time limit, or chained to a failure */
    SQLSHIELD_VIOLATION = 7,        /* the database or the traffic was tampered with */
    SQLSHIELD_REFUSED = 8,          /* the server, the user or the request was not accepted */
    SQLSHIELD_LOST = 9,             /* the connection has ended, and with it any open transaction */
    SQLSHIELD_UNKNOWN_OUTCOME = 10, /* the same, but a commit was under way and may have happened */
    SQLSHIELD_ROW = 100,            /* from sqlshield_step only */
    SQLSHIELD_DONE = 101,
    SQLSHIELD_NOT_FOUND = 102 /* from sqlshield_kv_get and sqlshield_kv_del only */
} sqlshield_status;

const char *sqlshield_version(void);

/* Connecting */

typedef enum sqlshield_option {
    SQLSHIELD_OPTION_USER = 1,           /* text; needed with a password */
    SQLSHIELD_OPTION_PASSWORD = 2,       /* text; without one, the identity logs in */
    SQLSHIELD_OPTION_IDENTITY = 3,       /* text: a path; by default the home's identity */
    SQLSHIELD_OPTION_SERVER_KEY = 4,     /* text: a fingerprint; by default the home's known servers */
    SQLSHIELD_OPTION_POLICY = 5,         /* text: a path; by default the home's policy, if it has one */
    SQLSHIELD_OPTION_READ_ONLY = 6,      /* number: 0 or 1 */
    SQLSHIELD_OPTION_CONNECT_TIMEOUT = 7 /* number: milliseconds, the login included; 0 is 30 seconds */
} sqlshield_option;

/* NULL if memory runs out. */
sqlshield_options *sqlshield_options_new(void);
/* The text is copied. NULL restores the default. */
sqlshield_status sqlshield_options_set_text(sqlshield_options *options, sqlshield_option option,
                                            const char *text);
sqlshield_status sqlshield_options_set_number(sqlshield_options *options, sqlshield_option option,
                                              int64_t number);
void sqlshield_options_free(sqlshield_options *options);

/* `options` may be NULL. After a failure too, `*connection` has the message and must be closed. */
sqlshield_status sqlshield_connect(const char *url, const sqlshield_options *options, sqlshield **connection);
/* Finalizes its statements, and rolls back an open transaction. */
void sqlshield_close(sqlshield *connection);

/* Of the last failure. Valid until the next call on the connection or its statements. */
const char *sqlshield_error_message(const sqlshield *connection);
/* SQLite's extended result code, or 0. */
int sqlshield_error_code(const sqlshield *connection);
/* The byte of the SQL at fault, or -1. */
int sqlshield_error_offset(const sqlshield *connection);
/* Remarks for the user, returned once; else NULL. */
const char *sqlshield_take_notice(sqlshield *connection);

/* As of the last result. */
int sqlshield_is_connected(const sqlshield *connection);
int sqlshield_in_transaction(const sqlshield *connection);
int64_t sqlshield_changes(const sqlshield *connection);
int64_t sqlshield_last_insert_rowid(const sqlshield *connection);

/* Fails what is running, and what a pipeline has waiting. Safe in a signal handler and from any thread. */
void sqlshield_cancel(sqlshield *connection);

/* Statements */

/* Runs every statement of `sql` until one fails, and drops their rows. */
sqlshield_status sqlshield_exec(sqlshield *connection, const char *sql);

/* Without `rest`, `sql` must be one statement. With it, `*rest` is what follows the first, and `*statement`
 * is NULL if there were only space and comments. */
sqlshield_status sqlshield_prepare(sqlshield *connection, const char *sql, sqlshield_statement **statement,
                                   const char **rest);
sqlshield_status sqlshield_finalize(sqlshield_statement *statement);

/* Parameters count from 1. They are NULL at first, and keep a copy of their value until they are bound anew.
 */
int sqlshield_parameter_count(const sqlshield_statement *statement);
/* The position of ":name", "@name" or "$name"; or 0, to which nothing can be bound. */
int sqlshield_parameter(const sqlshield_statement *statement, const char *name);
sqlshield_status sqlshield_bind_null(sqlshield_statement *statement, int position);
sqlshield_status sqlshield_bind_int64(sqlshield_statement *statement, int position, int64_t value);
sqlshield_status sqlshield_bind_double(sqlshield_statement *statement, int position, double value);
/* As the size of a text: all before its NUL. */
#define SQLSHIELD_TO_NUL SIZE_MAX
sqlshield_status sqlshield_bind_text(sqlshield_statement *statement, int position, const char *text,
                                     size_t size);
sqlshield_status sqlshield_bind_blob(sqlshield_statement *statement, int position, const void *bytes,
                                     size_t size);

/* Starts the statement over. One without columns has then run to its end. */
sqlshield_status sqlshield_execute(sqlshield_statement *statement);
/* Moves to the next row of what was executed or received: SQLSHIELD_ROW, SQLSHIELD_DONE or a failure. */
sqlshield_status sqlshield_step(sqlshield_statement *statement);
/* Leaves the rows that were not read, and the snapshot that they hold. */
sqlshield_status sqlshield_reset(sqlshield_statement *statement);

typedef enum sqlshield_type {
    SQLSHIELD_NULL = 0,
    SQLSHIELD_INTEGER = 1,
    SQLSHIELD_REAL = 2,
    SQLSHIELD_TEXT = 3,
    SQLSHIELD_BLOB = 4
} sqlshield_type;

/* Columns count from 0. Pointers are valid until the statement next moves. Integers and reals are converted
 * to each other, and so are texts and blobs; anything else reads as 0 or NULL. */
int sqlshield_column_count(const sqlshield_statement *statement);
const char *sqlshield_column_name(const sqlshield_statement *statement, int column);
const char *sqlshield_column_declared_type(const sqlshield_statement *statement, int column);
sqlshield_type sqlshield_column_type(const sqlshield_statement *statement, int column);
int64_t sqlshield_column_int64(const sqlshield_statement *statement, int column);
double sqlshield_column_double(const sqlshield_statement *statement, int column);
/* A NUL follows it. */
const char *sqlshield_column_text(const sqlshield_statement *statement, int column);
const void *sqlshield_column_blob(const sqlshield_statement *statement, int column);
size_t sqlshield_column_size(const sqlshield_statement *statement, int column);

/* Batches: many executions of one statement, whose rows are dropped */

/* Adds an execution with the values that are bound. */
sqlshield_status sqlshield_batch_add(sqlshield_statement *statement);
/* Runs them until one fails, and empties the batch. `done`, which may be NULL, tells how many succeeded. */
sqlshield_status sqlshield_batch_run(sqlshield_statement *statement, size_t *done);

/* Pipelines: executions of any statements, whose results are received later and in order */

/* A flag: if the execution before it failed, this one fails undone with SQLSHIELD_CANCELLED. */
#define SQLSHIELD_CHAINED 1U

/* Queues an execution with the values that are bound. If this fails, there is no result to receive. */
sqlshield_status sqlshield_send(sqlshield_statement *statement, unsigned flags);
/* Sends what is queued now, rather than when enough has gathered or a result is awaited. */
sqlshield_status sqlshield_flush(sqlshield *connection);
size_t sqlshield_pending(const sqlshield *connection);
/* The oldest result, as from sqlshield_execute. `statement`, which may be NULL, tells whose it is. */
sqlshield_status sqlshield_receive(sqlshield *connection, sqlshield_statement **statement);

/* The key-value store: in the server's memory, and no part of any transaction */

/* A key has 1 to 255 bytes, and a value up to 1 MiB. */
sqlshield_status sqlshield_kv_put(sqlshield *connection, const char *key, const void *value, size_t size);
/* `*value` is followed by a NUL, and is valid until the connection's next get. `size` may be NULL. After
 * SQLSHIELD_VIOLATION, which it reports to the server, the connection may still be of use. */
sqlshield_status sqlshield_kv_get(sqlshield *connection, const char *key, const void **value, size_t *size);
sqlshield_status sqlshield_kv_del(sqlshield *connection, const char *key);

#ifdef __cplusplus
}
#endif

#endif
