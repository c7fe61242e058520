/* The ordering rules that concern what a client is told, with real SQL through the real session layer. The
 * others are in test_ordering.c. */
#include "simulation/client.h"
#include "simulation/sweep.h"
#include "sqlshield_u.h"

/* Each list ends with an empty one. */
struct statement {
    const char *sql;
    int64_t sum; /* that is committed after it */
};

static struct client client;

static void start(uint64_t seed)
{
    client_kill(&client);
    world_start(seed);
    host.key_file = &owner_key;
    assert_ok(client_open(&client, &(struct secret){ .kind = SLOT_NONE }));
    assert_ok(client_sql(&client, "CREATE TABLE t(n, filling)"));
}

static int64_t sum_after_a_power_cut(const struct secret *secret)
{
    client_kill(&client);
    host_lose_power();
    assert_ok(client_open(&client, secret));
    assert_ok(client_sql(&client, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
    assert_int_equal(client.value, 1);
    assert_ok(client_sql(&client, "SELECT ifnull(sum(n), 0) FROM t"));
    return client.value;
}

/* The log is deleted first, so that the first commit has to make its name durable too. */
static bool run_statements(const void *workload, const struct trial *trial)
{
    const struct statement *next = workload;
    int64_t acknowledged = 0;
    ss_status status = SS_OK;

    start(trial->seed);
    assert_ok(client_close(&client));
    disk_sync_folder();
    assert_ok(client_open(&client, &owner_key));
    trial_begin(trial);
    fault_arm(trial->fault);
    for (; next->sql && !(status = client_sql(&client, next->sql)); next++)
        acknowledged = next->sum;
    fault_disarm();
    if (status && status != SS_HOST)
        fail_msg("%s: status %d: %s", next->sql, (int)status, client.error.message);

    int64_t found = sum_after_a_power_cut(&owner_key);
    assert_int_equal(found, status && found == next->sum ? next->sum : acknowledged);
    assert_ok(client_sql(&client, "DELETE FROM t"));
    assert_ok(client_close(&client));
    world_require_calm();
    return false;
}

static void crash_two_inserts(uint64_t seed)
{
    static const struct statement statements[] = { { "INSERT INTO t VALUES (1, '')", 1 },
                                                   { "INSERT INTO t VALUES (2, '') RETURNING n", 3 },
                                                   { 0 } };

    sweep(&(struct sweep){ run_statements, statements, .every_loss = true }, POWER_CUT, seed);
}

TEST(rule_1_a_reply_waits_for_the_log_its_folder_and_the_anchor)
{
    for_each_seed(1, crash_two_inserts);
}

TEST(rule_1_a_reply_holds_no_row_of_a_commit_that_could_not_be_anchored)
{
    start(0);
    fault_arm_at(CALL_MOVE_ANCHOR, LASTING_FAILURE);
    assert_int_equal(client_sql(&client, "INSERT INTO t VALUES (1, '') RETURNING n"), SS_HOST);
    assert_int_equal(client.row_count, 0);
    fault_disarm();
    assert_int_equal(client_sql(&client, "SELECT n FROM t"), SS_HOST);
    assert_int_equal(client.row_count, 0);
    assert_int_equal(sum_after_a_power_cut(&owner_key), 0);
}

static void harm_transactions(uint64_t seed)
{
    static const struct statement statements[] = {
        { "INSERT INTO t SELECT value, zeroblob(1500) FROM generate_series(1, 6)", 21 },
        { "BEGIN", 21 },
        { "UPDATE t SET n = -n", 21 },
        { "ROLLBACK", 21 },
        { "BEGIN", 21 },
        { "CREATE INDEX i ON t(n)", 21 },
        { "DELETE FROM t WHERE n > 2", 21 },
        { "COMMIT", 3 },
        { "VACUUM", 3 },
        { "UPDATE t SET n = n * 2", 6 },
        { 0 },
    };

    sweep(&(struct sweep){ run_statements, .workload = statements }, POWER_CUT, seed);
    sweep(&(struct sweep){ run_statements, .workload = statements }, LASTING_FAILURE, seed + 1);
}

TEST(sql_transactions_and_vacuum_are_atomic_and_durable)
{
    for_each_seed(1, harm_transactions);
}

static void insert_without_waiting(void)
{
    unsigned syncs = host.calls[CALL_SYNC], moves = host.calls[CALL_MOVE_ANCHOR];

    assert_ok(client_sql(&client, "PRAGMA synchronous=NORMAL"));
    assert_ok(client_sql(&client, "INSERT INTO t VALUES (1, '')"));
    assert_ok(client_sql(&client, "INSERT INTO t VALUES (2, '')"));
    assert_int_equal(host.calls[CALL_SYNC], syncs);
    assert_int_equal(host.calls[CALL_MOVE_ANCHOR], moves);
}

TEST(rule_7_only_the_session_that_chose_normal_can_lose_commits)
{
    start(0);
    insert_without_waiting();
    assert_int_equal(sum_after_a_power_cut(&owner_key), 0);
    assert_ok(client_sql(&client, "INSERT INTO t VALUES (4, '')"));
    assert_int_equal(sum_after_a_power_cut(&owner_key), 4);
    world_require_calm();
}

TEST(rule_7_normal_ends_with_a_settle_a_return_to_full_or_a_close)
{
    start(0);
    insert_without_waiting();
    assert_ok(ecall_settle());
    assert_int_equal(sum_after_a_power_cut(&owner_key), 3);
    insert_without_waiting();
    assert_ok(client_sql(&client, "PRAGMA synchronous=FULL"));
    assert_int_equal(sum_after_a_power_cut(&owner_key), 6);
    insert_without_waiting();
    assert_ok(client_close(&client));
    assert_int_equal(sum_after_a_power_cut(&owner_key), 9);
}

static bool add_a_key_under_normal(const void *workload, const struct trial *trial)
{
    (void)workload;
    start(trial->seed);
    insert_without_waiting();
    trial_begin(trial);
    fault_arm(trial->fault);

    ss_status status = client_add_key(&client, &guest_key);
    fault_disarm();
    if (status)
        assert_true(sum_after_a_power_cut(&owner_key) % 3 == 0);
    else
        assert_int_equal(sum_after_a_power_cut(&guest_key), 3);
    world_require_calm();
    return false;
}

static void crash_a_change_of_keys(uint64_t seed)
{
    sweep(&(struct sweep){ add_a_key_under_normal, .every_loss = true }, POWER_CUT, seed);
}

TEST(rule_7_normal_never_covers_a_change_of_keys)
{
    for_each_seed(1, crash_a_change_of_keys);
}

static unsigned answers_until_the_lie;

/* NOLINTNEXTLINE(readability-non-const-parameter): the hook's type */
static void claim_to_be_busy(enum host_call call, int64_t *result, uint8_t *bytes)
{
    (void)bytes;
    if ((call == CALL_READ || call == CALL_SIZE) && answers_until_the_lie && --answers_until_the_lie == 0)
        *result = HOST_BUSY;
}

/* After SQLITE_BUSY, SQLite would keep half a statement, or a transaction that the VME has rolled back. */
TEST(a_host_that_calls_a_read_busy_only_fails_the_transaction)
{
    for (unsigned lie = 1; !answers_until_the_lie; lie++) {
        start(1);
        assert_ok(client_sql(&client, "INSERT INTO t VALUES (1, zeroblob(20000))"));
        assert_ok(client_close(&client));
        assert_ok(client_open(&client, &owner_key));
        assert_ok(client_sql(&client, "BEGIN"));
        answers_until_the_lie = lie;
        host.answers = claim_to_be_busy;

        ss_status status = client_sql(&client, "UPDATE t SET n = 2, filling = filling || 'x'");
        if (!status)
            status = client_sql(&client, "COMMIT");
        host.answers = NULL;
        assert_true(status == SS_OK || status == SS_HOST);
        assert_int_equal(sum_after_a_power_cut(&owner_key), status ? 1 : 2);
    }
}

static unsigned read_locks(void)
{
    unsigned count = 0;

    for (size_t i = 0; i < HANDLES_MAX; i++)
        count += host.handles[i].file && host.handles[i].locks_read;
    return count;
}

static void read_in_a_burst(int64_t count)
{
    for (unsigned i = 0; i < 40; i++) {
        assert_ok(client_sql(&client, "SELECT count(*) FROM t"));
        assert_int_equal(client.value, count);
    }
}

TEST(a_burst_of_reads_sees_every_commit_and_keeps_its_lock_only_until_the_next_tick)
{
    struct client other = { 0 };

    start(1);
    read_in_a_burst(0);
    assert_int_equal(read_locks(), 0);
    ecall_settle();
    read_in_a_burst(0);
    assert_int_equal(read_locks(), 1);

    assert_ok(client_open(&other, &owner_key));
    assert_ok(client_sql(&other, "INSERT INTO t VALUES (1, 1)"));
    read_in_a_burst(1);
    assert_ok(client_sql(&other, "INSERT INTO t VALUES (2, 2)"));
    assert_ok(client_sql(&other, "VACUUM"));
    assert_ok(client_close(&other));
    client_kill(&other);
    read_in_a_burst(2);

    ecall_settle();
    assert_int_equal(read_locks(), 0);
    world_require_calm();
}

static int tear_down(void **state)
{
    client_kill(&client);
    return world_tear_down(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(rule_1_a_reply_waits_for_the_log_its_folder_and_the_anchor),
        SIMULATED(rule_1_a_reply_holds_no_row_of_a_commit_that_could_not_be_anchored),
        SIMULATED(sql_transactions_and_vacuum_are_atomic_and_durable),
        SIMULATED(rule_7_only_the_session_that_chose_normal_can_lose_commits),
        SIMULATED(rule_7_normal_ends_with_a_settle_a_return_to_full_or_a_close),
        SIMULATED(rule_7_normal_never_covers_a_change_of_keys),
        SIMULATED(a_host_that_calls_a_read_busy_only_fails_the_transaction),
        SIMULATED(a_burst_of_reads_sees_every_commit_and_keeps_its_lock_only_until_the_next_tick),
    };

    return cmocka_run_group_tests(tests, world_set_up, tear_down);
}
