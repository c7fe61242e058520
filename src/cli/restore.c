/* restore.c (untrusted): the `restore` command. */
#include <inttypes.h>
#include <unistd.h>

#include "arguments/keeper_flags.h"
#include "cli/access.h"
#include "cli/copy.h"
#include "client/shell_word.h"
#include "host/places.h"
#include "text/number_text.h"

enum {
    REPLACE,
    KEEPER_FLAGS
};

/* Logged first, so that no database goes back in time unrecorded. */
static ss_status write_database(struct copy *copy, struct client *backup)
{
    struct ss_error error;
    ss_status status = copy_write(copy, backup);

    if (!status)
        status =
            log_deliberate_restore(copy->file.destination, copy->result.id, client_database(backup)->commit);
    if ((status = copy_finish(copy, status)))
        return status;
    report("Restored %s from %s, which was made at commit %" PRIu64 ". It has the new id %s.",
           copy->destination, copy->source, client_database(backup)->commit,
           hex_text(copy->result.id, sizeof copy->result.id).text);
    return place_supersede(copy->destination, copy->result.id, &error) ? report_error(&error) : SS_OK;
}

static bool misses_its_key_files(const struct key_slots *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        if (keys->slots[i].kind == SLOT_KEY_FILE)
            return !home_holds_any_key(keys);
    return false;
}

static ss_status add_key_file(struct client *client, const char *database)
{
    struct secret key = { 0 };
    struct key_file file;
    struct ss_error error;
    uint32_t number = 0;
    ss_status status = key_file_obtain(NULL, &key, &file, &error)
                           ? report_error(&error)
                           : report_outcome(client, client_add_key(client, &key, "", &number));

    secret_wipe(&key);
    if (!status)
        report("SQLSHIELD_HOME had none of its key files, so key %" PRIu32 " is a new one: %s\n"
               "`sqlshield %s` opens it now.",
               number, file.path, shell_word(database).text);
    return status;
}

/* A database that opened without a flag where it came from is to do so here. */
static ss_status give_home_a_key(const char *database, const struct key_source *key)
{
    struct client *client = NULL;
    ss_status status = open_database(database, PURPOSE_WRITE, key, &client);

    if (!status)
        status = close_database(client, add_key_file(client, database));
    if (status)
        report("%s is restored all the same, and opens with the key that opened the backup.", database);
    return status;
}

static ss_status restore_with(struct copy *copy, const struct key_source *key,
                              const struct anchor_choice *anchor)
{
    struct client *backup = NULL;
    struct key_slots keys;
    ss_status status = open_file_with(
        copy->source, &(struct client_options){ .purpose = PURPOSE_RESTORE, .key = *key, .anchor = *anchor },
        &backup);

    if (status)
        return status;
    status = report_outcome(backup, client_list_keys(backup, &keys));
    if (!status)
        status = write_database(copy, backup);
    status = close_database(backup, status);
    if (status)
        return status;
    report_anchor(anchor);
    /* An owner who has a key file in hand, or a keeper, keeps keys out of the home on purpose. */
    if (anchor->kind != ANCHOR_AT_A_KEEPER && key->secret->kind != SLOT_KEY_FILE &&
        misses_its_key_files(&keys))
        status = give_home_a_key(copy->destination, key);
    report_access(copy->destination, key, &keys);
    return status;
}

/* The secret serves several times, and is asked for once; not at all if the opening is about to find no
 * backup. */
static int restore(const struct command_line *line)
{
    struct copy copy;
    struct secret secret = { 0 };
    struct keeper_flags keeper;
    struct anchor_choice anchor;
    struct ss_error error;

    if (keeper_flags_read(line, KEEPER_FLAGS, &keeper, &anchor, &error))
        return report_misuse(&restore_operation.syntax, "%s", error.message);

    ss_status status = copy_read_line(&copy, line, line->values[REPLACE]);

    if (!status && keeper_flags_remember(&keeper, &error))
        status = report_error(&error);
    if (!status && access(copy.source, F_OK) == 0 &&
        key_source_read(&line->key, copy.source, false, &secret, &error))
        status = report_error(&error);
    if (!status)
        status = restore_with(&copy, &(struct key_source){ .secret = &secret }, &anchor);
    secret_wipe(&secret);
    return exit_status_of(status);
}

const struct operation restore_operation = {
    .syntax = { .synopsis = "restore FILE DATABASE [OPTIONS]",
                .description = "Makes a database, with a new id and anchor, of the backup in FILE. With a "
                               "passphrase or a\n"
                               "recovery key, it works with an empty SQLSHIELD_HOME too. It is logged.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = OWNER_KEY_FLAGS,
                .flags = { [REPLACE] = { "--replace", "", "Overwrite DATABASE if it exists" },
                           KEEPER_URL_FLAG,
                           KEEPER_KEY_FLAG,
                           KEEPER_NAME_FLAG,
                           NO_KEEPER_FLAG } },
    .run = restore,
};
