"""What one of a server's sessions cannot do to the others: hold a worker, take their memory, or mislead them."""

import os
import subprocess
from pathlib import Path

import pytest
from databases import ERROR, fails
from serving import Server, wait_until
from support import BINARY, ok, reference, run

OUR_TABLES = ["sqlshield_sessions", "sqlshield_violations", "sqlshield_stats"]


def user(server, role):
    """The arguments with which a new user logs in."""
    key = ok("user", "identity", f"{role}.key").strip()
    ok("user", "add", server.url, f"a-{role}", "--role", role, "--key", key)
    return [server.url, "--identity", f"{role}.key"]


def times(count, text):
    return f"replace(printf('%.{count}c', 'x'), 'x', '{text}')"


def labels(count, prefix):
    return f"(SELECT json_group_object('{prefix}' || value, 1) FROM generate_series(1, {count}))"


def costly_calls(scale):
    """At a scale of 1000 each is one call, or a few, that would take many minutes."""
    long, short, pattern = 20_000 * scale, 1000 * scale, 2 * scale
    text, wide = f"printf('%.{long}c', 'a')", f"printf('%.{long}c', 'é')"
    needle, characters = f"printf('%.{short}c', 'a') || 'b'", f"printf('%.{short}c', 'b') || 'a'"
    calls = {
        "instr": f"instr({text} || 'b', {needle})",
        "instr of blobs": f"instr(zeroblob({long}), CAST(zeroblob({short}) || 'b' AS BLOB))",
        "replace": f"replace({text} || 'b', {needle}, 'c')",
        "ltrim": f"ltrim({text} || 'c', {characters})",
        "rtrim": f"rtrim('c' || {text}, {characters})",
        "unhex": f"hex(unhex(printf('%.{long}c', '-') || '41', {characters} || '-'))",
        "LIKE": f"{text} || 'b' LIKE '%' || {times(pattern, 'a_')} || 'b'",
        "LIKE beyond ASCII": f"{wide} LIKE '%' || {times(pattern, 'é')} || 'b'",
        "GLOB": f"{text} GLOB '*[' || {times(pattern, 'bc')} || ']'",
        "regexp": f"{text} REGEXP '(a?){{{pattern}}}b'",
        "json_patch": f"json_patch({labels(500 * scale, 'a')}, {labels(500 * scale, 'b')})",
        "decimal_pow2": " || ".join(f"decimal_pow2({-19 * scale - i})" for i in range(scale // 2)),
    }
    return {name: f"SELECT {call}" for name, call in calls.items()} | {
        "snippet": "CREATE VIRTUAL TABLE temp.f USING fts5(x);"
        f"INSERT INTO f VALUES ({times(500 * scale, 'a ')});"
        "SELECT snippet(f, 0, '[', ']', '', 5) FROM f('a')"
    }


@pytest.mark.parametrize("name", costly_calls(2))
def test_a_costly_call_ends_with_its_statement(name):
    small, large = costly_calls(4)[name], costly_calls(1000)[name]
    with Server("a.db", "--statement-time", "1s") as server:
        done = run(server.url, stdin=f"{large};\nSELECT instr('abc', 'c'), 'abc' LIKE '%b%';")
        assert b"--statement-time" in done.stderr
        assert done.stdout == b"3|1\n"
    assert ok(":memory:", small).encode() == reference(":memory:", small).stdout


def test_a_call_that_was_cut_short_stores_nothing_and_spares_a_transaction_that_it_only_read():
    call = costly_calls(1000)["replace"]
    script = f"CREATE TABLE t(x);\nINSERT INTO t {call};\nBEGIN; INSERT INTO t VALUES (7);\n{call};\nCOMMIT;"
    with Server("a.db", "--statement-time", "1s") as server:
        assert run(server.url, stdin=script).stderr.count(b"--statement-time") == 2
        assert ok(server.url, "SELECT x FROM t") == "7\n"


def test_like_still_uses_an_index():
    table = "CREATE TABLE t(x TEXT COLLATE nocase PRIMARY KEY)"
    assert "x>? AND x<?" in ok(":memory:", table, "EXPLAIN QUERY PLAN SELECT x FROM t WHERE x LIKE 'a%'")


def test_only_a_server_refuses_a_vast_multiplication():
    vast = "SELECT length(decimal_mul('1e32000', '1e32000'))"
    with Server("a.db") as server:
        assert "use shorter ones" in fails(ERROR, server.url, vast)
        assert ok(server.url, "SELECT decimal_mul('1.5', '-4.25')") == "-6.375\n"
    assert ok(":memory:", vast) == "64001\n"


def test_a_server_ends_in_spite_of_a_worker_and_keeps_what_it_acknowledged():
    """SQLite polls where its program jumps, which it does not between the columns of a row."""
    columns = ", ".join(["sha3(x, 512)"] * 1900)
    endless = f"WITH v(x) AS MATERIALIZED (SELECT randomblob(30000000)) SELECT {columns} FROM v"
    running = "SELECT 1 FROM sqlshield_sessions WHERE state = 'running' AND NOT is_own"
    server = Server("a.db", "--statement-time", "1h")
    try:
        ok(server.url, "PRAGMA synchronous = NORMAL", "CREATE TABLE t(x)")
        with subprocess.Popen([BINARY, server.url, endless], stderr=subprocess.DEVNULL) as client:
            try:
                wait_until(lambda: ok(server.url, running))
                wait_until(lambda: busy_seconds(server) > 2)
                ok(server.url, "INSERT INTO t VALUES (7)")
                assert server.stop() == ERROR
            finally:
                client.kill()
    finally:
        server.kill()
    assert "still busy after 10 seconds" in server.log()
    assert ok("a.db", "SELECT x FROM t") == "7\n"


def busy_seconds(server):
    """The processor time that it has used in user mode."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("table", OUR_TABLES)
def test_the_cursors_of_our_tables_are_within_the_sessions_memory(table):
    columns = ", ".join([f"(SELECT 1 FROM {table} WHERE rowid = v)"] * 1900)
    peak = "SELECT value FROM sqlshield_stats WHERE name = 'heap_peak_bytes'"
    with Server("a.db", "--session-memory", "16MiB") as server:
        before = int(ok(server.url, peak))
        ok(server.url, stdin=f"SELECT {columns} FROM (SELECT 1 AS v UNION ALL SELECT 1);")
        assert int(ok(server.url, peak)) - before < 16 << 20


@pytest.mark.parametrize("table", OUR_TABLES)
def test_no_session_can_hide_one_of_our_tables(table):
    with Server("a.db") as server:
        writer = user(server, "writer")
        ok(*writer, "CREATE TABLE t(x); CREATE TABLE sqlshield_bench(x); CREATE TABLE json_each(x)")
        for forgery in [
            f"CREATE TABLE {table}(x)",
            f'CREATE TABLE main."{table.upper()}" AS SELECT 1',
            f"CREATE VIEW {table} AS SELECT 1",
            f"CREATE VIRTUAL TABLE {table} USING fts5(x)",
            f"ALTER TABLE t RENAME TO {table}",
        ]:
            assert "choose another name" in fails(ERROR, *writer, forgery)
        rename = f"UPDATE sqlite_schema SET name = '{table}' WHERE name = 't'"
        assert "may not be modified" in fails(ERROR, *writer, "PRAGMA writable_schema = ON", rename)


def test_a_file_that_has_such_a_table_already_goes_on_working():
    ok("a.db", "CREATE TABLE sqlshield_violations(x); INSERT INTO sqlshield_violations VALUES (7)")
    with Server("a.db") as server:
        ok(server.url, "VACUUM", "ALTER TABLE sqlshield_violations RENAME x TO y")
        ok("b.db", stdin=ok(server.url, ".dump"))
        ok(server.url, "ALTER TABLE sqlshield_violations RENAME TO mine")
        assert ok(server.url, "SELECT y FROM mine") == "7\n"
    assert ok("b.db", "SELECT y FROM sqlshield_violations") == "7\n"


DETOURS = {
    "directly": ("", "@", "unsafe use"),
    "a view": ("CREATE VIEW v AS SELECT * FROM @;", "v", "unsafe use"),
    "FTS4": ("CREATE VIRTUAL TABLE f USING fts4(content='@');", "f", "SQL logic error"),
    "FTS5": ("CREATE VIRTUAL TABLE f USING fts5(#, content='@');", "f", "query it directly"),
}


@pytest.mark.parametrize("detour", DETOURS)
@pytest.mark.parametrize(
    ("table", "column"), [("sqlshield_sessions", "user"), ("sqlshield_violations", "kind")]
)
def test_a_trigger_cannot_read_with_an_owners_eyes(table, column, detour):
    setup, source, cause = DETOURS[detour]
    trap = (
        f"CREATE TABLE t(x); CREATE TABLE loot(x); {setup}"
        f"CREATE TRIGGER r AFTER INSERT ON t BEGIN INSERT INTO loot SELECT # FROM {source}; END"
    )
    with Server("a.db") as server:
        ok(*user(server, "writer"), trap.replace("@", table).replace("#", column))
        assert cause in fails(ERROR, server.url, "INSERT INTO t VALUES (1)")
        assert ok(server.url, "SELECT count(*) FROM loot") == "0\n"


@pytest.mark.parametrize(
    ("function", "argument"), [("sqlshield_end_session", "99"), ("sha3_query", "'SELECT 1'")]
)
def test_a_trigger_cannot_call_with_an_owners_hands(function, argument):
    trap = (
        f"CREATE TABLE t(x); INSERT INTO t VALUES ({argument});"
        f"CREATE VIRTUAL TABLE f USING fts4(x, compress=trim, uncompress={function});"
        "INSERT INTO f SELECT x FROM t; CREATE TRIGGER r AFTER DELETE ON t BEGIN SELECT x FROM f; END"
    )
    with Server("a.db") as server:
        ok(*user(server, "writer"), trap)
        assert "SQL logic error" in fails(ERROR, server.url, "DELETE FROM t")
        ok(server.url, f"SELECT hex({function}({argument}))")


@pytest.mark.parametrize("call", ["sqlshield_end_session(99)", "sha3_query('SELECT 1')"])
@pytest.mark.parametrize("column", ["y CHECK ({} NOTNULL)", "y DEFAULT ({})"])
def test_nor_can_a_constraint_or_a_default(column, call):
    with Server("a.db") as server:
        ok(*user(server, "writer"), f"CREATE TABLE t(x, {column.format(call)})")
        assert "unsafe use" in fails(ERROR, server.url, "INSERT INTO t(x) VALUES (99)")
        ok(server.url, "DROP TABLE t")


@pytest.mark.parametrize("role", ["reader", "writer"])
def test_a_servers_violations_are_for_its_owners(role):
    count = "SELECT count(*) FROM sqlshield_violations"
    with Server("a.db") as server:
        other = user(server, role)
        assert "only an owner" in fails(ERROR, *other, count)
        assert b"An owner can" in run(*other, ".violations").stderr
        assert ok(server.url, count).strip().isdigit()


def test_local_views_still_read_the_statistics_and_the_violations():
    view = (
        "CREATE VIEW v AS SELECT value FROM sqlshield_stats UNION ALL SELECT kind FROM sqlshield_violations"
    )
    assert ok("a.db", view, "SELECT count(*) > 0 FROM v") == "1\n"
