"""Whoever carries the traffic between the real client and the real server can only cut it off."""

import socket
import ssl
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from databases import ERROR, REFUSED, VIOLATION
from relay import DOWN, UP, Relay, listening, read_to_the_end
from serving import PATIENCE, wait_until
from sites import Site, openssl
from wire_client import SERVER_KEY_ARC, Credential, Role, add_user, address_of, server_key_in

USER, PASSWORD = "confidential-clerk", "a password nobody may see"
# The first two take several records each, so that there are some to drop and to reorder after the handshake.
PADDING = "p" * 40000
SCRIPT = [
    f"INSERT INTO secret_payments VALUES ('secret beneficiary') /* {PADDING} */",
    "SELECT printf('secret result%.40000c', 'p')",
    "SELECT 'the end'",
]
OUTPUT = f"secret result{PADDING}\nthe end\n".encode()
LARGE = 10000
ALERT_BYTES = 24


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """No time limit helps it to be rid of a forger."""
    with Site(tmp_path_factory.mktemp("relay"), "--handshake-time", "60min") as site:
        owner = site.session()
        owner.run("CREATE TABLE secret_payments(beneficiary)")
        owner.ask(add_user(USER, Role.WRITER, PASSWORD, Credential.PASSWORD)).checked()
        (site.folder / "password").write_text(PASSWORD)
        site.hang_up()
        yield site


def login_flags(site, login):
    return ["--user", USER, "--password-file", site.folder / "password"] if login == "password" else []


def through(handler, site, script=SCRIPT, login="key"):
    with listening(handler) as url:
        return site.run("--server-key", site.server.fingerprint, *login_flags(site, login), url, *script)


def take_payments(site):
    """How many were made since the last call, once the server has dealt with all that it was sent."""
    with site.session() as owner:
        wait_until(lambda: owner.value("SELECT count(*) FROM sqlshield_sessions") == 1)
        return owner.attempt("DELETE FROM secret_payments").checked().changes


@pytest.fixture(scope="module")
def recording(site):
    relay = Relay(site.server.url)
    done = through(relay, site)
    assert (done.returncode, done.stdout, take_payments(site)) == (0, OUTPUT, 1), done.stderr
    return relay


def with_byte(data, at, replacement):
    return data[:at] + replacement + data[at + 1 :]


# What goes out in place of a record, given the earlier ones of both directions; and if that leaves the receiver
# waiting for the next record.
MEDDLINGS = {
    "flip a bit": (lambda data, _: with_byte(data, 20, bytes([data[20] ^ 1])), False),
    "swap bytes": (lambda data, _: data[:11] + data[11:23][::-1] + data[23:], False),
    "drop a byte": (lambda data, _: with_byte(data, 20, b""), True),
    "drop the record": (lambda data, _: b"", True),
    "send it twice": (lambda data, _: data + data, False),
    "send the one before it again": (
        lambda data, earlier: earlier[-1].data + data if earlier else None,
        False,
    ),
    "cut it off": (lambda data, _: None, False),
}


def targets(recording, direction, needs_a_successor):
    """Each record up to the large result's, and whether it comes before the payment has been sent whole."""
    records = recording.records
    last_large = {each.direction: place for place, each in enumerate(records) if len(each.data) > LARGE}
    found = [
        (record.number, place < last_large[UP])
        for place, record in enumerate(records[: last_large[DOWN] + 1])
        if record.direction == direction
        and (not needs_a_successor or records[place + 1].direction == direction)
    ]
    assert len(found) >= 5
    return found


def assert_refused(site, meddle, precedes_payment, label):
    done = through(Relay(site.server.url, meddle), site)
    assert done.returncode in (ERROR, VIOLATION, REFUSED) and done.stderr, (label, done.stderr)
    assert done.stdout in (b"", OUTPUT.removesuffix(b"the end\n")), label
    assert take_payments(site) <= (0 if precedes_payment else 1), label


@pytest.mark.parametrize("direction", [UP, DOWN])
@pytest.mark.parametrize("how", MEDDLINGS)
def test_meddling_with_any_record_ends_the_session(site, recording, direction, how):
    change, needs_a_successor = MEDDLINGS[how]
    for number, precedes_payment in targets(recording, direction, needs_a_successor):
        earlier = []

        def meddle(record, number=number, earlier=earlier):
            is_target = (record.direction, record.number) == (direction, number)
            data = change(record.data, earlier) if is_target else record.data
            earlier.append(record)
            return data

        assert_refused(site, meddle, precedes_payment, number)


@pytest.mark.parametrize("direction", [UP, DOWN])
def test_reordering_any_two_records_ends_the_session(site, recording, direction):
    for number, precedes_payment in targets(recording, direction, True):
        held = []

        def meddle(record, number=number, held=held):
            if record.direction != direction or record.number not in (number, number + 1):
                return record.data
            held.append(record.data)
            return held[1] + held[0] if len(held) == 2 else b""

        assert_refused(site, meddle, precedes_payment, number)


