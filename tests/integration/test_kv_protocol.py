"""The key-value requests and their payloads, from a client that shares no code with the product."""

import hashlib
import random
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from serving import wait_until
from sites import MIB, Site, assert_fails, assert_goodbye, await_state, stat
from wire_client import (
    Kv,
    Purpose,
    Role,
    Status,
    execute,
    fetch,
    frame,
    kv_delete,
    kv_get,
    kv_put,
    kv_put_payload,
    payload_record,
    string,
    u32,
)

LARGE, OTHER = random.Random(1).randbytes(MIB), random.Random(2).randbytes(MIB)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("kv")) as site:
        site.enrol("mia", Role.MEMBER)
        yield site


@pytest.fixture
def owner(site):
    """A session with an empty store. Afterwards no place in the pool may still be held."""
    yield site.session()
    site.hang_up()
    session = site.session()
    for (key,) in session.rows("SELECT key FROM sqlshield_kv"):
        session.ask(kv_delete(key)).checked()
    wait_until(lambda: stat(session, "kv_pool_bytes") == 0)


def send_put(session, key, payload, **options):
    session.send(kv_put_payload(key, payload, **options))
    session.send_beside_tls(payload_record(payload))


def put(session, key, payload, **options):
    send_put(session, key, payload, **options)
    return session.receive()


def take_payload(session):
    size, _, tag = session.receive().checked().one("PAYLOAD")
    payload = session.receive_payload()
    assert (size, tag) == (len(payload), hashlib.sha256(payload).digest()[:24])
    return payload


def get(session, key):
    session.send(kv_get(key, takes_payload=True))
    return take_payload(session)


def encrypt(value, key):
    command = ["openssl", "enc", "-aes-256-ctr", "-K", key.hex(), "-iv", "00" * 16]
    return subprocess.run(command, input=value, capture_output=True, check=True).stdout


def test_a_payload_is_as_the_protocol_says(site, owner):
    value, key = LARGE[:1000], OTHER[:32]
    put(owner, "ours", encrypt(value, key), one_time_key=key).checked()
    assert site.run("kv", "get", site.server.url, "ours").stdout == value
    assert owner.ask(kv_get("ours")).one("VALUE") == value
    site.ok("kv", "put", site.server.url, "theirs", stdin=value)
    _, key, _ = owner.ask(kv_get("theirs", takes_payload=True)).one("PAYLOAD")
    assert encrypt(owner.receive_payload(), key) == value


@pytest.mark.parametrize("size", [0, 56, 57, MIB])
def test_a_client_may_leave_encryption_to_the_enclave(site, owner, size):
    owner.ask(kv_put("k", LARGE[:size])).checked()
    assert owner.ask(kv_get("k", takes_payload=True)).one("VALUE") == LARGE[:size]
    assert site.run("kv", "get", site.server.url, "k").stdout == LARGE[:size]
    assert owner.value("SELECT value FROM sqlshield_kv") == LARGE[:size]


def test_requests_and_payloads_may_be_sent_without_waiting(owner):
    for n in range(1, 30):
        send_put(owner, f"k{n % 3}", LARGE[: n * 37])
        owner.send(kv_get(f"k{n % 3}", takes_payload=True), kv_get("missing"))
    for n in range(1, 30):
        owner.receive().checked()
        assert take_payload(owner) == LARGE[: n * 37]
        assert owner.receive().checked().items == {}


def test_a_payload_may_come_a_byte_at_a_time(owner):
    owner.send(kv_put_payload("k", b"slowly"))
    for byte in payload_record(b"slowly"):
        owner.send_beside_tls(bytes([byte]))
    owner.receive().checked()
    assert get(owner, "k") == b"slowly"


