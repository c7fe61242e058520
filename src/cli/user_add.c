/* user_add.c (untrusted): `user add`. */
#include <string.h>

#include "cli/user.h"
#include "client/passphrase.h"

enum {
    ROLE,
    KEY,
    NEW_PASSWORD_FILE,
    REPLACE
};

static ss_status read_user(const struct command_line *line, struct user_info *user, struct ss_error *error)
{
    const char *name = line->operands[1], *role = line->values[ROLE], *key = line->values[KEY];

    *user = (struct user_info){ .kind = key ? CREDENTIAL_KEY : CREDENTIAL_PASSWORD };
    if (check_user_name(name, error))
        return error->status;
    snprintf(user->name, sizeof user->name, "%s", name);
    for (enum role known = ROLE_READER; role && known <= ROLE_LAST; known++)
        if (strcmp(role, role_name(known)) == 0)
            user->role = known;
    if (!user->role)
        return ss_fail(error, SS_INVALID, "give --role owner, writer, reader or member");
    if (key && line->values[NEW_PASSWORD_FILE])
        return ss_fail(error, SS_INVALID, "a user has a key or a password: leave out one of the two");
    return key ? public_key_parse(key, user->public_key, error) : SS_OK;
}

static ss_status send_user(struct client *client, const struct command_line *line,
                           const struct user_info *user)
{
    struct question question = { "password", user->name, "--key PUBLIC_KEY, or --new-password-file",
                                 .twice = true };
    struct secret password = { 0 };
    struct ss_error error;
    ss_status status = SS_OK;

    if (user->kind == CREDENTIAL_PASSWORD &&
        passphrase_read(line->values[NEW_PASSWORD_FILE], &question, &password, &error))
        status = report_error(&error);
    else
        status = report_outcome(client, client_add_user(client, user, &password, line->values[REPLACE]));
    secret_wipe(&password);
    return status;
}

static int add_user(const struct command_line *line)
{
    struct user_info user;
    struct client *client = NULL;
    struct ss_error error;

    if (read_user(line, &user, &error))
        return report_misuse(&user_add_operation.syntax, "%s", error.message);

    ss_status status = open_to_manage(line, PURPOSE_WRITE, &client);

    if (!status)
        status = close_database(client, send_user(client, line, &user));
    if (!status)
        report("%s is now %s %s of %s, and logs in with %s.", user.name, user.role == ROLE_OWNER ? "an" : "a",
               role_name(user.role), line->operands[0],
               user.kind == CREDENTIAL_KEY ? "that key" : "a password");
    return exit_status_of(status);
}

const struct operation user_add_operation = {
    .syntax = { .synopsis = "user add DATABASE|URL NAME --role ROLE [--key PUBLIC_KEY] [OPTIONS]",
                .description =
                    "Adds a user, who logs in with a key pair, or else a password that you are asked for.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [ROLE] = { "--role", "ROLE",
                                      "owner, writer, reader, or member, who has only what is granted" },
                           [KEY] = { "--key", "PUBLIC_KEY",
                                     "What `sqlshield user identity` prints for them" },
                           [NEW_PASSWORD_FILE] = { "--new-password-file", "FILE",
                                                   "Read their password from the first line of FILE" },
                           [REPLACE] = { "--replace", "", "Take the place of a user of that name" } } },
    .run = add_user,
};
