/* key.c (untrusted): the table of key operations, and the two that change the data key. */
#include "cli/key.h"

#include <inttypes.h>

#include "cli/family.h"
#include "text/words.h"

static const struct operation remove_operation;

const char *slot_kind_name(enum slot_kind kind)
{
    static const char *const names[] = { [SLOT_KEY_FILE] = "file",
                                         [SLOT_PASSPHRASE] = "passphrase",
                                         [SLOT_RECOVERY] = "recovery",
                                         [SLOT_SEALED] = "sealed",
                                         [SLOT_KEEPER] = "keeper" };

    return (size_t)kind < COUNT_OF(names) && names[kind] ? names[kind] : "unknown";
}

static int rotate_without(const struct command_line *line, uint32_t removed)
{
    const char *target = line->operands[0];
    struct client *client = NULL;
    ss_status status = open_to_manage(line, PURPOSE_WRITE, &client);

    if (!status)
        status = close_database(client, report_outcome(client, client_rotate_key(client, removed)));
    if (!status && removed)
        report("Removed key %" PRIu32
               " from %s, which has a new data key now. Earlier backups and copies still "
               "open with the removed key.",
               removed, target);
    else if (!status)
        report("%s has a new data key, and opens with the same keys as before.", target);
    return exit_status_of(status);
}

static int remove_key(const struct command_line *line)
{
    size_t number = 0;

    if (!parse_count(line->operands[1], &number) || !number || number > UINT32_MAX)
        return report_misuse(&remove_operation.syntax, "'%s' is not a key's number, as `key list` shows them",
                             line->operands[1]);
    return rotate_without(line, (uint32_t)number);
}

static int rotate_key(const struct command_line *line)
{
    return rotate_without(line, 0);
}

static const struct operation remove_operation = {
    .syntax = { .synopsis = "key remove DATABASE|URL NUMBER [OPTIONS]",
                .description =
                    "Removes a key, and then does as `key rotate`. A key file stays where it is.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true },
    .run = remove_key,
};

static const struct operation rotate_operation = {
    .syntax = { .synopsis = "key rotate DATABASE|URL [OPTIONS]",
                .description =
                    "Seals every page anew under a new data key. The same keys open it afterwards.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true },
    .run = rotate_key,
};

static const struct member members[] = {
    { "list", &key_list_operation }, { "add", &key_add_operation },       { "remove", &remove_operation },
    { "rotate", &rotate_operation }, { "export", &key_export_operation }, { "import", &key_import_operation },
};

static const struct family family = {
    .syntax.synopsis = "key list|add|remove|rotate|export|import ...",
    .name = "key",
    .topic = "keys",
    .flags_heading = "Options that open DATABASE; the two for a passphrase also serve export and import:",
    .members = members,
    .count = COUNT_OF(members),
};

void key_usage(FILE *out)
{
    family_usage(&family, out);
}

int key_main(int argc, char **argv)
{
    return family_main(&family, argc, argv);
}
