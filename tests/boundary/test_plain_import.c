/* What the command line cannot time or see of an import of a plain SQLite file. */
#include <signal.h>

#include "console/interrupt.h"
#include "import/plain_file.h"
#include "import/plain_import.h"
#include "support/sql.h"
#include "support/temporary_home.h"

static void write_plain(const char *sql)
{
    sqlite3 *db = NULL;

    assert_int_equal(sqlite3_open("plain", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST(a_wal_file_that_is_written_meanwhile_is_refused)
{
    struct input_file input;
    struct plain_file file;
    struct ss_error error;

    write_plain("PRAGMA journal_mode = WAL; CREATE TABLE t(x)");
    assert_ok(input_file_open(&input, "plain", &error));
    assert_ok(plain_file_open(&file, &input, &error));
    assert_ok(plain_file_confirm(&file, &error));
    write_plain("CREATE TABLE later(x)");
    assert_int_equal(plain_file_confirm(&file, &error), SS_BUSY);
    assert_string_equal(error.message, "plain changed while it was read; import it again");
    plain_file_close(&file);
    input_file_close(&input);
}

TEST(settings_are_as_they_were_after_success_failure_and_ctrl_c)
{
    static const ss_status outcomes[] = { SS_OK, SS_SQL, SS_CANCELLED };
    struct import import = { .target = open_client(NULL, 0) };
    struct input_file input;

    write_plain("CREATE TABLE t AS SELECT 1 AS x");
    assert_ok(input_file_open(&input, "plain", &import.error));
    assert_ok(client_run(import.target, "BEGIN IMMEDIATE"));
    interrupt_watch(import.target);
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (outcomes[i] == SS_CANCELLED)
            raise(SIGINT);
        assert_int_equal(import_plain_file(&import, &input), outcomes[i]);
        assert_int_equal(query_number(import.target, "PRAGMA ignore_check_constraints"), 0);
    }
    assert_int_equal(import.summary.rows, 1);
    interrupt_watch(NULL);
    interrupt_clear();
    summary_free(&import.summary);
    input_file_close(&input);
    client_close(import.target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_wal_file_that_is_written_meanwhile_is_refused),
        HOME_TEST(settings_are_as_they_were_after_success_failure_and_ctrl_c),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
