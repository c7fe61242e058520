#include "tui/feed/bench_run.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/child.h"
#include "bench/steps.h"
#include "host/disk.h"
#include "host/thread.h"
#include "shell/result.h"
#include "tui/screen/spell.h"

#define FAILURE_PREFIX "sqlshield bench: "

static pthread_t follower;
static bool has_follower;
static FILE *output;

/* A bar for each of the report's runs. Each suite has only some of these fields. */
static const char RUNS[] =
    "SELECT value->>'part', value->>'clients', value->>'transport', value->>'database_bytes', "
    "value->>'warm_bytes', "
    "value->>'size', concat_ws(' ', value->>'engine', value->>'variant'), "
    "coalesce(value->>'ratio_to_native', value->>'rate_to_native'), value->>'seconds', value->>'per_second', "
    "value->>'file_bytes', value->>'bytes_per_second', ?1->>'caveat' FROM json_each(?1, '$.runs')";

enum {
    RUN_PART,
    RUN_CLIENTS,
    RUN_TRANSPORT,
    RUN_DATA_BYTES,
    RUN_WARM_BYTES,
    RUN_SIZE,
    RUN_ENGINE,
    RUN_RATIO,
    RUN_SECONDS,
    RUN_RATE,
    RUN_FILE_BYTES,
    RUN_BYTE_RATE,
    RUN_CAVEAT
};

static const char *text_in(sqlite3_stmt *run, int column)
{
    const char *text = (const char *)sqlite3_column_text(run, column);

    return text ? text : "";
}

static uint64_t number_in(sqlite3_stmt *run, int column)
{
    return (uint64_t)sqlite3_column_int64(run, column);
}

static void add_bar(struct rows *bars, enum suite_kind kind, sqlite3_stmt *run)
{
    char group[128], figure[64];

    snprintf(figure, sizeof figure, "%s", spell_seconds(sqlite3_column_double(run, RUN_SECONDS)).text);
    if (kind == SUITE_SERVER) {
        snprintf(group, sizeof group, "%s over %s", spell_amount(number_in(run, RUN_CLIENTS), "client").text,
                 text_in(run, RUN_TRANSPORT));
        snprintf(figure, sizeof figure, "%s/s", spell_roughly(sqlite3_column_double(run, RUN_RATE)).text);
    } else if (kind == SUITE_EPC) {
        snprintf(group, sizeof group, "a buffer of %s", format_size(number_in(run, RUN_SIZE)).text);
        snprintf(figure, sizeof figure, "%.1f GiB/s", sqlite3_column_double(run, RUN_BYTE_RATE) / GIB);
    } else if (kind != SUITE_STORE) {
        snprintf(group, sizeof group, "%s of data, warm store %s",
                 format_size(number_in(run, RUN_DATA_BYTES)).text,
                 format_size(number_in(run, RUN_WARM_BYTES)).text);
    } else if (strcmp(text_in(run, RUN_PART), "size") == 0) {
        snprintf(group, sizeof group, "size of the file, from %s",
                 spell_amount(number_in(run, RUN_SIZE), "row").text);
        snprintf(figure, sizeof figure, "%s", format_size(number_in(run, RUN_FILE_BYTES)).text);
    } else {
        snprintf(group, sizeof group, "%s", text_in(run, RUN_PART));
    }
    rows_add(bars, (struct value[BAR_COLUMNS]){
                       text_parameter(group),
                       text_parameter(text_in(run, RUN_ENGINE)),
                       { .type = VALUE_REAL, .real = sqlite3_column_double(run, RUN_RATIO) },
                       text_parameter(figure) });
}

static void read_report(struct bench *bench, const struct writer *json)
{
    sqlite3_stmt *runs = NULL;
    sqlite3 *db = NULL;

    bench->bars.columns = BAR_COLUMNS;
    if (!sqlite3_open(":memory:", &db) && !sqlite3_prepare_v2(db, RUNS, -1, &runs, NULL) &&
        !sqlite3_bind_text64(runs, 1, (const char *)json->bytes, json->size, SQLITE_STATIC, SQLITE_UTF8))
        while (sqlite3_step(runs) == SQLITE_ROW) {
            add_bar(&bench->bars, bench->suite->kind, runs);
            snprintf(bench->caveat, sizeof bench->caveat, "%s", text_in(runs, RUN_CAVEAT));
        }
    sqlite3_finalize(runs);
    sqlite3_close(db);
}

