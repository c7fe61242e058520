"""A keeper that is away, whose replies are lost or late, or whose etcd loses a member."""

import itertools
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from databases import ERROR, ONE_ROW
from etcd_cluster import EtcdCluster
from keepers import MOVE_BYTES, RAISE_BYTES, Keeper, Machine, Ward
from serving import wait_until
from sites import BE_PATIENT, assert_fails, column
from wire_client import Failure, Status, execute, kv_get, kv_put

WRITERS = 16


def assert_no_alarm(machine, keeper):
    assert machine.ok("verify", machine.database).startswith("ok")
    assert machine.ok("log", machine.database) == "" and keeper.event_kinds() == []


def await_return(server, times=1):
    wait_until(lambda: server.log().count("The keeper answers again") >= times)


def test_while_the_keeper_is_away_requests_fail_clearly_and_then_work_again(keeper):
    ward = Ward(keeper)
    with ward.host.serve() as server, ward.session(server) as session:
        session.run("INSERT INTO t VALUES (1)", "BEGIN", "INSERT INTO t VALUES (2)")
        keeper.daemon.kill()
        wait_until(lambda: "unreachable" in server.log())
        for sql in ("SELECT * FROM t", "INSERT INTO t VALUES ('refused')", "COMMIT"):
            assert_fails(session.attempt(sql), Status.HOST, "the keeper of 'ward' is unreachable")
        assert "unreachable" in ward.owner.fails(ERROR, *ward.at(server), "SELECT 1")
        assert "keeper serve" in ward.host.fails(ERROR, "verify", ward.host.database)
        keeper.start()
        await_return(server)
        session.run("COMMIT", "INSERT INTO t VALUES (3)")
        assert column(session) == [1, 2, 3]
    assert_no_alarm(ward.host, keeper)


def test_a_read_that_was_waiting_is_never_answered(keeper):
    ward = Ward(keeper)
    with ward.host.serve() as server, ward.session(server) as session:
        statement = session.prepare("SELECT count(*) FROM t")
        keeper.daemon.kill()
        session.send(execute(statement))
        reply = session.complete(statement)
        assert (reply.status, reply.rows) == (Status.HOST, []) and "unreachable" in reply.message
        keeper.start()
        await_return(server)


def test_a_put_that_was_waiting_is_never_denied(keeper):
    ward = Ward(keeper)
    with ward.host.serve() as server, ward.session(server) as session:
        keeper.daemon.kill()
        session.send(kv_put("k", b"v"))
        is_denied = not session.has_ended()
        keeper.start()
        await_return(server)
        with ward.session(server) as later:
            assert ("VALUE" in later.ask(kv_get("k")).checked().items) != is_denied


def test_a_server_neither_starts_without_its_keeper_nor_loses_anything_by_stopping(keeper):
    ward = Ward(keeper)
    with ward.host.serve() as server:
        ward.sql(server, "INSERT INTO t VALUES (1)")
        assert keeper.daemon.stop() == 0
        wait_until(lambda: "unreachable" in server.log())
    assert "every commit is safe" in server.log()
    assert "unreachable" in ward.host.fails(ERROR, "serve", ward.host.database)
    keeper.start()
    with ward.host.serve() as server:
        assert ward.sql(server, "SELECT * FROM t") == "1\n"
    assert_no_alarm(ward.host, keeper)


def test_a_server_follows_its_keeper_to_another_address(keeper, tap):
    ward = Ward(keeper, tap.url)
    with ward.host.serve() as server:
        ward.host.ok("keeper", "locate", keeper.fingerprint, tap.url, keeper.url)
        tap.is_cut.set()
        assert ward.sql(server, "INSERT INTO t VALUES (1); SELECT * FROM t") == "1\n"


@pytest.mark.parametrize("sql", ["INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (1); VACUUM"])
def test_a_lost_reply_is_neither_an_alarm_nor_a_second_commit(keeper, tap, sql):
    ward = Ward(keeper, tap.url)
    before = keeper.account()["incarnation"]
    tap.lose_reply(RAISE_BYTES)
    with ward.host.serve() as server, ward.session(server) as session:
        assert not tap.orders and keeper.account()["incarnation"] == before + 1
        for statement in sql.split(";"):
            tap.lose_reply(MOVE_BYTES)
            session.run(statement)
            assert not tap.orders
        assert column(session) == [1]
    assert_no_alarm(ward.host, keeper)


