/* ports.h (untrusted): the ports that the host has beside the direct one. Closing one frees it. */
#pragma once

#include "bench/workload/port.h"
#include "client/client.h"

/* The workloads' tables are in this schema of a PostgreSQL database. */
#define POSTGRES_SCHEMA "sqlshield_bench"

enum {
    PENDING_MAX = 8192 /* statements between two syncs */
};

/* Takes the client over, whatever the result. */
ss_status client_port_open(struct client *client, struct port **port, struct ss_error *error);
ss_status file_port_open(const char *path, struct port **port, struct ss_error *error);
ss_status postgres_port_open(bool is_durable, char version[16], struct port **port, struct ss_error *error);
/* It fails rather than take a schema that is there. */
ss_status postgres_create_schema(struct ss_error *error);
/* Tells of a failure on standard error. */
void postgres_drop_schema(void);
