/* What patches take of the log, and what damage under one costs. test_crashes.c has them in every sweep. */
#include "simulation/refusal.h"
#include "store/internal.h"

enum {
    VICTIM = 2,
    PAGES = 4
};

static uint64_t log_blocks(void)
{
    return disk_find(LOG) ? disk_find(LOG)->cached.size / PAGE_BYTES : 0;
}

static void start_with_pages(uint64_t seed, uint64_t count)
{
    world_start(seed);
    assert_ok(commit_touches(&world.first, 0, count, WHOLE_PAGE));
    TAKE(close_file);
}

static void count_blocks(uint64_t seed)
{
    static const uint64_t blocks[CHANGES] = { [A_WORD] = 1,     [SEVERAL_RUNS] = 1, [FIRST_AND_LAST_WORD] = 1,
                                              [A_LONG_RUN] = 3, [NO_CHANGE] = 1,    [WHOLE_PAGE] = 13 };

    start_with_pages(seed, 13);
    for (enum page_change change = 0; change < CHANGES; change++) {
        uint64_t before = log_blocks();

        assert_ok(commit_touches(&world.first, 1, 12, change));
        assert_int_equal(log_blocks() - before, blocks[change]);
        assert_ok(read_all(&world.second));
    }
    assert_ok(user_close(&world.second));
    require_all_is_well();
}

TEST(small_changes_to_a_dozen_pages_share_blocks)
{
    for_each_seed(3, count_blocks);
}

static uint64_t blocks_for_a_word_in_each_page(void)
{
    uint64_t before = log_blocks();

    assert_ok(commit_touches(&world.first, 1, PAGES - 1, A_WORD));
    return log_blocks() - before;
}

/* A header that was never anchored does not count: an earlier release would open the file without it. */
TEST(patches_wait_until_a_header_of_format_3_is_anchored)
{
    start_with_pages(1, PAGES);
    TAKE(pose_as_format_2);
    assert_int_equal(blocks_for_a_word_in_each_page(), 1 + PAGES);
    kill_during(close_file, CALL_MOVE_ANCHOR);
    assert_int_equal(blocks_for_a_word_in_each_page(), 1 + PAGES);
    TAKE(close_file);
    assert_int_equal(blocks_for_a_word_in_each_page(), 1);
    require_all_is_well();
}

/* The count must survive the process, so the log is replayed half way. */
TEST(too_many_patched_pages_force_a_checkpoint)
{
    const uint64_t pages = 1024;

    start_with_pages(1, pages);
    for (uint64_t patched = pages; patched <= PATCHED_PAGES_MAX; patched += pages) {
        assert_ok(commit_touches(&world.first, 0, pages, FIRST_AND_LAST_WORD));
        assert_false(store_log_is_empty(vme_store(world.first.database.file)));
        if (patched == PATCHED_PAGES_MAX / 2)
            TAKE(be_killed);
    }
    assert_true(log_blocks() < 200);
    assert_ok(commit_touches(&world.first, 0, 0, NO_CHANGE));
    assert_true(store_log_is_empty(vme_store(world.first.database.file)));
    assert_ok(commit_touches(&world.first, 0, 0, NO_CHANGE));
    assert_false(store_log_is_empty(vme_store(world.first.database.file)));
    require_all_is_well();
}

/* Whoever has the key can write one, as this writer does by miscounting. */
TEST(a_log_that_patches_one_page_too_many_is_refused)
{
    const uint64_t pages = 1024;

    start_with_pages(1, pages);
    for (uint64_t patched = 0; patched < PATCHED_PAGES_MAX; patched += pages)
        assert_ok(commit_touches(&world.first, 0, pages, FIRST_AND_LAST_WORD));
    TAKE(verify);
    vme_store(world.first.database.file)->end.patched_pages = 0;
    assert_ok(commit_touches(&world.first, 0, 0, NO_CHANGE));
    TAKE(be_killed);
    require_refusal(EVENT_MODIFIED);
}

/* In a file that is not encrypted. A page begins with its writer and its index. */
static size_t offset_of(uint64_t index)
{
    const struct image *file = &disk_find(DATABASE)->cached;
    const uint64_t words[] = { history_acknowledged()->writers[index].whole, index };
    size_t offset = 2 * (size_t)HEADER_BYTES;

    while (offset < file->size && memcmp(file->bytes + offset, words, sizeof words) != 0)
        offset += PAGE_BYTES;
    assert_true(offset < file->size);
    return offset;
}

/* Seed 0 leaves the file unencrypted. */
static size_t start_with_a_victim(void)
{
    start_with_pages(0, PAGES);
    return offset_of(VICTIM);
}

static void flip(size_t offset)
{
    disk_find(DATABASE)->cached.bytes[offset] ^= 1;
}

static void require_only_the_victim_lost(struct user *user)
{
    uint8_t page[PAGE_BYTES];

    assert_ok(user_begin_read(user));
    assert_int_equal(host.event_count, 0);
    for (uint64_t index = 0; index < PAGES; index++)
        if (index != VICTIM)
            assert_ok(vme_read(&user->view, index * PAGE_BYTES, page, sizeof page));
    assert_int_equal(vme_read(&user->view, (uint64_t)VICTIM * PAGE_BYTES, page, sizeof page), SS_VIOLATION);
    assert_int_equal(host.last_event.first_page, VICTIM + 1);
    require_event(EVENT_MODIFIED);
    user_kill(user);
}

