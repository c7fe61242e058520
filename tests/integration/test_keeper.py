"""A database with a keeper, against a host that rolls it back, forks it, or shows it another keeper."""

import hashlib
import json
import shutil
import struct
import time

import pytest
from databases import ERROR, HEADER_BYTES, ONE_ROW, REFUSED, USAGE, VIOLATION, format_of
from keepers import Keeper, Machine, Ward, tapping
from serving import wait_until
from sites import column
from terminal import PROMPT, terminal
from wire_client import Status, execute

ANCHOR_AT, SLOTS_AT = 50, 52

ANY_PORT = "--listen=tcp://127.0.0.1:0"


@pytest.fixture
def ward(keeper):
    return Ward(keeper)


def slot_kinds(machine, *target):
    return [line.split()[1] for line in machine.ok("key", "list", *target).splitlines()[1:]]


def rewrite_headers(path, change, places=(0, 1)):
    """With the checksum that a host can compute."""
    stored = bytearray(path.read_bytes())
    for start in (place * HEADER_BYTES for place in places):
        header = change(bytes(stored[start : start + HEADER_BYTES - 32]))
        stored[start : start + HEADER_BYTES] = header + hashlib.sha256(header).digest()
    path.write_bytes(stored)


def without_keeper(header):
    end = SLOTS_AT + 32 + 4 + len("ward") + 1
    return header[:ANCHOR_AT] + b"\1\0" + bytes(end - SLOTS_AT) + header[end:]


def one_commit_on(header):
    return header[:36] + struct.pack("<Q", struct.unpack_from("<Q", header, 36)[0] + 1) + header[44:]


def test_a_database_for_absent_owners_has_only_the_keepers_slot_until_it_is_claimed(keeper):
    host, owner = Machine("host"), Machine("owner")
    flags = [*keeper.allow("ward", host), "--owner", owner.ok("user", "identity").strip()]
    for _ in range(2):
        with host.serve(*flags) as server:
            assert slot_kinds(owner, *Ward.at(server)) == ["keeper"]
            assert (
                "can fetch the database's key" in server.log()
                and "roll the database back" not in server.log()
            )
    assert format_of(host.database) == 4
    assert not list(host.home.glob("keys/*")) and not list(host.home.glob("anchors/*"))
    assert keeper.account()["id"] == host.database.read_bytes()[20:36].hex()


def test_a_claim_must_name_the_keeper(keeper):
    host, owner, elsewhere = Machine("host"), Machine("owner"), Machine("elsewhere")
    key = owner.ok("user", "identity").strip()
    with host.serve(*keeper.allow("ward", host), "--owner", key) as server:
        claim = ["user", "claim", *Ward.at(server), "--yes"]
        assert "--keeper-key" in owner.fails(REFUSED, *claim)
        assert "not the keeper that you named" in owner.fails(
            REFUSED, *claim, "--keeper-key", server.fingerprint
        )
        assert "no quote" in owner.remarks(*claim, "--keeper-key", keeper.fingerprint)
        assert slot_kinds(owner, server.url) == ["keeper", "recovery"]
    with elsewhere.serve("--owner", key) as server:
        claim = ["user", "claim", *Ward.at(server), "--yes", "--keeper-key", keeper.fingerprint]
        assert "has no keeper" in owner.fails(REFUSED, *claim)


