"""scripts/sqlshielddriver.py against a real server, called as py-tpcc calls it."""

import json
import os
import re
import runpy
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from serving import Server
from support import BUILD, ROOT, ok

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("SQLSHIELD_SANITIZE")), reason="Python cannot load a library built with sanitizers"
)

THEN, NOW = datetime(2020, 1, 2, 3, 4, 5), datetime(2024, 6, 7, 8, 9, 10, 11)
THEN_TEXT, NOW_TEXT = "2020-01-02 03:04:05", "2024-06-07 08:09:10"
ADDRESS = ["street 1", "street 2", "city", "ST", "123411111"]
HERE = {"w_id": 1, "d_id": 2}
ORDER = {**HERE, "c_id": 1, "o_entry_d": NOW, "i_ids": [2, 1], "i_w_ids": [1, 2], "i_qtys": [5, 6]}
PAYMENT = {**HERE, "c_w_id": 1, "c_d_id": 2, "c_id": 1, "c_last": None, "h_amount": 0.1, "h_date": NOW}


def customer(number, first, credit):
    account = [credit, 50000.0, 0.5, -10.0, 10.0, 1, 0, 495 * "x"]
    return [number, 2, 1, first, "OE", "O'NAMÉ", *ADDRESS, "555", THEN, *account]


def stock(item, warehouse, quantity):
    return [item, warehouse, quantity, *(f"w{warehouse} d{d}" for d in range(1, 11)), 0, 0, 0, "ORIGINAL"]


# Only district 2 of warehouse 1 has customers and orders. Of those, 9 and 29 are undelivered.
DATA = {
    "ITEM": [[1, 1, "nut", 1.1, "an ORIGINAL one"], [2, 1, "bolt", 2.0, "original"], [3, 1, "pin", 3.0, ""]],
    "WAREHOUSE": [[1, "north", *ADDRESS, 0.125, 0.2], [2, "south", *ADDRESS, 0.0, 7.0]],
    "DISTRICT": [[2, 1, "dock", *ADDRESS, 0.25, 0.2, 30], [1, 2, "yard", *ADDRESS, 0.0, 7.0, 1]],
    "CUSTOMER": [
        customer(1, "D", "GC"),
        customer(2, "A", "GC"),
        customer(3, "C", "GC"),
        customer(4, "B", "BC"),
    ],
    "ORDERS": [[9, 4, 2, 1, THEN, 0, 2, 1], [10, 4, 2, 1, THEN, 7, 2, 1], [29, 1, 2, 1, THEN, 0, 1, 1]],
    "ORDER_LINE": [
        [9, 2, 1, 0, 3, 1, None, 5, 0.1, ""],
        [9, 2, 1, 1, 3, 1, None, 5, 20.2, ""],
        [10, 2, 1, 0, 2, 1, THEN, 5, 1.5, ""],
        [10, 2, 1, 1, 1, 2, THEN, 4, 2.5, ""],
        [29, 2, 1, 0, 1, 1, None, 5, 4.0, ""],
    ],
    "NEW_ORDER": [[9, 2, 1], [29, 2, 1]],
    "HISTORY": [],
    "STOCK": [stock(1, 1, 12), stock(2, 1, 15), stock(3, 1, 10), stock(1, 2, 15)],
}


class AbstractDriver:
    def __init__(self, name, ddl):
        self.name = name


@pytest.fixture
def server():
    with Server("a.db") as started:
        yield started


@pytest.fixture
def configured(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "drivers.abstractdriver", SimpleNamespace(AbstractDriver=AbstractDriver))
    module = runpy.run_path(str(ROOT / "scripts/sqlshielddriver.py"))

    def make(**settings):
        driver = module["SqlshieldDriver"]("unused.sql")
        config = {name: default for name, (_, default) in driver.makeDefaultConfig().items()}
        config |= {"url": server.url, "library": str(BUILD / "libsqlshield.so.0"), "warehouses": 2}
        driver.loadConfig(config | {"reset": False, "load": False, "execute": False} | settings)
        return driver

    return make


def load(driver):
    driver.loadStart()
    try:
        for table, tuples in DATA.items():
            driver.loadTuples(table, tuples)
    finally:
        driver.loadFinish()


