"""docs/protocol.md, held against the server by a client that shares no code with it."""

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
    assert_fails,
    await_state,
    column,
    openssl,
    requests_of,
    stat,
    state_of,
)
from staffed_site import (
    LIST_USERS,
    owner_with_table,
    sample_requests,
    staffed,
)
from wire_client import (
    CANCEL,
    Credential,
    Request,
    Role,
    Status,
    add_user,
    batch,
    execute,
    execute_next,
    fetch,
    frame,
    parameters,
    server_key_in,
    string,
    tls_context,
    u8,
    u32,
)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    yield from staffed(tmp_path_factory.mktemp("site"))


@pytest.fixture
def owner(site):
    return owner_with_table(site)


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
