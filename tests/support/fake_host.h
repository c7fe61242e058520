/* fake_host.h: the host's OCALLs, with the host's powers in a test's hands. Linked in with --wrap. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SLOT_BYTES = 4096,
    FAKE_MAPPINGS_MAX = 64
};

struct fake_host {
    struct {
        uint8_t *start;
        uint64_t size;
    } mappings[FAKE_MAPPINGS_MAX];
    size_t mapping_count;
    size_t mappings_allowed; /* 0: any number */
    bool lies_to_the_sdk; /* wakes a thread whose lock is still held, and reports a processor with no features
                           */
    /* The first answers in the honest one's place; the others may rewrite the honest answer. */
    void (*on_map)(uint64_t *address);
    void (*on_clock)(int64_t *now);
    void (*on_time_zone)(int64_t *pairs, size_t capacity, size_t *pair_count);
};

extern struct fake_host fake_host;

/* The cold store's slots, as the host sees them; NULL past the last that is mapped. */
uint8_t *cold_slot(size_t slot);
/* One more than the last slot that holds anything. */
size_t cold_slots_written(void);
bool cold_store_contains(const char *text);
