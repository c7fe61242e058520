#include "arguments/dispatch.h"

#include <stdarg.h>

#include "common/exit_status.h"
#include "console/report.h"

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
