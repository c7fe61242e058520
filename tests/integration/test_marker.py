"""A marker is planted in values, names and SQL, every feature is used, and nothing that a host sees may hold it.

tests/support/preloaded_witness.c keeps what was overwritten, deleted or only in the host's memory. The user's own
plaintext reaches the commands through arguments, pipes and files that are made here, outside the searched folder.
"""

import json
import os
import re
import resource
import signal
import sqlite3
import urllib.request
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from databases import ERROR, HEADER_BYTES, REFUSED, VIOLATION, event_kinds, fails, flip_bit, shell
from everything import EVERYTHING
from keepers import Keeper, Ward, tapping
from proxying import Proxy
from screen import Screen
from serving import shm_url
from sites import ENDLESS, Site
from support import BUILD, ok, run
from terminal import PROMPT, terminal
from witness import FORMS, MARKER, contents_of, is_marked, marked_files

M, LONG = MARKER, f"replace(hex(zeroblob(100)), '00', '{MARKER}')"
SMALL = "--warm-size=128KiB"
PLANT = f"""CREATE TABLE {M}(id INTEGER PRIMARY KEY, {M}_body, secret DEFAULT '{M}');
            INSERT INTO {M}(id, {M}_body) SELECT value, value || {LONG} FROM generate_series(1, 200);"""
WORK = f"""PRAGMA cache_size = 5; CREATE INDEX {M}_index ON {M}({M}_body);
           CREATE TEMP TABLE {M}_temp AS SELECT * FROM {M};
           CREATE VIRTUAL TABLE {M}_words USING fts5(x); INSERT INTO {M}_words VALUES ('{M}');
           BEGIN; UPDATE {M} SET {M}_body = upper({M}_body); SAVEPOINT s; DELETE FROM {M}; ROLLBACK;
           UPDATE {M} SET {M}_body = hex('{M}') || base64(CAST('{M}' AS BLOB)) WHERE id = 1; ANALYZE; VACUUM;
           SELECT count(*) FROM (SELECT a.{M}_body || b.id FROM {M}_temp a, {M} b WHERE b.id < 5 ORDER BY 1 LIMIT -1);"""
READ = f"SELECT secret FROM {M} WHERE id = 1"
UNFINISHED = (
    f"PRAGMA cache_size = 5; INSERT INTO {M} DEFAULT VALUES; BEGIN; UPDATE {M} SET {M}_body = {LONG} || id;"
)


class Host:
    """The current folder, with the homes and TMPDIR, and whatever else is `overheard`."""

    def __init__(self, folder):
        self.folder, self.witness, self.overheard = folder, folder / "witness", []

    def kept(self, kind):
        return b"".join(map(contents_of, self.witness.glob(f"{kind}-*")))

    def assert_clean(self, *kinds):
        """It has seen something of each kind."""
        assert marked_files(self.folder) == []
        assert not any(map(is_marked, self.overheard))
        assert all(self.overheard) and all(any(self.kept(kind)) for kind in kinds)


@pytest.fixture
def host(tmp_path, monkeypatch):
    folder = tmp_path / "host"
    for name in ("witness", "tmp"):
        (folder / name).mkdir(parents=True)
    monkeypatch.chdir(folder)
    settings = {
        "HOME": folder,
        "SQLSHIELD_HOME": folder / "home",
        "TMPDIR": folder / "tmp",
        "WITNESS_FOLDER": folder / "witness",
        "LD_PRELOAD": BUILD / "tests/support/preloaded_witness.so",
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (limits[1], limits[1]))
    yield Host(folder)
    resource.setrlimit(resource.RLIMIT_CORE, limits)


@pytest.fixture
def inputs(tmp_path):
    texts = {
        "a.csv": f"{M},b\n{M},1\n{M},2\n",
        "b.json": json.dumps([{M: M}]),
        "c.sql": f"CREATE TABLE c(x); INSERT INTO c VALUES ('{M}');",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    with closing(sqlite3.connect(tmp_path / "d.sqlite")) as plain:
        plain.executescript(f"PRAGMA encoding = 'UTF-16le'; CREATE TABLE d AS SELECT '{M}' AS x")
    return [tmp_path / name for name in [*texts, "d.sqlite"]]


def crash(process):
    """As a fault would. The kernel says whether it wrote a core, wherever those go."""
    process.send_signal(signal.SIGABRT)
    assert os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT).si_code != os.CLD_DUMPED
    process.wait()


def test_the_search_finds_each_form_and_what_is_not_encrypted(host):
    forms = ok(":memory:", f"SELECT upper('{M}'), hex('{M}'), base64(CAST('ab{M}' AS BLOB))").split("|")
    assert all(is_marked(form) for form in [*map(str.encode, forms), M.encode("utf-16be")])
    assert not is_marked(b" ".join(form[1:] for form in FORMS))
    ok("a.db", PLANT)
    host.assert_clean("written")
    ok("export", "a.db", "plain", "--plain")
    assert Path("plain").resolve() in marked_files(host.folder)
    Path("plain").unlink()
    assert is_marked(host.kept("written")) and not is_marked(host.kept("mapped"))
    ok("--vme-mode=C-i", SMALL, ":memory:", PLANT)
    assert is_marked(host.kept("mapped"))


