/* key_bundle.c (untrusted): `key export` and `key import`, which move a home between machines. */
#include <unistd.h>

#include "cli/key.h"
#include "client/passphrase.h"
#include "client/shell_word.h"
#include "host/bundle.h"

static ss_status run_with_passphrase(const struct command_line *line, bool exports,
                                     struct bundle_report *counts)
{
    const char *path = line->operands[0];
    struct question question = {
        .noun = "passphrase", .subject = path, .file_flag = "--passphrase-file", .twice = exports
    };
    struct secret passphrase = { 0 };
    struct ss_error error;
    ss_status status = passphrase_read(line->key.path, &question, &passphrase, &error);

    if (!status)
        status = (exports ? bundle_export : bundle_import)(path, &passphrase, counts, &error);
    secret_wipe(&passphrase);
    return status ? report_error(&error) : SS_OK;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static int export_home(const struct command_line *line)
{
    const char *path = line->operands[0];
    struct bundle_report counts = { 0 };
    ss_status status = run_with_passphrase(line, true, &counts);

    if (!status)
        report(
            "Exported %zu key%s and %zu anchor%s to %s\n"
            "On the other machine, run `sqlshield key import %s`. A database that changes after this export "
            "needs `sqlshield adopt` there.",
            counts.keys, plural(counts.keys), counts.anchors, plural(counts.anchors), path,
            shell_word(path).text);
    return exit_status_of(status);
}

static int import_home(const struct command_line *line)
{
    const char *path = line->operands[0];
    struct bundle_report counts = { 0 };
    ss_status status = access(path, F_OK) == 0 ? run_with_passphrase(line, false, &counts)
                                               : report_failure(SS_INVALID, "%s does not exist", path);

    if (status)
        return exit_status_of(status);
    report("Imported %zu key%s and %zu anchor%s from %s: %zu of its %zu files were new here.", counts.keys,
           plural(counts.keys), counts.anchors, plural(counts.anchors), path, counts.added, counts.files);
    if (counts.set_aside)
        report("SQLSHIELD_HOME keeps its own version of %zu; the bundle's is beside it, as NAME.imported-*.",
               counts.set_aside);
    return 0;
}

const struct operation key_export_operation = {
    .syntax = { .synopsis = "key export FILE [OPTIONS]",
                .description =
                    "Writes all of SQLSHIELD_HOME, keys and anchors, to a new FILE under a passphrase.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = PASSPHRASE_FLAGS },
    .run = export_home,
};

const struct operation key_import_operation = {
    .syntax = { .synopsis = "key import FILE [OPTIONS]",
                .description = "Adds what such a FILE holds to SQLSHIELD_HOME, which loses nothing by it.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = PASSPHRASE_FLAGS },
    .run = import_home,
};
