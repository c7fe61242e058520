"""What a session may do while one of its statements still has rows to give."""

# ruff: noqa: F811
import pytest
from half_fetching import WIDE, half, rest, small_site  # noqa: F401
from policies import SECRET, memory_full, mia, owner, refusal, shared_site  # noqa: F401
from wire_client import Status

GROWING = "INSERT INTO h VALUES (70000), (3000000) RETURNING printf('%.*c', x, 'x')"


def test_no_write_is_answered_before_it_is_committed(owner, mia):
    owner.run("CREATE TABLE t(x)", "GRANT ALL ON t TO mia")
    first = half(mia, f"INSERT INTO t VALUES (1), (2) RETURNING {WIDE}")
    assert "still has rows" in refusal(mia, "INSERT INTO t VALUES (3)")
    assert mia.value("SELECT count(*) FROM t") == 2
    rest(mia, first).checked()
    assert owner.rows("SELECT * FROM t") == [(1,), (2,)]


def test_in_a_transaction_writes_take_turns(owner):
    owner.run("CREATE TABLE t(x)", "BEGIN")
    first = half(owner, f"INSERT INTO t VALUES (1), (2) RETURNING {WIDE}")
    owner.run("INSERT INTO t VALUES (3)")
    assert "still has rows" in refusal(owner, "INSERT INTO t VALUES (4), (5) RETURNING x")
    for sql in "SAVEPOINT a", "COMMIT", "GRANT SELECT ON t TO mia":
        assert "in progress" in owner.attempt(sql).message
    rest(owner, first).checked()
    owner.run("COMMIT")
    assert owner.rows("SELECT * FROM t") == [(1,), (2,), (3,)]


def test_no_savepoint_undoes_a_write_behind_its_back(owner):
    owner.run("CREATE TABLE t(x)", "SAVEPOINT a")
    write = half(owner, f"INSERT INTO t VALUES (1), (2) RETURNING {WIDE}")
    assert "still has rows" in refusal(owner, "ROLLBACK TO a")
    rest(owner, write).checked()
    owner.run("ROLLBACK TO a", "RELEASE a")
    assert owner.rows("SELECT * FROM t") == []


def test_a_cursor_does_not_outlive_its_table(small_site):
    owner, walt = small_site.session(), small_site.session("walt")
    owner.run("CREATE TABLE s(name, ssn enc_text)")
    owner.run(f"INSERT INTO s SELECT 'Bo', '{SECRET}' FROM generate_series(1, 1000)")
    walt.run("CREATE TABLE h(x NOT NULL)", "BEGIN")
    write = half(walt, GROWING)
    walt.run("DELETE FROM s", "CREATE TABLE x(a, b)", "INSERT INTO x(rowid) VALUES (-2), (-1)")
    read = half(walt, f"SELECT {WIDE}, a, b FROM x")  # on a page that was s's
    with memory_full(walt):
        assert "memory" in rest(walt, write).message
    reply = rest(walt, read)
    assert (reply.status, reply.rows) == (Status.SQL, [])


def test_a_write_that_fails_late_takes_its_transaction_along(small_site):
    owner, mia = small_site.session(), small_site.session("mia")
    owner.run("CREATE TABLE p(id INTEGER PRIMARY KEY)")
    owner.run("CREATE TABLE c(x REFERENCES p DEFERRABLE INITIALLY DEFERRED)", "GRANT ALL ON p, c TO mia")
    mia.run("CREATE TEMP TABLE h(x NOT NULL)", "BEGIN")
    write = half(mia, GROWING)
    mia.run("INSERT INTO c VALUES (7)")
    with memory_full(mia):
        assert not rest(mia, write).in_transaction
    assert mia.rows("SELECT * FROM c") == []


def test_like_stays_as_it_is_for_other_sessions(small_site):
    owner, walt = small_site.session(), small_site.session("walt")
    owner.run("CREATE TABLE t(x TEXT PRIMARY KEY)", "INSERT INTO t VALUES ('Ada'), ('ada')")
    read, count = half(walt, f"SELECT {WIDE} FROM t"), "SELECT count(*) FROM t WHERE x LIKE 'a%'"
    assert "LIKE cannot change" in refusal(walt, "PRAGMA case_sensitive_like = ON")
    rest(walt, read).checked()
    walt.run("PRAGMA case_sensitive_like = ON")
    assert (walt.value(count), owner.value(count)) == (1, 2)


def test_no_schema_is_renumbered(site, owner):
    rita = site.session("rita")
    rita.run(*(f"ATTACH '' AS {name}" for name in "abc"), "CREATE TABLE b.t AS SELECT zeroblob(50000)")
    read = half(rita, f"SELECT {WIDE} FROM dbstat('b') WHERE name = 't'")
    assert "locked" in refusal(rita, "DETACH a")
    rita.run("DETACH c")
    rest(rita, read).checked()
    rita.run("DETACH a")


@pytest.mark.parametrize("undo", ["ROLLBACK", "ROLLBACK TO a"])
def test_a_table_that_was_rolled_back_is_not_opened_later(site, owner, undo):
    owner.run("CREATE TABLE s(name, ssn enc_text)")
    owner.run(f"INSERT INTO s SELECT 'Bo', '{SECRET}' FROM generate_series(1, 1000)")
    walt = site.session("walt")
    walt.run("CREATE TEMP TABLE z(x)", "BEGIN", "SAVEPOINT a", "DELETE FROM s", "CREATE TABLE x(a, b)")
    read = half(walt, f"SELECT {WIDE}, 0 UNION ALL SELECT a, b FROM x")
    walt.run(undo, "CREATE INDEX temp.i ON z(x)")
    reply = rest(walt, read)
    assert (reply.status, reply.rows) == (Status.SQL, [])


def test_a_read_keeps_its_snapshot_when_a_write_beside_it_fails(small_site):
    owner, mia = small_site.session(), small_site.session("mia")
    owner.run("CREATE TABLE t AS SELECT 'old' AS x", "GRANT SELECT ON t TO mia")
    mia.run("CREATE TEMP TABLE h(x NOT NULL)", "BEGIN")
    write, read = half(mia, GROWING), half(mia, f"SELECT {WIDE} UNION ALL SELECT x FROM t")
    with memory_full(mia):
        assert not rest(mia, write).in_transaction
    owner.run("UPDATE t SET x = 'new'")
    assert rest(mia, read).checked().rows == [("old",)]
    assert mia.value("SELECT x FROM t") == "new"


def test_a_write_that_was_rolled_back_does_not_succeed(small_site):
    owner = small_site.session()
    owner.run("CREATE TABLE t(x)")
    write = half(owner, f"INSERT INTO t VALUES (1), (2) RETURNING {WIDE}")
    assert "memory" in owner.attempt("SELECT length(randomblob(50000000)) FROM sqlite_schema").message
    assert "rolled back" in rest(owner, write).message
    owner.run("INSERT INTO t VALUES (3)")
    assert owner.rows("SELECT * FROM t") == [(3,)]
