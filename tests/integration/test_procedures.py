"""CREATE PROCEDURE, CALL and DROP PROCEDURE."""

# ruff: noqa: F811
import sqlite3
from pathlib import Path

import pytest
from databases import ERROR, fails
from policies import PEOPLE, assert_denied, mia, owner, refusal, shared_site  # noqa: F401
from sites import BE_PATIENT, ENDLESS, assert_fails, await_state
from support import ok
from wire_client import CANCEL, Status, batch, execute

BANK = (
    "CREATE TABLE account(id INTEGER PRIMARY KEY, cents INTEGER CONSTRAINT solvent CHECK (cents >= 0))",
    "INSERT INTO account VALUES (1, 100), (2, 0)",
    """CREATE PROCEDURE pay(amount INTEGER NOT NULL) BEGIN
        UPDATE account SET cents = cents + :amount WHERE id = 2; -- the payee; END;
        UPDATE account SET cents = cents - :AMOUNT WHERE id = 1;
        SELECT CASE WHEN cents THEN cents ELSE 'none;' END AS rest FROM account WHERE id = 1;
    END""",
)
BALANCES = "SELECT group_concat(cents) FROM account"


@pytest.fixture
def bank(owner):
    owner.run(*BANK, "GRANT EXECUTE ON PROCEDURE pay TO mia")


def test_a_call_is_atomic_inside_a_transaction_and_out(owner, mia, bank):
    assert mia.rows("CALL pay(10 + ?)", 20) == [(70,)]
    assert refusal(mia, "CALL pay(500)") == "procedure pay failed: CHECK constraint failed"
    assert "solvent" in refusal(owner, "CALL pay(500)")
    mia.run("BEGIN", "CALL pay(1)")
    assert mia.attempt("CALL pay(500)").in_transaction
    assert owner.value(BALANCES) == "70,30"
    mia.run("COMMIT")
    assert owner.value(BALANCES) == "69,31"


def test_a_deferred_constraint_undoes_it(owner, mia):
    owner.run(
        *PEOPLE,
        "CREATE TABLE visit(patient REFERENCES p DEFERRABLE INITIALLY DEFERRED)",
        "CREATE PROCEDURE see(who INT) BEGIN INSERT INTO visit VALUES (:who) RETURNING 1; END",
        "GRANT ALL ON PROCEDURE see TO mia",
    )
    reply = mia.attempt("CALL see(9)")
    assert "FOREIGN KEY" in reply.message and not reply.rows and not reply.in_transaction
    assert owner.rows("SELECT * FROM visit") == []


def test_a_prepared_call_takes_one_round_trip_and_batches(owner, mia, bank):
    pay = mia.prepare("CALL pay(?)")
    reply = mia.ask(execute(pay, 5), pay).checked()
    assert reply.rows == [(95,)] and not reply.has_more and not reply.in_transaction
    assert mia.ask(batch(pay, [[40], [40], [40]])).one("BATCH_DONE") == 2
    assert owner.value(BALANCES) == "15,85"
    owner.run("CREATE OR REPLACE PROCEDURE pay(amount TEXT) BEGIN VALUES (:amount); END")
    assert mia.ask(execute(pay, 5), pay).checked().rows == [("5",)]
    owner.run("REVOKE EXECUTE ON pay FROM mia")
    assert_fails(mia.ask(execute(pay, 5), pay), Status.SQL, "no grant")


def test_its_caller_learns_only_the_results(site, owner, mia, bank):
    reply = mia.attempt("CALL pay(1)").checked()
    assert (reply.changes, reply.total_changes, reply.last_rowid) == (0, 0, 0)
    assert mia.rows("SELECT * FROM sqlshield_procedures") == [
        ("pay", "amount INTEGER NOT NULL", "olga", None)
    ]
    assert mia.rows("SELECT * FROM sqlite_schema") == []
    assert_denied(mia, BALANCES, "CALL pay((SELECT cents FROM account))", "DROP PROCEDURE pay")
    for user in "max", "walt":
        other = site.session(user)
        assert refusal(other, "CALL pay(1)") == refusal(other, "CALL pax(1)").replace("pax", "pay")
    owner.run(*PEOPLE, "CREATE PROCEDURE slip BEGIN SELECT json_extract('{}', ssn) FROM p WHERE id = 2; END")
    owner.run("GRANT EXECUTE ON slip TO PUBLIC")
    assert "only its definer" in refusal(mia, "CALL slip")
    owner.run("DROP TABLE account")
    assert "account" not in refusal(mia, "CALL pay(1)")


