#include "hub/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/thread.h"

enum {
    FILES_A_LINK = 2, /* over rdma */
    OTHER_FILES = 256
};

static void raise_limit(int resource, rlim_t wanted)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        setrlimit(resource, &limit);
    }
}

bool hub_watch(struct hub *hub, int file, uint32_t events, struct watcher *watcher)
{
    return epoll_ctl(hub->epoll, EPOLL_CTL_ADD, file, &(struct epoll_event){ events, { .ptr = watcher } }) ==
           0;
}

void hub_unwatch(struct hub *hub, int file)
{
    epoll_ctl(hub->epoll, EPOLL_CTL_DEL, file, NULL);
}

/* Only the pages that connections touch take memory. */
static bool equip(struct hub *hub)
{
    void *board = mmap(NULL, sizeof *hub->board, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (board == MAP_FAILED)
        return false;
    madvise(board, sizeof *hub->board, MADV_NOHUGEPAGE);
    hub->board = board;
    hub->board->now = clock_now() / MILLISECOND;
    hub->epoll = epoll_create1(EPOLL_CLOEXEC);
    hub->alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    /* Each write is an edge, so nobody has to read it. */
    return hub->epoll >= 0 && hub->alarm >= 0 && hub_watch(hub, hub->alarm, EPOLLIN | EPOLLET, NULL);
}

ss_status hub_create(const struct hub_settings *settings, struct hub **hub, struct ss_error *error)
{
    *hub = NULL;
    if (settings->workers < 1 || settings->workers > WORKERS_MAX || settings->links < 1 ||
        settings->links > LINKS_MAX)
        return ss_fail(error, SS_INVALID, "a server has 1 to %d workers and 1 to %d links", WORKERS_MAX,
                       LINKS_MAX);

    struct hub *created = calloc(1, sizeof *created);
    if (!created)
        return ss_fail(error, SS_NOMEM, "out of memory");
    created->settings = *settings;
    created->epoll = created->alarm = -1;
    created->pause_end = NEVER;
    sem_init(&created->crew.orders, 0, 0);
    sem_init(&created->crew.settle_orders, 0, 0);
    raise_limit(RLIMIT_NOFILE, FILES_A_LINK * settings->links + OTHER_FILES);
    if (!equip(created)) {
        ss_fail(error, SS_HOST, "cannot set up the server: %s. Check `ulimit -a`", strerror(errno));
        hub_destroy(created);
        return SS_HOST;
    }
    *hub = created;
    return SS_OK;
}

struct board *hub_board(struct hub *hub)
{
    return hub->board;
}

ss_status hub_listen(struct hub *hub, struct url *url, struct ss_error *error)
{
    static const struct carrier *const carriers[] = {
        [LINK_TCP] = &TCP_CARRIER, [LINK_SHM] = &SHM_CARRIER, [LINK_RDMA] = &RDMA_CARRIER
    };

    if (url->kind == LINK_RDMA)
        raise_limit(RLIMIT_MEMLOCK, RLIM_INFINITY);
    return carriers[url->kind]->listen(hub, url, error);
}

ss_status hub_start(struct hub *hub, struct hub_engine *engine, struct ss_error *error)
{
    hub->engine = engine;

    ss_status status = crew_start(hub, error);

    if (!status)
        status = thread_start(&hub->pump, "pump", pump_run, hub, error);
    hub->has_pump = !status;
    if (status)
        crew_dismiss(&hub->crew);
    return status;
}

void hub_stop(struct hub *hub)
{
    if (hub->has_pump) {
        hub->is_asked_to_stop = true;
        pump_wake(hub);
        pthread_join(hub->pump, NULL);
        hub->has_pump = false;
    }
    listeners_close(hub, NULL);
    crew_dismiss(&hub->crew);
}

void hub_destroy(struct hub *hub)
{
    if (!hub)
        return;
    hub_stop(hub);
    if (hub->epoll >= 0)
        close(hub->epoll);
    if (hub->alarm >= 0)
        close(hub->alarm);
    if (hub->board)
        munmap(hub->board, sizeof *hub->board);
    sem_destroy(&hub->crew.orders);
    sem_destroy(&hub->crew.settle_orders);
    free(hub);
}

struct hub_counts hub_counts(struct hub *hub)
{
    struct hub_counts counts = { .accepted = hub->counts.accepted,
                                 .turned_away = hub->counts.turned_away,
                                 .bytes_received = hub->counts.bytes_received,
                                 .bytes_sent = hub->counts.bytes_sent,
                                 .shifts = hub->counts.shifts };

    for (size_t kind = 0; kind < COUNT_OF(counts.connections); kind++)
        counts.connections[kind] = hub->counts.connections[kind];
    return counts;
}
