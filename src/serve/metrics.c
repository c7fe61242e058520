#include "serve/metrics.h"

#include <inttypes.h>
#include <string.h>

#include "host/about.h"

static void describe(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP sqlshield_%s %s.\n# TYPE sqlshield_%s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

void write_metrics(FILE *out, struct hub *hub)
{
    static const char *const transports[] = { [LINK_TCP] = "tcp", [LINK_SHM] = "shm", [LINK_RDMA] = "rdma" };
    const struct server_counts *server = &hub_board(hub)->counts;
    const struct hub_counts links = hub_counts(hub);
    const struct {
        const char *name, *help;
        uint64_t value;
    } metrics[] = {
        { "connections_accepted_total", "Connections that got a link", links.accepted },
        { "connections_turned_away_total", "Connections closed for want of a link", links.turned_away },
        { "received_bytes_total", "Bytes received over tcp and rdma", links.bytes_received },
        { "sent_bytes_total", "Bytes sent over tcp and rdma", links.bytes_sent },
        { "sessions", "Sessions now", server->sessions },
        { "requests_total", "Requests", server->requests },
        { "failed_logins_total", "Logins that were refused", server->failed_logins },
        { "refusals_total", "Requests and sessions refused for being past a limit", server->refusals },
        { "worker_entries_total", "Times that a worker was sent into the enclave", links.shifts },
        { "ecalls_total", "Calls into the enclave", server->ecalls },
        { "ocalls_total", "Calls out of the enclave", server->ocalls },
    };

    describe(out, "build_info", "The version and the back end");
    fprintf(out, "sqlshield_build_info{version=\"%s\",backend=\"%s\"} 1\n", SQLSHIELD_VERSION,
            backend_name());
    describe(out, "connections", "Connections now");
    for (size_t i = 0; i < COUNT_OF(transports); i++)
        fprintf(out, "sqlshield_connections{transport=\"%s\"} %" PRIu64 "\n", transports[i],
                links.connections[i]);
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        describe(out, metrics[i].name, metrics[i].help);
        fprintf(out, "sqlshield_%s %" PRIu64 "\n", metrics[i].name, metrics[i].value);
    }
}
