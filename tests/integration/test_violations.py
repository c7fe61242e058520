"""Tampering, old copies and forks; `verify`, `adopt` and the violation log."""

import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import termios
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from databases import (
    ERROR,
    HEADER_BYTES,
    ONE_ROW,
    USAGE,
    VIOLATION,
    event_kinds,
    events,
    fails,
    flip_bit,
    home,
    remarks,
    shell,
    started,
)
from support import BINARY, fill, ok, reference, run
from terminal import PATIENCE, Terminal, terminal

QUERY = "SELECT x FROM t"


def roll_back(name):
    ok(name, ONE_ROW)
    old = Path(name).read_bytes()
    ok(name, "UPDATE t SET x = 2")
    Path(name).write_bytes(old)


def follow_the_advice(message):
    """Runs the command with which a message ends."""
    return remarks(*shlex.split(message.rsplit(": sqlshield ", 1)[1]))


def test_an_old_copy_is_refused_logged_and_can_be_adopted():
    name = "Bob's sales.db"
    roll_back(name)
    said = fails(VIOLATION, name, QUERY)
    assert "rolled back" in fails(VIOLATION, "verify", name)
    (entry,) = events(name)
    assert (entry["kind"], entry["database"], entry["count"]) == ("rolled back", str(Path(name).resolve()), 2)
    assert entry["commit_found"] < entry["commit_expected"]
    done = run(name, ".violations")
    assert done.returncode == VIOLATION and b"rolled back" in done.stdout
    assert "new id" in follow_the_advice(said)
    done = run(name, QUERY, "SELECT kind FROM sqlshield_violations")
    assert (done.stdout, done.stderr) == (b"1\nrolled back\ndeliberate restore\n", b"")
    assert ok(name, ".violations") == ok("log", name)


def test_of_two_copies_the_one_left_behind_is_refused_until_it_is_adopted():
    ok("a.db", ONE_ROW)
    shutil.copy("a.db", "b.db")
    ok("b.db", "UPDATE t SET x = 2")
    said = fails(VIOLATION, "a.db", QUERY)
    assert "copy" in said
    follow_the_advice(said)
    assert [ok(name, "UPDATE t SET x = x * 10 RETURNING x") for name in ("a.db", "b.db")] == ["10\n", "20\n"]


def test_of_two_live_copies_only_one_commits():
    ok("a.db", ONE_ROW)
    shutil.copy("a.db", "b.db")
    with shell("a.db") as loser:
        loser.ask("BEGIN; UPDATE t SET x = 2;")
        ok("b.db", "UPDATE t SET x = 3")
        status, said = loser.finish("COMMIT;")
    assert status == VIOLATION and said.count("forked") == 1
    assert (ok("b.db", QUERY), event_kinds("a.db")) == ("3\n", ["forked"])


def test_a_normal_commit_that_loses_at_the_anchor_sets_the_exit_status():
    ok("a.db", ONE_ROW)
    shutil.copy("a.db", "b.db")
    with shell("a.db") as loser:
        loser.ask("PRAGMA synchronous = NORMAL; BEGIN; UPDATE t SET x = 2;")
        ok("b.db", "UPDATE t SET x = 3")
        status, said = loser.finish("COMMIT;")
    assert status == VIOLATION and said.count("forked") == 1


@pytest.mark.parametrize("anchor", ["missing", "stale"])
def test_a_database_without_its_anchor_gets_the_command_that_adopts_it(anchor):
    ok("a.db", ONE_ROW)
    shutil.copytree(home() / "anchors", "earlier")
    ok("a.db", "UPDATE t SET x = 2")
    shutil.rmtree(home() / "anchors")
    if anchor == "stale":
        shutil.move("earlier", home() / "anchors")
    before = Path("a.db").read_bytes()
    said = fails(VIOLATION, "a.db", "DELETE FROM t")
    assert Path("a.db").read_bytes() == before
    follow_the_advice(said)
    assert ok("a.db", QUERY) == "2\n"


def test_another_database_at_the_path_is_mentioned_once():
    ok("a.db", ONE_ROW)
    ok("b.db", ONE_ROW)
    os.replace("b.db", "a.db")
    assert "another database" in remarks("a.db", QUERY)
    assert remarks("a.db", QUERY) == ""
    assert event_kinds("a.db") == ["replaced"]


def test_an_emptied_or_foreign_file_at_a_known_path_is_a_violation():
    ok("a.db", ONE_ROW)
    os.truncate("a.db", 0)
    assert "is empty" in fails(VIOLATION, "a.db", QUERY)
    reference("a.db", ONE_ROW)
    said = fails(VIOLATION, "a.db", QUERY)
    assert "plain SQLite file" in said and "move the file away or delete it" in said
    assert event_kinds("a.db") == ["truncated", "replaced"]
    os.remove("a.db")
    assert ok("a.db", ONE_ROW, QUERY) == "1\n"


