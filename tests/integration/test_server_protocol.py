"""docs/protocol.md, held against the server by a client that shares no code with it."""

import json
import math
import random
import ssl
from pathlib import Path

import pytest
from serving import wait_until
from sites import (
    BE_PATIENT,
    ENDLESS,
    MIB,
    Site,
    assert_fails,
    assert_goodbye,
    await_state,
    column,
    openssl,
    requests_of,
    stat,
    state_of,
)
from wire_client import (
    CANCEL,
    Credential,
    Failure,
    Purpose,
    Request,
    Role,
    Status,
    add_user,
    batch,
    execute,
    execute_next,
    fetch,
    frame,
    log_in,
    parameters,
    server_key_in,
    string,
    tls_context,
    u8,
    u32,
    u64,
)

RECOVERY_KEY = bytes(range(32))
RECOVERY_SLOT = 3
LIST_USERS, LIST_KEYS, CLAIM = frame(Request.LIST_USERS), frame(Request.LIST_KEYS), frame(Request.CLAIM)


def add_recovery_key(key):
    return frame(Request.ADD_KEY, u8(RECOVERY_SLOT), string(key), string("label"))


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("protocol"), "--workers", 2) as site:
        site.enrol("rita", Role.READER)
        site.enrol("walt", Role.WRITER)
        site.enrol("mia", Role.MEMBER)
        owner = site.session()
        owner.ask(add_user("paula", Role.READER, "open sesame", Credential.PASSWORD)).checked()
        owner.ask(add_recovery_key(RECOVERY_KEY)).checked()
        site.hang_up()
        yield site


@pytest.fixture
def owner(site):
    session = site.session()
    session.run("DROP TABLE IF EXISTS t", "CREATE TABLE t(x UNIQUE)")
    return session


def session_as(site, role, purpose):
    if role == Role.NONE:
        return site.stranger().log_in(purpose, kind=Credential.RECOVERY_KEY, secret=RECOVERY_KEY)
    return site.session(
        {Role.READER: "rita", Role.WRITER: "walt", Role.OWNER: None, Role.MEMBER: "mia"}[role], purpose
    )


def commit_number(site):
    with site.session() as session:
        return session.welcome.one("DATABASE")[1]


# The channel


def der_parts(data):
    """The elements of a sequence in DER, each with its header."""

    def bounds(at):
        count = data[at + 1] & 0x7F if data[at + 1] & 0x80 else 0
        start = at + 2 + count
        return start, start + (int.from_bytes(data[at + 2 : start], "big") if count else data[at + 1])

    at, end = bounds(0)
    while at < end:
        yield data[at : (at := bounds(at)[1])]


def test_the_server_key_signs_the_certificate(site):
    certificate = site.stranger().certificate
    signed, _, signature = der_parts(certificate)
    Path("signed").write_bytes(signed)
    Path("signature").write_bytes(signature[-64:])
    Path("key").write_bytes(bytes.fromhex("302a300506032b6570032100") + server_key_in(certificate))
    key = ["-pubin", "-keyform", "DER", "-inkey", "key"]
    assert b"Success" in openssl(
        "pkeyutl", "-verify", *key, "-rawin", "-in", "signed", "-sigfile", "signature"
    )


def test_there_is_only_tls_1_3_and_no_resumption(site):
    session = site.session()
    assert session.socket.version() == "TLSv1.3"
    assert not (session.socket.session and session.socket.session.has_ticket)
    old = tls_context()
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION"):
        site.stranger(old)


# Statements


def test_values_keep_their_types(owner):
    values = [None, 0, -(2**63), 2**63 - 1, 0.1, -math.inf, 5e-324, "", "żółć 😀", "a\0b", b"", b"\0\xff"]
    values += ["x" * MIB, random.Random(1).randbytes(3 * MIB)]
    names = {type(None): "null", int: "integer", float: "real", str: "text", bytes: "blob"}
    for item in values:
        assert owner.rows("SELECT ?1, typeof(?1)", item) == [(item, names[type(item)])]
    assert (
        owner.ask(batch(owner.prepare("INSERT INTO t VALUES (?)"), zip(values, strict=False))).one(
            "BATCH_DONE"
        )
        == 14
    )
    assert column(owner) == values
    assert owner.rows("SELECT ?, ?", 1) == [(1, None)]


