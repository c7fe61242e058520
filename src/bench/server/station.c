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
#define LOOPBACK "tcp://127.0.0.1:0"

/* With the workers and links that sqlshield has by default. A signal ends it. */
static _Noreturn void serve_natively(const char *path, const char *const urls[LINK_SHM + 1])
{
    struct hub_settings settings = { .workers = (unsigned)serve_defaults().limits.workers,
                                     .links = LINKS_MAX };
    struct ss_error error = { .message = "out of memory" };
    struct engine *engine = NULL;
    struct hub *hub = NULL;
    struct url tcp, shm;

    if (hub_create(&settings, &hub, &error) || !(engine = plain_engine_create(path, hub_board(hub))) ||
        url_parse(urls[LINK_TCP], &tcp, &error) || hub_listen(hub, &tcp, &error) ||
        url_parse(urls[LINK_SHM], &shm, &error) || hub_listen(hub, &shm, &error) ||
        hub_start(hub, engine, &error)) {
        dprintf(STDOUT_FILENO, "%s", error.message);
        _exit(EXIT_ERROR);
    }
    dprintf(STDOUT_FILENO, LISTENING "%s\n" LISTENING "%s\n", url_format(&tcp).text, url_format(&shm).text);
    for (;;)
        pause();
}

static _Noreturn void become_station(enum station_kind kind, const char *path)
{
    char shm[URL_BYTES];

    snprintf(shm, sizeof shm, "shm://sqlshield-bench-%d", (int)getpid());
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (kind == STATION_NATIVE)
        serve_natively(path, (const char *[]){ LOOPBACK, shm });
    child_exec((const char *[]){ "/proc/self/exe", "serve", path, "--listen", LOOPBACK, "--listen", shm,
                                 "--max-connections", "960", kind == STATION_ECALL ? "--ecall" : NULL,
                                 NULL });
}

static ss_status await_urls(struct station *station, struct ss_error *error)
{
    char line[SS_MESSAGE_MAX] = "";

    for (size_t count = 0; count < COUNT_OF(station->urls);) {
        if (!fgets(line, sizeof line, station->output))
            return ss_fail(error, SS_HOST, "a server did not start: %s", line);
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, LISTENING, strlen(LISTENING)) == 0)
            snprintf(station->urls[count++].text, URL_BYTES, "%.*s", URL_BYTES - 1, line + strlen(LISTENING));
    }
    return SS_OK;
}

ss_status station_start(struct station *station, enum station_kind kind, const char *folder,
                        struct ss_error *error)
{
    char path[PATH_MAX];

    if (!format_path(path, "%s/%d.db", folder, (int)kind) ||
        (station->process = child_fork(&station->output)) < 0)
        return disk_fail(error, "start a server in", folder);
    if (station->process == 0)
        become_station(kind, path);
    return await_urls(station, error);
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
