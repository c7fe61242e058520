#include "tabular/insert.h"

void write_column_names(sqlite3_str *sql, const struct table *table, enum column_choice choice)
{
    const char *separator = "";

    for (size_t i = 0; i < table_width(table); i++) {
        if (choice == KEY_COLUMNS && !table->columns[i].is_key)
            continue;
        sqlite3_str_appendf(sql, "%s\"%w\"", separator, table->columns[i].name);
        separator = ", ";
    }
}

static void write_stored_row(sqlite3_str *sql, const struct table *table)
{
    sqlite3_str_appendf(sql, "FROM main.\"%w\" WHERE true", table->name);
    for (size_t i = 0; i < table_width(table); i++) {
        if (table->columns[i].is_key)
            sqlite3_str_appendf(sql, " AND \"%w\" = ?%d", table->columns[i].name, (int)i + 1);
    }
}

static void write_lacking_value(struct job *job, sqlite3_str *sql, const struct table *table,
                                const char *column)
{
    char *initial =
        job_text(job, "SELECT dflt_value FROM pragma_table_info(%Q, 'main') WHERE name = %Q COLLATE NOCASE",
                 table->name, column);

    if (table->options->key) {
        sqlite3_str_appendf(sql, "(SELECT iif(count(*), \"%w\", (%s\n)) ", column,
                            initial ? initial : "NULL");
        write_stored_row(sql, table);
        sqlite3_str_appendall(sql, ")");
    } else {
        sqlite3_str_appendf(sql, "(%s\n)", initial ? initial : "NULL");
    }
    sqlite3_free(initial);
}

/* SQLite checks NOT NULL before it looks for the key, so an update must bring the values that the files lack.
 */
static void write_required_columns(struct job *job, sqlite3_str *sql, sqlite3_str *values,
                                   const struct table *table)
{
    struct statement *required = job_query(
        job, "SELECT name FROM pragma_table_info(%Q, 'main') WHERE \"notnull\" AND dflt_value ISNULL",
        table->name);

    for (const struct value *row; (row = job_next(job, required));) {
        if (table_find_column(table, text_of(row->bytes)))
            continue;
        sqlite3_str_appendf(sql, ", \"%w\"", row->bytes);
        sqlite3_str_appendall(values, ", ");
        write_lacking_value(job, values, table, row->bytes);
    }
    statement_close(required);
}

static void write_values(struct job *job, sqlite3_str *values, const struct table *table)
{
    int width = (int)table_width(table);

    for (int i = 0; i < width; i++) {
        sqlite3_str_appendall(values, i ? ", " : "");
        if (!table->may_lack_cells) {
            sqlite3_str_appendf(values, "?%d", i + 1);
            continue;
        }
        sqlite3_str_appendf(values, "iif(substr(?%d, %d, 1) = '1', ?%d, ", width + 1, i + 1, i + 1);
        write_lacking_value(job, values, table, table->columns[i].name);
        sqlite3_str_appendall(values, ")");
    }
}

/* OR ABORT overrides a table's own ON CONFLICT, which could drop rows unnoticed. */
void write_insert(struct job *job, sqlite3_str *sql, const struct table *table)
{
    sqlite3_str *values = sqlite3_str_new(NULL);

    sqlite3_str_appendf(sql, "INSERT OR ABORT INTO main.\"%w\"(", table->name);
    write_column_names(sql, table, ALL_COLUMNS);
    write_values(job, values, table);
    if (table->options->key)
        write_required_columns(job, sql, values, table);
    sqlite3_str_appendf(sql, ") VALUES (%s)", job_built(job, values));
    sqlite3_free(sqlite3_str_finish(values));
    if (!table->options->key)
        return;
    sqlite3_str_appendall(sql, " ON CONFLICT(");
    write_column_names(sql, table, KEY_COLUMNS);
    for (size_t i = 0; i < table_width(table); i++)
        sqlite3_str_appendf(sql, "%s\"%w\" = excluded.\"%w\"", i ? ", " : ") DO UPDATE SET ",
                            table->columns[i].name, table->columns[i].name);
}

void write_further_row(sqlite3_str *sql, const struct table *table)
{
    for (size_t i = 0; i < table_width(table); i++)
        sqlite3_str_appendall(sql, i ? ", ?" : ", (?");
    sqlite3_str_appendall(sql, ")");
}
