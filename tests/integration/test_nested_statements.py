"""A statement that runs beneath another, as sha3_query's do, cannot take that one's transaction away."""

# ruff: noqa: F811
import pytest
from databases import ERROR, fails
from half_fetching import small_site  # noqa: F401
from policies import owner, refusal, shared_site  # noqa: F401
from support import ok


@pytest.mark.parametrize("sql", ["ROLLBACK", "COMMIT", "ROLLBACK TO p", "RELEASE p", "DETACH aux"])
def test_sha3_query_runs_only_queries(sql):
    assert "non-query" in fails(
        ERROR, ":memory:", "ATTACH ':memory:' AS aux", "SAVEPOINT p", f"SELECT sha3_query('{sql}')"
    )


def test_a_comment_or_a_pragma_that_answers_counts_as_one():
    assert ok(":memory:", "SELECT length(sha3_query('SELECT 1; PRAGMA user_version; -- end'))") == "32\n"


def test_a_statement_stops_when_a_failure_beneath_it_has_rolled_back(small_site):
    too_much = "SELECT highlight(f, 0, hex(zeroblob(500000)), 0) FROM f(char(97))"
    owner = small_site.session()
    owner.run("CREATE TABLE t(x)", "INSERT INTO t VALUES (1)", "CREATE VIRTUAL TABLE f USING fts5(a)")
    owner.run(f"INSERT INTO f VALUES ('{'a b ' * 50}')")
    for sql in [
        "INSERT INTO t SELECT zeroblob(3000) FROM t, generate_series(1, 3000)"
        f" WHERE (SELECT length(sha3_query('{too_much}')))",
        f"SELECT sha3_query('{too_much}')",
    ]:
        owner.run("BEGIN")
        reply = owner.attempt(sql)
        assert "memory" in reply.message and not reply.in_transaction
    assert small_site.session().rows("PRAGMA integrity_check") == [("ok",)]
    assert owner.rows("SELECT * FROM t") == [(1,)]


def test_a_calls_arguments_cannot_commit_it(site, owner):
    owner.run(
        *["CREATE TABLE t(x)", "CREATE TABLE u(x NOT NULL)"],
        "CREATE PROCEDURE f(a ANY) BEGIN INSERT INTO t VALUES (1); INSERT INTO u VALUES (NULL); END",
    )
    refusal(owner, "CALL f(sha3_query('COMMIT'))")
    assert owner.rows("SELECT * FROM t") == []
