/* Every call of libsqlshield, against the server that tests/integration/test_library.py has started for it
 * with a limit on messages of 4 MiB. Usage: test_calls URL FINGERPRINT [SERVER_PID SIGNAL] */
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <sqlshield.h>

#include "support/testing.h"

#define ENDLESS "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
#define WITH_TABLE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define assert_status(call, expected) assert_int_equal(call, SQLSHIELD_##expected)
#define assert_works(call) assert_status(call, OK)

enum {
    MIB = 1 << 20
};

static const char *url, *fingerprint;
static pid_t server;
static int ending;
static sqlshield *db;

static sqlshield *connect_with(const sqlshield_options *options)
{
    sqlshield *connection = NULL;

    if (sqlshield_connect(url, options, &connection))
        fail_msg("%s", sqlshield_error_message(connection));
    return connection;
}

static int set_up(void **state)
{
    (void)state;
    db = connect_with(NULL);
    return (int)sqlshield_exec(db,
                               "DROP TABLE IF EXISTS t; CREATE TABLE t(id INTEGER PRIMARY KEY, body TEXT)");
}

static int tear_down(void **state)
{
    (void)state;
    sqlshield_close(db);
    return 0;
}

static sqlshield_statement *prepare(const char *sql)
{
    sqlshield_statement *statement = NULL;

    assert_works(sqlshield_prepare(db, sql, &statement, NULL));
    return statement;
}

static int64_t next_number(sqlshield_statement *statement)
{
    assert_status(sqlshield_step(statement), ROW);
    return sqlshield_column_int64(statement, 0);
}

static int64_t count_rows(void)
{
    sqlshield_statement *count = prepare("SELECT count(*) FROM t");

    assert_works(sqlshield_execute(count));

    int64_t number = next_number(count);

    assert_works(sqlshield_finalize(count));
    return number;
}

static sqlshield_status send_number(sqlshield_statement *statement, int64_t number, unsigned flags)
{
    assert_works(sqlshield_bind_int64(statement, 1, number));
    return sqlshield_send(statement, flags);
}

static void assert_not_connecting(const char *target, const sqlshield_options *options,
                                  sqlshield_status expected, const char *message)
{
    sqlshield *connection = NULL;

    assert_int_equal(sqlshield_connect(target, options, &connection), expected);
    sqlshield_cancel(connection);
    assert_status(sqlshield_exec(connection, "SELECT 1"), LOST);
    assert_false(sqlshield_is_connected(connection));
    assert_contains(sqlshield_error_message(connection), message);
    sqlshield_close(connection);
}

TEST(options_choose_the_user_and_the_server)
{
    sqlshield_options *options = sqlshield_options_new();
    char other_key[80];

    assert_int_equal(sqlshield_version()[1], '.');
    assert_not_connecting("file.db", NULL, SQLSHIELD_INVALID, "URL");
    assert_status(sqlshield_options_set_text(options, SQLSHIELD_OPTION_READ_ONLY, "1"), INVALID);
    assert_status(sqlshield_options_set_number(options, (sqlshield_option)99, 1), INVALID);
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_IDENTITY, "missing.pem"));
    assert_not_connecting(url, options, SQLSHIELD_REFUSED, "missing.pem");
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_USER, "ada"));
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_PASSWORD, "wrong"));
    assert_not_connecting(url, options, SQLSHIELD_REFUSED, "password");
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_PASSWORD, "correct horse"));
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_POLICY, "policy.ini"));
    assert_not_connecting(url, options, SQLSHIELD_REFUSED, "SGX hardware");
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_POLICY, NULL));
    snprintf(other_key, sizeof other_key, "sha256:%064d", 0);
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_SERVER_KEY, other_key));
    assert_not_connecting(url, options, SQLSHIELD_REFUSED, fingerprint);
    assert_works(sqlshield_options_set_text(options, SQLSHIELD_OPTION_SERVER_KEY, fingerprint));
    assert_works(sqlshield_options_set_number(options, SQLSHIELD_OPTION_READ_ONLY, 1));

    sqlshield *reader = connect_with(options);

    sqlshield_options_free(options);
    assert_works(sqlshield_exec(reader, "SELECT * FROM t"));
    assert_int_not_equal(sqlshield_exec(reader, "INSERT INTO t DEFAULT VALUES"), SQLSHIELD_OK);
    sqlshield_close(reader);
}

