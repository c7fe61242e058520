/* targets.h (untrusted): what the server is held to. Each is judged at the number of clients where it does
 * worst. */
#pragma once

#include "bench/server/server.h"

enum {
    SERVER_TARGETS = 7
};

struct server_verdict {
    const char *text;
    double figure; /* NAN if it was not measured */
    double limit;
    bool is_floor;
    unsigned clients;
};

void server_judge(const struct server_plan *plan, const struct server_outcome *outcome,
                  struct server_verdict verdicts[SERVER_TARGETS]);
bool server_verdict_is_met(const struct server_verdict *verdict);

/* The median of the rounds' ratios of two rates. */
double standing_ratio(const struct server_plan *plan, const struct server_standing *standing,
                      const struct server_standing *base);
double transitions_per_100(const struct server_standing *standing);
