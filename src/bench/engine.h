/* engine.h (untrusted): the things that a benchmark compares, behind one interface. One is open at a time. */
#pragma once

#include <sqlite3.h>

#include "bench/workload/tpch.h"
#include "common/settings.h"

/* After these come the VME's modes, in the order of vme_modes. */
enum {
    ENGINE_NATIVE,
    ENGINE_VANILLA,
    ENGINE_FIRST_MODE,
    ENGINE_COUNT = ENGINE_FIRST_MODE + VME_MODE_COUNT
};

enum {
    ANSWER_MAX = 256
};

struct engine {
    unsigned id;
    sqlite3 *native;
    char answer[ANSWER_MAX]; /* the last step's */
};

const char *engine_name(unsigned id);
/* NULL for the two baselines. */
const struct vme_mode *engine_mode(unsigned id);

ss_status engine_open(struct engine *engine, unsigned id, uint64_t warm_size, struct ss_error *error);
ss_status engine_step(struct engine *engine, enum workload_step step, uint64_t size, struct ss_error *error);
ss_status engine_obey(struct engine *engine, struct tpch_order order, struct answer answer);
void engine_close(struct engine *engine);

/* In place of engine_open: the default mode, on a new file at an absolute path. Every commit is durable
 * before the next statement runs. */
ss_status engine_create_file(struct engine *engine, const char *path, uint64_t warm_size,
                             struct ss_error *error);
/* Ahead of engine_close, which would not tell of a failure. */
ss_status engine_close_file(struct engine *engine, struct ss_error *error);
