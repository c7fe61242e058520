"""The shell's .backup, .save and .restore, and what .open --new deletes."""

import shutil
from pathlib import Path

import pytest
from databases import (
    ERROR,
    ONE_ROW,
    REFUSED,
    VIOLATION,
    event_kinds,
    fails,
    files_here,
    flip_bit,
    home,
    key_files,
    other_home,
    remarks,
    shell,
)
from everything import EVERYTHING, assert_holds_everything
from support import fill, ok, reference

ROWS = "SELECT x FROM t"
SECRET_ROW = "CREATE TABLE t AS SELECT 'a private matter' AS x"


@pytest.mark.parametrize(("source", "command"), [(":memory:", ".save x.db"), ("a.db", ".backup main x.db")])
def test_the_file_is_a_database_with_everything(source, command):
    assert "Created x.db. Its key is in" in remarks(source, EVERYTHING, command)
    assert_holds_everything(lambda query: ok("x.db", query))
    assert (remarks("x.db", "DELETE FROM gaps"), event_kinds("x.db")) == ("", [])
    assert ok("verify", "x.db").startswith("ok:")


def test_it_is_encrypted_whatever_the_mode_and_the_old_file_were():
    ok("--vme-mode=CFi", "old.db", ONE_ROW)
    ok("--vme-mode=CFi", ":memory:", SECRET_ROW, ".save new.db", ".save old.db")
    for name in ["new.db", "old.db"]:
        assert b"private" not in Path(name).read_bytes()
        assert ok(name, ROWS) == "a private matter\n"


def test_a_second_backup_raises_no_alarm_and_makes_the_first_an_old_copy():
    ok("a.db", fill(3000), ".backup x.db")
    shutil.copy("x.db", "first")
    keys = key_files()
    assert remarks("a.db", "DROP TABLE t; VACUUM", ONE_ROW, ".backup x.db") == ""
    assert (remarks("x.db", ROWS), ok("x.db", ROWS, "PRAGMA integrity_check")) == ("", "1\nok\n")
    assert (key_files(), event_kinds("x.db")) == (keys, [])
    shutil.copy("first", "x.db")
    for command in [".restore x.db", ".backup x.db"]:
        assert "rolled back" in fails(VIOLATION, "a.db", command)
    assert ok("a.db", ROWS) == "1\n"


def test_backups_that_are_moved_away_raise_no_alarm_until_one_returns():
    ok("a.db", ONE_ROW, ".backup x.db")
    shutil.move("x.db", "monday.db")
    ok("a.db", "UPDATE t SET x = 2", ".backup x.db")
    assert (ok("x.db", ROWS), ok("monday.db", ROWS), event_kinds("x.db")) == ("2\n", "1\n", [])
    shutil.move("monday.db", "x.db")
    assert "rolled back" in fails(VIOLATION, "a.db", ".restore x.db")


def test_a_process_that_has_the_file_open_sees_the_new_contents():
    ok("x.db", "CREATE TABLE old(y)")
    with shell("x.db") as reader:
        assert reader.ask("SELECT count(*) FROM old;") == "0\n"
        ok(":memory:", ONE_ROW, ".save x.db")
        assert reader.ask(ROWS + ";") == "1\n"


def test_what_it_replaces_and_what_it_leaves():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "bak")
    reference("plain", "CREATE TABLE p(x)")
    shutil.copy("a.db", "twin")
    Path("empty").touch()
    for name in ["bak", "plain", "twin", "empty"]:
        ok("a.db", f".backup {name}")
        assert ok(name, "INSERT INTO t VALUES (2)", ROWS) == "1\n2\n"
    Path("notes").write_text("precious")
    ok("theirs", ONE_ROW, env=other_home())
    assert "not a sqlshield database" in fails(ERROR, "a.db", ".backup notes")
    assert "cannot unlock" in fails(REFUSED, "a.db", ".backup theirs")
    assert "is the open database" in fails(ERROR, "a.db", ".backup ./a.db")
    assert "its log" in fails(ERROR, "a.db", ".backup a.db-log")
    assert (Path("notes").read_text(), ok("a.db", ROWS), event_kinds("a.db")) == ("precious", "1\n", [])


