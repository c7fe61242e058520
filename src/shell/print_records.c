/* print_records.c (untrusted): the line and html modes, which give each value a line, and count and off,
 * which show none. Rows stream. */
#include <string.h>
#include <sys/param.h>

#include "console/colour.h"
#include "shell/mode.h"

enum {
    LABEL_WIDTH_MIN = 5
};

void print_lines(struct result *result)
{
    const struct output *output = result->output;
    struct number_text scratch;
    size_t width = LABEL_WIDTH_MIN;

    for (size_t i = 0; i < result->column_count; i++)
        width = MAX(width, name_width(output, text_of(result->columns[i].name)));
    for (const struct value *row; (row = result_next(result));) {
        output_literal(output, result->row_count > 1 ? output->row_separator : "");
        for (size_t i = 0; i < result->column_count; i++) {
            struct text name = text_of(result->columns[i].name);

            output_repeat(output, " ", width - name_width(output, name));
            output_styled(output, STYLE_STRONG, name);
            output_literal(output, " = ");
            output_data(output, value_text(output, &row[i], &scratch));
            output_literal(output, output->row_separator);
        }
    }
}

static void write_html_text(const struct output *output, struct text text)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = { "&lt;", "&gt;", "&amp;", "&quot;", "&#39;" };
    size_t written = 0;

    for (size_t i = 0; i < text.size; i++) {
        const char *found = text.bytes[i] <= '>' ? memchr(special, text.bytes[i], sizeof special - 1) : NULL;

        if (found) {
            output_data(output, (struct text){ text.bytes + written, i - written });
            output_literal(output, entities[found - special]);
            written = i + 1;
        }
    }
    output_data(output, text_after(text, written));
}

/* NULL for `row` prints the header. */
static void print_html_row(const struct result *result, const struct value *row)
{
    const struct output *output = result->output;
    struct number_text scratch;

    output_literal(output, "<TR>");
    for (size_t i = 0; i < result->column_count; i++) {
        output_literal(output, row ? "<TD>" : "<TH>");
        write_html_text(output,
                        row ? value_text(output, &row[i], &scratch) : text_of(result->columns[i].name));
        output_literal(output, row ? "</TD>\n" : "</TH>\n");
    }
    output_literal(output, "</TR>\n");
}

void print_html(struct result *result)
{
    for (const struct value *row; (row = result_next(result));) {
        if (result_wants_header(result))
            print_html_row(result, NULL);
        print_html_row(result, row);
    }
}

void print_nothing(struct result *result)
{
    while (result_next(result))
        continue;
}

/* As in sqlite3, .output does not take the count with it. */
void print_count(struct result *result)
{
    print_nothing(result);
    if (result->row_count)
        printf("%zu row%s\n", result->row_count, result->row_count == 1 ? "" : "s");
}