def test_a_client_is_not_told_that_a_commit_failed_which_the_next_server_has(keeper, tap):
    ward = Ward(keeper, tap.url)
    first = ward.host.serve()
    tap.lose_reply(MOVE_BYTES, then_cut=True)
    with ThreadPoolExecutor() as pool:
        insert = pool.submit(ward.owner.run, *ward.at(first), "INSERT INTO t VALUES (1)")
        assert tap.is_cut.wait(60)
        copy = ward.host.clone("copy")
        copy.ok("keeper", "locate", keeper.fingerprint, keeper.url)
        with copy.serve() as second:
            tap.is_cut.clear()
            assert b"not known whether" in insert.result().stderr
            assert ward.sql(second, "SELECT * FROM t") == "1\n"
    first.kill()


def test_a_lost_reply_to_the_enrolment_leaves_a_database(keeper, tap):
    host = Machine("host")
    host.ok(host.database, ONE_ROW)
    tap.lose_reply(MOVE_BYTES)
    host.ok("keeper", "attach", host.database, *keeper.allow("ward", host, url=tap.url))
    assert not tap.orders and host.ok(host.database, "SELECT * FROM t") == "1\n"
    assert_no_alarm(host, keeper)


@pytest.mark.parametrize("has_arrived", [False, True])
def test_an_attachment_that_was_cut_short_counts_if_the_keeper_heard_of_it(keeper, tap, has_arrived):
    host = Machine("host")
    host.ok(host.database, ONE_ROW)
    tap.hold_request(MOVE_BYTES)
    assert "unreachable" in host.fails(
        ERROR, "keeper", "attach", host.database, *keeper.allow("ward", host, url=tap.url)
    )
    if has_arrived:
        tap.deliver_held()
    tap.is_cut.clear()
    assert host.ok(host.database, "INSERT INTO t VALUES (2); SELECT sum(x) FROM t") == "3\n"
    assert ("keeper" in host.ok("key", "list", host.database).split()) == has_arrived


@pytest.mark.parametrize("has_arrived", [False, True])
def test_a_commit_that_an_outage_left_open_is_made_once_and_never_denied(keeper, tap, has_arrived):
    ward = Ward(keeper, tap.url)
    with ward.host.serve() as server:
        if has_arrived:
            tap.lose_reply(MOVE_BYTES, then_cut=True)
        else:
            tap.hold_request(MOVE_BYTES)
        failure = ward.owner.fails(ERROR, *ward.at(server), "INSERT INTO t VALUES (1)")
        assert "not known whether the last change was committed" in failure
        tap.is_cut.clear()
        await_return(server)
        assert ward.sql(server, "INSERT INTO t VALUES (2); SELECT * FROM t") == "1\n2\n"
        if not has_arrived:
            tap.deliver_held()
        assert ward.sql(server, "INSERT INTO t VALUES (3); SELECT * FROM t") == "1\n2\n3\n"
    assert_no_alarm(ward.host, keeper)


def test_a_server_waits_out_an_outage_that_begins_within_a_checkpoint(keeper, tap):
    ward = Ward(keeper, tap.url)
    with ward.host.serve() as server, ward.session(server) as session, ward.session(server) as other:
        session.run("INSERT INTO t VALUES (1)")
        tap.hold_request(MOVE_BYTES)
        vacuum = session.start("VACUUM")
        wait_until(tap.is_cut.is_set)
        wait_until(lambda: "unreachable" in ward.owner.run(*ward.at(server), "SELECT 1").stderr.decode())
        tap.is_cut.clear()
        session.complete(vacuum).checked()
        assert column(other) == [1]
    assert_no_alarm(ward.host, keeper)


