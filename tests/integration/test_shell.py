"""The piped shell: held to SQLite's own shell byte for byte, and tested alone where it means to differ."""

import re
import subprocess
from pathlib import Path

import pytest
from shell_reference import ENDLESS, assert_as_reference
from support import BINARY, ok, run

SCHEMA = """
CREATE TABLE plain(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT);
CREATE TABLE "odd name"("select", [a b]);
CREATE TABLE wide  ( first_column INTEGER NOT NULL, second_column DECIMAL( 10, 2 ), -- why
    third_column TEXT DEFAULT 'a,b', CHECK (first_column > 0));
CREATE UNIQUE INDEX by_name ON plain(name);
CREATE VIEW names AS SELECT name, 1 + 1, id AS "order" FROM plain;
CREATE VIEW broken AS SELECT * FROM missing;
CREATE INDEX commented ON plain(id) -- the end
;
CREATE TRIGGER log AFTER INSERT ON plain BEGIN SELECT 1; SELECT 2; END;
CREATE VIRTUAL TABLE search USING fts5(body);
CREATE TEMP TABLE scratch(x);
CREATE TEMP VIEW glance AS SELECT x FROM scratch;
CREATE TABLE "größe"(x);
"""


@pytest.mark.parametrize(
    "script",
    [
        "SELECT\n1,\n  2;SELECT 3\n;\nSELECT 4",
        "SELECT 'a;\nb', \"c;\", [d;], `e;` FROM (SELECT 1 AS [c;], 2 AS [d;], 3 AS [e;]);",
        "-- one;\n/* two;\n.print no\n*/\n# remark\n;;\n.print yes\nSELECT 1; -- end\nSELECT 2; /* open",
        "SELECT 1 /***/ + /*/ ; */ 1;\nSELECT 'it''s';",
        "SELECT 1\ngo\nSELECT 2\n  / -- also\nSELECT 6\n/ 2;\nSELECT 'x\ngo\n';\nGO\n",
        "SELECT 1;\r\nSELECT hex('a\r\nb');\r\n.print crlf\r\n",
        "\ufeffCREATE TABLE t(x);\nSELECT count(*) FROM t;",
        "CREATE TABLE t(x); CREATE TEMP TRIGGER r AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END;\n"
        "DELETE FROM t; /* c */ end\n; INSERT INTO t VALUES (1); SELECT count(*) FROM t;",
        "SELECT 1 +\n.5;\nSELECT ?, :name;",
        ".print\n.print  a   'b  c' \"d\\\"e\\n\" f\\ng 'open\n.\n. print spaced",
        "SELECT 1;\n.quit\nSELECT 2;",
        "SELECT 1;\n.exit 0\nSELECT 2;",
    ],
)
def test_input_is_split_into_statements(script):
    assert_as_reference(stdin=script)


@pytest.mark.parametrize(
    "script",
    [
        "SELECT 1;\n\n  SELEC 2;\nSELECT 3;",
        "SELECT 1; SELECT nothing_here; SELECT 3;\nSELECT 4;",
        "SELECT 1,\n\t2 FROM WHERE;",
        "SELECT 'a long text, to push the fault', oops;",
        f"SELECT '{'é' * 40}', oops, '{'é' * 40}';",
        f"SELECT '{'é' * 40}',  oops, '{'é' * 40}';",
        "SELECT * FROM missing;",
        "SELECT 'never closed;\nSELECT 2;",
        "SELECT 1 +",
        "CREATE TABLE t(x UNIQUE);\nINSERT INTO t\nVALUES (1), (1);\nSELECT count(*) FROM t;",
        ".mode json\nSELECT 1 AS a UNION ALL SELECT abs(-9223372036854775808);",
        ".mode box\nSELECT 1 AS a UNION ALL SELECT abs(-9223372036854775808);",
        ".bail on\nSELECT 1;\nSELECT oops;\nSELECT 3;",
        ".nonsense\nSELECT 1;",
    ],
)
def test_errors(script):
    assert_as_reference(stdin=script)


@pytest.mark.parametrize(
    "args",
    [
        (":memory:", "SELECT 1; SELECT 2", ".print three", "SELECT 4 AS n", "-header"),
        (":memory:", "SELECT 1", "SELECT oops", "SELECT 3"),
        (":memory:", "CREATE TABLE t(x NOT NULL); INSERT INTO t VALUES (NULL)"),
        (":memory:", ".quit", "SELECT 1"),
        ("-cmd", "SELECT 1 AS a", "-json", "-cmd", "SELECT 2 AS b"),
        ("-cmd", "SELECT oops", "-bail"),
        ("-bail", "-batch", ""),
        ("--", ":memory:", "-- a comment\nSELECT 1"),
    ],
)
def test_arguments(args):
    assert_as_reference(*args, stdin="SELECT 'input';\nSELECT oops;\nSELECT 'more';")


