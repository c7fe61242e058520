/* epc_model_pager.h (untrusted): which pages of the EPC model's arena are resident. Replacement is second
 * chance, as in Intel's Linux driver. A process cannot read accessed bits, so a resident page is protected
 * when its bit is cleared, and the next touch sets it. A page that is not resident lies sealed in its own
 * place. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EPC_ARENA_BYTES (UINT64_C(64) << 30)

enum epc_touch {
    EPC_TOUCH_STRAY,    /* the model did not cause this fault */
    EPC_TOUCH_RESIDENT, /* hardware would have set the accessed bit, at no cost */
    EPC_TOUCH_FAULT,    /* one page was evicted and one loaded */
};

/* Returns the arena, or NULL. The cipher must have been started, and epc_pager_empty must follow. */
uint8_t *epc_pager_start(void);
/* Forgets all but the arena's first `kept_bytes`, evicts those, and sets the cap. */
void epc_pager_empty(size_t kept_bytes, uint64_t resident_bytes);
/* Touches of the arena's first `bytes` are no longer stray. */
void epc_pager_extend(size_t bytes);
/* Makes the address accessible. For a fault, sets the nanoseconds that sealing and unsealing took. */
enum epc_touch epc_pager_touch(const void *address, uint64_t *cipher_time);

/* mprotect, for callers that cannot go on without it. */
void epc_protect(void *start, size_t bytes, int protection);
/* Safe in a signal handler. */
_Noreturn void epc_give_up(const char *message);
