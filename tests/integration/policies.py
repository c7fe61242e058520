"""A served database with users of each role, which every test fills afresh."""

import contextlib
import re

import pytest
from sites import Site
from wire_client import Failure, Request, Role, Status, frame, u32

SECRET = "078-05-1120"
PEOPLE = (
    "CREATE TABLE p(id INTEGER PRIMARY KEY, name TEXT, ssn TEXT, doctor TEXT)",
    f"INSERT INTO p VALUES (1, 'Ada', '219-09-9999', 'mia'), (2, 'Bo', '{SECRET}', 'max'), (3, 'Cy', '457-55-5462', 'mia')",
)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("policy"), "--workers", 2) as site:
        roles = {"mia": Role.MEMBER, "max": Role.MEMBER, "rita": Role.READER, "walt": Role.WRITER}
        for name, role in {**roles, "olga": Role.OWNER}.items():
            site.enrol(name, role)
        yield site


@pytest.fixture
def owner(site):
    """Olga's session with a database that holds nothing."""
    session = site.session("olga")
    for (name,) in session.rows("SELECT name FROM sqlshield_procedures"):
        session.run(f'DROP PROCEDURE "{name}"')
    while drop := session.rows(
        """SELECT format('DROP %s "%w"', type, name) FROM sqlite_schema WHERE type IN ('table', 'view')
        AND (name NOT GLOB 'sqlite_*' OR name = 'sqlite_stat1') ORDER BY rootpage > 0, rowid DESC LIMIT 1"""
    ):
        session.run(drop[0][0])
    assert session.rows("SELECT * FROM sqlshield_grants") == []
    return session


@pytest.fixture
def mia(site, owner):
    return site.session("mia")


def refusal(session, sql, *items):
    """The message with which `sql` fails. Neither it nor any row tells the secret."""
    reply = session.attempt(sql, *items)
    assert reply.status == Status.SQL and not reply.rows and SECRET not in reply.message, (sql, reply)
    return reply.message


def assert_denied(session, *statements):
    for sql in statements:
        message = refusal(session, sql)
        assert re.search("permission denied|no grant on it", message), (sql, message)


def notice(session, sql):
    return session.attempt(sql).checked().items.get("NOTICE", [""])[0]


@contextlib.contextmanager
def memory_full(session):
    """Leaves a session of some MiB room only for small statements."""
    ballast = []
    with contextlib.suppress(Failure):
        while len(ballast) < 500:
            ballast.append(session.prepare(f"SELECT '{'x' * 100_000}' AS a"))
    for _ in range(2):
        session.send(frame(Request.FINISH, u32(ballast.pop())))
    yield
    for statement in ballast:
        session.send(frame(Request.FINISH, u32(statement)))
