/* sampler.h (untrusted): the thread that reads what changes by itself, and finds a lost server again. */
#pragma once

#include "tui/feed/probe.h"

/* The graphs get a value this often, and the map of pages twice as often. */
#define SAMPLE_SECONDS 0.5

struct sampler {
    struct model *model;
    struct probe *probe;
    uint64_t ticks;
    struct figures before;
    double figures_at, sessions_at; /* 0 if there is no sample to compare with */
    double log_due, retry_at;
};

void *sampler_run(void *sampler);

/* Its parts, without the lock. */
ss_status sample_figures(struct sampler *sampler, struct ss_error *error);
void sample_pages(struct sampler *sampler);
void sample_sessions(struct sampler *sampler);
void look_for_runner(struct sampler *sampler);
void end_session(struct sampler *sampler, int64_t id);
void sample_violations(struct sampler *sampler);

/* With the lock: the user has looked at the log. The home remembers it. */
void violations_mark_seen(struct model *model);
