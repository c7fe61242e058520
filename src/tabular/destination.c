#include "tabular/destination.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <sqlite3.h>

#include "tabular/types.h"

__attribute__((format(printf, 3, 4))) static void fail(struct destination *destination, ss_status status,
                                                       const char *format, ...)
{
    const struct table *table = destination->table;
    char cause[SS_MESSAGE_MAX];
    va_list arguments;

    if (destination->status)
        return;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    destination->status =
        ss_fail(&destination->import->error, status, "cannot import %s into table %.200s: %s",
                table->sheets[0].file->name, table->name, cause);
}

static void check(struct destination *destination, ss_status status)
{
    if (status)
        fail(destination, status, "%s", client_error(destination->import->target)->message);
}

/* Frees `sql`, which is NULL for lack of memory. Appends the text of every value to `results`, if given. */
static void run(struct destination *destination, char *sql, struct text_list *results)
{
    struct statement *statement = NULL;
    const struct value *row = NULL;

    if (!sql)
        fail(destination, SS_NOMEM, "out of memory");
    else if (!destination->status)
        check(destination, client_prepare(destination->import->target, sql, strlen(sql), &statement, NULL));
    sqlite3_free(sql);
    if (!statement)
        return;

    ss_status status = statement_execute(statement, NULL, 0);
    while (!status && !(status = statement_next(statement, &row)) && row && results) {
        for (size_t i = 0; i < statement_info(statement)->column_count; i++)
            text_list_add(results, row[i].type == VALUE_TEXT ? (struct text){ row[i].bytes, row[i].size }
                                                             : text_of(""));
    }
    check(destination, status);
    statement_close(statement);
    if (results && text_list_failed(results)) {
        fail(destination, SS_NOMEM, "out of memory");
        text_list_free(results);
    }
}

static int64_t query_number(struct destination *destination, char *sql)
{
    struct text_list results = { 0 };

    run(destination, sql, &results);
    int64_t number = results.count ? strtoll(text_list_at(&results, 0).bytes, NULL, 10) : 0;
    text_list_free(&results);
    return number;
}

static int64_t count_rows(struct destination *destination)
{
    return query_number(destination,
                        sqlite3_mprintf("SELECT count(*) || '' FROM main.\"%w\"", destination->table->name));
}

static void look_for_table(struct destination *destination)
{
    destination->existed =
        query_number(destination, sqlite3_mprintf("SELECT '1' FROM main.sqlite_schema"
                                                  " WHERE type = 'table' AND name = %Q COLLATE NOCASE",
                                                  destination->table->name));
    if (destination->existed && destination->import->on_existing == EXISTING_REFUSE)
        fail(destination, SS_SQL,
             "it already exists; add --append, --upsert KEY or --replace, or choose another with --table");
}

ss_status check_destination(struct import *import, struct table *table)
{
    struct destination destination = { .import = import, .table = table };

    look_for_table(&destination);
    return destination.status;
}

/* https://sqlite.org/datatype3.html, section 3.1 */
static enum affinity affinity_of(const char *type)
{
    if (strcasestr(type, "INT"))
        return AFFINITY_INTEGER;
    if (strcasestr(type, "CHAR") || strcasestr(type, "CLOB") || strcasestr(type, "TEXT"))
        return AFFINITY_TEXT;
    if (strcasestr(type, "BLOB") || !*type)
        return AFFINITY_NONE;
    return strcasestr(type, "REAL") || strcasestr(type, "FLOA") || strcasestr(type, "DOUB")
               ? AFFINITY_REAL
               : AFFINITY_NUMERIC;
}

/* One column should not come to hold dates in two spellings. */
static void look_at_dates(struct destination *destination, struct table_column *column)
{
    struct text_list first = { 0 };
    struct date date;

    run(destination,
        sqlite3_mprintf("SELECT \"%w\" FROM main.\"%w\" WHERE \"%w\" GLOB '*[0-9]*' LIMIT 1", column->name,
                        destination->table->name, column->name),
        &first);
    if (first.count)
        column->holds = read_date(text_list_at(&first, 0), DAY_FIRST, &date) && date.iso.bytes != date.bytes
                            ? HOLDS_ISO_DATES
                            : HOLDS_OTHER_TEXT;
    text_list_free(&first);
}

/* Without a header, the files' columns are the table's in their order. */
static void take_names(struct destination *destination, const struct text_list *described)
{
    struct table *table = destination->table;

    if (described->count / 2 != table_width(table))
        fail(destination, SS_INVALID,
             "it has %zu columns and the file has %zu; a header would say which are which",
             described->count / 2, table_width(table));
    for (size_t i = 0; i < table_width(table) && !destination->status; i++) {
        char *name = strdup(text_list_at(described, 2 * i).bytes);

        if (!name) {
            fail(destination, SS_NOMEM, "out of memory");
            return;
        }
        free(table->columns[i].name);
        table->columns[i].name = name;
    }
}

