/* verify.h (trusted): checking every page of one snapshot, a stretch at a time. Damaged pages read as zeroes
 * so that the check can go on, so the database must answer no query but this file's own. */
#pragma once

#include "sql/database.h"

/* All zeroes, and then verification_watch. */
struct verification {
    struct damage_watch watch;
    struct vme_view view;
    uint64_t checked, page_count;
    struct writer damaged; /* a bit for each page, from page 0 */
    /* While the report is written: */
    struct writer *report;
    const char *table;
    uint64_t run_first, run_last;
    uint64_t runs, damaged_count;
};

/* For the database's settings. */
struct damage_watch *verification_watch(struct verification *verification);
ss_status verification_step(struct verification *verification, struct database *database,
                            struct ss_error *error);
/* After the last step. Writes an ITEM_DAMAGE for each run of damaged pages, and fails if anything is wrong.
 * Without the `database` it names no tables. */
ss_status verification_report(struct verification *verification, struct database *database,
                              struct cancel *cancel, struct writer *report, const char **notice,
                              struct ss_error *error);
/* Before the database closes. Harmless on all zeroes, which it leaves behind. */
void verification_end(struct verification *verification);
