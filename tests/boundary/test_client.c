/* The client interface, against the real enclave. */
#include <stdlib.h>

#include "support/fake_host.h"
#include "support/sql.h"

#define BIG_TABLE                                                                                            \
    "CREATE TABLE t(n, padding); INSERT INTO t SELECT value, zeroblob(500) FROM generate_series(1, 3000);"

static struct client *client;

static int set_up(void **state)
{
    (void)state;
    client = open_client(NULL, WARM_SIZE_MIN);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    fake_host.mappings_allowed = 0;
    client_close(client);
    return 0;
}

static ss_status drain(struct statement *statement, size_t *count)
{
    const struct value *row = NULL;
    ss_status status = SS_OK;

    for (*count = 0; !(status = statement_next(statement, &row)) && row;)
        ++*count;
    return status;
}

TEST(values_keep_their_types_and_bytes)
{
    enum {
        LARGE = 3 << 20
    };
    char *large = memset(malloc(LARGE), 7, LARGE);
    const struct value sent[] = { { .type = VALUE_INTEGER, .integer = INT64_MAX },
                                  { .type = VALUE_REAL, .real = 0.1 },
                                  { .type = VALUE_TEXT, .bytes = "\xff\0z", .size = 3 },
                                  { .type = VALUE_BLOB, .bytes = large, .size = LARGE },
                                  { .type = VALUE_BLOB, .bytes = "" } };
    struct statement *statement = prepare(client, "SELECT ?, :real, ?, ?, ?, ? AS unbound");
    const struct value *row = NULL;

    assert_string_equal(statement_info(statement)->parameter_names[1], ":real");
    assert_string_equal(statement_info(statement)->columns[5].name, "unbound");
    assert_ok(statement_execute(statement, sent, COUNT_OF(sent)));
    assert_ok(statement_next(statement, &row));
    assert_true(row[0].integer == INT64_MAX && row[1].real == 0.1 && row[2].size == 3 &&
                row[3].size == LARGE);
    assert_memory_equal(row[2].bytes, "\xff\0z", 4);
    assert_memory_equal(row[3].bytes, large, LARGE);
    assert_true(row[4].type == VALUE_BLOB && row[5].type == VALUE_NULL);
    statement_close(statement);
    free(large);
}

TEST(rows_come_before_the_error_that_follows_them)
{
    struct statement *statement =
        prepare(client, "SELECT json(iif(value < 20000, 1, '{')) FROM generate_series(1, 99999)");
    size_t count = 0;

    assert_ok(statement_execute(statement, NULL, 0));
    assert_int_equal(drain(statement, &count), SS_SQL);
    assert_int_equal(count, 19999);
    assert_string_equal(client_error(client)->message, "malformed JSON");
    statement_close(statement);
}

TEST(columns_follow_a_changed_schema)
{
    assert_ok(client_run(client, "CREATE TABLE t(a); INSERT INTO t VALUES (1)"));

    struct statement *statement = prepare(client, "SELECT * FROM t");
    const struct value *row = NULL;
    assert_ok(client_run(client, "ALTER TABLE t ADD b INT DEFAULT 2"));
    assert_ok(statement_execute(statement, NULL, 0));
    assert_ok(statement_next(statement, &row));
    assert_int_equal(statement_info(statement)->column_count, 2);
    assert_string_equal(statement_info(statement)->columns[1].declared_type, "INT");
    assert_int_equal(row[1].integer, 2);
    statement_close(statement);
}

TEST(a_batch_stops_at_a_failure_and_can_go_on)
{
    static const int64_t numbers[] = { 1, 2, 2, 3 };
    size_t done = 0;

    assert_ok(client_run(client, "CREATE TABLE t(n UNIQUE)"));

    struct statement *insert = prepare(client, "INSERT INTO t VALUES (?)");
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_ok(statement_queue(insert, &(struct value){ .type = VALUE_INTEGER, .integer = numbers[i] }));
    assert_int_equal(statement_run_batch(insert, &done), SS_SQL);
    assert_int_equal(done, 2);
    assert_ok(statement_run_batch(insert, &done));
    assert_int_equal(done, 1);
    assert_int_equal(query_number(client, "SELECT sum(n) FROM t"), 6);
    statement_close(insert);
}

