/* stats.c (untrusted): .stats, the rows of sqlshield_stats for people. */
#include <string.h>

#include "shell/commands.h"
#include "shell/result.h"

enum {
    NAME_WIDTH = 24
};

static bool counts_bytes(struct text name)
{
    return memmem(name.bytes, name.size, "_bytes", strlen("_bytes"));
}

static void print_counter(const struct output *output, const struct value *row)
{
    struct number_text name_scratch, value_scratch;
    struct text name = value_text(output, &row[0], &name_scratch);
    const struct value *value = &row[1];

    output_padded(output, name, NAME_WIDTH);
    output_literal(output, " ");
    if (value->type == VALUE_NULL)
        output_literal(output, "not available on this machine");
    else
        output_data(output, value_text(output, value, &value_scratch));
    if (value->type == VALUE_INTEGER && value->integer >= (int64_t)KIB && counts_bytes(name))
        fprintf(output->file, " (%s)", format_size((uint64_t)value->integer).text);
    output_literal(output, "\n");
}

ss_status print_counters(struct shell *shell, const char *sql)
{
    struct result result;

    query_start(&result, shell, sql, NULL, 0);
    for (const struct value *row; (row = result_next(&result));)
        print_counter(&shell->output, row);
    return query_finish(&result);
}

ss_status print_stats(struct shell *shell)
{
    return print_counters(shell, "SELECT name, value FROM sqlshield_stats");
}

ss_status command_stats(struct shell *shell, char **arguments)
{
    if (!arguments[0])
        return print_stats(shell);
    return parse_switch(arguments[0], &shell->stats) ? SS_OK : report_usage("stats");
}
