#include "tui/feed/probe.h"

#include <string.h>

static ss_status observe_locally(const struct probe *probe, enum observation what, struct rows *rows,
                                 struct ss_error *error)
{
    struct writer values = { 0 };
    struct value row[PAGES_COLUMN_COUNT];
    ss_status status = client_observe(probe->local, what, &values, error);

    rows->columns = what == OBSERVE_STATS ? STATS_COLUMN_COUNT : PAGES_COLUMN_COUNT;
    for (struct reader reader = reader_of(values.bytes, values.size); reader.left && !reader.failed;) {
        for (size_t i = 0; i < rows->columns; i++)
            row[i] = read_value(&reader);
        rows_add(rows, row);
    }
    writer_free(&values);
    return status;
}

ss_status probe_query(struct probe *probe, const char *sql, struct rows *rows, struct ss_error *error)
{
    ss_status status = SS_OK;

    pthread_mutex_lock(&probe->lock);
    if (!probe->remote)
        status = ss_fail(error, SS_HOST, "the server is not connected");
    else if ((status = rows_query(rows, probe->remote, sql, NULL, NULL)))
        *error = *client_error(probe->remote);
    pthread_mutex_unlock(&probe->lock);
    return status;
}

ss_status probe_observe(struct probe *probe, enum observation what, struct rows *rows, struct ss_error *error)
{
    if (probe->local)
        return observe_locally(probe, what, rows, error);
    return probe_query(probe,
                       what == OBSERVE_STATS ? "SELECT " STATS_COLUMNS " FROM sqlshield_stats"
                                             : "SELECT " PAGES_COLUMNS " FROM sqlshield_pages",
                       rows, error);
}

static struct value stat_named(const struct rows *stats, const char *name)
{
    size_t row = 0;

    while (row < stats->count && strcmp(rows_text(stats, row, 0), name) != 0)
        row++;
    return rows_at(stats, row, 1);
}

ss_status probe_figures(struct probe *probe, struct figures *figures, struct ss_error *error)
{
    const struct {
        const char *name;
        int64_t *figure;
    } places[] = {
        { "warm_size_bytes", &figures->warm_size },
        { "warm_bytes", &figures->warm_bytes },
        { "warm_footprint_bytes", &figures->warm_footprint },
        { "warm_hits", &figures->hits },
        { "warm_misses", &figures->misses },
        { "evictions", &figures->evictions },
        { "pinned_pages", &figures->pinned },
        { "pages_sealed", &figures->sealed },
        { "pages_unsealed", &figures->unsealed },
        { "cold_bytes", &figures->cold_bytes },
        { "heap_bytes", &figures->heap_bytes },
        { "heap_limit_bytes", &figures->heap_limit },
        { "code_bytes", &figures->code_bytes },
        { "epc_bytes", &figures->epc_bytes },
    };
    struct rows stats = { 0 };
    ss_status status = probe_observe(probe, OBSERVE_STATS, &stats, error);
    struct value mode = stat_named(&stats, "vme_mode");

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct value value = stat_named(&stats, places[i].name);
        bool is_known = value.type == VALUE_INTEGER && value.integer >= 0 && value.integer < INT64_MAX / 8;

        *places[i].figure = is_known ? value.integer : UNKNOWN_FIGURE;
    }
    if (!status)
        status = parse_vme_mode(mode.type == VALUE_TEXT ? mode.bytes : "", &figures->mode, error);
    rows_free(&stats);
    return status;
}

bool probe_is_lost(struct probe *probe)
{
    pthread_mutex_lock(&probe->lock);

    bool is_lost = !probe->local && (!probe->remote || client_is_lost(probe->remote));

    pthread_mutex_unlock(&probe->lock);
    return is_lost;
}

void probe_connect(struct probe *probe, struct client *remote)
{
    pthread_mutex_lock(&probe->lock);
    client_close(probe->remote);
    probe->remote = remote;
    pthread_mutex_unlock(&probe->lock);
}
