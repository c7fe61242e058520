/* log.c (untrusted): the `log` command. It starts no enclave and needs no key. */
#include <unistd.h>

#include "cli/operation.h"
#include "cli/since.h"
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
        return exit_status_of(print_events(&follower.output, follower.json, path, since));
    return event_log_follow(path, since, show_entry, &follower, &error) ? exit_status_of(report_error(&error))
                                                                        : 0;
}

const struct operation log_operation = {
    .syntax = { .synopsis = "log DATABASE [OPTIONS]",
                .description = "Shows what the violation log in SQLSHIELD_HOME holds about DATABASE. It "
                               "needs no key, nor\n"
                               "the file. The status is 3 if the log's own hash chain is broken.\n",
                .least_operands = 1,
                .most_operands = 1,
                .flags = { [JSON] = { "--json", "", "Print a JSON object on each line" },
                           [FOLLOW] = { "--follow", "", "Go on to show entries as they come" },
                           [SINCE] = { "--since", "TIME",
                                       "Start at a time such as 2026-01-31, '2026-01-31 09:30', 2h or "
                                       "7d" } } },
    .run = show_log,
};