def test_the_host_can_start_verify_and_back_up_and_nothing_more(ward):
    host, backup = ward.host, ward.host.folder / "a.bak"
    with host.serve() as server:
        ward.sql(server, "INSERT INTO t VALUES ('a secret diagnosis')")
        assert host.ok("verify", host.database).startswith("ok")
        host.ok("backup", host.database, backup)
        assert ward.owner.ok("verify", *ward.at(server)).startswith("ok")
        host.fails(REFUSED, host.database, "SELECT * FROM t")
    assert host.ok("verify", backup).startswith("ok") and b"diagnosis" not in backup.read_bytes()
    for command in (
        [host.database, "SELECT * FROM t"],
        ["-readonly", host.database, "SELECT * FROM t"],
        ["export", host.database, "plain.db", "--plain"],
        ["key", "add", host.database, "recovery"],
        ["user", "add", host.database, "eve", "--role", "owner", "--key", host.host_key()],
        ["adopt", host.database, "--no-keeper"],
        ["keeper", "attach", host.database, "--no-keeper"],
        ["restore", backup, "restored.db", "--no-keeper"],
    ):
        assert "only to serve, verify and back up" in host.fails(REFUSED, *command)
    assert "only to serve" in host.fails(REFUSED, ":memory:", f"ATTACH '{host.database}' AS a")
    with host.serve("--owner", host.ok("user", "identity").strip()) as server:
        host.fails(REFUSED, server.url, "SELECT 1")
        assert ward.sql(server, "SELECT * FROM t") == "a secret diagnosis\n"


def test_the_whole_machine_rolled_back_is_refused(ward):
    snapshot = ward.host.clone("snapshot")
    with ward.host.serve() as server:
        ward.sql(server, "INSERT INTO t VALUES (1)")
    current, before = ward.host.clone("current"), ward.keeper.account()
    ward.host.become(snapshot)
    for command in (["serve", "--listen=tcp://127.0.0.1:0"], ["verify"]):
        assert "was rolled back" in ward.host.fails(VIOLATION, *command, ward.host.database)
    assert "was rolled back" in ward.host.fails(VIOLATION, "backup", ward.host.database, "old.bak")
    owners_write = [ward.host.database, "INSERT INTO t VALUES (2)", "--recovery-key-file", ward.recovery_key]
    assert "was rolled back" in ward.host.fails(VIOLATION, *owners_write)
    assert ward.keeper.account() == before and set(ward.keeper.event_kinds()) == {"rolled back"}
    with current.serve() as server:
        assert ward.sql(server, "SELECT * FROM t") == "1\n"


def test_a_machine_rolled_back_to_within_its_log_fences_nobody(ward):
    with ward.host.serve() as server, ward.session(server) as session:
        session.run("INSERT INTO t VALUES (1)")
        snapshot = ward.host.clone("snapshot")
        session.run("INSERT INTO t VALUES (2)")
        assert "was rolled back" in snapshot.fails(
            VIOLATION, "serve", snapshot.database, "--listen=tcp://127.0.0.1:0"
        )
        session.run("INSERT INTO t VALUES (3)")
        assert column(session) == [1, 2, 3]


@pytest.mark.parametrize("sql", ["SELECT count(*) FROM t", "INSERT INTO t VALUES ('lost')"])
def test_a_fork_fences_the_first_server_even_if_its_host_hides_that(keeper, tap, sql):
    ward = Ward(keeper, tap.url)
    first = ward.host.serve()
    with ward.session(first) as session:
        session.run("INSERT INTO t VALUES (1)")
        statement = session.prepare(sql)
        with tap.stalling:
            second = ward.host.clone("fork").serve("--keeper", keeper.url)
            ward.sql(second, "INSERT INTO t VALUES (2)")
            session.send(execute(statement))
            time.sleep(0.5)
            assert not session.has_news()
        reply = session.complete(statement)
    assert (reply.status, reply.rows) == (Status.VIOLATION, []) and "fenced" in reply.message
    assert "fenced" in ward.owner.fails(VIOLATION, *ward.at(first), "SELECT 1")
    assert first.stop() == VIOLATION
    with second:
        assert ward.sql(second, "INSERT INTO t VALUES (3); SELECT * FROM t") == "1\n2\n3\n"
    assert keeper.event_kinds() == ["forked"]


def test_a_second_server_fences_the_first_without_any_commit(ward):
    first = ward.host.serve()
    with ward.host.clone("fork").serve() as second:
        wait_until(lambda: "fenced" in first.log())
        assert first.stop() == VIOLATION
        assert ward.sql(second, "SELECT count(*) FROM t") == "0\n"