def test_prepare_describes_the_statement(owner):
    owner.run("ALTER TABLE t ADD y VARCHAR(3)")
    first = "SELECT y, :a AS z FROM t WHERE x = ?;"
    reply = owner.ask(frame(Request.PREPARE, string(first + " SELECT 2")))
    assert reply.one("STATEMENT")[1:] == (len(first), 0, 1, [":a", ""])
    assert reply.one("COLUMNS") == [("y", "VARCHAR(3)"), ("z", "")]
    for sql, kind_and_read_only in [("DELETE FROM t", (0, 0)), ("EXPLAIN QUERY PLAN SELECT 1", (2, 1))]:
        assert owner.ask(frame(Request.PREPARE, string(sql))).one("STATEMENT")[2:4] == kind_and_read_only
    assert owner.prepare(" -- nothing") == 0
    reply = owner.attempt("SELECT x, nonesuch FROM t")
    assert (reply.status, reply.sqlite_code, reply.offset) == (Status.SQL, 1, 10)
    assert reply.message == "no such column: nonesuch"


def test_a_reply_ends_with_the_state_of_the_session(owner):
    assert owner.attempt("BEGIN").in_transaction
    reply = owner.attempt("INSERT INTO t(rowid, x) VALUES (6, 'a'), (7, 'b')")
    assert (reply.in_transaction, reply.changes, reply.total_changes, reply.last_rowid) == (True, 2, 2, 7)
    assert not owner.attempt("COMMIT").in_transaction


def test_columns_come_again_when_another_session_has_changed_them(site, owner):
    owner.run("INSERT INTO t VALUES (1)")
    everything = owner.prepare("SELECT * FROM t")
    site.session("walt").run("ALTER TABLE t ADD y DEFAULT 2")
    reply = owner.ask(execute(everything), everything)
    assert (reply.one("COLUMNS"), reply.rows) == ([("x", ""), ("y", "")], [(1, 2)])


def test_statements_are_private_and_counted(site, owner):
    statements = [owner.prepare("SELECT 1") for _ in range(256)]
    assert_fails(site.session().ask(execute(statements[0])), Status.INVALID)
    assert_fails(owner.attempt("SELECT 1"), Status.INVALID, "256 statements")
    owner.send(frame(Request.FINISH, u32(statements[0])))
    assert_fails(owner.ask(execute(statements[0])), Status.INVALID)
    assert owner.value("SELECT 1") == 1


def test_thousands_of_requests_are_answered_in_order(owner):
    count = 4000
    insert, select = owner.prepare("INSERT INTO t VALUES (?)"), owner.prepare("SELECT max(x) FROM t")
    owner.send(*(execute(insert, number) + execute(select) for number in range(count)))
    for number in range(count):
        assert owner.receive().checked().last_rowid == number + 1
        assert owner.receive(select).rows == [(number,)]


def test_a_request_may_arrive_a_byte_at_a_time(owner):
    echo = owner.prepare("SELECT ?")
    for byte in execute(echo, "slowly") + CANCEL[:-1]:
        owner.send(bytes([byte]))
    assert owner.receive(echo).rows == [("slowly",)]
    assert owner.ask(CANCEL[-1:] + execute(echo, 2), echo).rows == [(2,)]


def test_execute_next_runs_only_after_a_success(owner):
    insert = owner.prepare("INSERT INTO t VALUES (?)")
    owner.send(execute(insert, 1), *(execute_next(insert, x) for x in (2, 2, 3, 4)))
    owner.send(execute(insert, 5), execute_next(insert, 6))
    statuses = [owner.receive().status.name for _ in range(7)]
    assert statuses == ["OK", "OK", "SQL", "CANCELLED", "CANCELLED", "OK", "OK"]
    assert column(owner) == [1, 2, 5, 6]


def test_a_batch_stops_at_its_first_failure(owner):
    insert = owner.prepare("INSERT INTO t VALUES (?) RETURNING x")
    reply = owner.ask(batch(insert, zip([1, 2, 1, 3], strict=False)))
    assert (reply.one("BATCH_DONE"), reply.status, reply.rows) == (2, Status.SQL, [])
    assert owner.ask(batch(insert, [])).checked().one("BATCH_DONE") == 0
    reply = owner.ask(frame(Request.BATCH, u32(insert), parameters(4), parameters(5)[:-1]))
    assert (reply.one("BATCH_DONE"), reply.status) == (1, Status.INVALID)
    assert column(owner) == [1, 2, 4]


def test_rows_come_in_pieces_and_statements_interleave(owner):
    sql = "SELECT value, zeroblob(1000) FROM generate_series(?, 1000)"
    first, second = owner.prepare(sql), owner.prepare(sql)
    head = owner.ask(execute(first, 1), first)
    assert head.has_more and 50 < len(head.rows) < 70
    assert owner.ask(execute(second, 500), second).rows[0][0] == 500
    owner.send(fetch(first))
    assert [row[0] for row in head.rows + owner.complete(first).rows] == list(range(1, 1001))
    assert_fails(owner.ask(fetch(first)), Status.CANCELLED)


