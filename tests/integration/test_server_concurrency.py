"""Many sessions at once: snapshots, the writers' queue, lost clients, the limits, and upkeep under load."""

import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from databases import HEADER_BYTES, VIOLATION, flip_bit
from serving import PATIENCE, wait_until
from sites import (
    BE_PATIENT,
    ENDLESS,
    MIB,
    Site,
    assert_fails,
    assert_goodbye,
    await_state,
    column,
    stat,
    state_of,
)
from support import fill
from wire_client import (
    CANCEL,
    Failure,
    Purpose,
    Request,
    Role,
    Status,
    add_user,
    address_of,
    batch,
    execute,
    execute_next,
    fetch,
    frame,
    string,
    u32,
    u64,
)

SQLITE_BUSY = 5
ENDLESS_WRITE = f"INSERT INTO t VALUES ('lost'), (({ENDLESS}))"
LONG_RETURNING = "INSERT INTO t SELECT value FROM generate_series(1, 20000) RETURNING x"


@pytest.fixture(scope="module", params=[(), ("--ecall",)], ids=["polling", "ecall"])
def shared_site(request, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("concurrency"), "--workers", 2, *request.param) as site:
        yield site


@pytest.fixture
def owner(site):
    return with_table(site)


def with_table(site):
    session = patient(site)
    session.run("DROP TABLE IF EXISTS t", "CREATE TABLE t(x)")
    return session


def patient(site):
    session = site.session()
    session.run(BE_PATIENT)
    return session


def waiting_writer(site, watcher, item):
    session = patient(site)
    session.start("INSERT INTO t VALUES (?)", item)
    await_state(session, "waiting", watcher)
    return session


# Snapshots


def test_a_reader_keeps_its_snapshot_and_never_meets_the_writer(site, owner):
    reader = site.session()
    for session in (owner, reader):
        session.run("PRAGMA busy_timeout = 0")
    owner.run("INSERT INTO t VALUES (1)", "BEGIN EXCLUSIVE", "INSERT INTO t VALUES (2)")
    reader.run("BEGIN")
    assert column(reader) == [1]
    owner.run("COMMIT", "DELETE FROM t WHERE x = 1", "ALTER TABLE t ADD y", "VACUUM")
    assert reader.rows("SELECT * FROM t") == [(1,)]
    reader.run("COMMIT")
    assert reader.rows("SELECT * FROM t") == [(2, None)]


def test_rows_left_to_fetch_are_of_the_snapshot_that_began_them(site, owner):
    owner.run("INSERT INTO t SELECT printf('%0500d', value) FROM generate_series(1, 5000)")
    reader = site.session()
    scan = reader.start("SELECT x FROM t")
    head = reader.receive(scan)
    owner.run("DELETE FROM t", "VACUUM", "INSERT INTO t VALUES (zeroblob(3000000))")
    reader.send(fetch(scan))
    assert [int(x) for (x,) in head.rows + reader.complete(scan).checked().rows] == list(range(1, 5001))


def test_what_is_acknowledged_is_seen_by_everyone(site, owner):
    reader = site.session()
    for number in range(50):
        owner.rows("INSERT INTO t VALUES (?)", number)
        assert reader.value("SELECT max(x) FROM t") == number


def test_a_stale_snapshot_cannot_write_and_is_told_at_once(site, owner):
    late = patient(site)
    late.run("BEGIN", "SELECT * FROM t")
    owner.run("INSERT INTO t VALUES (1)")
    assert_fails(late.attempt("INSERT INTO t VALUES (2)"), Status.BUSY, "BEGIN IMMEDIATE")
    owner.run("INSERT INTO t VALUES (3)")
    late.run("ROLLBACK", "INSERT INTO t VALUES (4)")
    assert column(owner) == [1, 3, 4]


# The writers' queue