def test_a_passphrase_from_a_pipe_protects_the_copy_too():
    flags = ("--passphrase-file", "/dev/stdin")
    ok(*flags, "a.db", ONE_ROW, ".save x.db", ".save x.db", ".restore x.db", stdin="correct horse\n")
    assert key_files() == []
    assert ok(*flags, "x.db", ROWS, stdin="correct horse\n") == "1\n"


def test_the_key_file_is_the_same_in_another_folder():
    Path("sub").mkdir()
    ok("--key-file", "key", "a.db", ONE_ROW, ".cd sub", ".backup x.db")
    assert (list(Path("sub").iterdir()), ok("--key-file", "key", "sub/x.db", ROWS)) == (
        [Path("sub/x.db")],
        "1\n",
    )


def test_a_key_file_in_the_home_serves_where_the_flags_do_not():
    ok("x.db", ONE_ROW)
    assert ok("--key-file", "key", "a.db", ".restore x.db", ROWS) == "1\n"


def test_other_schemas():
    reference("plain", ONE_ROW)
    attach = "ATTACH ':memory:' AS \"o'ther\""
    ok(":memory:", "CREATE TEMP TABLE t AS SELECT 5 AS x", ".backup temp x.db")
    assert (
        ok(":memory:", attach, '.restore "o\'ther" x.db', ROWS, '.restore "o\'ther" plain', ROWS) == "5\n1\n"
    )
    assert ok(":memory:", ".restore temp x.db", "SELECT x FROM temp.t") == "5\n"
    assert ok(":memory:", "ATTACH 'x.db' AS x", ".backup --async x y.db", ".restore y.db", ROWS) == "5\n"
    assert "only read" in fails(ERROR, ":memory:", "ATTACH 'x.db' AS x", ".restore x plain")


@pytest.mark.parametrize("target", [":memory:", "a.db"])
@pytest.mark.parametrize("source", ["x.db", "x.bak"])
def test_restoring_replaces_everything(target, source):
    ok("x.db", EVERYTHING)
    ok("backup", "x.db", "x.bak")
    assert_holds_everything(lambda query: ok(target, fill(3000), f".restore {source}", query))
    assert "no such table: t" in fails(ERROR, target, ROWS)


def test_a_restore_is_a_logged_commit():
    ok("a.db", ONE_ROW, ".backup x.db", "UPDATE t SET x = 2")
    shutil.copy("a.db", "before")
    assert remarks("a.db", ".restore x.db") == ""
    assert (ok("a.db", ROWS), event_kinds("a.db")) == ("1\n", ["deliberate restore"])
    assert "rolled back" in fails(VIOLATION, "before", ROWS)


def test_restoring_a_plain_file_leaves_nothing_behind():
    Path("scratch").mkdir()
    reference("plain", "CREATE TABLE t(x); INSERT INTO t(rowid, x) VALUES (9, 'new')")
    ok("a.db", "CREATE TABLE old(id INTEGER PRIMARY KEY AUTOINCREMENT); PRAGMA user_version = 3")
    anchors = list((home() / "anchors").iterdir())
    queries = "SELECT name FROM sqlite_schema; SELECT rowid, x FROM t; PRAGMA user_version"
    assert ok("a.db", ".restore plain", queries, env={"TMPDIR": "scratch"}) == "t\n9|new\n0\n"
    assert (list(Path("scratch").iterdir()), list((home() / "anchors").iterdir())) == ([], anchors)
    assert len(key_files()) == 1


def test_a_file_in_a_databases_place_is_not_restored():
    ok("x.db", ONE_ROW)
    ok("backup", "x.db", "x.bak")
    reference("plain", ONE_ROW)
    for impostor in ["x.bak", "plain"]:
        shutil.copy(impostor, "x.db")
        assert "has been replaced" in fails(VIOLATION, ":memory:", ".restore x.db")


