/* A host that keeps old copies, changes files and lies. It is refused, or else the data is right: every read
 * here is held to history.h. Stale anchors are in test_ordering.c. */
#include "simulation/refusal.h"

enum {
    LIES = 7
};

static struct image *bytes_of(const char *path)
{
    return &disk_find(path)->cached;
}

static void copy_from_the_copy(size_t offset, size_t size)
{
    image_write(bytes_of(DATABASE), offset, bytes_of(COPY)->bytes + offset, size);
}

/* Three records, each a block and two pages, follow a checkpoint. */
enum {
    RECORDS = 3,
    RECORD_BYTES = 3 * PAGE_BYTES,
    LOG_BYTES = RECORDS * RECORD_BYTES
};

static void leave_a_log(void)
{
    for (uint64_t page = 1; page <= RECORDS; page++) {
        struct state *state = NULL;

        assert_ok(change_pages(&world.first, page, 1, &state));
        assert_ok(user_publish(&world.first, state));
        assert_ok(user_settle(&world.first));
    }
    TAKE(be_killed);
    assert_int_equal(bytes_of(LOG)->size, LOG_BYTES);
}

static void start_with_a_log(uint64_t seed)
{
    world_start(seed);
    TAKE(grow, close_file);
    leave_a_log();
    keep_a_copy();
}

TEST(an_old_file_is_a_rollback)
{
    step *const ways_on[][3] = { { commit_a_little, be_killed },
                                 { commit_a_little, close_file },
                                 { rotate } };

    for (size_t way = 0; way < COUNT_OF(ways_on); way++) {
        start_with_a_log(way);
        take_steps(ways_on[way]);
        put_the_copy_back();
        require_refusal(EVENT_ROLLED_BACK);
        assert_true(host.last_event.commit_found < host.last_event.commit_expected);
    }
}

TEST(so_it_is_under_a_process_that_has_it_open)
{
    start_with_a_log(1);
    TAKE(vacuum);
    put_the_copy_back();
    assert_int_equal(read_all(&world.first), SS_VIOLATION);
    require_event(EVENT_ROLLED_BACK);
}

/* Returns whether it was refused. */
static bool offer_an_old_slot(size_t offset)
{
    const struct state *found = NULL;
    uint8_t genuine[PAGE_BYTES];

    memcpy(genuine, bytes_of(DATABASE)->bytes + offset, PAGE_BYTES);
    copy_from_the_copy(offset, PAGE_BYTES);

    ss_status status = tool_read(DATABASE, &owner_key, &found);
    if (status) {
        assert_int_equal(status, SS_VIOLATION);
        require_event(EVENT_MODIFIED);
        assert_int_equal(tool_verify(DATABASE), SS_VIOLATION);
        host.event_count = 0;
    }
    image_write(bytes_of(DATABASE), offset, genuine, PAGE_BYTES);
    return status;
}

static void offer_old_slots(uint64_t seed)
{
    struct state *state = NULL;
    uint64_t refusals = 0;

    world_start(seed);
    for (unsigned round = 0; round < 4; round++) {
        if (round == 2)
            keep_a_copy();
        assert_ok(change_pages(&world.first, 1, 7, &state));
        assert_ok(user_publish(&world.first, state));
        TAKE(close_file);
    }
    image_resize(bytes_of(COPY), bytes_of(DATABASE)->size);
    for (size_t offset = 2 * HEADER_BYTES; offset < bytes_of(DATABASE)->size; offset += PAGE_BYTES)
        refusals += offer_an_old_slot(offset);
    assert_int_equal(refusals, state->page_count + 1);
    require_all_is_well();
}

TEST(every_old_page_and_node_is_refused)
{
    for_each_seed(2, offer_old_slots);
}

TEST(a_file_that_is_cut_short_is_refused)
{
    world_start(1);
    TAKE(commit_a_little, close_file);
    for (size_t size = bytes_of(DATABASE)->size - 1; size > PAGE_BYTES / 2; size -= PAGE_BYTES / 2) {
        image_resize(bytes_of(DATABASE), size);
        require_refusal(EVENT_TRUNCATED);
    }
}

