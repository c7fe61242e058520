/* bare_gcm.h (untrusted): the least that unsealing can cost. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Decrypts and verifies that many bytes of 4 KiB pages with AES-256-GCM: one page over and over, so that it
 * stays in the processor's cache, with no copy and no map. */
bool bare_gcm_open(uint64_t bytes);
