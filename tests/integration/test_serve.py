"""The `serve` command: its life, settings, warnings and metrics, and the files that it holds."""

import re
import signal
import socket
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest
from databases import (
    ERROR,
    HEADER_BYTES,
    ONE_ROW,
    REFUSED,
    USAGE,
    VIOLATION,
    fails,
    flip_bit,
    home,
    key_files,
    other_home,
    remarks,
    shell,
)
from serving import Server, shm_url, wait_until
from support import ROOT, SGX_MODE, fill, ok, run

A_KEY = "ed25519:d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
TRANSPORT = "SELECT transport FROM sqlshield_sessions WHERE is_own"


def test_a_new_database_is_served_to_its_creator_on_every_url():
    name = shm_url()
    with Server("a.db", listen=["tcp://127.0.0.1:0", name]) as server:
        assert re.fullmatch(r"tcp://127\.0\.0\.1:[1-9]\d*", server.url)
        assert server.urls[1] == name
        assert remarks(server.url, ONE_ROW) == ""
        assert ok(name, "SELECT x FROM t", TRANSPORT) == "1\nshm\n"
        assert ok(server.url.replace("127.0.0.1", "localhost"), TRANSPORT) == "tcp\n"
        assert "Created a.db" in server.log()
        assert f"root on this host can read the database's key in {key_files()[0]}\n  Fix: " in server.log()
        assert f"roll the database back: its anchor is a file in {home()}\n  Fix: " in server.log()
        assert ("can read the server's memory" in server.log()) == (SGX_MODE != "HW")
    assert ok("a.db", "SELECT x FROM t") == "1\n"
    assert not Path("a.db-log").exists()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly_and_its_key_lasts(how):
    ok("a.db", ONE_ROW)
    with Server("a.db") as server, shell(server.url) as client:
        client.ask("INSERT INTO t VALUES (2); BEGIN; INSERT INTO t VALUES (3);")
        assert server.stop(how) == 0
        assert client.finish("COMMIT;")[0] == ERROR
    with Server("a.db", "--ecall") as again:
        assert again.fingerprint == server.fingerprint
        assert ok(again.url, "SELECT group_concat(x) FROM t") == "1,2\n"


def test_a_passphrase_opens_it_with_a_warning():
    Path("phrase").write_text("open sesame\n")
    with Server("a.db", "--passphrase-file", "phrase") as server:
        assert "can read the passphrase" in server.log()
        assert "needed no key" in remarks("--passphrase-file", "phrase", "a.db", ONE_ROW)
    assert key_files() == []
    assert "passphrase" in fails(REFUSED, "serve", "a.db")


@pytest.mark.skipif(not SGX_MODE, reason="only SGX seals")
def test_it_starts_unattended_from_a_sealed_slot():
    with Server("a.db") as server:
        ok("key", "add", server.url, "sealed")
    key_files()[0].unlink()
    with Server("a.db") as server:
        ok(server.url, ONE_ROW)
        assert "the database's key" not in server.log()
        assert "can log in with the identity" in server.log()
    (home() / "identity.pem").unlink()
    with Server("a.db") as server:
        assert "identity" not in server.log()


def test_a_served_file_is_reached_through_its_server():
    ok("a.db", ONE_ROW)
    Path("more.csv").write_text("y\n7\n")
    Path("link.db").symlink_to("a.db")
    with Server("a.db"):
        pins = {path: path.read_bytes() for path in home().glob("known*") if path.is_file()}
        assert remarks("link.db", "INSERT INTO t VALUES (2)") == ""
        assert ok("-readonly", "a.db", TRANSPORT, ".databases") == "shm\nmain: a.db r/o\n"
        ok("import", "a.db", "more.csv")
        ok("export", "--plain", "a.db", "plain.db")
        ok("key", "add", "a.db", "recovery")
        assert "recovery" in ok("key", "list", "a.db")
        assert "owner" in ok("user", "list", "a.db")
        assert ok("verify", "a.db").startswith("ok")
        ok("backup", "a.db", "a.bak")
        assert pins and pins == {path: path.read_bytes() for path in pins}
    assert ok("a.db", "SELECT sum(x), y FROM t, more") == "3|7\n"
    assert list((home() / "servers").iterdir()) == []