@pytest.mark.parametrize(
    "command",
    [
        ".tables",
        ".tables s%",
        ".tables none",
        ".indexes",
        ".indices pl%",
        ".fullschema",
        ".fullschema --indent",
        "INSERT INTO plain VALUES (1, 'a'); ANALYZE;\n.headers on\n.fullschema",
        ".schema",
        ".schema --nosys",
        ".schema --indent",
        ".schema plain",
        ".schema na*",
        ".schema temp.%",
        ".schema sqlite_master",
        ".schema json_each",
    ],
)
def test_catalogue(command):
    assert_as_reference(stdin=SCHEMA + command)


@pytest.mark.parametrize("prefix", ["EXPLAIN", "EXPLAIN QUERY PLAN"])
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a.x, count(*) FROM t a JOIN t b USING (y) WHERE a.x > 'a lengthy text' GROUP BY 1 ORDER BY 2",
        "SELECT * FROM (SELECT x FROM t UNION SELECT (SELECT max(y) FROM t)) WHERE x IN (SELECT y FROM t)",
        "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT * FROM c LIMIT 100000",
        "INSERT INTO t SELECT y, x FROM t",
        "BEGIN",
    ],
)
def test_explain(prefix, sql):
    schema = "CREATE TABLE t(x, y); CREATE TRIGGER r AFTER INSERT ON t BEGIN DELETE FROM t WHERE y; END;"
    assert_as_reference("-csv", ":memory:", schema, f"{prefix} {sql}")


def test_read_nests_and_counts_its_own_lines():
    Path("inner.sql").write_text("SELECT 'inner';\nSELECT oops;\n.quit\nSELECT 'unseen';")
    Path("outer file.sql").write_text(".read inner.sql\nSELECT 'outer'")
    script = "\n\n.read 'outer file.sql'\n.read '|echo SELECT 7'\nSELECT oops;\nSELECT 'last';"
    assert_as_reference(stdin=script)
    assert_as_reference("-bail", stdin=script)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (".read missing.sql", b'cannot open "missing.sql": No such file'),
        (".read .", b'cannot read ".": Is a directory'),
        (".read loop.sql", b"read itself"),
        (".t", b"could be .tables or .timeout"),
        (".mode nonsense", b"one of: ascii box column count csv excel html"),
        (".headers maybe", b"Usage: .headers on|off"),
        (".separator", b"Usage: .separator"),
        (".help nonsense", b"unknown command"),
        ("SELECT 1 -- \0\n;", b'line 1 of "<stdin>" holds a NUL byte'),
    ],
)
def test_a_bad_command_says_why(script, message):
    Path("loop.sql").write_text(".read loop.sql")
    done = run(stdin=script)
    assert (done.returncode, done.stdout) == (1, b"")
    assert message in done.stderr


def test_exit_sets_the_status_from_any_depth():
    Path("exit.sql").write_text("SELECT 1;\n.exit 7")
    done = run(stdin=".read exit.sql\nSELECT 2;")
    assert (done.returncode, done.stdout) == (7, b"1\n")


def test_a_failed_cmd_fails_the_run_but_does_not_stop_it():
    done = run("-cmd", "SELECT oops", ":memory:", "SELECT 1")
    assert (done.returncode, done.stdout) == (1, b"1\n")


def test_timer():
    output = ok(stdin=".timer on\nSELECT 1;\n.timer off\nSELECT 2;")
    assert re.fullmatch(r"1\nRun Time: real \d+\.\d{3} user \d+\.\d{6} sys \d+\.\d{6}\n2\n", output)


def test_stats_show_every_counter():
    lines = ok("--vme-mode=C-i", ":memory:", ".stats").splitlines()
    assert [line.split()[0] for line in lines] == ok(":memory:", "SELECT name FROM sqlshield_stats").split()
    shown = dict(line.split(maxsplit=1) for line in lines)
    assert shown["vme_mode"] == "C-i"
    for name in ok(":memory:", "SELECT name FROM sqlshield_stats WHERE value IS NULL").split():
        assert shown[name] == "not available on this machine"


def test_stats_follow_each_statement():
    assert ok(stdin=".stats on\nSELECT 1; SELECT 2;\n.stats off\nSELECT 3;").count("vme_mode") == 2


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("SELECT 1 WHERE 0;" * 100_000 + "SELECT 'done';", "done\n"),
        ("SELECT length('" + "a line that ends with;\n" * 200_000 + "');", "4600000\n"),
        ("/*" + "a comment;\n" * 200_000 + "*/ SELECT 1;", "1\n"),
        ("CREATE TABLE t(x); CREATE TRIGGER r INSERT ON t BEGIN\n" + "SELECT 1;\n" * 10_000 + "END;", ""),
    ],
    ids=["statements", "text", "comment", "trigger"],
)
def test_huge_input(script, answer):
    assert ok(stdin=script) == answer


@pytest.mark.parametrize(
    "args", [(":memory:", "SELECT 1", "SELECT oops"), (":memory:", ENDLESS), (":memory:", ".help"), ("help",)]
)
def test_a_full_disk_is_an_error(args):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([BINARY, *args], stdout=full, stderr=subprocess.PIPE, timeout=60, check=False)
    assert done.returncode == 1
    assert done.stderr.count(b"cannot write the output: No space left on device") == 1
