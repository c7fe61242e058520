#include "proxy/proxy.h"
#include "cli/operation.h"
#include "serve/settings.h"

enum {
    LISTEN,
    MAX_CONNECTIONS,
    HANDSHAKE_TIME
};

static int proxy(const struct command_line *line)
{
    const char *const *values = line->values;
    struct serve_settings defaults = serve_defaults();
    struct proxy_settings settings = { .url = line->operands[0],
                                       .login = line->login,
                                       .connections = defaults.limits.connections,
                                       .login_milliseconds = defaults.limits.handshake_time };
    struct ss_error error;

    if (!is_url(settings.url))
        return report_misuse(
            &proxy_operation.syntax,
            "the proxy takes a server's URL: run `sqlshield serve` on the file, and give the "
            "URL that it prints");
    if (pg_door_parse(values[LISTEN] ? values[LISTEN] : "127.0.0.1:0", &settings.door, &error) ||
        (values[MAX_CONNECTIONS] && parse_count_of(values[MAX_CONNECTIONS], "connections", 1, CONNECTIONS_MAX,
                                                   &settings.connections, &error)) ||
        (values[HANDSHAKE_TIME] &&
         parse_duration(values[HANDSHAKE_TIME], &settings.login_milliseconds, &error)))
        return report_misuse(&proxy_operation.syntax, "%s", error.message);
    return exit_status_of(run_proxy(&settings));
}

const struct operation proxy_operation = {
    .syntax = {
        .synopsis = "proxy URL [--listen HOST:PORT] [OPTIONS]",
        .description =
            "Lets PostgreSQL's clients on this machine use the server at URL as you, until SIGTERM or Ctrl-C.\n"
            "Prints a postgresql:// URL that holds a new password. The SQL stays SQLite's.\n",
        .least_operands = 1,
        .most_operands = 1,
        .takes_login = true,
        .flags = {
            [LISTEN] = { "--listen", "HOST:PORT", "On loopback (127.0.0.1:0), or /FOLDER:PORT for a Unix socket" },
            [MAX_CONNECTIONS] = { "--max-connections", "N", "Connections at once (256)" },
            [HANDSHAKE_TIME] = { "--handshake-time", "TIME", "For a client to log in (10s)" },
        },
    },
    .run = proxy,
};
