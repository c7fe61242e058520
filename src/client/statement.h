/* statement.h (untrusted): what statements, batches and pipelines share. */
#pragma once

#include "client/internal.h"

struct statement {
    struct client *client;
    void *handle; /* libsqlshield's */
    uint32_t id;
    size_t sql_size;
    struct statement_info info;
    struct writer description; /* the reply that the parameter names point into */
    struct writer column_text; /* the same for the columns */
    struct value *row;
    struct writer reply;
    struct reader rows;       /* what is left of the reply's rows */
    bool has_more;            /* the enclave has rows beyond the reply's */
    struct ss_error *failure; /* what ends the reply's rows, or NULL */
    struct writer queue;
    size_t queued;  /* executions in it */
    size_t pending; /* executions in the pipeline */
};

/* Returns the frame's start. */
size_t statement_begin_request(struct statement *statement, enum frame_type type);
void write_parameters(struct writer *writer, const struct value *parameters, size_t count);
/* It errs towards yes. */
bool statement_may_commit(const struct statement *statement);

/* Leaves the rows of the last execution behind. A write with rows left has yet to commit, and that can fail.
 */
ss_status statement_leave_rows(struct statement *statement);
void statement_forget_rows(struct statement *statement);
/* Reads an execution's reply, which is in the statement's `reply`. */
ss_status statement_read_result(struct statement *statement, struct reader *items);
