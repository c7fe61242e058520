/* The product's image on its main paths, while its memory runs out. trials.h says what must hold. */
#include <sqlite3.h>

#include "allocation/scarcity.h"
#include "allocation/trials.h"
#include "common/settings.h"
#include "simulation/disk.h"
#include "sqlshield_u.h"
#include "support/testing.h"

#define OPEN STEP(open_to_write, DATABASE)
#define READ_ALL STEP(sql, "SELECT sum(n), sum(length(body)) FROM t")
#define LONG_KEY "a key and a value of more than the 56 bytes that stay in the enclave"

TEST(creating)
{
    try_scene(STEPS({ crash, "" }),
              STEPS({ create, "/new" }, { open_to_write, "/new" }, { sql, "CREATE TABLE u AS SELECT 1" },
                    { sql, "SELECT * FROM u" }, { close_database, "" }));
}

TEST(opening_with_a_log_and_making_a_checkpoint)
{
    try_scene(STEPS(OPEN, { sql, "UPDATE t SET n = -n" }, { sql, "UPDATE t SET body = id WHERE id % 3" },
                    { sql, "INSERT INTO t SELECT NULL, n, body || body FROM t" }, { crash, "" }),
              STEPS(OPEN, READ_ALL, { sql, "DELETE FROM t WHERE id = 7" }, { close_database, "" }));
}

TEST(transactions)
{
    try_scene(STEPS(OPEN),
              STEPS({ sql, "INSERT INTO t VALUES (NULL, 0, ?) RETURNING id" }, { sql, "BEGIN" },
                    { sql, "UPDATE t SET n = n * 3, body = upper(body)" }, { sql, "SAVEPOINT s" },
                    { sql, "DELETE FROM t WHERE id % 2" }, { sql, "ROLLBACK TO s" },
                    { sql, "CREATE INDEX i ON t(n)" }, { sql, "COMMIT" }, { sql, "BEGIN" },
                    { sql, "DELETE FROM t" }, { sql, "ROLLBACK" }, { sql, "SELECT * FROM t" },
                    { sql, "DELETE FROM t WHERE id > 20" }, { sql, "VACUUM" }, READ_ALL));
}

TEST(queries_and_settings)
{
    try_scene(STEPS(OPEN),
              STEPS({ sql, "PRAGMA cache_size = 5" }, { sql, "CREATE TEMP TABLE u AS SELECT * FROM t" },
                    { sql, "SELECT id FROM u ORDER BY body, -n" }, { sql, "PRAGMA vme_mode = '--I'" },
                    { sql, "SELECT median(n), stddev(n), percentile(n, 10), sum(n REGEXP '^1') FROM t" },
                    { sql, "PRAGMA vme_mode = 'C-I'" }, { sql, "PRAGMA vme_warm_size = '1MiB'" },
                    { sql, "SELECT variance(n) OVER (ROWS 2 PRECEDING) FROM u" }, { sql, "PRAGMA vme_purge" },
                    { sql, "SELECT name FROM sqlshield_stats" }, READ_ALL));
}

TEST(a_database_in_memory)
{
    try_scene(STEPS({ crash, "" }),
              STEPS({ open_in_memory, "" }, { sql, "CREATE TABLE u AS SELECT zeroblob(300000) AS x" },
                    { sql, "PRAGMA vme_mode = 'CFi'" }, { sql, "PRAGMA vme_mode = 'CFI'" },
                    { sql, "ATTACH '" DATABASE "' AS other" },
                    { sql, "SELECT length(x), sum(n) FROM u, other.t" }, { close_database, "" }));
}

TEST(changing_keys)
{
    try_scene(
        STEPS(OPEN, { sql, "UPDATE t SET n = -n" }),
        STEPS({ add_key, "spare" }, { rotate_key, "0" }, { rotate_key, "2" }, { list_keys, "" }, READ_ALL));
}

