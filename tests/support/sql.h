/* sql.h: short ways to use the client in a test. */
#pragma once

#include "client/client.h"
#include "support/testing.h"

enum {
    TEST_HEAP_SIZE = 32 << 20
};

struct client *open_client(const struct vme_mode *mode, uint64_t warm_size);
struct statement *prepare(struct client *client, const char *sql);
/* The first value of the first row. */
int64_t query_number(struct client *client, const char *sql);
int64_t query_stat(struct client *client, const char *name);