TEST(a_listener_that_says_nothing_is_given_up)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    sqlshield_options *options = sqlshield_options_new();
    char silent[40];

    assert_false(bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1) ||
                 getsockname(listener, (struct sockaddr *)&address, &(socklen_t){ sizeof address }));
    snprintf(silent, sizeof silent, "tcp://127.0.0.1:%d", ntohs(address.sin_port));
    assert_works(sqlshield_options_set_number(options, SQLSHIELD_OPTION_CONNECT_TIMEOUT, 50));
    assert_not_connecting(silent, options, SQLSHIELD_IO, "answer");
    sqlshield_options_free(options);
    close(listener);
}

TEST(values_keep_their_types)
{
    sqlshield_statement *query =
        prepare("SELECT ?, :real, $text, @blob, ?, 1e300 AS huge, body FROM (SELECT 1)"
                " LEFT JOIN t; -- a comment");
    char text[] = "a\0b";

    assert_int_equal(sqlshield_parameter_count(query), 5);
    assert_works(sqlshield_bind_int64(query, 1, INT64_MIN));
    assert_works(sqlshield_bind_double(query, sqlshield_parameter(query, ":real"), 2.5));
    assert_works(sqlshield_bind_text(query, sqlshield_parameter(query, "$text"), text, 3));
    assert_works(sqlshield_bind_blob(query, sqlshield_parameter(query, "@blob"), NULL, 0));
    assert_works(sqlshield_bind_text(query, 5, "replaced", SQLSHIELD_TO_NUL));
    assert_works(sqlshield_bind_null(query, 5));
    assert_status(sqlshield_bind_null(query, sqlshield_parameter(query, "real")), INVALID);
    assert_status(sqlshield_bind_null(query, 6), INVALID);
    text[0] = 'z';
    assert_status(sqlshield_step(query), INVALID);
    assert_works(sqlshield_execute(query));
    assert_true(next_number(query) == INT64_MIN);
    for (int i = 0; i < 5; i++)
        assert_int_equal(sqlshield_column_type(query, i), (i + 1) % 5);
    assert_true(sqlshield_column_double(query, 1) == 2.5 && sqlshield_column_int64(query, 1) == 2);
    assert_true(sqlshield_column_int64(query, 5) == INT64_MAX && sqlshield_column_size(query, 2) == 3);
    assert_memory_equal(sqlshield_column_text(query, 2), "a\0b", 4);
    assert_true(sqlshield_column_blob(query, 3) && !sqlshield_column_text(query, 0) &&
                !sqlshield_column_text(query, 7));
    assert_true(sqlshield_column_count(query) == 7 && !sqlshield_column_name(query, -1));
    assert_string_equal(sqlshield_column_name(query, 5), "huge");
    assert_string_equal(sqlshield_column_declared_type(query, 6), "TEXT");
    assert_status(sqlshield_step(query), DONE);
    assert_null(sqlshield_column_text(query, 2));
}

TEST(errors_notices_and_state_are_told)
{
    sqlshield_statement *statement = NULL;
    const char *rest = NULL;

    assert_status(sqlshield_prepare(db, "SELECT nothing_here", &statement, NULL), SQL);
    assert_contains(sqlshield_error_message(db), "no such column");
    assert_int_equal(sqlshield_error_offset(db), 7);
    assert_status(sqlshield_prepare(db, "SELECT 1; SELECT 2", &statement, NULL), INVALID);
    assert_status(sqlshield_prepare(db, "-- none", &statement, NULL), INVALID);
    assert_status(sqlshield_execute(statement), INVALID);
    assert_works(sqlshield_prepare(db, "SELECT 1; -- none", &statement, &rest));
    assert_works(sqlshield_prepare(db, rest, &statement, &rest));
    assert_true(!statement && !*rest);
    assert_works(sqlshield_exec(db, "BEGIN; INSERT INTO t(id) VALUES (6), (7)"));
    assert_true(sqlshield_in_transaction(db) && sqlshield_changes(db) == 2 &&
                sqlshield_last_insert_rowid(db) == 7);
    assert_status(sqlshield_exec(db, "INSERT INTO t(id) VALUES (7)"), SQL);
    assert_int_equal(sqlshield_error_code(db), 1555); /* SQLITE_CONSTRAINT_PRIMARYKEY */
    assert_status(sqlshield_exec(db, "SELECT * FROM \"\033[2J\xc2\x9b\x9b \xc3\xa9\""), SQL);
    assert_string_equal(sqlshield_error_message(db), "no such table: ?[2J??? \xc3\xa9");
    assert_works(sqlshield_exec(db, "PRAGMA mmap_size = 1000000"));
    assert_non_null(sqlshield_take_notice(db));
    assert_null(sqlshield_take_notice(db));
    sqlshield_close(db);
    db = connect_with(NULL);
    assert_int_equal(count_rows(), 0);
}

