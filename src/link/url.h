/* url.h (untrusted): tcp://HOST:PORT, rdma://HOST:PORT and shm://NAME. */
#pragma once

#include "common/board.h"
#include "common/status.h"

enum {
    DEFAULT_PORT = 7433,
    URL_HOST_BYTES = 256,
    URL_NAME_MAX = 64, /* of shm://NAME */
    URL_BYTES = URL_HOST_BYTES + 32
};

struct url {
    enum link_kind kind;
    char host[URL_HOST_BYTES]; /* in lower case and without brackets; or the NAME as it was given */
    uint16_t port;             /* DEFAULT_PORT if none was given; 0 for shm */
};

/* Whether the text starts with any scheme and "://". */
bool is_url(const char *text);
/* SS_INVALID says what is wrong with it. */
ss_status url_parse(const char *text, struct url *url, struct ss_error *error);

struct url_text {
    char text[URL_BYTES];
};

struct url_text url_format(const struct url *url);