def test_writers_go_in_order_of_arrival_and_hold_no_worker_meanwhile(site, owner):
    owner.run("BEGIN IMMEDIATE")
    writers = [waiting_writer(site, owner, number) for number in range(12)]
    writers.pop(5).drop()
    wait_until(lambda: owner.value("SELECT count(*) FROM sqlshield_sessions WHERE state = 'waiting'") == 11)
    assert column(site.session()) == []
    commit, again = owner.prepare("COMMIT"), owner.prepare("INSERT INTO t VALUES ('last')")
    owner.send(execute(commit), execute(again))
    for session in (*writers, owner, owner):
        session.receive().checked()
    assert column(owner) == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11, "last"]


def test_a_batch_and_a_chain_wait_for_their_turn_too(site, owner):
    owner.run("BEGIN IMMEDIATE")
    batcher, chainer = patient(site), patient(site)
    batcher.send(batch(batcher.prepare("INSERT INTO t VALUES (?)"), zip([1, 2], strict=False)))
    await_state(batcher, "waiting", owner)
    chainer.send(
        *[execute_next(chainer.prepare(sql)) for sql in ("BEGIN", "INSERT INTO t VALUES (3)", "COMMIT")]
    )
    await_state(chainer, "waiting", owner)
    owner.run("COMMIT")
    assert batcher.receive().checked().one("BATCH_DONE") == 2
    assert [chainer.receive().checked().in_transaction for _ in range(3)] == [True, True, False]
    assert column(owner) == [1, 2, 3]


def test_batches_outside_a_transaction_share_the_database(site, owner):
    sessions = [patient(site) for _ in range(4)]
    inserts = [session.prepare("INSERT INTO t VALUES (?)") for session in sessions]
    for session, insert in zip(sessions, inserts, strict=True):
        session.send(batch(insert, zip(range(200), strict=False)))
    assert [session.receive().checked().one("BATCH_DONE") for session in sessions] == [200] * 4


@pytest.mark.parametrize("milliseconds", [0, 100])
def test_busy_timeout_ends_the_wait_and_gives_up_the_place(site, owner, milliseconds):
    owner.run("BEGIN IMMEDIATE")
    hasty = site.session()
    assert hasty.value(f"PRAGMA busy_timeout = {milliseconds}") == milliseconds
    for sql in ("INSERT INTO t VALUES ('hasty')", "BEGIN IMMEDIATE", "VACUUM"):
        reply = hasty.attempt(sql)
        assert_fails(reply, Status.BUSY, f"busy for {milliseconds} ms")
        assert (reply.sqlite_code, reply.in_transaction) == (SQLITE_BUSY, False)
    behind = waiting_writer(site, owner, "behind")
    owner.run("COMMIT")
    behind.receive().checked()
    assert column(hasty) == ["behind"]


def test_no_increment_is_lost(site, owner):
    owner.run("INSERT INTO t VALUES (0)")

    def count_up(session):
        for _ in range(25):
            session.run("BEGIN IMMEDIATE")
            session.rows("UPDATE t SET x = ?", session.value("SELECT x FROM t") + 1)
            session.run("COMMIT", "UPDATE t SET x = x + 1")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_up, [patient(site) for _ in range(8)]))
    assert column(owner) == [400]


# Lost clients


def idle_in_a_transaction(session, watcher):
    session.run("BEGIN", "INSERT INTO t VALUES ('lost')")


def with_rows_left_to_fetch(session, watcher):
    assert session.receive(session.start(LONG_RETURNING)).has_more


def running_for_ever(session, watcher):
    session.start(ENDLESS_WRITE)
    await_state(session, "running", watcher)


def halfway_through_its_commit(session, watcher):
    idle_in_a_transaction(session, watcher)
    session.send(execute(session.prepare("COMMIT"))[:-1])


UNFINISHED = [idle_in_a_transaction, with_rows_left_to_fetch, running_for_ever, halfway_through_its_commit]


@pytest.mark.parametrize("begin", UNFINISHED, ids=lambda begin: begin.__name__)
def test_a_dropped_clients_write_rolls_back_and_frees_the_turn(site, owner, begin):
    lost = site.session()
    begin(lost, owner)
    heir = waiting_writer(site, owner, "heir")
    lost.drop()
    heir.receive().checked()
    assert column(owner) == ["heir"]
    await_state(lost, None, owner)


