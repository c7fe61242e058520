/* backup.c (untrusted): the `backup` command. */
#include <inttypes.h>

#include "cli/copy.h"
#include "client/backup_file.h"
#include "client/shell_word.h"

enum {
    REPLACE
};

static ss_status warn_unless_recoverable(struct client *client, const char *database,
                                         const struct key_source *key)
{
    struct key_slots keys;

    if (report_outcome(client, client_list_keys(client, &keys)))
        return client_error(client)->status;
    for (size_t i = 0; i < keys.count; i++)
        if (keys.slots[i].kind == SLOT_PASSPHRASE || keys.slots[i].kind == SLOT_RECOVERY)
            return SS_OK;
    report("Warning: %s has no passphrase or recovery key, so this backup is lost if its key file is.\n"
           "Add one, and then back up again: sqlshield key add %s recovery%s",
           database, shell_word(database).text, key_source_option(key).text);
    return SS_OK;
}

static ss_status write_backup(struct copy *copy, struct client *client, const struct command_line *line)
{
    struct ss_error error;
    ss_status status = copy_write(copy, client);

    if (!status && !line->values[REPLACE])
        status = report_outcome(client, keep_other_backup(client, copy->file.destination, copy->result.id));
    if (!status)
        status = copy_publish(copy);
    new_file_discard(&copy->file);
    if (status)
        return status;
    report("Backed up %s at commit %" PRIu64 " to %s", copy->source,
           client_server(client) ? copy->result.commit : client_database(client)->commit, copy->destination);
    if (expect_no_database(copy->destination, &error))
        return report_error(&error);
    return warn_unless_recoverable(client, copy->source, &line->key);
}

static int back_up(const struct command_line *line)
{
    struct copy copy = { .source = line->operands[0],
                         .destination = line->operands[1],
                         .replaces = line->values[REPLACE] || looks_like_a_backup(line->operands[1]) };
    struct client *client = NULL;
    ss_status status = copy_check(&copy);

    if (!status)
        status = open_target(line, PURPOSE_BACK_UP, &client);
    if (!status)
        status = close_database(client, write_backup(&copy, client, line));
    return exit_status_of(status);
}

const struct operation backup_operation = {
    .syntax = { .synopsis = "backup DATABASE|URL FILE [OPTIONS]",
                .description =
                    "Writes an encrypted copy of DATABASE as of one commit, while others go on using it. The "
                    "keys\n"
                    "that open DATABASE now open the copy. Its earlier backup at FILE is replaced; one of "
                    "another\n"
                    "database is kept as FILE.ID.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = ALL_KEY_FLAGS,
                .takes_login = true,
                .flags = { [REPLACE] = { "--replace", "",
                                         "Overwrite FILE whatever it is, and keep nothing" } } },
    .run = back_up,
};
