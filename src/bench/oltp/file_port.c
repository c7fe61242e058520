/* file_port.c (untrusted): a direct port with a connection of its own to a plain file. */
#include <stdlib.h>

#include "bench/oltp/ports.h"
#include "bench/server/plain_session.h"

struct file_port {
    struct direct_port direct;
    void (*finalize)(struct port *port);
};

static void close_file(struct port *port)
{
    struct file_port *own = (struct file_port *)port;

    own->finalize(port);
    sqlite3_close(own->direct.db);
    free(own);
}

ss_status file_port_open(const char *path, struct port **port, struct ss_error *error)
{
    struct file_port *own = malloc(sizeof *own);
    sqlite3 *db = NULL;

    if (!own || native_file_open(path, &db)) {
        ss_fail(error, SS_SQL, "native cannot open %s: %s", path, sqlite3_errmsg(db));
        sqlite3_close(db);
        free(own);
        return SS_SQL;
    }
    direct_port_open(&own->direct, db);
    own->finalize = own->direct.port.close;
    own->direct.port.close = close_file;
    *port = &own->direct.port;
    return SS_OK;
}
