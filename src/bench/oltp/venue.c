#include "bench/oltp/venue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/oltp/ports.h"
#include "bench/scratch.h"
#include "bench/server/plain.h"
#include "host/disk.h"

static ss_status on_postgres(struct venue *venue, const char *sql, struct ss_error *error)
{
    struct port *port = NULL;

    if (venue_connect(venue, &port, error) || !port)
        return error->status;
    port_ask(port, sql);
    *error = port->error;
    port->close(port);
    return error->status;
}

static ss_status start_server(struct venue *venue, struct ss_error *error)
{
    const struct oltp_trial *trial = venue->trial;
    struct station_plan plan = { .path = venue->path, .is_native = trial->engine == ENGINE_NATIVE };
    char mode[32], warm_size[48], rdma[URL_BYTES];

    snprintf(mode, sizeof mode, "--vme-mode=%s", engine_name(trial->engine));
    snprintf(warm_size, sizeof warm_size, "--warm-size=%" PRIu64, trial->warm_size);
    plan.flags[0] = mode;
    plan.flags[1] = warm_size;
    plan.urls[0] = strcmp(trial->plan->transport, "shm") == 0 ? STATION_SHM : STATION_TCP;
    if (trial->plan->rdma_address) {
        snprintf(rdma, sizeof rdma,
                 strchr(trial->plan->rdma_address, ':') ? "rdma://[%.250s]:0" : "rdma://%.250s:0",
                 trial->plan->rdma_address);
        plan.urls[0] = rdma;
    }
    return station_start(&venue->station, &plan, error);
}

/* It fails rather than take a schema that is there. */
ss_status venue_enter(struct venue *venue, struct oltp_trial *trial, struct ss_error *error)
{
    *venue = (struct venue){ .trial = trial };
    if (trial->engine == OLTP_POSTGRES) {
        venue->has_schema = !on_postgres(venue, "CREATE SCHEMA " POSTGRES_SCHEMA, error);
        return error->status;
    }
    if (!format_path(venue->folder, "%s/XXXXXX", trial->plan->folder) || !mkdtemp(venue->folder) ||
        !format_path(venue->path, "%s/bench.db", venue->folder)) {
        venue->folder[0] = '\0';
        return disk_fail(error, "make a folder in", trial->plan->folder);
    }
    return oltp_is_local(trial->plan) ? SS_OK : start_server(venue, error);
}

static ss_status open_port(struct venue *venue, struct port **port, struct ss_error *error)
{
    const struct oltp_trial *trial = venue->trial;
    const struct client_options own = { .vme_mode = engine_mode(trial->engine),
                                        .warm_size = trial->warm_size,
                                        .creates = true };
    const char *url = venue->station.urls[0].text;
    struct client *client = NULL;
    ss_status status = SS_OK;

    if (trial->engine == ENGINE_NATIVE && oltp_is_local(trial->plan))
        return file_port_open(venue->path, port, error);
    if (trial->engine == ENGINE_NATIVE)
        status = plain_client_open(url, &client, error);
    else if (oltp_is_local(trial->plan))
        status = client_open(venue->path, &own, &client, error);
    else
        status = client_open(url, &(struct client_options){ 0 }, &client, error);
    return status ? status : client_port_open(client, port, error);
}

ss_status venue_connect(struct venue *venue, struct port **port, struct ss_error *error)
{
    struct oltp_trial *trial = venue->trial;

    if (trial->engine == OLTP_POSTGRES)
        return postgres_port_open(trial->plan->is_durable, trial->postgres_version, port, error);
    if (open_port(venue, port, error))
        return error->status;
    if (trial->engine != ENGINE_NATIVE)
        port_ask(*port, "PRAGMA busy_timeout = 600000");
    port_ask(*port, trial->plan->is_durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    return SS_OK;
}

void venue_leave(struct venue *venue)
{
    struct ss_error error;

    station_stop(&venue->station);
    if (venue->folder[0])
        remove_folder(venue->folder);
    if (venue->has_schema && on_postgres(venue, "DROP SCHEMA " POSTGRES_SCHEMA " CASCADE", &error))
        fprintf(stderr, "sqlshield bench: the schema " POSTGRES_SCHEMA " is left: %s\n", error.message);
}
