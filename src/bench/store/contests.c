/* contests.c (untrusted): what the store suite compares, at which sizes, and against which targets. */
#include "bench/store/trials.h"

#define SIZE_CONTEST(full_rows, quick_rows)                                                                  \
    {                                                                                                        \
        .part = "size",                                                                                      \
        .summary = "the file after VACUUM, of a table and an index that lost a third of their rows",         \
        .work = { full_rows, quick_rows }, .disk_bytes = { 1 * GIB, 32 * MIB }, .compares_sizes = true,      \
        .run = run_vacuum, .contenders = { { .kind = CONTENDER_NATIVE }, { .kind = CONTENDER_SQLSHIELD } },  \
        .target = { "at most 5% and 64 KiB larger than native", .subject = 1, .rival = 0, .ratio = 1.05,     \
                    .slack_bytes = 64 * KIB },                                                               \
    }

const struct contest contests[] = {
    {
        .part = "commits",
        .summary = "inserts of one row, each a transaction of its own",
        .unit = "commits",
        .work = { 1000, 10 },
        .disk_bytes = { 64 * MIB, 32 * MIB },
        .run = run_commits,
        .contenders = { { .kind = CONTENDER_NATIVE,
                          .variant = "journal, FULL",
                          .pragmas = "PRAGMA synchronous = FULL" },
                        { .kind = CONTENDER_NATIVE,
                          .variant = "WAL, FULL",
                          .pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL" },
                        { .kind = CONTENDER_SQLSHIELD, .variant = "FULL" },
                        { .kind = CONTENDER_SQLSHIELD,
                          .variant = "NORMAL",
                          .pragmas = "PRAGMA synchronous = NORMAL" } },
        .target = { "FULL takes at most the time of native with its journal", .subject = 2, .rival = 0,
                    .ratio = 1 },
    },
    {
        .part = "speedtest1",
        .summary = "SQLite's own speedtest1 on a new file, with equal caches",
        .work = { 400, 4 },
        .warm_size = { 13 * MIB + 512 * KIB, 256 * KIB },
        .disk_bytes = { 1 * GIB, 32 * MIB },
        .run = run_speedtest1,
        .contenders = { { .kind = CONTENDER_NATIVE },
                        { .kind = CONTENDER_SQLCIPHER },
                        { .kind = CONTENDER_SQLSHIELD } },
        .target = { "at most half of SQLCipher's time", .subject = 2, .rival = 1, .ratio = 0.5 },
    },
    {
        .part = "open",
        .summary = "opening a database, reading one row and closing it",
        .unit = "opens",
        .work = { 1000, 10 },
        .disk_bytes = { 11 * GIB, 64 * MIB },
        .load = load_rows,
        .run = run_opens,
        .contenders = { { .kind = CONTENDER_NATIVE, .variant = "small", .data_bytes = { 10 * MIB, 1 * MIB } },
                        { .kind = CONTENDER_SQLSHIELD,
                          .variant = "small",
                          .data_bytes = { 10 * MIB, 1 * MIB } },
                        { .kind = CONTENDER_SQLSHIELD,
                          .variant = "large",
                          .data_bytes = { 10 * GIB, 12 * MIB } } },
        .target = { "the large one takes at most twice the small one's time", .subject = 2, .rival = 1,
                    .ratio = 2 },
    },
    {
        .part = "scan",
        .summary = "as many rows of a table, and of one ten times its size, with the engine's cache purged",
        .unit = "rows",
        .work = { 2000 * ROWS_A_MIB, 10 * ROWS_A_MIB },
        .warm_size = { 16 * MIB, 256 * KIB },
        .disk_bytes = { 3 * GIB, 64 * MIB },
        .load = load_rows,
        .run = run_scans,
        .contenders = { { .kind = CONTENDER_NATIVE,
                          .variant = "small",
                          .data_bytes = { 200 * MIB, 1 * MIB } },
                        { .kind = CONTENDER_SQLSHIELD,
                          .variant = "small",
                          .data_bytes = { 200 * MIB, 1 * MIB } },
                        { .kind = CONTENDER_SQLSHIELD,
                          .variant = "large",
                          .data_bytes = { 2000 * MIB, 10 * MIB } } },
        .target = { "a row of the large one takes at most 15% longer", .subject = 2, .rival = 1,
                    .ratio = 1.15 },
        .memory_target = { "the large one takes at most 5% more trusted memory", .subject = 2, .rival = 1,
                           .ratio = 1.05 },
    },
    SIZE_CONTEST(10, 10),
    SIZE_CONTEST(10000, 1000),
    SIZE_CONTEST(700000, 20000),
    { 0 },
};
