#include "cli/operation.h"

#include <string.h>

#include "client/local_server.h"

static ss_status open_with(const char *target, const struct client_options *options, bool takes_url,
                           struct client **client)
{
    struct ss_error error;

    *client = NULL;
    if ((!(takes_url && is_url(target)) && check_file_name(target, &error)) ||
        client_open(target, options, client, &error))
        return report_error(&error);
    report_notice(*client);
    return SS_OK;
}

ss_status open_file_with(const char *target, const struct client_options *options, struct client **client)
{
    return open_with(target, options, false, client);
}

ss_status open_database(const char *target, enum purpose purpose, const struct key_source *key,
                        struct client **client)
{
    return open_file_with(target, &(struct client_options){ .purpose = purpose, .key = *key }, client);
}

ss_status open_target(const struct command_line *line, enum purpose purpose, struct client **client)
{
    struct client_options options = { .purpose = purpose, .key = line->key, .login = line->login };

    return open_with(line->operands[0], &options, true, client);
}

ss_status open_to_manage(const struct command_line *line, enum purpose purpose, struct client **client)
{
    const char *target = line->operands[0];

    return open_target(line, is_url(target) || is_served(target) ? PURPOSE_MANAGE : purpose, client);
}

void explain_passphrase_flags(const struct command_line *line, ss_status opening)
{
    if (opening == SS_REFUSED && line->key.kind == SLOT_PASSPHRASE)
        report("--passphrase and --passphrase-file open %s. The new passphrase is asked for, or read from "
               "--new-passphrase-file FILE.",
               line->operands[0]);
}

struct second_text format_second(int64_t time)
{
    struct second_text second;

    event_time_text(time, second.text);
    memcpy(second.text + strcspn(second.text, "."), "Z", sizeof "Z");
    return second;
}

ss_status log_deliberate_restore(const char *path, const uint8_t id[DATABASE_ID_BYTES], uint64_t commit)
{
    struct event event = { .kind = EVENT_DELIBERATE_RESTORE, .commit_found = commit };
    struct ss_error error;

    if (event_log_add(path, id, &event, &error))
        return report_failure(error.status, "the violation log cannot record this: %s", error.message);
    return SS_OK;
}

void report_anchor(const struct anchor_choice *anchor)
{
    if (anchor->kind == ANCHOR_AT_A_KEEPER)
        report("Its anchor is at the keeper %s, as '%s'.",
               fingerprint_format(anchor->keeping.fingerprint).text, anchor->keeping.name);
    else if (anchor->kind == ANCHOR_IN_A_FILE)
        report("It has no keeper: its anchor is in SQLSHIELD_HOME.");
}
