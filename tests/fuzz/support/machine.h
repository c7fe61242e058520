/* machine.h: the simulated host of tests/simulation, put back as it was before each input. */
#pragma once

#include "fuzz/support/fuzz.h"
#include "simulation/host.h"
#include "sql/database.h"

#define DATABASE "/data"
#define LOG "/data-log"

struct machine_state {
    struct image database, log;
    struct fake_anchor anchor;
};

extern const struct secret machine_key;

/* Starts the enclave, and makes an empty database. */
void machine_start(void);
void machine_save(struct machine_state *state);
void machine_restore(const struct machine_state *state);
/* Whatever the input did, it has left no handle and no trusted memory in use, and misused no call. */
void machine_require_tidy(void);

ss_status machine_open(struct database *database, enum purpose purpose, struct database_settings settings);
