#include "tabular/destination.h"

#include <string.h>

#include "dump/existing.h"
#include "tabular/fit.h"
#include "tabular/insert.h"
#include "tabular/types.h"

enum {
    ROWS_PER_INSERT = 16, /* which takes SQLite little more than half the time of single ones */
    SHORT_ROW_BYTES = 64 * 1024
};

static ss_status outcome_of(struct destination *destination)
{
    const struct table *table = destination->table;
    const struct job *job = &destination->job;

    if (!job->status)
        return SS_OK;
    return ss_fail(&destination->import->error, job->status, "cannot import %s into table %.200s: %s",
                   table->sheets[0].file->name, table->name, job->error.message);
}

static int64_t count_rows(struct destination *destination)
{
    return job_run(&destination->job, "SELECT count(*) FROM main.\"%w\"", destination->table->name);
}

static void begin(struct destination *destination, struct import *import, struct table *table)
{
    *destination =
        (struct destination){ .import = import, .table = table, .job = { .client = import->target } };
    destination->existed = job_has_table(&destination->job, table->name, "");
    destination->is_new = !destination->existed || import->on_existing == EXISTING_REPLACE;
    if (destination->existed && import->on_existing == EXISTING_REFUSE)
        job_fail(
            &destination->job, SS_SQL,
            "it already exists; add --append, --upsert KEY or --replace, or choose another with --table");
}

ss_status check_destination(struct import *import, struct table *table)
{
    struct destination destination;

    begin(&destination, import, table);
    return outcome_of(&destination);
}

static bool has_columns_of_index(struct destination *destination, const char *index)
{
    struct job *job = &destination->job;
    struct statement *names =
        job_query(job, "SELECT name FROM pragma_index_info(%Q, 'main') WHERE name NOT NULL", index);
    bool has_all = true;

    for (const struct value *row; (row = job_next(job, names));)
        has_all &= table_find_column(destination->table, text_of(row->bytes)) != NULL;
    statement_close(names);
    return has_all;
}

static void note_dependants(struct destination *destination)
{
    struct job *job = &destination->job;
    struct statement *found =
        job_query(job,
                  "SELECT type = 'index', name, sql FROM main.sqlite_schema WHERE tbl_name = %Q"
                  " COLLATE NOCASE AND type IN ('index', 'trigger') ORDER BY rowid",
                  destination->table->name);

    for (const struct value *row; (row = job_next(job, found));) {
        if (row[2].type == VALUE_NULL)
            summary_add(&destination->remarks, "A PRIMARY KEY or UNIQUE constraint went with the old table.");
        else if (row[0].integer && !has_columns_of_index(destination, row[1].bytes))
            summary_add(&destination->remarks, "The index %s went with the old table's columns.",
                        row[1].bytes);
        else
            text_list_add(&destination->dependants, text_of(row[2].bytes));
    }
    statement_close(found);
    if (text_list_failed(&destination->dependants))
        job_allocated(job, NULL);
}

static void drop_table(struct destination *destination)
{
    struct job *job = &destination->job;
    const char *name = destination->table->name;

    if (is_from_earlier_file(job, name))
        job_fail(job, SS_SQL, FROM_EARLIER_FILE);
    note_dependants(destination);
    job_run(job, "DROP TABLE main.\"%w\"", name);
}

static void create_table(struct destination *destination)
{
    struct job *job = &destination->job;
    sqlite3_str *columns = sqlite3_str_new(NULL);

    for (size_t i = 0; i < table_width(destination->table); i++) {
        const struct table_column *column = &destination->table->columns[i];

        sqlite3_str_appendf(columns, "%s\"%w\"%s%s", i ? ", " : "", column->name, column->type[0] ? " " : "",
                            column->type);
    }
    job_run(job, "CREATE TABLE main.\"%w\"(%s)", destination->table->name, job_built(job, columns));
    sqlite3_free(sqlite3_str_finish(columns));
}

