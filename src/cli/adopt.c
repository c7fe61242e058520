/* adopt.c (untrusted): the commands that give a database a new id and anchor where it lies: `adopt`, by which
 * an owner accepts it as it stands, and `keeper attach`, for which it must be current. */
#include <inttypes.h>

#include "arguments/keeper_flags.h"
#include "cli/access.h"
#include "cli/keeper.h"
#include "client/local_server.h"
#include "client/shell_word.h"
#include "host/disk.h"
#include "text/number_text.h"

static ss_status renew_file(const char *target, const struct client_options *options)
{
    bool attaches = options->anchor.only_if_current;
    struct client *client = NULL;
    ss_status status = open_file_with(target, options, &client);

    if (status)
        return status;

    const struct database_info *database = client_database(client);
    struct hex_text id = hex_text(database->id, sizeof database->id);

    if (attaches)
        report("%s has a new data key and the new id %s, and so will have a new server key: its clients must "
               "give "
               "that with --server-key. Until they do, an earlier copy can pose as it.",
               target, id.text);
    else
        report("Adopted %s as it stands. It is now a database of its own, at commit %" PRIu64
               ", with the new id %s.",
               target, database->commit, id.text);
    report_anchor(&options->anchor);
    return close_database(
        client,
        attaches ? SS_OK : log_deliberate_restore(client_path(client), database->id, database->commit));
}

/* An owner who has a key file in hand, or a keeper, keeps keys out of the home on purpose. */
static void report_ways_in(const char *target, const struct client_options *options)
{
    struct key_slots keys;

    report_access(target, &options->key, &keys);
    if (keys.count && !home_holds_any_key(&keys) && options->anchor.kind != ANCHOR_AT_A_KEEPER &&
        options->key.secret->kind != SLOT_KEY_FILE)
        report("SQLSHIELD_HOME has no key file for it, so each command needs the key that you gave. To add "
               "one, run: sqlshield key add %s file%s",
               shell_word(target).text, key_source_option(&options->key).text);
}

/* The secret serves twice, and is asked for once; not at all if the opening is about to find no database. */
static int renew(const struct operation *operation, const struct command_line *line)
{
    const char *target = line->operands[0];
    bool attaches = operation == &keeper_attach_operation;
    struct client_options options = { .purpose = PURPOSE_ADOPT, .key = line->key };
    struct keeper_flags keeper;
    struct secret secret = { 0 };
    struct ss_error error;

    if (keeper_flags_read(line, 0, &keeper, &options.anchor, &error))
        return report_misuse(&operation->syntax, "%s", error.message);
    if (attaches && !options.anchor.kind)
        return report_misuse(&operation->syntax, "name the keeper");
    options.anchor.only_if_current = attaches;
    if (check_not_served(target, attaches ? "change the keeper of" : "adopt", &error) ||
        keeper_flags_remember(&keeper, &error))
        return exit_status_of(report_error(&error));
    options.key.secret = &secret;

    ss_status status =
        !is_missing_or_empty(target) && key_source_read(&line->key, target, false, &secret, &error)
            ? report_error(&error)
            : renew_file(target, &options);

    if (!status && !attaches)
        report_ways_in(target, &options);
    secret_wipe(&secret);
    return exit_status_of(status);
}

static int adopt(const struct command_line *line)
{
    return renew(&adopt_operation, line);
}

static int attach(const struct command_line *line)
{
    return renew(&keeper_attach_operation, line);
}

const struct operation adopt_operation = {
    .syntax = { .synopsis = "adopt DATABASE [OPTIONS]",
                .description = "Accepts DATABASE as it stands, whatever its anchor says, and gives it a new "
                               "id and anchor.\n"
                               "It is for a copy that is to be independent, an old copy that you want back, "
                               "and a database\n"
                               "whose anchor is missing or stale. Commits that the file lacks stay lost. It "
                               "is logged.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .flags = { KEEPER_URL_FLAG, KEEPER_KEY_FLAG, KEEPER_NAME_FLAG, NO_KEEPER_FLAG } },
    .run = adopt,
};

const struct operation keeper_attach_operation = {
    .syntax = { .synopsis = "keeper attach DATABASE --keeper URL --keeper-key FINGERPRINT --keeper-name NAME",
                .description = "On a database's host: moves its anchor to a keeper, and adds a slot for it. "
                               "DATABASE must be\ncurrent, and gets a new id, data key and server key.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .flags = { KEEPER_URL_FLAG, KEEPER_KEY_FLAG, KEEPER_NAME_FLAG, NO_KEEPER_FLAG } },
    .run = attach,
};
