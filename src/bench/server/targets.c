#include "bench/server/targets.h"

#include <math.h>
#include <unistd.h>

double standing_ratio(const struct server_plan *plan, const struct server_standing *standing,
                      const struct server_standing *base)
{
    return standing->requests && base->requests
               ? median_ratio(standing->per_second, base->per_second, plan->repeats)
               : NAN;
}

double transitions_per_100(const struct server_standing *standing)
{
    return standing->transitions ? 100.0 * (double)standing->transitions / (double)standing->requests : 0;
}

static void keep_worst(struct server_verdict *verdict, double figure, unsigned clients)
{
    if (isnan(verdict->figure) || (verdict->is_floor ? figure < verdict->figure : figure > verdict->figure)) {
        verdict->figure = figure;
        verdict->clients = clients;
    }
}

static void compare_with_peak(const struct server_plan *plan, const struct server_outcome *outcome,
                              size_t crowd, enum server_contender id, struct server_verdict *verdict)
{
    for (size_t other = 0; plan->crowds[other] && plan->crowds[crowd] > sysconf(_SC_NPROCESSORS_ONLN);
         other++)
        keep_worst(verdict,
                   standing_ratio(plan, &outcome->standings[crowd][id], &outcome->standings[other][id]),
                   plan->crowds[crowd]);
}

void server_judge(const struct server_plan *plan, const struct server_outcome *outcome,
                  struct server_verdict verdicts[SERVER_TARGETS])
{
    verdicts[0] = (struct server_verdict){ "tcp, times native's rate", NAN, 0.75, true, 0 };
    verdicts[1] = (struct server_verdict){ "tcp, times PostgreSQL's rate", NAN, 1.5, true, 0 };
    verdicts[2] = (struct server_verdict){ "shm, times the rate over tcp", NAN, 1.45, true, 0 };
    verdicts[3] =
        (struct server_verdict){ "tcp with more clients than cores, times its peak", NAN, 0.8, true, 0 };
    verdicts[4] =
        (struct server_verdict){ "shm with more clients than cores, times its peak", NAN, 0.8, true, 0 };
    verdicts[5] = (struct server_verdict){ "enclave transitions for 100 requests", NAN, 1, false, 0 };
    verdicts[6] =
        (struct server_verdict){ "percent of a core when idle", 100 * outcome->idle_share, 1, false, 0 };
    for (size_t crowd = 0; plan->crowds[crowd]; crowd++) {
        const struct server_standing *all = outcome->standings[crowd];
        unsigned clients = plan->crowds[crowd];

        keep_worst(&verdicts[0], standing_ratio(plan, &all[SQLSHIELD_TCP], &all[NATIVE_TCP]), clients);
        keep_worst(&verdicts[1], standing_ratio(plan, &all[SQLSHIELD_TCP], &all[POSTGRES_TCP]), clients);
        keep_worst(&verdicts[2], standing_ratio(plan, &all[SQLSHIELD_SHM], &all[SQLSHIELD_TCP]), clients);
        compare_with_peak(plan, outcome, crowd, SQLSHIELD_TCP, &verdicts[3]);
        compare_with_peak(plan, outcome, crowd, SQLSHIELD_SHM, &verdicts[4]);
        keep_worst(&verdicts[5], transitions_per_100(&all[SQLSHIELD_TCP]), clients);
        keep_worst(&verdicts[5], transitions_per_100(&all[SQLSHIELD_SHM]), clients);
        verdicts[6].clients = clients;
    }
}

bool server_verdict_is_met(const struct server_verdict *verdict)
{
    return verdict->is_floor ? verdict->figure >= verdict->limit : verdict->figure < verdict->limit;
}
