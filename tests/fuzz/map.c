/* map.c: the map's nodes, the free list and the annex, as a holder of the key could forge them. */
#include "fuzz/support/forgery.h"

void set_up_target(void)
{
    forgery_prepare(FORGED_SLOTS);
}

void try_input(struct reader input)
{
    forgery_try(input);
}