TEST(unread_rows_hold_a_snapshot_until_the_reset)
{
    sqlshield *other = connect_with(NULL);
    sqlshield_statement *scan = prepare("SELECT id FROM t");

    assert_works(sqlshield_exec(db, "INSERT INTO t(id) SELECT value FROM generate_series(1, 20000)"));
    assert_works(sqlshield_execute(scan));
    assert_int_equal(next_number(scan), 1);
    assert_works(sqlshield_exec(other, "DELETE FROM t"));
    assert_int_equal(count_rows(), 20000);
    assert_status(sqlshield_exec(db, "DELETE FROM t"), BUSY);
    assert_works(sqlshield_reset(scan));
    assert_int_equal(count_rows(), 0);
    sqlshield_close(other);
}

TEST(large_values_pass_up_to_the_limit)
{
    sqlshield_statement *echo = prepare("SELECT ?");
    uint8_t *bytes = malloc(4 * MIB);
    size_t most = 4 * MIB - 14; /* less the statement, the count, and the value's type, size and NUL */

    for (size_t i = 0; i <= most; i++)
        bytes[i] = (uint8_t)(i % 251);
    assert_works(sqlshield_bind_blob(echo, 1, bytes, most + 1));
    assert_status(sqlshield_execute(echo), INVALID);
    assert_contains(sqlshield_error_message(db), "4 MiB at most");
    assert_works(sqlshield_bind_blob(echo, 1, bytes, most));
    for (int i = 0; i < 4; i++)
        assert_works(sqlshield_send(echo, 0));
    while (sqlshield_pending(db)) {
        assert_works(sqlshield_receive(db, NULL));
        assert_status(sqlshield_step(echo), ROW);
        assert_int_equal(sqlshield_column_size(echo, 0), most);
        assert_int_equal(memcmp(sqlshield_column_blob(echo, 0), bytes, most), 0);
    }
    free(bytes);
}

TEST(a_batch_is_split_to_fit_and_stops_at_a_failure)
{
    sqlshield_statement *insert = prepare("INSERT INTO t VALUES (?, length(?))");
    void *bytes = calloc(5, MIB);
    size_t done = 0;

    assert_works(sqlshield_bind_blob(insert, 2, bytes, MIB));
    for (int i = 0; i < 10; i++) {
        assert_works(sqlshield_bind_int64(insert, 1, i == 8 ? 0 : i));
        assert_works(sqlshield_batch_add(insert));
    }
    assert_status(sqlshield_batch_run(insert, &done), SQL);
    assert_true(done == 8 && count_rows() == 8);
    assert_works(sqlshield_batch_add(insert));
    assert_works(sqlshield_bind_blob(insert, 2, bytes, 5 * MIB));
    assert_works(sqlshield_batch_add(insert));
    assert_status(sqlshield_batch_run(insert, &done), INVALID);
    assert_true(done == 1 && count_rows() == 9);
    assert_works(sqlshield_batch_run(insert, NULL));
    free(bytes);
}

TEST(a_chain_ends_at_its_first_failure)
{
    sqlshield_statement *begin = prepare("BEGIN"), *insert = prepare("INSERT INTO t(id) VALUES (?)"),
                        *commit = prepare("COMMIT"), *whose = NULL;
    const sqlshield_status expected[] = { SQLSHIELD_OK,        SQLSHIELD_OK,        SQLSHIELD_SQL,
                                          SQLSHIELD_CANCELLED, SQLSHIELD_CANCELLED, SQLSHIELD_OK };

    assert_works(sqlshield_send(begin, 0));
    for (int i = 0; i < 3; i++)
        assert_works(send_number(insert, i / 2, SQLSHIELD_CHAINED));
    assert_works(sqlshield_send(commit, SQLSHIELD_CHAINED));
    assert_works(send_number(insert, 9, 0));
    assert_status(sqlshield_send(insert, 2), INVALID);
    assert_status(sqlshield_send(commit, SQLSHIELD_CHAINED), CANCELLED);
    assert_status(sqlshield_exec(db, "COMMIT"), INVALID);
    assert_works(sqlshield_flush(db));
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(sqlshield_pending(db), 6 - i);
        assert_int_equal(sqlshield_receive(db, &whose), expected[i]);
        assert_ptr_equal(whose, i == 0 ? begin : i == 4 ? commit : insert);
    }
    assert_status(sqlshield_receive(db, &whose), INVALID);
    assert_true(sqlshield_in_transaction(db) && count_rows() == 2);
    assert_works(send_number(insert, 9, 0));
    assert_status(sqlshield_finalize(insert), SQL);
    assert_int_equal(sqlshield_pending(db), 0);
}

