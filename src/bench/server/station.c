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
#include "serve/server.h"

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

/* `sqlshield serve`, without the exec that would lose the function. */
static _Noreturn void serve_wrapped(const struct station_plan *plan)
{
    struct serve_settings settings = serve_defaults();
    struct ss_error error = { 0 };

    settings.wrap_engine = plan->wrap_engine;
    settings.limits.connections = CONNECTIONS_MAX;
    while (settings.url_count < count_urls(plan) &&
           !url_parse(plan->urls[settings.url_count], &settings.urls[settings.url_count], &error))
        settings.url_count++;
    for (size_t i = 0; i < STATION_FLAGS_MAX && plan->flags[i]; i++) {
        const char *flag = plan->flags[i], *end = strchrnul(flag, '=');

        for (const struct serve_setting *setting = serve_setting_table;
             setting < serve_setting_table + SERVE_SETTING_COUNT; setting++)
            if (strncmp(setting->flag.spelling, flag, (size_t)(end - flag)) == 0)
                setting->take(&settings, *end ? end + 1 : end, &error);
    }
    if (error.status)
        dprintf(STDOUT_FILENO, "%s", error.message);
    _exit(exit_status_of(error.status ? error.status : run_server(plan->path, &settings)));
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
    if (plan.is_proxy) {
        arguments[1] = "proxy";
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
    if (plan.wrap_engine)
        serve_wrapped(&plan);
    child_exec(arguments);
}

struct url_text station_url(const char *transport, const char *rdma_address)
{
    struct url_text url = { STATION_TCP };

    if (rdma_address)
        snprintf(url.text, sizeof url.text,
                 strchr(rdma_address, ':') ? "rdma://[%.250s]:0" : "rdma://%.250s:0", rdma_address);
    return strcmp(transport, "shm") == 0 ? (struct url_text){ STATION_SHM } : url;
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

        const char *url = strncmp(line, LISTENING, strlen(LISTENING)) == 0 ? line + strlen(LISTENING) : line;

        if (is_url(url))
            snprintf(station->urls[count++].text, URL_BYTES, "%.*s", URL_BYTES - 1, url);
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
