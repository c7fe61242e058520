/* connections.c (untrusted): the life of a link, whatever carries it. */
#include "hub/internal.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LINGER_TIME (5 * SECOND)

/* The kernel swaps the pages in one step, so workers may go on looking at them. ThreadSanitizer would take
 * the C library's mmap for a write that races with those looks. */
bool connection_map_rings(struct connection *connection, int memory)
{
    long flags = MAP_FIXED | (memory < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED);

    return syscall(SYS_mmap, connection->rings, sizeof *connection->rings, (long)(PROT_READ | PROT_WRITE),
                   flags, (long)memory, 0L) != -1;
}

/* The lowest, so that workers have few links to look at. New pages keep out whoever had the old ones. */
struct connection *connection_find(struct hub *hub, const struct carrier *carrier)
{
    for (size_t i = 0; i < hub->settings.links; i++) {
        struct connection *connection = &hub->connections[i];

        if (connection->state != CONNECTION_FREE)
            continue;
        *connection = (struct connection){ .watcher = { carrier->notify },
                                           .carrier = carrier,
                                           .words = &hub->board->links[i],
                                           .rings = &hub->board->rings[i] };
        return connection_map_rings(connection, -1) ? connection : NULL;
    }
    return NULL;
}

void connection_open(struct hub *hub, struct connection *connection, const char peer[PEER_BYTES])
{
    size_t index = (size_t)(connection - hub->connections);
    struct link_words *words = connection->words;

    connection->state = CONNECTION_OPEN;
    hub->counts.accepted++;
    hub->counts.connections[connection->carrier->kind]++;
    if (hub->board->link_count <= index)
        hub->board->link_count = index + 1;
    words->kind = connection->carrier->kind;
    memcpy(words->peer, peer, PEER_BYTES);
    words->haul.is_ordered = words->haul.is_awaited = 0;
    words->called = 1;
    words->opened++;
}

void connection_abandon(struct hub *hub, struct connection *connection)
{
    if (connection->state != CONNECTION_OPEN && connection->state != CONNECTION_LINGERING)
        return;
    connection->carrier->close(hub, connection);
    connection->words->hung_up = connection->words->opened;
    connection->state = CONNECTION_ABANDONED;
}

/* A payload leaves in the same round as its reply. Whatever moves earns another round at once: a haul that
 * has filled or emptied a ring has no worker inside to see to that. */
static bool move_bytes(struct hub *hub, struct connection *connection)
{
    bool is_open = connection->state == CONNECTION_OPEN,
         hauled = is_open && haul_advance(hub, connection, true);
    bool moved = !connection->is_over && connection->carrier->advance(hub, connection);

    hauled |= is_open && haul_advance(hub, connection, false);
    hub->has_hauled |= hauled || (moved && connection->words->haul.is_ordered);
    return moved || hauled;
}

bool connection_advance(struct hub *hub, struct connection *connection)
{
    bool is_finished = connection->words->finished == connection->words->opened, moved = false;

    if (is_finished && connection->state == CONNECTION_OPEN) {
        connection->state = CONNECTION_LINGERING;
        connection->linger_end = hub->now + LINGER_TIME;
    }
    if (connection->state != CONNECTION_ABANDONED && !connection->is_over)
        moved = move_bytes(hub, connection);
    if (connection->is_over || (is_finished && hub->now >= connection->linger_end))
        connection_abandon(hub, connection);
    if (is_finished && connection->state == CONNECTION_ABANDONED) {
        connection_map_rings(connection, -1); /* gives the memory back */
        connection->state = CONNECTION_FREE;
        hub->counts.connections[connection->carrier->kind]--;
    }
    return moved;
}