def test_close_undoes_a_write_that_has_rows_left(site, owner):
    leaving = site.session()
    with_rows_left_to_fetch(leaving, owner)
    leaving.ask(frame(Request.CLOSE)).checked()
    owner.run("INSERT INTO t VALUES ('heir')")
    assert column(owner) == ["heir"]


def test_sessions_leave_no_memory_behind(site, owner):
    def come_and_go(count):
        for _ in range(count):
            with site.session() as session:
                session.run("CREATE TEMP TABLE scratch AS SELECT zeroblob(50000)", "BEGIN", "SELECT * FROM t")
        wait_until(lambda: owner.value("SELECT count(*) FROM sqlshield_sessions") == 1)
        return stat(owner, "heap_bytes") - stat(owner, "warm_footprint_bytes")

    before = come_and_go(5)
    wait_until(lambda: come_and_go(40) < before + 20000)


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


def test_long_statements_leave_a_worker_for_short_ones(site, owner):
    first, second = site.session(), site.session()
    first.start(ENDLESS)
    second.start(ENDLESS)
    owner.run("INSERT INTO t VALUES (1)")
    refused = wait_until(lambda: next(filter(lambda each: each.has_news(), (first, second)), None))
    assert_fails(refused.receive(), Status.BUSY, "--workers")
    running = first if refused is second else second
    assert (column(refused), state_of(running, owner)) == ([1], "running")
    assert_fails(running.ask(CANCEL), Status.CANCELLED)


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


# Upkeep

ROWS, ROWS_A_WRITE = 300, 50
SUM = "SELECT sum(n), count(*) FROM shares"


