/* sqlcipher.h (untrusted): runs the SQLCipher peer, src/bench/peer/sqlcipher.c. It is another program, so
 * that sqlshield never links SQLCipher. */
#pragma once

#include "bench/plain_speedtest1.h"
#include "bench/tpch/runner.h"

struct sqlcipher {
    const char *program; /* NULL where there is no peer */
    char version[16];
};

/* Fills in the version, and fails unless it is 4 or later. */
ss_status sqlcipher_probe(struct sqlcipher *peer, struct ss_error *error);
ss_status sqlcipher_speedtest1(const struct sqlcipher *peer, const struct speedtest1_job *job,
                               double *seconds, struct answer answer, struct ss_error *error);
/* As plain_tpch. */
ss_status sqlcipher_tpch(const struct sqlcipher *peer, const struct tpch_job *job, struct tpch_pass *pass,
                         struct ss_error *error);