def test_a_triggers_own_message_reaches_the_caller(owner, mia, bank):
    owner.run("CREATE TRIGGER t AFTER UPDATE ON account BEGIN SELECT RAISE(ABORT, 'closed today'); END")
    assert refusal(mia, "CALL pay(1)") == "closed today"


def test_the_callers_temporary_tables_do_not_stand_in(owner, mia, bank):
    mia.run("CREATE TEMP TABLE account(id, cents)", "INSERT INTO account VALUES (1, 1000)")
    assert mia.value("CALL pay(1)") == 99


def test_it_has_committed_before_its_first_row_is_read(owner, mia):
    owner.run(
        "CREATE TABLE asked(who)",
        "CREATE PROCEDURE many() BEGIN SELECT value FROM generate_series(1, 50000);"
        " INSERT INTO asked VALUES (current_user()); VALUES (0); END",
        "GRANT EXECUTE ON many TO mia",
    )
    assert mia.rows("CALL many()") == [(n,) for n in [*range(1, 50001), 0]]
    assert mia.receive(mia.start("CALL many()")).has_more
    mia.drop()
    assert owner.rows("SELECT * FROM asked") == [("mia",), ("mia",)]


def test_it_waits_for_the_write_lock_and_can_be_cancelled(site, owner, mia, bank):
    watcher = site.session()
    mia.run(BE_PATIENT, "BEGIN")
    owner.run("BEGIN IMMEDIATE", "UPDATE account SET cents = 50 WHERE id = 1")
    call = mia.start("CALL pay(5)")
    await_state(mia, "waiting", watcher)
    owner.run("COMMIT")
    assert mia.complete(call).checked().rows == [(45,)]
    mia.run("COMMIT")

    owner.run(f"CREATE PROCEDURE stall() BEGIN DELETE FROM account; {ENDLESS}; END", "BEGIN")
    call = owner.start("CALL stall()")
    await_state(owner, "running", watcher)
    owner.send(CANCEL)
    assert_fails(owner.complete(call), Status.CANCELLED)
    assert owner.value(BALANCES) == "45,5"


def test_a_reader_calls_only_what_does_not_write(site, owner, bank):
    owner.run(f"CREATE PROCEDURE look() BEGIN {BALANCES}; END", "GRANT EXECUTE ON pay, look TO rita")
    rita = site.session("rita")
    assert rita.value("CALL look()") == "100,0"
    assert "may only read" in refusal(rita, "CALL pay(1)")


