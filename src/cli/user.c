/* user.c (untrusted): the table of operations on users, and the two short ones. */
#include "cli/user.h"

#include "cli/family.h"

static int show_identity(const struct command_line *line)
{
    uint8_t key[PUBLIC_KEY_BYTES];
    struct ss_error error;
    bool is_new = false;

    if (identity_public_key(line->operands[0], key, &is_new, &error))
        return exit_status_of(report_error(&error));
    if (is_new)
        report("Made a new identity in %s. This is its public key, for an owner to add:",
               line->operands[0] ? line->operands[0] : "SQLSHIELD_HOME");
    puts(public_key_format(key).text);
    return 0;
}

static int remove_user(const struct command_line *line)
{
    const char *name = line->operands[1];
    struct client *client = NULL;
    ss_status status = open_to_manage(line, PURPOSE_WRITE, &client);

    if (!status)
        status = close_database(client, report_outcome(client, client_remove_user(client, name)));
    if (!status)
        report("Removed the user %s from %s.", name, line->operands[0]);
    return exit_status_of(status);
}

static const struct operation identity_operation = {
    .syntax = { .synopsis = "user identity [FILE]",
                .description = "Prints the public key of your key pair in SQLSHIELD_HOME, or in FILE, and "
                               "makes one if need be.\n",
                .most_operands = 1 },
    .run = show_identity,
};

static const struct operation remove_operation = {
    .syntax = { .synopsis = "user remove DATABASE|URL NAME [OPTIONS]",
                .description = "Removes a user.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true },
    .run = remove_user,
};

static const struct member members[] = {
    { "identity", &identity_operation }, { "add", &user_add_operation },     { "list", &user_list_operation },
    { "remove", &remove_operation },     { "claim", &user_claim_operation },
};

static const struct family family = {
    .syntax.synopsis = "user identity|add|list|remove|claim ...",
    .name = "user",
    .topic = "users",
    .flags_heading =
        "Options that open DATABASE; the recovery key also logs in to a server, to enrol a new owner:",
    .members = members,
    .count = COUNT_OF(members),
};

void user_usage(FILE *out)
{
    family_usage(&family, out);
}

int user_main(int argc, char **argv)
{
    return family_main(&family, argc, argv);
}
