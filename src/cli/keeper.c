/* keeper.c (untrusted): the table of keeper operations, and two of those for a database's host. */
#include "cli/keeper.h"

#include "arguments/keeper_flags.h"
#include "channel/identity.h"
#include "cli/family.h"
#include "keeper/host_key.h"

static const struct operation locate_operation;

static int print_host_key(const struct command_line *line)
{
    uint8_t key[PUBLIC_KEY_BYTES];
    struct ss_error error;

    (void)line;
    if (host_key_public(key, &error))
        return exit_status_of(report_error(&error));
    puts(public_key_format(key).text);
    return 0;
}

static int locate(const struct command_line *line)
{
    struct keeper_flags flags = { 0 };
    struct ss_error error;
    ss_status status = keeper_flags_take_key(&flags, line->operands[0], &error);

    for (size_t i = 1; i < line->operand_count && !status; i++)
        status = keeper_urls_add(&flags.urls, line->operands[i], &error);
    if (status)
        return report_misuse(&locate_operation.syntax, "%s", error.message);
    return keeper_flags_remember(&flags, &error) ? exit_status_of(report_error(&error)) : 0;
}

static const struct operation identity_operation = {
    .syntax = { .synopsis = "keeper identity",
                .description =
                    "On a database's host: prints the host's public key, for `keeper allow`. It is made "
                    "if need be.\n" },
    .run = print_host_key,
};

static const struct operation locate_operation = {
    .syntax = { .synopsis = "keeper locate FINGERPRINT URL...",
                .description =
                    "On a database's host: records where that keeper listens. A running server follows "
                    "it.\n",
                .least_operands = 2,
                .most_operands = SIZE_MAX },
    .run = locate,
};

static const struct member members[] = {
    { "serve", &keeper_serve_operation }, { "allow", &keeper_allow_operation },
    { "list", &keeper_list_operation },   { "log", &keeper_log_operation },
    { "identity", &identity_operation },  { "attach", &keeper_attach_operation },
    { "locate", &locate_operation },
};

static const struct family family = {
    .syntax.synopsis = "keeper serve|allow|list|log|identity|attach|locate ...",
    .name = "keeper",
    .topic = "keepers",
    .flags_heading = "Options that open DATABASE:",
    .members = members,
    .count = COUNT_OF(members),
};

void keeper_usage(FILE *out)
{
    family_usage(&family, out);
}

int keeper_main(int argc, char **argv)
{
    return family_main(&family, argc, argv);
}
