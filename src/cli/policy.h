/* policy.h (untrusted): the `policy` command and its operations. */
#pragma once

#include "cli/operation.h"
#include "client/locked.h"

int policy_main(int argc, char **argv);
void policy_usage(FILE *out);

extern const struct operation policy_approve_operation, policy_apply_operation; /* policy_change.c */
extern const struct operation policy_share_operation, policy_combine_operation; /* policy_shares.c */

/* What owners pass around is one line of text: a label, a colon and hexadecimal digits. Reading takes the
 * first in the file, whatever an editor or a mail program has made of its letter case and line breaks. */
void print_token(const char *label, const void *bytes, size_t size);
ss_status read_token(const char *path, const char *label, const char *what, void *bytes, size_t size);
