#include "bench/server/standing.h"

void standing_add(struct server_standing *standing, unsigned round, struct tally tally)
{
    standing->per_second[round] = (double)tally.requests / tally.seconds;
    standing->requests += tally.requests;
    standing->seconds += tally.seconds;
}

struct spread standing_record(struct record *run, const struct server_standing *standing, unsigned rounds)
{
    struct spread rates = spread_of(standing->per_second, rounds);

    record_number(run, "seconds", standing->seconds, 6);
    record_count(run, "requests", standing->requests);
    record_number(run, "per_second", rates.median, 1);
    record_number(run, "lowest_per_second", rates.fastest, 1);
    record_number(run, "highest_per_second", rates.slowest, 1);
    return rates;
}