def test_an_impostor_keeper_is_sent_nothing(ward):
    with Keeper("impostor") as impostor, tapping(impostor.url) as tap:
        impostor.allow("ward", ward.host)
        refusal = ward.host.fails(REFUSED, "serve", ward.host.database, "--keeper", tap.url)
        assert "has another key" in refusal
        assert len(tap.traffic) < 1500 and "ward" not in impostor.daemon.log()
        flags = impostor.allow("ward", ward.host)
        assert "no flag changes that" in ward.host.fails(REFUSED, "serve", ward.host.database, *flags)

        genuine, fake = (bytes.fromhex(each.fingerprint[7:]) for each in (ward.keeper, impostor))
        rewrite_headers(ward.host.database, lambda header: header.replace(genuine, fake))
        assert "cannot unlock" in ward.host.fails(REFUSED, "serve", ward.host.database, *flags)
        with_secret = [ward.host.database, "SELECT 1", "--recovery-key-file", ward.recovery_key]
        assert "forged" in ward.host.fails(VIOLATION, *with_secret)
        assert impostor.account()["id"] is None


@pytest.mark.parametrize("places", [(0, 1), (1,)])
def test_the_host_cannot_fall_back_to_a_file_anchor(keeper, places):
    """It has the key file, and makes an anchor in its home that names the header of its choice."""
    host = Machine("host")
    host.ok(host.database, ONE_ROW)
    host.ok("keeper", "attach", host.database, *keeper.allow("ward", host))
    if len(places) == 1:
        rewrite_headers(host.database, lambda header: one_commit_on(without_keeper(header)), places)
    else:
        rewrite_headers(
            host.database,
            lambda header: header[:ANCHOR_AT]
            + b"\1"
            + header[51:52]
            + header[93:5120]
            + bytes(41)
            + header[5120:],
        )
    header = host.database.read_bytes()[:HEADER_BYTES]
    record = (
        b"sqlshield anchor" + struct.pack("<I16sQ", 1, header[20:36], 2) + header[36:44] + 2 * header[-32:]
    )
    anchor = (record + hashlib.sha256(record).digest()).ljust(8192, b"\0")
    (host.home / "anchors" / header[20:36].hex()).write_bytes(anchor)
    assert "forged" in host.fails(VIOLATION, host.database, "SELECT * FROM t")


def test_only_an_allowed_name_enrols_and_only_once(keeper):
    host, stranger = Machine("host"), Machine("stranger")
    flags = keeper.allow("ward", host)
    assert "keeper identity" in stranger.fails(REFUSED, "serve", ANY_PORT, stranger.database, *flags)
    key = stranger.host_key()
    assert f"keeper allow ward --host {key}" in stranger.fails(
        REFUSED, "serve", ANY_PORT, stranger.database, *flags
    )
    assert "keeper allow other" in host.fails(REFUSED, "serve", ANY_PORT, host.database, *flags[:-1], "other")
    assert not host.database.exists() and not list(host.home.glob("keys/*"))
    with host.serve(*flags) as server:
        host.ok(server.url, ONE_ROW)
    assert "A name serves once" in host.fails(REFUSED, "serve", ANY_PORT, "second.db", *flags)
    assert [account["name"] for account in keeper.lines("list")] == ["ward"]


def test_a_host_that_is_not_admitted_gets_nothing_until_it_is(ward):
    thief = ward.host.clone("thief")
    (thief.home / "host.pem").unlink()
    thief.host_key()
    before = ward.keeper.account()
    for command in ("serve", "verify"):
        assert "does not allow this host" in thief.fails(REFUSED, command, thief.database)
    assert ward.keeper.account() == before
    with ward.host.serve() as first:
        ward.keeper.allow("ward", thief)
        assert "does not allow this host" in ward.owner.fails(REFUSED, *ward.at(first), "SELECT * FROM t")
    with thief.serve() as server:
        assert ward.sql(server, "SELECT count(*) FROM t") == "0\n"


def test_an_enclave_without_a_quote_gets_nothing_where_one_is_asked_for(keeper):
    host = Machine("host")
    flags = keeper.allow("ward", host, attests=True)
    assert "shows no quote" in host.fails(REFUSED, "serve", ANY_PORT, host.database, *flags)
    relaxing = ["keeper", "allow", "ward", "--host", host.host_key(), "--unattested"]
    assert "never changes" in keeper.fails(ERROR, *relaxing)
    assert keeper.account()["id"] is None and "given the key" not in keeper.daemon.log()


