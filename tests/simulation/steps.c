#include "simulation/steps.h"

#include "support/testing.h"

enum {
    SMALL_PAGES = 12,
    RECORD_PAGES = 110,
    LOG_PAGES = 2048
};

ss_status read_all(struct user *user)
{
    ss_status status = user_begin_read(user);

    if (status)
        return status;
    status = state_compare(user->seen, &user->view);
    vme_end_read(&user->view);
    return status ? status : user_settle(user);
}

ss_status change_pages(struct user *user, uint64_t first_page, uint64_t count, struct state **state)
{
    ss_status status = user_begin_write(user);

    if (status)
        return status;
    *state = history_branch(user->seen);
    status = state_write(*state, &user->view, 0, 1);
    return status ? status : state_write(*state, &user->view, first_page, count);
}

ss_status touch_pages(struct user *user, uint64_t first_page, uint64_t count, enum page_change change,
                      struct state **state)
{
    ss_status status = user_begin_write(user);

    if (status)
        return status;
    *state = history_branch(user->seen);
    status = state_change(*state, &user->view, 0, FIRST_AND_LAST_WORD);
    for (uint64_t index = first_page; index < first_page + count && !status; index++)
        status = state_change(*state, &user->view, index,
                              change == CHANGES ? (enum page_change)world_below(CHANGES) : change);
    return status;
}

static ss_status commit(struct user *user, struct state *state, ss_status status)
{
    if (status || (status = user_publish(user, state)))
        return status;
    return user_settle(user);
}

static ss_status commit_pages(struct user *user, uint64_t first_page, uint64_t count)
{
    struct state *state = NULL;
    ss_status status = change_pages(user, first_page, count, &state);

    return commit(user, state, status);
}

ss_status commit_touches(struct user *user, uint64_t first_page, uint64_t count, enum page_change change)
{
    struct state *state = NULL;
    ss_status status = touch_pages(user, first_page, count, change, &state);

    return commit(user, state, status);
}

/* Half of them come back to the first pages, so that patches fall on patches. */
ss_status commit_a_little(struct user *user)
{
    uint64_t first_page = world_below(world_below(2) ? SMALL_PAGES : 2);

    return commit_touches(user, first_page, world_below(4), CHANGES);
}

ss_status commit_blocks_of_patches(struct user *user)
{
    struct state *state = NULL;
    ss_status status = touch_pages(user, 1, SMALL_PAGES, A_LONG_RUN, &state);

    for (uint64_t index = SMALL_PAGES + 1; index <= 2 * (uint64_t)SMALL_PAGES && !status; index++)
        status = state_change(state, &user->view, index, (enum page_change)world_below(CHANGES));
    return commit(user, state, status);
}

ss_status commit_several_records(struct user *user)
{
    uint64_t first_page = world_below(SMALL_PAGES);

    return commit_pages(user, first_page, RECORD_PAGES + world_below(SMALL_PAGES));
}

ss_status commit_past_the_log(struct user *user)
{
    return commit_pages(user, 1, LOG_PAGES + WARM_SIZE_MIN / PAGE_BYTES + world_below(SMALL_PAGES));
}

ss_status fill_the_log(struct user *user)
{
    const uint64_t commits = 31, blocks_each = 66;
    ss_status status = SS_OK;

    for (uint64_t i = 0; i < commits && !status; i++)
        status = commit_pages(user, 1, blocks_each - 2);
    return status;
}

static ss_status roll_back_pages(struct user *user, uint64_t count)
{
    struct state *state = NULL;
    ss_status status = touch_pages(user, 1, count, CHANGES, &state);

    if (!status)
        vme_end_read(&user->view);
    return status ? status : read_all(user);
}

ss_status roll_back_a_little(struct user *user)
{
    return roll_back_pages(user, world_below(4 * SMALL_PAGES));
}

ss_status roll_back_past_the_log(struct user *user)
{
    return roll_back_pages(user, LOG_PAGES + 2 * WARM_SIZE_MIN / PAGE_BYTES);
}

ss_status shrink(struct user *user)
{
    struct state *state = NULL;
    ss_status status = touch_pages(user, 0, 0, NO_CHANGE, &state);

    if (!status) {
        uint64_t most = state->page_count < SMALL_PAGES ? state->page_count : SMALL_PAGES;

        status = state_resize(state, &user->view, 1 + world_below(most));
    }
    return commit(user, state, status);
}

ss_status grow(struct user *user)
{
    struct state *state = NULL;
    ss_status status = change_pages(user, 0, 0, &state);

    if (!status && !(status = state_resize(state, &user->view, state->page_count + 1 + world_below(4))))
        status = state_write(state, &user->view, state->page_count - 1, 1);
    return commit(user, state, status);
}

/* The pages that come back are zeroes, but for what is written then. */
ss_status shrink_and_grow(struct user *user)
{
    struct state *state = NULL;
    ss_status status = touch_pages(user, 1, 2, CHANGES, &state);

    if (!status)
        status = state_resize(state, &user->view, 1 + world_below(2));
    for (uint64_t index = 2; index < SMALL_PAGES && !status; index += 1 + world_below(4))
        status = state_change(state, &user->view, index, (enum page_change)world_below(CHANGES));
    return commit(user, state, status);
}

