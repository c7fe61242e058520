/* trials.h (untrusted): the work of the store suite's contests. Each run times itself. */
#pragma once

#include "bench/store/contest.h"

#define ROWS_A_MIB KIB

/* `work` inserts, each a transaction of its own, and the close. */
ss_status run_commits(struct trial *trial, struct ss_error *error);
/* `work` is speedtest1's --size. */
ss_status run_speedtest1(struct trial *trial, struct ss_error *error);
/* Makes a database of at least `data_bytes`. */
ss_status load_rows(struct trial *trial, struct ss_error *error);
/* `work` times: opens that database, reads one row, and closes it. */
ss_status run_opens(struct trial *trial, struct ss_error *error);
/* Scans that database until it has read `work` rows. Before each scan, the engine's cache is emptied. */
ss_status run_scans(struct trial *trial, struct ss_error *error);
/* Loads `work` rows with an index, deletes a third of them, and times VACUUM and the close. */
ss_status run_vacuum(struct trial *trial, struct ss_error *error);
