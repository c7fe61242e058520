#include "fuzz/support/hauler.h"

#include "hub/internal.h"

bool haul_on(struct board *board, size_t link, size_t *hauled)
{
    static const struct carrier nearby = { .kind = LINK_SHM };
    static struct hub hub;
    struct connection connection = {
        .carrier = &nearby, .words = &board->links[link], .rings = &board->rings[link], .hauled = *hauled
    };
    bool has_moved = haul_advance(&hub, &connection, true);

    has_moved |= haul_advance(&hub, &connection, false);
    *hauled = connection.hauled;
    return has_moved;
}
