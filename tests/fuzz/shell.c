/* shell.c: dot-commands, and the SQL and dumps around them. An input is a script. */
#include "shell/shell.h"

#include "fuzz/support/sandbox.h"

void set_up_target(void)
{
    sandbox_prepare();
    watch_time(sandbox_interrupt);
}

void try_input(struct reader input)
{
    static const char rows[] = "a,b\n1,\"x, y\"\n2,\xc3\xa9\n";
    char schema[] = "CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t VALUES (1, 'a b'), (2, x'00')";
    char *arguments[] = { (char[]){ "sqlshield" },
                          (char[]){ "--warm-size=1MiB" },
                          (char[]){ "--heap-size=32MiB" },
                          (char[]){ ":memory:" },
                          schema,
                          (char[]){ ".read script" },
                          NULL };

    sandbox_enter();
    sandbox_put("script", input);
    sandbox_put("rows.csv", reader_of(rows, strlen(rows)));
    shell_main(COUNT_OF(arguments) - 1, arguments);
    sandbox_leave();
}
