/* library.h (untrusted): what is behind the handles of include/sqlshield.h. */
#pragma once

#include <sys/queue.h>

#include "client/statement.h"
#include "sqlshield.h"

struct sqlshield_options {
    char *texts[SQLSHIELD_OPTION_POLICY + 1];
    bool is_read_only;
    int time_limit;
};

struct sqlshield {
    struct client *client;
    LIST_HEAD(, sqlshield_statement) statements;
};

struct sqlshield_statement {
    LIST_ENTRY(sqlshield_statement) siblings;
    sqlshield *connection;
    struct statement *prepared;
    struct value *parameters;
    struct writer *copies; /* what each parameter's text or blob points into */
    bool has_result;       /* that has not been stepped to its end */
    const struct value *row;
};

/* A client's status as the library's caller sees it. */
sqlshield_status public_status(const struct client *client, ss_status status);
/* SQLSHIELD_INVALID, with that message. */
sqlshield_status refuse_call(struct client *client, const char *message);
/* SQLSHIELD_OK if the connection is one that has logged in. */
sqlshield_status check_connection(const sqlshield *connection);
