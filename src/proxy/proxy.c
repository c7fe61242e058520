#include "proxy/proxy.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "client/passphrase.h"
#include "common/exit_status.h"
#include "console/report.h"
#include "host/disk.h"
#include "host/process.h"
#include "proxy/connections.h"

enum {
    STOP_SECONDS = 10,
    SHORTAGE_PAUSE_MILLISECONDS = 100
};

struct proxy {
    struct pg_connections connections;
    char server_password[PASSPHRASE_BYTES_MAX + 1];
    struct key_text server_key;
    char user[USER_NAME_BYTES_MAX + 1];
};

/* Every later session goes to the server that this one found, whatever happens to the home's pins. */
static ss_status meet_server(struct proxy *proxy, struct ss_error *error)
{
    struct login *login = &proxy->connections.options.login;
    struct client *client = NULL;

    if (login_keep_password(login, proxy->server_password, error) ||
        client_open(proxy->connections.url, &proxy->connections.options, &client, error))
        return error->status;

    const struct server_info *server = client_server(client);

    report_notice(client);
    if (server->is_attested)
        report("The server at %s is attested. Clients of the proxy act as %s.", server->url, server->user);
    else
        report("The server at %s has the pinned key, and is not attested. Clients of the proxy act as %s.",
               server->url, server->user);
    memcpy(proxy->user, server->user, sizeof proxy->user);
    proxy->server_key = fingerprint_format(server->fingerprint);
    login->server_key = proxy->server_key.text;
    login->pins_nothing = true;
    client_close(client);
    return SS_OK;
}

static ss_status announce(struct proxy *proxy, const struct pg_door *door, struct ss_error *error)
{
    char password[SCRAM_PASSWORD_DIGITS + 1];
    bool has_password = scram_generate(password, &proxy->connections.verifier);

    if (has_password)
        pg_door_print_url(door, proxy->user, password);
    explicit_bzero(password, sizeof password);
    return has_password ? SS_OK : ss_fail(error, SS_HOST, "OpenSSL cannot make a password");
}

/* Without a descriptor to spare, the listener stays ready, so the loop has to pause. */
static void accept_until_stopped(struct proxy *proxy, const struct pg_door *door, int stop_signals)
{
    struct pollfd files[] = { { .fd = stop_signals, .events = POLLIN },
                              { .fd = door->listener, .events = POLLIN } };

    while (poll(files, COUNT_OF(files), -1) < 0 || !files[0].revents) {
        int socket = pg_door_accept(door);

        if (socket >= 0)
            pg_connections_add(&proxy->connections, socket);
        else if (errno != EAGAIN)
            poll(files, 1, SHORTAGE_PAUSE_MILLISECONDS);
    }
}

ss_status run_proxy(struct proxy_settings *settings)
{
    struct proxy proxy = { .connections = { .url = settings->url,
                                            .options.login = settings->login,
                                            .limit = settings->connections,
                                            .login_milliseconds = settings->login_milliseconds,
                                            .lock = PTHREAD_MUTEX_INITIALIZER } };
    struct ss_error error;
    int stop_signals = -1;
    bool failed = meet_server(&proxy, &error) || catch_stop_signals(&stop_signals, &error) ||
                  pg_door_open(&settings->door, &error) || announce(&proxy, &settings->door, &error);

    if (!failed)
        accept_until_stopped(&proxy, &settings->door, stop_signals);
    pg_door_close(&settings->door);
    close_quietly(stop_signals);
    if (!pg_connections_stop(&proxy.connections, STOP_SECONDS))
        _exit(exit_status_of(report_failure(
            SS_HOST, "the server has not answered for %d seconds, so the proxy ends without it",
            STOP_SECONDS)));
    explicit_bzero(proxy.server_password, sizeof proxy.server_password);
    return failed ? report_error(&error) : proxy.connections.saw_violation ? SS_VIOLATION : SS_OK;
}