@pytest.mark.parametrize("direction", [UP, DOWN])
def test_a_record_of_another_connection_ends_the_session(site, recording, direction):
    for number, precedes_payment in targets(recording, direction, False):

        def meddle(record, number=number):
            is_target = (record.direction, record.number) == (direction, number)
            return recording.sent(direction)[number] if is_target else record.data

        assert_refused(site, meddle, precedes_payment, number)


def test_a_lost_acknowledgement_is_an_unknown_outcome_and_is_not_retried(site):
    def cut_once_it_is_paid(record):
        is_paid = record.direction == DOWN and watcher.value("SELECT count(*) FROM secret_payments")
        return None if is_paid else record.data

    with site.session() as watcher:
        done = through(Relay(site.server.url, cut_once_it_is_paid), site)
    assert (done.returncode, done.stdout, take_payments(site)) == (ERROR, b"", 1)
    assert b"unknown" in done.stderr or b"not known" in done.stderr, done.stderr


def test_a_recorded_client_is_refused(site, recording):
    with socket.create_connection(address_of(site.server.url), PATIENCE) as connection:
        with suppress(ConnectionError):
            connection.sendall(b"".join(recording.sent(UP)))
        answer = read_to_the_end(connection)
    assert len(answer) < LARGE and take_payments(site) == 0


def test_a_recorded_server_is_refused(site, recording):
    def play_back(client):
        with suppress(ConnectionError):
            client.sendall(b"".join(recording.sent(DOWN)))
        read_to_the_end(client)

    with listening(play_back) as url:
        assert_is_told_nothing(site, url, "key", (ERROR, VIOLATION, REFUSED))


@pytest.mark.parametrize("login", ["key", "password"])
def test_the_traffic_holds_no_plaintext(site, login):
    relay = Relay(site.server.url)
    done = through(relay, site, [*SCRIPT, "SELECT * FROM secret_payments", "SELECT secret_column"], login)
    assert b"secret beneficiary" in done.stdout and b"no such column: secret_column" in done.stderr
    assert take_payments(site) == 1
    with site.session() as owner:
        public_keys = [site.identity().public_key, server_key_in(owner.certificate)]
    words = ["secret", "SELECT", "INSERT", "p" * 8, USER, PASSWORD, "no such column", "sqlshield"]
    for direction in (UP, DOWN):
        traffic = b"".join(relay.sent(direction))
        assert len(traffic) > len(PADDING)
        assert [each for each in [*map(str.encode, words), *public_keys] if each in traffic] == []


# Impostors


def assert_is_told_nothing(site, url, login, statuses=(REFUSED,)):
    """After its hello the client sends an alert at most: no certificate, password or request would fit."""
    relay = Relay(url)
    done = through(relay, site, login=login)
    assert done.returncode in statuses and not done.stdout, done.stderr
    assert len(b"".join(relay.sent(UP)[1:])) <= ALERT_BYTES
    return done.stderr.decode()


@pytest.mark.parametrize("login", ["key", "password"])
def test_another_sqlshield_server_is_told_nothing(site, tmp_path, login):
    with Site(tmp_path) as other:
        said = assert_is_told_nothing(site, other.server.url, login)
        assert site.server.fingerprint in said and other.server.fingerprint in said


@contextmanager
def tls_server(algorithm, *extensions, version=ssl.TLSVersion.TLSv1_3):
    """It asks for the client's certificate."""
    added = [word for extension in extensions for word in ("-addext", extension)]
    openssl(
        "req",
        "-x509",
        "-newkey",
        algorithm,
        "-noenc",
        "-keyout",
        "k",
        "-out",
        "c",
        "-subj",
        "/CN=sqlshield",
        *added,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("c", "k")
    context.verify_mode, context.maximum_version = ssl.CERT_OPTIONAL, version

    def shake_hands(client):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            context.wrap_socket(client, server_side=True)

    with listening(shake_hands) as url:
        yield url


@pytest.mark.parametrize("login", ["key", "password"])
def test_a_server_with_a_certificate_of_its_own_is_told_nothing(site, login):
    with tls_server("ed25519") as url:
        assert "impostor" in assert_is_told_nothing(site, url, login)


@pytest.mark.parametrize("login", ["key", "password"])
def test_a_server_that_names_the_real_key_in_its_certificate_is_told_nothing(site, login):
    with site.stranger() as stranger:
        key = server_key_in(stranger.certificate)
    with tls_server("ed25519", f"2.25.{SERVER_KEY_ARC}.1=DER:{key.hex()}") as url:
        assert server_key_in(ssl.PEM_cert_to_DER_cert(Path("c").read_text())) == key
        assert "not signed" in assert_is_told_nothing(site, url, login)


def test_a_server_that_offers_only_tls_1_2_is_told_nothing(site):
    with tls_server("ed25519", version=ssl.TLSVersion.TLSv1_2) as url:
        assert_is_told_nothing(site, url, "password", (ERROR, VIOLATION, REFUSED))
