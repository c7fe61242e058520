#include "dump/contentless.h"

#include "dump/full_text.h"
#include "dump/postings.h"

#define OLD_POSTINGS "temp.sqlshield_old_postings"
#define NEW_POSTINGS "temp.sqlshield_new_postings"
#define POSTING_COLUMNS "(document, field, position, token)"

static bool is_fts5(const struct staged *table)
{
    return full_text_version(table->definition) == 5;
}

/* Trigrams overlap, so each after the first adds only its last character. */
static const char *piece_of_text(const struct staged *table)
{
    char *tokenizer = is_fts5(table) ? full_text_option(table->job, table->definition, "tokenize") : NULL;
    bool overlaps = tokenizer && sqlite3_strlike("%trigram%", tokenizer, 0) == 0;

    sqlite3_free(tokenizer);
    return overlaps ? "iif(position, substr(token, -1), token)" : "iif(position, ' ', '') || token";
}

/* A row without a token is known only from the list of sizes. */
static void insert_texts(const struct staged *table)
{
    struct job *job = table->job;
    char *columns = list_staged_columns(table, "\"%w\"");
    char *texts = job_text(
        job,
        "SELECT group_concat(format('group_concat(%%s, '''' ORDER BY position) FILTER (WHERE field = %%d)',"
        " %Q, cid), ', ' ORDER BY cid) FROM pragma_table_info(%Q, 'main')",
        piece_of_text(table), table->name);
    const char *all_rows = !is_staged(table, "_docsize") ? ""
                           : is_fts5(table) ? " UNION ALL SELECT id, NULL, NULL, NULL FROM " STAGED "_docsize"
                                            : " UNION ALL SELECT docid, NULL, NULL, NULL FROM " STAGED
                                              "_docsize";

    job_run(job,
            "INSERT INTO main.\"%w\"(%s, %s) SELECT document, %s FROM (SELECT * FROM " OLD_POSTINGS
            "%s) GROUP BY document",
            table->name, is_fts5(table) ? "rowid" : "docid", columns, texts, all_rows);
    sqlite3_free(columns);
    sqlite3_free(texts);
}

/* FTS5's first block starts with its number of rows, in groups of 7 bits from the highest. */
static int64_t counted_rows(struct job *job)
{
    struct statement *query =
        job_query(job, "SELECT CAST(block AS BLOB) FROM " STAGED "_data WHERE id = 1 AND block NOT NULL");
    const struct value *row = job_next(job, query);
    int64_t count = 0;

    for (size_t i = 0; row && i < row->size && i < sizeof count; i++) {
        count = count << 7 | (row->bytes[i] & 0x7f);
        if (!(row->bytes[i] & 0x80))
            break;
    }
    statement_close(query);
    return count;
}

/* Without that list, such a row has left no trace but in the count, so any rowid will do. */
static void insert_unlisted_rows(const struct staged *table)
{
    job_run(table->job,
            "INSERT INTO main.\"%w\"(rowid) SELECT value"
            " FROM generate_series(1, %lld - (SELECT count(DISTINCT document) FROM " OLD_POSTINGS "))",
            table->name, counted_rows(table->job));
}

static bool postings_differ(struct job *job)
{
    return job_run(job,
                   "SELECT (SELECT count(*) FROM " OLD_POSTINGS ") != (SELECT count(*) FROM " NEW_POSTINGS ")"
                   " OR EXISTS (SELECT * FROM " OLD_POSTINGS " EXCEPT SELECT * FROM " NEW_POSTINGS ")");
}

/* Ranking reads these. Without a size for each row, FTS5 still keeps the totals, in its first block. */
static bool sizes_differ(const struct staged *table)
{
    const char *columns = is_fts5(table) ? "id, sz" : "docid, size";

    if (is_staged(table, "_docsize"))
        return job_run(table->job,
                       "SELECT 1 FROM (SELECT %s FROM " STAGED
                       "_docsize EXCEPT SELECT %s FROM main.\"%w_docsize\")",
                       columns, columns, table->name);
    return is_fts5(table) && job_run(table->job,
                                     "SELECT old.block != new.block FROM " STAGED
                                     "_data AS old JOIN main.\"%w_data\" AS new USING (id) WHERE id = 1",
                                     table->name);
}

int64_t feed_contentless(const struct staged *table)
{
    struct job *job = table->job;

    job_run(job, "CREATE TABLE " OLD_POSTINGS POSTING_COLUMNS);
    job_run(job, "CREATE TABLE " NEW_POSTINGS POSTING_COLUMNS);
    if (is_fts5(table))
        list_staged_fts5_postings(table, OLD_POSTINGS);
    else
        list_fts4_postings(table, "temp", STAGED_NAME, OLD_POSTINGS);
    insert_texts(table);
    if (is_fts5(table) && !is_staged(table, "_docsize"))
        insert_unlisted_rows(table);
    job_run(job, "SAVEPOINT sqlshield_flush"); /* makes the module write what it holds in memory */
    job_run(job, "RELEASE sqlshield_flush");
    if (is_fts5(table))
        list_fts5_postings(table, NEW_POSTINGS);
    else
        list_fts4_postings(table, "main", table->name, NEW_POSTINGS);
    if (postings_differ(job) || sizes_differ(table))
        job_fail(job, SS_SQL,
                 "the dump has no text for this full-text index, and its tokens do not give the same index "
                 "again; leave "
                 "it out of the dump, and fill it anew from the original text");

    int64_t rows = is_staged(table, "_docsize")
                       ? job_run(job, "SELECT count(*) FROM " STAGED "_docsize")
                       : job_run(job, "SELECT count(DISTINCT document) FROM " OLD_POSTINGS);

    job_run(job, "DROP TABLE " OLD_POSTINGS);
    job_run(job, "DROP TABLE " NEW_POSTINGS);
    return rows;
}