@pytest.fixture
def driver(configured):
    loaded = configured()
    load(loaded)
    loaded.executeStart()
    yield loaded
    loaded.executeFinish()


def rows(columns, source):
    """What another session sees."""
    return [
        json.loads(line) for line in ok("a.db", f"SELECT json_array({columns}) FROM {source}").splitlines()
    ]


def test_new_order(driver):
    lines = [("bolt", "G", 10.0), ("nut", "B", 6.6)]
    result = {"o_id": 30, "c_last": "O'NAMÉ", "c_credit": "GC", "total": 11.41, "lines": lines}
    assert driver.doNewOrder(ORDER) == (result, 0)
    assert driver.doNewOrder(ORDER | {"i_ids": [3], "i_w_ids": [1], "i_qtys": [1]})[0]["o_id"] == 31
    assert rows("d_next_o_id", "district") == [[32], [1]]
    assert rows("no_o_id", "new_order") == [[9], [29], [30], [31]]
    assert rows("o_c_id, o_entry_d, o_carrier_id, o_ol_cnt, o_all_local", "orders WHERE o_id >= 30") == [
        [1, NOW_TEXT, None, 2, 0],
        [1, NOW_TEXT, None, 1, 1],
    ]
    line = "ol_number, ol_i_id, ol_supply_w_id, ol_delivery_d, ol_quantity, ol_amount, ol_dist_info"
    assert rows(line, "order_line WHERE (ol_w_id, ol_d_id, ol_o_id) = (1, 2, 30)") == [
        [1, 2, 1, None, 5, 10.0, "w1 d2"],
        [2, 1, 2, None, 6, 6.6, "w2 d2"],
    ]
    assert rows("s_quantity, s_ytd, s_order_cnt, s_remote_cnt", "stock ORDER BY s_w_id, s_i_id") == [
        [12, 0, 0, 0],
        [10, 5, 1, 0],
        [100, 1, 1, 0],
        [100, 6, 1, 1],
    ]


def test_payment(driver):
    assert driver.doPayment(PAYMENT) == ({"c_id": 1, "c_balance": -10.1}, 0)
    remote = PAYMENT | {"w_id": 2, "d_id": 1, "c_id": None, "c_last": "O'NAMÉ", "h_amount": 2.5}
    assert driver.doPayment(remote) == ({"c_id": 4, "c_balance": -12.5}, 0)
    assert rows("w_ytd, d_ytd", "warehouse JOIN district ON d_w_id = w_id") == [[0.3, 0.3], [9.5, 9.5]]
    account = "c_id, c_balance, c_ytd_payment, c_payment_cnt, c_data"
    assert rows(account, "customer WHERE c_payment_cnt != 1") == [
        [1, -10.1, 10.1, 2, 495 * "x"],
        [4, -12.5, 12.5, 2, "4 2 1 1 2 2.50 ".ljust(500, "x")],
    ]
    assert rows("h_c_id, h_c_d_id, h_c_w_id, h_d_id, h_w_id, h_date, h_amount, h_data", "history") == [
        [1, 2, 1, 2, 1, NOW_TEXT, 0.1, "north    dock"],
        [4, 2, 1, 1, 2, NOW_TEXT, 2.5, "south    yard"],
    ]


def test_order_status(driver):
    lines = [(2, 1, 5, 1.5, THEN_TEXT), (1, 2, 4, 2.5, THEN_TEXT)]
    result = {"c_id": 4, "c_balance": -10.0, "order": (10, THEN_TEXT, 7), "lines": lines}
    assert driver.doOrderStatus(HERE | {"c_id": None, "c_last": "O'NAMÉ"}) == (result, 0)
    result = {"c_id": 1, "c_balance": -10.0, "order": (29, THEN_TEXT, None), "lines": [(1, 1, 5, 4.0, None)]}
    assert driver.doOrderStatus(HERE | {"c_id": 1, "c_last": None}) == (result, 0)


