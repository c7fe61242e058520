/* history.h: every state that a workload has tried to give its database, and which may still be found.
 *
 * A state has a serial number, and each of its pages names the states that wrote it. Every change rewrites
 * the first word, as SQLite's do a counter, so that word says which state a reader has. State 0 is the empty
 * database. */
#pragma once

#include "vme/file.h"

#define PAGE_TEXT "of a page" /* in each that has been written whole */

enum {
    MODEL_PAGES_MAX = 6000
};

/* The ways to write a page. Each small one has words of its own, so none hides the loss of another. */
enum page_change {
    A_WORD,
    SEVERAL_RUNS,
    FIRST_AND_LAST_WORD,
    A_LONG_RUN, /* four of these fill a block of the log */
    SMALL_CHANGES,
    NO_CHANGE = SMALL_CHANGES,
    WHOLE_PAGE,
    CHANGES
};

struct page_writers {
    uint8_t whole;                /* 0 for a page of zeroes */
    uint8_t small[SMALL_CHANGES]; /* since then, or 0 */
};

struct state {
    unsigned serial, parent;
    bool offered; /* its commit has begun */
    uint64_t page_count;
    struct page_writers writers[MODEL_PAGES_MAX];
};

void history_reset(void);
/* A copy of `parent`, to be changed in step with a view. */
struct state *history_branch(const struct state *parent);
ss_status state_change(struct state *state, struct vme_view *view, uint64_t index, enum page_change change);
/* Whole pages. */
ss_status state_write(struct state *state, struct vme_view *view, uint64_t first_page, uint64_t count);
ss_status state_resize(struct state *state, struct vme_view *view, uint64_t page_count);

/* These fail the test if the view holds anything but a state that was offered, whole. The first reads only
 * enough to tell which. */
ss_status history_identify(const struct vme_view *view, const struct state **state);
ss_status state_compare(const struct state *state, const struct vme_view *view);

/* Fails the test if `state` lacks anything of `earlier`. */
void state_require_after(const struct state *state, const struct state *earlier);
const struct state *history_acknowledged(void);
/* NULL, or a state before the last that was acknowledged, changes nothing. */
void history_acknowledge(const struct state *state);
