#include "proxy/connections.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <openssl/rand.h>

#include "console/report.h"
#include "host/thread.h"
#include "link/clock.h"
#include "proxy/greeting.h"

enum {
    /* Beyond the limit on sessions, for logins and for cancels, which come on connections of their own. */
    SPARE_CONNECTIONS = 64,
    STOP_TICK_MILLISECONDS = 10
};

struct pg_connection {
    struct pg_connection *next;
    struct pg_connections *all;
    pthread_t thread;
    struct pg_cancel_key key;
    bool counts_as_session;
    int socket; /* -1 once the thread is about to end */
    struct pg_session session;
};

static void pass_on_cancel(struct pg_connections *all, struct pg_cancel_key key)
{
    pthread_mutex_lock(&all->lock);
    for (struct pg_connection *each = all->first; each; each = each->next)
        if (each->session.client && each->key.number == key.number && each->key.secret == key.secret)
            pg_session_cancel(&each->session);
    pthread_mutex_unlock(&all->lock);
}

static bool take_place(struct pg_connection *connection)
{
    struct pg_connections *all = connection->all;
    uint64_t sessions = 0;

    pthread_mutex_lock(&all->lock);
    for (const struct pg_connection *each = all->first; each; each = each->next)
        sessions += each->counts_as_session;
    connection->counts_as_session = sessions < all->limit;
    pthread_mutex_unlock(&all->lock);
    return sessions < all->limit ||
           pg_fail_fatally(&connection->session.fault, PG_TOO_MANY_CONNECTIONS,
                           "the proxy has its %" PRIu64 " connections: close one, or raise --max-connections",
                           all->limit);
}

static bool reach_server(struct pg_connection *connection)
{
    struct pg_connections *all = connection->all;
    struct client *client = NULL;
    struct ss_error error;

    if (client_open(all->url, &all->options, &client, &error))
        return pg_fail_fatally(&connection->session.fault,
                               error.status == SS_REFUSED     ? PG_LOGIN_REFUSED
                               : error.status == SS_VIOLATION ? PG_CORRUPTED
                               : error.status == SS_BUSY      ? PG_TOO_MANY_CONNECTIONS
                                                              : PG_CANNOT_CONNECT,
                               "%s", error.message);
    pthread_mutex_lock(&all->lock);
    connection->session.client = client;
    pthread_mutex_unlock(&all->lock);
    return true;
}

/* The socket closes last, so a client that sees it close finds its locks released and its place free. */
static void leave(struct pg_connection *connection)
{
    struct pg_connections *all = connection->all;
    struct pg_session *session = &connection->session;
    struct client *client = session->client;

    if (session->fault.is_fatal && strcmp(session->fault.code, PG_CORRUPTED) == 0) {
        all->saw_violation = true;
        report_failure(SS_VIOLATION, "%s", session->fault.message);
    }
    pg_session_end(session);
    pthread_mutex_lock(&all->lock);
    session->client = NULL;
    connection->counts_as_session = false;
    pthread_mutex_unlock(&all->lock);
    client_close(client);
    pthread_mutex_lock(&all->lock);
    close(connection->socket);
    connection->socket = -1;
    pthread_mutex_unlock(&all->lock);
}

static void *converse(void *argument)
{
    struct pg_connection *connection = argument;
    struct pg_cancel_key quoted = { 0 };
    enum pg_greeting greeting = pg_greet(&connection->session, &connection->all->verifier, &quoted);

    if (greeting == PG_CANCELS) {
        pass_on_cancel(connection->all, quoted);
    } else if (greeting == PG_KNOWS_PASSWORD && take_place(connection) && reach_server(connection)) {
        pg_welcome(&connection->session, connection->key);
        pg_session_run(&connection->session);
    }
    leave(connection);
    return NULL;
}

/* Frees those that have ended, and counts the others. */
static size_t reap(struct pg_connections *all)
{
    size_t count = 0;

    pthread_mutex_lock(&all->lock);
    for (struct pg_connection **link = &all->first, *each = NULL; (each = *link);) {
        if (each->socket >= 0) {
            link = &each->next;
            count++;
            continue;
        }
        *link = each->next;
        pthread_join(each->thread, NULL);
        free(each);
    }
    pthread_mutex_unlock(&all->lock);
    return count;
}

static void turn_away(int socket, const char *reason)
{
    struct pg_stream stream = { .socket = socket }; /* its deadline has passed, so it never waits */
    struct pg_fault fault;

    pg_fail_fatally(&fault, PG_TOO_MANY_CONNECTIONS, "%s", reason);
    pg_write_fault(&stream.output, &fault);
    pg_stream_flush(&stream);
    pg_stream_free(&stream);
    close(socket);
}

void pg_connections_add(struct pg_connections *all, int socket)
{
    if (reap(all) >= all->limit + SPARE_CONNECTIONS) {
        turn_away(socket, "too many clients are logging in to the proxy: try again later");
        return;
    }

    struct pg_connection *connection = calloc(1, sizeof *connection);
    struct ss_error error = { .message = "the proxy is out of memory" };
    bool has_started = false;

    if (connection && RAND_bytes((uint8_t *)&connection->key.secret, sizeof connection->key.secret) == 1) {
        connection->all = all;
        connection->socket = socket;
        connection->key.number = all->last_number = all->last_number % INT32_MAX + 1;
        pg_session_init(&connection->session, socket);
        connection->session.stream.deadline = deadline_after((int)all->login_milliseconds);
        pthread_mutex_lock(&all->lock);
        connection->next = all->first;
        if ((has_started = !thread_start(&connection->thread, "connection", converse, connection, &error)))
            all->first = connection;
        pthread_mutex_unlock(&all->lock);
    }
    if (!has_started) {
        free(connection);
        turn_away(socket, error.message);
    }
}

/* Each has a second to tell its client why. The cancel is repeated, since a new statement forgets it. */
bool pg_connections_stop(struct pg_connections *all, unsigned seconds)
{
    for (uint64_t start = clock_now(); reap(all); poll(NULL, 0, STOP_TICK_MILLISECONDS)) {
        uint64_t waited = clock_now() - start;

        if (waited > seconds * SECOND)
            return false;
        pthread_mutex_lock(&all->lock);
        for (struct pg_connection *each = all->first; each; each = each->next) {
            each->session.is_stopping = true;
            if (each->socket >= 0)
                shutdown(each->socket, waited < SECOND ? SHUT_RD : SHUT_RDWR);
            if (each->session.client)
                pg_session_cancel(&each->session);
        }
        pthread_mutex_unlock(&all->lock);
    }
    return true;
}