TEST(a_log_that_is_cut_short_or_missing_is_refused)
{
    start_with_a_log(0);
    for (size_t size = LOG_BYTES; size;) {
        image_resize(bytes_of(LOG), size -= PAGE_BYTES / 2);
        require_refusal(size % RECORD_BYTES ? EVENT_TRUNCATED : EVENT_ROLLED_BACK);
    }
    disk_remove(LOG);
    require_refusal(EVENT_ROLLED_BACK);
}

static void change_the_log(uint64_t seed)
{
    start_with_a_log(seed);
    for (size_t block = 0; block < LOG_BYTES; block += PAGE_BYTES) {
        size_t offset = block + world_below(PAGE_BYTES);

        bytes_of(LOG)->bytes[offset] ^= (uint8_t)(1U << world_below(8));
        require_refusal(EVENT_MODIFIED);
        put_the_copy_back();
    }
    require_all_is_well();
}

TEST(a_changed_bit_in_any_block_of_the_log_is_refused)
{
    for_each_seed(2, change_the_log);
}

TEST(a_spliced_log_is_refused)
{
    start_with_a_log(1);
    for (size_t from = 0; from < LOG_BYTES; from += PAGE_BYTES)
        for (size_t to = from % RECORD_BYTES; to < LOG_BYTES; to += RECORD_BYTES) {
            bool is_record = from % RECORD_BYTES == 0;

            image_write(bytes_of(LOG), to, bytes_of(COPY "-log")->bytes + from,
                        is_record ? RECORD_BYTES : PAGE_BYTES);
            if (to != from)
                require_refusal(is_record ? EVENT_REPLAYED : EVENT_MODIFIED);
            put_the_copy_back();
        }
}

TEST(the_log_of_an_earlier_checkpoint_is_refused_or_ignored)
{
    start_with_a_log(1);
    TAKE(commit_a_little, close_file);
    disk_copy(COPY "-log", LOG);
    TAKE(read_all, close_file);
    leave_a_log();
    disk_copy(COPY "-log", LOG);
    require_refusal(EVENT_REPLAYED);
}

static void withhold(step *take)
{
    start_with_a_log(1);
    kill_during(take, CALL_MOVE_ANCHOR);
    keep_a_copy();
    TAKE(read_all, close_file);

    const struct state *acknowledged = history_acknowledged();
    assert_int_equal(acknowledged->serial, 1 + RECORDS);
    take_steps((step *const[]){ take, be_killed, NULL });
    put_the_copy_back();
}

TEST(a_record_that_was_never_acknowledged_is_refused_when_offered_later)
{
    withhold(commit_a_little);
    require_refusal(EVENT_FORKED);
}

TEST(so_is_a_checkpoint)
{
    withhold(add_guest);
    require_refusal(EVENT_FORKED);
}

TEST(an_old_header_does_not_bring_back_a_removed_slot)
{
    const struct state *found = NULL;

    for (size_t place = 0; place < 2; place++) {
        world_start(place);
        TAKE(grow, add_guest);
        keep_a_copy();
        TAKE(remove_guest, close_file);
        copy_from_the_copy(place * HEADER_BYTES, HEADER_BYTES);
        assert_int_equal(tool_read(DATABASE, &guest_key, &found), SS_REFUSED);
        require_event(EVENT_FAILED_AUTHENTICATION);
        TAKE(read_all, close_file);
        copy_from_the_copy(0, 2 * HEADER_BYTES);
        assert_int_equal(tool_read(DATABASE, &guest_key, &found), SS_VIOLATION);
        require_event(EVENT_ROLLED_BACK);
        require_refusal(EVENT_ROLLED_BACK);
    }
}

static void open_two_copies(uint64_t seed)
{
    start_with_a_log(seed);
    assert_ok(user_open_as(&world.second, COPY, PURPOSE_WRITE, &owner_key));
    assert_ok(read_all(&world.second));
}

TEST(of_two_live_copies_the_one_left_behind_answers_no_more)
{
    open_two_copies(1);
    TAKE(commit_a_little);
    assert_int_equal(read_all(&world.second), SS_VIOLATION);
    require_event(EVENT_ROLLED_BACK);
    require_all_is_well();
}

