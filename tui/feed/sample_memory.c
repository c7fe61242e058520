/* sample_memory.c (untrusted): the VME's counters, their rates, and the map of pages. */
#include <math.h>

#include "bench/timing.h"
#include "tui/feed/sampler.h"

#define PAGE_BYTES 4096

static void add_rates(struct memory *memory, const struct figures *before, double seconds)
{
    const struct figures *now = &memory->now;
    double hits = (double)(now->hits - before->hits), reads = hits + (double)(now->misses - before->misses);
    double pages = (double)(now->sealed - before->sealed + now->unsealed - before->unsealed);

    history_add(&memory->hit_rate, reads > 0 ? hits / reads : NAN);
    history_add(&memory->evictions, (double)(now->evictions - before->evictions) / seconds);
    history_add(&memory->crypto, pages * PAGE_BYTES / seconds);
}

ss_status sample_figures(struct sampler *sampler, struct ss_error *error)
{
    struct model *model = sampler->model;
    struct figures figures;
    double start = seconds_now();

    if (probe_figures(sampler->probe, &figures, error))
        return error->status;

    double now = seconds_now();

    model_lock(model);

    bool shows = figures.mode != model->memory.now.mode;

    model->memory.now = figures;
    model->contact.round_trip = now - start;
    if (sampler->figures_at)
        add_rates(&model->memory, &sampler->before, now - sampler->figures_at);
    (shows ? model_publish : model_unlock)(model);
    sampler->before = figures;
    sampler->figures_at = now;
    return SS_OK;
}

/* The counts of reads start afresh when the stretches change in size. */
static void note_reads(struct memory *memory, const struct rows *pages)
{
    const struct rows *before = &memory->pages;
    bool is_alike = rows_integer(pages, 1, PAGES_FIRST) == rows_integer(before, 1, PAGES_FIRST);

    for (size_t i = 0; i < STRETCHES_MAX; i++) {
        if (!is_alike || i >= pages->count || i >= before->count)
            memory->heat[i] = 0;
        else if (rows_integer(pages, i, PAGES_READS) != rows_integer(before, i, PAGES_READS))
            memory->heat[i] = HEAT_MAX;
        else if (memory->heat[i])
            memory->heat[i]--;
    }
}

void sample_pages(struct sampler *sampler)
{
    struct memory *memory = &sampler->model->memory;
    struct rows pages = { 0 };
    struct ss_error error;

    if (probe_observe(sampler->probe, OBSERVE_PAGES, &pages, &error) || pages.count > STRETCHES_MAX)
        rows_free(&pages);
    model_lock(sampler->model);
    note_reads(memory, &pages);
    rows_replace(&memory->pages, &pages);
    model_publish(sampler->model);
}