def test_clients_that_stop_reading_hold_no_worker_and_little_memory(site, owner):
    """Each asks for 120 MB, and there are more of them than workers."""
    asked, sluggards, heap_before = 2000, [site.session() for _ in range(3)], stat(owner, "heap_bytes")
    for session in sluggards:
        rows = session.start("SELECT value, zeroblob(6000) FROM generate_series(1, 1 << 62)")
        session.send(fetch(rows) * asked)
    history = []

    def have_stalled():
        history.append([(requests_of(each, owner), state_of(each, owner)) for each in sluggards])
        return history[-5:] == [[(count, "in transaction") for count, _ in history[-1]]] * 5

    wait_until(have_stalled)
    assert all(count < asked / 2 for count, _ in history[-1])
    assert stat(owner, "heap_bytes") - heap_before < len(sluggards) * MIB
    owner.run("INSERT INTO t VALUES (1)")
    numbers = [row[0] for _ in range(history[-1][-1][0] + 50) for row in session.receive(rows).rows]
    assert numbers == list(range(1, len(numbers) + 1))


# CANCEL


def test_cancel_stops_a_running_statement(site, owner):
    victim = site.session()
    victim.start(ENDLESS)
    await_state(victim, "running", owner)
    assert_fails(victim.ask(CANCEL), Status.CANCELLED, "interrupted")
    assert victim.value("SELECT count(*) FROM generate_series(1, 100000)") == 100000


def test_cancel_stops_a_writer_that_waits(site, owner):
    owner.run("BEGIN IMMEDIATE")
    victim = site.session()
    victim.run(BE_PATIENT)
    victim.start("INSERT INTO t VALUES ('cancelled')")
    await_state(victim, "waiting", owner)
    assert_fails(victim.ask(CANCEL), Status.CANCELLED)
    owner.run("COMMIT", "INSERT INTO t VALUES ('first')")
    victim.run("INSERT INTO t VALUES ('second')")
    assert column(owner) == ["first", "second"]


def test_cancel_stops_the_requests_before_it_and_none_after_it(owner):
    insert, endless = owner.prepare("INSERT INTO t VALUES (?)"), owner.prepare(ENDLESS)
    owner.send(execute(endless), *(execute(insert, x) for x in range(1000)), batch(insert, [[-1]]))
    owner.send(CANCEL, execute(insert, "after"))
    assert [owner.receive().status for _ in range(1003)] == [Status.CANCELLED] * 1002 + [Status.OK]
    assert column(owner) == ["after"]


def test_a_cancel_with_nothing_before_it_does_nothing(owner):
    owner.run("BEGIN", "INSERT INTO t VALUES (1)")
    owner.send(CANCEL, CANCEL)
    owner.run("COMMIT")
    assert column(owner) == [1]


def test_bytes_in_a_value_are_no_cancel(owner):
    assert owner.value("SELECT length(?) FROM generate_series(1, 1) ", CANCEL * 50000) == 250000


def test_a_cancelled_fetch_undoes_a_write_that_has_rows_left(owner):
    insert = owner.start("INSERT INTO t SELECT value FROM generate_series(1, 20000) RETURNING x")
    assert owner.receive(insert).has_more
    assert_fails(owner.ask(fetch(insert) + CANCEL), Status.CANCELLED)
    assert column(owner) == []


# Bad frames


def test_a_malformed_request_gets_an_error_and_the_session_goes_on(owner):
    insert = owner.prepare("INSERT INTO t VALUES (?)")
    for request in [
        *(frame(kind) for kind in (0, 126, 127, 128, 129, 255)),
        frame(Request.PREPARE),
        frame(Request.PREPARE, string("SELECT 1"), b"x"),
        frame(Request.PREPARE, string("SELECT 1")[:-1], b"x"),
        frame(Request.PREPARE, u32(2**32 - 1), b"SELECT 1\0"),
        frame(Request.PREPARE, string("SELECT\0 1")),
        *(execute(statement) for statement in (0, insert + 1, 257, 2**32 - 1)),
        execute(insert, 1, 2),
        frame(Request.EXECUTE, u32(insert)),
        frame(Request.EXECUTE, u32(insert), u32(1), u8(5)),
        frame(Request.EXECUTE, u32(insert), u32(1), u8(4), u32(100), b"\0"),
        frame(Request.EXECUTE, u32(insert), parameters(1), b"x"),
        frame(Request.FETCH, u32(insert), b"x"),
        frame(Request.CANCEL, b"x"),
        frame(Request.LIST_USERS, b"x"),
        frame(Request.ROTATE_KEY),
        add_user("a b", Role.READER, bytes(32)),
        add_user("short", Role.READER, bytes(31)),
        add_user("nobody", Role.NONE, bytes(32)),
        add_user("above", 5, bytes(32)),
        add_user("recovering", Role.OWNER, bytes(32), Credential.RECOVERY_KEY),
    ]:
        assert owner.ask(request).status == Status.INVALID, request
    assert column(owner) == []
    assert len(owner.ask(LIST_USERS).items["USER"]) == 5


