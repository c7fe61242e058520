/* micro.c: the STANlite paper's microbenchmark. Each select reads the whole table to choose one row. */
#include <stdio.h>
#include <string.h>

#include "bench/workload/workload.h"

enum {
    ROWS_A_SYNC = 256,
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

uint64_t micro_row_count(uint64_t database_bytes)
{
    return database_bytes / PAGE_BYTES * ROWS_A_PAGE;
}

void micro_row_body(uint64_t id, char body[MICRO_ROW_BYTES])
{
    for (size_t i = 0; i < MICRO_ROW_BYTES; i += sizeof id) {
        uint64_t letters = (next_random(&id) & 0x0f0f0f0f0f0f0f0f) + 0x6161616161616161; /* a to p */

        memcpy(body + i, &letters, sizeof letters);
    }
}

void micro_load_through(struct port *port, uint64_t database_bytes)
{
    char body[MICRO_ROW_BYTES + 1] = "";

    port_ask(port, "CREATE TABLE stest(id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, body CHAR)");
    SEND_BARE(port, "BEGIN");
    for (uint64_t id = 1; id <= micro_row_count(database_bytes) && !port->error.status; id++) {
        micro_row_body(id, body);
        SEND(port, NULL, "INSERT INTO stest(body) VALUES (?1)", words(body));
        if (id % ROWS_A_SYNC == 0)
            port_sync(port);
    }
    port_ask(port, "COMMIT");
}

ss_status micro_load(sqlite3 *db, uint64_t database_bytes, struct answer answer)
{
    struct direct_port direct;

    direct_port_open(&direct, db);
    micro_load_through(&direct.port, database_bytes);
    direct.port.close(&direct.port);
    snprintf(answer.text, answer.capacity, "%s", direct.port.error.message);
    return direct.port.error.status;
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
        code = sqlite3_exec(db, MICRO_SELECT, add_to_digest, &digest, NULL);
    sqlite3_create_function(db, "random", 0, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    snprintf(answer.text, answer.capacity, "%016llx", (unsigned long long)digest);
    return code;
}
