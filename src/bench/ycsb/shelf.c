/* shelf.c (untrusted): sqlshield's shelves: its key-value store, and a table. */
#include "bench/ycsb/shelf.h"

#include <stdlib.h>
#include <string.h>

#include "bench/ycsb/redis.h"

enum {
    /* SQLite advises WITHOUT ROWID for rows of up to about a twentieth of a page. */
    CLUSTERED_BYTES_MAX = 256
};

enum query {
    QUERY_SELECT,
    QUERY_UPDATE,
    QUERY_INSERT,
    QUERY_STAT,
    QUERIES
};

static const char *const queries[QUERIES] = {
    "SELECT v FROM usertable WHERE k = ?1",
    "UPDATE usertable SET v = ?2 WHERE k = ?1",
    "INSERT INTO usertable VALUES (?1, ?2)",
    "SELECT value FROM sqlshield_stats WHERE name = ?1",
};

struct session_shelf {
    struct shelf shelf;
    struct client *client;
    struct statement *statements[QUERIES];
    bool is_loading;
};

static struct client *client_of(struct shelf *shelf)
{
    return ((struct session_shelf *)shelf)->client;
}

static ss_status relay(struct shelf *shelf, ss_status status, struct ss_error *error)
{
    return status ? (*error = *client_error(client_of(shelf))).status : SS_OK;
}

static ss_status get_pair(struct shelf *shelf, const char *key, struct kv_value *value,
                          struct ss_error *error)
{
    return relay(shelf, client_kv_get(client_of(shelf), key, value), error);
}

static ss_status put_pair(struct shelf *shelf, const char *key, const void *value, size_t size,
                          struct ss_error *error)
{
    return relay(shelf, client_kv_put(client_of(shelf), key, value, size), error);
}

/* `value` is the second parameter, if there is one. */
static ss_status ask(struct shelf *shelf, enum query query, const char *key, struct kv_value value,
                     const struct value **row, struct ss_error *error)
{
    struct statement **statement = &((struct session_shelf *)shelf)->statements[query];
    const struct value parameters[] = {
        { .type = VALUE_TEXT, .bytes = key, .size = strlen(key) },
        { .type = VALUE_BLOB, .bytes = (const char *)value.bytes, .size = value.size },
    };
    ss_status status = *statement ? SS_OK
                                  : client_prepare(client_of(shelf), queries[query], strlen(queries[query]),
                                                   statement, NULL);

    *row = NULL;
    if (!status && !(status = statement_execute(*statement, parameters, value.bytes ? 2 : 1)))
        status = statement_next(*statement, row);
    return relay(shelf, status, error);
}

static ss_status get_row(struct shelf *shelf, const char *key, struct kv_value *value, struct ss_error *error)
{
    const struct value *row = NULL;
    ss_status status = ask(shelf, QUERY_SELECT, key, (struct kv_value){ 0 }, &row, error);

    *value = row && row->type == VALUE_BLOB ? (struct kv_value){ (const uint8_t *)row->bytes, row->size }
                                            : (struct kv_value){ 0 };
    return status;
}

static ss_status put_row(struct shelf *shelf, const char *key, const void *value, size_t size,
                         struct ss_error *error)
{
    const struct value *row = NULL;

    return ask(shelf, ((struct session_shelf *)shelf)->is_loading ? QUERY_INSERT : QUERY_UPDATE, key,
               (struct kv_value){ value, size }, &row, error);
}

static ss_status begin_table(struct shelf *shelf, size_t size, struct ss_error *error)
{
    char sql[160];

    snprintf(sql, sizeof sql,
             "DROP TABLE IF EXISTS usertable; CREATE TABLE usertable(k TEXT PRIMARY KEY, v BLOB) %s; BEGIN",
             size <= CLUSTERED_BYTES_MAX ? "WITHOUT ROWID" : "");
    ((struct session_shelf *)shelf)->is_loading = true;
    return relay(shelf, client_run(client_of(shelf), sql), error);
}

static ss_status end_table(struct shelf *shelf, struct ss_error *error)
{
    ((struct session_shelf *)shelf)->is_loading = false;
    return relay(shelf, client_run(client_of(shelf), "COMMIT; PRAGMA wal_checkpoint(TRUNCATE)"), error);
}

static void close_session(struct shelf *shelf)
{
    for (size_t i = 0; i < QUERIES; i++)
        statement_close(((struct session_shelf *)shelf)->statements[i]);
    client_close(client_of(shelf));
    free(shelf);
}

/* The other stores are in memory, so the table's commits do not wait for the disk either. */
ss_status shelf_open(enum ycsb_engine engine, const char *url, struct shelf **shelf, struct ss_error *error)
{
    static const struct shelf pairs = { get_pair, put_pair, NULL, NULL, close_session },
                              table = { get_row, put_row, begin_table, end_table, close_session };
    static const char settings[] = "PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = 600000";

    if (engine == YCSB_REDIS)
        return redis_shelf_open(shelf, error);

    struct session_shelf *made = calloc(1, sizeof *made);

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    made->shelf = engine == YCSB_SQL ? table : pairs;
    if (client_open(url, &(struct client_options){ 0 }, &made->client, error) ||
        (engine == YCSB_SQL && relay(&made->shelf, client_run(made->client, settings), error))) {
        close_session(&made->shelf);
        return error->status;
    }
    if (engine == YCSB_SERVER_ENCRYPTS)
        client_kv_leave_encryption_to_server(made->client);
    *shelf = &made->shelf;
    return SS_OK;
}

ss_status shelf_read_stat(struct shelf *shelf, const char *name, uint64_t *value, struct ss_error *error)
{
    const struct value *row = NULL;
    ss_status status = ask(shelf, QUERY_STAT, name, (struct kv_value){ 0 }, &row, error);

    *value = row ? (uint64_t)row->integer : 0;
    return status;
}