def test_delivery(driver):
    given = {"w_id": 1, "o_carrier_id": 3, "ol_delivery_d": NOW}
    assert driver.doDelivery(given) == ([(2, 9)], 0)
    assert driver.doDelivery(given | {"w_id": 2}) == ([], 0)
    assert rows("no_o_id", "new_order") == [[29]]
    assert rows("o_carrier_id", "orders ORDER BY o_id") == [[3], [7], [None]]
    assert rows("ol_delivery_d", "order_line") == [[NOW_TEXT], [NOW_TEXT], [THEN_TEXT], [THEN_TEXT], [None]]
    assert rows("c_id, c_balance, c_delivery_cnt", "customer WHERE c_balance != -10") == [[4, 10.3, 1]]


def test_stock_level_counts_each_item_of_the_last_twenty_orders_once(driver):
    counts = [driver.doStockLevel(HERE | {"threshold": threshold}) for threshold in (12, 13, 16)]
    assert counts == [(0, 0), (1, 0), (2, 0)]


def test_a_rollback_or_a_failure_leaves_nothing_and_the_next_transaction_runs(driver):
    ok("a.db", "CREATE TRIGGER no BEFORE INSERT ON history BEGIN SELECT raise(ABORT, 'no history'); END")
    before = ok("a.db", ".dump")
    assert driver.doNewOrder(ORDER | {"i_ids": [2, 4]}) == (None, 0)
    with pytest.raises(Exception, match="no such customer. Run with the --warehouses and --scalefactor"):
        driver.doNewOrder(ORDER | {"c_id": 5})
    with pytest.raises(Exception, match="no history"):
        driver.doPayment(PAYMENT)
    assert driver.doNewOrder(ORDER | {"i_ids": [2, 4]}) == (None, 0)
    assert ok("a.db", ".dump") == before


def test_a_busy_server_is_tried_again(driver, configured, monkeypatch):
    other = configured(execute=True)
    other.executeStart()
    other.db.script("BEGIN IMMEDIATE")
    driver.db.script("PRAGMA busy_timeout = 0")
    pipeline = driver.db.pipeline

    def and_then_unlock(*steps):
        try:
            return pipeline(*steps)
        finally:
            monkeypatch.setattr(driver.db, "pipeline", pipeline)
            other.db.script("COMMIT")
            other.executeFinish()

    monkeypatch.setattr(driver.db, "pipeline", and_then_unlock)
    assert driver.doPayment(PAYMENT) == ({"c_id": 1, "c_balance": -10.1}, 1)
    assert rows("h_amount", "history") == [[0.1]]


def test_only_reset_drops_data_and_only_that_of_tpcc(configured):
    ok("a.db", "CREATE TABLE mine AS SELECT 1 AS x")
    load(configured())
    with pytest.raises(Exception, match="UNIQUE constraint failed.*--reset"):
        load(configured())
    assert rows("count(*)", "item") == [[3]]
    with pytest.raises(Exception, match="0 of 2 warehouses are loaded"):
        configured(reset=True).executeStart()
    assert rows("x", "mine") == [[1]]


def test_settings(configured, server, monkeypatch):
    Path("password").write_text("hunter two\n")
    ok("user", "add", server.url, "bob", "--role", "writer", "--new-password-file", "password")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("SQLSHIELD_HOME", str(Path("elsewhere").resolve()))
        with pytest.raises(Exception, match=re.escape(server.fingerprint)):
            configured(user="bob", password_file="password")
        load(configured(user="bob", password_file="password", server_key=server.fingerprint))
    assert rows("count(*)", "stock") == [[4]]
    with pytest.raises(Exception, match="Set `library` to"):
        configured(library="./missing.so")
    with pytest.raises(Exception, match="no setting `host`"):
        configured(host="127.0.0.1")


def test_the_documented_checks_find_each_inconsistency(driver):
    checks = re.search(r"```sql\n(.*?)```", (ROOT / "docs/py-tpcc.md").read_text(), re.S)[1]
    ok("a.db", "DELETE FROM warehouse WHERE w_id = 2; DELETE FROM district WHERE d_w_id = 2")
    ok("a.db", "DELETE FROM new_order WHERE no_o_id = 9")
    assert ok("a.db", stdin=checks).split() == ["0", "0", "0", "0"]
    ok("a.db", "UPDATE district SET d_ytd = 1, d_next_o_id = 31; INSERT INTO new_order VALUES (9, 2, 1)")
    ok("a.db", "DELETE FROM order_line WHERE ol_o_id = 29")
    assert ok("a.db", stdin=checks).split() == ["1", "1", "1", "1"]
