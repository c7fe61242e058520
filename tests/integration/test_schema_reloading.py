"""A connection's copy of the schema is never one that was rolled back, nor used once it is dropped."""

# ruff: noqa: F811
import pytest
from databases import ERROR, fails
from policies import SECRET, owner, refusal, shared_site  # noqa: F401
from support import ok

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


def test_a_failed_change_leaves_those_before_it(site, owner):
    owner.run("BEGIN", TABLE, "INSERT INTO x VALUES (1, 2)")
    assert "loop" in refusal(owner, "CREATE TABLE y(a, g AS (h), h AS (g))")
    owner.run("INSERT INTO x VALUES (3, 4)", "COMMIT")
    assert owner.rows("SELECT * FROM x") == [(1, 2), (3, 4)]


def test_types_are_checked_while_the_schema_is_loaded_again():
    reload = "sha3_query('PRAGMA writable_schema = RESET')"
    table = "CREATE TABLE t(id INTEGER, digest BLOB, twice INT AS (id * 2)) STRICT"
    assert ok(":memory:", table, f"INSERT INTO t SELECT '4', {reload}", "SELECT id, twice FROM t") == "4|8\n"
    assert "cannot store TEXT value in INTEGER column t.id" in fails(
        ERROR, ":memory:", table, f"INSERT INTO t SELECT 'x', {reload}"
    )


def test_types_are_checked_when_anothers_change_drops_the_schema(site, owner):
    rita = site.session("rita")
    rita.run("CREATE TEMP TABLE t(id INTEGER) STRICT", "SELECT * FROM sqlite_schema")
    owner.run(TABLE)
    message = refusal(rita, "INSERT INTO temp.t SELECT sha3_query('SELECT * FROM x')")
    assert "cannot store BLOB value in INTEGER column t.id" in message


def test_vacuum_keeps_the_indexes_of_a_table_with_a_temporary_namesake():
    ok("a.db", TABLE, "CREATE UNIQUE INDEX by_a ON x(a)", "CREATE TEMP TABLE x(a)", "VACUUM")
    assert ok("a.db", "SELECT name FROM sqlite_schema", "PRAGMA integrity_check") == "x\nby_a\nok\n"
