#include "serve/endpoint.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "host/disk.h"
#include "link/network.h"
#include "serve/metrics.h"

enum {
    SCRAPERS_MAX = 16,
    REQUEST_BYTES_MAX = 4096,
    BODY_BYTES_MAX = 4096, /* a new socket takes this much at once */
    HEAD_BYTES_MAX = 256,
    ACCEPT_PAUSE_MILLISECONDS = 100,
    STOP = SCRAPERS_MAX, /* places among the polled descriptors, after the scrapers */
    LISTENER,
    POLLED
};

struct request {
    char text[REQUEST_BYTES_MAX + 1];
    size_t size;
};

struct endpoint {
    struct hub *hub;
    struct pollfd polled[POLLED];
    struct request requests[SCRAPERS_MAX];
    uint64_t arrivals[SCRAPERS_MAX], last_arrival; /* 0 for a free place */
};

static void respond(int socket, const char *status, const char *body, bool sends_body)
{
    char response[HEAD_BYTES_MAX + BODY_BYTES_MAX];

    snprintf(response, sizeof response,
             "HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: %zu\r\n"
             "Allow: GET, HEAD\r\nConnection: close\r\n\r\n%s",
             status, strlen(body), sends_body ? body : "");
    send(socket, response, strlen(response), MSG_NOSIGNAL);
}

static void answer(struct hub *hub, int socket, char *request)
{
    const char *method = strsep(&request, " "), *path = strsep(&request, " ?\r\n");
    bool is_get = strcmp(method, "GET") == 0;
    char body[BODY_BYTES_MAX] = "";
    FILE *out = NULL;

    if (!path || (!is_get && strcmp(method, "HEAD") != 0)) {
        respond(socket, "405 Method Not Allowed", "Use GET /metrics\n", true);
    } else if (strcmp(path, "/metrics") != 0) {
        respond(socket, "404 Not Found", "Use GET /metrics\n", is_get);
    } else if ((out = fmemopen(body, sizeof body, "w"))) {
        write_metrics(out, hub);
        fclose(out);
        respond(socket, "200 OK", body, is_get);
    }
}

static void hang_up(struct endpoint *endpoint, size_t place)
{
    close_quietly(endpoint->polled[place].fd);
    endpoint->polled[place].fd = -1;
    endpoint->requests[place].size = 0;
    endpoint->arrivals[place] = 0;
}

static void receive(struct endpoint *endpoint, size_t place)
{
    struct request *request = &endpoint->requests[place];
    int socket = endpoint->polled[place].fd;
    ssize_t size = recv(socket, request->text + request->size, REQUEST_BYTES_MAX - request->size, 0);

    if (size < 0 && is_transient(errno))
        return;
    request->size += size > 0 ? (size_t)size : 0;
    request->text[request->size] = '\0';
    if (strstr(request->text, "\n\r\n") || strstr(request->text, "\n\n"))
        answer(endpoint->hub, socket, request->text);
    else if (request->size == REQUEST_BYTES_MAX)
        respond(socket, "431 Request Header Fields Too Large", "", false);
    else if (size > 0)
        return;
    hang_up(endpoint, place);
}

static void admit(struct endpoint *endpoint)
{
    int socket = accept4(endpoint->polled[LISTENER].fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    size_t oldest = 0;

    if (socket < 0) { /* without descriptors, the listener stays readable */
        poll(&endpoint->polled[STOP], 1, ACCEPT_PAUSE_MILLISECONDS);
        return;
    }
    for (size_t i = 1; i < SCRAPERS_MAX; i++)
        if (endpoint->arrivals[i] < endpoint->arrivals[oldest])
            oldest = i;
    hang_up(endpoint, oldest);
    endpoint->polled[oldest].fd = socket;
    endpoint->arrivals[oldest] = ++endpoint->last_arrival;
}

void endpoint_run(int listener, struct hub *hub, int stop)
{
    struct endpoint endpoint = { .hub = hub };

    for (size_t i = 0; i < POLLED; i++)
        endpoint.polled[i] = (struct pollfd){ .fd = -1, .events = POLLIN };
    endpoint.polled[STOP].fd = stop;
    endpoint.polled[LISTENER].fd = listener;
    while (!endpoint.polled[STOP].revents) {
        if (poll(endpoint.polled, POLLED, -1) <= 0)
            continue;
        for (size_t i = 0; i < SCRAPERS_MAX; i++)
            if (endpoint.polled[i].revents)
                receive(&endpoint, i);
        if (endpoint.polled[LISTENER].revents)
            admit(&endpoint);
    }
    for (size_t i = 0; i < SCRAPERS_MAX; i++)
        hang_up(&endpoint, i);
}
