/* rows.h (untrusted): a table of values in memory. All zeroes is an empty one without columns. */
#pragma once

#include "client/client.h"
#include "text/text_list.h"

struct rows {
    size_t columns, count;
    struct text_list names;       /* may be empty */
    struct writer values, starts; /* as on the wire, and the offset of each */
};

/* Empties it, and gives it the statement's columns. */
void rows_describe(struct rows *rows, const struct statement_info *info);
/* False, with nothing added, if memory runs out. */
bool rows_add(struct rows *rows, const struct value *row);
/* These are valid until the table grows. NULL and "" past its edges. */
struct value rows_at(const struct rows *rows, size_t row, size_t column);
const char *rows_text(const struct rows *rows, size_t row, size_t column);
/* 0 for anything else than an integer. */
int64_t rows_integer(const struct rows *rows, size_t row, size_t column);
struct text rows_name(const struct rows *rows, size_t column);
size_t rows_bytes(const struct rows *rows);
void rows_free(struct rows *rows);
/* Frees `rows`, and leaves `with` empty. */
void rows_replace(struct rows *rows, struct rows *with);

struct value integer_value(int64_t integer);
/* Runs one query, whose parameters are texts, into an empty table. The client has the error. */
ss_status rows_query(struct rows *rows, struct client *client, const char *sql, const char *first,
                     const char *second);
