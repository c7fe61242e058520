""".open, .cd and -readonly: which database a statement reaches, and that none is lost by surprise."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import ok, run


@pytest.fixture(autouse=True)
def database(scratch_folder):
    ok("a.db", "CREATE TABLE t AS SELECT 'a' AS v")


def test_open_moves_between_databases():
    script = (
        ".open b.db\nCREATE TABLE u(x);\n.open a.db\n.tables\n.open\n.tables\n.open b.db\n.tables\n.databases"
    )
    assert ok(stdin=script) == f"t\nu\nmain: {Path('b.db').resolve()} r/w\n"


def test_open_rolls_back_and_forgets_parameters_but_keeps_settings():
    script = ".mode quote\n.parameter set :a 1\nBEGIN; DELETE FROM t;\n.open a.db\nUPDATE t SET v = v || 'b';"
    assert ok("a.db", stdin=script + "\nSELECT v, :a FROM t;") == "'ab',NULL\n"


def test_open_takes_key_flags():
    Path("secret").write_text("a long passphrase\n")
    ok(":memory:", ".open --passphrase-file secret b.db", "CREATE TABLE u(x)", ".open --key-file=key c.db")
    assert ok("--passphrase-file", "secret", "b.db", ".tables") == "u\n"
    assert run(":memory:", ".open b.db").returncode == 4
    assert ok(":memory:", ".open c.db --key-file key", "SELECT 1") == "1\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "--readonly missing.db",
        "--zip a.zip",
        "--nofollow link",
        "--new --readonly a.db",
        "--passphrase",
        "a b",
    ],
)
def test_after_a_failed_open_a_script_does_not_run_on_the_old_database(arguments):
    Path("link").symlink_to("a.db")
    Path("inner.sql").write_text(f".open {arguments}\nDROP TABLE t;")
    assert run("a.db", stdin=".read inner.sql\nDROP TABLE t;").returncode == 1
    assert ok("a.db", ".tables") == "t\n"


@pytest.mark.parametrize("first", [":memory:", "a.db"])
def test_new_replaces_a_database_without_an_alarm(first):
    assert ok(first, ".open --new a.db", "CREATE TABLE u(x)") == ""
    assert ok("a.db", ".tables", ".violations") == "u\n"


@pytest.mark.parametrize("name", ["notes.txt", "plain.db", "locked.db", "a.bak"])
def test_new_deletes_nothing_but_a_database_that_opens(name):
    Path("notes.txt").write_text("notes")
    with closing(sqlite3.connect("plain.db")) as plain:
        plain.execute("CREATE TABLE p(x)")
    ok("--key-file", "key", "locked.db", "CREATE TABLE l(x)")
    ok("backup", "a.db", "a.bak")
    before = Path(name).read_bytes()
    done = run(":memory:", f".open --new {name}")
    assert done.returncode and f'--new has left "{name}" as it is'.encode() in done.stderr
    assert Path(name).read_bytes() == before


def test_readonly_ends_with_its_database():
    done = run(
        stdin=".open --readonly a.db\nDELETE FROM t;\n.databases\n.open a.db\nUPDATE t SET v = 1 RETURNING v;"
    )
    assert (done.returncode, done.stdout.decode()) == (1, f"main: {Path('a.db').resolve()} r/o\n1\n")


def test_readonly_has_no_effect_in_memory():
    assert (
        ok("-readonly", ":memory:", "CREATE TABLE t(x); CREATE TEMP TABLE u(x)", ".tables")
        == "t       temp.u\n"
    )


def test_cd_moves_paths_but_not_the_database_or_the_home():
    Path("sub").mkdir()
    ok("other.db", "CREATE TABLE o AS SELECT 'o'")
    script = """ATTACH 'other.db' AS other;
        \n.cd sub\nINSERT INTO t SELECT * FROM o;\n.once rows\nSELECT v FROM t;\n.databases
        \n.open b.db\nCREATE TABLE u(x);"""
    assert ok("a.db", stdin=script, env={"SQLSHIELD_HOME": "home"}) == (
        f"main: {Path('a.db').resolve()} r/w\nother: other.db r/o\n"
    )
    assert sorted(path.name for path in Path("sub").iterdir()) == ["b.db", "rows"]
    assert Path("sub/rows").read_text() == ok("a.db", "SELECT v FROM t") == "a\no\n"
    assert ok("sub/b.db", ".tables") == "u\n"
