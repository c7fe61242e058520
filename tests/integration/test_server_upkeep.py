"""Upkeep while a server is under load, and violations while it runs."""

import resource
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from databases import HEADER_BYTES, VIOLATION, flip_bit
from serving import wait_until
from sites import MIB, Site
from support import fill
from wire_client import Failure, Purpose, Request, Role, Status, add_user, execute, frame, string, u32, u64
from writers import patient, with_table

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


def test_a_rotation_that_fails_shows_nobody_an_empty_database(tmp_path):
    site = Site(tmp_path)
    site.ok(site.database, fill(10000))
    with site:
        room = site.database.stat().st_size * 3 // 2
        resource.prlimit(site.server.process.pid, resource.RLIMIT_FSIZE, (room, room))
        owner, readers, failures = site.session(), [site.session() for _ in range(3)], 0
        while failures < 10:
            owner.send(frame(Request.ROTATE_KEY, u32(0)))
            time.sleep(0.002)  # so that the readers may come while it has the database
            counts = [reader.start("SELECT count(*) FROM sqlite_schema") for reader in readers]
            for reader, count in zip(readers, counts, strict=True):
                assert reader.receive(count).checked().rows == [(1,)]
            status = owner.receive().status
            assert status in (Status.HOST, Status.BUSY)
            failures += status == Status.HOST
    assert site.ok(site.database, "SELECT count(*) FROM t") == "10000\n"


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