def test_attaching_rotates_the_key_and_the_id_and_takes_a_current_database(keeper):
    host = Machine("host")
    flags = keeper.allow("ward", host)
    with host.serve() as before:
        host.ok(before.url, ONE_ROW)
    stale = shutil.copy(host.database, "stale.db")
    host.ok(host.database, "INSERT INTO t VALUES (2)")
    assert "rolled back" in host.fails(VIOLATION, "keeper", "attach", stale, *flags)

    old = host.database.read_bytes()
    assert "keeper attach" in host.fails(ERROR, "serve", host.database, *flags)
    assert keeper.fingerprint in host.remarks("keeper", "attach", host.database, *flags)
    new = host.database.read_bytes()
    pages = [
        {stored[at : at + 4096] for at in range(0, len(stored), 4096)} - {bytes(4096)}
        for stored in (old, new)
    ]
    assert not pages[0] & pages[1] and old[20:36] != new[20:36]
    assert (format_of(stale), format_of(host.database)) == (3, 4)
    assert slot_kinds(host, host.database) == ["file", "keeper"]
    assert host.ok(host.database, "INSERT INTO t VALUES (3); SELECT sum(x) FROM t") == "6\n"
    shutil.rmtree(host.home / "keys")
    with host.serve() as after:
        assert after.fingerprint != before.fingerprint
        assert host.ok(after.url, "SELECT sum(x) FROM t") == "6\n"


def test_an_owner_changes_keys_and_keepers_and_gives_one_up(ward):
    host, secret = ward.host, ["--recovery-key-file", ward.recovery_key]
    with host.serve() as server:
        ward.owner.ok("key", "rotate", *ward.at(server))
        ward.sql(server, "INSERT INTO t VALUES (1)", "VACUUM")
        assert "opens no session" in ward.owner.fails(ERROR, "key", "remove", *ward.at(server), 4)
    with Keeper("second") as second:
        host.ok("keeper", "attach", host.database, *second.allow("ward", host), *secret)
        with host.serve() as server:
            assert ward.sql(server, "INSERT INTO t VALUES (2); SELECT sum(x) FROM t") == "3\n"
        assert "--no-keeper" in host.fails(ERROR, "adopt", host.database, *secret)
        assert "no keeper" in host.remarks("keeper", "attach", host.database, "--no-keeper", *secret)
    assert format_of(host.database) == 3 and slot_kinds(host, host.database, *secret) == ["recovery"]
    assert host.ok(host.database, "SELECT sum(x) FROM t", *secret) == "3\n"


def test_a_backup_and_the_recovery_key_outlive_server_and_keeper():
    with Keeper() as keeper:
        ward = Ward(keeper)
        with ward.host.serve() as first:
            ward.sql(first, "INSERT INTO t VALUES (1), (2)")
            ward.host.ok("backup", ward.host.database, "a.bak")
    shutil.rmtree(keeper.folder)
    shutil.rmtree(ward.host.folder)

    host, secret = Machine("new-host"), ["--recovery-key-file", ward.recovery_key]
    assert ward.owner.ok("verify", "a.bak", *secret).startswith("ok")
    with Keeper("new-keeper") as keeper:
        flags = keeper.allow("ward", host, ward.owner)
        assert "--keeper-name" in ward.owner.fails(ERROR, "restore", "a.bak", "a.db", *secret)
        ward.owner.ok("restore", "a.bak", "a.db", *secret, *flags)
        shutil.move("a.db", host.database)
        with host.serve(*flags) as server:
            assert server.fingerprint != first.fingerprint
            assert ward.sql(server, "INSERT INTO t VALUES (3); SELECT sum(x) FROM t") == "6\n"
            assert slot_kinds(ward.owner, server.url) == ["recovery", "keeper"]
    assert not list(host.home.glob("keys/*")) and not list(ward.owner.home.glob("keys/*"))