@pytest.mark.parametrize(
    ("kind", "accepted", "refused"),
    [
        ("INTEGER", {"'7'": "7", "7.0": "7", "NULL": "NULL"}, ["7.5", "'7 days'", "x'37'", "1e300"]),
        ("enc_float4", {"7": "7.0", "'1.5'": "1.5"}, ["''", "x''"]),
        ("NUMERIC", {"7": "7", "'1.5'": "1.5"}, ["'a'"]),
        ("text not null", {"7": "'7'", "'007'": "'007'"}, ["NULL", "x'37'"]),
        ("BLOB", {"x'37'": "X'37'"}, ["7", "'7'"]),
        ("ANY", {"'7'": "'7'", "x''": "X''"}, []),
    ],
)
def test_parameters_are_checked(owner, kind, accepted, refused):
    owner.run(f"CREATE PROCEDURE echo(x {kind}) BEGIN SELECT quote(:x); END")
    assert {argument: owner.value(f"CALL echo({argument})") for argument in accepted} == accepted
    for argument in refused:
        assert "needs x to be" in refusal(owner, f"CALL echo({argument})")


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("CREATE PROCEDURE pay() BEGIN SELECT 1; END", "already exists"),
        ("CREATE PROCEDURE f(a) BEGIN SELECT 1; END", "expected INTEGER, REAL"),
        ("CREATE PROCEDURE f(a INT, A INT) BEGIN SELECT 1; END", "name of its own"),
        ("CREATE PROCEDURE f() BEGIN SELECT 1 END", "a semicolon after each statement"),
        ("CREATE PROCEDURE f() BEGIN END", "expected SELECT, INSERT"),
        ("CREATE PROCEDURE f() BEGIN COMMIT; END", "expected SELECT, INSERT"),
        ("CREATE PROCEDURE f() BEGIN PRAGMA user_version; END", "expected SELECT, INSERT"),
        ("CREATE PROCEDURE f(a INT) BEGIN SELECT :b; END", ":b is not one of the procedure's parameters"),
        ("CREATE PROCEDURE f(a INT) BEGIN SELECT ?; END", "? is not one of"),
        ("CREATE PROCEDURE f() BEGIN SELECT * FROM gone; END", "no such table: main.gone"),
        ("CREATE PROCEDURE f() BEGIN SELECT 1; SELECT 1, 2; END", "same number of columns"),
        ("CREATE PROCEDURE f() BEGIN " + "SELECT 1;" * 251 + " END", "at most 250"),
        ("CALL pay()", "takes 1 argument, not 0"),
        ("CALL pay(1", "expected )"),
        ("CALL pay(1) UNION SELECT 2", "expected the end"),
        ("CALL f()", "no such procedure: f"),
        ("DROP PROCEDURE f", "no such procedure: f"),
    ],
    ids=lambda text: text[:50],
)
def test_a_faulty_statement_names_the_cause(owner, bank, sql, words):
    assert words in refusal(owner, sql)
    assert owner.rows("SELECT name FROM sqlshield_procedures") == [("pay",)]


def test_dropping_one_ends_its_grants(owner, mia, bank):
    owner.run("CREATE PROCEDURE IF NOT EXISTS pay() BEGIN SELECT 1; END", "DROP PROCEDURE IF EXISTS nothing")
    assert mia.value("CALL pay(0)") == 100
    owner.run("DROP PROCEDURE PAY", BANK[2])
    assert_denied(mia, "CALL pay(0)")


def test_scripts_dumps_and_copies_carry_them():
    script = (
        "".join(f"{sql};\n" for sql in BANK) + "call pay(100); CALL\npay(0);\nGRANT EXECUTE ON pay TO PUBLIC;"
    )
    assert ok("-header", "a.db", stdin=script) == "rest\nnone;\n" * 2
    assert ok("a.db", ".tables").split() == ["account"]
    assert (
        ok("a.db", ".schema") == f"{BANK[0]};\n{BANK[2].replace('pay(', chr(34) + 'pay' + chr(34) + '(')};\n"
    )
    Path("a.sql").write_text(ok("a.db", ".dump"))
    ok("read.db", ".read a.sql")
    ok("import", "imported.db", "a.sql")
    ok("a.db", ".backup saved.db")
    for copy in "read.db", "imported.db", "saved.db":
        assert ok(copy, "CALL pay(-1)") == "1\n"
    ok("export", "a.db", "--plain", "plain.db")
    with sqlite3.connect("plain.db") as plain:
        assert plain.execute("SELECT kind FROM sqlite_shield").fetchall() == [("PROCEDURE",)]
    ok("a.db", ".restore plain.db")
    assert "no such procedure" in fails(ERROR, "a.db", "CALL pay(0)")
    assert ok("a.db", BALANCES) == "0,100\n"


def test_a_database_in_memory_has_them_too():
    assert ok(":memory:", *BANK, "CALL pay(1)", "SELECT current_user() IS NULL") == "99\n1\n"
