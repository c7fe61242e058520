/* export.c (untrusted): the `export` command. */
#include <string.h>

#include "cli/copy.h"
#include "client/shell_word.h"
#include "client/whole.h"
#include "console/interrupt.h"
#include "console/progress.h"
#include "export/by_rows.h"
#include "export/clean_copy.h"
#include "host/disk.h"

enum {
    PLAIN,
    NEW_PASSPHRASE_FILE,
    REPLACE
};

/* SQLite would take one that belongs to an earlier file for part of the new one. */
static ss_status check_no_journal(const char *destination)
{
    static const char *const suffixes[] = { "-journal", "-wal" };
    char path[PATH_MAX];
    struct stat file;

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (format_path(path, "%s%s", destination, suffixes[i]) && stat(path, &file) == 0 && file.st_size)
            return report_failure(
                SS_INVALID,
                "SQLite would apply %s to the export: close the program that uses it, delete "
                "it, or choose another name",
                path);
    return SS_OK;
}

static ss_status take_snapshot(const struct copy *copy, struct client *client, const char **schema)
{
    struct ss_error error;

    progress_show("Reading %s", copy->source);

    ss_status status = attach_clean_copy(client, schema, &error);
    progress_clear();
    return status ? report_error(&error) : SS_OK;
}

static ss_status export_plain(struct copy *copy, struct client *client)
{
    const char *schema = NULL;
    struct ss_error error;
    ss_status status = copy_begin(copy, client);

    copy->file.stays_private = true;
    if (!status && !(status = check_no_journal(copy->file.destination)) &&
        !(status = take_snapshot(copy, client, &schema)))
        status = report_outcome(client, client_write_image(client, schema, &copy->file));
    if ((status = copy_finish(copy, status)))
        return status;
    report(
        "Exported %s to %s as a plain SQLite file. It is unprotected: whoever has it can read and change it.",
        copy->source, copy->destination);
    return expect_no_database(copy->destination, &error) ? report_error(&error) : SS_OK;
}

static void tell_next_step(const struct copy *copy)
{
    const char *slash = strrchr(copy->destination, '/'), *name = slash ? slash + 1 : copy->destination;
    char path[PATH_MAX];

    format_path(path, "%s%s", *name == '-' ? "./" : "", name);
    report("Exported %s to %s, which only the new passphrase opens. Send that by another way.\n"
           "The recipient runs this once: sqlshield adopt --passphrase %s\n"
           "It then opens with: sqlshield --passphrase %s",
           copy->source, copy->destination, shell_word(path).text, shell_word(path).text);
}

static ss_status save_snapshot(const struct copy *copy, struct client *client,
                               const struct secret *passphrase)
{
    const char *schema = NULL;
    ss_status status = take_snapshot(copy, client, &schema);

    if (status)
        return status;
    return report_outcome(client,
                          client_save_new(client, schema, copy->destination, passphrase, copy->replaces));
}

static ss_status save_from_server(const struct copy *copy, struct client *client,
                                  const struct secret *passphrase)
{
    struct stage stage;
    struct ss_error error;

    interrupt_watch(client); /* so that the stage is closed */
    ss_status status = stage_schema(&stage, client, "main", &error);

    interrupt_watch(stage.client);
    status = status ? report_error(&error) : save_snapshot(copy, stage.client, passphrase);
    interrupt_watch(NULL);
    stage_close(&stage);
    return status;
}

static ss_status export_encrypted(struct copy *copy, struct client *client, const char *passphrase_path)
{
    struct secret passphrase = { 0 };
    struct ss_error error;
    ss_status status =
        new_passphrase_read(passphrase_path, copy->destination, &passphrase, &error)
            ? report_error(&error)
            : (client_server(client) ? save_from_server : save_snapshot)(copy, client, &passphrase);

    secret_wipe(&passphrase);
    if (!status)
        tell_next_step(copy);
    return status;
}

static int export_database(const struct command_line *line)
{
    struct copy copy;
    const char *passphrase_path = line->values[NEW_PASSPHRASE_FILE];
    struct client *client = NULL;

    if (line->values[PLAIN] && passphrase_path)
        return report_misuse(&export_operation.syntax,
                             "a --plain file has no passphrase: leave out one of the two");
    if (strcmp(line->operands[1], "-") == 0)
        return report_misuse(&export_operation.syntax,
                             "FILE must be a file; for standard output, use the shell's .dump");

    ss_status status = copy_read_line(&copy, line, line->values[REPLACE]);

    if (!status)
        status = open_target(line, PURPOSE_READ, &client);
    if (!line->values[PLAIN] && !passphrase_path)
        explain_passphrase_flags(line, status);
    if (!status)
        status =
            close_database(client, line->values[PLAIN] ? export_plain(&copy, client)
                                                       : export_encrypted(&copy, client, passphrase_path));
    return exit_status_of(status);
}

const struct operation export_operation = {
    .syntax = { .synopsis = "export DATABASE|URL FILE [OPTIONS]",
                .description =
                    "Writes a database for someone else: one snapshot, without what was deleted. It has a\n"
                    "key of its own, and only a new passphrase, which you are asked for, opens it.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [PLAIN] = { "--plain", "", "Write an ordinary SQLite file, which is unprotected" },
                           [NEW_PASSPHRASE_FILE] = NEW_PASSPHRASE_FLAG,
                           [REPLACE] = { "--replace", "", "Overwrite FILE if it exists" } } },
    .run = export_database,
};
