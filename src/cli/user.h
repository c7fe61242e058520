/* user.h (untrusted): the `user` command and its operations. */
#pragma once

#include "cli/operation.h"
#include "client/users.h"

int user_main(int argc, char **argv);
void user_usage(FILE *out);

extern const struct operation user_add_operation, user_list_operation, user_claim_operation;

void print_user_table(FILE *out, const struct user_list *list);