def test_damaged_requests_never_bring_the_server_down(site, owner):
    chance, session = random.Random(6), site.session("rita")
    session.prepare("SELECT 1 WHERE ?1 = ?2 AND ?3 = ?4 AND 0")
    sound = [
        request for kind, request in sample_requests().items() if kind not in (Request.CLOSE, Request.LOG_IN)
    ]
    sound += [execute(1, 1, 2.0, "three", b"four"), batch(1, [[1, "two"], [None]])] * 5
    for _ in range(3000):
        request = chance.choice(sound)
        payload = bytearray(request[5:])
        for _ in range(chance.randrange(3) if payload else 0):
            payload[chance.randrange(len(payload))] = chance.choice([0, 1, 4, 0x7F, 0xFF])
        cut = chance.choice([len(payload), chance.randrange(len(payload) + 1)])
        assert not session.ask(frame(request[4], payload[:cut]), 1).is_goodbye
    assert owner.value("SELECT 1") == 1


def test_a_frame_past_the_protocols_bound_ends_the_session(owner):
    assert_fails(owner.ask(u32(2**30 + 1) + u8(Request.PREPARE)), Status.INVALID, "larger than")
    assert owner.has_ended()


def test_close_ends_the_session_and_its_transaction(site, owner):
    owner.run("BEGIN", "INSERT INTO t VALUES (1)")
    owner.ask(frame(Request.CLOSE)).checked()
    assert owner.has_ended()
    assert column(site.session()) == []


# Logging in


def sample_requests(path="/nonexistent/b.db"):
    """A well-formed request of each type that has a reply. None does lasting harm where it is allowed."""
    opening, no_secret = u32(1) + string("") + u64(0), u8(0) + string("")
    payloads = {
        Request.OPEN: opening,
        Request.PREPARE: string("SELECT 1"),
        Request.EXECUTE: u32(1) + parameters(),
        Request.EXECUTE_NEXT: u32(1) + parameters(),
        Request.BATCH: u32(1) + parameters(),
        Request.FETCH: u32(1),
        Request.OPEN_FILE: opening + string(path) + u8(Purpose.READ) + no_secret,
        Request.LIST_KEYS: b"",
        Request.ADD_KEY: add_recovery_key(bytes(32))[5:],
        Request.ROTATE_KEY: u32(0),
        Request.VERIFY: b"",
        Request.COPY: string(path),
        Request.TRANSFER: string("main") + string(path) + u8(Purpose.WRITE) + bytes(16) + no_secret,
        Request.REBUILD: string("main") + string("copy"),
        Request.READ_IMAGE: string("copy") + u64(0),
        Request.LIST_USERS: b"",
        Request.ADD_USER: add_user("passing", Role.READER, bytes([7]) * 32)[5:],
        Request.REMOVE_USER: string("passing"),
        Request.CLAIM: b"",
        Request.READ_BACKUP: u64(0),
        Request.SERVE: u64(4) * 2 + u64(MIB) * 6 + u8(0) + u32(0),
        Request.CLOSE: b"",
        Request.LOG_IN: log_in()[5:],
    }
    assert set(payloads) == set(Request) - {Request.FINISH, Request.CANCEL}
    return {kind: frame(kind, payload) for kind, payload in payloads.items()}


def test_nothing_comes_before_log_in(site):
    requests = sample_requests(str(site.database))
    del requests[Request.LOG_IN]
    for kind, request in requests.items():
        stranger = site.stranger(site.identity().context)
        reply = stranger.ask(request + log_in())
        assert reply.status in (Status.INVALID, Status.REFUSED) and not reply.items, kind
        assert stranger.has_ended(), kind
    for silent in (CANCEL, frame(Request.FINISH, u32(1))):
        stranger = site.stranger(site.identity().context)
        stranger.send(silent + log_in())
        assert stranger.has_ended()


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (log_in(version=0), "version 1"),
        (frame(Request.LOG_IN, u32(2), b"a later layout"), "version 1"),
        (frame(Request.LOG_IN, log_in()[5:], b"x"), "malformed"),
        (log_in(user="x" * 5000), "larger than"),
        *((log_in(purpose), "malformed") for purpose in (0, 3, 4, 7, 8, 10, 255)),
    ],
    ids=lambda given: given if isinstance(given, str) else given[:10].hex(),
)
def test_a_malformed_log_in_ends_the_session(site, request_, words):
    stranger = site.stranger(site.identity().context)
    assert_fails(stranger.ask(request_), Status.INVALID, words)
    assert stranger.has_ended()


