/* network.h (untrusted): addresses and socket options, for both ends of a connection. */
#pragma once

#include <netdb.h>

#include "link/url.h"

/* The caller frees them with freeaddrinfo. */
ss_status network_resolve(const struct url *url, struct addrinfo **addresses, struct ss_error *error);
/* Of an IPv4 or IPv6 address, in network byte order. */
in_port_t *network_port(struct sockaddr *address);
bool network_is_loopback(const struct sockaddr *address);
/* As 192.0.2.1:7433 or [2001:db8::1]:7433. */
void network_describe(struct sockaddr *address, char text[PEER_BYTES]);
/* Small writes leave at once, and a peer that has vanished is noticed within two minutes. */
void network_tune(int tcp_socket);
/* Whether a call that set this errno is worth repeating later. */
bool is_transient(int reason);
/* A TCP listener that does not block. Port 0 becomes the one that was chosen. `action` words a failure. */
ss_status network_listen(struct url *address, const char *action, int *listener, struct ss_error *error);
