/* input.c (untrusted): SQL waits until a line ends with a whole statement; a failure then drops the rest of
 * that batch and no more. A line is a dot-command only when no SQL is waiting. */
#include "shell/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "console/interrupt.h"
#include "shell/commands.h"
#include "shell/timer.h"

enum {
    INPUT_DEPTH_MAX = 25
};

struct line_buffer {
    char *bytes;
    size_t capacity;
};

void input_discard(struct input *input)
{
    writer_free(&input->sql);
    input->scanner = (struct scanner){ 0 };
    input->has_statement = false;
}

void echo_input(const struct shell *shell, const char *text)
{
    if (!shell->echo)
        return;
    output_data(&shell->output, text_of(text));
    output_literal(&shell->output, "\n");
}

static void print_changes(const struct shell *shell)
{
    const struct client_state *state = client_state(shell->client);

    fprintf(shell->output.file, "changes: %" PRId64 "   total_changes: %" PRId64 "\n", state->changes,
            state->total_changes);
}

static ss_status run_waiting(struct shell *shell, struct input *input)
{
    echo_input(shell, (char *)input->sql.bytes);

    struct timer timer = shell->timer ? timer_now() : (struct timer){ 0 };
    ss_status status = run_sql(shell, (char *)input->sql.bytes, input->origin);

    if (shell->timer) /* as in sqlite3, .output does not take it along */
        timer_print(&timer, stdout);
    if (shell->changes && status == SS_OK)
        print_changes(shell);
    input_discard(input);
    return shell_settle(shell, redirection_after_sql(shell, status));
}

ss_status input_finish(struct shell *shell, struct input *input)
{
    return input->sql.size ? run_waiting(shell, input) : SS_OK;
}

/* Other databases' scripts end a statement with a line of "go" or "/". */
static bool is_terminator(const struct input *input, char *line)
{
    char *word = line + strspn(line, WHITE_SPACE);
    size_t size = strncasecmp(word, "go", 2) == 0 ? 2 : word[0] == '/';
    struct scanner rest = { 0 };

    if (!size || input->scanner.closer || input->scanner.in_body || word[size] == ';')
        return false;
    return !scan_statement(&rest, word + size) && scanner_at_rest(&rest);
}

static bool append_line(struct input *input, const char *line)
{
    if (input->sql.size) {
        write_u8(&input->sql, '\n');
    } else {
        line += strspn(line, WHITE_SPACE);
        input->origin.line = input->line_number;
    }
    write_bytes(&input->sql, line, strlen(line) + 1);
    if (input->sql.failed)
        return false;
    input->sql.size--;
    return true;
}

ss_status input_line(struct shell *shell, struct input *input, char *line)
{
    bool starts = !input->sql.size;
    const char *sql = is_terminator(input, line) ? ";" : line;

    input->line_number++;
    if (starts && (line[0] == '#' || line[0] == '.')) {
        echo_input(shell, line);
        return shell_settle(shell, line[0] == '.' ? run_command(shell, line) : SS_OK);
    }
    if (!append_line(input, sql)) {
        ss_status status = shell_settle(shell, report_no_memory());

        shell->stopped = true; /* the lines to come would be read as the start of a statement */
        return status;
    }
    while (scan_statement(&input->scanner, (char *)input->sql.bytes))
        input->has_statement = true;
    if (!scanner_at_rest(&input->scanner))
        return SS_OK;
    if (input->has_statement)
        return run_waiting(shell, input);
    echo_input(shell, starts ? sql : (char *)input->sql.bytes);
    input_discard(input);
    return SS_OK;
}

static void drop_line_ending(char *line, size_t size)
{
    if (line[size - 1] == '\n')
        line[size - (size > 1 && line[size - 2] == '\r' ? 2 : 1)] = '\0';
}

/* False when the script is over, with the outcome of its end in `status`. */
static bool run_next_line(struct shell *shell, struct input *input, const struct source *source,
                          struct line_buffer *line, ss_status *status)
{
    ssize_t size = interrupt_pending() ? -1 : getline(&line->bytes, &line->capacity, source->file);

    if (size < 0 || interrupt_pending() || ferror(source->file)) {
        *status = source_check_end(source);
        if (*status == SS_OK)
            *status = input_finish(shell, input);
        return false;
    }
    if (memchr(line->bytes, '\0', (size_t)size)) {
        *status = report_failure(SS_INVALID, "line %zu of \"%s\" holds a NUL byte: SQL must be UTF-8 text",
                                 input->line_number + 1, source->name);
        return false;
    }
    drop_line_ending(line->bytes, (size_t)size);
    *status = input_line(shell, input, line->bytes);
    if (*status == SS_CANCELLED || (*status != SS_OK && shell->bail))
        return false;
    return !shell->stopped && !shell->leaving_input && !shell->abandoning;
}

ss_status run_script(struct shell *shell, const struct source *source)
{
    struct input input = { .origin.kind = FROM_SCRIPT };
    struct line_buffer line = { 0 };
    ss_status outcome = SS_OK;

    shell->input_depth++;
    for (bool more = true; more;) {
        ss_status status = SS_OK;

        more = run_next_line(shell, &input, source, &line, &status);
        if (status != SS_OK)
            outcome = status;
    }
    shell->input_depth--;
    shell->leaving_input = false;
    input_discard(&input);
    free(line.bytes);
    return outcome;
}

ss_status read_script(struct shell *shell, const char *path)
{
    struct source source;

    if (shell->input_depth >= INPUT_DEPTH_MAX)
        return report_failure(SS_INVALID, "more than %d scripts inside one another: does \"%s\" read itself?",
                              INPUT_DEPTH_MAX, path);

    ss_status status = source_open(&source, path);

    if (status == SS_OK) {
        status = run_script(shell, &source);
        source_close(&source);
    }
    return status;
}

ss_status command_read(struct shell *shell, char **arguments)
{
    return read_script(shell, arguments[0]);
}
