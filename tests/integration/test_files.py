"""A database file as one user meets it: creating, reading, habits, and a disk that fails."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from databases import (
    ERROR,
    ONE_ROW,
    USAGE,
    VIOLATION,
    event_kinds,
    fails,
    files_here,
    home,
    key_files,
    remarks,
    shell,
)
from support import BINARY, MODES, fill, ok, reference, run
from terminal import PROMPT, terminal

MARKER = "a-value-to-look-for"


def test_creating_says_once_where_the_key_is():
    said = remarks("a.db", ONE_ROW)
    (key,) = key_files()
    assert str(key) in said and "the data is lost" in said
    assert (key.stat().st_mode & 0o777, home().stat().st_mode & 0o777) == (0o600, 0o700)
    done = run("a.db", "SELECT x FROM t")
    assert (done.stdout, done.stderr) == (b"1\n", b"")
    assert files_here() == ["a.db"]


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_keeps_its_data_and_only_some_hide_it(mode):
    flags = [f"--vme-mode={mode}", "--warm-size=128KiB"]
    work = fill(1500) + f"CREATE INDEX i ON t(body); UPDATE t SET body = '{MARKER}' WHERE id % 7 = 0;"
    query = "SELECT * FROM t ORDER BY body, id; PRAGMA integrity_check"
    ok(*flags, "a.db", work)
    assert ok(*flags, "a.db", query) == reference(":memory:", work, query).stdout.decode()
    assert (MARKER.encode() in Path("a.db").read_bytes()) == mode.endswith("i")


def test_encryption_can_be_turned_on_but_never_off():
    ok("--vme-mode=C-i", "a.db", f"CREATE TABLE t AS SELECT '{MARKER}' x")
    assert ok("a.db", "PRAGMA vme_mode", "PRAGMA vme_mode = 'CFI'").split() == ["CFi", "CFI"]
    assert MARKER.encode() not in Path("a.db").read_bytes()
    assert "encrypted" in fails(ERROR, "--vme-mode=CFi", "a.db", "SELECT 1")
    done = run("a.db", "SELECT x FROM t", "PRAGMA vme_mode = '--i'")
    assert (done.returncode, done.stdout.decode()) == (ERROR, f"{MARKER}\n")


def test_reading_changes_no_byte():
    def everything():
        files = [path for path in Path().rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    ok("a.db", fill(500))
    before = everything()
    ok("a.db", "SELECT count(*) FROM t", "CREATE TEMP TABLE u AS SELECT * FROM t", ".schema")
    ok("verify", "a.db")
    assert "readonly" in fails(ERROR, "-readonly", "a.db", "DELETE FROM t")
    assert everything() == before


@pytest.mark.parametrize("flags", [["-readonly"], []])
def test_read_only_media(flags):
    Path("media").mkdir()
    ok("media/a.db", ONE_ROW)
    subprocess.run(["chmod", "-R", "a-w", "media", home()], check=True)
    unprivileged = ["--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    done = run(
        *unprivileged, BINARY, *flags, "media/a.db", "SELECT x FROM t", "DELETE FROM t", binary="setpriv"
    )
    subprocess.run(["chmod", "-R", "u+w", "media", home()], check=True)
    assert (done.returncode, done.stdout) == (ERROR, b"1\n"), done.stderr
    assert b"readonly" in done.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["-readonly", "a.db"], "a.db does not exist"),
        (["verify", "a.db"], "a.db does not exist"),
        (["key", "add", "a.db", "file"], "a.db does not exist"),
        (["verify", ":memory:"], "needs a database file"),
        (["file:a.db?mode=ro"], "is a URI"),
        (["nonsense://x"], "bad URL"),
        (["missing/a.db"], "no such file or folder"),
        (["."], "is a folder"),
    ],
)
def test_what_is_not_created_leaves_nothing_behind(args, message):
    assert message in fails(ERROR, *args)
    assert (files_here(), key_files()) == ([], [])


def test_an_empty_file_a_link_and_a_command_s_name_become_databases():
    Path("log").touch()
    Path("link").symlink_to("real.db")
    ok("./log", ONE_ROW)
    ok("link", ONE_ROW)
    assert ok("real.db", "ATTACH 'log' AS other", "SELECT t.x + o.x FROM t, other.t o") == "2\n"
    assert Path("link").is_symlink()


def test_a_plain_sqlite_file_is_left_alone():
    reference("plain.db", ONE_ROW)
    before = Path("plain.db").read_bytes()
    assert "sqlshield import" in fails(ERROR, "plain.db", "DELETE FROM t")
    assert (Path("plain.db").read_bytes(), files_here(), key_files()) == (before, ["plain.db"], [])


def test_freed_space_is_used_again_and_vacuum_shrinks_to_near_sqlite_s_size():
    churn = ["UPDATE t SET body = upper(body)", "UPDATE t SET body = lower(body)"] * 4
    shrink = ["DELETE FROM t WHERE id % 3", "VACUUM"]
    reference("plain.db", fill(20000))
    ok("a.db", fill(20000), *churn)
    assert Path("a.db").stat().st_size < 3 * Path("plain.db").stat().st_size
    reference("plain.db", *shrink)
    assert ok("a.db", *shrink, "SELECT count(*) FROM t") == "6666\n"
    assert Path("a.db").stat().st_size <= 1.05 * Path("plain.db").stat().st_size + 65536


def test_the_log_stays_within_its_bound():
    with shell("a.db") as writer:
        writer.ask("CREATE TABLE t(x);")
        sizes = []
        for _ in range(24):
            assert writer.ask("INSERT INTO t VALUES (randomblob(500000));") == ""
            sizes += [path.stat().st_size for path in Path().glob("a.db-log")]
        assert 0 < max(sizes) <= 8 << 20
        assert writer.finish() == (0, "")
    assert files_here() == ["a.db"]


def test_what_cannot_work_says_why():
    with shell("a.db") as opened:
        assert "sqlshield backup" in opened.ask(ONE_ROW + "VACUUM INTO 'b.db';")
        assert "journal_mode is unchanged" in opened.ask("PRAGMA journal_mode = WAL;")
        assert "page_size" in opened.ask("PRAGMA page_size = 8192;")
        assert opened.ask("VACUUM; PRAGMA page_size; SELECT x FROM t;") == "4096\n1\n"
    assert "b.db" not in files_here()


def test_an_attached_database_is_read_under_its_own_key_and_anchor():
    ok("b.db", ONE_ROW)
    old = Path("b.db").read_bytes()
    ok("b.db", "UPDATE t SET x = 2")
    done = run(
        "a.db",
        "ATTACH 'b.db' AS b",
        "CREATE TABLE u AS SELECT * FROM b.t",
        "SELECT * FROM u",
        "DELETE FROM b.t",
    )
    assert (done.returncode, done.stdout, len(key_files())) == (ERROR, b"2\n", 2)
    assert b"readonly" in done.stderr
    Path("b.db").write_bytes(old)
    assert "rolled back" in fails(VIOLATION, "a.db", "ATTACH 'b.db' AS b", "SELECT * FROM b.t")


def test_a_full_disk_fails_the_transaction_and_loses_no_commit():
    with shell("a.db") as opened:
        opened.ask(ONE_ROW)
        resource.prlimit(opened.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        for size in (2 << 20, 20 << 20):  # through the log, and past it
            assert "too large" in opened.ask(f"INSERT INTO t VALUES (randomblob({size}));")
        assert opened.ask("INSERT INTO t VALUES (2);") == ""
        assert opened.finish()[0] == ERROR
    assert ok("a.db", "SELECT x FROM t; PRAGMA integrity_check") == "1\n2\nok\n"


def test_a_full_disk_at_creation_leaves_no_file_and_no_key():
    done = run("--fsize=4096", BINARY, "a.db", ONE_ROW, binary="prlimit")
    assert done.returncode == ERROR and b"a.db: the file is too large" in done.stderr
    assert (files_here(), key_files()) == ([], [])


def test_a_log_that_cannot_be_merged_is_mentioned_and_kept():
    ok("a.db", fill(2000))
    with shell("a.db") as opened:
        limit = Path("a.db").stat().st_size
        resource.prlimit(opened.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
        status, said = opened.finish("INSERT INTO t(body) VALUES (randomblob(300000));")
    assert status == 0 and "keep the two together" in said
    assert ok("a.db", "SELECT count(*) FROM t") == "2001\n"


def test_a_file_cut_short_under_the_process():
    ok("a.db", fill(2000))
    with shell("a.db") as opened:
        os.truncate("a.db", 100000)
        status, said = opened.finish("SELECT count(*), sum(length(body)) FROM t;")
    assert status == VIOLATION and said.count("cut short") == 1
    assert event_kinds("a.db") == ["truncated"]


def test_a_log_cut_short_under_the_process_loses_no_commit():
    with shell("a.db") as opened:
        opened.ask(ONE_ROW)
        os.truncate("a.db-log", 100)
        assert "cut short" in opened.finish("INSERT INTO t VALUES (2);")[1]
    assert ok("a.db", "SELECT x FROM t") == "1\n"


def test_a_reader_that_leaves_does_not_keep_the_database_from_closing():
    sql = ["PRAGMA synchronous = NORMAL", ONE_ROW, "SELECT * FROM generate_series(1, 1000000)"]
    with subprocess.Popen([BINARY, "a.db", *sql], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
    assert (process.returncode, files_here()) == (-signal.SIGPIPE, ["a.db"])
    assert ok("a.db", "SELECT x FROM t") == "1\n"


def test_mv_works():
    ok("a.db", ONE_ROW)
    Path("elsewhere").mkdir()
    shutil.move("a.db", "elsewhere/b.db")
    done = run("elsewhere/b.db", "UPDATE t SET x = 2 RETURNING x")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"2\n", b"")


def test_rm_and_create_again_works_and_is_logged():
    ok("a.db", ONE_ROW)
    os.remove("a.db")
    assert "moved or deleted" in remarks("a.db", ONE_ROW)
    assert (event_kinds("a.db"), len(key_files())) == (["replaced"], 2)


def test_a_key_flag_needs_a_file():
    assert "takes no key" in fails(USAGE, "--key-file", "k", ":memory:")


@pytest.mark.parametrize(
    ("args", "claims"),
    [
        ([], ["the file is encrypted", "anchor and key are in", "not whoever controls that folder"]),
        (["--vme-mode=CFi", "--key-file=k"], ["NOT encrypted", "Its anchor is in"]),
    ],
)
def test_the_banner_says_what_protects_a_file(args, claims):
    with terminal(*args, "a.db") as opened:
        banner = opened.read_until(PROMPT)
        assert [claim for claim in [*claims, str(home())] if claim not in banner] == []
        assert opened.leave() == 0
