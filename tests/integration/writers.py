"""Sessions that write to a table t, wait for their turn, or leave a write unfinished."""

from sites import BE_PATIENT, ENDLESS, await_state
from wire_client import execute

ENDLESS_WRITE = f"INSERT INTO t VALUES ('lost'), (({ENDLESS}))"
LONG_RETURNING = "INSERT INTO t SELECT value FROM generate_series(1, 20000) RETURNING x"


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
