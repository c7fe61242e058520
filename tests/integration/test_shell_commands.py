"""The dot-commands that set, redirect and hash, beside SQLite's own shell, and what stands for the others."""

import json
import re
from pathlib import Path

import pytest
from shell_reference import ENDLESS, assert_as_reference
from support import ok, reference, run

DATA = """
CREATE TABLE "Odd ""'name"(id INTEGER PRIMARY KEY AUTOINCREMENT, v);
INSERT INTO "Odd ""'name"(v) VALUES (NULL), (1), (2.5), ('text'), (x'00ff');
CREATE TABLE t(a, b, PRIMARY KEY (b, a)) WITHOUT ROWID;
CREATE TABLE _u(x); CREATE INDEX by_x ON _u(x); CREATE VIEW w AS SELECT 1;
INSERT INTO t VALUES (1, 2), (3, 0);
"""


@pytest.mark.parametrize(
    "script",
    [
        ".echo on\n\n  -- note\n# remark\n  /* a\n b */\n ;\n  SELECT\n 1;\nSELECT 2\ngo\n.print x\nSELECT 3",
        ".echo on\nSELECT oops;\n.echo off\nSELECT 1;",
        ".changes on\nUPDATE t SET a = a + 1; SELECT 1;\nSELECT oops;\nDELETE FROM t;\n.changes off\nSELECT 2;",
        ".eqp on\nSELECT * FROM t JOIN _u ON x = a; ;; /* c */ SELECT 1;\nBEGIN;\nEXPLAIN QUERY PLAN SELECT 1;",
        ".eqp full\nINSERT INTO _u VALUES (1);\n.show\n.eqp off\nSELECT 1;",
        ".explain off\nEXPLAIN QUERY PLAN SELECT * FROM t;\n.show\n.explain auto\nEXPLAIN SELECT 1;",
        '.nullvalue "\\t\\001é"\n.mode box --ww\n.width 3\nSELECT 1, 2, 3;\n.show\n.width\n.show',
        ".databases\nCREATE TEMP TABLE s(x); ATTACH '' AS other;\n.databases",
        ".prompt a b\n.timeout\nSELECT 1;",
        ".sha3sum",
        "ANALYZE;\n.sha3sum --schema\n.sha3sum --sha3-256\n.sha3sum -sha3-512 %",
        ".mode box\n.sha3sum --sha3-384 odd%\n.sha3sum --schema t",
        "SELECT 1;\n.shell echo 'a  b' c\n.system exit 3\nSELECT 2;",
        ".h on\nSELECT 1;\n.sh echo x\n.ec on\n.ind\n.ta\n.sch t\n.sho\n.da\n.n x\n.m lin\n.q\nSELECT 2;",
        ".parameter init\n.parameter set :n 5\n.param set @t 'two words'\n.parameter set $q \"'007'\"\n"
        ".parameter set ?1 x'00ff'\n.parameter set :sum '(SELECT sum(a) FROM t)'\n.parameter set :pair 1,2\n"
        ".parameter set :n 6.5\n.parameter set :none NULL\n.parameter list\n.mode quote\n"
        "SELECT ?, :n, @t, $q, :sum, :pair, :unset;\n.parameter unset :n\nSELECT :n, @t;\n"
        ".parameter clear\n.parameter list\nSELECT @t;",
        ".parameter init\nINSERT INTO temp.sqlite_parameters(key, value) VALUES (':a', 1), ('@b', 'two');\n"
        "REPLACE INTO SQLITE_PARAMETERS SELECT '$c', max(a) FROM t;\n"
        "UPDATE \"sqlite_parameters\" SET value = value + 1 WHERE sqlite_parameters.key = ':a';\n"
        "SELECT :a, @b, $c, 'sqlite_parameters';\nSELECT * FROM [sqlite_parameters];\n.parameter list\n"
        ".tables\n.indexes\n.fullschema\n.dump\n.sha3sum",
        "BEGIN;\n.parameter set :a 1\nROLLBACK;\nSELECT :a;\n.parameter list\n.parameter unset :a",
        "CREATE TABLE p(sqlite_parameters);\n.schema p",
        ".width 4, -6, 3;\n.timeout 10;\n.mode column\nSELECT 1, 2, 3;",
        ".quit -- done\nSELECT 1;",
        ".exit 1; -- failed\nSELECT 1;",
    ],
)
def test_commands(script):
    assert_as_reference(":memory:", stdin=DATA + script)