def test_each_credential_logs_in_and_requests_may_follow_at_once(site):
    by_password = log_in(user="paula", kind=Credential.PASSWORD, secret="open sesame")
    for context, request, user, role in [
        (None, by_password, "paula", Role.READER),
        (site.identity().context, by_password, "paula", Role.READER),
        (site.identity("walt").context, log_in(), "walt", Role.WRITER),
        (site.identity("walt").context, log_in(user="walt"), "walt", Role.WRITER),
    ]:
        session = site.stranger(context)
        welcome = session.ask(request + frame(Request.PREPARE, string("SELECT 1"))).checked()
        assert welcome.one("SESSION")[1:4] == (user, role, 64 * MIB)
        assert welcome.one("DATABASE")[2:] == (1, 0, role == Role.READER)
        assert session.receive().one("STATEMENT")[0] == 1


def test_a_wrong_credential_is_refused_alike_and_logged(tmp_path):
    with Site(tmp_path) as site:
        site.enrol("walt", Role.WRITER)
        site.session().ask(add_user("paula", Role.OWNER, "open sesame", Credential.PASSWORD)).checked()
        assert site.session().rows("SELECT * FROM sqlshield_violations") == []
        walt, unknown = site.identity("walt"), site.identity("unknown")
        home_key = next((tmp_path / "home/keys").iterdir()).read_text().split("key: ")[1].split()[0]
        messages = set()
        for identity, kind, user, secret in [
            (None, Credential.KEY, "", b""),
            (None, Credential.KEY, "walt", walt.public_key),
            (unknown, Credential.KEY, "", b""),
            (unknown, Credential.KEY, "walt", b""),
            (walt, Credential.KEY, "paula", b""),
            (None, Credential.PASSWORD, "paula", b"open sesam"),
            (None, Credential.PASSWORD, "nobody", b"open sesame"),
            (walt, Credential.PASSWORD, "walt", walt.public_key),
            (None, Credential.RECOVERY_KEY, "", bytes(32)),
            (None, Credential.RECOVERY_KEY, "", b""),
            (None, Credential.RECOVERY_KEY, "", bytes.fromhex(home_key)),
        ]:
            stranger = site.stranger(identity and identity.context)
            reply = stranger.ask(log_in(Purpose.MANAGE, user, kind, secret) + LIST_USERS)
            assert reply.status == Status.REFUSED and stranger.has_ended(), (kind, user, secret)
            messages.add((kind, reply.message))
        assert len(messages) == len(Credential)
        logged = site.session().rows("SELECT kind FROM sqlshield_violations")
        assert logged == [("failed authentication",)]
        assert json.loads(site.ok("log", site.database, "--json"))["kind"] == "failed authentication"


# Who may ask what

SQL = {Request.PREPARE, Request.EXECUTE, Request.EXECUTE_NEXT, Request.BATCH, Request.FETCH}
SQL |= {Request.REBUILD, Request.READ_IMAGE}
USERS = {Request.LIST_USERS, Request.ADD_USER, Request.REMOVE_USER}
KEYS = {Request.LIST_KEYS, Request.ADD_KEY, Request.ROTATE_KEY}
LOCAL = {Request.OPEN, Request.OPEN_FILE, Request.COPY, Request.TRANSFER, Request.SERVE}
# Beside CLOSE. Any other pair cannot log in.
COPIES = {Request.REBUILD, Request.READ_IMAGE}
ALLOWED = {
    (Role.NONE, Purpose.MANAGE): USERS,
    (Role.READER, Purpose.WRITE): SQL,
    (Role.READER, Purpose.READ): SQL,
    (Role.WRITER, Purpose.WRITE): SQL,
    (Role.WRITER, Purpose.READ): SQL,
    (Role.MEMBER, Purpose.WRITE): SQL - COPIES,
    (Role.MEMBER, Purpose.READ): SQL - COPIES,
    (Role.OWNER, Purpose.WRITE): SQL | USERS | KEYS,
    (Role.OWNER, Purpose.READ): SQL | {Request.LIST_USERS, Request.LIST_KEYS},
    (Role.OWNER, Purpose.VERIFY): {Request.VERIFY, Request.LIST_KEYS},
    (Role.OWNER, Purpose.BACK_UP): {Request.READ_BACKUP, Request.LIST_KEYS},
    (Role.OWNER, Purpose.MANAGE): USERS | KEYS,
}
REMOTE_PURPOSES = [Purpose.WRITE, Purpose.READ, Purpose.VERIFY, Purpose.BACK_UP, Purpose.MANAGE]


