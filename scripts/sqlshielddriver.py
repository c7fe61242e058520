"""A py-tpcc driver for a sqlshield server. Copy it into pytpcc/drivers/; see docs/py-tpcc.md.

The schema and the transactions follow clauses 1.3 and 2.4 to 2.8 of the TPC-C specification. A transaction
takes at most two round trips: a pipeline that reads, and then one that writes and commits.
"""

import ctypes
import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_void_p
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from drivers.abstractdriver import AbstractDriver  # type: ignore[import-not-found]

Row = tuple[Any, ...]
Step = tuple[Any, ...]  # SQL, and then the values of its parameters
Parameters = Mapping[str, Any]

SETTINGS = {
    "url": ("The server: tcp://HOST:PORT, rdma://HOST:PORT or shm://NAME", "tcp://127.0.0.1:7433"),
    "library": ("The path of libsqlshield, or its name if it is installed", "libsqlshield.so.0"),
    "user": ("The user's name; needed with a password", ""),
    "password_file": ("A file whose first line is the password; without one, the identity logs in", ""),
    "identity": ("The path of a key pair; by default the identity in SQLSHIELD_HOME", ""),
    "server_key": ("The server's fingerprint; by default the one that SQLSHIELD_HOME knows", ""),
    "attestation_policy": ("The path of a policy; by default the one in SQLSHIELD_HOME, if any", ""),
}
SET_BY_PY_TPCC = {"reset", "load", "execute", "warehouses"}

# The library, as in sqlshield.h

BUSY, ROW, DONE = 4, 100, 101
INTEGER, REAL, TEXT = 1, 2, 3
CHAINED = 1
OPTIONS = {"user": 1, "password": 2, "identity": 3, "server_key": 4, "attestation_policy": 5}
PROTOTYPES: dict[str, list[Any]] = {  # the result, and then the arguments
    "options_new": [c_void_p],
    "options_set_text": [c_int, c_void_p, c_int, c_char_p],
    "options_free": [None, c_void_p],
    "connect": [c_int, c_char_p, c_void_p, POINTER(c_void_p)],
    "close": [None, c_void_p],
    "error_message": [c_char_p, c_void_p],
    "take_notice": [c_char_p, c_void_p],
    "in_transaction": [c_int, c_void_p],
    "exec": [c_int, c_void_p, c_char_p],
    "prepare": [c_int, c_void_p, c_char_p, POINTER(c_void_p), c_void_p],
    "bind_null": [c_int, c_void_p, c_int],
    "bind_int64": [c_int, c_void_p, c_int, c_int64],
    "bind_double": [c_int, c_void_p, c_int, c_double],
    "bind_text": [c_int, c_void_p, c_int, c_char_p, c_size_t],
    "step": [c_int, c_void_p],
    "column_count": [c_int, c_void_p],
    "column_type": [c_int, c_void_p, c_int],
    "column_int64": [c_int64, c_void_p, c_int],
    "column_double": [c_double, c_void_p, c_int],
    "column_text": [c_char_p, c_void_p, c_int],
    "batch_add": [c_int, c_void_p],
    "batch_run": [c_int, c_void_p, c_void_p],
    "send": [c_int, c_void_p, c_uint],
    "pending": [c_size_t, c_void_p],
    "receive": [c_int, c_void_p, c_void_p],
}


class Failure(Exception):
    """Takes only a message, so that it survives the way from a client's process to its parent."""


class Busy(Failure):
    """The transaction may succeed if it is run again."""


def load_library(path: str) -> SimpleNamespace:
    """The functions of PROTOTYPES."""
    try:
        library = ctypes.CDLL(path)
        functions = {name: getattr(library, f"sqlshield_{name}") for name in PROTOTYPES}
    except (OSError, AttributeError) as error:
        raise Failure(f"{error}. Set `library` to the path of libsqlshield.so.0.") from None
    for name, (result, *arguments) in PROTOTYPES.items():
        functions[name].restype, functions[name].argtypes = result, arguments
    return SimpleNamespace(**functions)


