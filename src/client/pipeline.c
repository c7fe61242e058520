/* pipeline.c (untrusted): executions that are sent ahead of their results. */
#include <string.h>

#include "client/statement.h"

enum {
    GATHERED_BYTES = 16 * 1024
};

size_t client_results_pending(const struct client *client)
{
    return (client->pipeline.statements.size - client->pipeline.taken) / sizeof(struct statement *);
}

ss_status client_refuse_in_pipeline(struct client *client)
{
    return ss_fail(&client->error, SS_INVALID, "a pipeline is under way: receive its results first");
}

static ss_status submit(struct statement *statement, const struct value *parameters, size_t count,
                        bool is_chained)
{
    struct client *client = statement->client;
    struct writer *statements = &client->pipeline.statements;

    if (statement_leave_rows(statement))
        return client->error.status;
    if (is_chained && client->pipeline.is_chain_broken && !client_is_lost(client))
        return ss_fail(
            &client->error, SS_CANCELLED,
            "not sent: the execution that it is chained to was not, or rows were fetched in between");
    if (!writer_reserve(statements, sizeof statement)) {
        writer_rewind(statements, statements->size);
        return client_out_of_memory(client);
    }

    size_t start = statement_begin_request(statement, is_chained ? FRAME_EXECUTE_NEXT : FRAME_EXECUTE);

    client_start_afresh(client);
    write_parameters(&client->requests, parameters, count);
    return client_submit(client, start, statement_may_commit(statement));
}

/* A failure to send is reported with the results. */
ss_status statement_send(struct statement *statement, const struct value *parameters, size_t count,
                         bool is_chained)
{
    struct client *client = statement->client;
    ss_status status = submit(statement, parameters, count, is_chained);

    if ((client->pipeline.is_chain_broken = status != SS_OK))
        return status;
    write_bytes(&client->pipeline.statements, &statement, sizeof statement);
    statement->pending++;
    if (client->requests.size >= GATHERED_BYTES)
        client_flush(client);
    return SS_OK;
}

static struct statement *take_statement(struct pipeline *pipeline)
{
    struct statement *statement = NULL;

    memcpy(&statement, pipeline->statements.bytes + pipeline->taken, sizeof statement);
    pipeline->taken += sizeof statement;
    if (pipeline->taken > pipeline->statements.size / 2) {
        writer_consume(&pipeline->statements, pipeline->taken);
        pipeline->taken = 0;
    }
    statement->pending--;
    return statement;
}

ss_status client_receive(struct client *client, struct statement **statement)
{
    struct reader items;

    *statement = NULL;
    if (!client_results_pending(client))
        return ss_fail(&client->error, SS_INVALID, "no result is pending");
    *statement = take_statement(&client->pipeline);
    statement_forget_rows(*statement);
    if (client_take_oldest(client, &(*statement)->reply, &items))
        return client->error.status;
    return statement_read_result(*statement, &items);
}
