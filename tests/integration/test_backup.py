"""Backups, and going back to one."""

import os
from pathlib import Path

from databases import (
    ERROR,
    ONE_ROW,
    REFUSED,
    VIOLATION,
    event_kinds,
    fails,
    files_here,
    flip_bit,
    other_home,
    remarks,
    shell,
)
from support import BINARY, fill, ok, run

COUNT = "SELECT count(*) FROM t"


def test_a_backup_holds_one_commit_of_a_busy_database_and_is_always_encrypted():
    with shell("--vme-mode=CFi", "a.db") as writer:
        writer.ask(fill(500) + "BEGIN; DELETE FROM t;")
        assert "no passphrase or recovery key" in remarks("backup", "a.db", "a.bak")
        assert writer.finish("COMMIT;") == (0, "")
    assert b"x" * 100 not in Path("a.bak").read_bytes()
    assert "of a backup" in ok("verify", "a.bak")
    assert "sqlshield restore" in fails(ERROR, "a.bak", COUNT)
    ok("restore", "a.bak", "b.db")
    assert (
        ok("b.db", "INSERT INTO t(body) VALUES (1)", "ATTACH 'a.db' AS a", COUNT, "SELECT count(*) FROM a.t")
        == "501\n0\n"
    )
    assert (event_kinds("b.db"), event_kinds("a.db")) == (["deliberate restore"], [])
    assert files_here() == ["a.bak", "a.db", "b.db"]


def test_a_recovery_key_restores_into_an_empty_home():
    new_machine = other_home()
    ok("a.db", ONE_ROW)
    recovery = ok("key", "add", "a.db", "recovery")
    assert "Warning" not in remarks("backup", "a.db", "a.bak")
    assert "--recovery-key" in fails(REFUSED, "restore", "a.bak", "b.db", env=new_machine)
    said = remarks(
        "restore", "a.bak", "b.db", "--recovery-key-file=/dev/stdin", stdin=recovery, env=new_machine
    )
    (added,) = Path(new_machine["SQLSHIELD_HOME"], "keys").iterdir()
    assert str(added) in said
    assert ok("b.db", COUNT, env=new_machine) == "1\n"


def test_a_database_with_only_a_passphrase_gets_no_key_file_by_restoring():
    new_machine, flag = other_home(), "--passphrase-file=phrase"
    Path("phrase").write_text("sesame")
    ok(flag, "a.db", ONE_ROW)
    assert "Warning" not in remarks("backup", flag, "a.db", "a.bak")
    ok("restore", flag, "a.bak", "b.db", env=new_machine)
    assert not list(Path(new_machine["SQLSHIELD_HOME"]).glob("keys/*"))
    assert ok(flag, "b.db", COUNT, env=new_machine) == "1\n"


def test_a_key_that_is_kept_elsewhere_stays_out_of_the_home_when_restoring():
    ok("--key-file=usb.key", "a.db", ONE_ROW)
    ok("backup", "--key-file=usb.key", "a.db", "a.bak")
    ok("restore", "--key-file=usb.key", "a.bak", "b.db")
    fails(REFUSED, "b.db", COUNT)


def test_going_back_in_place_is_deliberate_and_logged():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    with shell("a.db") as writer:
        writer.ask("DELETE FROM t;")
        writer.kill()
    assert "--replace" in fails(ERROR, "restore", "a.bak", "a.db")
    ok("restore", "--replace", "a.bak", "a.db")
    done = run("a.db", "INSERT INTO t VALUES (2)", COUNT)
    assert (done.stdout, done.stderr) == (b"2\n", b"")
    assert (event_kinds("a.db"), files_here()) == (["deliberate restore"], ["a.bak", "a.db"])


def test_a_backup_overwrites_only_a_backup_unless_told_to():
    ok("a.db", ONE_ROW)
    ok("b.db", ONE_ROW)
    os.link("a.db", "alias")
    before = Path("a.db").read_bytes()
    assert "--replace" in fails(ERROR, "backup", "a.db", "b.db")
    assert "same file" in fails(ERROR, "backup", "--replace", "a.db", "alias")
    assert "its log" in fails(ERROR, "backup", "--replace", "a.db", "a.db-log")
    assert "is a folder" in fails(ERROR, "backup", "--replace", "a.db", ".")
    ok("backup", "--replace", "a.db", "b.db")
    ok("backup", "a.db", "b.db")
    assert "of a backup" in ok("verify", "b.db")
    assert (Path("a.db").read_bytes(), files_here()) == (before, ["a.db", "alias", "b.db"])


def test_a_failure_leaves_what_was_there():
    ok("a.db", fill(500))
    ok("backup", "a.db", "a.bak")
    database, backup = Path("a.db").read_bytes(), Path("a.bak").read_bytes()
    assert "too large" in fails(ERROR, "--fsize=65536", BINARY, "backup", "a.db", "a.bak", binary="prlimit")
    assert Path("a.bak").read_bytes() == backup
    flip_bit("a.bak", len(backup) // 2)
    assert run("verify", "a.bak").returncode == VIOLATION
    fails(VIOLATION, "restore", "--replace", "a.bak", "a.db")
    assert "not a backup" in fails(ERROR, "restore", "a.db", "b.db")
    assert (Path("a.db").read_bytes(), files_here()) == (database, ["a.bak", "a.db"])


def test_a_backup_in_the_database_s_place_is_a_violation():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    os.replace("a.bak", "a.db")
    for args in (["a.db", COUNT], ["verify", "a.db"]):
        assert "is a backup" in fails(VIOLATION, *args)