TEST(of_two_live_copies_that_write_at_once_only_one_commits)
{
    for (unsigned checkpoints = 0; checkpoints < 2; checkpoints++) {
        struct state *rival = NULL;

        open_two_copies(checkpoints);
        assert_ok(change_pages(&world.second, 1, 1, &rival));
        if (checkpoints)
            vme_shrink_at_commit(&world.second.view);
        TAKE(commit_a_little);
        host.process = &world.second.process;

        ss_status status = user_publish(&world.second, rival);
        assert_int_equal(status ? status : user_settle(&world.second), SS_VIOLATION);
        assert_int_equal(user_close(&world.second), SS_VIOLATION);
        require_event(EVENT_FORKED);
        require_all_is_well();
    }
}

TEST(a_database_with_no_anchor_is_refused_until_adopted)
{
    start_with_a_log(1);
    host.anchors[0] = (struct fake_anchor){ 0 };
    require_refusal(EVENT_UNANCHORED);
    TAKE(adopt);
    require_all_is_well();
}

TEST(a_backup_does_not_pass_for_the_database)
{
    world_start(1);
    TAKE(grow, vacuum, back_up);
    disk_copy(BACKUP, DATABASE);
    assert_int_equal(read_all(&world.first), SS_VIOLATION);
    require_event(EVENT_FORKED);
    assert_int_equal(user_open(&world.second), SS_INVALID);
    assert_contains(world.second.error.message, "is a backup");
    assert_int_equal(tool_adopt(DATABASE), SS_INVALID);
}

static unsigned answers, false_answer, lie;

static void lie_once(enum host_call call, int64_t *result, uint8_t *bytes)
{
    const int64_t numbers[] = { !*result, *result / 2, *result + PAGE_BYTES, INT64_MAX, HOST_MISSING };

    if (++answers != false_answer)
        return;
    if (lie < COUNT_OF(numbers))
        *result = numbers[lie];
    else if (lie == COUNT_OF(numbers))
        put_the_copy_back();
    else if (bytes && (*result || call == CALL_READ_ANCHOR))
        bytes[world_below(call == CALL_READ ? (uint64_t)*result : ANCHOR_BYTES)] ^= 1;
}

static bool went_through(step *take)
{
    unsigned events = host.event_count;
    ss_status status = take(&world.first);

    assert_true(status != SS_VIOLATION || host.event_count > events);
    return !status;
}

/* Returns whether the lie was told. */
static bool meet_a_lie(uint64_t seed, unsigned point)
{
    world_start(seed);
    TAKE(commit_a_little, change_annex);
    keep_a_copy();
    TAKE(vacuum, change_annex, commit_a_little, be_killed);
    world.expects_busy = true;
    answers = 0;
    false_answer = point;
    host.answers = lie_once;

    bool is_whole = went_through(read_all) && went_through(commit_a_little) && went_through(close_file);
    bool was_told = answers >= point;
    assert_true(is_whole || was_told);
    host.answers = NULL;
    TAKE(be_killed);
    went_through(read_all);
    return was_told;
}

static void tell_lies(uint64_t seed)
{
    for (lie = 0; lie < LIES; lie++) {
        unsigned point = 1;

        while (meet_a_lie(seed + lie, point))
            point++;
        assert_true(point > 30);
    }
}

TEST(no_false_answer_and_no_change_between_two_reads_gives_wrong_data)
{
    for_each_seed(1, tell_lies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(an_old_file_is_a_rollback),
        SIMULATED(so_it_is_under_a_process_that_has_it_open),
        SIMULATED(every_old_page_and_node_is_refused),
        SIMULATED(a_file_that_is_cut_short_is_refused),
        SIMULATED(a_log_that_is_cut_short_or_missing_is_refused),
        SIMULATED(a_changed_bit_in_any_block_of_the_log_is_refused),
        SIMULATED(a_spliced_log_is_refused),
        SIMULATED(the_log_of_an_earlier_checkpoint_is_refused_or_ignored),
        SIMULATED(a_record_that_was_never_acknowledged_is_refused_when_offered_later),
        SIMULATED(so_is_a_checkpoint),
        SIMULATED(an_old_header_does_not_bring_back_a_removed_slot),
        SIMULATED(of_two_live_copies_the_one_left_behind_answers_no_more),
        SIMULATED(of_two_live_copies_that_write_at_once_only_one_commits),
        SIMULATED(a_database_with_no_anchor_is_refused_until_adopted),
        SIMULATED(a_backup_does_not_pass_for_the_database),
        SIMULATED(no_false_answer_and_no_change_between_two_reads_gives_wrong_data),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
