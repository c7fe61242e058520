#include "load/summary.h"

#include <stdarg.h>

#include "console/report.h"

void summary_add(struct summary *summary, const char *format, ...)
{
    char line[SS_MESSAGE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_list_add(&summary->lines, text_of(line));
}

void summary_print(const struct summary *summary)
{
    if (text_list_failed(&summary->lines)) {
        report("There was no memory for the summary.");
        return;
    }
    for (size_t i = 0; i < summary->lines.count; i++)
        report("%s", text_list_at(&summary->lines, i).bytes);
}

void summary_free(struct summary *summary)
{
    text_list_free(&summary->lines);
}