TEST(our_pragmas_act_when_executed_and_each_time)
{
    struct statement *resize = prepare(client, "PRAGMA vme_warm_size = '1MiB'");

    for (int round = 0; round < 2; round++) {
        assert_int_equal(query_number(client, "PRAGMA vme_warm_size"), WARM_SIZE_MIN);
        assert_ok(statement_execute(resize, NULL, 0));
        assert_int_equal(query_number(client, "PRAGMA vme_warm_size"), MIB);
        assert_ok(
            client_run(client, "PRAGMA vme_warm_size = '128KiB'; EXPLAIN PRAGMA vme_warm_size = '2MiB'"));
    }
    statement_close(resize);
}

TEST(a_change_is_refused_while_a_statement_holds_pages)
{
    size_t count = 0;

    assert_ok(client_run(client, BIG_TABLE "PRAGMA vme_mode = 'CFI'"));

    struct statement *scan = prepare(client, "SELECT * FROM t");
    assert_ok(statement_execute(scan, NULL, 0));
    assert_int_equal(client_run(client, "PRAGMA vme_mode = '--I'"), SS_BUSY);
    assert_contains(client_error(client)->message, "a running statement holds pages");
    assert_ok(drain(scan, &count));
    assert_int_equal(count, 3000);
    assert_ok(client_run(client, "PRAGMA vme_mode = '--I'"));
    statement_close(scan);
}

TEST(a_cancelled_statement_changes_nothing_even_between_its_rows)
{
    size_t count = 0;

    assert_ok(client_run(client, BIG_TABLE));

    struct statement *update = prepare(client, "UPDATE t SET n = 0 RETURNING padding");
    struct statement *bystander = prepare(client, "SELECT * FROM generate_series(1, 99999)");
    assert_ok(statement_execute(bystander, NULL, 0));
    assert_ok(statement_execute(update, NULL, 0));
    client_cancel(client);
    assert_int_equal(drain(update, &count), SS_CANCELLED);
    statement_close(update);
    assert_int_equal(query_number(client, "SELECT count(*) FROM t WHERE n = 0"), 0);
    assert_int_equal(drain(bystander, &count), SS_CANCELLED);
    statement_close(bystander);
}

TEST(a_request_larger_than_the_heap_is_refused_and_the_session_goes_on)
{
    static char zeroes[TEST_HEAP_SIZE];
    struct value huge = { .type = VALUE_BLOB, .bytes = zeroes, .size = sizeof zeroes };
    struct statement *statement = prepare(client, "SELECT length(?)");

    assert_int_equal(statement_execute(statement, &huge, 1), SS_NOMEM);
    assert_contains(client_error(client)->message, "out of trusted memory");
    statement_close(statement);
    assert_int_equal(query_number(client, "SELECT 42"), 42);
}

TEST(a_host_out_of_memory_fails_the_statement_and_loses_nothing)
{
    fake_host.mappings_allowed = 1;
    assert_ok(client_run(client, BIG_TABLE "BEGIN"));
    assert_int_equal(client_run(client, "UPDATE t SET n = 0, padding = zeroblob(3000)"), SS_HOST);
    assert_contains(client_error(client)->message, "no more memory for the cold store");
    assert_contains(client_error(client)->message, "the transaction was rolled back");
    assert_int_equal(query_number(client, "SELECT sum(n) FROM t"), 3000 * 3001 / 2);
    fake_host.mappings_allowed = 0;
    assert_ok(client_run(client, "UPDATE t SET n = 1, padding = zeroblob(3000)"));
    assert_int_equal(query_number(client, "SELECT sum(n) FROM t"), 3000);
}

TEST(nor_does_it_lose_temporary_tables)
{
    fake_host.mappings_allowed = 1;
    assert_ok(client_run(
        client, "CREATE TEMP TABLE u AS SELECT value AS n, zeroblob(500) FROM generate_series(1, 5000)"));
    assert_int_equal(
        client_run(client, "INSERT INTO u SELECT 0, zeroblob(500) FROM generate_series(1, 90000)"), SS_HOST);
    assert_int_equal(query_number(client, "SELECT sum(n > 0) * 100000 + count(*) FROM u"), 500005000);
    assert_ok(client_run(client, "DROP TABLE u"));
}

