/* speedtest1.c: runs SQLite's own speedtest1, one run at a time, and keeps the lines that it prints: one
 * for each test, and last the verification hash of every result, or its error. */
#include <setjmp.h>
#include <string.h>

#include "bench/workload/speedtest1_port.h"
#include "bench/workload/workload.h"

enum {
    LINE_BYTES = 256
};

static struct {
    sqlite3 *db;
    jmp_buf on_exit;
    char lines[SPEEDTEST1_LINES_MAX][LINE_BYTES]; /* the last takes any that follow */
    size_t last;
} run;

int speedtest1_vprint(const char *format, va_list arguments)
{
    size_t length = strlen(run.lines[run.last]);

    if (length && (run.lines[run.last][length - 1] == '\n' || length == LINE_BYTES - 1)) {
        run.last += run.last < SPEEDTEST1_LINES_MAX - 1;
        length = 0;
    }
    vsnprintf(run.lines[run.last] + length, LINE_BYTES - length, format, arguments);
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

void speedtest1_line(uint64_t index, struct answer answer)
{
    const char *line = index < SPEEDTEST1_LINES_MAX ? run.lines[index] : "";

    snprintf(answer.text, answer.capacity, "%.*s", (int)strcspn(line, "\n"), line);
}

ss_status speedtest1_run_on(sqlite3 *db, uint64_t size, struct answer answer)
{
    memset(&run, 0, sizeof run);
    run.db = db;

    ss_status status = run_main(size);
    for (sqlite3_stmt *left = NULL; (left = sqlite3_next_stmt(db, NULL));)
        sqlite3_finalize(left);
    speedtest1_line(run.last, answer);
    return status;
}
