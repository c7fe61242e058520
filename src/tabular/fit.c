#include "tabular/fit.h"

#include <stdlib.h>
#include <string.h>

#include "tabular/types.h"

#define STORED_COLUMNS "FROM pragma_table_xinfo(%Q, 'main') WHERE NOT hidden"

/* https://sqlite.org/datatype3.html, section 3.1 */
static enum affinity affinity_of(const char *type, bool is_strict)
{
    if (strcasestr(type, "INT"))
        return AFFINITY_INTEGER;
    if (strcasestr(type, "CHAR") || strcasestr(type, "CLOB") || strcasestr(type, "TEXT"))
        return AFFINITY_TEXT;
    if (strcasestr(type, "BLOB") || !*type || (is_strict && strcasestr(type, "ANY")))
        return AFFINITY_NONE;
    return strcasestr(type, "REAL") || strcasestr(type, "FLOA") || strcasestr(type, "DOUB")
               ? AFFINITY_REAL
               : AFFINITY_NUMERIC;
}

/* One column should not come to hold numbers beside text, nor dates in two spellings. Its first value stands
 * for all. */
static void look_at_values(struct job *job, const struct table *table, struct table_column *column)
{
    struct statement *query = job_query(job, "SELECT \"%w\" FROM main.\"%w\" WHERE \"%w\" != '' LIMIT 1",
                                        column->name, table->name, column->name);
    const struct value *first = job_next(job, query);
    struct date date;

    if (first && (first->type == VALUE_INTEGER || first->type == VALUE_REAL))
        column->holds = HOLDS_NUMBERS;
    else if (first && first->type == VALUE_TEXT)
        column->holds = read_date(text_of(first->bytes), DAY_FIRST, &date) && date.iso.bytes == first->bytes
                            ? HOLDS_ISO_DATES
                            : HOLDS_OTHER_TEXT;
    statement_close(query);
}

/* Without a header, the files' columns are the table's in their order. */
static void take_names(struct job *job, struct table *table)
{
    long long width = job_run(job, "SELECT count(*) " STORED_COLUMNS, table->name);

    if ((size_t)width != table->column_count)
        job_fail(job, SS_INVALID,
                 "it has %lld columns and the file has %d; a header would say which are which", width,
                 (int)table->column_count);

    struct statement *names = job_query(job, "SELECT name " STORED_COLUMNS, table->name);
    const struct value *row = NULL;
    for (size_t i = 0; i < table->column_count && (row = job_next(job, names)); i++) {
        char *name = job_allocated(job, strdup(row->bytes));

        if (name) {
            free(table->columns[i].name);
            table->columns[i].name = name;
        }
    }
    statement_close(names);
}

void fit_to_table(struct job *job, struct table *table, struct summary *remarks)
{
    bool is_matched[COLUMNS_MAX] = { false };
    bool is_strict =
        job_run(job, "SELECT strict FROM pragma_table_list(%Q) WHERE schema = 'main'", table->name);
    bool is_virtual =
        job_run(job, "SELECT type = 'virtual' FROM pragma_table_list(%Q) WHERE schema = 'main'", table->name);

    if (table->options->has_no_header)
        take_names(job, table);

    struct statement *stored = job_query(job, "SELECT name, type " STORED_COLUMNS, table->name);
    for (const struct value *row; (row = job_next(job, stored));) {
        struct table_column *column = table_find_column(table, text_of(row[0].bytes));

        if (!column) {
            summary_add(remarks, "The file has no column %s, so new rows get its default.", row[0].bytes);
            continue;
        }
        is_matched[column - table->columns] = true;
        column->affinity = affinity_of(row[1].bytes, is_strict);
        if (column->affinity == AFFINITY_NONE && is_virtual)
            column->affinity = AFFINITY_TEXT;
        if (column->affinity == AFFINITY_NONE || column->affinity == AFFINITY_NUMERIC ||
            may_respell_dates(column))
            look_at_values(job, table, column);
    }
    statement_close(stored);
    for (size_t i = 0; i < table_width(table); i++) {
        if (!is_matched[i])
            job_fail(job, SS_INVALID,
                     "it has no column %s, or computes it; add one with ALTER TABLE, or use --replace",
                     table->columns[i].name);
    }
}

/* The whole of the key may be one name with a comma in it. */
void mark_key(struct job *job, struct table *table)
{
    for (struct text rest = text_of(table->options->key); rest.bytes;) {
        const char *comma = table_find_column(table, rest) ? NULL : strchr(rest.bytes, ',');
        struct text name =
            trimmed((struct text){ rest.bytes, comma ? (size_t)(comma - rest.bytes) : rest.size });
        struct table_column *column = table_find_column(table, name);

        if (column && column < table->columns + table_width(table))
            column->is_key = true;
        else
            job_fail(job, SS_INVALID, "--upsert names %s, which is not a column of the file",
                     excerpt_of(name).text);
        rest = comma ? text_of(comma + 1) : (struct text){ 0 };
    }
}
