"""A server ends what passes one of its limits, or is open when it stops, and harms nothing else."""

import socket

import pytest
from serving import PATIENCE, wait_until
from sites import ENDLESS, MIB, Site, assert_fails, assert_goodbye, await_state, column, stat, state_of
from wire_client import CANCEL, Failure, Request, Status, address_of, execute, execute_next, frame, u32
from writers import ENDLESS_WRITE, UNFINISHED, patient, running_for_ever, waiting_writer, with_table

# Limits


def test_past_the_limit_on_connections_a_client_is_refused(tmp_path):
    with Site(tmp_path, "--max-connections", 2) as site:
        first, second = site.session(), site.session()
        with pytest.raises(Failure, match="^BUSY.*limit of 2 connections"):
            site.session()
        assert site.connections[-1].has_ended()
        second.drop()
        await_state(second, None, first)
        assert site.session().value("SELECT count(*) FROM sqlshield_sessions") == 2


def test_a_message_past_the_limit_is_skipped(tmp_path):
    with Site(tmp_path, "--max-message", "64KiB") as site:
        session, other = with_table(site), site.session()
        assert session.welcome.one("SESSION")[3] == 65536
        insert = session.prepare("INSERT INTO t VALUES (length(?))")
        room = 65536 - len(execute(insert, b"")[5:])
        session.send(
            execute(insert, bytes(room)), execute(insert, bytes(room + 1)), execute_next(insert, "a")
        )
        huge = execute(insert, CANCEL * 4 * MIB)
        session.send(huge[:-1])
        assert other.value("SELECT 1") == 1
        session.send(huge[-1:], execute(insert, "bc"))
        replies = [session.receive() for _ in range(5)]
        assert [reply.status.name for reply in replies] == ["OK", "INVALID", "CANCELLED", "INVALID", "OK"]
        assert "64" in replies[1].message and "--max-message" in replies[1].message
        assert column(other) == [room, 2]
        assert stat(other, "heap_peak_bytes") < len(huge) / 2


def test_a_peer_that_does_not_log_in_is_dropped(tmp_path):
    with Site(tmp_path, "--handshake-time", "3s") as site:
        session = site.session()
        silent, stalling = (socket.create_connection(address_of(site.server.url), PATIENCE) for _ in range(2))
        stalling.sendall(b"\x16\x03\x01\x02\x00\x01")
        mute, dawdling = site.stranger(), site.stranger()
        dawdling.send(u32(100))
        assert session.value("SELECT 1") == 1
        for stranger in (mute, dawdling):
            assert_goodbye(stranger, Status.BUSY, "--handshake-time of 3000 ms")
        for peer in (silent, stalling):
            with peer:
                assert not peer.makefile("rb").read().startswith(b"\x16")
        assert session.value("SELECT 1") == 1


def test_a_statement_past_its_time_fails_and_is_undone(tmp_path):
    with Site(tmp_path, "--statement-time", "2s") as site:
        slow, other = with_table(site), site.session()
        slow.run("BEGIN", "INSERT INTO t VALUES ('lost')")
        behind = waiting_writer(site, other, "behind")
        reply = slow.attempt(ENDLESS_WRITE)
        assert_fails(reply, Status.SQL, "limit of 2000 ms")
        assert "rolled back" in reply.message and not reply.in_transaction
        behind.receive().checked()
        assert column(slow) == ["behind"]


def test_an_idle_transaction_is_ended_but_not_an_idle_or_a_waiting_session(tmp_path):
    with Site(tmp_path, "--idle-transaction-time", "2s") as site:
        idle, behind, unread, writer = with_table(site), patient(site), site.session(), site.session()
        idle.run("CREATE TABLE wide AS SELECT zeroblob(50000) FROM generate_series(1, 5)")
        steps = [behind.prepare(sql) for sql in ("BEGIN", "INSERT INTO t VALUES ('behind')", "COMMIT")]
        assert unread.receive(unread.start("SELECT * FROM wide")).has_more
        writer.run("BEGIN", "INSERT INTO t VALUES ('lost')")
        behind.send(*map(execute, steps))
        wait_until(lambda: state_of(behind, writer) == "waiting")
        for session in (unread, writer):
            assert_goodbye(session, Status.HOST, "--idle-transaction-time of 2000 ms")
        assert [behind.receive().status for _ in steps] == [Status.OK] * 3
        assert column(idle) == ["behind"]


def test_a_session_past_its_memory_fails_alone(tmp_path):
    with Site(tmp_path, "--session-memory", "16MiB") as site:
        greedy, other = with_table(site), site.session()
        for sql in [
            "SELECT length(randomblob(20000000))",
            "SELECT length(group_concat(hex(zeroblob(1000)))) FROM generate_series(1, 20000)",
            "SELECT b, b, b, b, b FROM (SELECT zeroblob(4000000) AS b)",
        ]:
            assert_fails(greedy.attempt(sql), Status.NOMEM, "--session-memory")
        hoard = [greedy.prepare("SELECT length(?)") for _ in range(6)]
        replies = [greedy.ask(execute(each, bytes(3 * MIB)), each) for each in hoard]
        assert replies[0].rows == [(3 * MIB,)]
        assert_fails(replies[-1], Status.NOMEM, "--session-memory")
        assert other.value("SELECT length(randomblob(10000000))") == 10000000
        greedy.send(*(frame(Request.FINISH, u32(each)) for each in hoard))
        assert greedy.value("SELECT length(randomblob(10000000))") == 10000000
        greedy.run(
            "INSERT INTO t SELECT randomblob(1000) FROM generate_series(1, 25000)", "CREATE INDEX i ON t(x)"
        )


# Stopping


@pytest.mark.parametrize("flags", [(), ("--ecall",)], ids=["polling", "ecall"])
@pytest.mark.parametrize("begin", UNFINISHED[:3], ids=lambda begin: begin.__name__)
def test_sigterm_undoes_what_is_open_and_says_so(tmp_path, begin, flags):
    with Site(tmp_path, *flags) as site:
        idle, writer, reader = with_table(site), site.session(), site.session()
        idle.run("INSERT INTO t VALUES ('kept')")
        begin(writer, idle)
        waiting, mute, deaf = waiting_writer(site, idle, "never"), site.stranger(), site.session()
        reader.start(ENDLESS)
        await_state(reader, "running", idle)
        assert site.server.stop() == 0, site.server.log()
        for session in [reader, writer] if begin is running_for_ever else [reader]:
            assert_fails(session.receive(), Status.HOST, "shutting down")
        for session in (idle, writer, reader, waiting, mute, deaf):
            assert_goodbye(session, Status.HOST, "shutting down")
        assert site.ok(site.database, "SELECT x FROM t") == "kept\n"


def test_sigterm_does_not_wait_for_a_client_that_reads_nothing(tmp_path):
    with Site(tmp_path) as site:
        deaf = site.session()
        deaf.start("SELECT zeroblob(30000000)")
        wait_until(deaf.has_news)
        assert site.server.stop() == 0, site.server.log()
