"""`sqlshield export`: a database for someone else, encrypted or plain."""

import json
import shlex
import stat
from pathlib import Path

import pytest
from databases import (
    ERROR,
    ONE_ROW,
    REFUSED,
    USAGE,
    VIOLATION,
    event_kinds,
    fails,
    files_here,
    flip_bit,
    key_files,
    other_home,
    remarks,
    shell,
)
from everything import EVERYTHING, assert_holds_everything
from support import BINARY, fill, ok, reference, run

NEW = ("--new-passphrase-file", "phrase")
OPEN = ("--passphrase-file", "phrase")


@pytest.fixture(autouse=True)
def _phrase():
    Path("phrase").write_text("correct horse battery\n")


def read_plain(query, name="out.db"):
    done = reference(name, query)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def test_a_plain_export_is_lossless_private_and_called_unprotected():
    ok("a.db", EVERYTHING)
    before = Path("a.db").read_bytes()
    assert "It is unprotected" in remarks("export", "a.db", "out.db", "--plain")
    assert Path("a.db").read_bytes() == before
    assert stat.S_IMODE(Path("out.db").stat().st_mode) == 0o600
    assert_holds_everything(read_plain)
    assert files_here() == ["a.db", "out.db", "phrase"]


def test_the_recipient_runs_the_printed_command_and_has_everything():
    ok("a.db", EVERYTHING)
    keys = key_files()
    told = remarks("export", "a.db", "for you.db", *NEW)
    assert key_files() == keys
    step = shlex.split(told.splitlines()[1].split(": sqlshield ")[1])
    assert step == ["adopt", "--passphrase", "for you.db"]
    ok("adopt", *OPEN, "for you.db", env=other_home())
    assert_holds_everything(lambda query: ok(*OPEN, "for you.db", query, env=other_home()))
    ok(*OPEN, "for you.db", "DELETE FROM gaps", env=other_home())
    assert (ok("a.db", "SELECT count(*) FROM gaps"), event_kinds("a.db")) == ("2\n", [])


def test_nothing_of_the_source_opens_it():
    ok("--vme-mode=CFi", "a.db", "CREATE TABLE t AS SELECT 'a private matter' AS x")
    Path("spare").write_text(ok("key", "add", "a.db", "recovery"))
    ok("export", "a.db", "out.db", *NEW)
    assert b"private" not in Path("out.db").read_bytes()
    slots = json.loads(ok("key", "list", "out.db", "--json", *OPEN))
    assert [slot["kind"] for slot in slots] == ["passphrase"]
    fails(REFUSED, "out.db", "SELECT 1")
    fails(REFUSED, "--recovery-key-file", "spare", "out.db", "SELECT 1")
    fails(REFUSED, *OPEN, "a.db", "SELECT 1")
    ok(*OPEN, "out.db", "DELETE FROM t")
    assert ok("a.db", "SELECT x FROM t") == "a private matter\n"


def test_what_was_deleted_stays_behind():
    ok(
        "a.db",
        "CREATE TABLE t(x UNIQUE); INSERT INTO t VALUES ('kept'), ('zqdeleted');"
        "CREATE TABLE zqdropped AS SELECT 'zqdeleted' || value FROM generate_series(1, 5000);"
        "CREATE VIRTUAL TABLE f5 USING fts5(x); INSERT INTO f5 SELECT x FROM t;"
        "CREATE VIRTUAL TABLE f4 USING fts4(x); INSERT INTO f4 SELECT x FROM t;"
        "CREATE VIRTUAL TABLE box USING rtree_i32(id, low, high);"
        "INSERT INTO box VALUES (1, 0, 0), (2, 0x7a716465, 0x7a716465);"
        "DROP TABLE zqdropped; DELETE FROM box WHERE id = 2;",
        *(f"DELETE FROM {table} WHERE x != 'kept'" for table in ["t", "f4", "f5"]),
    )
    ok("export", "a.db", "out.db", "--plain")
    assert b"zqd" not in Path("out.db").read_bytes()
    ok("export", "a.db", "sealed.db", *NEW)
    query = "PRAGMA freelist_count; PRAGMA page_count; SELECT * FROM f5('kept'), f4, box"
    assert ok(*OPEN, "sealed.db", query) == read_plain(query) == "0\n17\nkept|kept|1|0|0\n"


