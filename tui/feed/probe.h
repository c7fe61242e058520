/* probe.h (untrusted): reads counters without waiting for the runner's statement: from the enclave in this
 * process, or through a connection of its own. Any thread may use it, without the model's lock. */
#pragma once

#include "tui/state/model.h"

struct probe {
    pthread_mutex_t lock;
    const struct client *local;
    struct client *remote; /* NULL while the server is lost */
};

/* Each fills an empty table. */
ss_status probe_observe(struct probe *probe, enum observation what, struct rows *rows,
                        struct ss_error *error);
/* Only with a server. */
ss_status probe_query(struct probe *probe, const char *sql, struct rows *rows, struct ss_error *error);
ss_status probe_figures(struct probe *probe, struct figures *figures, struct ss_error *error);

bool probe_is_lost(struct probe *probe);
/* Closes the one before. NULL is allowed. */
void probe_connect(struct probe *probe, struct client *remote);
