/* feeder.h (untrusted): takes rows of values to the database in batches, one running while the next fills. */
#pragma once

#include "tabular/destination.h"
#include "tabular/rejects.h"
#include "tabular/sender.h"

enum {
    BATCH_EXECUTIONS = 4096
};

struct batch {
    struct statement *insert;
    size_t count;
    uint64_t lines[BATCH_EXECUTIONS];
    struct text_list raw; /* kept only if it may be needed for the rejects */
};

struct feeder {
    const struct destination *destination;
    const char *file;        /* set for each sheet, */
    struct rejects *rejects; /* and this if its bad rows are skipped */
    uint64_t loaded;
    struct sender sender;
    struct batch batches[2], *filling, *running;
    /* The rows that wait to make up one INSERT of several. */
    size_t held_rows;
    struct value *held;
    struct writer held_text;
};

/* Failures are the import's. Close it only after a success. */
ss_status feeder_open(struct feeder *feeder, const struct destination *destination);
ss_status feeder_add(struct feeder *feeder, const struct value *values, const struct record *record);
/* For a row that has no values. Those before it go first, so that faults come in the file's order. */
ss_status feeder_refuse(struct feeder *feeder, const struct record *record, const char *cause);
ss_status feeder_flush(struct feeder *feeder);
void feeder_close(struct feeder *feeder);
