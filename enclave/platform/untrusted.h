/* untrusted.h (trusted): every use of the host's memory and clock. Nothing that comes back is believed
 * further than its comment says. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False unless the range is the host's. Both sides should be 8-byte aligned: the SGX runtime otherwise
 * fences every byte. */
bool copy_in(void *to, const void *untrusted_from, size_t size);
bool copy_out(void *untrusted_to, const void *from, size_t size);

/* A page-aligned range of the host's, or NULL. */
uint8_t *host_map(uint64_t size);
void host_unmap(uint8_t *untrusted_start, uint64_t size);

/* Milliseconds since 1970: any time from then to the year 9999 that the host likes. */
int64_t host_clock(void);
void host_sleep(uint32_t microseconds);
/* The local offset from UTC at a Unix time, in seconds: less than a day either way. */
int64_t host_utc_offset(int64_t time);

struct transitions {
    uint64_t ecalls;
    uint64_t ocalls;
    uint64_t bytes_in, bytes_out; /* from and to the host's memory and files */
};

void count_ecall(void);
void count_ocall(void);
void count_bytes(size_t in, size_t out);
struct transitions transitions(void);