@pytest.mark.parametrize("options", ["", ", content = ''", ", content = c", ", content = '', columnsize = 0"])
def test_words_that_secure_delete_left_as_keys_stay_behind(options):
    delete = "INSERT INTO f(f, rowid, x) SELECT 'delete', rowid, x FROM c" if options else "DELETE FROM f"
    ok(
        "a.db",
        "CREATE TABLE c AS SELECT format('zqd%05d', value) AS x FROM generate_series(1, 3000);"
        "INSERT INTO c VALUES ('aa zz'), ('bb'), ('cc');"
        f"CREATE VIRTUAL TABLE f USING fts5(x{options}); INSERT INTO f(f, rank) VALUES ('secure-delete', 1);"
        "INSERT INTO f(rowid, x) SELECT rowid, x FROM c; INSERT INTO f(f) VALUES ('optimize');"
        f"{delete} WHERE x LIKE '%zqd%'; DELETE FROM c WHERE x LIKE '%zqd%'",
    )
    keys = "SELECT count(*) > 0 FROM f_idx WHERE instr(term, CAST('zqd' AS BLOB))"
    assert ok("a.db", keys) == "1\n"
    ok("export", "a.db", "out.db", "--plain")
    assert b"zqd" not in Path("out.db").read_bytes()
    query = "SELECT count(*) FROM f('aa'); SELECT count(*) FROM f('filler'); SELECT rank FROM f('zz')"
    assert read_plain(query + "; PRAGMA integrity_check") == ok("a.db", query) + "ok\n"


def test_an_index_that_deletes_by_rowid_keeps_its_rows():
    ok(
        "a.db",
        'CREATE VIRTUAL TABLE f USING fts5(a UNINDEXED, "b\'""", content = \'\', contentless_delete = 1);'
        "INSERT INTO f VALUES (1, 'kept'), (2, 'zqdeleted'); DELETE FROM f WHERE rowid = 2",
    )
    ok("export", "a.db", "out.db", "--plain")
    assert b"zqd" not in Path("out.db").read_bytes()
    assert read_plain("SELECT rowid FROM f; SELECT rowid FROM f('kept OR filler')") == "1\n1\n"


@pytest.mark.parametrize(
    "command", [("export", "a.db", "out.db", "--replace", *NEW), ("a.db", ".backup out.db")]
)
def test_a_copy_that_fits_only_in_its_log_replaces_nothing(command):
    ok("a.db", fill(200))
    ok("a.db", ".backup whole.db")
    reference("out.db", "CREATE TABLE precious(x)")
    limit = Path("whole.db").stat().st_size - 4096
    done = run(f"--fsize={limit}", BINARY, *command, binary="prlimit")
    assert done.returncode == ERROR and b"cannot write all of" in done.stderr
    assert read_plain("SELECT name FROM sqlite_schema") == "precious\n"
    assert (files_here(), len(key_files())) == (["a.db", "out.db", "phrase", "whole.db"], 2)


@pytest.mark.parametrize("command", [("export", "--plain"), ("export", *NEW), ("backup",)])
def test_no_copy_takes_the_place_of_the_key(command):
    ok("--key-file", "key", "a.db", ONE_ROW)
    assert "holds the secret" in fails(ERROR, *command, "a.db", "./key", "--replace", "--key-file", "key")
    assert ok("--key-file", "key", "a.db", "SELECT x FROM t") == "1\n"


def test_a_database_of_many_replies_and_an_empty_one():
    ok("a.db", fill(30000))
    ok("export", "a.db", "out.db", "--plain")
    assert read_plain("SELECT count(*), sum(length(body)) FROM t") == "30000|15180000\n"
    ok("empty.db", "SELECT 1")
    ok("export", "empty.db", "out.db", "--plain", "--replace")
    assert read_plain("SELECT count(*) FROM sqlite_schema; PRAGMA integrity_check") == "0\nok\n"


