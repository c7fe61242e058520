/* Pipelines, against the enclave in this process. tests/library has those against a server. */
#include "support/sql.h"

static struct client *client;

static int set_up(void **state)
{
    (void)state;
    client = open_client(NULL, WARM_SIZE_MIN);
    return (int)client_run(client, "CREATE TABLE t(n UNIQUE)");
}

static int tear_down(void **state)
{
    (void)state;
    client_close(client);
    return 0;
}

static ss_status send_number(struct statement *statement, int64_t number, bool is_chained)
{
    return statement_send(statement, &(struct value){ .type = VALUE_INTEGER, .integer = number }, 1,
                          is_chained);
}

static ss_status receive(const struct statement *expected)
{
    struct statement *received = NULL;
    ss_status status = client_receive(client, &received);

    assert_ptr_equal(received, expected);
    return status;
}

/* The rows must count from 1. */
static ss_status drain(struct statement *statement, int64_t *count)
{
    const struct value *row = NULL;
    ss_status status = SS_OK;

    for (*count = 0; !(status = statement_next(statement, &row)) && row;)
        assert_int_equal(row[0].integer, ++*count);
    return status;
}

TEST(results_come_in_order_however_many_are_pending)
{
    struct statement *statements[] = { prepare(client, "SELECT ?, zeroblob(3000)"),
                                       prepare(client, "SELECT ?") };
    const struct value *row = NULL;
    uint64_t seed = 1;

    for (int64_t sent = 0, taken = 0; taken < 20000;) {
        for (uint64_t burst = random_below(&seed, 2000); burst; burst--, sent++)
            assert_ok(send_number(statements[sent % 2], sent, true));
        for (uint64_t burst = random_below(&seed, 2000); burst && taken < sent; burst--, taken++) {
            assert_ok(receive(statements[taken % 2]));
            assert_ok(statement_next(statements[taken % 2], &row));
            assert_int_equal(row[0].integer, taken);
        }
    }
    statement_close(statements[0]);
    statement_close(statements[1]);
    assert_int_equal(client_results_pending(client), 0);
}

TEST(a_failure_stops_only_its_chain)
{
    struct statement *insert = prepare(client, "INSERT INTO t VALUES (?)");
    const ss_status expected[] = { SS_OK, SS_SQL, SS_CANCELLED, SS_CANCELLED, SS_OK, SS_OK };

    for (int i = 0; i < 6; i++)
        assert_ok(send_number(insert, i ? i : 1, i % 4));
    assert_int_equal(client_run(client, "SELECT 1"), SS_INVALID);
    for (int i = 0; i < 6; i++)
        assert_int_equal(receive(insert), expected[i]);
    assert_int_equal(receive(NULL), SS_INVALID);
    assert_int_equal(query_number(client, "SELECT sum(n) FROM t"), 1 + 4 + 5);
    statement_close(insert);
}

TEST(long_results_are_whole_or_say_that_they_are_not)
{
    struct statement *series = prepare(client, "SELECT value FROM generate_series(1, ?)");
    struct statement *failing = prepare(client, "SELECT json('{'), ?");
    int64_t count = 0;

    assert_ok(send_number(series, 30000, false));
    assert_ok(send_number(series, 40000, false));
    assert_ok(send_number(failing, 0, false));
    assert_ok(receive(series));
    assert_int_equal(drain(series, &count), SS_INVALID);
    assert_contains(client_error(client)->message, "sent again");
    assert_ok(receive(series));
    assert_ok(drain(series, &count));
    assert_int_equal(count, 40000);
    /* The enclave's last reply is now a success, which must not let the chain go on. */
    assert_int_equal(send_number(series, 1, true), SS_CANCELLED);
    assert_int_equal(receive(failing), SS_SQL);
    statement_close(series);
    statement_close(failing);
}

TEST(a_statement_can_be_closed_behind_a_large_reply)
{
    struct statement *large = prepare(client, "SELECT zeroblob(?)"), *other = prepare(client, "SELECT 1");

    assert_ok(send_number(large, 1 << 20, false));
    assert_ok(statement_close(other));
    assert_ok(receive(large));
    assert_int_equal(query_number(client, "SELECT 7"), 7);
    statement_close(large);
}

TEST(a_cancel_lasts_until_the_pipeline_is_empty)
{
    struct statement *insert = prepare(client, "INSERT INTO t VALUES (?)");

    assert_ok(send_number(insert, 1, false));
    client_cancel(client);
    assert_ok(send_number(insert, 2, false));
    assert_int_equal(receive(insert), SS_CANCELLED);
    assert_int_equal(receive(insert), SS_CANCELLED);
    assert_ok(send_number(insert, 4, false));
    assert_ok(receive(insert));
    assert_int_equal(query_number(client, "SELECT sum(n) FROM t"), 4);
    statement_close(insert);
}

#define CLIENT_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(results_come_in_order_however_many_are_pending),
        CLIENT_TEST(a_failure_stops_only_its_chain),
        CLIENT_TEST(long_results_are_whole_or_say_that_they_are_not),
        CLIENT_TEST(a_statement_can_be_closed_behind_a_large_reply),
        CLIENT_TEST(a_cancel_lasts_until_the_pipeline_is_empty),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