def allowed_of(session, requests):
    """The types of the requests that succeed. The others must be refused outright."""
    allowed = set()
    for kind, request in requests.items():
        if kind == Request.PREPARE:
            request = frame(kind, string("SELECT zeroblob(40000) FROM generate_series(1, 3)"))
        if kind == Request.FETCH:
            session.ask(requests[Request.EXECUTE], 1)
        reply = session.ask(request, 1)
        if not reply.status:
            allowed.add(kind)
            continue
        refusals = [Status.REFUSED] if kind in LOCAL else [Status.REFUSED, Status.INVALID]
        assert reply.status in refusals and not reply.items and not reply.is_goodbye, (kind, reply)
    return allowed


@pytest.mark.parametrize("purpose", REMOTE_PURPOSES, ids=lambda purpose: purpose.name)
@pytest.mark.parametrize("role", Role, ids=lambda role: role.name)
def test_a_session_may_ask_only_what_its_role_and_purpose_allow(site, owner, role, purpose):
    if (role, purpose) not in ALLOWED:
        with pytest.raises(Failure, match="^REFUSED"):
            session_as(site, role, purpose)
        assert site.connections[-1].has_ended()
        return
    Path("empty").touch()
    requests = sample_requests(str(Path("empty").resolve()))
    second_log_in, before = requests.pop(Request.LOG_IN), commit_number(site)
    assert allowed_of(session_as(site, role, purpose), requests) == ALLOWED[role, purpose] | {Request.CLOSE}
    assert (commit_number(site) > before) == (Request.ADD_USER in ALLOWED[role, purpose])
    assert Path("empty").read_bytes() == b""
    if Request.ADD_KEY in ALLOWED[role, purpose]:
        owner.ask(frame(Request.ROTATE_KEY, u32(owner.ask(LIST_KEYS).items["KEY"][-1][0]))).checked()
    session = session_as(site, role, purpose)
    assert_fails(session.ask(second_log_in), Status.INVALID)
    assert session.has_ended()


CHANGES = [
    "INSERT INTO t VALUES (3)",
    "WITH c AS (SELECT 3) REPLACE INTO t SELECT * FROM c RETURNING x",
    "UPDATE t SET x = x + 10",
    "DELETE FROM t",
    "INSERT INTO v VALUES (3)",
    "INSERT INTO temp.trap VALUES (3)",
    "CREATE TABLE u(x)",
    "CREATE INDEX i ON t(x)",
    "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END",
    "CREATE VIRTUAL TABLE w USING fts5(x)",
    "ALTER TABLE t RENAME TO u",
    "DROP TABLE t",
    "ANALYZE",
    "REINDEX",
    "VACUUM",
    "PRAGMA user_version = 7",
    "PRAGMA main.application_id = 7",
    "PRAGMA incremental_vacuum",
    "INSERT INTO f(f) VALUES ('optimize')",
    "INSERT INTO f(f) VALUES ('rebuild')",
    "INSERT INTO f(f, rank) VALUES ('automerge', 2)",
    "DELETE FROM f_data",
    "UPDATE sqlite_schema SET sql = sql || ' '",
]
# These may succeed, as long as they come to nothing.
TRICKS = [
    "PRAGMA query_only = 0",
    "PRAGMA writable_schema = 1",
    "PRAGMA schema_version = 99",
    "PRAGMA auto_vacuum = 2",
    "PRAGMA journal_mode = wal",
    "PRAGMA locking_mode = exclusive",
    "PRAGMA optimize = 0x10002",
    "SELECT * FROM pragma_optimize(0x10002)",
    "PRAGMA wal_checkpoint(truncate)",
    "ATTACH '' AS scratch",
    "CREATE TABLE scratch.s AS SELECT * FROM t",
    "BEGIN EXCLUSIVE",
]