@pytest.mark.parametrize(
    "request_",
    [
        kv_put("", b"v"),
        kv_put("k" * 256, b"v"),
        kv_put("a\0b", b"v"),
        kv_put("k", bytes(MIB + 1)),
        kv_put_payload("k", b""),
        frame(Kv.PUT_PAYLOAD, string("k"), u32(MIB + 1), bytes(56)),
        frame(Kv.PUT_PAYLOAD, string("k"), u32(1), bytes(55)),
        frame(Kv.GET, string("k")),
        frame(Kv.DELETE, string("k"), b"x"),
        frame(Kv.GREET, b"x"),
        frame(Kv.REPORT),
    ],
    ids=range(11),
)
def test_a_malformed_request_is_refused(owner, request_):
    assert_fails(owner.ask(request_), Status.INVALID, "malformed")
    assert stat(owner, "kv_keys") == 0


def test_only_a_session_with_sql_has_the_store(site, owner):
    assert_fails(site.session(purpose=Purpose.MANAGE).ask(kv_get("k")), Status.INVALID)
    assert_fails(site.stranger().ask(kv_get("k")), Status.INVALID)


def test_a_payload_that_nobody_awaits_is_dropped(site, owner):
    reader = site.session(purpose=Purpose.READ)
    assert_fails(put(reader, "k", LARGE), Status.REFUSED, "may only read")
    reader.send_beside_tls(payload_record(b"stray") + payload_record(b""))
    assert reader.value("SELECT count(*) FROM sqlshield_kv") == 0


@pytest.mark.parametrize("size", [99, 101])
def test_a_payload_of_another_size_ends_the_session(site, owner, size):
    session = site.session()
    session.send(kv_put_payload("k", bytes(100)))
    session.send_beside_tls(payload_record(bytes(size)))
    assert session.has_ended() and stat(owner, "kv_keys") == 0


