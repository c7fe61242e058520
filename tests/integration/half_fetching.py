"""Statements that are left with rows to give."""

import pytest
from sites import Site
from wire_client import Role, fetch

WIDE = "zeroblob(70000)"  # a reply ends after one such row


def half(session, sql):
    statement = session.start(sql)
    assert session.receive(statement).checked().has_more
    return statement


def rest(session, statement):
    session.send(fetch(statement))
    return session.complete(statement)


@pytest.fixture
def small_site(tmp_path):
    with Site(tmp_path, "--session-memory", "16MiB") as site:
        site.enrol("walt", Role.WRITER)
        site.enrol("mia", Role.MEMBER)
        yield site