def test_an_owner_adopts_the_file_when_only_the_keeper_is_gone():
    with Keeper() as keeper:
        ward = Ward(keeper)
        server = ward.host.serve()
        ward.sql(server, "INSERT INTO t VALUES (1)")
        server.kill()
    with Keeper("new-keeper") as keeper:
        flags = keeper.allow("ward", ward.host)
        ward.host.ok("adopt", ward.host.database, "--recovery-key-file", ward.recovery_key, *flags)
        with ward.host.serve() as server:
            assert ward.sql(server, "SELECT * FROM t") == "1\n"


def test_the_violation_logs_head_is_anchored(ward):
    host, stranger = ward.host, Machine("stranger")
    stranger.ok("user", "identity")
    with host.serve() as server:
        stranger.fails(REFUSED, *ward.at(server), "SELECT 1")
    assert "failed authentication" in host.ok("log", host.database)
    shutil.rmtree(host.home / "logs")
    host.fails(REFUSED, host.database, "SELECT 1")

    done = host.run("log", host.database)
    assert done.returncode == VIOLATION and b"lacks what the keeper has anchored" in done.stderr
    assert done.stderr.count(b"failed authentication") == 1
    assert ward.keeper.event_kinds() == ["failed authentication"] * 2
    ward.keeper.ok("keeper", "log", "ward", "--clear")
    assert "failed authentication" in host.ok("log", host.database)


def test_the_banner_says_what_is_in_force(ward, monkeypatch):
    def banner(machine, *args):
        monkeypatch.setenv("SQLSHIELD_HOME", str(machine.home))
        with terminal(*args) as screen:
            return screen.read_until(PROMPT)

    with ward.host.serve() as server:
        banners = [banner(ward.owner, *ward.at(server))]
    banners.append(banner(ward.host, ward.host.database, "--recovery-key-file", ward.recovery_key))
    for text in banners:
        assert f"Its anchor is at the keeper {ward.keeper.fingerprint}, as 'ward'" in text
        assert "root on the database's host can fetch it" in text


def test_the_benchmark_compares_both_anchors():
    report = json.loads(Machine("host").ok("bench", "keeper", "--quick", "--json", "--clients=2"))
    runs = {(run["part"], run["engine"]): run for run in report["runs"]}
    assert set(runs) == {
        (part, engine) for part in ("commits", "selects") for engine in ("file anchor", "keeper")
    }
    assert all(run["requests"] > 0 and run["rate_to_file_anchor"] > 0 for run in runs.values())
    assert report["targets"][0]["met"] is None


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["keeper"], "name an operation"),
        (["keeper", "allow", "ward"], "--host"),
        (["keeper", "allow", "../ward", "--host", "x"], "not a name"),
        (["keeper", "allow", "ward", "--host", "x"], "keeper identity"),
        (["keeper", "serve", "--listen", "shm://a"], "tcp://HOST:PORT"),
        (["keeper", "list", "--state", "a", "--etcd", "http://127.0.0.1:1"], "one place"),
        (["keeper", "locate", "x", "tcp://127.0.0.1:1"], "fingerprint"),
        (["keeper", "attach", "a.db"], "name the keeper"),
        (["adopt", "a.db", "--keeper", "tcp://127.0.0.1:1"], "--keeper-key"),
        (["restore", "a.bak", "a.db", "--no-keeper", "--keeper-name", "ward"], "--no-keeper"),
    ],
)
def test_usage_errors(args, words):
    assert words in Machine("host").fails(USAGE, *args)


def test_a_kept_database_goes_on_after_serve_has_announced_its_owner(keeper):
    host = Machine("host")
    host.ok(host.database, "CREATE TABLE t(x)")
    host.ok("keeper", "attach", host.database, *keeper.allow("ward", host))
    with host.serve() as server:
        assert "Added you as the owner" in server.log()
        assert host.ok(server.url, "INSERT INTO t VALUES (1)", "SELECT x FROM t") == "1\n"
    assert keeper.event_kinds() == []