@pytest.mark.parametrize(("pragma", "value"), [("encoding", "UTF-16be"), ("auto_vacuum", "1")])
def test_settings_of_the_file_are_kept(pragma, value):
    ok(
        "a.db",
        f"PRAGMA {pragma} = '{value}'; CREATE VIRTUAL TABLE é USING fts5(x); INSERT INTO é VALUES ('ü')",
    )
    ok("export", "a.db", "out.db", "--plain")
    ok("export", "a.db", "sealed.db", *NEW)
    query = f"PRAGMA {pragma}; SELECT x FROM é('ü')"
    assert read_plain(query) == ok(*OPEN, "sealed.db", query) == f"{value}\nü\n"


def test_it_holds_only_what_is_committed_and_waits_for_no_writer():
    ok("a.db", ONE_ROW)
    with shell("a.db") as writer:
        writer.ask("INSERT INTO t VALUES (2); BEGIN; INSERT INTO t VALUES (3);")
        ok("export", "a.db", "out.db", "--plain")
    assert read_plain("SELECT x FROM t") == "1\n2\n"


@pytest.mark.parametrize("form", [("--plain",), NEW])
def test_it_overwrites_only_when_told_and_never_the_source(form):
    ok("a.db", ONE_ROW)
    Path("link").symlink_to("a.db")
    Path("out.db").write_text("precious")
    assert "--replace" in fails(ERROR, "export", "a.db", "out.db", *form)
    assert Path("out.db").read_text() == "precious"
    assert "the same file" in fails(ERROR, "export", "a.db", "link", "--replace", *form)
    assert "its log" in fails(ERROR, "export", "a.db", "a.db-log", *form)
    assert ok("a.db", "SELECT x FROM t") == "1\n"
    ok("export", "a.db", "out.db", "--replace", *form)
    assert files_here() == ["a.db", "link", "out.db", "phrase"]


def test_a_replaced_file_lends_a_plain_one_neither_its_mode_nor_its_journal():
    ok("a.db", ONE_ROW)
    Path("out.db").write_text("old")
    Path("out.db").chmod(0o644)
    Path("out.db-wal").write_text("old")
    assert "out.db-wal" in fails(ERROR, "export", "a.db", "out.db", "--plain", "--replace")
    Path("out.db-wal").unlink()
    ok("export", "a.db", "out.db", "--plain", "--replace")
    assert stat.S_IMODE(Path("out.db").stat().st_mode) == 0o600


@pytest.mark.parametrize("form", [("--plain",), NEW])
def test_a_damaged_source_leaves_no_file(form):
    ok("a.db", fill(2000))
    flip_bit("a.db", Path("a.db").stat().st_size // 2)
    fails(VIOLATION, "export", "a.db", "out.db", *form)
    assert files_here() == ["a.db", "phrase"]


def test_refusals_name_the_fix():
    ok("a.db", ONE_ROW)
    assert "--new-passphrase-file" in fails(REFUSED, "export", "a.db", "out.db")
    assert "has no passphrase" in fails(USAGE, "export", "a.db", "out.db", "--plain", *NEW)
    assert ".dump" in fails(USAGE, "export", "--plain", "--", "a.db", "-")
    assert "does not exist" in fails(ERROR, "export", "none.db", "out.db", "--plain")
    assert files_here() == ["a.db", "phrase"]


@pytest.mark.parametrize("command", [["export", "a.db", "e.db"], ["key", "add", "a.db", "passphrase"]])
def test_the_flag_for_a_new_passphrase_is_named_when_the_other_is_refused(command):
    ok("a.db", "CREATE TABLE t(x)")
    Path("pp").write_text("sesame")
    assert "--new-passphrase-file" in fails(REFUSED, *command, "--passphrase-file=pp")
