#include "serve/server.h"

#include <malloc.h>
#include <openssl/rand.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "channel/known_servers.h"
#include "common/exit_status.h"
#include "console/report.h"
#include "host/disk.h"
#include "host/process.h"
#include "host/thread.h"
#include "link/network.h"
#include "serve/endpoint.h"
#include "serve/engine.h"
#include "serve/exposure.h"
#include "text/number_text.h"

enum {
    SPARE_LINKS = LINKS_MAX - CONNECTIONS_MAX,
    PRIVATE_NAME_BYTES = 12,
    STOP_SECONDS = 10
};

struct server {
    const struct serve_settings *settings;
    struct handover handover;
    uint8_t fingerprint[FINGERPRINT_BYTES];
    struct enclave_engine engine;
    struct hub *hub;
    struct url urls[LISTEN_URLS_MAX], private_url, metrics; /* with the ports that were chosen */
    int stop_signals, metrics_listener;
};

/* For the clients that name the file. */
static ss_status listen_privately(struct server *server, struct ss_error *error)
{
    uint8_t name[PRIVATE_NAME_BYTES];

    if (RAND_bytes(name, sizeof name) != 1)
        return ss_fail(error, SS_HOST, "OpenSSL gives no random numbers");
    server->private_url.kind = LINK_SHM;
    snprintf(server->private_url.host, URL_HOST_BYTES, "local-%s", hex_text(name, sizeof name).text);
    return hub_listen(server->hub, &server->private_url, error);
}

static ss_status listen_everywhere(struct server *server, struct ss_error *error)
{
    for (size_t i = 0; i < server->settings->url_count; i++) {
        server->urls[i] = server->settings->urls[i];
        if (hub_listen(server->hub, &server->urls[i], error))
            return error->status;
    }
    server->metrics = server->settings->metrics;
    if (server->metrics.host[0] &&
        network_listen(&server->metrics, "offer metrics", &server->metrics_listener, error))
        return error->status;
    return listen_privately(server, error);
}

static ss_status pin(const struct url *url, const uint8_t *fingerprint, struct ss_error *error)
{
    return fingerprint ? known_server_remember(url, fingerprint, error) : known_server_forget(url, error);
}

/* Under each name by which this machine reaches it. Without a fingerprint, the pins are removed. */
static void pin_all_names(struct url url, const uint8_t *fingerprint)
{
    static const char *const aliases[][2] = {
        { "127.0.0.1", "localhost" }, { "::1", "localhost" },     { "localhost", "127.0.0.1" },
        { "0.0.0.0", "127.0.0.1" },   { "0.0.0.0", "localhost" }, { "::", "::1" },
        { "::", "localhost" },
    };
    struct url alias = url;
    struct ss_error error;
    ss_status status = pin(&url, fingerprint, &error);

    for (size_t i = 0; i < COUNT_OF(aliases) && url.kind == LINK_TCP && !status; i++) {
        snprintf(alias.host, sizeof alias.host, "%s", aliases[i][1]);
        if (strcmp(url.host, aliases[i][0]) == 0)
            status = pin(&alias, fingerprint, &error);
    }
    if (status)
        report("Warning: the known servers are not up to date for %s: %s", url_format(&url).text,
               error.message);
}

/* A port that was picked will not be this server's again. */
static void unpin_picked_ports(const struct server *server)
{
    for (size_t i = 0; i < server->settings->url_count; i++)
        if (server->urls[i].port != server->settings->urls[i].port)
            pin_all_names(server->urls[i], NULL);
}

static void announce(const struct server *server)
{
    report("The server's key is %s", fingerprint_format(server->fingerprint).text);
    warn_of_exposure(&server->handover);
    if (server->handover.served.awaits_claim)
        report("The database takes no data until one of its owners has run: sqlshield user claim URL");
    if (server->metrics_listener >= 0)
        report("Metrics are at http%s/metrics", strchr(url_format(&server->metrics).text, ':'));
    for (size_t i = 0; i < server->settings->url_count; i++)
        printf("listening on %s\n", url_format(&server->urls[i]).text);
    fflush(stdout);
    clearerr(stdout); /* nobody has to be reading */
}

