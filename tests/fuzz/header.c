/* header.c: a file's header and its key slots, as a holder of the key could forge them. */
#include "fuzz/support/forgery.h"

void set_up_target(void)
{
    forgery_prepare(FORGED_HEADER);
}

void try_input(struct reader input)
{
    forgery_try(input);
}