def half_put(site, owner):
    put(owner, "k", OTHER).checked()
    session = site.session()
    session.send(kv_put_payload("k", LARGE))
    session.send_beside_tls(payload_record(LARGE)[: MIB // 2])
    await_state(session, "waiting", owner)
    assert get(owner, "k") == OTHER
    return session


def test_half_a_payload_changes_nothing(site, owner):
    half_put(site, owner).drop()
    wait_until(lambda: stat(owner, "kv_pool_bytes") == MIB)
    assert get(owner, "k") == OTHER


def test_a_session_that_is_ended_within_a_payload_hears_why(site, owner):
    session = half_put(site, owner)
    owner.value("SELECT sqlshield_end_session(?)", session.id)
    assert_goodbye(session, Status.REFUSED, "an owner has ended your session")
    wait_until(lambda: stat(owner, "kv_pool_bytes") == MIB)


def test_a_payload_has_a_limit_on_its_time(tmp_path):
    with Site(tmp_path, "--idle-transaction-time", "200ms") as site:
        session = site.session()
        session.send(kv_put_payload("k", LARGE))
        assert_goodbye(session, Status.HOST, "did not arrive within the server's --idle-transaction-time")


def stall(site, owner, count=12):
    """A session that has asked for `k` so often that a payload is stuck on its way."""
    put(owner, "k", LARGE).checked()
    slow = site.session()
    slow.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    slow.send(*[kv_get("k", takes_payload=True)] * count)
    assert take_payload(slow) == LARGE
    return slow


def test_a_slow_reader_gets_whole_values_while_they_are_replaced(site, owner):
    slow = stall(site, owner)
    for _ in range(4):
        put(owner, "k", OTHER).checked()
    assert {take_payload(slow) for _ in range(11)} == {LARGE, OTHER}
    wait_until(lambda: stat(owner, "kv_pool_bytes") == MIB)


def test_a_reader_that_is_stuck_can_be_ended(site, owner):
    owner.value("SELECT sqlshield_end_session(?)", stall(site, owner).id)
    owner.ask(kv_delete("k")).one("DELETED")
    wait_until(lambda: stat(owner, "kv_pool_bytes") == 0)


def test_a_server_stops_while_payloads_are_on_their_way(tmp_path):
    with Site(tmp_path) as site:
        owner = site.session()
        stall(site, owner)
        half_put(site, owner)
        assert site.server.stop() == 0


def test_a_scan_keeps_its_moment(site, owner):
    for key in "abc":
        owner.ask(kv_put(key, LARGE[:70000])).checked()
    reader = site.session()
    statement = reader.start("SELECT value FROM sqlshield_kv")
    first = reader.receive(statement)
    for key in "abcd":
        owner.ask(kv_put(key, OTHER[:70000])).checked()
    reader.send(fetch(statement))
    assert first.has_more and first.rows + reader.complete(statement).rows == [(LARGE[:70000],)] * 3


def test_a_grant_and_a_revocation_hold_from_the_next_request(site, owner):
    mia = site.session("mia")
    owner.run("CREATE TABLE IF NOT EXISTS t(x)", "GRANT SELECT ON t TO mia")
    for in_transaction in False, True:
        assert_fails(mia.ask(kv_get("k")), Status.REFUSED)
        owner.run("GRANT SELECT ON sqlshield_kv TO PUBLIC")
        mia.run(*["BEGIN", "SELECT * FROM t"] * in_transaction)
        mia.ask(kv_get("k")).checked()
        owner.run("REVOKE SELECT ON sqlshield_kv FROM PUBLIC")
        assert_fails(mia.ask(kv_get("k")), Status.BUSY if in_transaction else Status.REFUSED)
    assert_fails(mia.ask(kv_get("k")), Status.REFUSED)


def test_a_revoked_grant_does_not_return_when_the_rules_cannot_be_read(tmp_path):
    with Site(tmp_path) as site:
        site.enrol("mia", Role.MEMBER)
        owner, mia = site.session(), site.session("mia")
        owner.run("GRANT SELECT ON sqlshield_kv TO mia")
        owner.ask(kv_put("k", b"secret")).checked()
        mia.ask(kv_get("k")).checked()
        owner.run("REVOKE SELECT ON sqlshield_kv FROM mia")
        (tmp_path / "home/anchors").rename("anchors")
        (tmp_path / "home/anchors").symlink_to("anchors")  # a loop, so the next commit fails the store
        owner.send(execute(owner.prepare("CREATE TABLE t(x)")))
        assert owner.has_ended()
        with suppress(OSError):  # the server stops soon after, and may have hung up
            assert mia.ask(kv_get("k")).status == Status.HOST
        site.server.kill()


def test_a_put_is_judged_again_when_its_payload_has_come(site, owner):
    owner.run("GRANT INSERT ON sqlshield_kv TO mia")
    mia = site.session("mia")
    mia.send(kv_put_payload("k", LARGE))
    await_state(mia, "waiting", owner)
    owner.run("REVOKE INSERT ON sqlshield_kv FROM mia")
    mia.send_beside_tls(payload_record(LARGE))
    assert_fails(mia.receive(), Status.REFUSED, "GRANT INSERT")
    assert stat(owner, "kv_pool_bytes") == 0


def test_keys_may_take_half_of_the_heap(tmp_path):
    with Site(tmp_path, "--heap-size", "4MiB") as site:
        session, count = site.session(), 0
        while count % 500 == 0:
            session.send(*(kv_put(f"{count + n:0255}", b"v") for n in range(500)))
            replies = [session.receive() for _ in range(500)]
            count += sum(not reply.status for reply in replies) + (replies[0].status != 0)
        assert_fails(replies[-1], Status.NOMEM, "raise the server's --heap-size")
        assert 2 * MIB < stat(session, "kv_trusted_bytes") < 2.1 * MIB


def test_clients_share_keys(site, owner):
    def work(session, seed):
        dice = random.Random(seed)
        for _ in range(100):
            key = f"k{dice.randrange(2)}"
            put(session, key, dice.randbytes(dice.choice([100, 100, 100_000]))).checked()
            get(session, key)
            session.rows("SELECT key FROM sqlshield_kv")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [site.session() for _ in range(4)], range(4)))
    assert stat(owner, "kv_keys") == 2
