#include "bench/ycsb/heat.h"

#include <stdlib.h>
#include <string.h>

#include "bench/server/race.h"
#include "bench/workload/dice.h"
#include "bench/ycsb/meter.h"

struct player {
    _Alignas(CACHE_LINE_BYTES) struct shelf *shelf;
    struct dice dice;
    uint8_t *buffer;
    uint64_t reads;
    struct writer latencies; /* doubles */
};

struct field {
    struct heat *heat;
    unsigned count;
    struct player *players;
};

/* A player reads any key, and updates those that leave its number when divided by the count of players. */
static ss_status operate(void *context, unsigned number, struct ss_error *error)
{
    const struct field *field = context;
    struct player *player = &field->players[number];
    struct dataset *dataset = field->heat->dataset;
    bool reads = roll(&player->dice, 1, 100) <= (int)ycsb_read_percents[field->heat->workload];
    unsigned last = reads ? dataset->count - 1 : (dataset->count - 1 - number) / field->count,
             choice = (unsigned)roll(&player->dice, 0, (int)last);
    double seconds = 0;
    ss_status status = reads ? dataset_read(dataset, player->shelf, choice, &seconds, error)
                             : dataset_update(dataset, player->shelf, number + choice * field->count,
                                              player->buffer, &seconds, error);

    player->reads += reads;
    write_bytes(&player->latencies, &seconds, sizeof seconds);
    return status;
}

/* Every store meets the same operations in a round, and no warm-up has been through them. */
static ss_status play(struct field *field, unsigned seed, double seconds, struct tally *tally,
                      struct ss_error *error)
{
    for (unsigned i = 0; i < field->count; i++) {
        field->players[i].dice.state = ((uint64_t)seed << 32 | i) * 1442695040888963407;
        field->players[i].reads = 0;
        writer_rewind(&field->players[i].latencies, 0);
    }
    return race_run(operate, field, field->count, seconds, tally, error);
}

static ss_status score(const struct field *field, unsigned round, struct tally tally, struct ss_error *error)
{
    struct heat *heat = field->heat;
    struct writer all = { 0 };
    uint64_t reads = 0;

    for (const struct player *player = field->players; player < field->players + field->count; player++) {
        write_bytes(&all, player->latencies.bytes, player->latencies.size);
        reads += player->reads;
    }

    bool is_whole = all.size == tally.requests * sizeof(double);

    if (is_whole)
        take_percentiles((double *)(void *)all.bytes, tally.requests, heat->latencies, round);
    writer_free(&all);
    heat->reads += reads;
    heat->updates += tally.requests - reads;
    heat->seconds += tally.seconds;
    heat->per_second[round] = (double)tally.requests / tally.seconds;
    return is_whole ? SS_OK : ss_fail(error, SS_NOMEM, "out of memory");
}

static ss_status hold(struct field *field, double seconds, unsigned round, struct ss_error *error)
{
    struct heat *heat = field->heat;
    unsigned seed = 2 * (round * YCSB_WORKLOADS + heat->workload);
    struct tally tally;

    for (struct player *player = field->players; player < field->players + field->count; player++) {
        if (!(player->buffer = malloc(heat->size)))
            return ss_fail(error, SS_NOMEM, "out of memory");
        if (shelf_open(heat->engine, heat->url, &player->shelf, error))
            return error->status;
    }
    if (play(field, seed, seconds / 4, &tally, error))
        return error->status;

    double in_enclave = meter_seconds(), in_server = heat->metered ? station_seconds(heat->metered) : 0;

    if (play(field, seed + 1, seconds, &tally, error))
        return error->status;
    if (heat->metered) {
        heat->in_enclave[round] = (meter_seconds() - in_enclave) / (double)tally.requests;
        heat->in_server[round] = (station_seconds(heat->metered) - in_server) / (double)tally.requests;
    }
    return score(field, round, tally, error);
}

ss_status heat_run(struct heat *heat, const struct ycsb_plan *plan, unsigned round, struct ss_error *error)
{
    size_t bytes = plan->clients * sizeof(struct player);
    struct field field = { heat, plan->clients, aligned_alloc(_Alignof(struct player), bytes) };

    if (!field.players)
        return ss_fail(error, SS_NOMEM, "out of memory");
    memset(field.players, 0, bytes);

    ss_status status = hold(&field, plan->quick ? 0.02 : 0.2, round, error);

    for (struct player *player = field.players; player < field.players + field.count; player++) {
        if (player->shelf)
            player->shelf->close(player->shelf);
        free(player->buffer);
        writer_free(&player->latencies);
    }
    free(field.players);
    return status;
}
