/* key_add.c (untrusted): `key add`. A key file is durable before its slot is, and a recovery key is shown
 * only once it works. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/key.h"
#include "client/shell_word.h"
#include "host/key_files.h"

enum {
    LABEL,
    NEW_PASSPHRASE_FILE
};

struct addition {
    const char *database;
    enum slot_kind kind;
    const char *path; /* of the key file or the passphrase, if one is named */
    const char *label;
    struct secret secret;
    struct key_file key_file;
    uint32_t number;
};

static ss_status obtain_secret(struct addition *addition, struct ss_error *error)
{
    ss_status status = SS_OK;

    if (addition->kind == SLOT_KEY_FILE)
        status = key_file_obtain(addition->path, &addition->secret, &addition->key_file, error);
    else if (addition->kind == SLOT_PASSPHRASE)
        status = new_passphrase_read(addition->path, addition->database, &addition->secret, error);
    else if (addition->kind == SLOT_RECOVERY)
        status = key_generate(SLOT_RECOVERY, &addition->secret, error);
    addition->secret.kind = addition->kind;
    return status;
}

/* Past stdio, whose buffer nothing wipes. */
ss_status print_recovery_key(const struct secret *key, const char *database, uint32_t number)
{
    char text[RECOVERY_KEY_TEXT_MAX + 1], slot[sizeof "4294967295"] = "NUMBER";

    if (number)
        snprintf(slot, sizeof slot, "%" PRIu32, number);
    recovery_key_format(key, text);

    size_t size = strlen(text);
    text[size++] = '\n';

    signal(SIGPIPE, SIG_IGN); /* the owner must hear that nobody has it */

    bool written = write(STDOUT_FILENO, text, size) == (ssize_t)size;
    explicit_bzero(text, sizeof text);
    if (!written)
        return report_failure(SS_HOST,
                              "cannot write the recovery key: %s. Nobody has it, so run `sqlshield key "
                              "remove %s %s` and add another",
                              strerror(errno), shell_word(database).text, slot);
    report("The recovery key is shown only this once. Keep it away from this machine.");
    return SS_OK;
}

static ss_status add_slot(struct client *client, struct addition *addition)
{
    struct ss_error error;

    if (!client_server(client) && client_database(client)->read_only)
        return report_failure(SS_INVALID, "%s cannot be written: check its permissions", addition->database);
    if (obtain_secret(addition, &error))
        return report_error(&error);
    if (report_outcome(client, client_add_key(client, &addition->secret, addition->label, &addition->number)))
        return client_error(client)->status;
    report("Added key %" PRIu32 " (%s) to %s%s%s", addition->number, slot_kind_name(addition->kind),
           addition->database, addition->key_file.path[0] ? ": " : ".", addition->key_file.path);
    return addition->kind == SLOT_RECOVERY
               ? print_recovery_key(&addition->secret, addition->database, addition->number)
               : SS_OK;
}

static enum slot_kind find_kind(const char *word)
{
    for (enum slot_kind kind = SLOT_KEY_FILE; kind <= SLOT_SEALED; kind++)
        if (strcmp(word, slot_kind_name(kind)) == 0)
            return kind;
    return SLOT_NONE;
}

/* Returns 0, or the status of a usage error. */
static int read_addition(const struct command_line *line, struct addition *addition)
{
    const struct syntax *syntax = &key_add_operation.syntax;
    const char *key_path = line->operands[2], *passphrase_path = line->values[NEW_PASSPHRASE_FILE];

    *addition = (struct addition){ .database = line->operands[0],
                                   .kind = find_kind(line->operands[1]),
                                   .path = key_path ? key_path : passphrase_path,
                                   .label = line->values[LABEL] ? line->values[LABEL] : "" };
    if (addition->kind == SLOT_NONE)
        return report_misuse(syntax, "'%s' is not a kind of key", line->operands[1]);
    if (key_path && addition->kind != SLOT_KEY_FILE)
        return report_misuse(syntax, "only the kind `file` takes a FILE, and no secret is ever an argument");
    if (passphrase_path && addition->kind != SLOT_PASSPHRASE)
        return report_misuse(syntax, "only the kind `passphrase` takes --new-passphrase-file");
    if (strlen(addition->label) > KEY_LABEL_BYTES_MAX)
        return report_misuse(syntax, "a label has %d bytes at most", KEY_LABEL_BYTES_MAX);
    if (addition->label[strcspn(addition->label, "\t\n\r")])
        return report_misuse(syntax, "a label is one line, without tabs");
    return 0;
}

static int add_key(const struct command_line *line)
{
    struct addition addition;
    struct client *client = NULL;

    if (read_addition(line, &addition))
        return EXIT_USAGE;

    ss_status status = open_to_manage(line, PURPOSE_WRITE, &client);

    if (addition.kind == SLOT_PASSPHRASE && !addition.path)
        explain_passphrase_flags(line, status);
    if (!status)
        status = close_database(client, add_slot(client, &addition));
    secret_wipe(&addition.secret);
    return exit_status_of(status);
}

const struct operation key_add_operation = {
    .syntax = { .synopsis = "key add DATABASE|URL file [FILE]|passphrase|recovery|sealed [OPTIONS]",
                .description = "Adds a key, of one of these kinds:\n"
                               "  file [FILE]                A new key file in SQLSHIELD_HOME; or FILE, made "
                               "if need be\n"
                               "  passphrase                 One that you are asked for\n"
                               "  recovery                   A key to write down, printed once\n"
                               "  sealed                     One that SGX seals to this processor, for "
                               "serve, verify and backup\n",
                .least_operands = 2,
                .most_operands = 3,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [LABEL] = { "--label", "TEXT", "A name for the key in `key list`" },
                           [NEW_PASSPHRASE_FILE] = NEW_PASSPHRASE_FLAG } },
    .run = add_key,
};
