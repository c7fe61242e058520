/* speedtest1.c: runs SQLite's own speedtest1, one run at a time, and keeps the last line that it prints:
 * the verification hash of every result, or its error. */
#include <setjmp.h>
#include <string.h>

#include "bench/workload/speedtest1_port.h"
#include "bench/workload/workload.h"

static struct {
    sqlite3 *db;
    jmp_buf on_exit;
    char line[256];
    size_t length;
} run;

int speedtest1_vprint(const char *format, va_list arguments)
{
    if (run.length && (run.line[run.length - 1] == '\n' || run.length == sizeof run.line - 1))
        run.length = 0;
    vsnprintf(run.line + run.length, sizeof run.line - run.length, format, arguments);
    run.length = strlen(run.line);
    return 0;
}

int speedtest1_print(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    speedtest1_vprint(format, arguments);
    va_end(arguments);
    return 0;
}

void speedtest1_exit(void)
{
    longjmp(run.on_exit, 1);
    __builtin_unreachable();
}

int speedtest1_connect(sqlite3 **db)
{
    *db = run.db;
    return SQLITE_OK;
}

static ss_status run_main(uint64_t size)
{
    char size_text[24];
    char *arguments[] = { "speedtest1", "--verify", "--size", size_text };

    snprintf(size_text, sizeof size_text, "%llu", (unsigned long long)size);
    if (setjmp(run.on_exit))
        return SS_SQL;
    return speedtest1_main(COUNT_OF(arguments), arguments) ? SS_SQL : SS_OK;
}

ss_status speedtest1_run_on(sqlite3 *db, uint64_t size, struct answer answer)
{
    run.db = db;

    ss_status status = run_main(size);
    for (sqlite3_stmt *left = NULL; (left = sqlite3_next_stmt(db, NULL));)
        sqlite3_finalize(left);
    snprintf(answer.text, answer.capacity, "%.*s", (int)strcspn(run.line, "\n"), run.line);
    return status;
}
