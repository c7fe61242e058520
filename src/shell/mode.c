/* mode.c (untrusted): the table of output modes, and .mode. */
#include "shell/mode.h"

#include <string.h>

#include "shell/commands.h"

static const struct mode modes[] = {
    { .name = "box", .print = print_box, .wraps = true },
    { .name = "csv", .print = print_csv, .column_separator = ",", .row_separator = "\r\n" },
    { .name = "json", .print = print_json },
    { .name = "list", .print = print_list, .column_separator = "|", .row_separator = "\n" },
};

const struct mode *find_mode(const char *prefix)
{
    const struct mode *found = NULL;
    size_t matches = 0;

    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (starts_with(modes[i].name, prefix)) {
            found = &modes[i];
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

static ss_status refuse_mode(void)
{
    char names[256] = "";

    for (size_t i = 0, used = 0; i < COUNT_OF(modes); i++, used = strlen(names))
        snprintf(names + used, sizeof names - used, " %s", modes[i].name);
    return report_failure(SS_INVALID, "mode should be one of:%s", names);
}

static void describe_mode(const struct output *output)
{
    fprintf(output->file, "current output mode: %s", output->mode->name);
    if (output->mode->wraps)
        fprintf(output->file, " --wrap %zu --wordwrap off --noquote", output->wrap);
    output_literal(output, "\n");
}

static void choose_mode(struct output *output, const struct mode *mode, size_t wrap)
{
    output->mode = mode;
    if (mode->column_separator)
        set_setting(output->column_separator, mode->column_separator);
    if (mode->row_separator)
        set_setting(output->row_separator, mode->row_separator);
    if (mode->wraps)
        output->wrap = wrap;
}

ss_status command_mode(struct shell *shell, char **arguments)
{
    const char *name = NULL;
    size_t wrap = DEFAULT_WRAP;

    for (; *arguments; arguments++) {
        if (is_option(*arguments, "wrap") && parse_count(arguments[1], &wrap))
            arguments++;
        else if (!name && **arguments != '-')
            name = *arguments;
        else
            return report_usage("mode");
    }
    if (!name) /* sqlite3 then chooses the mode anew, which resets its separators */
        describe_mode(&shell->output);

    const struct mode *mode = name ? find_mode(name) : shell->output.mode;

    if (!mode)
        return refuse_mode();
    choose_mode(&shell->output, mode, wrap);
    return SS_OK;
}