static void *stop_hub(void *hub)
{
    hub_stop(hub);
    return NULL;
}

/* With a worker inside, the database cannot be closed. It is left as by a crash, but the hub has gone on
 * settling long after its last reply, so nothing that was acknowledged is lost. */
static void stop_hub_or_exit(struct server *server)
{
    struct timespec limit = { .tv_sec = time(NULL) + STOP_SECONDS + 1 };
    struct ss_error unreported;
    pthread_t stopper;

    if (thread_start(&stopper, "stopper", stop_hub, server->hub, &unreported)) {
        hub_stop(server->hub);
    } else if (pthread_timedjoin_np(stopper, NULL, &limit) != 0) { /* ThreadSanitizer knows no clockjoin */
        report_failure(
            SS_HOST,
            "a statement or the disk is still busy after %d seconds, so the server ends without closing the "
            "database. Keep any -log file beside it: it holds the latest commits",
            STOP_SECONDS);
        server_record_release(&server->handover.record);
        _exit(exit_status_of(SS_HOST));
    }
}

static ss_status run_hub(struct server *server)
{
    struct local_server local = { url_format(&server->private_url), fingerprint_format(server->fingerprint) };
    struct hub_engine *engine = &server->engine.engine;
    struct ss_error error;

    if (server->settings->wrap_engine)
        engine = server->settings->wrap_engine(engine);
    if (hub_start(server->hub, engine, &error))
        return report_error(&error);

    ss_status status = server_record_fill(&server->handover.record, &local, &error);

    if (status) {
        report_error(&error);
    } else {
        for (size_t i = 0; i < server->settings->url_count; i++)
            pin_all_names(server->urls[i], server->fingerprint);
        announce(server);
        endpoint_run(server->metrics_listener, server->hub, server->stop_signals);
        unpin_picked_ports(server);
    }
    stop_hub_or_exit(server);
    return status;
}

static ss_status open_hub(struct server *server)
{
    const struct serve_settings *settings = server->settings;
    struct hub_settings hub_settings = { .workers = (unsigned)settings->limits.workers,
                                         .links = (unsigned)settings->limits.connections + SPARE_LINKS,
                                         .enters_for_each = settings->enters_for_each };
    struct ss_error error;

    return hub_create(&hub_settings, &server->hub, &error) || listen_everywhere(server, &error)
               ? report_error(&error)
               : SS_OK;
}

static ss_status start_and_run(struct server *server)
{
    struct ss_error error;

    if (!fingerprint_of(server->handover.served.server_key, server->fingerprint))
        return report_no_memory();
    if (catch_stop_signals(&server->stop_signals, &error))
        return report_error(&error);

    ss_status status = server->hub ? SS_OK : open_hub(server);

    if (!status)
        status = engine_start(&server->engine, hub_board(server->hub));
    return status ? status : run_hub(server);
}

/* Left to itself, glibc raises both thresholds to fit the largest block so far. The arena of each worker then
 * keeps the most that it has ever held. */
static void give_back_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 2 * MIB);
    mallopt(M_TRIM_THRESHOLD, 2 * MIB);
}

static bool is_to_be_made(const char *database)
{
    struct ss_error ignored;

    return !check_file_name(database, &ignored) && access(database, F_OK) != 0;
}

ss_status run_server(const char *database, const struct serve_settings *settings)
{
    struct server server = { .settings = settings, .stop_signals = -1, .metrics_listener = -1 };

    give_back_freed_memory();

    /* No database is made for a server that cannot listen. What is wrong with one that exists comes first. */
    ss_status status = is_to_be_made(database) ? open_hub(&server) : SS_OK;

    if (!status)
        status = hand_over(database, settings, &server.handover);
    if (!status) {
        status = start_and_run(&server);

        ss_status closing = engine_stop(&server.engine);

        status = closing ? closing : status;
    }
    hub_destroy(server.hub);
    server_record_release(&server.handover.record);
    close_quietly(server.metrics_listener);
    close_quietly(server.stop_signals);
    return status;
}
