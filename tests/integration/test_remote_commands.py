"""The shell and the commands, given a URL. Most share one server, whose database each test starts by emptying."""

import gzip
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from databases import ERROR, ONE_ROW, REFUSED, fails, files_here, other_home, remarks, shell
from everything import EVERYTHING, assert_holds_everything
from serving import Server
from support import fill, ok, reference, run
from terminal import PROMPT, terminal

FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n;"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    env = {"SQLSHIELD_HOME": str(folder / "home")}
    with Server(folder / "a.db", "--max-message", "32KiB", env=env) as server:
        key = ok("user", "identity", folder / "reader.key", env=env).strip()
        ok("user", "add", server.url, "rita", "--role", "reader", "--key", key, env=env)
        ok(":memory:", f".save {folder}/empty.db", env=env)
        yield server, folder


@pytest.fixture
def url(shared, scratch_folder, monkeypatch):
    server, folder = shared
    monkeypatch.setenv("SQLSHIELD_HOME", str(folder / "home"))
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    ok(server.url, f".restore {folder}/empty.db")
    return server.url


@pytest.fixture
def reader(shared):
    return ["--identity", shared[1] / "reader.key"]


def test_dot_commands_print_what_they_do_for_a_file(url, reader):
    script = """.tables\n.indexes\n.schema\n.fullschema\n.sha3sum --schema\n.dump\n.eqp on\n.mode box
.parameter set :n 4\n.parameter list\n.timeout 100\nSELECT * FROM counted WHERE n = :n;\n.show\n"""
    for target in (url, "local.db"):
        ok(target, EVERYTHING)
    expected = ok("local.db", stdin=script)
    assert ok(url, stdin=script) == ok(url, *reader, stdin=script) == expected.replace("local.db", url)
    assert ok(url, ".databases") == f"main: {url} r/w\n"
    assert ok(url, *reader, ".databases") == f"main: {url} r/o\n"
    assert "warm_hits" in ok(url, *reader, ".stats")
    assert "sqlshield_violations" in remarks(url, ".violations")


def test_only_an_owner_tunes_the_vme_and_open_does_not(url, reader):
    assert "owner" in run(url, *reader, ".vme C-I").stderr.decode()
    assert ok("--vme-mode=C-I", ":memory:", f".open {url}", "PRAGMA vme_mode") == "CFI\n"
    assert ok(url, ".vme C-I", "PRAGMA vme_mode", ".vme purge", ".vme CFI") == "C-I\n"


def test_open_takes_login_flags(url, reader):
    who = "SELECT role FROM sqlshield_sessions WHERE is_own"
    assert (
        ok(":memory:", f".open --identity {reader[1]} {url}", who, f".open {url}", who) == "reader\nowner\n"
    )
    assert "not on a server" in fails(ERROR, url, ".open --user rita new.db")
    assert files_here() == []


def test_a_session_names_no_file(url):
    ok("other.db", ONE_ROW)
    fails(ERROR, url, f"ATTACH '{Path.cwd()}/other.db' AS other")
    fails(ERROR, url, f"VACUUM INTO '{Path.cwd()}/copy.db'")
    assert files_here() == ["other.db"]


def test_every_format_is_imported_in_messages_that_fit(url, reader):
    rows = range(3000)
    Path("c.csv").write_text("id,body\n" + "".join(f"{i},{'x' * 100}\n" for i in rows))
    Path("j.jsonl").write_text("".join(json.dumps({"id": i, "body": "x" * 100}) + "\n" for i in rows))
    Path("d.sql").write_text(ok(":memory:", fill(len(rows), 100), ".dump"))
    assert reference("plain.db", EVERYTHING).returncode == 0
    Path("plain.db.gz").write_bytes(gzip.compress(Path("plain.db").read_bytes()))
    files = ["c.csv", "j.jsonl", "d.sql", "plain.db.gz"]

    assert "Nothing was imported" in fails(ERROR, "import", url, *reader, *files)
    assert "dry run" in remarks("import", url, "--dry-run", *files)
    assert ok(url, ".tables") == ""
    ok("import", url, *files)
    ok("import", url, "c.csv", "--append")
    ok(url, ".import --csv c.csv dot")
    counts = ok(url, *(f"SELECT count(*) FROM {table}" for table in ("c", "j", "t", "dot")))
    assert counts.split() == ["6000", "3000", "3000", "3000"]
    assert ok(url, *reader, ".import --csv --schema temp c.csv mine", "SELECT count(*) FROM mine") == "3000\n"
    ok(url, "DROP TABLE t")
    assert_holds_everything(lambda sql: ok(url, sql))


def test_wide_rows_fit_and_one_that_cannot_undoes_the_import(url):
    Path("wide.csv").write_text("body\n" + f"{'x' * 20000}\n" * 40)
    ok("import", url, "wide.csv")
    Path("big.csv").write_text(f"body\nsmall\n{'x' * 40000}\n")
    assert "limit on messages" in fails(ERROR, "import", url, "big.csv")
    assert ok(url, ".tables", "SELECT count(*) FROM wide") == "wide\n40\n"