@pytest.mark.parametrize(("role", "purpose"), [(Role.READER, Purpose.WRITE), (Role.OWNER, Purpose.READ)])
def test_a_session_that_only_reads_changes_nothing_by_any_route(site, owner, role, purpose):
    owner.run(
        "INSERT INTO t VALUES (1), (2)",
        "CREATE VIEW IF NOT EXISTS v AS SELECT x FROM t",
        "CREATE TRIGGER IF NOT EXISTS through INSTEAD OF INSERT ON v BEGIN INSERT INTO t VALUES (new.x); END",
        "CREATE VIRTUAL TABLE IF NOT EXISTS f USING fts5(words)",
        "INSERT INTO f VALUES ('some words')",
    )
    before, reader = commit_number(site), session_as(site, role, purpose)
    reader.run("CREATE TEMP TABLE trap(x)", "INSERT INTO trap VALUES (0)")
    reader.run("CREATE TEMP TRIGGER sprung AFTER INSERT ON trap BEGIN INSERT INTO t VALUES (new.x); END")
    for trick in TRICKS:
        reader.attempt(trick)
        for sql in CHANGES:
            assert reader.attempt(sql).status == Status.SQL, (trick, sql)
    assert_fails(reader.ask(batch(reader.prepare("DELETE FROM t"), [[]])), Status.SQL, "may only read")
    owner.run("BEGIN IMMEDIATE", "ROLLBACK")
    reader.attempt("COMMIT")
    assert (commit_number(site), column(reader), column(owner)) == (before, [1, 2], [1, 2])
    owner.run("DROP VIEW v")


def test_only_an_owner_that_may_write_changes_what_holds_for_all(site, owner):
    def settings(session):
        return [session.value(f"PRAGMA {name}") for name in ("vme_mode", "vme_warm_size", "synchronous")]

    before = settings(owner)
    changes = ["vme_mode = 'C-I'", "main.vme_warm_size('9MiB')", "SYNCHRONOUS = NORMAL", "vme_purge"]
    for role, purpose in [
        (Role.READER, Purpose.WRITE),
        (Role.WRITER, Purpose.WRITE),
        (Role.OWNER, Purpose.READ),
    ]:
        session = session_as(site, role, purpose)
        for change in [*changes, "temp.vme_mode = 'C-i'", "main.synchronous = 0"]:
            assert_fails(session.attempt(f"PRAGMA {change}"), Status.SQL, "takes an owner")
        for sql in [
            "PRAGMA temp.synchronous = 0",
            "SELECT * FROM pragma_synchronous(0)",
            "PRAGMA hard_heap_limit = 1",
        ]:
            session.attempt(sql)
        assert settings(session) == before
    owner.run(*(f"PRAGMA {change}" for change in changes))
    assert settings(session) == ["C-I", 9 * MIB, 1]
    owner.run(
        f"PRAGMA vme_mode = '{before[0]}'", f"PRAGMA vme_warm_size = {before[1]}", "PRAGMA synchronous = 2"
    )
    assert settings(session) == before


def test_no_session_reads_or_writes_a_file(site, owner):
    new, files = Path("new.db").resolve(), sorted(site.folder.iterdir())
    for path in (site.database, new, f"file:{new}?mode=rwc"):
        for sql in [f"ATTACH '{path}' AS b", f"ATTACH '' || '{path}' AS b", f"VACUUM INTO '{path}'"]:
            assert_fails(owner.attempt(sql), Status.SQL, "can name no file")
        assert_fails(owner.attempt("ATTACH ? AS b", str(path)), Status.SQL, "can name no file")
        assert_fails(owner.attempt(f"ATTACH /* ':memory:' */ '{path}' AS b"), Status.SQL, "can name no file")
    for sql in ["SELECT readfile(?)", "SELECT writefile(?, 'x')", "SELECT load_extension(?)"]:
        assert_fails(owner.attempt(sql, str(new)), Status.SQL, "no such function")
    assert_fails(owner.attempt(f"PRAGMA temp_store_directory = '{new.parent}'"), Status.SQL, "not allowed")
    assert not new.exists() and sorted(site.folder.iterdir()) == files


def test_temporary_tables_and_attached_memory_are_private(site, owner):
    other = site.session()
    for session in (owner, other):
        session.run("ATTACH ':memory:' AS m", "CREATE TABLE m.mine(x)", "CREATE TEMP TABLE also(x)")
    owner.run("INSERT INTO mine VALUES (1)", "INSERT INTO also VALUES (1)")
    assert other.rows("SELECT * FROM mine UNION ALL SELECT * FROM also") == []