/* Once, though the page has several patches. */
static void open_and_hear_of_the_victim(void)
{
    assert_ok(user_open(&world.first));
    assert_int_equal(host.last_event.first_page, VICTIM + 1);
    require_event(EVENT_MODIFIED);
}

static void leave_patches(void)
{
    assert_ok(commit_touches(&world.first, 1, PAGES - 1, SEVERAL_RUNS));
    TAKE(be_killed);
}

static size_t damage_a_patched_page(void)
{
    size_t offset = start_with_a_victim();

    leave_patches();
    flip(offset);
    return offset;
}

TEST(damage_under_a_patch_costs_only_that_page)
{
    const struct state *copied = NULL;

    damage_a_patched_page();
    open_and_hear_of_the_victim();
    require_only_the_victim_lost(&world.first);
    assert_int_equal(tool_verify(DATABASE), SS_VIOLATION);
    require_event(EVENT_MODIFIED);
    assert_int_equal(tool_copy(DATABASE, PURPOSE_BACK_UP, BACKUP, &copied), SS_VIOLATION);
    assert_int_equal(rotate(&world.first), SS_VIOLATION);
    TAKE(be_killed);
    assert_ok(tool_adopt(DATABASE));
    host.event_count = 0;
    require_only_the_victim_lost(&world.first);
}

TEST(a_patch_is_applied_to_no_other_page_and_no_earlier_one)
{
    for (uint64_t source = VICTIM - 1; source <= VICTIM; source++) {
        uint8_t other[PAGE_BYTES];

        start_with_a_victim();
        memcpy(other, disk_find(DATABASE)->cached.bytes + offset_of(source), PAGE_BYTES);
        assert_ok(commit_touches(&world.first, VICTIM, 1, WHOLE_PAGE));
        TAKE(close_file);
        leave_patches();
        image_write(&disk_find(DATABASE)->cached, offset_of(VICTIM), other, PAGE_BYTES);
        open_and_hear_of_the_victim();
        require_only_the_victim_lost(&world.first);
    }
}

TEST(a_page_that_missed_its_patch_is_never_read_without_it)
{
    for (unsigned checkpoints = 0; checkpoints < 2; checkpoints++) {
        size_t offset = damage_a_patched_page();

        open_and_hear_of_the_victim();
        flip(offset);
        if (checkpoints) {
            assert_ok(commit_touches(&world.first, 0, 0, NO_CHANGE));
            TAKE(close_file);
        }
        require_only_the_victim_lost(&world.first);
    }
}

TEST(a_damaged_page_can_be_overwritten)
{
    for (unsigned patched = 0; patched < 2; patched++) {
        if (patched) {
            damage_a_patched_page();
            open_and_hear_of_the_victim();
        } else {
            flip(start_with_a_victim());
        }
        assert_ok(commit_touches(&world.first, VICTIM, 1, A_WORD));
        TAKE(be_killed, read_all, vacuum);
        assert_int_equal(host.event_count, patched);
        host.event_count = 0;
        require_all_is_well();
    }
}

TEST(the_genuine_page_helps_until_a_checkpoint_has_dropped_the_patch)
{
    size_t offset = damage_a_patched_page();

    open_and_hear_of_the_victim();
    TAKE(close_file);
    flip(offset);
    require_all_is_well();
}

TEST(a_changed_or_reordered_block_of_patches_is_refused)
{
    start_with_a_victim();
    leave_patches();
    leave_patches();
    assert_int_equal(log_blocks(), 2);
    keep_a_copy();

    struct image *log = &disk_find(LOG)->cached;
    for (size_t offset = 0; offset < log->size; offset += 251) {
        log->bytes[offset] ^= 1;
        require_refusal(EVENT_MODIFIED);
        log->bytes[offset] ^= 1;
    }
    for (size_t to = 0; to < 2; to++) {
        image_write(log, to * PAGE_BYTES, disk_find(COPY "-log")->cached.bytes + (1 - to) * PAGE_BYTES,
                    PAGE_BYTES);
        require_refusal(EVENT_REPLAYED);
        put_the_copy_back();
    }
    require_all_is_well();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(small_changes_to_a_dozen_pages_share_blocks),
        SIMULATED(patches_wait_until_a_header_of_format_3_is_anchored),
        SIMULATED(too_many_patched_pages_force_a_checkpoint),
        SIMULATED(a_log_that_patches_one_page_too_many_is_refused),
        SIMULATED(damage_under_a_patch_costs_only_that_page),
        SIMULATED(a_patch_is_applied_to_no_other_page_and_no_earlier_one),
        SIMULATED(a_page_that_missed_its_patch_is_never_read_without_it),
        SIMULATED(a_damaged_page_can_be_overwritten),
        SIMULATED(the_genuine_page_helps_until_a_checkpoint_has_dropped_the_patch),
        SIMULATED(a_changed_or_reordered_block_of_patches_is_refused),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
