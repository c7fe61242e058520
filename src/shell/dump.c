#include "shell/dump.h"

#include "shell/dump_schema.h"

ss_status command_dump(struct shell *shell, char **arguments)
{
    struct dump_options options = { .patterns = arguments };
    struct job job = { .client = shell->client };

    for (; *arguments; arguments++) {
        if (is_option(*arguments, "data-only"))
            options.data_only = true;
        else if (is_option(*arguments, "newlines"))
            options.keeps_newlines = true;
        else if (is_option(*arguments, "nosys"))
            options.skips_system_tables = true;
        else if (is_option(*arguments, "preserve-rowids"))
            options.writes_rowids = true;
        else if (**arguments != '-')
            options.patterns[options.pattern_count++] = *arguments;
        else
            return report_usage("dump");
    }
    dump_database(&job, &options, &shell->output);
    return job.status ? report_failure(job.status, "the dump is incomplete: %s", job.error.message) : SS_OK;
}

ss_status translate_statement(struct dump_filter *filter, struct client *client, struct text *sql)
{
    struct job job = { .client = client };

    dump_filter_pass(filter, &job, sql);
    summary_print(&filter->summary);
    text_list_clear(&filter->summary.lines);
    return job.status ? report_error(&job.error) : SS_OK;
}