static void index_key(struct destination *destination)
{
    const struct table *table = destination->table;
    const char *key = table->options->key;
    struct job *job = &destination->job;
    sqlite3_str *columns = sqlite3_str_new(NULL);

    write_column_names(columns, table, KEY_COLUMNS);
    job_run(job, "CREATE UNIQUE INDEX main.\"%w by %w\" ON \"%w\"(%s)", table->name, key, table->name,
            job_built(job, columns));
    sqlite3_free(sqlite3_str_finish(columns));
    if (job->error.sqlite_code == SQLITE_CONSTRAINT_UNIQUE)
        ss_fail(&job->error, SS_SQL,
                "some of its rows already share a value of %s, so that is no key for --upsert", key);
    summary_add(&destination->remarks, "Made the unique index \"%s by %s\", which --upsert needs.",
                table->name, key);
}

/* Only SQLite knows which indexes it takes for a key's. */
static bool lacks_index(struct client *client, const char *insert)
{
    struct job trial = { .client = client };

    statement_close(job_prepare(&trial, "%s", insert));
    return trial.status && strstr(trial.error.message, "ON CONFLICT clause does not match");
}

static void prepare_inserts(struct destination *destination)
{
    struct table *table = destination->table;
    struct job *job = &destination->job;
    sqlite3_str *sql = sqlite3_str_new(NULL);

    destination->takes_every_row = destination->is_new && !table->options->key;
    destination->rows_per_insert =
        destination->takes_every_row && table->longest_row < SHORT_ROW_BYTES ? ROWS_PER_INSERT : 1;
    table->may_lack_cells =
        !destination->takes_every_row && (table->sheet_count > 1 || table->sheets[0].is_json);
    write_insert(job, sql, table);
    if (table->options->key && !job->status && lacks_index(job->client, job_built(job, sql)))
        index_key(destination);
    destination->single_insert = job_prepare(job, "%s", job_built(job, sql));
    for (size_t row = 1; row < destination->rows_per_insert; row++)
        write_further_row(sql, table);
    for (size_t i = 0; i < COUNT_OF(destination->inserts); i++)
        destination->inserts[i] = job_prepare(job, "%s", job_built(job, sql));
    sqlite3_free(sqlite3_str_finish(sql));
}

ss_status destination_open(struct destination *destination, struct import *import, struct table *table)
{
    begin(destination, import, table);
    if (!destination->is_new)
        fit_to_table(&destination->job, table, &destination->remarks);
    if (table->options->key)
        mark_key(&destination->job, table);
    if (outcome_of(destination) || decide_types(table, &import->error))
        return import->error.status;
    if (destination->existed && destination->is_new)
        drop_table(destination);
    if (destination->is_new)
        create_table(destination);
    if (table->options->key)
        destination->rows_before = count_rows(destination);
    prepare_inserts(destination);
    return outcome_of(destination);
}

/* SQLite looks at a trigger's columns only when a statement would fire it. */
static void restore_dependants(struct destination *destination)
{
    const struct table *table = destination->table;
    struct job trial = { .client = destination->job.client };

    for (size_t i = 0; i < destination->dependants.count; i++)
        job_run(&trial, "%s", text_list_at(&destination->dependants, i).bytes);
    statement_close(job_prepare(&trial, "INSERT INTO main.\"%w\" DEFAULT VALUES", table->name));
    statement_close(
        job_prepare(&trial, "UPDATE main.\"%w\" SET \"%w\" = 0", table->name, table->columns[0].name));
    statement_close(job_prepare(&trial, "DELETE FROM main.\"%w\"", table->name));
    if (trial.status)
        job_fail(&destination->job, trial.status, "%s%s", trial.error.message,
                 trial.status == SS_SQL ? ", in an index or trigger of the old table; drop that first" : "");
    summary_add(&destination->remarks, "Kept %zu of the old table's indexes and triggers.",
                destination->dependants.count);
}

ss_status destination_finish(struct destination *destination)
{
    if (destination->dependants.count)
        restore_dependants(destination);
    if (destination->table->options->key)
        destination->rows_added = count_rows(destination) - destination->rows_before;
    return outcome_of(destination);
}

void destination_close(struct destination *destination)
{
    for (size_t i = 0; i < COUNT_OF(destination->inserts); i++)
        statement_close(destination->inserts[i]);
    statement_close(destination->single_insert);
    text_list_free(&destination->dependants);
    summary_free(&destination->remarks);
}
