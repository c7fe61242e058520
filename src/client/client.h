/* client.h (untrusted): the one way to talk to a database, whichever transport reaches its enclave.
 * A client and its statements belong to one thread at a time. After a failure, client_error says why. */
#pragma once

#include "client/key_source.h"
#include "client/login.h"
#include "common/host_calls.h"
#include "common/keeping.h"
#include "common/observing.h"
#include "common/settings.h"
#include "common/wire.h"

struct client;
struct statement;

/* Zeroes choose the defaults. */
struct client_options {
    const struct vme_mode *vme_mode;
    uint64_t warm_size;
    uint64_t heap_size; /* the cap on the trusted heap of an enclave in this process, beside the warm store */
    /* The rest are for files. */
    enum purpose purpose;   /* by default, to write */
    bool creates;           /* to write or serve, a file that is missing or empty becomes a new database */
    bool opens_file_itself; /* even if a server of this home holds it */
    struct key_source key;  /* with a URL, only a recovery key, for PURPOSE_MANAGE */
    struct anchor_choice anchor; /* of a database that is created, adopted or restored */
    struct login login;          /* for URLs */
};

/* False for NULL, "" and ":memory:", which stand for a new database in memory. */
bool names_a_file(const char *target);
/* Fails for those, and for URIs and URLs. */
ss_status check_file_name(const char *target, struct ss_error *error);

/* Tells the home that its owner has put something else at `path`, so that it raises no alarm. */
ss_status expect_no_database(const char *path, struct ss_error *error);
/* The same, and once another database is there, to put this one back is a rollback. */
ss_status retire_database(const char *path, struct ss_error *error);

/* `target` may be a URL. Take the notice afterwards: it tells of a new key file or a server's key, once. */
ss_status client_open(const char *target, const struct client_options *options, struct client **client,
                      struct ss_error *error);
/* Rolls back an open transaction, makes a file's last commits safe, and says whether they are. Close the
 * statements first. Only the error and the notice are of use afterwards. */
ss_status client_close_database(struct client *client);
/* Does that if it has not been done, without a word of the outcome. NULL is allowed. */
void client_close(struct client *client);

/* As of the opening. */
struct database_info {
    uint8_t id[DATABASE_ID_BYTES];
    uint64_t commit;
    bool encrypted;
    bool is_backup;
    bool read_only;
};

/* Both are NULL for a database in memory. The path is the real one. */
const struct database_info *client_database(const struct client *client);
const char *client_path(const struct client *client);

/* NULL unless the client has a server. It then has a database but no path, unless it was
 * opened by the name of a file that the server holds. */
const struct server_info *client_server(const struct client *client);

const struct ss_error *client_error(const struct client *client);
/* Whether the session has ended, so that every request will fail. An open transaction is rolled back, */
bool client_is_lost(const struct client *client);
/* unless a server went away without a word while it may have been committing. */
bool client_outcome_is_unknown(const struct client *client);
/* Remarks for the user, a line each, such as on a setting that was left as it is. Returned once; else NULL.
 */
const char *client_take_notice(struct client *client);

/* Makes the running statement, and perhaps others with rows left, fail with SS_CANCELLED. Safe in a signal
 * handler and from another thread. The next prepare, execute or batch starts afresh. */
void client_cancel(struct client *client);

/* For a client without a server: adds a table's values, row by row. Safe from another thread while a
 * statement runs, which with a server takes a second client. */
ss_status client_observe(const struct client *client, enum observation what, struct writer *values,
                         struct ss_error *error);

/* As of the last reply. */
struct client_state {
    bool in_transaction;
    int64_t changes;
    int64_t total_changes;
    int64_t last_insert_rowid;
};

const struct client_state *client_state(const struct client *client);

/* Compiles the first statement of `sql`, and stores in `used`, if given, how many bytes that was.
 * `*statement` is NULL if they held only space and comments. */
ss_status client_prepare(struct client *client, const char *sql, size_t size, struct statement **statement,
                         size_t *used);
/* Runs every statement of `sql` and drops their rows. */
ss_status client_run(struct client *client, const char *sql);

enum statement_kind {
    STATEMENT_PLAIN = 0,
    STATEMENT_EXPLAIN = 1,
    STATEMENT_QUERY_PLAN = 2,
};

struct column {
    const char *name;
    const char *declared_type; /* "" for an expression */
};

struct statement_info {
    enum statement_kind kind;
    bool read_only;
    size_t parameter_count;
    const char **parameter_names; /* "" for a bare ? */
    size_t column_count;          /* a changed schema can change the columns at statement_execute */
    struct column *columns;
};

const struct statement_info *statement_info(const struct statement *statement);

/* Starts the statement over. Parameters past `count` are NULL. A failure that comes after some rows is
 * returned by statement_next, after those rows. */
ss_status statement_execute(struct statement *statement, const struct value *parameters, size_t count);
/* `*row` is the next row, valid until the next call on this statement, or NULL at the end.
 * Other statements may run between rows. */
ss_status statement_next(struct statement *statement, const struct value **row);
/* Leaves the rows that were not read, and the snapshot that they hold. */
ss_status statement_reset(struct statement *statement);

/* Queues one execution, with a value for every parameter, for statement_run_batch. */
ss_status statement_queue(struct statement *statement, const struct value *parameters);
size_t statement_queued_bytes(const struct statement *statement);
void statement_clear_queue(struct statement *statement);
/* Runs the queue in as few round trips as the limit on messages allows, drops any rows, and stops at the
 * first failure. `*done` executions succeeded. They and the failed one leave the queue, so another call goes
 * on with the rest. */
ss_status statement_run_batch(struct statement *statement, size_t *done);

/* A pipeline: executions, of any statements, whose results are taken later and in order. Until all are, a
 * client can only send, receive, read rows and close statements. */

/* Queues an execution; it goes out when enough have gathered or a result is awaited. One that `is_chained`
 * fails undone with SS_CANCELLED if the one before it failed. If this call fails, there is no result to take.
 */
ss_status statement_send(struct statement *statement, const struct value *parameters, size_t count,
                         bool is_chained);
/* Sends what is queued, without waiting for results. */
ss_status client_flush(struct client *client);
size_t client_results_pending(const struct client *client);
/* Takes the oldest result, and leaves its `*statement` as statement_execute would. If its rows take more than
 * one reply and the statement was sent again behind it, statement_next fails after the first of them. */
ss_status client_receive(struct client *client, struct statement **statement);

/* NULL is allowed. Results are dropped, failures too, until none of this statement's is pending. A write with
 * rows left is run to its end first, here as in a new execution or batch, and its failure is returned. */
ss_status statement_close(struct statement *statement);