@contextmanager
def under_load(site):
    """Writers move units between wide rows, and readers check the sum. It gives a wait for more of that."""
    site.session().run(
        "CREATE TABLE shares(id INTEGER PRIMARY KEY, n, padding)",
        f"INSERT INTO shares SELECT value, 0, randomblob(3000) FROM generate_series(0, {ROWS - 1})",
    )
    rounds, done = [0] * 4, threading.Event()

    def keep_busy(place, session):
        while not done.is_set():
            if place % 2:
                session.rows(
                    "UPDATE shares SET n = n + iif(id % 2, 1, -1), padding = randomblob(3000)"
                    " WHERE id / ? = ?",
                    ROWS_A_WRITE,
                    rounds[place] % (ROWS // ROWS_A_WRITE),
                )
            else:
                assert session.rows(SUM) == [(0, ROWS)]
            rounds[place] += 1

    def await_progress(count=3):
        """Each round has its own patience, so a slow machine does not fail it."""
        starts = list(rounds)
        for goal in range(1, count + 1):
            wait_until(
                lambda goal=goal: any(task.done() for task in tasks)
                or min(map(int.__sub__, rounds, starts)) >= goal
            )

    with ThreadPoolExecutor(len(rounds)) as pool:
        tasks = [pool.submit(keep_busy, place, patient(site)) for place in range(len(rounds))]
        try:
            yield await_progress
        finally:
            done.set()
        for task in tasks:
            task.result()


def read_backup(session):
    image, size = b"", 1
    while len(image) < size:
        size, piece = session.ask(frame(Request.READ_BACKUP, u64(len(image)))).checked().one("IMAGE")
        image += piece
    return image


def verify(session):
    while (reply := session.ask(frame(Request.VERIFY))).has_more:
        pass
    return reply


def in_a_lull(ask, request):
    return wait_until(lambda: (reply := ask(request)).status != Status.BUSY and reply)


def test_upkeep_goes_on_under_load(tmp_path):
    with Site(tmp_path, "--warm-size", "1MiB") as site:
        with under_load(site) as await_progress:
            owner, old_reader = patient(site), site.session()
            for ask, request in [
                (owner.attempt, "PRAGMA vme_purge"),
                (owner.attempt, "PRAGMA vme_mode = 'C-I'"),
                (owner.ask, frame(Request.ROTATE_KEY, u32(0))),
            ]:
                await_progress()
                in_a_lull(ask, request).checked()
            old_reader.run("BEGIN")
            as_it_began = old_reader.rows("SELECT * FROM shares")
            for request in [
                execute(owner.prepare("VACUUM")),
                add_user("vera", Role.READER, site.identity("vera").public_key),
                execute(owner.prepare("PRAGMA synchronous = NORMAL")),
                frame(Request.REMOVE_USER, string("vera")),
                execute(owner.prepare("PRAGMA synchronous = FULL")),
            ]:
                await_progress()
                owner.ask(request).checked()
            Path("backup").write_bytes(read_backup(site.session(purpose=Purpose.BACK_UP)))
            verify(site.session(purpose=Purpose.VERIFY)).checked()
            site.ok("verify", site.database)
            site.ok("backup", site.database, "local-backup")
            await_progress(30)
            assert old_reader.rows("SELECT * FROM shares") == as_it_began
        assert owner.rows("SELECT * FROM sqlshield_violations") == []
        final = owner.value("SELECT sum(n * id) FROM shares")
    assert site.ok(site.database, "SELECT sum(n * id) FROM shares") == f"{final}\n"
    for backup in ("backup", "local-backup"):
        site.ok("restore", backup, f"{backup}.db")
        assert site.ok(f"{backup}.db", SUM, "PRAGMA integrity_check") == f"0|{ROWS}\nok\n"


def test_checkpoints_keep_the_files_small_under_load(tmp_path):
    """The writers put about 90 MB through a database of 1 MB."""
    with Site(tmp_path) as site, under_load(site) as await_progress:
        await_progress(220)
        assert sum(path.stat().st_size for path in tmp_path.glob("a.db*")) < 45 * MIB


# Violations


def assert_violation(session, sql):
    reply = session.attempt(sql)
    assert reply.status == Status.VIOLATION and not reply.rows, reply


def assert_dead(site, witness):
    assert_violation(witness, "SELECT 1")
    with pytest.raises(Failure, match="^VIOLATION"):
        site.session()
    assert site.server.stop() == VIOLATION


def test_a_page_changed_under_a_running_server_is_a_violation_for_all(tmp_path):
    site = Site(tmp_path)
    site.ok(site.database, fill(2000))
    with site:
        reader, witness = site.session(), site.session()
        assert reader.value("SELECT count(*) FROM t WHERE id < 5") == 4
        flip_bit(site.database, HEADER_BYTES + 100 * 4096 + 7)
        report = verify(site.session(purpose=Purpose.VERIFY))
        assert report.status == Status.VIOLATION and report.items["DAMAGE"]
        assert reader.value("SELECT count(*) FROM t WHERE id < 5") == 4
        assert_violation(reader, "SELECT max(body) FROM t")
        assert_dead(site, witness)


def test_a_server_whose_copy_has_moved_on_acknowledges_nothing(tmp_path):
    with Site(tmp_path) as site:
        writer, witness = with_table(site), site.session()
        for path in list(tmp_path.glob("a.db*")):
            shutil.copy(path, path.name.replace("a.db", "b.db"))
        site.ok("b.db", "INSERT INTO t VALUES ('copy')")
        assert_violation(writer, "INSERT INTO t VALUES ('server') RETURNING x")
        assert_dead(site, witness)
        assert site.ok("b.db", "SELECT x FROM t") == "copy\n"


# Transitions


def test_only_with_ecall_does_each_request_enter_the_enclave(site, owner):
    """Requests come in a stream, so that the count depends little on how fast this client is."""
    count, select = 20000, owner.prepare("SELECT x FROM t WHERE rowid = ?")
    owner.run("INSERT INTO t VALUES ('found')")

    def transitions():
        return stat(owner, "ecalls") + stat(owner, "ocalls")

    before = transitions()
    owner.send(execute(select, 1) * count)
    assert all(owner.receive(select).rows == [("found",)] for _ in range(count))
    streamed, before = transitions() - before, transitions()
    assert all(owner.ask(execute(select, 1), select).rows == [("found",)] for _ in range(1000))
    one_by_one = transitions() - before
    if "--ecall" in site.flags:
        assert one_by_one >= 1000
    else:
        assert streamed < count / 20
