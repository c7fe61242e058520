/* shm.c (untrusted): a client's end of shm://. While a worker watches the rings, no byte needs the kernel. */
#include "link/internal.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "link/shm_socket.h"

/* They cost about what sleeping and being woken would. They are counted and not timed, because among many
 * clients one yield lasts until all the others have had their turn. */
enum {
    YIELDS_MAX = 100
};

struct shm_link {
    struct link_base base;
    int socket;
    struct ring_pair *rings;
    struct ring_end requests, replies;
    bool is_hung_up;
    bool has_rung; /* since it last slept, and at a sleeping server */
};

static void ring(struct shm_link *shm)
{
    shm->is_hung_up |= !doorbell_ring(shm->socket);
}

static void announce_work(struct shm_link *shm)
{
    shm->has_rung = shm->rings->server_sleeps == POSTURE_SLEEPING;
    if (shm->has_rung)
        ring(shm);
}

static bool is_broken(const struct shm_link *shm)
{
    return shm->requests.broken || shm->replies.broken;
}

static ss_status health(const struct shm_link *shm, struct ss_error *error)
{
    if (is_broken(shm))
        return link_lost(&shm->base, EPROTO, error);
    return shm->is_hung_up ? link_lost(&shm->base, EPIPE, error) : SS_OK;
}

static ss_status shm_send(struct link *link, const void *bytes, size_t size, size_t *sent,
                          struct ss_error *error)
{
    struct shm_link *shm = (struct shm_link *)link;

    *sent = shm->is_hung_up ? 0 : link_copy_to(&shm->requests, bytes, size);
    if (*sent == 0)
        return health(shm, error);
    announce_work(shm);
    return SS_OK;
}

static ss_status shm_receive(struct link *link, void *bytes, size_t capacity, size_t *received,
                             struct ss_error *error)
{
    struct shm_link *shm = (struct shm_link *)link;
    uint64_t before = shm->replies.position;

    *received = link_copy_from(&shm->replies, bytes, capacity);
    if (*received == 0)
        return health(shm, error);
    if (shm->rings->replies.written - before > RING_BYTES / 2) /* a reply may be waiting for this room */
        announce_work(shm);
    return SS_OK;
}

static bool has_come(struct shm_link *shm, unsigned events)
{
    return (events & LINK_READABLE && ring_readable(&shm->replies).size > 0) ||
           (events & LINK_WRITABLE && ring_writable(&shm->requests).size > 0) || shm->is_hung_up ||
           is_broken(shm);
}

static bool comes_soon(struct shm_link *shm, unsigned events)
{
    for (unsigned yields = 0; !has_come(shm, events); yields++) {
        if (shm->rings->server_sleeps == POSTURE_SLEEPING || yields == YIELDS_MAX)
            return false;
        sched_yield();
    }
    return true;
}

static void shm_wait(struct link *link, unsigned events, int milliseconds)
{
    struct shm_link *shm = (struct shm_link *)link;
    struct pollfd doorbell = { .fd = shm->socket, .events = POLLIN };

    if (milliseconds != 0 && comes_soon(shm, events))
        return;
    shm->rings->client_sleeps = events;
    if (!has_come(shm, events)) {
        if (shm->rings->server_sleeps != POSTURE_WATCHING && !shm->has_rung && milliseconds != 0)
            ring(shm);
        shm->has_rung = false;
        link_poll(&shm->base, &doorbell, 1, deadline_after(milliseconds));
    }
    shm->rings->client_sleeps = 0;
    if (doorbell.revents)
        shm->is_hung_up |= !doorbell_answer(shm->socket);
}

static void shm_close(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;

    if (shm->rings)
        munmap(shm->rings, sizeof *shm->rings);
    if (shm->socket >= 0)
        close(shm->socket);
    link_free(&shm->base);
}

/* A Unix socket cannot be polled for room in the server's queue, so this blocks. Returns an errno, or 0. */
static int reach(struct shm_link *shm, uint64_t deadline)
{
    struct sockaddr_un address;
    socklen_t size = shm_address(&shm->base.url, &address);

    do {
        int left = milliseconds_until(deadline);
        struct timeval limit = { left / 1000, left % 1000 * 1000 + 1 };

        if (left >= 0)
            setsockopt(shm->socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
        if (connect(shm->socket, (struct sockaddr *)&address, size) == 0)
            return link_await(shm->socket, POLLIN, deadline) ? 0 : ETIMEDOUT;
    } while (errno == EINTR);
    return errno == EAGAIN ? ETIMEDOUT : errno;
}

static ss_status shm_connect(struct link_base *base, uint64_t deadline, struct ss_error *error)
{
    struct shm_link *shm = (struct shm_link *)base;

    shm->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    int reason = shm->socket < 0 ? errno : reach(shm, deadline);

    if (!reason)
        reason = shm_take_over(shm->socket, &shm->rings);
    if (reason)
        return link_unreachable(base, reason, error);
    shm->requests.ring = &shm->rings->requests;
    shm->replies.ring = &shm->rings->replies;
    return SS_OK;
}

const struct link_type SHM_LINK = {
    sizeof(struct shm_link),
    { .send = shm_send, .receive = shm_receive, .wait = shm_wait, .close = shm_close },
    shm_connect,
};
