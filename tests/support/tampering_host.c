/* tampering_host.c: makes the real program's host flip a bit of one cold slot whenever SQL asks for the time.
 * TAMPER_SLOT names the slot. */
#include <stdlib.h>

#include "support/fake_host.h"

static void flip_a_bit(int64_t *now)
{
    const char *slot = getenv("TAMPER_SLOT");

    (void)now;
    if (slot)
        cold_slot(strtoul(slot, NULL, 10))[100] ^= 1;
}

__attribute__((constructor)) static void take_over_the_clock(void)
{
    fake_host.on_clock = flip_a_bit;
}