static void match_columns(struct destination *destination, const struct text_list *described)
{
    struct table *table = destination->table;
    bool is_matched[COLUMNS_MAX] = { false };

    for (size_t i = 0; i < described->count; i += 2) {
        struct text name = text_list_at(described, i);
        struct table_column *column = table_find_column(table, name);

        if (!column) {
            summary_add(&destination->remarks, "The file has no column %s, which gets its default.",
                        name.bytes);
            continue;
        }
        is_matched[column - table->columns] = true;
        column->affinity = affinity_of(text_list_at(described, i + 1).bytes);
        if (may_respell_dates(column))
            look_at_dates(destination, column);
    }
    for (size_t i = 0; i < table_width(table); i++) {
        if (!is_matched[i])
            fail(destination, SS_INVALID,
                 "it has no column %s to write to; add one with ALTER TABLE, or use --replace",
                 table->columns[i].name);
    }
}

static void fit_to_table(struct destination *destination)
{
    struct text_list described = { 0 };

    run(destination,
        sqlite3_mprintf("SELECT name, type FROM pragma_table_xinfo(%Q, 'main') WHERE NOT hidden",
                        destination->table->name),
        &described);
    if (destination->table->options->has_no_header)
        take_names(destination, &described);
    if (!destination->status)
        match_columns(destination, &described);
    text_list_free(&described);
}

static bool has_columns_of_index(struct destination *destination, const char *index)
{
    struct text_list names = { 0 };
    bool has_all = true;

    run(destination,
        sqlite3_mprintf("SELECT name FROM pragma_index_info(%Q, 'main') WHERE name NOT NULL", index), &names);
    for (size_t i = 0; i < names.count; i++)
        has_all &= table_find_column(destination->table, text_list_at(&names, i)) != NULL;
    text_list_free(&names);
    return has_all;
}

static void drop_table(struct destination *destination)
{
    struct text_list found = { 0 };

    run(destination,
        sqlite3_mprintf("SELECT type, name, sql FROM main.sqlite_schema WHERE tbl_name = %Q COLLATE NOCASE"
                        " AND type != 'table' ORDER BY rowid",
                        destination->table->name),
        &found);
    for (size_t i = 0; i < found.count; i += 3) {
        const char *type = text_list_at(&found, i).bytes, *name = text_list_at(&found, i + 1).bytes;
        struct text sql = text_list_at(&found, i + 2);

        if (!sql.size)
            summary_add(&destination->remarks, "A PRIMARY KEY or UNIQUE constraint went with the old table.");
        else if (is_word(text_of(type), "index") && !has_columns_of_index(destination, name))
            summary_add(&destination->remarks, "The index %s went with the old table's columns.", name);
        else
            text_list_add(&destination->dependants, sql);
    }
    if (text_list_failed(&destination->dependants))
        fail(destination, SS_NOMEM, "out of memory");
    text_list_free(&found);
    run(destination, sqlite3_mprintf("DROP TABLE main.\"%w\"", destination->table->name), NULL);
}

enum column_choice {
    ALL_COLUMNS,
    KEY_COLUMNS,
};

/* `format` gets each column's name, and then its name again or, if it has "%s", its type. */
static void append_columns(sqlite3_str *sql, const struct table *table, enum column_choice choice,
                           const char *format)
{
    const char *separator = "";

    for (const struct table_column *column = table->columns; column < table->columns + table_width(table);
         column++) {
        if (choice == KEY_COLUMNS && !column->is_key)
            continue;
        sqlite3_str_appendall(sql, separator);
        sqlite3_str_appendf(sql, format, column->name, strstr(format, "%s") ? column->type : column->name);
        separator = ", ";
    }
}

static void create_table(struct destination *destination)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);

    sqlite3_str_appendf(sql, "CREATE TABLE main.\"%w\"(", destination->table->name);
    append_columns(sql, destination->table, ALL_COLUMNS, "\"%w\" %s");
    sqlite3_str_appendall(sql, ")");
    run(destination, sqlite3_str_finish(sql), NULL);
}

