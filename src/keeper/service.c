#include "keeper/service.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <openssl/ssl.h>

#include "channel/identity.h"
#include "host/disk.h"
#include "host/process.h"
#include "host/thread.h"
#include "keeper/conversation.h"
#include "keeper/own_key.h"
#include "link/network.h"

enum {
    LINES_MAX = 400, /* with the ledger's files, within the usual limit of 1024 descriptors */
    ACCEPT_PAUSE_MILLISECONDS = 100
};

/* Only the main thread takes and frees one, and closes its socket. */
struct line {
    const struct keeper_house *house;
    uint64_t arrival; /* 0 while it is free */
    int socket;
    pthread_t thread;
    char peer[PEER_BYTES];
    _Atomic bool is_admitted, has_ended;
};

struct service {
    struct keeper_house house;
    struct pollfd polled[1 + KEEPER_URLS_MAX]; /* the signals, and then the listeners */
    size_t listener_count;
    struct line lines[LINES_MAX];
    uint64_t last_arrival;
};

static void *attend(void *argument)
{
    struct line *line = argument;

    converse_with(line->house, line->socket, line->peer, &line->is_admitted);
    line->has_ended = true;
    shutdown(line->socket, SHUT_RDWR);
    return NULL;
}

static void free_line(struct line *line)
{
    if (!line->arrival)
        return;
    pthread_join(line->thread, NULL);
    close(line->socket);
    line->arrival = 0;
}

/* When all are taken the oldest stranger gives way, so strangers who say nothing keep nobody out. */
static struct line *find_line(struct service *service)
{
    struct line *found = NULL;

    for (struct line *line = service->lines; line < service->lines + LINES_MAX; line++) {
        if (line->has_ended)
            free_line(line);
        if ((!line->arrival || !line->is_admitted) && (!found || line->arrival < found->arrival))
            found = line;
    }
    if (found && found->arrival) {
        shutdown(found->socket, SHUT_RDWR);
        free_line(found);
    }
    return found;
}

static void accept_from(struct service *service, int listener)
{
    struct sockaddr_storage address = { 0 };
    struct ss_error error;
    struct line *line = find_line(service);
    int socket = accept4(listener, (struct sockaddr *)&address, &(socklen_t){ sizeof address },
                         SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (socket < 0 && !is_transient(errno)) /* without descriptors, the listener stays readable */
        poll(service->polled, 1, ACCEPT_PAUSE_MILLISECONDS);
    if (socket < 0 || !line) {
        close_quietly(socket);
        return;
    }
    network_tune(socket);
    *line = (struct line){ .house = &service->house, .socket = socket };
    network_describe((struct sockaddr *)&address, line->peer);
    if (thread_start(&line->thread, "caller", attend, line, &error))
        close(socket);
    else
        line->arrival = ++service->last_arrival;
}

/* Nobody reads the signal, so every conversation sees it too. */
static void serve_until_stopped(struct service *service)
{
    while (!service->polled[0].revents) {
        if (poll(service->polled, 1 + service->listener_count, -1) <= 0)
            continue;
        for (size_t i = 1; i <= service->listener_count; i++)
            if (service->polled[i].revents)
                accept_from(service, service->polled[i].fd);
    }
    for (struct line *line = service->lines; line < service->lines + LINES_MAX; line++)
        free_line(line);
}

static ss_status open_house(struct keeper_house *house, struct ss_error *error)
{
    uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES];
    EVP_PKEY *key = NULL;

    if (own_key_load(house->ledger, &key, fingerprint, error) || catch_stop_signals(&house->stop, error))
        return error->status;
    house->context = keeper_tls_context(key);
    EVP_PKEY_free(key);
    if (!house->context)
        return ss_fail(error, SS_HOST, "OpenSSL could not set up TLS 1.3: check its configuration");
    fprintf(stderr, "The keeper's key is %s\n", fingerprint_format(fingerprint).text);
    if (!house->policy)
        fputs("It has no attestation policy, so it serves only the names that were allowed with "
              "--unattested.\n",
              stderr);
    return SS_OK;
}

ss_status keeper_service_run(struct ledger *ledger, const struct policy *policy, struct keeper_urls urls,
                             struct ss_error *error)
{
    struct service service = { .house = { .ledger = ledger, .policy = policy, .stop = -1 } };
    ss_status status = open_house(&service.house, error);

    for (size_t i = 0; i < COUNT_OF(service.polled); i++)
        service.polled[i] = (struct pollfd){ .fd = i ? -1 : service.house.stop, .events = POLLIN };
    for (; !status && service.listener_count < urls.count; service.listener_count++)
        status = network_listen(&urls.urls[service.listener_count], "listen",
                                &service.polled[1 + service.listener_count].fd, error);
    if (!status) {
        for (size_t i = 0; i < urls.count; i++)
            printf("listening on %s\n", url_format(&urls.urls[i]).text);
        fflush(stdout);
        clearerr(stdout); /* nobody has to be reading */
        serve_until_stopped(&service);
    }
    for (size_t i = 0; i < COUNT_OF(service.polled); i++)
        close_quietly(service.polled[i].fd);
    SSL_CTX_free(service.house.context);
    return status;
}
