/* import.c: the files that `import` reads, and its flags. The first line of an input is the file's name and
 * the flags, between spaces. The rest is the file, which a dry run loads into memory. */
#include "cli/operation.h"
#include "fuzz/support/sandbox.h"

enum {
    WORDS_MAX = 12
};

void set_up_target(void)
{
    sandbox_prepare();
    watch_time(sandbox_interrupt);
}

void try_input(struct reader input)
{
    const uint8_t *end = input.left ? memchr(input.next, '\n', input.left) : NULL;

    if (!end)
        return;

    size_t line_size = (size_t)(end - input.next), count = 3;
    char *line = input_text(reader_of(read_bytes(&input, line_size + 1), line_size)), *rest = line;
    char *arguments[WORDS_MAX + 1] = { (char[]){ "import" }, (char[]){ "--dry-run" }, (char[]){ "new.db" } };

    do
        arguments[count++] = strsep(&rest, " ");
    while (count < WORDS_MAX && rest);
    if (*line && *line != '.' && !strchr(line, '/') && strlen(line) < NAME_MAX) {
        sandbox_enter();
        sandbox_put(line, input);
        run_operation(&import_operation, arguments);
        sandbox_leave();
    }
    free(line);
}