def test_damage_changes_nothing_and_leaves_nothing():
    ok("a.db", ONE_ROW)
    ok("x.db", fill(30000))
    flip_bit("x.db", Path("x.db").stat().st_size * 9 // 10)
    assert "x.db" in fails(VIOLATION, "a.db", ".restore x.db")
    fails(VIOLATION, "x.db", ".backup a.db")
    fails(VIOLATION, "x.db", ".backup new.db")
    assert (ok("a.db", ROWS), files_here(), len(key_files())) == ("1\n", ["a.db", "x.db"], 2)


def test_open_new_leaves_another_file_with_the_name_of_the_log():
    ok("a.db", ONE_ROW)
    Path("a.db-log").write_text("precious")
    ok(":memory:", ".open --new a.db")
    assert Path("a.db-log").read_text() == "precious"


@pytest.mark.parametrize("name", ["a.db", "link"])
def test_what_open_new_deleted_cannot_be_put_back_unnoticed(name):
    Path("link").symlink_to("a.db")
    ok(name, ONE_ROW)
    shutil.copy("a.db", "old")
    assert "Note" not in remarks(":memory:", f".open --new {name}")
    assert event_kinds(name) == []
    shutil.copy("old", "a.db")
    assert "rolled back" in fails(VIOLATION, name, ROWS)


def test_open_new_reads_a_pipe_once():
    ok("--key-file", "key", "k.db", ONE_ROW)
    told = remarks(":memory:", ".open --new --key-file /dev/stdin k.db", stdin=Path("key").read_bytes())
    assert "Only the key file opens it" in told
    flags = ("--passphrase-file", "/dev/stdin")
    ok(*flags, "a.db", ONE_ROW, stdin="correct horse\n")
    ok(":memory:", f".open --new {' '.join(flags)} a.db", "CREATE TABLE u(x)", stdin="correct horse\n")
    assert ok(*flags, "a.db", ".tables", stdin="correct horse\n") == "u\n"


def test_a_large_copy_needs_little_heap():
    small = ("--heap-size", "16MiB", "--warm-size", "1MiB")
    ok(*small, ":memory:", fill(60000), ".save x.db")
    assert ok(*small, "a.db", ".restore x.db", "SELECT count(*) FROM t; PRAGMA quick_check") == "60000\nok\n"


def test_other_text_encodings():
    ok("x.db", ONE_ROW)
    reference("plain", "CREATE TABLE t AS SELECT 'é' AS x")
    assert ok("a.db", "PRAGMA encoding = 'UTF-16le'", ONE_ROW, ".restore plain", ROWS) == "é\n"
    assert "until it is opened anew" in remarks("a.db", ROWS, ".restore x.db")
    assert ok("a.db", ROWS) == "1\n"


def test_what_was_saved_opens_in_the_same_shell():
    assert ok(":memory:", ONE_ROW, ".save x.db", "DELETE FROM t", ".open x.db", ROWS) == "1\n"


def test_restoring_into_an_unencrypted_file_warns():
    ok("x.db", ONE_ROW)
    assert "without encryption" in remarks("--vme-mode=CFi", "a.db", ".restore x.db")


@pytest.mark.parametrize(
    ("commands", "complaint"),
    [
        ([".restore none.db"], "none.db does not exist"),
        ([".restore nowhere x.db"], "unknown database nowhere"),
        ([".backup nowhere y.db"], "unknown database nowhere"),
        ([".backup --append y.db"], "leave out --append"),
        ([".backup a b c"], "Usage: .backup"),
        ([".backup none/y.db"], "none/y.db"),
        (["BEGIN; DELETE FROM t", ".backup y.db"], "COMMIT or ROLLBACK first"),
        (["BEGIN", ".restore x.db"], "COMMIT or ROLLBACK first"),
        (["-readonly", ".restore x.db"], "readonly"),
    ],
)
def test_refusals_change_nothing(commands, complaint):
    ok("a.db", ONE_ROW)
    ok("x.db", "CREATE TABLE other(y)")
    assert complaint in fails(ERROR, "a.db", *commands)
    assert (ok("a.db", ROWS), files_here(), event_kinds("a.db")) == ("1\n", ["a.db", "x.db"], [])
