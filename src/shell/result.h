/* result.h (untrusted): the rows of a running statement. A result remembers its first failure and yields no
 * row after it, so a loop over the rows needs one check, at its end. */
#pragma once

#include "shell/state.h"
#include "text/text_list.h"

struct result {
    struct client *client;
    const struct output *output;
    struct statement *statement;
    const struct value *(*next_row)(struct result *result); /* for rows that are not a shell's statement's */
    const struct column *columns;
    size_t column_count;
    size_t row_count; /* so far */
    ss_status status;
    struct ss_error error; /* set only when `status` is a failure */
};

/* Runs a prepared statement. The result owns it from now on. */
void result_start(struct result *result, struct shell *shell, struct statement *statement,
                  const struct value *parameters, size_t count);
/* NULL at the end, after a failure or Ctrl-C, and once the output cannot be written. */
const struct value *result_next(struct result *result);
/* True at the first row, if names are to be shown. */
bool result_wants_header(const struct result *result);
/* Appends the text of every remaining value to `cells`, row by row. False if they are not worth showing. */
bool result_collect(struct result *result, struct text_list *cells);
void result_out_of_memory(struct result *result);
/* Leaves it to the caller to report `error`. */
ss_status result_close(struct result *result);

/* For the shell's own queries, whose failure query_finish reports. NULL for `sql` means no memory for it. */
void query_start(struct result *result, struct shell *shell, const char *sql, const struct value *parameters,
                 size_t count);
ss_status query_finish(struct result *result);
/* A whole query at once. */
ss_status query_collect(struct shell *shell, const char *sql, const struct value *parameters, size_t count,
                        struct text_list *cells);
/* The names of the open schemas, main first. */
ss_status query_schemas(struct shell *shell, struct text_list *names);

/* NULL gives SQL's NULL. */
struct value text_parameter(const char *text);
