/* door.h (untrusted): where the proxy listens. That leg has no TLS, so it never leaves the machine. */
#pragma once

#include <sys/un.h>

#include "link/url.h"

struct pg_door {
    struct url address;      /* with a Unix socket, the host is its folder */
    struct sockaddr_un file; /* all zeroes for TCP */
    int listener;
};

/* HOST:PORT on loopback, or /FOLDER:PORT. Any failure is a usage error. */
ss_status pg_door_parse(const char *text, struct pg_door *door, struct ss_error *error);
ss_status pg_door_open(struct pg_door *door, struct ss_error *error);
/* A socket that blocks, or -1. */
int pg_door_accept(const struct pg_door *door);
/* Removes a Unix socket. */
void pg_door_close(struct pg_door *door);
void pg_door_print_url(const struct pg_door *door, const char *user, const char *password);
