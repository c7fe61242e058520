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
    uint64_t writer = state->writers[index];

    memset(page, writer ? 'p' : 0, VME_PAGE_SIZE);
    page[0] = page[PAGE_WORDS - 1] = writer;
    page[1] = writer ? index : 0;
}

ss_status state_write(struct state *state, struct vme_view *view, uint64_t first_page, uint64_t count)
{
    uint64_t page[PAGE_WORDS];
    ss_status status = SS_OK;

    assert_true(first_page + count <= MODEL_PAGES_MAX);
    for (uint64_t index = first_page; index < first_page + count && !status; index++) {
        state->writers[index] = (uint8_t)state->serial;
        if (index >= state->page_count)
            state->page_count = index + 1;
        fill_page(page, state, index);
        status = vme_write(view, index * VME_PAGE_SIZE, page, sizeof page);
    }
    return status;
}

ss_status state_resize(struct state *state, struct vme_view *view, uint64_t page_count)
{
    assert_true(page_count <= MODEL_PAGES_MAX);
    memset(state->writers + page_count, 0, MODEL_PAGES_MAX - page_count);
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
            fail_msg("page %llu of state %u is from state %llu, not %u", (unsigned long long)index,
                     state->serial, (unsigned long long)found[0], state->writers[index]);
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
