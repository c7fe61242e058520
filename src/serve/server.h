/* server.h (untrusted): a server's life, from the opening of its database to the signal that ends it. */
#pragma once

#include "serve/settings.h"

/* Prints its own failures. */
ss_status run_server(const char *database, const struct serve_settings *settings);
