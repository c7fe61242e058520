/* hub.h (untrusted): a server's listeners and threads. It moves bytes between connections and the board
 * (common/board.h), and sends threads in to an engine while there is work. It sees only what the wire does.
 */
#pragma once

#include "common/board.h"
#include "common/status.h"
#include "link/url.h"

/* The enclave's ECALLs, or a stand-in for tests and baselines. */
struct hub_engine {
    /* From many threads at once. True if `settle` should follow soon. */
    bool (*work)(struct hub_engine *engine, struct shift shift);
    /* From one thread: soon after `work` asks, and as a tick four times a second. */
    void (*settle)(struct hub_engine *engine, bool is_tick);
};

struct hub_settings {
    unsigned workers;
    unsigned links;       /* a connection past these is closed at once; at most LINKS_MAX */
    bool enters_for_each; /* --ecall: a worker serves one link and leaves */
};

struct hub;

ss_status hub_create(const struct hub_settings *settings, struct hub **hub, struct ss_error *error);
struct board *hub_board(struct hub *hub);
/* Before hub_start. Port 0 becomes the one that was chosen. */
ss_status hub_listen(struct hub *hub, struct url *url, struct ss_error *error);
/* Its threads take no signal but faults. */
ss_status hub_start(struct hub *hub, struct hub_engine *engine, struct ss_error *error);
/* Stops listening, sets `stopping` and calls every link, gives them a few seconds to finish and their last
 * replies to leave, and ends its threads. The board lasts until hub_destroy. */
void hub_stop(struct hub *hub);
/* NULL is allowed. */
void hub_destroy(struct hub *hub);

struct hub_counts {
    uint64_t connections[LINK_RDMA + 1]; /* now */
    uint64_t accepted, turned_away;
    uint64_t bytes_received, bytes_sent; /* over tcp and rdma */
    uint64_t shifts;                     /* calls of `work` */
};

/* From any thread. */
struct hub_counts hub_counts(struct hub *hub);
