/* sqlcipher.c (a program of its own, linked with SQLCipher): the peer of `sqlshield bench store` and `tpch`.
 *
 *   sqlcipher-peer --version                     prints PRAGMA cipher_version
 *   sqlcipher-peer FILE SIZE CACHE_BYTES         runs speedtest1; prints its seconds and verification hash
 *   sqlcipher-peer --tpch FILE CACHE_BYTES DATA  loads TPC-H's tables from a folder
 *   sqlcipher-peer --tpch FILE CACHE_BYTES       prints a line for each query: its seconds and its answer
 *
 * After a failure it prints the reason instead, and its status is not 0. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/plain_speedtest1.h"
#include "bench/tpch/runner.h"
#include "common/exit_status.h"

/* A raw key spares it the key derivation, which sqlshield's key files do not need either. Debian's build
 * wipes deleted rows by default, and the other engines do not. */
static const char pragmas[] =
    "PRAGMA key = \"x'000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f'\";"
    "PRAGMA secure_delete = OFF";

static int print_version(void)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    bool found = !sqlite3_open(":memory:", &db) &&
                 !sqlite3_prepare_v2(db, "PRAGMA cipher_version", -1, &query, NULL) &&
                 sqlite3_step(query) == SQLITE_ROW;

    puts(found ? (const char *)sqlite3_column_text(query, 0) : "its library is not SQLCipher");
    sqlite3_finalize(query);
    sqlite3_close(db);
    return found ? 0 : EXIT_ERROR;
}

static int run(const struct speedtest1_job *job)
{
    char answer[256];
    double seconds = 0;
    ss_status status = plain_speedtest1(job, pragmas, &seconds, (struct answer){ answer, sizeof answer });

    if (!status)
        printf("%.6f ", seconds);
    puts(answer);
    return exit_status_of(status);
}

static int run_tpch(const struct tpch_job *job)
{
    struct tpch_pass pass;
    struct ss_error error;
    ss_status status = plain_tpch(job, pragmas, job->data ? NULL : &pass, &error);

    if (status)
        puts(error.message);
    for (size_t i = 0; i < TPCH_QUERIES && !status && !job->data; i++)
        printf("%.9f %s\n", pass.seconds[i], pass.answers[i]);
    return exit_status_of(status);
}

int main(int argc, char **argv)
{
    /* As configs/sqlite_options.h has them for the other engines. */
    sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return print_version();
    if ((argc == 4 || argc == 5) && strcmp(argv[1], "--tpch") == 0)
        return run_tpch(&(struct tpch_job){ argv[2], strtoull(argv[3], NULL, 10), argv[4] });
    if (argc == 4)
        return run(
            &(struct speedtest1_job){ argv[1], strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10) });
    puts("Usage: sqlcipher-peer --version | FILE SIZE CACHE_BYTES | --tpch FILE CACHE_BYTES [DATA]");
    return EXIT_USAGE;
}
