"""A connection's copy of the schema is never one that was rolled back, nor used once it is dropped."""

# ruff: noqa: F811
import pytest
from half_fetching import small_site  # noqa: F401
from policies import SECRET, memory_full, owner, refusal, shared_site  # noqa: F401
from support import ok
from wire_client import Status, execute

TABLE = "CREATE TABLE x(a, b)"


@pytest.mark.parametrize(
    "undone",
    [
        ["CREATE TABLE x(a, b, g AS (h), h AS (g))", "COMMIT"],
        [TABLE, "PRAGMA writable_schema = RESET", "SELECT * FROM x", "ROLLBACK"],
        [
            "SAVEPOINT p",
            TABLE,
            "PRAGMA writable_schema = RESET",
            "SELECT * FROM x",
            "ROLLBACK TO p",
            "COMMIT",
        ],
    ],
    ids=["statement", "transaction", "savepoint"],
)
def test_a_table_that_was_rolled_back_is_no_way_into_the_next(site, owner, undone):
    walt = site.session("walt")
    for sql in "BEGIN", *undone:
        walt.attempt(sql)
    owner.run("CREATE TABLE s(name, ssn enc_text)", f"INSERT INTO s VALUES ('Bo', '{SECRET}')")
    assert "no such table" in refusal(walt, "SELECT a, b FROM x")


def test_nor_is_one_that_was_rolled_back_as_a_module_connected(small_site):
    owner, walt = small_site.session(), small_site.session("walt")
    owner.run("CREATE TABLE first(x enc_text)")
    walt.run(
        "CREATE VIRTUAL TABLE temp.f USING fts5(a)",
        "INSERT INTO f(f, rank) VALUES ('rank', 'bm25(' || quote(hex(zeroblob(750000))) || ')')",
        *["PRAGMA writable_schema = RESET", "BEGIN", TABLE],
    )
    with memory_full(walt):
        walt.run("SELECT * FROM x")
        assert not walt.attempt("SELECT * FROM f").in_transaction  # no room for the rank
    owner.run("CREATE TABLE s(name, ssn enc_text)", f"INSERT INTO s VALUES ('Bo', '{SECRET}')")
    assert "no such table" in refusal(walt, "SELECT a, b FROM x")


@pytest.mark.parametrize("sql", ["INSERT INTO mine VALUES (1)", "DELETE FROM mine", "DELETE FROM other"])
def test_a_prepared_explain_outlives_the_schema(site, owner, sql):
    owner.run("CREATE TABLE first(x)")
    rita = site.session("rita")
    rita.run("CREATE TEMP TABLE mine(x)", "CREATE TEMP TABLE other(x)")
    rita.run("CREATE TRIGGER r AFTER DELETE ON other BEGIN INSERT INTO mine VALUES (1); END")
    before, explain = rita.rows(f"EXPLAIN {sql}"), rita.prepare(f"EXPLAIN {sql}")
    owner.run("CREATE TABLE second(x)")
    rita.run("SELECT * FROM first")
    rita.send(execute(explain))
    assert rita.complete(explain).rows == before


def test_an_analyze_that_fails_leaves_the_rules(small_site):
    owner = small_site.session()
    owner.run("PRAGMA synchronous = NORMAL", TABLE, "GRANT SELECT ON x TO mia", "ANALYZE")
    ballast, size, statuses = owner.prepare("SELECT 1 WHERE ? IS NULL"), 1_500_000, set()
    with memory_full(owner):
        while owner.ask(execute(ballast, bytes(size)), ballast).status:
            size -= 20_000
        for taken in range(size + 20_000, max(size - 280_000, 0), -700):
            owner.ask(execute(ballast, bytes(taken)), ballast)
            statuses.add(owner.attempt("ANALYZE x").status)
            owner.ask(execute(ballast, b""), ballast)
            assert owner.value("SELECT count(*) FROM sqlshield_grants") == 1
    assert {Status.OK, Status.NOMEM} <= statuses


def test_a_failed_change_leaves_those_before_it(site, owner):
    owner.run("BEGIN", TABLE, "INSERT INTO x VALUES (1, 2)")
    assert "loop" in refusal(owner, "CREATE TABLE y(a, g AS (h), h AS (g))")
    owner.run("INSERT INTO x VALUES (3, 4)", "COMMIT")
    assert owner.rows("SELECT * FROM x") == [(1, 2), (3, 4)]


def test_types_are_checked_when_anothers_change_drops_the_schema(site, owner):
    rita = site.session("rita")
    rita.run("CREATE TEMP TABLE t(id INTEGER) STRICT", "SELECT * FROM sqlite_schema")
    owner.run(TABLE)
    message = refusal(rita, "INSERT INTO temp.t SELECT sha3_query('SELECT * FROM x')")
    assert "cannot store BLOB value in INTEGER column t.id" in message


def test_vacuum_keeps_the_indexes_of_a_table_with_a_temporary_namesake():
    ok("a.db", TABLE, "CREATE UNIQUE INDEX by_a ON x(a)", "CREATE TEMP TABLE x(a)", "VACUUM")
    assert ok("a.db", "SELECT name FROM sqlite_schema", "PRAGMA integrity_check") == "x\nby_a\nok\n"