def test_nothing_takes_the_place_of_a_served_file():
    ok("a.db", ONE_ROW, ".backup b.db")
    ok("backup", "a.db", "a.bak")
    with Server("a.db") as server:
        for command in [
            ("serve", "a.db", "--listen", "tcp://127.0.0.1:0"),
            ("restore", "--replace", "a.bak", "a.db"),
            ("adopt", "a.db"),
            ("backup", "--replace", "b.db", "a.db"),
            ("export", "--plain", "--replace", server.url, "a.db-log"),
            ("b.db", ".backup a.db"),
            (server.url, ".backup a.db"),
            (server.url, ".output a.db"),
        ]:
            assert "a running server holds it" in fails(ERROR, *command), command
        assert "which a server holds" in fails(ERROR, ":memory:", ".open --new a.db")
        assert ok(server.url, "SELECT x FROM t") == "1\n"


def test_a_killed_server_leaves_nothing_that_misleads():
    with Server("a.db") as server:
        ok("a.db", ONE_ROW)
        server.kill()
    assert ok("a.db", "INSERT INTO t VALUES (2)", TRANSPORT) == ""
    with Server("a.db"):
        assert ok("a.db", "SELECT sum(x) FROM t", TRANSPORT) == "3\nshm\n"


def test_after_a_violation_it_tells_its_clients_and_ends_with_status_3():
    ok("a.db", fill(300))
    with Server("a.db") as server:
        for offset in range(HEADER_BYTES, Path("a.db").stat().st_size, 4096):
            flip_bit("a.db", offset)
        fails(VIOLATION, server.url, "SELECT max(body) FROM t")
        wait_until(lambda: "The server stays up" in server.log())
        fails(VIOLATION, server.url, "SELECT 1 FROM t")
        assert server.stop() == VIOLATION
        assert server.log().count("Error: ") == 1


def test_a_port_that_is_taken_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "in use" in fails(ERROR, "serve", "a.db", "--listen", f"tcp://{address}")
        assert "in use" in fails(ERROR, "serve", "a.db", "--listen", shm_url(), "--metrics", address)
    ok("a.db", ONE_ROW)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--listen", "http://x"], "bad URL"),
        (["--workers", "1"], "give 2 to 8"),
        (["--max-connections", "961"], "give 1 to 960"),
        (["--max-message", "2GiB"], "not a valid message size"),
        (["--statement-time", "5"], "with a unit"),
        (["--handshake-time", "0s"], "not a valid time"),
        (["--idle-transaction-time", "25d"], "not a valid time"),
        (["--metrics", "127.0.0.1"], "is not HOST:PORT"),
        (["--owner", "ada"], "public key"),
        (["--owner", f"a b={A_KEY}"], "not a user's name"),
        (["--owner", f"ada={A_KEY}", "--owner", A_KEY], "two owners"),
    ],
)
def test_bad_flags_make_no_file(flags, message):
    assert message in fails(USAGE, "serve", "a.db", *flags)
    assert not Path("a.db").exists()


def test_the_file_sets_what_no_flag_does():
    names = [shm_url(), shm_url()]
    Path("s.ini").write_text(
        f"# ours\n[server]\nlisten = {names[0]}\n  listen = {names[1]} ; indented\r\n"
        "warm-size = 2MiB\nvme-mode = C-I\nmax-message = 4KiB\nstatement-time = 0.5 h\necall = on"
    )
    with Server("a.db", "--warm-size=3MiB", "--config", "s.ini", listen=[], url_count=2) as server:
        assert server.urls == names
        assert ok(server.url, "PRAGMA vme_warm_size", "PRAGMA vme_mode") == f"{3 << 20}\nC-I\n"
        assert re.search("4 KiB|4096", fails(ERROR, server.url, f"SELECT '{'x' * 5000}'"))
    with Server("a.db", "--config", "s.ini") as server:
        assert server.url.startswith("tcp://")
        fails(ERROR, names[0], "SELECT 1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[server]\n\nworkerz = 3\nworkers = 1\n", "s.ini:3: there is no setting 'workerz'"),
        ("[server]\nworkers = 99\n", "s.ini:2: '99' is not a valid number of workers"),
        ("[server]\nworkers = 3\nworkers = 4\n", "s.ini:3: workers is set a second time"),
        ("[server]\necall =\n", "s.ini:2: ecall has no value"),
        ("[server]\necall = maybe\n", "s.ini:2: 'maybe' is neither on nor off"),
        ("[server]\nworkers\nnonsense = 1\n", "s.ini:2: expected [server] or NAME = VALUE"),
        ("workers = 3\n", "s.ini:1: 'workers' is not in the section [server]"),
        (f"[server]\n; {'x' * 197}workers = 3\n", "s.ini:2: a line is text"),
        ("[server]\nworkers = 3\0\n", "s.ini:2: a line is text"),
    ],
)
def test_a_bad_file_names_its_line(text, message):
    Path("s.ini").write_text(text)
    assert message in fails(USAGE, "serve", "a.db", "--workers", 2, "--config", "s.ini")