static void take_line(struct bench *bench, char *line, struct writer *json)
{
    if (strncmp(line, STEP_PREFIX, strlen(STEP_PREFIX)) == 0) {
        bench->steps_done = (unsigned)strtoul(line + strlen(STEP_PREFIX), &line, 10);
        bench->steps = (unsigned)strtoul(line, &line, 10);
        snprintf(bench->step, sizeof bench->step, "%s", line + strspn(line, " "));
    } else if (strncmp(line, FAILURE_PREFIX, strlen(FAILURE_PREFIX)) == 0) {
        ss_fail(&bench->failure, SS_HOST, "%s", line + strlen(FAILURE_PREFIX));
    } else {
        write_bytes(json, line, strlen(line));
    }
}

/* The process is reaped under the lock, so that bench_stop never signals another with its id. */
static void *follow(void *argument)
{
    struct model *model = argument;
    struct bench *bench = &model->bench;
    struct writer json = { 0 };
    char line[SS_MESSAGE_MAX];
    int status = 0;

    while (fgets(line, sizeof line, output)) {
        line[strcspn(line, "\n")] = '\0';
        model_lock(model);
        take_line(bench, line, &json);
        model_publish(model);
    }
    fclose(output);
    model_lock(model);
    waitpid(bench->process, &status, 0);
    bench->process = 0;
    if (!status)
        read_report(bench, &json);
    if (!bench->bars.count && !bench->failure.status)
        ss_fail(&bench->failure, SS_HOST, "the benchmark gave no result: %s",
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                    : "run it with `sqlshield bench` to see why");
    model_publish(model);
    writer_free(&json);
    return NULL;
}

/* It cleans up after SIGTERM, so that is also how it dies with the TUI. */
static _Noreturn void become_bench(const char *const *arguments)
{
    sigset_t none;

    sigemptyset(&none);
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setsid();
    dup2(STDOUT_FILENO, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    child_exec(arguments);
}

static pid_t spawn(const struct bench_choice *choice)
{
    const char *arguments[10] = { "/proc/self/exe", "bench", choice->suite->name, "--json", "--progress" };
    char engines[128] = "--engines=native";
    size_t count = 5;

    for (unsigned id = ENGINE_VANILLA; id < ENGINE_COUNT; id++)
        if (choice->engines[id])
            snprintf(engines + strlen(engines), sizeof engines - strlen(engines), ",%s", engine_name(id));
    if (choice->is_quick)
        arguments[count++] = "--quick";
    if (choice->suite->has_engines)
        arguments[count++] = engines;
    if (choice->transport) {
        arguments[count++] = "--transport";
        arguments[count] = choice->transport;
    }

    pid_t process = child_fork(&output);

    if (process == 0)
        become_bench(arguments);
    return process;
}

void bench_start(struct model *model, const struct bench_choice *choice)
{
    struct bench *bench = &model->bench;

    bench_await();
    rows_free(&bench->bars);
    *bench = (struct bench){ .process = spawn(choice), .suite = choice->suite, .is_quick = choice->is_quick };
    if (bench->process < 0) {
        disk_fail(&bench->failure, "start", "the benchmark");
    } else if (!(has_follower = !thread_start(&follower, "bench", follow, model, &bench->failure))) {
        kill(bench->process, SIGTERM);
        fclose(output);
    }
    if (!has_follower)
        bench->process = 0;
}

void bench_stop(struct model *model)
{
    if (model->bench.process && kill(model->bench.process, SIGTERM) == 0)
        ss_fail(&model->bench.failure, SS_CANCELLED, "Stopped.");
}

void bench_await(void)
{
    if (has_follower)
        pthread_join(follower, NULL);
    has_follower = false;
}
