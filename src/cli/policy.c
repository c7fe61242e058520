/* policy.c (untrusted): the table of operations on a policy, `policy show`, and the tokens that the others
 * share. */
#include "cli/policy.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/family.h"
#include "host/disk.h"
#include "host/record.h"
#include "text/display.h"

enum {
    TOKEN_FILE_BYTES_MAX = 64 * 1024
};

void print_token(const char *label, const void *bytes, size_t size)
{
    printf("%s:", label);
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const uint8_t *)bytes)[i]);
    putchar('\n');
}

ss_status read_token(const char *path, const char *label, const char *what, void *bytes, size_t size)
{
    struct writer file = { 0 };
    size_t kept = 0;

    if (!read_file(path, TOKEN_FILE_BYTES_MAX, &file))
        return report_failure(SS_HOST, "cannot read %s: %s", path, strerror(errno));

    char *text = (char *)file.bytes;
    for (size_t i = 0; i < file.size; i++)
        if (isgraph((unsigned char)text[i]) && text[i] != '>')
            text[kept++] = (char)tolower((unsigned char)text[i]);
    text[kept] = '\0';

    char *digits = strstr(text, label);
    bool is_whole = digits && *(digits += strlen(label)) == ':' && strlen(++digits) >= 2 * size;
    if (is_whole)
        digits[2 * size] = '\0';
    is_whole = is_whole && hex_decode(digits, bytes, size);
    explicit_bzero(text, file.size);
    writer_free(&file);
    return is_whole ? SS_OK
                    : report_failure(SS_INVALID, "%s holds no whole %s, which is a line that starts with %s",
                                     path, what, label);
}

enum {
    DIGEST
};

static ss_status show_on(struct client *client, bool only_digest)
{
    struct writer text = { 0 };
    struct approved digests;
    ss_status status = report_outcome(client, client_read_policy(client, &text));

    if (!status && !approved_of(&digests, text.bytes, text.size, "", 0))
        status = report_no_memory();
    if (!status && only_digest) {
        puts(fingerprint_format(digests.policy).text);
    } else if (!status) {
        display_write(stdout, (struct text){ (const char *)text.bytes, text.size }, isatty(STDOUT_FILENO));
        fflush(stdout);
        report("Its digest is %s", fingerprint_format(digests.policy).text);
    }
    if (!status && client_server(client) && !client_server(client)->is_attested)
        report("Warning: the server is only pinned, not attested, so this is its host's word.");
    writer_free(&text);
    return status;
}

static int show(const struct command_line *line)
{
    struct client *client = NULL;
    ss_status status = open_to_manage(line, PURPOSE_READ, &client);

    return exit_status_of(status ? status : close_database(client, show_on(client, line->values[DIGEST])));
}

static const struct operation show_operation = {
    .syntax = { .synopsis = "policy show DATABASE|URL [OPTIONS]",
                .description = "Prints the policy in force: keeper, key slots, builds, users, schema, "
                               "procedures and grants.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [DIGEST] = { "--digest", "", "Print only the SHA-256 of that text" } } },
    .run = show,
};

static const struct member members[] = {
    { "show", &show_operation },
    { "approve", &policy_approve_operation },
    { "apply", &policy_apply_operation },
    { "share", &policy_share_operation },
    { "combine", &policy_combine_operation },
};

static const struct family family = {
    .syntax.synopsis = "policy show|approve|apply|share|combine ...",
    .name = "policy",
    .topic = "a policy",
    .flags_heading = "Options that open DATABASE:",
    .members = members,
    .count = COUNT_OF(members),
};

void policy_usage(FILE *out)
{
    family_usage(&family, out);
}

int policy_main(int argc, char **argv)
{
    return family_main(&family, argc, argv);
}
