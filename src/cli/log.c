/* log.c (untrusted): the `log` command. It needs no key, and starts an enclave only to ask a keeper. */
#include <string.h>
#include <unistd.h>

#include "cli/operation.h"
#include "cli/since.h"
#include "client/keeper.h"
#include "keeper/notes.h"
#include "keeper/whereabouts.h"
#include "shell/violations.h"

enum {
    JSON,
    FOLLOW,
    SINCE
};

struct follower {
    struct output output;
    bool json;
};

static bool show_entry(const struct event_entry *entry, void *context)
{
    const struct follower *follower = context;

    if (!entry)
        return fflush(stdout) == 0;
    print_event(&follower->output, follower->json, entry);
    return !ferror(stdout);
}

static bool has_digest(const struct event_list *list, const uint8_t digest[EVENT_DIGEST_BYTES])
{
    for (size_t i = 0; i < list->count; i++)
        if (memcmp(list->entries[i].digest, digest, EVENT_DIGEST_BYTES) == 0)
            return true;
    return false;
}

/* An entry's digest covers all before it, so a head that the log still has vouches for those too. */
static ss_status check_heads(const struct notes *notes, char *name)
{
    const struct output errors = { .file = stderr, .terminal = isatty(STDERR_FILENO) };
    struct event_entry heads[2 * NOTE_KINDS];
    struct event_list list;
    struct ss_error told_already;
    ss_status status = SS_OK;

    event_log_read(NULL, INT64_MIN, &list, &told_already);
    for (size_t i = 0, count = notes_as_entries(notes, name, heads); i < count; i++) {
        if (has_digest(&list, heads[i].digest))
            continue;
        if (!status)
            status =
                report_failure(SS_VIOLATION,
                               "the violation log lacks what the keeper has anchored: it was put back or "
                               "rewritten, or these happened on another host. To start afresh, the "
                               "keeper's operator runs `sqlshield keeper log %s --clear`",
                               name);
        print_event(&errors, false, &heads[i]);
    }
    event_list_free(&list);
    return status;
}

/* The keeper is asked first, since whatever it has heard of is in the log by then. */
static ss_status compare_with_keeper(const char *path)
{
    struct keeping keeping;
    struct writer bytes = { 0 };
    struct notes notes;
    struct ss_error error;

    if (!keeping_of_file(path, &keeping))
        return SS_OK;
    if (fetch_keeper_notes(&keeping, &bytes, &error)) {
        writer_free(&bytes);
        return report_failure(error.status, "nothing shows that the log is whole: %s", error.message);
    }

    struct reader reader = reader_of(bytes.bytes, bytes.size);
    read_notes(&reader, &notes);
    writer_free(&bytes);
    return reader.failed
               ? report_failure(SS_HOST, "the keeper's notes are malformed: is it of another version?")
               : check_heads(&notes, keeping.name);
}

static ss_status print_and_compare(const struct follower *follower, const char *path, int64_t since)
{
    ss_status own = print_events(&follower->output, follower->json, path, since);
    ss_status anchored = compare_with_keeper(path);

    return own ? own : anchored;
}

static int show_log(const struct command_line *line)
{
    struct follower follower = { .output = { .file = stdout, .terminal = isatty(STDOUT_FILENO) },
                                 .json = line->values[JSON] };
    const char *path = line->operands[0];
    struct ss_error error;
    int64_t since = 0;

    if (line->values[SINCE] && !parse_since(line->values[SINCE], &since))
        return report_misuse(
            &log_operation.syntax,
            "--since takes a time such as 2026-01-31, '2026-01-31 09:30', 2h or 7d, not '%s'",
            line->values[SINCE]);
    if (check_file_name(path, &error))
        return exit_status_of(report_error(&error));
    if (!line->values[FOLLOW])
        return exit_status_of(print_and_compare(&follower, path, since));
    return event_log_follow(path, since, show_entry, &follower, &error) ? exit_status_of(report_error(&error))
                                                                        : 0;
}

const struct operation log_operation = {
    .syntax = { .synopsis = "log DATABASE [OPTIONS]",
                .description =
                    "Shows what the violation log in SQLSHIELD_HOME holds about DATABASE. It "
                    "needs no key, nor\n"
                    "the file. The status is 3 if the log's own hash chain is broken, or lacks an entry\n"
                    "that the database's keeper has anchored.\n",
                .least_operands = 1,
                .most_operands = 1,
                .flags = { [JSON] = { "--json", "", "Print a JSON object on each line" },
                           [FOLLOW] = { "--follow", "", "Go on to show entries as they come" },
                           [SINCE] = { "--since", "TIME",
                                       "Start at a time such as 2026-01-31, '2026-01-31 09:30', 2h or "
                                       "7d" } } },
    .run = show_log,
};
