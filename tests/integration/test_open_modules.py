"""Full-text and R*Tree tables keep state between statements, which must not outlive what it points to."""

# ruff: noqa: F811
import pytest
from half_fetching import WIDE, half, rest, small_site  # noqa: F401
from policies import SECRET, mia, owner, refusal, shared_site  # noqa: F401
from sites import await_state
from wire_client import CANCEL, Status, fetch

SLOW = "SELECT sum(length(x)) FROM generate_series(1, 1 << 40) CROSS JOIN big"


@pytest.fixture
def rtree(owner):
    owner.run("CREATE VIRTUAL TABLE r USING rtree(id, a, b)")
    owner.run(
        "CREATE TABLE big AS SELECT zeroblob(3000) AS x FROM generate_series(1, 3000)",
        "GRANT ALL ON r, big TO mia",
    )


def cancelled(session, sql, watcher):
    slow = session.start(sql)
    await_state(session, "running", watcher)
    session.send(CANCEL)
    return session.complete(slow).status == Status.CANCELLED


def test_an_rtree_that_was_written_does_not_keep_a_cancel_alive(owner, mia, rtree):
    mia.run("BEGIN", "INSERT INTO r VALUES (1, 1, 2)")
    assert cancelled(mia, SLOW, owner)
    mia.run("COMMIT")
    assert owner.value("SELECT count(*) FROM r") == 1


def test_nor_a_cancelled_calls_snapshot(owner, mia, rtree):
    owner.run(
        f"CREATE PROCEDURE p BEGIN INSERT INTO r VALUES (1, 1, 2); {SLOW}; END", "GRANT EXECUTE ON p TO mia"
    )
    mia.run("SELECT * FROM r")
    assert cancelled(mia, "CALL p", owner)
    owner.run("DELETE FROM big")
    assert mia.value("SELECT count(*) FROM big") == 0


@pytest.mark.parametrize("undo", ["ROLLBACK", "ROLLBACK TO a"])
def test_a_ranked_search_does_not_go_on_without_its_match(owner, mia, undo):
    owner.run(
        *["CREATE VIRTUAL TABLE f USING fts5(x)", f"INSERT INTO f VALUES ('{SECRET}'), ('public news')"],
        "CREATE VIEW v AS SELECT 'Best:' AS x UNION ALL SELECT * FROM (SELECT x FROM f('public') ORDER BY rank LIMIT 9)",
        "GRANT SELECT ON v TO mia",
    )
    mia.run("BEGIN", "SAVEPOINT a")
    read = half(mia, f"SELECT {WIDE}, x FROM v")
    mia.run("CREATE TEMP TABLE z(x)", undo)
    reply = rest(mia, read)
    assert (reply.status, reply.rows) == (Status.SQL, [])
    assert mia.rows("SELECT x FROM v") == [("Best:",), ("public news",)]


def test_a_search_does_not_go_on_in_a_namesake(site, owner):
    rita = site.session("rita")
    rita.run("CREATE VIRTUAL TABLE temp.f USING fts5(x)", "INSERT INTO f VALUES ('a'), ('a')")
    read = half(rita, f"SELECT {WIDE}, x FROM f('a')")
    rita.run("CREATE TEMP TABLE unrelated(x)")
    assert rest(rita, read).checked().rows[0][1] == "a"
    read = half(rita, f"SELECT {WIDE}, x FROM f('a')")
    rita.run("ALTER TABLE f RENAME TO g", "CREATE TEMP TABLE f(f, rank)")
    assert "run the statement again" in rest(rita, read).message


def test_a_vocabulary_takes_no_other_statements_cursor(site, owner):
    rita = site.session("rita")
    rita.run(
        *["CREATE VIRTUAL TABLE temp.f USING fts5(x)", "INSERT INTO f VALUES ('a'), ('b')"],
        *["CREATE VIRTUAL TABLE temp.k USING fts4(n)", "INSERT INTO k VALUES ('1 id')"],
        "CREATE TEMP VIEW w AS SELECT n AS w FROM k",
        "CREATE VIRTUAL TABLE temp.v USING fts5vocab(temp, w, row)",
    )
    half(rita, f"SELECT {WIDE} FROM f")  # with the cursor numbered 1
    assert "no such fts5 table" in refusal(rita, "SELECT term FROM v")


def test_a_vocabulary_is_scanned_beside_writes_to_its_table(small_site):
    walt = small_site.session("walt")
    walt.run("CREATE VIRTUAL TABLE f USING fts5(x)", "CREATE VIRTUAL TABLE v USING fts5vocab(f, instance)")
    walt.run("INSERT INTO f VALUES ('a')", "BEGIN")
    read = half(walt, f"SELECT {WIDE}, term, doc FROM generate_series(1, 2) CROSS JOIN v")
    walt.run("INSERT INTO f VALUES ('a a b b c c d d')")
    for _ in range(2):
        walt.ask(fetch(read), read)
    walt.run(f"INSERT INTO f VALUES ('{'a b c d ' * 300}')")
    for size in range(100, 140):  # takes over what that has freed
        walt.prepare(f"SELECT '{'Z' * size}'")
    assert {row[1:] for row in rest(walt, read).rows} <= {(term, 2) for term in "abcd"}


@pytest.mark.parametrize("module", ["fts4", "fts5"])
def test_segments_are_merged_within_a_transaction_beside_an_encrypted_column(site, owner, mia, module):
    owner.run(
        *["CREATE TABLE s(e enc_text)", f"CREATE VIRTUAL TABLE f USING {module}(x)", "CREATE TABLE t(x)"],
        "CREATE TRIGGER r AFTER INSERT ON t BEGIN INSERT INTO f VALUES (new.x); END",
        "GRANT INSERT ON t TO mia",
    )
    mia.run("BEGIN", *(f"INSERT INTO t VALUES ('a w{i}')" for i in range(40)), "COMMIT")
    owner.run("BEGIN", *(f"UPDATE f SET x = 'a z' WHERE rowid = {i}" for i in range(40, 0, -1)), "COMMIT")
    assert owner.value("SELECT count(*) FROM f WHERE f MATCH 'z'") == 40
    assert site.session("olga").rows("PRAGMA integrity_check") == [("ok",)]


def test_an_integrity_check_sees_anothers_commit(site, owner):
    owner.run("CREATE VIRTUAL TABLE f USING fts5(x)", "INSERT INTO f VALUES ('a')", "PRAGMA integrity_check")
    site.session("walt").run("INSERT INTO f VALUES ('b')")
    assert owner.rows("PRAGMA integrity_check") == [("ok",)]


def test_no_statement_drops_the_schema_beneath_a_write(owner):
    owner.run("CREATE VIRTUAL TABLE f USING fts5(x)", "BEGIN", "INSERT INTO f VALUES ('a'), ('a b')")
    owner.run("INSERT INTO f SELECT hex(sha3_query('EXPLAIN PRAGMA writable_schema = RESET'))")
    owner.run("INSERT INTO f VALUES ('c')", "COMMIT")
    assert owner.rows("PRAGMA integrity_check") == [("ok",)]
