#include "simulation/history.h"

#include "support/testing.h"

enum {
    PAGE_WORDS = VME_PAGE_SIZE / sizeof(uint64_t)
};

static struct state states[UINT8_MAX + 1];
static unsigned state_count;
static const struct state *acknowledged;

void history_reset(void)
{
    states[0] = (struct state){ .offered = true };
    state_count = 1;
    acknowledged = &states[0];
}

struct state *history_branch(const struct state *parent)
{
    assert_true(state_count < COUNT_OF(states));

    struct state *state = &states[state_count];
    *state = *parent;
    state->parent = parent->serial;
    state->serial = state_count++;
    state->offered = false;
    return state;
}

static void fill_page(uint64_t page[PAGE_WORDS], const struct state *state, uint64_t index)
{
    static const struct {
        enum page_change change;
        size_t first, count;
    } runs[] = { { FIRST_AND_LAST_WORD, 0, 1 },
                 { A_WORD, 7, 1 },
                 { SEVERAL_RUNS, 20, 3 },
                 { SEVERAL_RUNS, 24, 1 },
                 { SEVERAL_RUNS, 100, 30 },
                 { A_LONG_RUN, 200, 120 },
                 { FIRST_AND_LAST_WORD, PAGE_WORDS - 1, 1 } };
    const struct page_writers *writers = &state->writers[index];

    memset(page, writers->whole, VME_PAGE_SIZE);
    page[0] = writers->whole;
    page[1] = writers->whole ? index : 0;
    if (writers->whole)
        memcpy(page + 2, PAGE_TEXT, sizeof PAGE_TEXT);
    for (size_t run = 0; run < COUNT_OF(runs); run++) {
        uint64_t writer = writers->small[runs[run].change];

        for (size_t word = runs[run].first; writer && word < runs[run].first + runs[run].count; word++)
            page[word] = writer | index << 16 | (uint64_t)word << 48;
    }
}

ss_status state_change(struct state *state, struct vme_view *view, uint64_t index, enum page_change change)
{
    uint64_t page[PAGE_WORDS];

    assert_true(index < MODEL_PAGES_MAX);
    if (change == WHOLE_PAGE)
        state->writers[index] = (struct page_writers){ .whole = (uint8_t)state->serial };
    else if (change != NO_CHANGE)
        state->writers[index].small[change] = (uint8_t)state->serial;
    if (index >= state->page_count)
        state->page_count = index + 1;
    fill_page(page, state, index);
    return vme_write(view, index * VME_PAGE_SIZE, page, sizeof page);
}

ss_status state_write(struct state *state, struct vme_view *view, uint64_t first_page, uint64_t count)
{
    ss_status status = SS_OK;

    for (uint64_t index = first_page; index < first_page + count && !status; index++)
        status = state_change(state, view, index, WHOLE_PAGE);
    return status;
}

ss_status state_resize(struct state *state, struct vme_view *view, uint64_t page_count)
{
    assert_true(page_count <= MODEL_PAGES_MAX);
    memset(state->writers + page_count, 0, (MODEL_PAGES_MAX - page_count) * sizeof *state->writers);
    state->page_count = page_count;
    return vme_truncate(view, page_count * VME_PAGE_SIZE);
}

ss_status history_identify(const struct vme_view *view, const struct state **state)
{
    uint64_t serial = 0;
    ss_status status = vme_read(view, 0, &serial, sizeof serial);

    if (!status && (serial >= state_count || !states[serial].offered))
        fail_msg("the database is in state %llu, which was never committed", (unsigned long long)serial);
    *state = status ? NULL : &states[serial];
    return status;
}

ss_status state_compare(const struct state *state, const struct vme_view *view)
{
    uint64_t found[PAGE_WORDS], expected[PAGE_WORDS];
    ss_status status = SS_OK;

    assert_int_equal(vme_size(view), state->page_count * VME_PAGE_SIZE);
    for (uint64_t index = 0; index < state->page_count && !status; index++) {
        fill_page(expected, state, index);
        status = vme_read(view, index * VME_PAGE_SIZE, found, sizeof found);
        if (!status && memcmp(found, expected, sizeof found) != 0)
            fail_msg("page %llu is not as state %u left it", (unsigned long long)index, state->serial);
    }
    return status;
}

void state_require_after(const struct state *state, const struct state *earlier)
{
    unsigned serial = state->serial;

    while (serial > earlier->serial)
        serial = states[serial].parent;
    if (serial != earlier->serial)
        fail_msg("the database is in state %u, which has lost commit %u", state->serial, earlier->serial);
}

const struct state *history_acknowledged(void)
{
    return acknowledged;
}

void history_acknowledge(const struct state *state)
{
    if (state && state->serial > acknowledged->serial)
        acknowledged = state;
}
