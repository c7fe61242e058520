#include "proxy/door.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/disk.h"
#include "link/network.h"
#include "text/words.h"

#define FORMS                                                                                                \
    "--listen takes HOST:PORT on loopback, such as 127.0.0.1:5432, or /FOLDER:PORT for a Unix socket"

static ss_status refuse_unless_loopback(const struct sockaddr *address, const char *host,
                                        struct ss_error *error)
{
    if (network_is_loopback(address))
        return SS_OK;
    return ss_fail(
        error, SS_INVALID,
        "%s is not a loopback address, and the proxy speaks no TLS: listen on 127.0.0.1, and run a "
        "proxy on each machine that needs one",
        host);
}

/* PostgreSQL's clients take a folder for the host, and make this name of it and the port. */
static ss_status parse_folder(const char *text, size_t size, size_t port, struct pg_door *door,
                              struct ss_error *error)
{
    int length =
        snprintf(door->file.sun_path, sizeof door->file.sun_path, "%.*s/.s.PGSQL.%zu", (int)size, text, port);

    if (!port)
        return ss_fail(error, SS_INVALID,
                       "a Unix socket's port is part of its name, so give one, such as 5432");
    if ((size_t)length >= sizeof door->file.sun_path)
        return ss_fail(error, SS_INVALID, "a Unix socket's path has %zu bytes at most: give a shorter folder",
                       sizeof door->file.sun_path - 1);
    door->file.sun_family = AF_UNIX;
    memcpy(door->address.host, text, size);
    door->address.port = (uint16_t)port;
    return SS_OK;
}

ss_status pg_door_parse(const char *text, struct pg_door *door, struct ss_error *error)
{
    const char *colon = strrchr(text, ':');
    struct addrinfo *found = NULL;
    char url[URL_BYTES];
    size_t port = 0;

    *door = (struct pg_door){ .listener = -1 };
    if (!colon || !parse_count(colon + 1, &port) || port > UINT16_MAX)
        return ss_fail(error, SS_INVALID, FORMS);
    if (text[0] == '/')
        return parse_folder(text, (size_t)(colon - text), port, door, error);
    if ((size_t)snprintf(url, sizeof url, "tcp://%s", text) >= sizeof url ||
        url_parse(url, &door->address, error))
        return ss_fail(error, SS_INVALID, FORMS);
    if (network_resolve(&door->address, &found, error))
        return error->status;

    ss_status status = refuse_unless_loopback(found->ai_addr, door->address.host, error);

    /* The address that was checked is the one that is bound, whatever the name means by then. */
    getnameinfo(found->ai_addr, found->ai_addrlen, door->address.host, URL_HOST_BYTES, NULL, 0,
                NI_NUMERICHOST);
    freeaddrinfo(found);
    return status;
}

static bool is_abandoned(const struct sockaddr_un *file)
{
    struct stat facts;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_refused = probe >= 0 && lstat(file->sun_path, &facts) == 0 && S_ISSOCK(facts.st_mode) &&
                      connect(probe, (const struct sockaddr *)file, sizeof *file) != 0 &&
                      errno == ECONNREFUSED;

    close_quietly(probe);
    return is_refused;
}

/* On Linux the file takes the socket's mode, so it is never open to other users. */
static ss_status listen_in_folder(struct pg_door *door, struct ss_error *error)
{
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (is_abandoned(&door->file))
        unlink(door->file.sun_path);
    if (listener < 0 || fchmod(listener, S_IRUSR | S_IWUSR) != 0 ||
        bind(listener, (const struct sockaddr *)&door->file, sizeof door->file) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        ss_fail(error, SS_HOST, "cannot listen on %s: %s", door->file.sun_path, strerror(errno));
        close_quietly(listener);
        return SS_HOST;
    }
    door->listener = listener;
    return SS_OK;
}

ss_status pg_door_open(struct pg_door *door, struct ss_error *error)
{
    return door->file.sun_family ? listen_in_folder(door, error)
                                 : network_listen(&door->address, "listen", &door->listener, error);
}

int pg_door_accept(const struct pg_door *door)
{
    int socket = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC);

    if (socket >= 0 && !door->file.sun_family)
        network_tune(socket);
    return socket;
}

void pg_door_close(struct pg_door *door)
{
    if (door->listener >= 0 && door->file.sun_family)
        unlink(door->file.sun_path);
    close_quietly(door->listener);
    door->listener = -1;
}

static void print_escaped(const char *text)
{
    for (; *text; text++)
        printf(isalnum((unsigned char)*text) || strchr("._-/", *text) ? "%c" : "%%%02X",
               (unsigned char)*text);
}

void pg_door_print_url(const struct pg_door *door, const char *user, const char *password)
{
    fputs("postgresql://", stdout);
    print_escaped(user);
    printf(":%s@", password);
    if (door->file.sun_family) {
        fputs("/main?host=", stdout);
        print_escaped(door->address.host);
        printf("&port=%u\n", door->address.port);
    } else {
        printf("%s/main\n", url_format(&door->address).text + strlen("tcp://"));
    }
    fflush(stdout);
    clearerr(stdout); /* nobody has to be reading */
}
