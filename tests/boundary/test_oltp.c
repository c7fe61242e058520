/* The transactional workloads on the host's SQLite: their data, their mix, and that their checks can fail. */
#include "bench/workload/oltp.h"
#include "bench/workload/workload.h"
#include "support/testing.h"

enum {
    TRANSACTIONS = 4000
};

static struct direct_port direct;

static struct terminal loaded(const struct oltp *oltp, int units)
{
    sqlite3 *db = NULL;

    assert_int_equal(workload_open_unpaged(&db), SQLITE_OK);
    direct_port_open(&direct, db);

    struct terminal terminal = terminal_on(&direct.port, (struct scale){ units, true }, 0);

    oltp->load(&terminal);
    assert_string_equal(direct.port.error.message, "");
    return terminal;
}

static void unload(void)
{
    direct.port.close(&direct.port);
    assert_int_equal(sqlite3_close(direct.db), SQLITE_OK);
}

static int64_t number(const char *sql)
{
    return (int64_t)port_ask(&direct.port, sql).numbers[0];
}

static void run(const char *sql)
{
    assert_int_equal(sqlite3_exec(direct.db, sql, NULL, NULL, NULL), SQLITE_OK);
}

static void transact_in_shares(const struct oltp *oltp, struct terminal *terminal, const int *percents,
                               unsigned *kinds)
{
    for (int i = 0; i < TRANSACTIONS; i++)
        kinds[oltp_transact(oltp, terminal)]++;
    for (; *percents; percents++, kinds++)
        assert_in_range(*kinds, (unsigned)*percents * TRANSACTIONS * 7 / 1000,
                        (unsigned)*percents * TRANSACTIONS * 13 / 1000);
    oltp_check(oltp, terminal);
    assert_string_equal(direct.port.error.message, "");
}

TEST(tpcc_has_its_rows_mix_and_rollbacks)
{
    struct terminal terminal = loaded(&tpcc, 2);
    unsigned kinds[5] = { 0 };

    assert_int_equal(number("SELECT count(*) FROM STOCK"), 10000);
    assert_int_equal(number("SELECT count(*) FROM (SELECT DISTINCT O_W_ID, O_D_ID, O_C_ID FROM ORDERS)"),
                     3000);
    assert_int_equal(number("SELECT count(*) FROM NEW_ORDER"), 900);
    assert_in_range(number("SELECT count(*) FROM ITEM WHERE I_DATA GLOB '*ORIGINAL*'"), 400, 600);
    assert_int_equal(number("SELECT count(*) FROM CUSTOMER WHERE C_ID = 38 AND C_LAST = 'BARPRICALLY'"), 20);
    transact_in_shares(&tpcc, &terminal, (int[]){ 45, 43, 4, 4, 4, 0 }, kinds);
    assert_in_range(kinds[KIND_NEW_ORDER] - (number("SELECT count(*) FROM ORDERS") - 3000), 7, 33);
    assert_int_equal(number("SELECT count(*) FROM HISTORY"), 3000 + kinds[1]);
    assert_in_range(number("SELECT count(*) FROM HISTORY WHERE H_C_W_ID != H_W_ID"), kinds[1] / 10,
                    kinds[1] / 5);
    assert_in_range(number("SELECT sum(S_REMOTE_CNT) * 1000 / sum(S_ORDER_CNT) FROM STOCK"), 7, 13);
    assert_in_range(number("SELECT min(S_QUANTITY) FROM STOCK"), 10, 100);
    unload();
}

TEST(each_condition_of_tpcc_sees_its_own_breach)
{
    static const char *const breaches[] = {
        "UPDATE DISTRICT SET D_YTD = D_YTD + 0.01 WHERE D_ID = 1",
        "UPDATE DISTRICT SET D_NEXT_O_ID = D_NEXT_O_ID + 1",
        "DELETE FROM NEW_ORDER WHERE NO_O_ID = 140",
        "DELETE FROM ORDER_LINE WHERE OL_O_ID = 1 AND OL_NUMBER = 1",
        "UPDATE ORDERS SET O_CARRIER_ID = NULL WHERE O_ID = 1",
        "UPDATE ORDERS SET O_OL_CNT = O_OL_CNT + 1 WHERE O_ID = 1",
        "UPDATE ORDER_LINE SET OL_DELIVERY_D = NULL WHERE OL_O_ID = 1",
        "UPDATE WAREHOUSE SET W_YTD = W_YTD + 0.01",
        "UPDATE HISTORY SET H_D_ID = 2 WHERE rowid = 1",
        "UPDATE HISTORY SET H_AMOUNT = 11 WHERE rowid = 1",
        "UPDATE CUSTOMER SET C_DELIVERY_CNT = 1 WHERE C_ID = 1",
        "UPDATE CUSTOMER SET C_YTD_PAYMENT = 11 WHERE C_ID = 1",
    };
    struct terminal terminal = loaded(&tpcc, 1);

    assert_null(tpcc.conditions[COUNT_OF(breaches)].text);
    for (size_t i = 0; i < COUNT_OF(breaches); i++) {
        assert_int_equal(number(tpcc.conditions[i].offenders), 0);
        run("BEGIN");
        run(breaches[i]);
        assert_true(number(tpcc.conditions[i].offenders) > 0);
        run("ROLLBACK");
    }
    run(breaches[2]);
    oltp_check(&tpcc, &terminal);
    assert_contains(direct.port.error.message,
                    "10 rows break the condition that a district's new orders have no gap");
    unload();
}

TEST(tatp_has_its_rows_and_mix)
{
    struct terminal terminal = loaded(&tatp, 2000);
    unsigned kinds[7] = { 0 };

    assert_int_equal(number("SELECT count(DISTINCT s_id) FROM access_info"), 2000);
    assert_in_range(number("SELECT count(*) FROM access_info"), 4800, 5200);
    assert_in_range(number("SELECT avg(is_active) * 100 FROM special_facility"), 83, 87);
    assert_in_range(number("SELECT count(*) FROM call_forwarding"), 7100, 7900);
    transact_in_shares(&tatp, &terminal, (int[]){ 35, 10, 35, 2, 14, 2, 2, 0 }, kinds);
    run("DELETE FROM special_facility WHERE s_id < 10");
    oltp_check(&tatp, &terminal);
    assert_contains(direct.port.error.message, "has its facility");
    unload();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tpcc_has_its_rows_mix_and_rollbacks),
        cmocka_unit_test(each_condition_of_tpcc_sees_its_own_breach),
        cmocka_unit_test(tatp_has_its_rows_and_mix),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
