"""Files that are moved, replaced or short of space at a bad moment."""

import resource
import shutil
from pathlib import Path

from databases import HEADER_BYTES, ONE_ROW, VIOLATION, event_kinds, fails, flip_bit, remarks, shell
from support import fill, ok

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
