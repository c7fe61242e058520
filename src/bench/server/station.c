#include "bench/server/station.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/child.h"
#include "bench/server/plain.h"
#include "common/exit_status.h"
#include "host/disk.h"
#include "serve/settings.h"

#define LISTENING "listening on "

static size_t count_urls(const struct station_plan *plan)
{
    size_t count = 0;

    while (count < STATION_URLS_MAX && plan->urls[count])
        count++;
    return count;
}

/* With the workers and links that sqlshield has by default. A signal ends it. */
static _Noreturn void serve_natively(const struct station_plan *plan)
{
    struct hub_settings settings = { .workers = (unsigned)serve_defaults().limits.workers,
                                     .links = LINKS_MAX };
    struct ss_error error = { .message = "out of memory" };
    struct hub_engine *engine = NULL;
    struct hub *hub = NULL;
    struct url urls[STATION_URLS_MAX];
    bool has_failed =
        hub_create(&settings, &hub, &error) || !(engine = plain_engine_create(plan->path, hub_board(hub)));

    for (size_t i = 0; i < count_urls(plan) && !has_failed; i++)
        has_failed = url_parse(plan->urls[i], &urls[i], &error) || hub_listen(hub, &urls[i], &error);
    if (has_failed || hub_start(hub, engine, &error)) {
        dprintf(STDOUT_FILENO, "%s", error.message);
        _exit(EXIT_ERROR);
    }
    for (size_t i = 0; i < count_urls(plan); i++)
        dprintf(STDOUT_FILENO, LISTENING "%s\n", url_format(&urls[i]).text);
    for (;;)
        pause();
}

static _Noreturn void become_station(struct station_plan plan)
{
    const char *arguments[6 + 2 * STATION_URLS_MAX + STATION_FLAGS_MAX] = { "/proc/self/exe", "serve",
                                                                            plan.path, "--max-connections",
                                                                            "960" };
    size_t count = 5;
    char shm[URL_BYTES];

    if (plan.is_keeper) {
        arguments[1] = "keeper";
        arguments[2] = "serve";
        count = 3;
    }
    snprintf(shm, sizeof shm, STATION_SHM "sqlshield-bench-%d", (int)getpid());
    for (size_t i = 0; i < count_urls(&plan); i++) {
        plan.urls[i] = strcmp(plan.urls[i], STATION_SHM) == 0 ? shm : plan.urls[i];
        arguments[count++] = "--listen";
        arguments[count++] = plan.urls[i];
    }
    memcpy((void *)&arguments[count], (const void *)plan.flags, sizeof plan.flags);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (plan.is_native)
        serve_natively(&plan);
    child_exec(arguments);
}

ss_status station_start(struct station *station, const struct station_plan *plan, struct ss_error *error)
{
    char line[SS_MESSAGE_MAX] = "";

    if ((station->process = child_fork(&station->output)) < 0)
        return disk_fail(error, "start a server of", plan->path);
    if (station->process == 0)
        become_station(*plan);
    for (size_t count = 0; count < count_urls(plan);) {
        if (!fgets(line, sizeof line, station->output))
            return ss_fail(error, SS_HOST, "a server did not start: %s", line);
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, LISTENING, strlen(LISTENING)) == 0)
            snprintf(station->urls[count++].text, URL_BYTES, "%.*s", URL_BYTES - 1, line + strlen(LISTENING));
    }
    return SS_OK;
}

double station_seconds(const struct station *station)
{
    struct timespec used = { 0 };
    clockid_t clock = 0;

    if (clock_getcpuclockid(station->process, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

void station_stop(struct station *station)
{
    if (station->process <= 0)
        return;
    kill(station->process, SIGKILL);
    waitpid(station->process, NULL, 0);
    fclose(station->output);
}
