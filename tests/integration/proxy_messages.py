"""A proxy with one table, and the messages that its tests expect."""

import pytest
from proxying import proxied

IDLE, OPEN, FAILED = ("Z", "I"), ("Z", "T"), ("Z", "E")
TLS_REQUEST, GSS_REQUEST, CANCEL_REQUEST = 80877103, 80877104, 80877102
KEPT = "SELECT group_concat(id) FROM t"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    schema = "CREATE TABLE t(id INTEGER PRIMARY KEY, v)"
    with proxied(tmp_path_factory.mktemp("proxied"), schema, "--max-message", "1MiB") as running:
        yield running


@pytest.fixture
def pg(proxy):
    with proxy.session() as session:
        assert session.query("DELETE FROM t")[-1] == IDLE
        yield session


def error(code):
    return ("ERROR", code)


def fatal(code):
    return ("FATAL", code)


def tag(text):
    return ("C", text)


def row(*values):
    return ("D", [None if value is None else str(value).encode() for value in values])


def insert(number):
    return f"INSERT INTO t VALUES ({number}, 0)"
