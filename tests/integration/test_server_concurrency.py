"""Many sessions at once: snapshots, the writers' queue, and lost clients."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import wait_until
from sites import ENDLESS, Site, assert_fails, await_state, column, stat, state_of
from wire_client import CANCEL, Request, Status, batch, execute, execute_next, fetch, frame
from writers import UNFINISHED, patient, waiting_writer, with_rows_left_to_fetch, with_table

SQLITE_BUSY = 5


@pytest.fixture(scope="module", params=[(), ("--ecall",)], ids=["polling", "ecall"])
def shared_site(request, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("concurrency"), "--workers", 2, *request.param) as site:
        yield site


@pytest.fixture
def owner(site):
    return with_table(site)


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


# Lost clients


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