@pytest.mark.parametrize("mode", ["--I", "C-I", "CFI"])
def test_sql_in_memory_and_in_a_file_that_is_left_in_a_crash(host, mode):
    assert ok(f"--vme-mode={mode}", SMALL, ":memory:", PLANT, WORK) == "800\n"
    with shell(f"--vme-mode={mode}", SMALL, "a.db") as running:
        assert running.ask(PLANT + WORK + UNFINISHED) == "800\n"
        crash(running.process)
    assert Path("a.db-log").exists()
    host.assert_clean("written", "mapped")


def test_imports_copies_keys_and_violations(host, inputs, tmp_path):
    ok("a.db", EVERYTHING, PLANT)
    ok("import", "a.db", *inputs)
    ok("import", "a.db", "-", "--table", f"{M}_piped", stdin=inputs[0].read_text())
    ok("b.db", stdin=ok("a.db", f".dump {M}"))
    (passphrase := tmp_path / "passphrase").write_text(M)
    ok("key", "add", "a.db", "recovery", "--label", M)
    ok("key", "rotate", "a.db")
    ok("key", "remove", "a.db", "2")
    ok("backup", "a.db", "a.bak")
    ok("restore", "a.bak", "c.db")
    ok("export", "a.db", "d.db", "--new-passphrase-file", passphrase)
    assert (
        ok("c.db", ".backup e.db", f".restore {inputs[-1]}", "SELECT * FROM d", ".restore a.bak") == f"{M}\n"
    )
    ok("adopt", "e.db")
    assert M in fails(ERROR, "a.db", f"SELECT {M}_missing FROM {M}")
    fails(REFUSED, "--passphrase-file", passphrase, "a.db", READ)
    with terminal("a.db") as typist:
        typist.read_until(PROMPT)
        assert M in typist.enter(READ + ";")
        assert typist.leave() == 0
    with Screen("a.db", env={"LD_PRELOAD": os.environ["LD_PRELOAD"]}) as screen:
        screen.see("a.db")
        screen.run(f"SELECT 'found ' || secret FROM {M} LIMIT 1")
        screen.see(f"found {M}")
    for offset in range(2 * HEADER_BYTES + 9, Path("b.db").stat().st_size, 40 << 12):
        flip_bit("b.db", offset + (20 << 12))
    damaged = run("verify", "b.db")
    assert damaged.returncode == VIOLATION and is_marked(damaged.stdout + damaged.stderr)
    assert "modified" in event_kinds("b.db")
    host.assert_clean("written")


def metrics_of(server):
    address = re.search(r"http://\S+", server.log())[0]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
        return page.read()


def test_a_server_its_clients_and_their_traffic(host, inputs, tmp_path):
    site = Site(host.folder, SMALL, "--metrics=127.0.0.1:0", listen=["tcp://127.0.0.1:0", shm_url()])
    with site, tapping(site.server.url) as tap:
        server, shm = site.server, site.server.urls[1]
        site.ok(tap.url, "--server-key", server.fingerprint, PLANT)
        assert site.ok(shm, WORK, READ) == f"800\n{M}\n"
        site.ok("import", tap.url, *inputs)
        (password := tmp_path / "password").write_text(M)
        site.ok("user", "add", tap.url, f"{M}_user", "--role", "member", "--new-password-file", password)
        site.ok(
            tap.url,
            f"CREATE PROCEDURE {M}_call() BEGIN SELECT '{M}'; END",
            f"GRANT EXECUTE ON {M}_call TO PUBLIC",
        )
        member = [tap.url, "--user", f"{M}_user", "--password-file", password]
        assert site.ok(*member, f"CALL {M}_call()") == f"{M}\n"
        fails(ERROR, *member, READ)
        fails(REFUSED, tap.url, "--user", M, "--password-file", password, READ)
        for url, value in ((tap.url, M), (tap.url, 99 * M), (shm, 99 * M)):
            site.ok("kv", "put", url, M, stdin=value)
            assert site.ok("kv", "get", url, M) + "\n" == site.ok(url, "SELECT value FROM sqlshield_kv")
        site.ok("backup", tap.url, "a.bak")
        site.ok(tap.url, ".backup b.db")
        with Proxy(SimpleNamespace(server=tap, env=site.env)) as proxy, proxy.session() as frontend:
            assert frontend.value(READ) == M and frontend.query(f"SELECT {M}_missing")[0][0] == "ERROR"
        with shell(tap.url) as running, site.session() as busy:
            running.ask(UNFINISHED)
            busy.start(f"{ENDLESS} WHERE value != '{M}'")
            host.overheard.append(metrics_of(server))
            crash(server.process)
        host.overheard += [tap.traffic, server.log().encode()]
    host.assert_clean("written", "mapped", "shared")


def test_a_keeper_its_state_and_its_traffic(host):
    with Keeper() as keeper, tapping(keeper.url) as tap:
        ward = Ward(keeper, tap.url)
        with ward.host.serve(SMALL) as server:
            assert ward.sql(server, PLANT, READ) == f"{M}\n"
            crash(server.process)
        crash(keeper.daemon.process)
        host.overheard += [tap.traffic, server.log().encode(), keeper.daemon.log().encode()]
    host.assert_clean("written", "mapped")
