"""`sqlshield kv` and the table sqlshield_kv, as their users meet them."""

import json
import random

import pytest
from databases import ERROR, REFUSED, VIOLATION
from relay import DOWN, UP, Relay, listening
from serving import Server, shm_url
from sites import MIB, Site, stat
from support import ok, run
from wire_client import PAYLOAD_RECORD, Role, Status, kv_delete, payload_record, u32

MARKER = b"a secret that is long enough to leave the enclave, were it not encrypted"


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("kv"), listen=["tcp://127.0.0.1:0", shm_url()]) as site:
        for name, role in {"mia": Role.MEMBER, "rita": Role.READER, "walt": Role.WRITER}.items():
            site.enrol(name, role)
        yield site


@pytest.fixture
def owner(site):
    """A session with a store that is empty."""
    session = site.session()
    for (key,) in session.rows("SELECT key FROM sqlshield_kv"):
        session.ask(kv_delete(key)).checked()
    return session


def kv(site, operation, key, value=b"", url=None, user=None):
    login = ["--identity", site.identity(user).key_file, "--server-key", site.server.fingerprint]
    return site.run("kv", operation, *login, url or site.server.url, "--", key, stdin=value)


def put(site, key, value, **options):
    done = kv(site, "put", key, value, **options)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr


def get(site, key, **options):
    done = kv(site, "get", key, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_refused(done, status, words):
    assert (done.returncode, done.stdout) == (status, b"") and words.encode() in done.stderr, done.stderr


def bad_payloads(session):
    return session.value("SELECT total(count) FROM sqlshield_violations WHERE kind = 'bad payload'")


@pytest.mark.parametrize("size", [0, 56, 57, 65536, MIB])
def test_a_value_goes_in_by_one_transport_and_comes_out_by_the_other(site, owner, size):
    for seed, (there, back) in enumerate([site.server.urls, site.server.urls[::-1]]):
        put(site, "-naïve key", noise(size, seed), url=there)
        assert get(site, "-naïve key", url=back) == noise(size, seed)
    assert (stat(owner, "kv_keys"), stat(owner, "kv_pool_bytes") > 0) == (1, size > 56)


def test_a_deleted_key_is_gone(site, owner):
    put(site, "k", b"v")
    assert_refused(kv(site, "get", "K"), ERROR, "no such key")
    assert kv(site, "del", "k").returncode == 0
    assert_refused(kv(site, "get", "k"), ERROR, "no such key")
    assert_refused(kv(site, "del", "k"), ERROR, "no such key")


def test_keys_and_values_past_their_limits_are_refused(site, owner):
    put(site, "k" * 255, b"kept")
    assert_refused(kv(site, "put", "k" * 256), ERROR, "a key has 1 to 255 bytes, not 256")
    assert_refused(kv(site, "get", ""), ERROR, "a key has 1 to 255 bytes, not 0")
    assert_refused(kv(site, "put", "k" * 255, bytes(MIB + 1)), ERROR, "a value can be 1 MiB at most")
    assert get(site, "k" * 255) == b"kept"


def test_it_needs_a_server_and_ends_with_it():
    ok("a.db", "CREATE VIEW v AS SELECT * FROM sqlshield_kv")
    assert_refused(run("kv", "get", "a.db", "k"), ERROR, "run `sqlshield serve`")
    with Server("a.db"):
        ok("kv", "put", "a.db", "k", stdin=MARKER)
        ok("a.db", "CREATE TABLE kept AS SELECT * FROM v")
    with Server("a.db") as server:
        assert_refused(run("kv", "get", server.url, "k"), ERROR, "no such key")
    assert (
        ok("a.db", "SELECT count(*) FROM v", "SELECT * FROM kept")
        == f"0\nk|{MARKER.decode()}|{len(MARKER)}\n"
    )


def test_a_full_pool_keeps_what_it_has_and_uses_freed_space_for_any_size(tmp_path):
    with Site(tmp_path, "--kv-size", "2MiB") as site:
        put(site, "a", noise(MIB))
        put(site, "b", noise(100))
        assert_refused(kv(site, "put", "a", bytes(MIB)), ERROR, "limit of 2 MiB: delete some keys, or raise")
        assert get(site, "a") == noise(MIB)
        assert kv(site, "del", "b").returncode == 0
        put(site, "a", noise(MIB, 1))
        assert get(site, "a") == noise(MIB, 1)


@pytest.mark.parametrize("transport", [0, 1], ids=["tcp", "shm"])
def test_payloads_cross_the_boundary_only_for_sql_that_reads_them(site, owner, transport):
    def crossing(action):
        query = "SELECT value FROM sqlshield_stats WHERE name IN ('bytes_in', 'bytes_out') ORDER BY name"
        before = owner.rows(query)
        action()
        return [now - then for (now,), (then,) in zip(owner.rows(query), before, strict=True)]

    url, a_login = site.server.urls[transport], 16 * 1024
    assert max(crossing(lambda: put(site, "k", noise(MIB), url=url))) < a_login
    assert max(crossing(lambda: get(site, "k", url=url))) < a_login
    assert max(crossing(lambda: owner.rows("SELECT key, size FROM sqlshield_kv"))) < a_login
    assert all(
        MIB < count < MIB + a_login
        for count in crossing(lambda: owner.rows("SELECT value FROM sqlshield_kv"))
    )


def test_sql_joins_with_the_values_and_cannot_change_them(site, owner):
    for key, value in {"note:1": b"one", "note:2": MARKER, "5": b"five", "05": b"oh five"}.items():
        put(site, key, value)
    join = "SELECT id.value, kv.value FROM generate_series(1, 3) id LEFT JOIN sqlshield_kv kv ON key = 'note:' || id.value"
    assert owner.rows(join) == [(1, b"one"), (2, MARKER), (3, None)]
    for test, keys in {
        "key = 'NOTE:1' COLLATE NOCASE": ["note:1"],
        "key = 5": ["5"],
        "key = CAST(5 AS INTEGER)": ["05", "5"],
        "key IN ('5', 'note:2', 'other', NULL, x'35')": ["5", "note:2"],
        "key IN (SELECT CAST(5 AS INTEGER))": ["05", "5"],
        "(key, 1) IN (SELECT CAST(5 AS INTEGER), 1)": ["05", "5"],
        "key > '' AND " * 32 + "key IN (SELECT CAST(5 AS INTEGER))": ["05", "5"],
        "key = '5' OR key = '05' OR size = 4": ["05", "5"],
    }.items():
        assert owner.rows(f"SELECT key FROM sqlshield_kv WHERE {test} ORDER BY 1") == [(key,) for key in keys]
    for sql in "DELETE FROM sqlshield_kv", "INSERT INTO sqlshield_kv VALUES ('a', 'b', 1)":
        assert "may not be modified" in owner.attempt(sql).message


def test_a_reader_only_gets_and_a_writer_does_all(site, owner):
    put(site, "k", MARKER, user="walt")
    assert get(site, "k", user="rita") == MARKER
    assert_refused(kv(site, "put", "k", noise(MIB), user="rita"), REFUSED, "this session may only read")
    assert_refused(kv(site, "del", "k", user="rita"), REFUSED, "this session may only read")
    assert kv(site, "del", "k", user="walt").returncode == 0


@pytest.mark.parametrize("privilege", ["SELECT", "INSERT", "UPDATE", "DELETE"])
def test_a_member_has_only_what_is_granted(site, owner, privilege):
    put(site, "old", MARKER)
    owner.run(f"GRANT {privilege} ON SQLSHIELD_KV TO mia")
    calls = {
        "SELECT": ("get", "old"),
        "INSERT": ("put", "new"),
        "UPDATE": ("put", "old"),
        "DELETE": ("del", "old"),
    }
    statuses = {needed: kv(site, *call, MARKER, user="mia").returncode for needed, call in calls.items()}
    reads = site.session("mia").attempt("SELECT count(*) FROM sqlshield_kv").status == Status.OK
    owner.run("REVOKE ALL ON sqlshield_kv FROM mia")
    assert statuses == {needed: 0 if needed == privilege else REFUSED for needed in calls}
    assert reads == (privilege == "SELECT")


def test_a_view_shares_some_keys(site, owner):
    put(site, "mia/a", MARKER)
    put(site, "max/a", b"hidden")
    owner.run("CREATE VIEW mine AS SELECT * FROM sqlshield_kv WHERE key GLOB current_user() || '/*'")
    owner.run("GRANT SELECT ON mine TO mia")
    assert site.session("mia").rows("SELECT key, value FROM mine") == [("mia/a", MARKER)]
    assert_refused(kv(site, "get", "mia/a", user="mia"), REFUSED, "takes GRANT SELECT ON sqlshield_kv")
    owner.run("DROP VIEW mine")


def test_grants_on_a_real_table_of_that_name_do_not_open_the_store(site, owner):
    put(site, "k", MARKER)
    owner.run("CREATE TABLE sqlshield_kv AS SELECT 'own' AS key", "GRANT SELECT ON sqlshield_kv TO mia")
    mia = site.session("mia")
    assert mia.rows("SELECT key FROM sqlshield_kv") == [("own",)]
    assert "no grant on it" in mia.attempt("SELECT key FROM temp.sqlshield_kv").message
    assert kv(site, "get", "k", user="mia").returncode == REFUSED
    owner.run("DROP TABLE sqlshield_kv")
    assert kv(site, "get", "k", user="mia").returncode == REFUSED


def through_relay(site, operation, key, value=b"", change=lambda record: record):
    """The command's outcome, and the relay. `change` gets each payload's record."""
    relay = Relay(site.server.url, lambda r: change(r.data) if r.data[0] == PAYLOAD_RECORD else r.data)
    with listening(relay) as url:
        return kv(site, operation, key, value, url=url), relay


def payload_of(site, key):
    (record,) = (r for r in through_relay(site, "get", key)[1].sent(DOWN) if r[0] == PAYLOAD_RECORD)
    return record


def flip_a_bit(record):
    return record[:-1] + bytes([record[-1] ^ 1])


def test_the_traffic_holds_no_key_or_value_and_no_payload_twice(site, owner):
    relays = [through_relay(site, call, "confidential", MARKER)[1] for call in ("put", "put", "get")]
    records = [record for relay in relays for record in relay.sent(UP) + relay.sent(DOWN)]
    first, second, returned = (record for record in records if record[0] == PAYLOAD_RECORD)
    assert first != second == returned and len(first) == 5 + len(MARKER)
    assert not any(text in b"".join(records) for text in (b"confidential", MARKER[:8]))


@pytest.mark.parametrize("kind", ["changed", "swapped", "stale"])
def test_a_wrong_payload_is_refused_and_logged(site, owner, kind):
    put(site, "k", MARKER)
    stale = payload_of(site, "k")
    put(site, "k", MARKER)
    put(site, "other", MARKER)
    wrong = {
        "changed": flip_a_bit(payload_of(site, "k")),
        "swapped": payload_of(site, "other"),
        "stale": stale,
    }
    before = bad_payloads(owner)
    assert_refused(
        through_relay(site, "get", "k", change=lambda _: wrong[kind])[0], VIOLATION, "is reported to"
    )
    assert bad_payloads(owner) == before + 1
    assert (
        json.loads(site.ok("log", site.database, "--json").splitlines()[-1].strip("[],"))["kind"]
        == "bad payload"
    )
    assert get(site, "k") == MARKER


@pytest.mark.parametrize(
    "change",
    [
        lambda record: payload_record(record[5:-1]),
        lambda record: record[:1] + u32(len(MARKER) + 1) + record[5:],
        lambda record: record[:1] + u32(MIB + 1) + record[5:],
        lambda record: record * 2,
        lambda record: b"\x17" + record[1:],
    ],
    ids=["shorter", "longer", "too long", "twice", "as TLS"],
)
def test_a_payload_out_of_shape_is_a_violation(site, owner, change):
    put(site, "k", MARKER)
    assert_refused(through_relay(site, "get", "k", change=change)[0], VIOLATION, "integrity violation")


def test_a_payload_that_was_stored_wrong_fails_sql_too_and_the_server_goes_on(site, owner):
    assert through_relay(site, "put", "k", MARKER, flip_a_bit)[0].returncode == 0
    before = bad_payloads(owner)
    assert_refused(kv(site, "get", "k"), VIOLATION, "not the one that was stored")
    assert_refused(
        site.run(site.server.url, "SELECT value FROM sqlshield_kv"),
        VIOLATION,
        "the value of k in sqlshield_kv",
    )
    assert bad_payloads(owner) == before + 2
    owner.run("BEGIN", "CREATE VIEW v AS SELECT value FROM sqlshield_kv", "GRANT SELECT ON v TO mia")
    reply = owner.attempt("SELECT * FROM v")
    assert (reply.status, reply.in_transaction) == (Status.VIOLATION, True)
    owner.run("COMMIT")
    reply = site.session("mia").attempt("SELECT * FROM v")
    assert reply.status == Status.VIOLATION and "the value of a key in" in reply.message
    owner.run("DROP VIEW v")
    put(site, "k", MARKER)
    assert owner.rows("SELECT value FROM sqlshield_kv") == [(MARKER,)]
