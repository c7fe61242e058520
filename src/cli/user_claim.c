/* user_claim.c (untrusted): `user claim`. The host chose the owners and could have chosen the keys, so an
 * owner sees both, as the enclave reports them, before any data goes in. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments/keeper_flags.h"
#include "channel/known_servers.h"
#include "cli/key.h"
#include "cli/user.h"
#include "client/keeper.h"
#include "client/locked.h"
#include "text/display.h"
#include "text/words.h"

enum {
    YES,
    KEEPER_KEY,
    LOCK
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
               is_unattended(slot->kind) ? ""
                                         : "  Warning: the host has this one, and can read the database.");
}

static ss_status describe_database(struct client *client, size_t threshold)
{
    struct user_list list = { 0 };
    struct key_slots keys = { 0 };
    ss_status status = client_list_users(client, &list);

    if (!status && !(status = client_list_keys(client, &keys))) {
        describe_trust(client_server(client));
        if (threshold)
            report("\nAny %zu of these owners can together read and change everything.", threshold);
        else
            report("\nEach of these can read and change everything.");
        report("Check every key with whoever should have it:");
        print_user_table(stderr, &list);
        describe_keys(&keys);
        report("%s", "");
    }
    free(list.users);
    return report_outcome(client, status);
}

/* The host chose the keeper too, and one of its own would give it the key. */
static ss_status check_keeper(struct client *client, const struct keeper_flags *expected)
{
    struct keeper_info keeper;

    if (report_outcome(client, client_describe_keeper(client, &keeper)))
        return client_error(client)->status;
    if (!*keeper.keeping.name)
        return expected->has_key ? report_failure(SS_REFUSED, "the database has no keeper, so it was not "
                                                              "claimed. Its host must make it with --keeper")
                                 : SS_OK;
    report("Its keeper is %s, where it is called '%s'.", fingerprint_format(keeper.keeping.fingerprint).text,
           keeper.keeping.name);
    if (!expected->has_key)
        return report_failure(SS_REFUSED,
                              "a keeper holds the database's key, so name the one that you trust: get its "
                              "fingerprint from its operator, and add --keeper-key FINGERPRINT");
    if (memcmp(keeper.keeping.fingerprint, expected->keeping.fingerprint, KEEPER_FINGERPRINT_BYTES) != 0)
        return report_failure(SS_REFUSED, "that is not the keeper that you named, so the database was not "
                                          "claimed. Its host must make it anew with yours");
    if (!keeper.attests && client_server(client)->is_attested)
        return report_failure(SS_REFUSED,
                              "the keeper asks this host for no quote, so root there can fetch the key in "
                              "spite of your policy. The database was not claimed: its host must make it "
                              "anew, under a name that was allowed without --unattested");
    if (!keeper.attests)
        report("Warning: the keeper asks this host for no quote, so root there can fetch the key.");
    return SS_OK;
}

/* A restored database comes with a schema and grants, which its host could have chosen. */
static ss_status describe_contents(struct client *client)
{
    static const char unused[] = "\n-- revision 0\n";
    struct writer text = { 0 };
    ss_status status = report_outcome(client, client_read_policy(client, &text));
    size_t end = sizeof unused - 1;

    if (!status && (text.size < end || memcmp(text.bytes + text.size - end, unused, end) != 0)) {
        report("\nIt is not new. Check that this is the id that your restore printed, and the policy that "
               "you agreed on:");
        display_write(stderr, (struct text){ (const char *)text.bytes, text.size }, true);
    }
    writer_free(&text);
    return status;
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

static ss_status claim_on(struct client *client, const struct command_line *line,
                          const struct keeper_flags *keeper, size_t threshold)
{
    struct secret key = { 0 };

    if (!client_server(client)->awaits_claim)
        return report_failure(SS_INVALID,
                              "%s awaits no claim: an owner has claimed it, or it was not made with `serve "
                              "--owner`. `sqlshield user list` shows who can use it",
                              line->operands[0]);

    ss_status status = describe_database(client, threshold);

    if (!status)
        status = check_keeper(client, keeper);
    if (!status && threshold)
        status = describe_contents(client);
    if (!status && !line->values[YES])
        status = confirm();
    if (!status &&
        !(status = report_outcome(client, threshold ? client_claim_locked(client, (uint8_t)threshold)
                                                    : client_claim(client, &key)))) {
        pin_claimed(client_server(client));
        status = threshold ? SS_OK : print_recovery_key(&key, line->operands[0], 0);
    }
    secret_wipe(&key);
    return status;
}

static int claim(const struct command_line *line)
{
    struct client *client = NULL;
    struct keeper_flags keeper = { 0 };
    struct ss_error error;
    size_t threshold = 0;

    if (line->values[LOCK] && (!parse_count(line->values[LOCK], &threshold) || threshold < THRESHOLD_MIN ||
                               threshold > THRESHOLD_MAX))
        return report_misuse(&user_claim_operation.syntax,
                             "--lock takes the number of owners who must approve a change: %d to %d",
                             THRESHOLD_MIN, THRESHOLD_MAX);
    if (!is_url(line->operands[0]))
        return report_misuse(&user_claim_operation.syntax, "give the server's URL, from your own machine");
    if (line->values[KEEPER_KEY] && keeper_flags_take_key(&keeper, line->values[KEEPER_KEY], &error))
        return report_misuse(&user_claim_operation.syntax, "%s", error.message);

    struct command_line claiming = *line;

    claiming.login.only_claims = true;

    ss_status status = open_target(&claiming, PURPOSE_MANAGE, &client);

    return exit_status_of(status ? status
                                 : close_database(client, claim_on(client, line, &keeper, threshold)));
}

const struct operation user_claim_operation = {
    .syntax = { .synopsis = "user claim URL [OPTIONS]",
                .description =
                    "Shows the owners and keys of a database that `serve --owner` has made. Once you "
                    "confirm them,\nit takes data, and its recovery key is printed.\n",
                .least_operands = 1,
                .most_operands = 1,
                .takes_login = true,
                .flags = { [YES] = { "--yes", "", "Confirm without being asked" },
                           [KEEPER_KEY] = KEEPER_KEY_FLAG,
                           [LOCK] = { "--lock", "K",
                                      "Lock it: a change takes K owners, and all must claim it so" } } },
    .run = claim,
};
