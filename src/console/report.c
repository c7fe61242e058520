#include "console/report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "console/colour.h"
#include "text/display.h"

/* Messages quote SQL, names and file contents, so a terminal gets them escaped like any other data. */
__attribute__((format(printf, 3, 0))) static void report_line(bool alerts, const char *prefix,
                                                              const char *format, va_list arguments)
{
    bool coloured = alerts && takes_colour(stderr);
    char *message = NULL;
    int size = vasprintf(&message, format, arguments);

    fflush(stdout);
    if (size < 0) {
        fputs("Error: out of memory\n", stderr);
        return;
    }
    fprintf(stderr, "%s%s", coloured ? STYLE_ERROR : "", prefix);
    display_write(stderr, (struct text){ message, (size_t)size }, isatty(STDERR_FILENO));
    fputs(coloured ? STYLE_PLAIN "\n" : "\n", stderr);
    free(message);
}

void report(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_line(false, "", format, arguments);
    va_end(arguments);
}

void report_alert(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_line(true, "", format, arguments);
    va_end(arguments);
}

ss_status report_failure(ss_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_line(true, "Error: ", format, arguments);
    va_end(arguments);
    return status;
}

ss_status report_error(const struct ss_error *error)
{
    return report_failure(error->status, "%s", error->message);
}

ss_status report_no_memory(void)
{
    return report_failure(SS_NOMEM, "out of memory");
}

ss_status report_interrupted(void)
{
    return report_failure(SS_CANCELLED, "interrupted");
}

ss_status report_client(struct client *client, ss_status status)
{
    return status == SS_OK ? SS_OK : report_failure(status, "%s", client_error(client)->message);
}

void report_notice(struct client *client)
{
    const char *notice = client_take_notice(client);

    if (notice)
        report("%s", notice);
}

ss_status report_outcome(struct client *client, ss_status status)
{
    report_notice(client);
    return report_client(client, status);
}

/* A session that has failed for good answers the closing with the error that the user has just read. */
ss_status close_database(struct client *client, ss_status status)
{
    struct ss_error earlier = *client_error(client);
    ss_status closing = client_close_database(client);

    report_notice(client);
    if (closing && (!status || strcmp(earlier.message, client_error(client)->message) != 0))
        report_client(client, closing);
    client_close(client);
    return exit_status_of(closing) > exit_status_of(status) ? closing : status;
}
