/* keeper.h (untrusted): the `keeper` command, whose first word names one of its operations. */
#pragma once

#include "cli/operation.h"

/* keeper_operator.c: on the keeper's machine. */
extern const struct operation keeper_serve_operation, keeper_allow_operation, keeper_list_operation,
    keeper_log_operation;
/* adopt.c */
extern const struct operation keeper_attach_operation;

int keeper_main(int argc, char **argv);
void keeper_usage(FILE *out);