TEST(backing_up_verifying_and_restoring)
{
    try_scene(STEPS({ crash, "" }),
              STEPS({ back_up_to, BACKUP }, { verify, BACKUP }, { restore_to, "/restored" },
                    { open_to_write, "/restored" }, READ_ALL, { close_database, "" }));
}

TEST(starting_a_server_and_logging_in)
{
    try_scene(STEPS({ crash, "" }),
              STEPS({ serve, DATABASE }, { log_in_as_owner, "" }, { add_member, "mia" },
                    { sql, "UPDATE t SET n = -n" }, { read_backup, "" }, { stop_server, "" }));
}

#define RULES                                                                                                \
    STEP(sql, "CREATE VIEW few AS SELECT id, n FROM t WHERE id < 4"),                                        \
        STEP(sql, "GRANT SELECT ON few TO mia"), STEP(sql, "GRANT SELECT (id), UPDATE (n) ON t TO mia"),     \
        STEP(sql,                                                                                            \
             "CREATE PROCEDURE admit(body TEXT) BEGIN INSERT INTO t VALUES (NULL, 5, :body) RETURNING id;"   \
             " UPDATE t SET n = n - 5 WHERE id = 1; END"),                                                   \
        STEP(sql, "GRANT EXECUTE ON admit TO mia")
#define SERVED STEP(serve, DATABASE), STEP(log_in_as_owner, ""), STEP(add_member, "mia")

TEST(passwords)
{
    try_scene(STEPS(SERVED), STEPS({ add_password_user, "pat" }, { log_in_by_password, "pat" }));
}

TEST(logging_in_with_a_recovery_key)
{
    try_scene(STEPS(SERVED, { add_key, "spare" }), STEPS({ log_in_by_spare_key, "" }, { list_users, "" }));
}

TEST(granting)
{
    try_scene(STEPS(SERVED), STEPS(RULES, { sql, "ALTER TABLE t RENAME n TO m" },
                                   { sql, "REVOKE ALL ON t FROM mia" }, { sql, "DROP VIEW few" }));
}

TEST(a_member_at_work)
{
    try_scene(STEPS(SERVED, RULES, { log_in_as_member, "" }),
              STEPS({ sql, "SELECT * FROM few WHERE id = 2" }, { sql, "UPDATE t SET n = 0 WHERE id = 2" },
                    { sql, "CALL admit(?)" }, { sql, "SELECT name FROM sqlite_schema" },
                    { is_refused, "SELECT body FROM t" }, { is_refused, "DELETE FROM t" },
                    { sql, "SELECT * FROM few" }));
}

TEST(keys_and_values)
{
    try_scene(STEPS(SERVED),
              STEPS({ put, "short" }, { put, LONG_KEY }, { put, LONG_KEY }, { put_payload, "also " LONG_KEY },
                    { get, "short" }, { get, LONG_KEY }, { sql, "SELECT * FROM sqlshield_kv ORDER BY key" },
                    { discard, "short" }, { get, "short" }));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creating),
        cmocka_unit_test(opening_with_a_log_and_making_a_checkpoint),
        cmocka_unit_test(transactions),
        cmocka_unit_test(queries_and_settings),
        cmocka_unit_test(a_database_in_memory),
        cmocka_unit_test(changing_keys),
        cmocka_unit_test(backing_up_verifying_and_restoring),
        cmocka_unit_test(starting_a_server_and_logging_in),
        cmocka_unit_test(passwords),
        cmocka_unit_test(logging_in_with_a_recovery_key),
        cmocka_unit_test(granting),
        cmocka_unit_test(a_member_at_work),
        cmocka_unit_test(keys_and_values),
    };

    /* Without its lookaside, each of SQLite's allocations can fail, as it can once that is full. */
    if (!scarcity_start() || sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) || ecall_start(64 * MIB, 0))
        return 1;
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    disk_reset();
    return failures;
}