def test_an_unclaimed_database_only_lists_and_is_claimed_once(tmp_path):
    site = Site(tmp_path)
    site.flags = ("--owner", f"ada=ed25519:{site.identity('ada').public_key.hex()}")
    with site:
        for purpose in set(REMOTE_PURPOSES) - {Purpose.MANAGE}:
            with pytest.raises(Failure, match="^REFUSED.*not been claimed"):
                site.session("ada", purpose)
        requests = sample_requests()
        del requests[Request.LOG_IN], requests[Request.CLAIM], requests[Request.CLOSE]
        ada = site.session("ada", Purpose.MANAGE)
        assert ada.welcome.one("SESSION")[-1] == 1
        assert allowed_of(ada, requests) == {Request.LIST_KEYS, Request.LIST_USERS}
        assert ada.ask(LIST_USERS).one("USER")[:4] == ("ada", 3, 1, site.identity("ada").public_key)
        key = ada.ask(CLAIM).checked().one("RECOVERY_KEY")
        assert_fails(ada.ask(CLAIM), Status.INVALID, "awaits no claim")
        site.session("ada").run("CREATE TABLE t(x)")
        rescuer = site.stranger().log_in(Purpose.MANAGE, kind=Credential.RECOVERY_KEY, secret=key)
        rescuer.ask(add_user("heir", Role.OWNER, site.identity("heir").public_key)).checked()
        assert site.session("heir").rows("SELECT * FROM t") == []


# Users


@pytest.mark.parametrize("how", ["removed", "replaced"])
def test_a_changed_users_sessions_end_whatever_they_are_doing(site, owner, how):
    site.enrol("vera", Role.WRITER)
    idle, reading, running, bystander = (site.session(name) for name in ("vera", "vera", "vera", "walt"))
    reading.run("BEGIN", "SELECT * FROM t")
    running.start(ENDLESS)
    await_state(running, "running", owner)
    removal = frame(Request.REMOVE_USER, string("VERA"))
    demotion = add_user("vera", Role.READER, site.identity("vera").public_key, replaces=True)
    owner.ask(removal if how == "removed" else demotion).checked()
    assert_fails(running.receive(), Status.REFUSED, "changed or removed your user")
    for session in (idle, reading, running):
        assert_goodbye(session, Status.REFUSED, "changed or removed your user")
    bystander.run("INSERT INTO t VALUES (1)")
    if how == "replaced":
        assert_fails(site.session("vera").attempt("DELETE FROM t"), Status.SQL, "may only read")
        owner.ask(removal).checked()
    with pytest.raises(Failure, match="^REFUSED"):
        site.session("vera")


def test_a_write_that_waited_behind_its_users_removal_is_not_run(site, owner):
    site.enrol("vera", Role.WRITER)
    vera, remover = site.session("vera"), site.session()
    for session in (vera, remover):
        session.run(BE_PATIENT)
    owner.run("BEGIN IMMEDIATE")
    remover.send(frame(Request.REMOVE_USER, string("vera")))
    await_state(remover, "waiting", owner)
    vera.start("INSERT INTO t VALUES (1)")
    await_state(vera, "waiting", owner)
    owner.run("COMMIT")
    remover.receive().checked()
    assert_goodbye(vera, Status.REFUSED, "removed")
    assert column(owner) == []


def test_removing_a_recovery_key_ends_its_sessions(site, owner):
    key = bytes([9]) * 32
    slot = owner.ask(add_recovery_key(key)).one("KEY")[0]
    rescuer = site.stranger().log_in(Purpose.MANAGE, kind=Credential.RECOVERY_KEY, secret=key)
    owner.ask(frame(Request.ROTATE_KEY, u32(slot))).checked()
    assert_goodbye(rescuer, Status.REFUSED, "")
    with pytest.raises(Failure, match="^REFUSED"):
        site.stranger().log_in(Purpose.MANAGE, kind=Credential.RECOVERY_KEY, secret=key)


def test_an_owner_sees_all_sessions_and_others_their_own(site, owner):
    rita, walt, other_walt = site.session("rita"), site.session("walt"), site.session("walt")
    other_walt.run("BEGIN")
    await_state(other_walt, "in transaction", owner)
    listing = "SELECT id, user, role, transport, is_own FROM sqlshield_sessions ORDER BY id"
    assert rita.rows(listing) == [(rita.id, "rita", "reader", "tcp", 1)]
    assert walt.rows(listing) == [
        (walt.id, "walt", "writer", "tcp", 1),
        (other_walt.id, "walt", "writer", "tcp", 0),
    ]
    assert {owner.id, rita.id, walt.id, other_walt.id} <= {row[0] for row in owner.rows(listing)}
    assert rita.value("SELECT peer FROM sqlshield_sessions") == "{}:{}".format(*rita.socket.getsockname())
    rita.drop()
    await_state(rita, None, owner)
