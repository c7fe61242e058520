/* mode.c (untrusted): the table of output modes, .mode and .width. */
#include "shell/mode.h"

#include <stdlib.h>
#include <string.h>

#include "shell/commands.h"

enum {
    WIDTH_MAX = 1000000
};

/* A prefix picks the first that it fits, so the order must stay: list, csv, then sqlite3's. */
static const struct mode modes[] = {
    { "list", print_list, .column_separator = "|", .row_separator = "\n" },
    { "csv", print_csv, .column_separator = ",", .row_separator = "\r\n" },
    { "line", print_lines, .row_separator = "\n" },
    { "column", print_column, .row_separator = "\n", .aligns = true },
    { "html", .print = print_html },
    { "tcl", print_tcl, .column_separator = " ", .row_separator = "\n" },
    { "tabs", .column_separator = "\t", .variant_of = "list" },
    { "insert", .print = print_insert },
    { "quote", print_quote, .column_separator = ",", .row_separator = "\n" },
    { "ascii", print_list, .column_separator = "\x1f", .row_separator = "\x1e" },
    { "markdown", print_markdown, .aligns = true },
    { "table", print_ascii_table, .aligns = true },
    { "box", print_box, .aligns = true },
    { "count", .print = print_count },
    { "off", .print = print_nothing },
    { "json", .print = print_json },
    { "qbox", .aligns = true, .variant_of = "box" },
    { "excel", print_excel, .column_separator = ",", .row_separator = "\r\n" },
};

const struct mode *mode_at(size_t index)
{
    return index < COUNT_OF(modes) ? &modes[index] : NULL;
}

const struct mode *find_mode(const char *prefix)
{
    if (strcmp(prefix, "lines") == 0 || strcmp(prefix, "columns") == 0)
        prefix = prefix[0] == 'l' ? "line" : "column";
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (starts_with(modes[i].name, prefix))
            return &modes[i];
    return NULL;
}

void choose_mode(struct output *output, const struct mode *mode)
{
    output->mode = mode->variant_of ? find_mode(mode->variant_of) : mode;
    if (mode->column_separator)
        set_setting(output->column_separator, mode->column_separator);
    if (mode->row_separator)
        set_setting(output->row_separator, mode->row_separator);
}

void describe_mode(const struct output *output)
{
    output_literal(output, output->mode->name);
    if (output->mode->aligns)
        fprintf(output->file, " --wrap %zu --wordwrap %s --%squote", output->cells.wrap,
                output->cells.word_wrap ? "on" : "off", output->cells.quote ? "" : "no");
    output_literal(output, "\n");
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static ss_status refuse_mode(void)
{
    const char *names[COUNT_OF(modes)];
    char list[256] = "";

    for (size_t i = 0; i < COUNT_OF(modes); i++)
        names[i] = modes[i].name;
    qsort((void *)names, COUNT_OF(names), sizeof names[0], compare_names);
    for (size_t i = 0, used = 0; i < COUNT_OF(names); i++, used = strlen(list))
        snprintf(list + used, sizeof list - used, " %s", names[i]);
    return report_failure(SS_INVALID, "mode should be one of:%s", list);
}

struct mode_request {
    const char *name;
    const char *table;
    struct cell_style cells;
};

static bool parse_request(struct mode_request *request, char **arguments)
{
    struct cell_style *cells = &request->cells;

    for (; *arguments; arguments++) {
        if ((is_option(*arguments, "wrap") && parse_count(arguments[1], &cells->wrap)) ||
            (is_option(*arguments, "wordwrap") && parse_switch(arguments[1], &cells->word_wrap))) {
            arguments++;
        } else if (is_option(*arguments, "ww")) {
            cells->word_wrap = true;
        } else if (is_option(*arguments, "quote") || is_option(*arguments, "noquote")) {
            cells->quote = is_option(*arguments, "quote");
        } else if (**arguments == '-' || request->table) {
            return false;
        } else if (request->name) {
            request->table = *arguments;
        } else {
            request->name = *arguments;
            if (starts_with(request->name, "qb"))
                *cells = (struct cell_style){ .wrap = DEFAULT_WRAP, .quote = true };
        }
    }
    return true;
}

ss_status command_mode(struct shell *shell, char **arguments)
{
    struct mode_request request = { .cells.wrap = DEFAULT_WRAP };
    struct output *output = &shell->output;

    if (!parse_request(&request, arguments))
        return report_usage("mode");
    if (!request.name) { /* sqlite3 then chooses the mode anew, which resets its settings */
        output_literal(output, "current output mode: ");
        describe_mode(output);
    }

    const struct mode *mode = request.name ? find_mode(request.name) : output->mode;

    if (!mode)
        return refuse_mode();
    if (!replace_text(&output->insert_table, request.table))
        return report_no_memory();
    choose_mode(output, mode);
    output->mode_follows_file &= !request.name;
    if (mode->aligns)
        output->cells = request.cells;
    if (mode->print == print_column && !output->headers_chosen)
        output->headers = true;
    return SS_OK;
}

ss_status command_width(struct shell *shell, char **arguments)
{
    struct writer widths = { 0 };

    for (; *arguments; arguments++) {
        bool negative = **arguments == '-';
        size_t size = 0;

        if (!parse_count(without_punctuation(*arguments) + (negative || **arguments == '+'), &size) ||
            size > WIDTH_MAX) {
            writer_free(&widths);
            return report_usage("width");
        }
        write_bytes(&widths, &(int){ negative ? -(int)size : (int)size }, sizeof(int));
    }
    writer_free(&shell->output.widths);
    shell->output.widths = widths;
    shell->output.columns_aligned = 0;
    return widths.failed ? report_no_memory() : SS_OK;
}
