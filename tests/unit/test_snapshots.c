/* Several SQLite connections on one VME file. */
#include "sql/connection.h"
#include "sql/runtime.h"
#include "support/testing.h"

static int execute(const struct connection *connection, const char *sql)
{
    return sqlite3_exec(connection->db, sql, NULL, NULL, NULL);
}

static int64_t total(const struct connection *connection)
{
    sqlite3_stmt *statement = NULL;

    assert_int_equal(sqlite3_prepare_v2(connection->db, "SELECT sum(n) FROM t", -1, &statement, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);

    int64_t sum = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return sum;
}

TEST(a_reader_keeps_its_snapshot_and_cannot_write_from_it)
{
    struct database database;
    struct connection writer, reader;
    struct ss_error error;

    assert_ok(sql_runtime_start());
    assert_ok(database_create(&database, NULL, WARM_SIZE_MIN, &error));
    assert_ok(connection_open(&writer, &database, NULL, &error));
    assert_ok(connection_open(&reader, &database, NULL, &error));
    assert_ok(execute(&writer, "PRAGMA cache_size = 10; CREATE TABLE t(n, padding);"
                               "INSERT INTO t SELECT 1, zeroblob(900) FROM generate_series(1, 2000)"));
    assert_ok(execute(&reader, "PRAGMA cache_size = 10; BEGIN; SELECT * FROM t LIMIT 1"));

    assert_ok(execute(&writer, "BEGIN; UPDATE t SET n = 2"));
    assert_int_equal(total(&reader), 2000);
    assert_int_equal(execute(&reader, "DELETE FROM t"), SQLITE_BUSY);
    assert_ok(execute(&writer, "COMMIT; DELETE FROM t WHERE rowid > 500; VACUUM"));
    assert_int_equal(total(&reader), 2000);
    assert_int_equal(execute(&reader, "DELETE FROM t"), SQLITE_BUSY);

    assert_ok(execute(&reader, "COMMIT"));
    assert_int_equal(total(&reader), 1000);
    assert_ok(execute(&reader, "UPDATE t SET n = 3"));
    assert_int_equal(total(&writer), 1500);
    assert_in_range(vme_stats(database.vme).cold_bytes, 1, 600 * KIB); /* the old versions are gone */

    connection_close(&reader);
    connection_close(&writer);
    database_destroy(&database);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        a_reader_keeps_its_snapshot_and_cannot_write_from_it) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
