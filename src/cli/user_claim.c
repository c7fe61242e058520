/* user_claim.c (untrusted): `user claim`. The host chose the owners and could have chosen the keys, so an
 * owner sees both, as the enclave reports them, before any data goes in. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "channel/known_servers.h"
#include "cli/key.h"
#include "cli/user.h"

enum {
    YES
};

static void describe_trust(const struct server_info *server)
{
    report("The server at %s has the key %s", server->url, fingerprint_format(server->fingerprint).text);
    if (server->is_attested)
        report("It is attested: an SGX enclave that meets your policy.");
    else
        report("Warning: it is only pinned, not attested. Its host could have made up all that follows, and "
               "may read the recovery key and the data. To rule that out, use --attestation-policy.");
}

static void describe_keys(const struct key_slots *keys)
{
    report("\nThese open its file:");
    for (const struct key_slot *slot = keys->slots; slot < keys->slots + keys->count; slot++)
        report("key %" PRIu32 " (%s)%s", slot->number, slot_kind_name(slot->kind),
               slot->kind == SLOT_SEALED ? ""
                                         : "  Warning: the host has this one, and can read the database.");
}

static ss_status describe_database(struct client *client)
{
    struct user_list list = { 0 };
    struct key_slots keys = { 0 };
    ss_status status = client_list_users(client, &list);

    if (!status && !(status = client_list_keys(client, &keys))) {
        describe_trust(client_server(client));
        report(
            "\nEach of these can read and change everything. Check every key with whoever should have it:");
        print_user_table(stderr, &list);
        describe_keys(&keys);
        report("%s", "");
    }
    free(list.users);
    return report_outcome(client, status);
}

static ss_status confirm(void)
{
    char answer[sizeof "yes\n"] = "";

    if (!isatty(STDIN_FILENO))
        return report_failure(SS_INVALID, "there is no terminal to ask on. If all that is right, add --yes");
    fputs("Claim this database? Type yes: ", stderr);
    if (fgets(answer, sizeof answer, stdin) && strcmp(answer, "yes\n") == 0)
        return SS_OK;
    return report_failure(SS_CANCELLED, "the database was not claimed");
}

static void pin_claimed(const struct server_info *server)
{
    struct ss_error error;
    struct url url;

    report("Claimed %s. Its other users connect once with --server-key %s", server->url,
           fingerprint_format(server->fingerprint).text);
    if (url_parse(server->url, &url, &error) || known_server_remember(&url, server->fingerprint, &error))
        report("Warning: the server's key is not remembered: %s", error.message);
}

static ss_status claim_on(struct client *client, const struct command_line *line)
{
    struct secret key = { 0 };

    if (!client_server(client)->awaits_claim)
        return report_failure(SS_INVALID,
                              "%s awaits no claim: an owner has claimed it, or it was not made with `serve "
                              "--owner`. `sqlshield user list` shows who can use it",
                              line->operands[0]);

    ss_status status = describe_database(client);

    if (!status && !line->values[YES])
        status = confirm();
    if (!status && !(status = report_outcome(client, client_claim(client, &key)))) {
        pin_claimed(client_server(client));
        status = print_recovery_key(&key, line->operands[0], 0);
    }
    secret_wipe(&key);
    return status;
}

static int claim(const struct command_line *line)
{
    struct client *client = NULL;

    if (!is_url(line->operands[0]))
        return report_misuse(&user_claim_operation.syntax, "give the server's URL, from your own machine");

    struct command_line claiming = *line;

    claiming.login.only_claims = true;

    ss_status status = open_target(&claiming, PURPOSE_MANAGE, &client);

    return exit_status_of(status ? status : close_database(client, claim_on(client, line)));
}

const struct operation user_claim_operation = {
    .syntax = { .synopsis = "user claim URL [OPTIONS]",
                .description =
                    "Shows the owners and keys of a database that `serve --owner` has made. Once you "
                    "confirm them,\nit takes data, and its recovery key is printed.\n",
                .least_operands = 1,
                .most_operands = 1,
                .takes_login = true,
                .flags = { [YES] = { "--yes", "", "Confirm without being asked" } } },
    .run = claim,
};