/* The whole of the key may be one name with a comma in it. */
static void mark_key(struct destination *destination)
{
    struct table *table = destination->table;

    for (struct text rest = text_of(table->options->key); rest.bytes && !destination->status;) {
        const char *comma = table_find_column(table, rest) ? NULL : strchr(rest.bytes, ',');
        struct text name =
            trimmed((struct text){ rest.bytes, comma ? (size_t)(comma - rest.bytes) : rest.size });
        struct table_column *column = table_find_column(table, name);

        if (column && column < table->columns + table_width(table))
            column->is_key = true;
        else
            fail(destination, SS_INVALID, "--upsert names %s, which is not a column of the file",
                 excerpt_of(name).text);
        rest = comma ? text_of(comma + 1) : (struct text){ 0 };
    }
}

/* OR ABORT overrides a table's own ON CONFLICT, which could drop rows unnoticed. */
static ss_status try_to_prepare_insert(struct destination *destination, struct statement **insert)
{
    const struct table *table = destination->table;
    sqlite3_str *text = sqlite3_str_new(NULL);

    sqlite3_str_appendf(text, "INSERT OR ABORT INTO main.\"%w\"(", table->name);
    append_columns(text, table, ALL_COLUMNS, "\"%w\"");
    sqlite3_str_appendall(text, ") VALUES (");
    append_columns(text, table, ALL_COLUMNS, "?");
    sqlite3_str_appendall(text, ")");
    if (table->options->key) {
        sqlite3_str_appendall(text, " ON CONFLICT(");
        append_columns(text, table, KEY_COLUMNS, "\"%w\"");
        sqlite3_str_appendall(text, ") DO UPDATE SET ");
        append_columns(text, table, ALL_COLUMNS, "\"%w\" = excluded.\"%w\"");
    }
    char *sql = sqlite3_str_finish(text);
    if (!sql)
        fail(destination, SS_NOMEM, "out of memory");

    ss_status status =
        sql ? client_prepare(destination->import->target, sql, strlen(sql), insert, NULL) : SS_OK;
    sqlite3_free(sql);
    return status;
}

static void index_key(struct destination *destination)
{
    const struct table *table = destination->table;
    sqlite3_str *sql = sqlite3_str_new(NULL);

    sqlite3_str_appendf(sql, "CREATE UNIQUE INDEX main.\"%w by %w\" ON \"%w\"(", table->name,
                        table->options->key, table->name);
    append_columns(sql, table, KEY_COLUMNS, "\"%w\"");
    sqlite3_str_appendall(sql, ")");
    run(destination, sqlite3_str_finish(sql), NULL);
    if (destination->status &&
        client_error(destination->import->target)->sqlite_code == SQLITE_CONSTRAINT_UNIQUE) {
        destination->status = SS_OK;
        fail(destination, SS_SQL,
             "some of its rows already share a value of %s, so that is no key for --upsert",
             table->options->key);
    }
    summary_add(&destination->remarks, "Made the unique index \"%s by %s\", which --upsert needs.",
                table->name, table->options->key);
}

static void prepare_insert(struct destination *destination, struct statement **insert)
{
    ss_status status = try_to_prepare_insert(destination, insert);

    if (status &&
        strstr(client_error(destination->import->target)->message, "ON CONFLICT clause does not match")) {
        index_key(destination);
        status = destination->status ? SS_OK : try_to_prepare_insert(destination, insert);
    }
    check(destination, status);
}

ss_status destination_open(struct destination *destination, struct import *import, struct table *table)
{
    *destination = (struct destination){ .import = import, .table = table };
    look_for_table(destination);
    destination->is_new = !destination->existed || import->on_existing == EXISTING_REPLACE;
    if (!destination->is_new)
        fit_to_table(destination);
    if (table->options->key)
        mark_key(destination);
    if (destination->status || (destination->status = decide_types(table, &import->error)))
        return destination->status;
    if (destination->existed && destination->is_new)
        drop_table(destination);
    if (destination->is_new)
        create_table(destination);
    if (table->options->key)
        destination->rows_before = count_rows(destination);
    for (size_t i = 0; i < COUNT_OF(destination->inserts) && !destination->status; i++)
        prepare_insert(destination, &destination->inserts[i]);
    return destination->status;
}

ss_status destination_finish(struct destination *destination)
{
    for (size_t i = 0; i < destination->dependants.count; i++)
        run(destination, sqlite3_mprintf("%s", text_list_at(&destination->dependants, i).bytes), NULL);
    if (destination->dependants.count)
        summary_add(&destination->remarks, "The old table's other indexes and its triggers are kept.");
    if (destination->table->options->key)
        destination->rows_added = count_rows(destination) - destination->rows_before;
    return destination->status;
}

void destination_close(struct destination *destination)
{
    for (size_t i = 0; i < COUNT_OF(destination->inserts); i++)
        statement_close(destination->inserts[i]);
    text_list_free(&destination->dependants);
    summary_free(&destination->remarks);
}