class Connection:
    """Belongs to the process that made it."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        login = dict(settings, password="")
        if settings["password_file"]:
            login["password"] = Path(settings["password_file"]).read_text("utf-8").partition("\n")[0]
        self.library = load_library(settings["library"])
        self.handle = c_void_p()
        self.statements: dict[str, c_void_p] = {}
        options = self.library.options_new()
        try:
            for name, option in OPTIONS.items():
                if self.library.options_set_text(options, option, login[name].encode() or None):
                    raise MemoryError
            self.check(self.library.connect(settings["url"].encode(), options, byref(self.handle)))
        except BaseException:
            self.close()
            raise
        finally:
            self.library.options_free(options)
        if notice := self.library.take_notice(self.handle):
            logging.info("%s", notice.decode(errors="replace").strip())

    def close(self) -> None:
        self.library.close(self.handle)
        self.handle = c_void_p()
        self.statements.clear()

    def check(self, status: int) -> None:
        if status:
            message = self.library.error_message(self.handle).decode(errors="replace")
            raise Busy(message) if status == BUSY else Failure(message)

    def script(self, sql: str) -> None:
        self.check(self.library.exec(self.handle, sql.encode()))

    @contextmanager
    def rolled_back_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            while self.library.pending(self.handle):
                self.library.receive(self.handle, None)
            if self.library.in_transaction(self.handle):
                self.library.exec(self.handle, b"ROLLBACK")
            raise

    def prepared(self, sql: str) -> c_void_p:
        if sql not in self.statements:
            statement = c_void_p()
            self.check(self.library.prepare(self.handle, sql.encode(), byref(statement), None))
            self.statements[sql] = statement
        return self.statements[sql]

    def bind(self, statement: c_void_p, values: Sequence[Any]) -> None:
        for position, value in enumerate(values, 1):
            if value is None:
                status = self.library.bind_null(statement, position)
            elif isinstance(value, int):
                status = self.library.bind_int64(statement, position, value)
            elif isinstance(value, float):
                status = self.library.bind_double(statement, position, value)
            else:
                text = (value.isoformat(" ", "seconds") if isinstance(value, datetime) else value).encode()
                status = self.library.bind_text(statement, position, text, len(text))
            self.check(status)

    def column(self, statement: c_void_p, index: int) -> Any:
        kind = self.library.column_type(statement, index)
        if kind == INTEGER:
            return self.library.column_int64(statement, index)
        if kind == REAL:
            return self.library.column_double(statement, index)
        return self.library.column_text(statement, index).decode() if kind == TEXT else None

    def receive(self, statement: c_void_p) -> list[Row]:
        self.check(self.library.receive(self.handle, None))
        rows = []
        if count := self.library.column_count(statement):
            while (status := self.library.step(statement)) == ROW:
                rows.append(tuple(self.column(statement, index) for index in range(count)))
            if status != DONE:
                self.check(status)
        return rows

    def pipeline(self, *steps: Step) -> list[list[Row]]:
        """The rows of each step. None runs after one that failed.

        A query may be among them only once: a second would discard rows that missed the first reply.
        """
        statements = [self.prepared(step[0]) for step in steps]
        for index, statement in enumerate(statements):
            self.bind(statement, steps[index][1:])
            self.check(self.library.send(statement, CHAINED if index else 0))
        return [self.receive(statement) for statement in statements]

    def insert(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        """One transaction. The rows are bound before it begins, so that other loaders need not wait."""
        statement = self.prepared(sql)
        for row in rows:
            self.bind(statement, row)
            self.check(self.library.batch_add(statement))
        retried(lambda: self.script("BEGIN IMMEDIATE"))
        with self.rolled_back_on_failure():
            self.check(self.library.batch_run(statement, None))
            self.script("COMMIT")


MAX_RETRIES = 20  # a writer waits 5 s for its turn each time


def retried(attempt: Callable[[], Any]) -> tuple[Any, int]:
    """Its result, and how often the server was too busy for it."""
    for retries in range(MAX_RETRIES):
        try:
            return attempt(), retries
        except Busy:
            continue
    return attempt(), MAX_RETRIES


# The schema. Columns are in the order of py-tpcc's tuples. Sums of money are kept rounded to cents.


def address(prefix: str) -> str:
    return ", ".join(f"{prefix}_{part} TEXT" for part in ("street_1", "street_2", "city", "state", "zip"))


STOCK_DISTRICTS = ", ".join(f"s_dist_{district:02} TEXT" for district in range(1, 11))
TABLES = {
    "WAREHOUSE": f"(w_id INTEGER PRIMARY KEY, w_name TEXT, {address('w')}, w_tax REAL, w_ytd REAL)",
    "DISTRICT": f"""(d_id INTEGER, d_w_id INTEGER, d_name TEXT, {address('d')}, d_tax REAL, d_ytd REAL,
        d_next_o_id INTEGER, PRIMARY KEY (d_w_id, d_id)) WITHOUT ROWID""",
    "CUSTOMER": f"""(c_id INTEGER, c_d_id INTEGER, c_w_id INTEGER, c_first TEXT, c_middle TEXT, c_last TEXT,
        {address('c')}, c_phone TEXT, c_since TEXT, c_credit TEXT, c_credit_lim REAL, c_discount REAL,
        c_balance REAL, c_ytd_payment REAL, c_payment_cnt INTEGER, c_delivery_cnt INTEGER, c_data TEXT,
        PRIMARY KEY (c_w_id, c_d_id, c_id))""",
    "HISTORY": """(h_c_id INTEGER, h_c_d_id INTEGER, h_c_w_id INTEGER, h_d_id INTEGER, h_w_id INTEGER,
        h_date TEXT, h_amount REAL, h_data TEXT)""",
    "NEW_ORDER": """(no_o_id INTEGER, no_d_id INTEGER, no_w_id INTEGER,
        PRIMARY KEY (no_w_id, no_d_id, no_o_id)) WITHOUT ROWID""",
    "ORDERS": """(o_id INTEGER, o_c_id INTEGER, o_d_id INTEGER, o_w_id INTEGER, o_entry_d TEXT,
        o_carrier_id INTEGER, o_ol_cnt INTEGER, o_all_local INTEGER,
        PRIMARY KEY (o_w_id, o_d_id, o_id)) WITHOUT ROWID""",
    "ORDER_LINE": """(ol_o_id INTEGER, ol_d_id INTEGER, ol_w_id INTEGER, ol_number INTEGER, ol_i_id INTEGER,
        ol_supply_w_id INTEGER, ol_delivery_d TEXT, ol_quantity INTEGER, ol_amount REAL, ol_dist_info TEXT,
        PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number)) WITHOUT ROWID""",
    "ITEM": "(i_id INTEGER PRIMARY KEY, i_im_id INTEGER, i_name TEXT, i_price REAL, i_data TEXT)",
    "STOCK": f"""(s_i_id INTEGER, s_w_id INTEGER, s_quantity INTEGER, {STOCK_DISTRICTS}, s_ytd INTEGER,
        s_order_cnt INTEGER, s_remote_cnt INTEGER, s_data TEXT, PRIMARY KEY (s_w_id, s_i_id))""",
}
INDEXES = {
    "customer_by_name": "CUSTOMER(c_w_id, c_d_id, c_last, c_first)",
    "orders_by_customer": "ORDERS(o_w_id, o_d_id, o_c_id, o_id)",
}

# The transactions

BEGIN_WRITING, BEGIN_READING, COMMIT, ROLLBACK = ("BEGIN IMMEDIATE",), ("BEGIN",), ("COMMIT",), ("ROLLBACK",)


def found(rows: list[Row], what: str) -> list[Row]:
    if not rows:
        raise Failure(f"There is no such {what}. Run with the --warehouses and --scalefactor of the load.")
    return rows


def customer_query(warehouse: int, district: int, given: Parameters) -> Step:
    key = "c_last" if given["c_id"] is None else "c_id"
    sql = f"""SELECT c_id, c_first, c_middle, c_last, c_balance, c_credit, c_street_1, c_street_2, c_city,
                  c_state, c_zip, c_phone, c_since, c_credit_lim, c_discount
              FROM customer WHERE (c_w_id, c_d_id, {key}) = (?, ?, ?) ORDER BY c_first"""
    return sql, warehouse, district, given[key]


def middle_customer(rows: list[Row]) -> Row:
    """Of n namesakes, the one at n / 2 rounded up."""
    return found(rows, "customer")[(len(rows) - 1) // 2]


ORDER_HEAD = """SELECT d_next_o_id, w_tax + d_tax, c_discount, c_last, c_credit
    FROM warehouse, district, customer
    WHERE w_id = ?1 AND (d_w_id, d_id) = (?1, ?2) AND (c_w_id, c_d_id, c_id) = (?1, ?2, ?3)"""
ORDERED_ITEMS = """SELECT line.key, i_name, i_price, s_dist_{:02},
        iif(instr(i_data, 'ORIGINAL') AND instr(s_data, 'ORIGINAL'), 'B', 'G')
    FROM json_each(?) AS line CROSS JOIN item CROSS JOIN stock
    WHERE i_id = line.value ->> 0 AND s_w_id = line.value ->> 1 AND s_i_id = i_id"""
TAKE_ORDER_ID = "UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE (d_w_id, d_id) = (?, ?)"
TAKE_STOCK = """UPDATE stock SET s_quantity = s_quantity - ?3 + iif(s_quantity - ?3 >= 10, 0, 91),
        s_ytd = s_ytd + ?3, s_order_cnt = s_order_cnt + 1, s_remote_cnt = s_remote_cnt + ?4
    WHERE (s_w_id, s_i_id) = (?1, ?2)"""
ADD_ORDER = "INSERT INTO orders VALUES (?, ?, ?, ?, ?, NULL, ?, ?)"
ADD_LINE = "INSERT INTO order_line VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)"


def new_order(db: Connection, given: Parameters) -> dict[str, Any] | None:
    """None if an item is unknown. The rest of the order is then entered and rolled back (clause 2.4.2.3)."""
    home, district, customer = given["w_id"], given["d_id"], given["c_id"]
    wanted = list(zip(given["i_ids"], given["i_w_ids"], given["i_qtys"], strict=True))
    _, heads, items = db.pipeline(
        BEGIN_WRITING,
        (ORDER_HEAD, home, district, customer),
        (ORDERED_ITEMS.format(district), json.dumps(wanted)),
    )
    order, tax, discount, last_name, credit = found(heads, "customer")[0]
    all_local = all(supplier == home for supplier in given["i_w_ids"])
    writes: list[Step] = [
        (TAKE_ORDER_ID, home, district),
        (ADD_ORDER, order, customer, district, home, given["o_entry_d"], len(wanted), all_local),
        ("INSERT INTO new_order VALUES (?, ?, ?)", order, district, home),
    ]
    lines = []
    for index, name, price, dist_info, brand in items:
        item, supplier, quantity = wanted[index]
        amount = round(quantity * price, 2)
        writes.append((TAKE_STOCK, supplier, item, quantity, supplier != home))
        writes.append(
            (ADD_LINE, order, district, home, index + 1, item, supplier, quantity, amount, dist_info)
        )
        lines.append((name, brand, amount))
    if len(items) < len(wanted):
        db.pipeline(*writes, ROLLBACK)
        return None
    db.pipeline(*writes, COMMIT)
    total = round(sum(amount for _, _, amount in lines) * (1 - discount) * (1 + tax), 2)
    return {"o_id": order, "c_last": last_name, "c_credit": credit, "total": total, "lines": lines}


PAYEE = """SELECT w_name || '    ' || d_name, w_street_1, w_street_2, w_city, w_state, w_zip,
        d_street_1, d_street_2, d_city, d_state, d_zip
    FROM warehouse, district WHERE w_id = ?1 AND (d_w_id, d_id) = (?1, ?2)"""
PAY_WAREHOUSE = "UPDATE warehouse SET w_ytd = round(w_ytd + ?, 2) WHERE w_id = ?"
PAY_DISTRICT = "UPDATE district SET d_ytd = round(d_ytd + ?, 2) WHERE (d_w_id, d_id) = (?, ?)"
PAY_CUSTOMER = """UPDATE customer SET c_balance = round(c_balance - ?1, 2),
        c_ytd_payment = round(c_ytd_payment + ?1, 2), c_payment_cnt = c_payment_cnt + 1,
        c_data = iif(c_credit = 'BC', substr(?2 || c_data, 1, 500), c_data)
    WHERE (c_id, c_d_id, c_w_id) = (?3, ?4, ?5)"""
ADD_HISTORY = "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


def payment(db: Connection, given: Parameters) -> dict[str, Any]:
    home, district, amount = given["w_id"], given["d_id"], given["h_amount"]
    _, payees, customers = db.pipeline(
        BEGIN_WRITING, (PAYEE, home, district), customer_query(given["c_w_id"], given["c_d_id"], given)
    )
    names = found(payees, "district")[0][0]
    customer, _, _, _, balance, *_ = middle_customer(customers)
    payer = customer, given["c_d_id"], given["c_w_id"]
    remark = " ".join(map(str, (*payer, district, home))) + f" {amount:.2f} "
    db.pipeline(
        (PAY_WAREHOUSE, amount, home),
        (PAY_DISTRICT, amount, home, district),
        (PAY_CUSTOMER, amount, remark, *payer),
        (ADD_HISTORY, *payer, district, home, given["h_date"], amount, names),
        COMMIT,
    )
    return {"c_id": customer, "c_balance": round(balance - amount, 2)}


LAST_ORDER = """SELECT o_id, o_entry_d, o_carrier_id,
        ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d
    FROM orders CROSS JOIN order_line
    WHERE (o_w_id, o_d_id) = (?1, ?2) AND (ol_w_id, ol_d_id, ol_o_id) = (?1, ?2, o_id)
        AND o_id = (SELECT max(o_id) FROM orders INDEXED BY orders_by_customer
                    WHERE (o_w_id, o_d_id, o_c_id) = (?1, ?2, ?3))
    ORDER BY ol_number"""


def order_status(db: Connection, given: Parameters) -> dict[str, Any]:
    home, district = given["w_id"], given["d_id"]
    _, customers = db.pipeline(BEGIN_READING, customer_query(home, district, given))
    customer, _, _, _, balance, *_ = middle_customer(customers)
    rows, _ = db.pipeline((LAST_ORDER, home, district, customer), COMMIT)
    order = found(rows, "order")[0][:3]
    return {"c_id": customer, "c_balance": balance, "order": order, "lines": [row[3:] for row in rows]}


OLDEST_ORDERS = """SELECT d_id, o_id, o_c_id,
        (SELECT total(ol_amount) FROM order_line WHERE (ol_w_id, ol_d_id, ol_o_id) = (?1, d_id, o_id))
    FROM district CROSS JOIN orders
    WHERE d_w_id = ?1 AND (o_w_id, o_d_id) = (?1, d_id)
        AND o_id = (SELECT min(no_o_id) FROM new_order WHERE (no_w_id, no_d_id) = (?1, d_id))
    ORDER BY d_id"""
DEQUEUE_ORDER = "DELETE FROM new_order WHERE (no_w_id, no_d_id, no_o_id) = (?, ?, ?)"
SET_CARRIER = "UPDATE orders SET o_carrier_id = ? WHERE (o_w_id, o_d_id, o_id) = (?, ?, ?)"
DATE_LINES = "UPDATE order_line SET ol_delivery_d = ? WHERE (ol_w_id, ol_d_id, ol_o_id) = (?, ?, ?)"
BILL_CUSTOMER = """UPDATE customer
    SET c_balance = round(c_balance + ?, 2), c_delivery_cnt = c_delivery_cnt + 1
    WHERE (c_w_id, c_d_id, c_id) = (?, ?, ?)"""


def delivery(db: Connection, given: Parameters) -> list[tuple[int, int]]:
    """The district and order of each delivery. A district with nothing to deliver is skipped."""
    home = given["w_id"]
    _, orders = db.pipeline(BEGIN_WRITING, (OLDEST_ORDERS, home))
    writes: list[Step] = []
    for district, order, customer, amount in orders:
        writes += [
            (DEQUEUE_ORDER, home, district, order),
            (SET_CARRIER, given["o_carrier_id"], home, district, order),
            (DATE_LINES, given["ol_delivery_d"], home, district, order),
            (BILL_CUSTOMER, amount, home, district, customer),
        ]
    db.pipeline(*writes, COMMIT)
    return [(district, order) for district, order, _, _ in orders]


LOW_STOCK = """SELECT count(DISTINCT s_i_id) FROM district CROSS JOIN order_line CROSS JOIN stock
    WHERE (d_w_id, d_id) = (?1, ?2)
        AND (ol_w_id, ol_d_id) = (?1, ?2) AND ol_o_id BETWEEN d_next_o_id - 20 AND d_next_o_id - 1
        AND (s_w_id, s_i_id) = (?1, ol_i_id) AND s_quantity < ?3"""


def stock_level(db: Connection, given: Parameters) -> int:
    [[(count,)]] = db.pipeline((LOW_STOCK, given["w_id"], given["d_id"], given["threshold"]))
    return int(count)


class NoWriteConcern:
    document = {"w": "n/a"}

    def __str__(self) -> str:
        return "n/a"


class SqlshieldDriver(AbstractDriver):  # type: ignore[misc]
    """Is connected only while it loads or executes: between those py-tpcc forks its clients."""

    # py-tpcc's report reads these settings of MongoDB from every driver.
    denormalize = no_transactions = find_and_modify = causal_consistency = retry_writes = False
    batch_writes = all_in_one_txn = True
    read_preference = read_concern = "n/a"
    write_concern = NoWriteConcern()

    def __init__(self, ddl: str) -> None:
        super().__init__("sqlshield", ddl)

    def makeDefaultConfig(self) -> dict[str, tuple[str, str]]:
        return dict(SETTINGS)

    def loadConfig(self, config: Parameters) -> None:
        if unknown := sorted(config.keys() - SETTINGS.keys() - SET_BY_PY_TPCC):
            raise Failure(f"There is no setting `{unknown[0]}`. --print-config lists them.")
        self.settings = {name: config.get(name) or default for name, (_, default) in SETTINGS.items()}
        self.warehouses = config["warehouses"]
        if config["load"] or config["execute"]:
            return  # a client, whose parent has made the tables
        sql = [f"DROP TABLE IF EXISTS {name}" for name in TABLES] if config["reset"] else []
        sql += [f"CREATE TABLE IF NOT EXISTS {name}{columns}" for name, columns in TABLES.items()]
        sql += [f"CREATE INDEX IF NOT EXISTS {name} ON {columns}" for name, columns in INDEXES.items()]
        with closing(Connection(self.settings)) as db:
            db.script(";".join(["BEGIN IMMEDIATE", *sql, "COMMIT"]))

    def loadStart(self) -> None:
        self.db = Connection(self.settings)

    def loadTuples(self, tableName: str, tuples: Sequence[Sequence[Any]]) -> None:
        if not tuples:
            return
        values = ["?"] * len(tuples[0])
        if tableName == "ORDERS":
            values[5] = "nullif(?, 0)"  # py-tpcc's o_carrier_id for an order that is not delivered
        try:
            self.db.insert(f"INSERT INTO {tableName} VALUES ({', '.join(values)})", tuples)
        except Failure as failure:
            if "UNIQUE constraint" not in str(failure):
                raise
            raise Failure(f"{failure}. Give --reset to load afresh, or --no-load to keep the data.") from None

    def loadFinish(self) -> None:
        self.db.close()

    def executeStart(self) -> None:
        self.db = Connection(self.settings)
        [[(loaded,)]] = self.db.pipeline(("SELECT count(*) FROM warehouse",))
        if loaded < self.warehouses:
            self.db.close()
            raise Failure(f"{loaded} of {self.warehouses} warehouses are loaded. Load them with --reset.")

    def executeFinish(self) -> None:
        self.db.close()

    def run(self, transaction: Callable[[Connection, Parameters], Any], given: Parameters) -> tuple[Any, int]:
        """What py-tpcc expects: the result, which is None after a rollback, and the number of retries."""

        def attempt() -> Any:
            with self.db.rolled_back_on_failure():
                return transaction(self.db, given)

        return retried(attempt)

    def doNewOrder(self, params: Parameters) -> tuple[Any, int]:
        return self.run(new_order, params)

    def doPayment(self, params: Parameters) -> tuple[Any, int]:
        return self.run(payment, params)

    def doOrderStatus(self, params: Parameters) -> tuple[Any, int]:
        return self.run(order_status, params)

    def doDelivery(self, params: Parameters) -> tuple[Any, int]:
        return self.run(delivery, params)

    def doStockLevel(self, params: Parameters) -> tuple[Any, int]:
        return self.run(stock_level, params)

    def save_result(self, result: Mapping[str, Any]) -> None:
        """py-tpcc offers its report for storing. It also prints and logs it, which is enough."""
