#include "bench/oltp/venue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/oltp/ports.h"
#include "bench/scratch.h"
#include "bench/server/plain.h"
#include "host/disk.h"

static bool is_local(const struct venue_plan *plan)
{
    return plan->transport == oltp_transports[0];
}

ss_status venue_check_address(const char *transport, const char *rdma_address, struct ss_error *error)
{
    if ((strcmp(transport, "rdma") == 0) != (rdma_address != NULL))
        return ss_fail(
            error, SS_INVALID,
            "--transport rdma and --address go together: give an address of the RDMA device's interface");
    return SS_OK;
}

static ss_status start_server(struct venue *venue, struct ss_error *error)
{
    const struct venue_plan *plan = &venue->plan;
    struct station_plan server = { .path = venue->path, .is_native = plan->engine == ENGINE_NATIVE };
    struct url_text url = station_url(plan->transport, plan->rdma_address);
    char mode[32], warm_size[48];

    snprintf(mode, sizeof mode, "--vme-mode=%s", engine_name(plan->engine));
    snprintf(warm_size, sizeof warm_size, "--warm-size=%" PRIu64, plan->warm_size);
    server.flags[0] = mode;
    server.flags[1] = warm_size;
    server.urls[0] = url.text;
    return station_start(&venue->station, &server, error);
}

/* It fails rather than take a schema that is there. */
ss_status venue_enter(struct venue *venue, const struct venue_plan *plan, struct ss_error *error)
{
    *venue = (struct venue){ .plan = *plan };
    if (plan->engine == OLTP_POSTGRES) {
        venue->has_schema = !postgres_create_schema(error);
        return error->status;
    }
    if (!format_path(venue->folder, "%s/XXXXXX", plan->folder) || !mkdtemp(venue->folder) ||
        !format_path(venue->path, "%s/bench.db", venue->folder)) {
        venue->folder[0] = '\0';
        return disk_fail(error, "make a folder in", plan->folder);
    }
    return is_local(plan) ? SS_OK : start_server(venue, error);
}

static ss_status open_port(struct venue *venue, struct port **port, struct ss_error *error)
{
    const struct venue_plan *plan = &venue->plan;
    const struct client_options own = { .vme_mode = engine_mode(plan->engine),
                                        .warm_size = plan->warm_size,
                                        .creates = true };
    const char *url = venue->station.urls[0].text;
    struct client *client = NULL;
    ss_status status = SS_OK;

    if (plan->engine == ENGINE_NATIVE && is_local(plan))
        return file_port_open(venue->path, port, error);
    if (plan->engine == ENGINE_NATIVE)
        status = plain_client_open(url, &client, error);
    else if (is_local(plan))
        status = client_open(venue->path, &own, &client, error);
    else
        status = client_open(url, &(struct client_options){ 0 }, &client, error);
    return status ? status : client_port_open(client, port, error);
}

ss_status venue_connect(struct venue *venue, struct port **port, struct ss_error *error)
{
    const struct venue_plan *plan = &venue->plan;

    if (plan->engine == OLTP_POSTGRES)
        return postgres_port_open(plan->is_durable, venue->postgres_version, port, error);
    if (open_port(venue, port, error))
        return error->status;
    if (plan->engine != ENGINE_NATIVE)
        port_ask(*port, "PRAGMA busy_timeout = 600000");
    port_ask(*port, plan->is_durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    return SS_OK;
}

void venue_leave(struct venue *venue)
{
    station_stop(&venue->station);
    if (venue->folder[0])
        remove_folder(venue->folder);
    if (venue->has_schema)
        postgres_drop_schema();
}

uint64_t settle_native_file(struct port *port)
{
    port_ask(port, "PRAGMA wal_checkpoint(TRUNCATE)");
    return (uint64_t)port_ask(port, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        .numbers[0];
}