def test_verify_names_exactly_the_damaged_pages():
    """The pages of an unencrypted file can be found by what they hold."""
    names = ["whole", "zebra", "aardvark"]
    tables = [f"CREATE TABLE {name}(x); INSERT INTO {name} VALUES ('secret of {name}')" for name in names]
    roots = "SELECT json_group_object(name, rootpage) FROM sqlite_schema"
    pages = json.loads(ok("--vme-mode=CFi", "a.db", *tables, fill(300), "VACUUM", roots))
    assert ok("verify", "a.db").startswith("ok: ")
    for name in ("aardvark", "zebra"):
        flip_bit("a.db", Path("a.db").read_bytes().index(f"secret of {name}".encode()))
    done = run("verify", "a.db")
    assert done.returncode == VIOLATION
    assert done.stdout.decode().splitlines() == [
        f"damaged: page {pages[name]} of {name}" for name in names[1:]
    ]
    done = run("a.db", "SELECT * FROM whole", "SELECT * FROM zebra")
    assert (done.returncode, done.stdout) == (VIOLATION, b"secret of whole\n")
    logged = events("a.db")
    assert {(entry["kind"], entry["first_page"]) for entry in logged} == {
        ("modified", pages[name]) for name in names[1:]
    }
    assert not any(name in str(logged) for name in ["secret", *names])


def test_damaged_headers_are_not_a_wrong_key():
    ok("a.db", ONE_ROW)
    for header in (0, HEADER_BYTES):
        flip_bit("a.db", header + 100)
    assert "headers are damaged" in fails(VIOLATION, "a.db", QUERY)


def test_verify_shows_progress_on_a_terminal():
    ok("a.db", ONE_ROW)
    with terminal("verify", "a.db") as opened:
        assert "Verifying: 100%" in opened.read_until("ok: ")
        assert opened.process.wait(PATIENCE) == 0


def test_ctrl_c_stops_verify():
    def handles_ctrl_c(pid):
        caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text()).group(1)
        return int(caught, 16) >> (signal.SIGINT - 1) & 1

    ok("a.db", "CREATE TABLE t AS SELECT zeroblob(1000000) FROM generate_series(1, 40)")
    ours, theirs = pty.openpty()
    termios.tcflow(theirs, termios.TCOOFF)  # so that it cannot get past its first line of progress
    with subprocess.Popen([BINARY, "verify", "a.db"], stdout=subprocess.PIPE, stderr=theirs) as process:
        while process.poll() is None and not handles_ctrl_c(process.pid):
            os.sched_yield()
        process.send_signal(signal.SIGINT)
        termios.tcflow(theirs, termios.TCOON)
        Terminal(ours, process).read_until("interrupted")
        assert (process.wait(PATIENCE), process.stdout.read()) == (ERROR, b"")
    os.close(ours)
    os.close(theirs)


def test_the_log_needs_neither_key_nor_file_and_reports_a_broken_chain():
    roll_back("a.db")
    fails(VIOLATION, "a.db", QUERY)
    os.remove("a.db")
    shutil.rmtree(home() / "keys")
    assert "rolled back" in ok("log", "a.db")
    for log in home().rglob("*.log"):
        log.write_bytes(log.read_bytes().replace(b"a.db", b"b.db"))
    done = run("log", "a.db")
    assert done.returncode == VIOLATION and b"chain" in done.stderr


def test_a_flood_neither_grows_the_log_nor_pushes_out_the_first_event():
    def bytes_in_the_home():
        return sum(path.stat().st_size for path in home().rglob("*") if path.is_file())

    ok("--key-file=b.key", "b.db", ONE_ROW)
    os.truncate("b.db", 20000)
    fails(VIOLATION, "--key-file=b.key", "b.db", QUERY)
    with shell("a.db") as flood:
        flood.ask("ATTACH 'b.db' AS b;\n" * 10)
        size = bytes_in_the_home()
        flood.ask("ATTACH 'b.db' AS b;\n" * 200)
    assert bytes_in_the_home() < size + 100
    assert [(entry["kind"], entry["count"]) for entry in events("b.db")] == [
        ("truncated", 1),
        ("failed authentication", 210),
    ]


def test_follow_shows_entries_as_they_come_and_paths_stay_text():
    name = 'a\n"\x1b[2J.db'
    ok(name, ONE_ROW)
    ok("adopt", name)
    with started("log", name, "--follow", "--json") as follower:
        assert json.loads(follower.read_until("\n"))["database"] == str(Path(name).resolve())
        os.truncate(name, 0)
        fails(VIOLATION, name, QUERY)
        assert json.loads(follower.read_until("\n"))["kind"] == "truncated"
    assert ok("log", name).count('a\\x0a"\\x1b[2J.db') == 2


def test_since_takes_times_as_people_type_them():
    ok("a.db", ONE_ROW)
    ok("adopt", "a.db")
    (entry,) = events("a.db")
    then = datetime.fromisoformat(entry["time"].replace("Z", "+00:00"))
    east = then.astimezone(timezone(timedelta(hours=9)))
    earlier = [entry["time"], east.isoformat(), f"{east:%F}", f"{east:%F %H:%M}", f"{then:%F %T} UTC"]
    earlier += ["yesterday", "2h", "7d", "1h30m", "1.5 hours ago", "99999999999 weeks"]
    later = [
        (then + timedelta(milliseconds=1)).isoformat(),
        f"{east:%FT%T}Z",
        f"{east + timedelta(minutes=1):%F %R}",
        "0s",
    ]
    shown = [text for text in earlier + later if events("a.db", "--since", text, env={"TZ": "JST-9"})]
    assert shown == earlier
    for text in ["", "soon", "7", "-2h", "3M", "2026-02-30", "2026-01-31 25:00", "31/01/2026", "2026-01-31x"]:
        assert "--since takes" in fails(USAGE, "log", "a.db", "--since", text)