def test_a_reader_exports_everything_but_what_was_deleted(url, reader):
    ok(url, EVERYTHING, """INSERT INTO "f ""5" VALUES ('regretted'); DELETE FROM "f ""5" WHERE rowid > 7""")
    Path("phrase").write_text("for the recipient\n")
    ok("export", url, *reader, "--plain", "plain.db")
    ok("export", url, *reader, "--new-passphrase-file", "phrase", "gift.db")
    assert files_here() == ["gift.db", "phrase", "plain.db"]
    assert b"regretted" not in Path("plain.db").read_bytes()
    assert b"a dog" not in Path("gift.db").read_bytes()
    with closing(sqlite3.connect("plain.db")) as plain:
        assert plain.execute("SELECT rowid FROM gaps").fetchall() == [(5,), (90,)]
    gift = ["--passphrase-file", "phrase", "gift.db"]
    ok("adopt", *gift, env=other_home())
    assert_holds_everything(lambda sql: ok(*gift, sql, env=other_home()))
    assert "no users" in remarks("user", "list", *gift, env=other_home())


def test_backup_and_restore_in_the_shell(url, reader):
    ok(url, EVERYTHING)
    ok("old.db", ONE_ROW)
    assert "Created new.db" in remarks(url, *reader, ".backup new.db", ".save old.db")
    assert files_here() == ["new.db", "old.db"]
    for copy in files_here():
        assert_holds_everything(lambda sql, copy=copy: ok(copy, sql))
    assert "transaction is open" in fails(ERROR, url, "BEGIN", ".backup no.db")
    assert "may only read" in fails(ERROR, url, *reader, ".restore new.db")

    assert reference("plain.db", ONE_ROW).returncode == 0
    restored = ok(url, "PRAGMA foreign_keys = ON", ".restore plain.db", ".tables", "PRAGMA foreign_keys")
    assert restored == "t\n1\n"
    Path("cut.db").write_bytes(Path("plain.db").read_bytes()[:4096] + b"\xff" * 4096)
    fails(ERROR, url, ".restore cut.db")
    assert ok(url, "SELECT x FROM t", "PRAGMA user_version", ".restore new.db") == "1\n0\n"
    assert_holds_everything(lambda sql: ok(url, sql))


def test_saving_over_a_cp_of_the_served_file_does_not_fork_it(url, shared):
    ok(url, ONE_ROW)
    ok("key", "rotate", url)  # which leaves nothing in the log
    Path("cp.db").write_bytes((shared[1] / "a.db").read_bytes())
    ok(url, ".backup cp.db", "INSERT INTO t VALUES (2)")
    assert ok("cp.db", "SELECT sum(x) FROM t") + ok(url, "SELECT sum(x) FROM t") == "1\n3\n"


def test_an_owner_verifies_backs_up_and_manages_keys(url, reader):
    ok(url, fill(500))
    assert ok("verify", url).startswith("ok: ")
    ok("key", "add", url, "file", "spare.key", "--label", "spare")
    (spare,) = (key for key in json.loads(ok("key", "list", url, "--json")) if key["label"] == "spare")
    assert f"Backed up {url} at commit" in remarks("backup", url, "a.bak")
    ok("key", "remove", url, spare["number"])
    assert "spare" not in ok("key", "list", url)
    ok("restore", "--key-file", "spare.key", "a.bak", "b.db", env=other_home())
    assert ok("--key-file", "spare.key", "b.db", ".sha3sum", env=other_home()) == ok(url, ".sha3sum")
    for command in [("verify", url), ("backup", url, "no.bak"), ("key", "list", url)]:
        assert "owner" in fails(REFUSED, *command, *reader)
    for command in [("adopt", url), ("restore", "a.bak", url), ("backup", "b.db", url), ("log", url)]:
        assert "is a URL" in fails(ERROR, *command)
    assert not os.path.exists("no.bak")


def test_the_prompt_says_what_is_in_force_completes_and_cancels(url, shared):
    ok(url, "CREATE TABLE patients(x)")
    with terminal(url) as screen:
        banner = screen.read_until(PROMPT)
        assert shared[0].fingerprint in banner and "not attested" in banner and f"(owner) on {url}." in banner
        screen.type("SELECT count(*) AS counted FROM pati\t;\r")
        assert "rror" not in screen.read_until("│ counted")
        screen.read_until(PROMPT)
        screen.type(FOREVER + "\r")
        screen.interrupt()
        screen.read_until("interrupted")
        screen.read_until(PROMPT)
        assert "42" in screen.enter("SELECT 6 * 7;")


def test_a_lost_server_ends_a_script_but_not_the_prompt():
    with Server("a.db") as server, shell(server.url) as script, terminal("a.db") as screen:
        assert "on the server of a.db" in screen.read_until(PROMPT)
        server.kill()
        status, said = script.finish("SELECT 1;\nSELECT 2;\n.print never")
        assert (status, len(said.splitlines())) == (ERROR, 1) and server.url in said
        assert "enter .open a.db" in screen.enter("SELECT 1;")
        assert "rror" not in screen.enter(".open a.db")
        assert "42" in screen.enter("SELECT 6 * 7;")
    assert server.url in fails(ERROR, server.url, "--server-key", server.fingerprint, "SELECT 1")
