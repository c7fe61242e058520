/* postings_fts5.c (untrusted): fts5vocab lists the postings of a live table. The dump's index can only be
 * that outside the enclave, where the host's SQLite holds it in memory. */
#include "dump/postings.h"

#define VOCABULARY "temp.sqlshield_vocabulary"
#define MAKE_VOCABULARY "CREATE VIRTUAL TABLE " VOCABULARY " USING fts5vocab(main, %Q, instance)"
/* With detail=none there is no column. */
#define SELECT_POSTINGS                                                                                      \
    "SELECT doc, coalesce(cid, 0), offset, term FROM " VOCABULARY                                            \
    " LEFT JOIN (SELECT cid, name FROM pragma_table_info(%Q, 'main') LIMIT -1 OFFSET 0) ON name = col"

enum {
    POSTING_VALUES = 4
};

struct replica {
    const struct staged *table;
    sqlite3 *db;
};

static void check(const struct replica *replica, int code)
{
    if (code != SQLITE_OK && code != SQLITE_DONE)
        job_fail(replica->table->job, SS_SQL, "its index cannot be read: %s", sqlite3_errmsg(replica->db));
}

/* Both take the text, and use its first statement alone. NULL after a failure. */
static sqlite3_stmt *prepare(const struct replica *replica, char *sql)
{
    sqlite3_stmt *statement = NULL;

    if (job_allocated(replica->table->job, sql) && !replica->table->job->status)
        check(replica, sqlite3_prepare_v2(replica->db, sql, -1, &statement, NULL));
    sqlite3_free(sql);
    return statement;
}

static void run(const struct replica *replica, char *sql)
{
    sqlite3_stmt *statement = prepare(replica, sql);

    if (statement)
        check(replica, sqlite3_step(statement));
    sqlite3_finalize(statement);
}

/* A scan of the whole index reads no other shadow table. */
static void copy_blocks(const struct replica *replica)
{
    const struct staged *table = replica->table;
    sqlite3_stmt *insert =
        prepare(replica, sqlite3_mprintf("REPLACE INTO \"%w_data\" VALUES (?, ?)", table->name));
    struct statement *blocks =
        job_query(table->job, "SELECT id, block FROM " STAGED "_data WHERE typeof(block) = 'blob'");

    for (const struct value *row; (row = job_next(table->job, blocks));) {
        sqlite3_bind_int64(insert, 1, row[0].integer);
        check(replica, sqlite3_bind_blob64(insert, 2, row[1].bytes, row[1].size, SQLITE_STATIC));
        check(replica, sqlite3_step(insert));
        sqlite3_reset(insert);
    }
    statement_close(blocks);
    sqlite3_finalize(insert);
}

static struct value number_at(sqlite3_stmt *query, int column)
{
    return (struct value){ .type =
                               sqlite3_column_type(query, column) == SQLITE_NULL ? VALUE_NULL : VALUE_INTEGER,
                           .integer = sqlite3_column_int64(query, column) };
}

static void send_postings(const struct replica *replica, const char *postings)
{
    struct job *job = replica->table->job;
    sqlite3_stmt *query = prepare(replica, sqlite3_mprintf(SELECT_POSTINGS, replica->table->name));
    struct statement *insert = job_prepare(job, "INSERT INTO %s VALUES (?, ?, ?, ?)", postings);
    int code = SQLITE_DONE;

    while (!job->status && (code = sqlite3_step(query)) == SQLITE_ROW) {
        const char *token = (const char *)sqlite3_column_text(query, 3);
        struct value posting[POSTING_VALUES] = {
            number_at(query, 0),
            number_at(query, 1),
            number_at(query, 2),
            { .type = VALUE_TEXT,
              .bytes = token,
              .size = token ? (size_t)sqlite3_column_bytes(query, 3) : 0 },
        };

        job_queue(job, insert, posting);
    }
    check(replica, code);
    job_flush(job, insert);
    statement_close(insert);
    sqlite3_finalize(query);
}

void list_staged_fts5_postings(const struct staged *table, const char *postings)
{
    struct replica replica = { .table = table };
    int code = sqlite3_open(":memory:", &replica.db);

    check(&replica, code);
    run(&replica, sqlite3_mprintf("PRAGMA temp_store = MEMORY"));
    run(&replica, sqlite3_mprintf("%s", table->definition));
    copy_blocks(&replica);
    run(&replica,
        sqlite3_mprintf("PRAGMA writable_schema = RESET")); /* so the module forgets its empty index */
    run(&replica, sqlite3_mprintf(MAKE_VOCABULARY, table->name));
    send_postings(&replica, postings);
    sqlite3_close(replica.db);
}

void list_fts5_postings(const struct staged *table, const char *postings)
{
    job_run(table->job, MAKE_VOCABULARY, table->name);
    job_run(table->job, "INSERT INTO %s " SELECT_POSTINGS, postings, table->name);
    job_run(table->job, "DROP TABLE " VOCABULARY);
}
