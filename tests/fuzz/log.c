/* log.c: the log's records and patches, as a holder of the key could forge them. */
#include "fuzz/support/forgery.h"

void set_up_target(void)
{
    forgery_prepare(FORGED_LOG);
}

void try_input(struct reader input)
{
    forgery_try(input);
}