def test_a_move_that_arrives_after_its_process_has_ended_is_void(keeper, tap):
    """The next writer overwrites the record that it names, and is held at its own move meanwhile."""
    host = Machine("host")
    host.ok(host.database, ONE_ROW)
    host.ok("keeper", "attach", host.database, *keeper.allow("ward", host, url=tap.url))
    for number in (2, 3):
        tap.hold_request(MOVE_BYTES)
        assert "unreachable" in host.fails(ERROR, host.database, f"INSERT INTO t VALUES ({number})")
        tap.is_cut.clear()
    tap.held.reverse()
    tap.deliver_held()
    assert host.ok(host.database, "SELECT * FROM t") == "1\n"
    tap.deliver_held()
    assert host.ok(host.database, "SELECT * FROM t") == "1\n3\n"
    assert_no_alarm(host, keeper)


class Load:
    """Writers who insert numbers that are never repeated, and connect again after any failure."""

    def __init__(self, ward, server, padding):
        self.insert = f"INSERT INTO t VALUES (?1, zeroblob(?1 % 7 * {padding}))"
        self.ward, self.server, self.is_over = ward, server, threading.Event()
        self.numbers, self.acknowledged, self.denied = itertools.count(), set(), set()

    def write(self):
        while not self.is_over.wait(0.01):
            try:
                with self.ward.session(self.server) as session:
                    session.run(BE_PATIENT)
                    while not self.is_over.is_set():
                        reply = session.attempt(self.insert, number := next(self.numbers))
                        (self.denied if reply.status else self.acknowledged).add(number)
                        reply.checked()
            except Failure as failure:
                if failure.reply.status != Status.HOST:
                    raise
            except (OSError, ssl.SSLError):
                pass

    def await_progress(self):
        goal = len(self.acknowledged) + 200
        wait_until(lambda: len(self.acknowledged) >= goal or self.server.process.poll() is not None)
        assert self.server.process.poll() is None

    def run(self, *mishaps):
        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [pool.submit(self.write) for _ in range(WRITERS)]
            try:
                for mishap in mishaps:
                    self.await_progress()
                    mishap()
                self.await_progress()
            finally:
                self.is_over.set()
        for writer in writers:
            writer.result()

    def check(self, server):
        stored = [int(x) for x in self.ward.sql(server, "SELECT x FROM t").split()]
        assert len(stored) == len(set(stored))
        assert self.acknowledged <= set(stored) and not self.denied & set(stored)


def survive(keeper, *mishaps, padding=0):
    ward = Ward(keeper)
    server = ward.host.serve()
    ward.sql(server, "ALTER TABLE t ADD COLUMN padding")
    load = Load(ward, server, padding)
    try:
        load.run(*mishaps)
    finally:
        server.kill()
        print(server.log())
    with ward.host.serve() as server:
        load.check(server)
    assert_no_alarm(ward.host, keeper)


def test_a_keeper_that_is_killed_under_load_loses_nothing(keeper):
    def restart():
        keeper.daemon.kill()
        keeper.start()

    survive(keeper, restart, restart, restart)


def test_a_long_outage_among_checkpoints_loses_nothing(keeper):
    def stay_away():
        keeper.daemon.kill()
        time.sleep(6)
        keeper.start()

    survive(keeper, stay_away, stay_away, padding=100_000)


def test_etcd_loses_nothing_when_a_member_is_killed_under_load():
    with EtcdCluster("etcd") as cluster, Keeper("keeper", *cluster.flags()) as keeper:

        def kill_follower():
            next(member for member in cluster.members if member is not cluster.leader()).kill()

        survive(keeper, lambda: cluster.leader().kill(), cluster.start, kill_follower)
        assert not (keeper.home / "keeper").exists()


def test_two_keepers_on_one_ledger_are_one():
    with Keeper("first", "--state", "state") as first, Keeper("second", "--state", "state") as second:
        assert first.fingerprint == second.fingerprint
        ward = Ward(first)
        with ward.host.serve("--keeper", first.url, "--keeper", second.url) as server:
            ward.sql(server, "INSERT INTO t VALUES (1)")
            first.daemon.kill()
            assert ward.sql(server, "INSERT INTO t VALUES (2); SELECT * FROM t") == "1\n2\n"
        assert_no_alarm(ward.host, second)
