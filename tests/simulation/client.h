/* client.h: a process that reaches the database as a client does, through the ECALLs, and so knows only what
 * the replies say. */
#pragma once

#include "simulation/world.h"

struct client {
    struct process process;
    uint64_t session; /* 0: none */
    /* From the last reply. */
    struct ss_error error;
    uint32_t statement, column_count;
    unsigned row_count;
    int64_t value; /* the first of its last row */
};

ss_status client_open(struct client *client, const struct secret *secret);
ss_status client_sql(struct client *client, const char *sql);
ss_status client_add_key(struct client *client, const struct secret *secret);
ss_status client_close(struct client *client);
/* Harmless on all zeroes, which it leaves behind. */
void client_kill(struct client *client);