TEST(a_pipeline_may_be_longer_than_any_buffer)
{
    sqlshield_statement *echo = prepare("SELECT ?, ?");
    const char padding[1000] = "";

    assert_works(sqlshield_bind_blob(echo, 2, padding, sizeof padding));
    for (int i = 0; i < 20000; i++)
        assert_works(send_number(echo, i, 0));
    for (int i = 0; i < 20000; i++) {
        assert_works(sqlshield_receive(db, NULL));
        assert_int_equal(next_number(echo), i);
    }
}

static atomic_bool has_returned;

/* Again and again, because a cancel that comes before the statement has begun is forgotten. */
static void *keep_cancelling(void *unused)
{
    for (; !has_returned; usleep(1000))
        sqlshield_cancel(db);
    return unused;
}

TEST(another_thread_can_cancel)
{
    sqlshield_statement *endless = prepare(ENDLESS "SELECT max(n) FROM c");
    pthread_t thread;

    assert_false(pthread_create(&thread, NULL, keep_cancelling, NULL));

    sqlshield_status status = sqlshield_execute(endless);

    has_returned = true;
    pthread_join(thread, NULL);
    assert_status(status, CANCELLED);
    assert_int_equal(count_rows(), 0);
}

TEST(a_cancel_reaches_unread_rows_and_a_whole_pipeline)
{
    sqlshield_statement *rows = prepare(ENDLESS "SELECT n FROM c"),
                        *endless = prepare(ENDLESS "SELECT max(n) FROM c"),
                        *insert = prepare("INSERT INTO t DEFAULT VALUES");
    sqlshield_status status = SQLSHIELD_OK;

    assert_works(sqlshield_execute(rows));
    sqlshield_cancel(db);
    while ((status = sqlshield_step(rows)) == SQLSHIELD_ROW)
        assert_in_range(sqlshield_column_int64(rows, 0), 1, 10000);
    assert_status(status, CANCELLED);
    assert_works(sqlshield_send(endless, 0));
    assert_works(sqlshield_flush(db));
    sqlshield_cancel(db);
    assert_works(sqlshield_send(insert, 0));
    assert_status(sqlshield_receive(db, NULL), CANCELLED);
    assert_status(sqlshield_receive(db, NULL), CANCELLED);
    assert_int_equal(count_rows(), 0);
}

/* SIGPIPE would end this program. */
TEST(the_server_goes_away)
{
    sqlshield *idle = connect_with(NULL);
    sqlshield_statement *write = prepare(ENDLESS "INSERT INTO t(id) SELECT max(n) FROM c"), *echo = NULL;
    void *bytes = calloc(3, MIB);

    assert_works(sqlshield_exec(idle, "BEGIN"));
    assert_works(sqlshield_prepare(idle, "SELECT ?", &echo, NULL));
    assert_works(sqlshield_bind_blob(echo, 1, bytes, 3 * MIB));
    assert_works(sqlshield_send(write, 0));
    assert_works(sqlshield_flush(db));
    assert_false(kill(server, ending));

    sqlshield_status status = sqlshield_receive(db, NULL);

    if (ending == SIGKILL)
        assert_status(status, UNKNOWN_OUTCOME);
    assert_contains(sqlshield_error_message(db), ending == SIGKILL ? "not known whether" : "shutting down");
    assert_int_equal(getchar(), EOF); /* the server has exited */
    assert_status(sqlshield_execute(echo), LOST);
    assert_contains(sqlshield_error_message(idle), ending == SIGKILL ? "rolled back" : "shutting down");
    assert_status(sqlshield_send(echo, 0), LOST);
    assert_false(sqlshield_is_connected(idle) || sqlshield_in_transaction(idle));
    sqlshield_close(idle);
    free(bytes);
}

