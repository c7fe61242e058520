"""Backups, and going back to one."""

import os
import re
import shlex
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
    other_home,
    remarks,
    shell,
)
from serving import Server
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


def kept_backup(said):
    return re.search(r"was a backup of another database.* It is kept as (\S+):", said)[1]


@pytest.mark.parametrize("is_remote", [False, True])
@pytest.mark.parametrize("uses_shell", [False, True])
def test_the_backup_of_another_database_is_kept(is_remote, uses_shell):
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    good = Path("a.bak").read_bytes()
    os.rename("a.db", "moved.db")
    with Server("a.db") as server:
        source = server.url if is_remote else "a.db"
        if not is_remote:
            server.stop()
        kept = kept_backup(
            remarks(source, ".backup a.bak") if uses_shell else remarks("backup", source, "a.bak")
        )
    assert (Path(kept).name, Path(kept).read_bytes()) == (f"a.bak.{good[20:36].hex()}", good)
    assert Path("a.bak").read_bytes() != good
    ok("restore", kept, "b.db")
    assert ok("b.db", COUNT) == "1\n"


def test_one_backup_is_kept_of_each_database_and_no_other_file_gives_way():
    for database in ["a.db", "b.db"]:
        ok(database, ONE_ROW)
    for database in ["a.db", "b.db"] * 3:
        said = remarks("backup", database, "bak")
    assert len(list(Path().glob("bak.*"))) == 2
    taken = Path(kept_backup(said))
    taken.write_text("mine")
    ok("backup", "a.db", "bak")
    assert kept_backup(remarks("backup", "b.db", "bak")) == f"{taken}.2"
    assert taken.read_text() == "mine"
    assert "kept" not in remarks("backup", "b.db", "bak") + remarks("backup", "--replace", "a.db", "bak")
    ok("backup", "a.db", "x" * 240)
    ok("verify", kept_backup(remarks("backup", "b.db", "x" * 240)))


@pytest.mark.parametrize("command", [["restore", "a.bak", "b.db"], ["adopt", "old.db"]])
def test_going_back_lists_the_keys_and_users_that_return(command):
    ok("a.db", ONE_ROW)
    ok("key", "add", "a.db", "recovery", "--label", "leaked")
    ok("user", "add", "a.db", "eve", "--role", "writer", "--key", ok("user", "identity", "eve.pem").strip())
    ok("backup", "a.db", "a.bak")
    shutil.copy("a.db", "old.db")
    ok("key", "remove", "a.db", "2")
    ok("user", "remove", "a.db", "eve")
    assert remarks(*command).endswith(
        "remove them again.\n  key 1: file\n  key 2: recovery, leaked\n  user eve: writer\n"
    )


def test_going_back_with_one_key_file_and_no_users_lists_nothing():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    assert "keys and users" not in remarks("restore", "a.bak", "b.db") + remarks("adopt", "a.db")


def test_adopting_in_an_empty_home_names_the_command_that_gives_it_a_key():
    new_machine = other_home()
    ok("a.db", ONE_ROW)
    Path("r.txt").write_text(ok("key", "add", "a.db", "recovery"))
    shutil.copy("a.db", "copy.db")
    said = remarks("adopt", "copy.db", "--recovery-key-file", "r.txt", env=new_machine)
    fails(REFUSED, "copy.db", COUNT, env=new_machine)
    assert said.endswith("run: sqlshield key add copy.db file --recovery-key-file r.txt\n")
    ok(*shlex.split(said.split("run: sqlshield ")[-1]), env=new_machine)
    assert ok("copy.db", COUNT, env=new_machine) == "1\n"
    assert "key add" not in remarks("adopt", "copy.db", "--recovery-key-file", "r.txt", env=new_machine)


@pytest.mark.parametrize("size", [100, 20000, 100000])
def test_the_advice_on_a_damaged_backup_is_to_use_another(size):
    ok("a.db", fill(500))
    ok("backup", "a.db", "a.bak")
    os.truncate("a.bak", size)
    for args in (["restore", "a.bak", "b.db"], ["verify", "a.bak"], ["a.db", ".restore a.bak"]):
        done = run(*args)
        assert done.returncode == VIOLATION
        assert b"use another backup" in done.stderr and b"sqlshield restore" not in done.stderr, args


def test_a_recovery_key_in_utf_16_is_refused_with_the_cause():
    ok("a.db", ONE_ROW)
    Path("r.txt").write_text(ok("key", "add", "a.db", "recovery"), encoding="utf-16")
    assert "plain UTF-8 text" in fails(REFUSED, "--recovery-key-file=r.txt", "a.db", COUNT)