ss_status vacuum(struct user *user)
{
    struct state *state = NULL;
    ss_status status = change_pages(user, 0, 0, &state);

    if (!status && !(status = state_resize(state, &user->view, 1 + state->page_count * 3 / 4)) &&
        !(status = state_write(state, &user->view, 0, state->page_count)))
        vme_shrink_at_commit(&user->view);
    return commit(user, state, status);
}

ss_status defer(struct user *user)
{
    ss_status status = user_open(user);

    user->database.defers = !status;
    return status;
}

ss_status stop_deferring(struct user *user)
{
    user->database.defers = false;
    return user_settle(user);
}

/* Leaves nothing in the way of a change of keys, and no fact in doubt. */
static ss_status clear_the_way(struct user *user)
{
    ss_status status = user_release_snapshot(user);

    if (!status && !(status = user_begin_write(user)))
        vme_end_read(&user->view);
    return status;
}

/* A change of keys settles all that came before it, whether or not the user defers. */
static ss_status keys_changed(struct user *user, enum fact *fact, enum fact outcome, ss_status status)
{
    if (*fact != outcome)
        *fact = status ? IN_DOUBT : outcome;
    if (!status)
        history_acknowledge(user->seen);
    return status;
}

static ss_status change_keys(struct user *user, struct key_change change, enum fact has_guest)
{
    bool leaves_old_pages = false;
    ss_status status = vme_change_keys(user->database.file, &change, &leaves_old_pages, &user->error);

    user->database.leaves_old_pages = leaves_old_pages;
    return keys_changed(user, &world.has_guest, has_guest, status);
}

ss_status add_guest(struct user *user)
{
    ss_status status = clear_the_way(user);

    if (status || world.has_guest == IS_TRUE)
        return status;
    return change_keys(user, (struct key_change){ .add = &guest_key, .label = "guest" }, IS_TRUE);
}

ss_status remove_guest(struct user *user)
{
    ss_status status = clear_the_way(user);

    if (status || world.has_guest == IS_FALSE)
        return status;

    uint32_t number = store_facts(vme_store(user->database.file)).header->last_key_number;
    return change_keys(user, (struct key_change){ .remove = number }, IS_FALSE);
}

ss_status rotate(struct user *user)
{
    ss_status status = clear_the_way(user);

    return status ? status : change_keys(user, (struct key_change){ .rotates = true }, world.has_guest);
}

/* The other process could not go on in a mode that does not encrypt. */
ss_status encrypt_file(struct user *user)
{
    struct user *other = other_than(user);
    ss_status status = clear_the_way(user);

    if (status || world.is_encrypted == IS_TRUE)
        return status;
    if (other->database.vme)
        assert_ok(vme_set_mode(other->database.vme, vme_default_mode, &other->error));
    return keys_changed(user, &world.is_encrypted, IS_TRUE,
                        database_set_mode(&user->database, vme_default_mode, &user->error));
}

ss_status set_annex(struct user *user, size_t size)
{
    ss_status status = user_begin_write(user);

    if (status)
        return status;
    vme_end_read(&user->view);

    struct annex_draft draft = annex_draft(++world.annex_offered, size);
    if (!(status = change_keys(user, (struct key_change){ .annex = &draft.editor }, world.has_guest)))
        world.annex_acknowledged = draft.serial;
    return status;
}

ss_status change_annex(struct user *user)
{
    return set_annex(user, 100 + world_below(3 * PAGE_BYTES));
}

ss_status hold_file(struct user *user)
{
    ss_status status = user_open(user);

    return status ? status : vme_hold(user->database.file, &user->error);
}

ss_status close_file(struct user *user)
{
    return user_close(user);
}

ss_status be_killed(struct user *user)
{
    user_kill(user);
    return SS_OK;
}

ss_status lose_power(struct user *user)
{
    (void)user;
    world_lose_power();
    return SS_OK;
}

ss_status verify(struct user *user)
{
    (void)user;
    return tool_verify(DATABASE);
}

/* The user is killed first, so that there may be a log to take over. */
ss_status adopt(struct user *user)
{
    struct user *other = other_than(user);
    ss_status status = other->must_reopen ? be_killed(other) : user_close(other);

    user_kill(user);
    return status ? status : tool_adopt(DATABASE);
}

ss_status back_up(struct user *user)
{
    const struct state *acknowledged = history_acknowledged();
    ss_status status = tool_copy(DATABASE, PURPOSE_BACK_UP, BACKUP, &world.backed_up);

    (void)user;
    if (world.backed_up)
        state_require_after(world.backed_up, acknowledged);
    return status;
}

ss_status restore(struct user *user)
{
    (void)user;
    if (!world.backed_up)
        return SS_OK;

    ss_status status = tool_copy(BACKUP, PURPOSE_RESTORE, RESTORED, &world.restored);
    assert_true(status || world.restored == world.backed_up);
    return status;
}

ss_status hold_snapshot(struct user *user)
{
    ss_status status = user_release_snapshot(user);

    if (status || (status = user_begin_read(user)) || (status = vme_begin_read(&user->snapshot)))
        return status;
    vme_end_read(&user->view);
    user->held = user->seen;
    return SS_OK;
}

ss_status release_snapshot(struct user *user)
{
    return user_release_snapshot(user);
}

ss_status switch_user(struct user *user)
{
    world.actor = other_than(user);
    return SS_OK;
}
