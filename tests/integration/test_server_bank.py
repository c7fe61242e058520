"""Two hundred clients move money while the server is killed and started again."""

import itertools
import random
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

from serving import shm_url, wait_until
from sites import BE_PATIENT, Site
from wire_client import Connection, execute_next

ACCOUNTS, OPENING_BALANCE = 500, 1000
INTERACTIVE, PIPELINED, OVER_SHM, AUDITORS = 120, 76, 4, 3
KILLS = 3
SCHEMA = [
    "CREATE TABLE accounts(id INTEGER PRIMARY KEY, balance, padding)",
    f"INSERT INTO accounts SELECT value, {OPENING_BALANCE}, zeroblob(200) FROM generate_series(1, {ACCOUNTS})",
    "CREATE TABLE ledger(transfer, payer, payee, amount)",  # no constraint hides one that is applied twice
]
TRANSFER = [
    "BEGIN IMMEDIATE",
    "UPDATE accounts SET balance = balance - ?4 WHERE id = ?2",
    "UPDATE accounts SET balance = balance + ?4 WHERE id = ?3",
    "INSERT INTO ledger VALUES (?1, ?2, ?3, ?4)",
    "COMMIT",
]
TOTAL = "SELECT sum(balance) FROM accounts"


class Bank:
    """A client is a method that works with one life of the server until that ends, and counts its rounds."""

    def __init__(self, site):
        self.site, self.context = site, site.identity().context
        self.numbers, self.asked, self.acknowledged, self.audited = itertools.count(1), {}, set(), set()
        self.is_being_killed = threading.Event()

    def connect(self):
        return Connection(self.site.server.url, self.site.server.fingerprint, self.context)

    def new_transfer(self):
        chance = random.Random(number := next(self.numbers))
        self.asked[number] = (number, *chance.sample(range(1, ACCOUNTS + 1), 2), chance.randint(1, 100))
        return self.asked[number]

    def interactive(self, session):
        """It works out the balances itself, so a lost update would show."""
        while True:
            number, payer, payee, amount = transfer = self.new_transfer()
            session.run("BEGIN IMMEDIATE")
            for account, change in ((payer, -amount), (payee, amount)):
                balance = session.value("SELECT balance FROM accounts WHERE id = ?", account)
                session.rows("UPDATE accounts SET balance = ? WHERE id = ?", balance + change, account)
            session.rows(TRANSFER[3], *transfer)
            session.run("COMMIT")
            self.acknowledged.add(number)
            yield

    def pipelined(self, session):
        steps = [(session.prepare(sql), 4 if "?" in sql else 0) for sql in TRANSFER]
        while True:
            transfers = [self.new_transfer() for _ in range(3)]
            session.send(*(execute_next(step, *each[:count]) for each in transfers for step, count in steps))
            for number, *_ in transfers:
                for _ in steps:
                    session.receive().checked()
                self.acknowledged.add(number)
                yield

    def auditor(self, session):
        """What it has been shown counts as acknowledged too."""
        while True:
            session.run("BEGIN")
            halves = [session.value(f"{TOTAL} WHERE id % 2 = ?", half) for half in (0, 1)]
            assert sum(halves) == ACCOUNTS * OPENING_BALANCE
            self.audited.update(*session.rows("SELECT transfer FROM ledger ORDER BY rowid DESC LIMIT 1"))
            session.run("COMMIT")
            yield

    def over_tcp(self, work):
        try:
            with self.connect() as session:
                session.log_in().run(BE_PATIENT)
                yield from work(session)
        except (ConnectionError, ssl.SSLError):
            assert self.is_being_killed.is_set()

    def over_shm(self):
        """The shell prints a transfer's number once its COMMIT has been answered."""
        while not self.is_being_killed.is_set():
            number, *_ = transfer = self.new_transfer()
            script = "; ".join([BE_PATIENT, *TRANSFER])
            for position, item in enumerate(transfer, 1):
                script = script.replace(f"?{position}", str(item))
            done = self.site.run(
                "--server-key", self.site.server.fingerprint, self.site.server.urls[1], script, ".print paid"
            )
            if done.stdout.endswith(b"paid\n"):
                self.acknowledged.add(number)
                yield
            assert done.returncode == 0 or (
                done.returncode == 1 and self.is_being_killed.is_set()
            ), done.stderr

    def work_until_killed(self, pool, extra_transfers):
        """The server dies in full swing, after every client has had its turn."""
        works = [self.interactive] * INTERACTIVE + [self.pipelined] * PIPELINED + [self.auditor] * AUDITORS
        clients = [*map(self.over_tcp, works), *(self.over_shm() for _ in range(OVER_SHM))]
        served = set()

        def drive(client):
            for _ in client:
                served.add(client)

        self.is_being_killed.clear()
        tasks = [pool.submit(drive, client) for client in clients]
        try:
            wait_until(lambda: len(served) == len(clients) or any(task.done() for task in tasks))
            goal = len(self.acknowledged) + extra_transfers
            wait_until(lambda: len(self.acknowledged) >= goal or any(task.done() for task in tasks))
        finally:
            self.is_being_killed.set()
            self.site.server.kill()
        for task in tasks:
            task.result()

    def check_the_books(self):
        with self.site.session() as session:
            ledger, balances = (
                session.rows("SELECT * FROM ledger"),
                session.rows("SELECT id, balance FROM accounts"),
            )
        applied = {number for number, *_ in ledger}
        assert len(applied) == len(ledger)
        assert self.acknowledged | self.audited <= applied
        assert all(self.asked[entry[0]] == entry for entry in ledger)
        expected = dict.fromkeys(range(1, ACCOUNTS + 1), OPENING_BALANCE)
        for _, payer, payee, amount in ledger:
            expected[payer] -= amount
            expected[payee] += amount
        assert dict(balances) == expected


def test_no_money_and_no_acknowledged_transfer_is_lost(tmp_path):
    with Site(tmp_path, "--handshake-time", "2min", listen=["tcp://127.0.0.1:0", shm_url()]) as site:
        with site.session() as owner:
            owner.run(*SCHEMA)
        bank = Bank(site)
        with ThreadPoolExecutor(INTERACTIVE + PIPELINED + OVER_SHM + AUDITORS) as pool:
            for life in range(KILLS):
                bank.work_until_killed(pool, 37 * life)
                site.start()
                bank.check_the_books()
        assert len(bank.acknowledged) >= KILLS * (INTERACTIVE + PIPELINED + OVER_SHM) and bank.audited
    site.ok("verify", site.database)
    assert site.ok(site.database, TOTAL, "PRAGMA integrity_check") == f"{ACCOUNTS * OPENING_BALANCE}\nok\n"
    assert site.ok("log", site.database, "--json") == ""
