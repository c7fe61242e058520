/* tpch.h (untrusted): the tpch suite. In each round every engine answers the 22 queries once, in order. */
#pragma once

#include "bench/output/report.h"
#include "bench/sqlcipher.h"
#include "bench/timing.h"
#include "bench/tpch/runner.h"

#define TPCH_SCALE_MIN 0.01
#define TPCH_SCALE_MAX 1000.0

enum {
    TPCH_SQLCIPHER = ENGINE_COUNT,
    TPCH_POSTGRES,
    TPCH_ENGINES
};

struct tpch_plan {
    bool engines[TPCH_ENGINES];
    unsigned repeats;
    bool is_on_disk;
    double scale;       /* of the data to generate; later, of the data at hand */
    const char *data;   /* a folder of .tbl files; NULL to generate them */
    uint64_t warm_size; /* 0 for 256 MiB for each unit of scale */
    const char *folder;
    struct sqlcipher sqlcipher;
};

struct tpch_outcome {
    uint64_t database_bytes; /* native's */
    char postgres_version[16];
    uint64_t rows[TPCH_QUERIES];
    double seconds[TPCH_ENGINES][TPCH_QUERIES][REPEATS_MAX], faults[TPCH_ENGINES][REPEATS_MAX];
};

ss_status tpch_suite_run(struct tpch_plan *plan, struct report *report, struct ss_error *error);

/* For its parts. */

const char *tpch_engine_name(unsigned engine);
void tpch_report(struct report *report, const struct tpch_plan *plan, const struct tpch_outcome *outcome);

/* Makes the data in the plan's folder if there is none, and sets the scale. */
ss_status tpch_find_data(struct tpch_plan *plan, struct ss_error *error);

struct tpch_turn {
    const struct tpch_plan *plan;
    unsigned engine;
    bool is_first;
    struct tpch_outcome *outcome; /* for all but the seconds and the faults */
    struct tpch_pass pass;
    uint64_t faults; /* of the EPC model */
};

/* Loads a new database each time, since the benchmark image holds only one. */
ss_status tpch_turn_in_memory(struct tpch_turn *turn, struct ss_error *error);
/* Loads at the first turn. Each opens the database anew. */
ss_status tpch_turn_on_disk(struct tpch_turn *turn, struct ss_error *error);
