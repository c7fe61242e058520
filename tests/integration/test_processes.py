"""Several processes on one file, and processes that die."""

import os
from contextlib import ExitStack
from pathlib import Path

from databases import ONE_ROW, VIOLATION, fails, files_here, key_files, shell, started
from support import fill, ok


def test_an_idle_shell_blocks_nobody_and_sees_what_others_commit():
    with shell("a.db") as idle:
        assert idle.ask(ONE_ROW + "SELECT x FROM t;") == "1\n"
        ok("a.db", ".timeout 0", "INSERT INTO t VALUES (2)", "VACUUM")
        assert idle.ask("INSERT INTO t VALUES (3); SELECT sum(x) FROM t;") == "6\n"


def test_readers_keep_their_snapshots_and_never_wait():
    ok("a.db", fill(3000))
    total = "SELECT count(*), sum(length(body)) FROM t;"
    with shell("a.db") as writer, shell("a.db") as early, shell("-readonly", "a.db") as late:
        assert early.ask("BEGIN; SELECT id FROM t LIMIT 1;") == "1\n"
        assert writer.ask(".timeout 0\nBEGIN; DELETE FROM t WHERE id > 10;") == ""
        assert late.ask(f".timeout 0\n{total}") == "3000|1518000\n"
        assert writer.ask("COMMIT; VACUUM; UPDATE t SET body = randomblob(100000); VACUUM;") == ""
        assert late.ask(total) == "10|1000000\n"
        assert early.ask(total) == "3000|1518000\n"
        assert "BEGIN IMMEDIATE" in early.ask("DELETE FROM t;")
        assert early.ask(f"ROLLBACK; {total}") == "10|1000000\n"


def test_a_writer_waits_its_turn_and_then_names_the_holder():
    with shell("a.db") as holder, shell("a.db") as waiter:
        holder.ask(ONE_ROW + "BEGIN IMMEDIATE;")
        assert waiter.ask("PRAGMA busy_timeout;\n.timeout 20\nPRAGMA busy_timeout;") == "5000\n20\n"
        assert f"process {holder.process.pid} " in waiter.ask("UPDATE t SET x = 0;")
        waiter.ask(".timeout 60000")
        waiter.send("UPDATE t SET x = x * 10;")
        assert holder.ask("UPDATE t SET x = x + 1; COMMIT;") == ""
        assert waiter.ask("SELECT x FROM t;") == "20\n"


def test_processes_that_race_to_create_and_write_lose_nothing():
    work = ["CREATE TABLE IF NOT EXISTS t(x)", *["INSERT INTO t SELECT count(*) FROM t"] * 15]
    with ExitStack() as stack:
        racers = [stack.enter_context(started("a.db", ".timeout 60000", *work)) for _ in range(4)]
        outcomes = [racer.finish() for racer in racers]
    assert [status for status, _ in outcomes] == [0] * 4, outcomes
    assert sum("Created" in said for _, said in outcomes) == len(key_files()) == 1
    assert ok("a.db", "SELECT count(DISTINCT x) FROM t") == "60\n"
    assert files_here() == ["a.db"]


def test_kill_loses_no_acknowledged_commit_and_keeps_no_half_of_one():
    step = (
        "BEGIN; INSERT INTO t VALUES (randomblob(9000)); UPDATE n SET x = x + 1; COMMIT; SELECT x FROM n;\n"
    )
    Path("work.sql").write_text(step * 5000)
    ok("a.db", "CREATE TABLE t(x); CREATE TABLE n AS SELECT 0 x")
    for target in (20, 150):
        with started("a.db", ".read work.sql") as writer:
            writer.read_until(f"\n{target}\n")
            writer.kill()
            acknowledged = max([target, *map(int, (writer.unread + writer.process.stdout.read()).split())])
        rows, counter, check = ok(
            "a.db", "SELECT count(*) FROM t; SELECT x FROM n; PRAGMA integrity_check"
        ).split()
        assert (rows, check) == (counter, "ok") and int(rows) >= acknowledged


def test_normal_commits_become_durable_while_the_shell_idles():
    with shell("a.db") as hasty, shell("a.db") as other:
        assert (
            hasty.ask(f"PRAGMA synchronous; PRAGMA synchronous = NORMAL; {ONE_ROW} PRAGMA synchronous;")
            == "2\n1\n"
        )
        # The write lock is given up only once they are anchored.
        assert other.ask(".timeout 60000\nBEGIN IMMEDIATE; ROLLBACK;") == ""
        hasty.kill()
        assert other.ask("SELECT x FROM t;") == "1\n"


def test_a_log_that_a_crash_left_is_part_of_the_database():
    with shell("a.db") as writer:
        writer.ask(ONE_ROW)
        writer.kill()
    log = Path("a.db-log").read_bytes()
    os.truncate("a.db-log", 4096)
    assert "sqlshield adopt" in fails(VIOLATION, "a.db", "SELECT x FROM t")
    Path("a.db-log").write_bytes(log)
    assert ok("a.db", "UPDATE t SET x = x + 1 RETURNING x") == "2\n"
    assert files_here() == ["a.db"]


def test_a_log_without_its_database_does_not_haunt_a_new_one():
    with shell("a.db") as writer:
        writer.ask(ONE_ROW)
        writer.kill()
    os.remove("a.db")
    assert ok("a.db", ONE_ROW, "SELECT count(*) FROM t") == "1\n"
    assert files_here() == ["a.db", "a.db-log.1"]
