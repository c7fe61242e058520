"""Files that are moved, replaced or short of space at a bad moment."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

from databases import (
    ERROR,
    HEADER_BYTES,
    ONE_ROW,
    VIOLATION,
    event_kinds,
    fails,
    files_here,
    flip_bit,
    home,
    key_files,
    remarks,
    shell,
)
from support import BINARY, fill, ok, run

ROWS = "SELECT group_concat(x) FROM t"


def test_a_commit_after_a_move_leaves_the_new_database_of_that_name_alone():
    ok("a.db", ONE_ROW)
    with shell("a.db") as old:
        old.ask("BEGIN IMMEDIATE; INSERT INTO t VALUES (2);")
        Path("a.db").rename("old.db")
        with shell("a.db") as new:
            new.ask("CREATE TABLE t(x); INSERT INTO t VALUES ('new');")
            assert "was moved" in old.ask("COMMIT;")
            old.finish()
            new.kill()
    assert (ok("a.db", ROWS), ok("old.db", ROWS)) == ("new\n", "1\n")


def test_a_commit_is_not_acknowledged_into_a_file_that_a_restore_has_replaced():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    with shell("a.db") as writer:
        writer.ask("BEGIN IMMEDIATE; INSERT INTO t VALUES (zeroblob(10000000));")
        ok("restore", "--replace", "a.bak", "a.db")
        assert "replaced" in writer.ask("COMMIT;")


def test_a_new_database_spares_the_log_that_a_moved_one_left_behind():
    with shell("a.db") as crashed:
        crashed.ask(ONE_ROW)
        crashed.kill()
    Path("a.db").rename("old.db")
    assert "a.db-log.1" in remarks("a.db", "CREATE TABLE other(x)")
    assert "-log" in fails(VIOLATION, "old.db", ROWS)
    Path("a.db-log.1").rename("old.db-log")
    assert ok("old.db", ROWS) == "1\n"


def test_a_failed_encryption_is_not_taken_for_done():
    ok("--vme-mode=CFi", "a.db", fill(2000), "VACUUM")
    with shell("a.db") as owner:
        unlimited = resource.prlimit(owner.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(
            owner.process.pid, resource.RLIMIT_FSIZE, (Path("a.db").stat().st_size, unlimited[1])
        )
        assert "cannot write" in owner.ask("PRAGMA vme_mode = 'CFI';")
        assert owner.ask("PRAGMA vme_mode;") == "CFi\n"
        resource.prlimit(owner.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert owner.ask("PRAGMA vme_mode = 'CFI';") == "CFI\n"
        owner.finish()
    assert b"x" * 100 not in Path("a.db").read_bytes()


def slots(name):
    data = Path(name).read_bytes()
    return {data[at : at + 4096] for at in range(2 * HEADER_BYTES, len(data), 4096)} - {bytes(4096)}


def test_an_adopted_copy_shares_no_sealed_page_with_the_original():
    ok("a.db", fill(200))
    shutil.copy("a.db", "b.db")
    assert "data key" not in remarks("adopt", "b.db")
    assert len(slots("b.db")) > 20
    assert not slots("a.db") & slots("b.db")


def test_a_damaged_copy_can_be_adopted_for_what_is_left():
    ok("a.db", "CREATE TABLE small(x); INSERT INTO small VALUES (5)", fill(200), "VACUUM")
    shutil.copy("a.db", "b.db")
    flip_bit("b.db", Path("b.db").stat().st_size // 2)
    assert "keeps the data key" in remarks("adopt", "b.db")
    assert ok("b.db", "SELECT x FROM small") == "5\n"


def test_the_file_from_before_an_adoption_or_a_restore_is_a_rollback_at_that_path():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    shutil.copy("a.db", "first.db")
    ok("adopt", "a.db")
    shutil.copy("a.db", "second.db")
    ok("restore", "--replace", "a.bak", "a.db")
    for earlier in ("first.db", "second.db"):
        shutil.copy(earlier, "a.db")
        assert "sqlshield adopt a.db" in fails(VIOLATION, "a.db", ROWS)
    assert event_kinds("a.db")[-1] == "rolled back"
    ok("adopt", "a.db")
    assert (ok("a.db", ROWS), ok("first.db", ROWS)) == ("1\n", "1\n")


def test_a_file_that_only_has_the_logs_name_is_left_alone():
    ok("audit-log", ONE_ROW)
    assert "not this database's log" in remarks("audit", ONE_ROW, "INSERT INTO t VALUES (2)", "VACUUM")
    assert (ok("audit", ROWS), ok("audit-log", ROWS)) == ("1,2\n", "1\n")


def test_so_is_the_log_of_a_database_that_another_was_moved_over():
    ok("b.db", ONE_ROW)
    with shell("a.db") as crashed:
        crashed.ask(ONE_ROW)
        crashed.kill()
    Path("a.db").rename("old.db")
    Path("b.db").rename("a.db")
    ok("a.db", "INSERT INTO t VALUES (2)")
    Path("a.db-log").rename("old.db-log")
    assert (ok("a.db", ROWS), ok("old.db", ROWS)) == ("1,2\n", "1\n")


def test_a_link_does_not_hide_what_became_of_a_path():
    ok("a.db", ONE_ROW)
    ok("b.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    shutil.copy("a.db", "superseded")
    ok("restore", "--replace", "a.bak", "a.db")
    for target, status in [("superseded", VIOLATION), ("a.bak", VIOLATION), ("b.db", 0)]:
        Path("a.db").unlink()
        Path("a.db").symlink_to(target)
        done = run("verify", "./a.db")
        assert done.returncode == status, done.stderr
    assert b"another database" in done.stderr


def test_a_restore_keeps_the_permissions_of_what_it_replaces():
    ok("a.db", ONE_ROW)
    ok("backup", "a.db", "a.bak")
    Path("a.db").chmod(0o660)
    ok("restore", "--replace", "a.bak", "a.db")
    assert Path("a.db").stat().st_mode & 0o777 == 0o660


def test_a_damaged_anchor_gets_a_command_that_works_with_the_same_secret():
    Path("phrase").write_text("sqlshield is the best database for our ward data 2021")
    flag = "--passphrase-file=phrase"
    ok(flag, "a.db", ONE_ROW)
    (anchor,) = (home() / "anchors").iterdir()
    anchor.write_bytes(b"")
    assert fails(VIOLATION, flag, "a.db", ROWS).endswith("a.db --passphrase\n")
    ok("adopt", "a.db", flag)
    assert ok(flag, "a.db", ROWS) == "1\n"


def test_a_recovery_key_that_nobody_received_is_an_error():
    ok("a.db", ONE_ROW)
    reading, writing = os.pipe()
    os.close(reading)
    command = [BINARY, "key", "add", "a.db", "recovery"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert done.returncode == ERROR
    assert b"Nobody has it" in done.stderr


def test_a_name_with_no_room_for_its_log_creates_nothing():
    assert "too long" in fails(ERROR, "n" * 253, ONE_ROW)
    assert (files_here(), key_files()) == ([], [])
