/* micro.c: the STANlite paper's microbenchmark. Each select reads the whole table to choose one row. */
#include <stdio.h>

#include "bench/workload/workload.h"

enum {
    ROW_BYTES = 1024,
    ROWS_A_PAGE = 3,
    PAGE_BYTES = 4096
};

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state ^ *state >> 32;
}

/* Seeded, so that every engine chooses the same rows and can be checked against native. */
static void seeded_random(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int64(context, (sqlite3_int64)next_random(sqlite3_user_data(context)));
}

int micro_load(sqlite3 *db, uint64_t database_bytes)
{
    sqlite3_stmt *insert = NULL;
    uint64_t state = 1, body[ROW_BYTES / sizeof(uint64_t)];
    int code = sqlite3_exec(
        db, "CREATE TABLE stest(id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, body CHAR); BEGIN", NULL, NULL,
        NULL);

    if (!code)
        code = sqlite3_prepare_v2(db, "INSERT INTO stest(body) VALUES (?)", -1, &insert, NULL);
    for (uint64_t row = 0; row < database_bytes / PAGE_BYTES * ROWS_A_PAGE && !code; row++) {
        for (size_t i = 0; i < COUNT_OF(body); i++)
            body[i] = (next_random(&state) & 0x0f0f0f0f0f0f0f0f) + 0x6161616161616161; /* letters a to p */
        sqlite3_bind_text(insert, 1, (const char *)body, ROW_BYTES, SQLITE_STATIC);
        sqlite3_step(insert);
        code = sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return code ? code : sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
}

static int add_to_digest(void *context, int count, char **values, char **names)
{
    uint64_t *digest = context;

    (void)names;
    for (int i = 0; i < count; i++)
        for (const char *byte = values[i]; *byte; byte++)
            *digest = *digest * 31 + (uint8_t)*byte;
    return SQLITE_OK;
}

int micro_select(sqlite3 *db, struct answer answer)
{
    uint64_t state = 2, digest = 0;
    int code = sqlite3_create_function(db, "random", 0, SQLITE_UTF8, &state, seeded_random, NULL, NULL);

    for (int i = 0; i < MICRO_SELECTS && !code; i++)
        code =
            sqlite3_exec(db, "SELECT * FROM stest ORDER BY random() LIMIT 1", add_to_digest, &digest, NULL);
    sqlite3_create_function(db, "random", 0, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    snprintf(answer.text, answer.capacity, "%016llx", (unsigned long long)digest);
    return code;
}