def test_a_pattern_can_name_sqlites_own_tables():
    args = (":memory:", DATA, "ANALYZE", ".sha3sum sqlite_%")
    assert ok(*args) == reference(*args).stdout.decode()


def test_flags_that_stand_for_commands():
    Path("init.sql").write_text(".mode csv\n.headers on\nSELECT 'init';\n.quit\nSELECT 'unseen';")
    assert_as_reference("-json", "-init", "init.sql", ":memory:", "SELECT 1")
    assert_as_reference("-echo", "-eqp", "-cmd", "SELECT 0", ":memory:", "SELECT 1", ".print 2")
    assert_as_reference("-eqpfull", stdin="BEGIN;")


@pytest.mark.parametrize(("flags", "output"), [((), b"1\n"), (("-bail",), b"")])
def test_a_missing_init_file_fails_the_run(flags, output):
    done = run(*flags, "-init", "missing.sql", ":memory:", "SELECT 1")
    assert (done.returncode, done.stdout) == (1, output)


def test_short_prefixes_keep_their_meaning():
    Path("one.sql").write_text("CREATE TABLE t(x);")
    assert ok(
        stdin=".b on\n.p a\n.pr b\n.r one.sql\n.re '|true'\n.sc\n.se ,\n.v\nSELECT 1, 2;\n.e\n.p no"
    ) == ("a\nb\nCREATE TABLE t(x);\n1,2\n")
    assert ok(":memory:", ".h") == ok(":memory:", ".help")
    assert ok(stdin=".m c\nSELECT 1, 2;\n.m l\nSELECT 3, 4;\n.m li\nSELECT 5, 6;") == "1,2\r\n3|4\n5|6\n"
    assert run(stdin=".e 7\nSELECT 1;").returncode == 7


def test_every_parameter_that_is_not_set_is_null():
    assert ok(":memory:", "SELECT quote(:inf), quote(?)") == "NULL|NULL\n"


@pytest.mark.parametrize("code", ["-1", "256", "now"])
def test_a_mistyped_exit_still_ends_the_script(code):
    done = run(stdin=f".exit {code}\nSELECT 1;")
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"Usage: .exit [CODE]\n")


def test_show_names_the_default_database():
    assert_as_reference(stdin=".show")


def test_a_name_cannot_end_the_comment_of_a_view():
    view = 'CREATE VIEW v AS SELECT 1 AS "*/; SELECT 666; /*"'
    schema = ok(":memory:", view, ".schema")
    assert schema == view + '\n/* v("* /; SELECT 666; /*") */;\n'
    assert ok(stdin=schema + ".tables") == "v\n"


@pytest.mark.parametrize(
    "script",
    [
        ".output a\nSELECT 1;\n.print two\n.show\n.output\nSELECT 3;",
        ".once a\nSELECT 1; SELECT 2;\nSELECT 3;\n.once b\n.print four\n.print five",
        ".once a\n-- a comment\nSELECT oops;\nSELECT 1;",
        ".output a\n.once b\nSELECT 1;\nSELECT 2;\n.o a\nSELECT 3;\nSELECT 4;",
        ".echo on\n.changes on\n.once a\nSELECT 1;\n.output stderr\nSELECT 2;\n.output stdout\nSELECT 3;",
        "SELECT 0;\n.once |tr 1 x\nSELECT 1;\nSELECT 2;\n.output '|cat >a'\nSELECT 3;",
        ".mode count\n.output a\nSELECT 1;",
    ],
)
def test_redirection(script):
    def outcome(shell):
        done = shell(":memory:", stdin=script)
        files = {path.name: path.read_bytes() for path in Path().glob("[ab]")}
        for name in files:
            Path(name).unlink()
        return done.stdout, done.stderr, done.returncode, files

    assert outcome(run) == outcome(reference)


def test_a_command_that_stops_reading_loses_only_its_own_rows():
    script = f".once |head -1\n{ENDLESS};\n.output |true\n{ENDLESS};\nCREATE TABLE t(x);\n.output\n.tables"
    done = run(stdin=script)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"1\nt\n", b"")