def test_a_file_that_cannot_be_read():
    assert "no such file" in fails(ERROR, "serve", "a.db", "--config", "s.ini")
    assert "it is a folder" in fails(ERROR, "serve", "a.db", "--config", ".")


def test_the_example_and_the_manual_have_every_setting():
    flags = re.findall(r"^  --(\S+)", ok("help", "serve"), re.M)
    settings = set(flags[: flags.index("config")])
    example = (ROOT / "configs/server.ini").read_text()
    manual = (ROOT / "man/sqlshield.ini.5").read_text().replace("\\-", "-")
    assert set(re.findall(r"^;?([a-z-]+) = ", example, re.M)) == settings
    assert set(re.findall(r'^\.T[PQ]\n\.B[IR] (\S+) " = ', manual, re.M)) == settings
    Path("s.ini").write_text(re.sub(r"^;(?=[a-z])(?!owner|keeper-key)", "", example, flags=re.M))
    assert "database in memory" in fails(ERROR, "serve", ":memory:", "--config", "s.ini")


def test_metrics_count_and_outlast_silly_clients():
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with Server("a.db", "--metrics", "127.0.0.1:0") as server, ExitStack() as sockets:
        url, port = re.search(r"Metrics are at (http://127.0.0.1:(\d+)/metrics)", server.log()).groups()

        def connect():
            return sockets.enter_context(socket.create_connection(("127.0.0.1", int(port))))

        def status_of(request):
            client = connect()
            client.sendall(request)
            return client.recv(12)[9:]

        def scrape():
            text = direct.open(url).read().decode()
            assert "patients" not in text and text.endswith("\n")
            return dict(re.findall(r"^sqlshield_(\S+) (\d+)$", text, re.M))

        for _ in range(40):
            connect().sendall(b"GET /met")
        assert status_of(b"POST /metrics HTTP/1.1\r\n\r\n") == b"405"
        assert status_of(b"\xff\n\n") == b"405"
        assert status_of(b"x" * 4096) == b"431"
        with pytest.raises(urllib.error.HTTPError, match="404"):
            direct.open(url + "x")
        ok("user", "identity", env=other_home())
        fails(REFUSED, server.url, "--server-key", server.fingerprint, "SELECT 1", env=other_home())
        with shell(server.url) as client:
            client.ask("CREATE TABLE patients(x);")
            wait_until(lambda: scrape()["sessions"] == scrape()['connections{transport="tcp"}'] == "1")
        counts = scrape()
        assert (counts["failed_logins_total"], counts["connections_accepted_total"]) == ("1", "2")
        assert int(counts["requests_total"]) >= 3 and int(counts["ocalls_total"]) > 0
    manual = (ROOT / "docs/server.md").read_text()
    assert all(f"`{name.partition('{')[0]}`" in manual for name in counts)


def test_only_a_file_is_served():
    assert run("serve").returncode == USAGE
    assert "is a URL" in fails(ERROR, "serve", "tcp://127.0.0.1:1")


def test_the_limit_on_a_statement_counts_all_of_its_replies():
    endless = (
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n WHERE x % 500 = 0"
    )
    with Server("a.db", "--statement-time", "300ms") as server:
        done = run(server.url, endless)
        assert done.stdout.startswith(b"500\n") and b"limit of 300 ms" in done.stderr


def test_no_database_is_made_for_a_server_that_cannot_listen():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in fails(ERROR, "serve", "a.db", f"--listen=tcp://127.0.0.1:{taken.getsockname()[1]}")
    assert not Path("a.db").exists() and key_files() == []
