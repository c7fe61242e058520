/* hauler.h: the hub's own hauling on one link, for a target that cannot include the hub beside the enclave.
 */
#pragma once

#include "common/board.h"

/* `*hauled` starts at 0 and is kept between calls. True if anything moved. */
bool haul_on(struct board *board, size_t link, size_t *hauled);