@pytest.mark.parametrize("command", [".once", ".output"])
def test_a_full_file_ends_the_script(command):
    done = run(stdin=f"{command} /dev/full\nSELECT 1;\nSELECT 2;")
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr == b"Error: cannot write the output: No space left on device\n"


def test_output_off_drops_the_rows():
    assert ok(stdin=".output off\nSELECT 1;\n.output\nSELECT 2;") == "2\n"


@pytest.mark.parametrize("name", ["./a.db", "a.db-log"])
def test_output_spares_the_open_database(name):
    done = run("a.db", "CREATE TABLE t AS SELECT 7", f".output {name}")
    assert done.returncode == 1 and b"belongs to the open database" in done.stderr
    assert ok("a.db", "SELECT * FROM t") == "7\n"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (".once -x", ".mode excel"),
        (".output -e", ".once FILE"),
        (".excel", ".mode excel"),
        (".clone copy.db", ".backup"),
        (".eqp trigger", ".eqp full"),
        (".output missing/a", 'cannot write to "missing/a"'),
        (".cd missing", 'cannot change to the folder "missing"'),
        (".width 3 wide", "Usage: .width"),
        (".parameter set :a", "Usage: .parameter"),
        (".parameter set :a abs(-9223372036854775808)", "integer overflow"),
        (".vme fast", "C-I"),
        (".bench nonsense", "name one of the suites"),
        ("SELECT readfile('a');", ".import"),
        ("SELECT WriteFile('a', 'b');", ".once"),
        ("SELECT edit('a');", ".once"),
        ("SELECT load_extension('a');", "PRAGMA function_list"),
        ("SELECT * FROM fsdir('.');", ".import"),
        ("CREATE VIRTUAL TABLE z USING zipfile('a.zip');", ".shell"),
        ("INSERT INTO temp.sqlite_parameters VALUES (':a', 1);", ".parameter init"),
        ("SELECT base85(x'00');", "base64()"),
    ],
)
def test_a_refusal_names_the_way_out(line, advice):
    done = run(stdin=line)
    assert (done.returncode, done.stdout) == (1, b"")
    assert advice in done.stderr.decode()


def test_every_command_of_sqlite3_is_there_or_names_its_replacement():
    ours = re.findall(r"^\.(\w+)", ok(":memory:", ".help"), re.M)
    theirs = re.findall(r"^\.(\w+)", reference(":memory:", ".help").stdout.decode(), re.M)
    for name in set(theirs) - set(ours):
        assert run(":memory:", f".{name}").stderr.startswith(f"Error: sqlshield has no .{name}".encode())


def test_every_flag_of_sqlite3_is_there_or_names_its_replacement():
    ours = re.findall(r"^  -(\S+)", ok("help", "shell"), re.M)
    theirs = re.findall(r"^   -(\w[\w-]*)", reference("-help").stderr.decode().replace("[no]", ""), re.M)
    assert len(theirs) > 30
    for name in set(theirs) - set(ours):
        done = run(f"-{name}")
        assert done.returncode == 2 and f"there is no -{name} here: ".encode() in done.stderr


def test_a_parameter_can_be_set_in_a_read_only_database():
    ok("a.db", "CREATE TABLE t(x)")
    assert ok("-readonly", "a.db", ".parameter set :a 1+1", "SELECT :a") == "2\n"


def test_vme_shows_and_tunes():
    lines = ok(":memory:", ".vme --I", ".vme C-I", ".vme warm 2MiB", ".vme purge", ".vme").splitlines()
    assert dict(line.split(maxsplit=1) for line in lines)["vme_mode"] == "C-I"
    assert ok(":memory:", ".vme warm 2MiB", "PRAGMA vme_warm_size") == "2097152\n"


def test_bench_writes_where_the_output_goes():
    assert ok(":memory:", ".once out", ".bench micro --quick --json --size 1MiB --engines CFI") == ""
    assert [run["engine"] for run in json.loads(Path("out").read_text())["runs"]] == ["native", "CFI"]


@pytest.mark.parametrize("commands", [".import --ascii -v -v in t", ".mode ascii\n.import in t\n.mode list"])
def test_import_of_ascii(commands):
    Path("in").write_bytes(b'a\x1fb\x1e"x\x1f1,\n2\r\x1e3\x1f"4"\x1e')
    assert_as_reference(stdin=f"{commands}\nSELECT hex(a), hex(b) FROM t;")
