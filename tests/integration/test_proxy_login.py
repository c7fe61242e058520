"""Connecting to the proxy: the greeting, the password and their limits."""

# ruff: noqa: F811
import struct
from contextlib import ExitStack

import pytest
from proxy_messages import GSS_REQUEST, IDLE, TLS_REQUEST, error, fatal, insert, proxy  # noqa: F401
from proxying import VERSION_3, Proxy, message, startup


def test_a_wrong_password_is_refused(proxy):
    with proxy.stranger() as stranger:
        assert stranger.log_in("0" * 32) == [fatal("28P01")]


def test_encryption_is_declined_twice_at_most(proxy):
    with proxy.stranger() as stranger:
        for request in (GSS_REQUEST, TLS_REQUEST):
            stranger.send(struct.pack("!II", 8, request))
            assert stranger.input.read(1) == b"N"
        assert stranger.ask(struct.pack("!II", 8, TLS_REQUEST)) == [fatal("0A000")]


def test_a_later_minor_version_is_offered_3_0(proxy):
    with proxy.stranger() as stranger:
        stranger.send(startup(VERSION_3 + 2, user="a", **{"_pq_.new": "1"}))
        assert stranger.receive() == ("v", struct.pack("!II", VERSION_3, 1) + b"_pq_.new\0")
        assert stranger.receive()[0] == "R"


@pytest.mark.parametrize(
    ("greeting", "code"),
    [
        (struct.pack("!I", 3), "08P01"),
        (struct.pack("!I", 4), "0A000"),
        (struct.pack("!I", 8192 + 5), "54000"),
        (b"GET / HTTP/1.1\r\n\r\n", "54000"),
        (startup(2 << 16), "0A000"),
        (message("", struct.pack("!I", VERSION_3), b"user\0unended"), "08P01"),
        (startup(client_encoding="LATIN1"), "22023"),
        (startup(replication="database"), "0A000"),
        (startup() + message("Q", "SELECT 1"), "08P01"),
        (startup() + message("p", "PLAIN", b"\0\0\0\0"), "08P01"),
        (startup() + b"p" + struct.pack("!I", 8192 + 5), "54000"),
    ],
)
def test_a_bad_greeting_is_fatal(proxy, greeting, code):
    with proxy.stranger() as stranger:
        assert stranger.ask(greeting)[-1] == fatal(code)


@pytest.mark.parametrize("first", [b"", b"n,,", b"n,,n=,r=", b"p=tls-unique,,n=,r=x", b"n,a=root,n=,r=x"])
def test_a_bad_first_scram_message_is_fatal(proxy, first):
    with proxy.stranger() as stranger:
        assert stranger.challenge(first) == fatal("08P01")


@pytest.mark.parametrize("last", [b"", b"c=biws,r=nonce,p=%.0s", b"c=eSws,r=%s,p=" + b"A" * 43 + b"="])
def test_a_bad_last_scram_message_is_fatal(proxy, last):
    with proxy.stranger() as stranger:
        nonce = stranger.challenge()[1][6:].split(b",")[0]
        assert stranger.ask(message("p", last and last % nonce)) == [fatal("08P01")]


def test_settings_come_from_the_greeting(proxy):
    options = "-c default_transaction_read_only=on -c geqo=off"
    with proxy.session(options=options, database="o'd", application_name="x" * 8000) as session:
        assert session.query(insert(1)) == [error("25006"), IDLE]
        assert session.value("SELECT current_database()") == "o'd"


def test_options_are_spelled_as_for_postgresql(proxy):
    options = r"--default-transaction-read-only=on  -c transaction_isolation=read\ committed -capplication_name=a\ \\"
    with proxy.session(options=options, replication="off") as session:
        assert session.query(insert(1)) == [error("25006"), IDLE]
        assert session.value("SHOW application_name") == "a \\"


def test_a_login_has_a_deadline_and_a_session_has_none(proxy):
    with Proxy(proxy.site, "--handshake-time", "1s") as hasty, hasty.session() as session:
        with hasty.stranger() as stranger:
            assert stranger.ask(b"\0\0") == [fatal("57014")]
        assert session.value("SELECT 1") == "1"


def test_the_limits_on_connections(proxy):
    with Proxy(proxy.site, "--max-connections", 1, "--handshake-time", "1h") as small, ExitStack() as stack:
        session = stack.enter_context(small.session())
        with small.stranger() as second:
            assert second.log_in(small.parts.password)[-1] == fatal("53300")
        for _ in range(64):
            assert stack.enter_context(small.stranger()).challenge()[0] == "R"
        assert stack.enter_context(small.stranger()).replies() == [fatal("53300")]
        assert session.ask(message("X")) == []
        stack.enter_context(small.session())
