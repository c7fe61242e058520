#include "cli/operation.h"

#include <stdarg.h>

#include "host/event_log.h"

int report_misuse(const struct syntax *syntax, const char *format, ...)
{
    char complaint[SS_MESSAGE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    report("sqlshield: %s\nUsage: sqlshield %s\nAdd --help to see the options.", complaint, syntax->synopsis);
    return EXIT_USAGE;
}

int run_operation(const struct operation *operation, char **argv)
{
    struct command_line line;
    struct ss_error error;

    if (parse_command_line(&operation->syntax, argv, &line, &error))
        return report_misuse(&operation->syntax, "%s", error.message);
    if (!line.wants_help)
        return operation->run(&line);
    print_syntax(stdout, &operation->syntax);
    return 0;
}

ss_status open_database(const char *target, enum purpose purpose, const struct key_source *key,
                        struct client **client)
{
    struct client_options options = { .purpose = purpose, .key = *key };
    struct ss_error error;

    *client = NULL;
    if (check_file_name(target, &error) || client_open(target, &options, client, &error))
        return report_error(&error);
    report_notice(*client);
    return SS_OK;
}

ss_status log_deliberate_restore(const char *path, const uint8_t id[DATABASE_ID_BYTES], uint64_t commit)
{
    struct event event = { .kind = EVENT_DELIBERATE_RESTORE, .commit_found = commit };
    struct ss_error error;

    if (event_log_add(path, id, &event, &error))
        return report_failure(error.status, "the violation log cannot record this: %s", error.message);
    return SS_OK;
}