TEST(values_are_kept_by_key)
{
    static char large[MIB + 1];
    const void *value = NULL;
    size_t size = 0;

    memset(large, 'v', sizeof large);
    assert_works(sqlshield_kv_put(db, "empty", NULL, 0));
    assert_works(sqlshield_kv_get(db, "empty", &value, &size));
    assert_true(value && size == 0);
    assert_works(sqlshield_kv_put(db, "large", large, MIB));
    assert_status(sqlshield_kv_put(db, "large", large, MIB + 1), INVALID);
    assert_works(sqlshield_kv_get(db, "large", &value, &size));
    assert_works(sqlshield_kv_put(db, "copy", value, size));
    assert_works(sqlshield_kv_get(db, "copy", &value, NULL));
    assert_int_equal(strspn(value, "v"), MIB);
    assert_int_equal(strlen(value), MIB);
    assert_works(sqlshield_kv_del(db, "copy"));
    assert_status(sqlshield_kv_del(db, "copy"), NOT_FOUND);
    assert_status(sqlshield_kv_get(db, "copy", &value, &size), NOT_FOUND);
    assert_true(!value && size == 0);
    assert_status(sqlshield_kv_get(db, NULL, &value, &size), INVALID);
    assert_status(sqlshield_kv_put(db, "k", NULL, 1), INVALID);

    sqlshield_statement *query = prepare("SELECT 1");
    assert_works(sqlshield_send(query, 0));
    assert_status(sqlshield_kv_put(db, "large", large, 100), INVALID);
    assert_works(sqlshield_receive(db, NULL));
    assert_works(sqlshield_kv_get(db, "large", &value, &size));
    assert_int_equal(size, MIB);
}

/* Every value is one byte, repeated 400 times as often as that byte says. Returns the first wrong outcome's
 * text. */
static void *overwrite_and_read(void *first_seed)
{
    sqlshield *own = NULL;
    uint64_t seed = *(uint8_t *)first_seed;
    char *bytes = malloc((size_t)256 * 400), *trouble = NULL;
    sqlshield_status status = sqlshield_connect(url, NULL, &own);

    for (int round = 0; round < 400 && !status && !trouble; round++) {
        char key[] = { (char)('a' + random_below(&seed, 2)), 0 };
        uint64_t byte = 1 + random_below(&seed, random_below(&seed, 4) ? 2 : 255);
        const uint8_t *value = NULL;
        size_t size = 0;

        if ((status = sqlshield_kv_put(own, key, memset(bytes, (int)byte, byte * 400), byte * 400)) ||
            (status = sqlshield_kv_get(own, key, (const void **)&value, &size)))
            break;
        if (size != *value * (size_t)400 || memcmp(value, value + 1, size - 1) != 0)
            trouble = strdup("a value is torn");
    }
    trouble = status ? strdup(sqlshield_error_message(own)) : trouble;
    sqlshield_close(own);
    free(bytes);
    return trouble;
}

TEST(a_value_that_is_replaced_while_it_is_read_raises_no_alarm)
{
    static uint8_t seeds[] = { 1, 2, 3, 4 };
    pthread_t threads[sizeof seeds];
    void *trouble = NULL;

    for (size_t i = 0; i < sizeof seeds; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, overwrite_and_read, &seeds[i]), 0);
    for (size_t i = 0; i < sizeof seeds; i++)
        if (pthread_join(threads[i], &trouble) || trouble)
            fail_msg("%s", (char *)trouble);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest with_server[] = {
        WITH_TABLE(options_choose_the_user_and_the_server),
        cmocka_unit_test(a_listener_that_says_nothing_is_given_up),
        WITH_TABLE(values_keep_their_types),
        WITH_TABLE(errors_notices_and_state_are_told),
        WITH_TABLE(unread_rows_hold_a_snapshot_until_the_reset),
        WITH_TABLE(large_values_pass_up_to_the_limit),
        WITH_TABLE(a_batch_is_split_to_fit_and_stops_at_a_failure),
        WITH_TABLE(a_chain_ends_at_its_first_failure),
        WITH_TABLE(a_pipeline_may_be_longer_than_any_buffer),
        WITH_TABLE(another_thread_can_cancel),
        WITH_TABLE(a_cancel_reaches_unread_rows_and_a_whole_pipeline),
        WITH_TABLE(values_are_kept_by_key),
        WITH_TABLE(a_value_that_is_replaced_while_it_is_read_raises_no_alarm),
    };
    const struct CMUnitTest ending_server[] = { WITH_TABLE(the_server_goes_away) };

    if (argc != 3 && argc != 5)
        return 2;
    url = argv[1];
    fingerprint = argv[2];
    if (argc == 3)
        return cmocka_run_group_tests(with_server, NULL, NULL);
    server = (pid_t)strtol(argv[3], NULL, 10);
    ending = (int)strtol(argv[4], NULL, 10);
    return server > 1 ? cmocka_run_group_tests(ending_server, NULL, NULL) : 2;
}