TEST(a_full_heap_refuses_requests_and_keeps_the_session)
{
    static char long_sql[250000] = "SELECT 1";

    memset(long_sql + strlen(long_sql), ' ', sizeof long_sql - strlen(long_sql) - 1);
    assert_ok(client_run(client, "CREATE TABLE t AS SELECT 7 AS n"));

    /* Bound values stay in the heap, so ever smaller ones fill it to the brim. */
    struct statement *hoarders[200];
    struct value blob = { .type = VALUE_BLOB, .bytes = long_sql, .size = sizeof long_sql };
    for (size_t i = 0; i < COUNT_OF(hoarders); i++)
        hoarders[i] = prepare(client, "SELECT 1 WHERE ? IS NULL");
    assert_ok(client_run(client, "PRAGMA shrink_memory"));
    for (size_t i = 0; i < COUNT_OF(hoarders); i++)
        if (statement_execute(hoarders[i], &blob, 1))
            blob.size /= 2;
    assert_int_equal(blob.size, 0);
    assert_int_equal(client_run(client, "SELECT zeroblob(999999)"), SS_NOMEM);

    static char megabyte[1 << 20];
    struct value larger = { .type = VALUE_BLOB, .bytes = megabyte, .size = sizeof megabyte };
    assert_int_equal(statement_execute(hoarders[0], &larger, 1), SS_NOMEM);
    for (size_t i = 0; i < COUNT_OF(hoarders); i++)
        statement_close(hoarders[i]);
    assert_ok(client_run(client, long_sql));
    assert_int_equal(query_number(client, "SELECT n FROM t"), 7);
}

TEST(no_statement_reveals_or_sets_a_tokenizers_pointer)
{
    assert_int_equal(client_run(client, "SELECT fts3_tokenizer(?)"), SS_SQL);
    assert_int_equal(client_run(client, "SELECT fts3_tokenizer('x', ?)"), SS_SQL);
}

TEST(closing_a_write_with_rows_left_tells_if_it_failed)
{
    assert_ok(client_run(client, "PRAGMA foreign_keys = ON; CREATE TABLE p(id PRIMARY KEY);"
                                 "CREATE TABLE c(id REFERENCES p DEFERRABLE INITIALLY DEFERRED)"));

    struct statement *insert =
        prepare(client, "INSERT INTO c SELECT * FROM generate_series(1, 50000) RETURNING id");
    assert_ok(statement_execute(insert, NULL, 0));
    assert_int_equal(statement_close(insert), SS_SQL);
    assert_contains(client_error(client)->message, "FOREIGN KEY");
}

TEST(the_257th_statement_is_refused)
{
    struct statement *statements[256];

    for (size_t i = 0; i < COUNT_OF(statements); i++)
        statements[i] = prepare(client, "SELECT 1");
    assert_int_equal(client_run(client, "SELECT 1"), SS_INVALID);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        statement_close(statements[i]);
    assert_ok(client_run(client, "SELECT 1"));
}

TEST(sessions_do_not_share_a_database)
{
    struct client *other = open_client(NULL, WARM_SIZE_MIN);

    assert_ok(client_run(client, "CREATE TABLE t(n)"));
    assert_int_equal(query_number(other, "SELECT count(*) FROM sqlite_schema"), 0);
    assert_int_equal(client_run(other, "ATTACH '(memory)' AS stolen"),
                     SS_HOST); /* a file, and a missing one */
    client_close(other);
}

#define WITH_CLIENT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CLIENT(values_keep_their_types_and_bytes),
        WITH_CLIENT(rows_come_before_the_error_that_follows_them),
        WITH_CLIENT(columns_follow_a_changed_schema),
        WITH_CLIENT(a_batch_stops_at_a_failure_and_can_go_on),
        WITH_CLIENT(our_pragmas_act_when_executed_and_each_time),
        WITH_CLIENT(a_change_is_refused_while_a_statement_holds_pages),
        WITH_CLIENT(a_cancelled_statement_changes_nothing_even_between_its_rows),
        WITH_CLIENT(a_request_larger_than_the_heap_is_refused_and_the_session_goes_on),
        WITH_CLIENT(a_host_out_of_memory_fails_the_statement_and_loses_nothing),
        WITH_CLIENT(nor_does_it_lose_temporary_tables),
        WITH_CLIENT(a_full_heap_refuses_requests_and_keeps_the_session),
        WITH_CLIENT(no_statement_reveals_or_sets_a_tokenizers_pointer),
        WITH_CLIENT(closing_a_write_with_rows_left_tells_if_it_failed),
        WITH_CLIENT(the_257th_statement_is_refused),
        WITH_CLIENT(sessions_do_not_share_a_database),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
