"""The ledger in etcd: TLS, lost replies, and members that fail."""

import contextlib
import http.server
import ssl
import threading
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from etcd_cluster import Authority, EtcdCluster, reserve_port
from ledgers import CONFLICT, DAMAGED, INVALID, RECORD_MAX, UNKNOWN, Ledger, Load, entry, fails, settings_for


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with EtcdCluster(tmp_path_factory.mktemp("etcd")) as running:
        yield running


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.start()
    return shared_cluster


@pytest.fixture
def settings(cluster):
    return settings_for(cluster)


def encoded(data):
    return b64encode(data.encode() if isinstance(data, str) else data).decode()


class Relay(http.server.BaseHTTPRequestHandler):
    """Stands in front of a member. The server's `meddle` gets the next swap's reply, and returns another."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.server.clients.add(self.client_address)
        reply = self.server.member.post(self.path, self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("txn") and self.server.meddle:
            meddle, self.server.meddle = self.server.meddle, None
            reply = meddle(reply)
        if not reply:
            self.close_connection = True
            return
        self.send_response(reply[0])
        self.send_header("Content-Length", len(reply[1]))
        self.end_headers()
        self.wfile.write(reply[1])


@contextlib.contextmanager
def relay_to(member, tls=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.member, server.meddle, server.clients = member, None, set()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def relay(cluster):
    with relay_to(cluster.members[0]) as server:
        yield server


@pytest.fixture
def closed_port():
    with reserve_port() as holder:
        yield holder.getsockname()[1]


def test_the_format_and_damage(cluster, settings):
    member, key = cluster.members[0], encoded(settings["prefix"] + "a")
    with Ledger(**settings) as ledger:
        revision = ledger.swap("a", 0, b"one")
        [pair] = member.call("kv/range", key=key)["kvs"]
        stored = b64decode(pair["value"])
        assert int(pair["mod_revision"]) == revision
        assert stored == entry("a", int.from_bytes(stored[26:34], "little"), b"one")
        for damaged in (
            b"",
            b"text",
            stored[:-1],
            stored.replace(b"one", b"One"),
            entry("b", 1, b""),
            bytes(9000),
        ):
            member.call("kv/put", key=key, value=encoded(damaged))
            fails(DAMAGED, "/a in etcd is damaged", ledger.read, "a")
            fails(DAMAGED, "/a in etcd is damaged", ledger.swap, "a", 0, b"afresh")
        member.call("kv/put", key=key, value=encoded(entry("a", 1, b"", version=2)))
        fails(UNKNOWN, "upgrade sqlshield", ledger.read, "a")


def test_prefixes_keep_ledgers_apart(cluster, settings):
    for prefix in (None, "/keeper10", "/keeper1"):
        with Ledger(**settings | {"prefix": prefix}) as ledger:
            ledger.swap("a", 0, b"")
            assert ledger.list() == ["a"]
    for key in ("/sqlshield/a", "/keeper1/a"):
        assert cluster.members[0].call("kv/range", key=encoded(key))["count"] == "1"


def test_bad_settings_are_refused(settings, closed_port):
    # 0.0.0.0 is not loopback, yet leads nowhere but to this machine.
    cases = [
        (INVALID, "would carry keys unencrypted", {"urls": [f"http://0.0.0.0:{closed_port}"]}),
        (
            INVALID,
            "would carry keys unencrypted",
            {"urls": [*settings["urls"], f"http://0.0.0.0:{closed_port}"]},
        ),
        (INVALID, "write https://HOST:PORT", {"urls": [f"127.0.0.1:{closed_port}"]}),
        (INVALID, "write https://HOST:PORT", {"urls": [f"http://localhost:1@127.0.0.1:{closed_port}"]}),
        (INVALID, "write https://HOST:PORT", {"urls": [settings["urls"][0] + "/v3"]}),
        (INVALID, "16 at most", {"urls": settings["urls"][:1] * 17}),
        (INVALID, "needs --etcd-ca", {"ca": None}),
        (INVALID, "give both", {"key": None}),
        (INVALID, "--etcd-prefix is", {"prefix": ""}),
        (UNKNOWN, "cannot read --etcd-key missing.key", {"key": "missing.key"}),
        (UNKNOWN, "that etcd runs", {"urls": [f"https://127.0.0.1:{closed_port}"]}),
    ]
    for status, words, change in cases:
        fails(status, words, Ledger, **settings | change)


def test_tls_checks_both_ends(cluster, settings):
    stranger = Authority(".", "stranger")
    cert, key = stranger.issue("client")
    cases = [
        ("--etcd-ca signed", {"ca": stranger.ca}),
        ("--etcd-ca signed", {"ca": stranger.ca, "env": {"SSL_CERT_FILE": str(cluster.ca)}}),
        ("trusts the signer of --etcd-cert", {"cert": cert, "key": key}),
        ("trusts the signer of --etcd-cert", {"cert": None, "key": None}),
        ("must be the certificate's", {"key": key}),
        ("must be PEM files", {"ca": key}),
    ]
    for words, change in cases:
        fails(UNKNOWN, words, Ledger, **settings | change)


def test_a_certificate_must_name_the_host(cluster, settings):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*cluster.authority.issue("misnamed", "subjectAltName=DNS:etcd.invalid"))
    with relay_to(cluster.members[0], tls) as misnamed:
        fails(UNKNOWN, "target host name '127.0.0.1'", Ledger, **settings | {"urls": [misnamed.url]})
        assert not misnamed.clients


def test_members_of_two_clusters_are_refused(cluster, settings):
    with EtcdCluster("second", size=1, authority=cluster.authority) as second:
        fails(UNKNOWN, "of one cluster only", Ledger, **settings | {"urls": cluster.urls + second.urls})


def test_a_cluster_that_wants_a_login_says_so():
    with EtcdCluster("locked", size=1) as locked:
        [member] = locked.members
        member.call("auth/user/add", name="root", password="secret")
        member.call("auth/role/add", name="root")
        member.call("auth/user/grant", user="root", role="root")
        member.call("auth/enable")
        fails(UNKNOWN, "cannot log in to etcd", Ledger, **settings_for(locked))


def test_one_connection_serves_and_proxies_are_ignored(settings, relay, closed_port):
    env = dict.fromkeys(["http_proxy", "https_proxy", "ALL_PROXY"], f"http://127.0.0.1:{closed_port}")
    env |= {"no_proxy": "", "NO_PROXY": ""}
    with Ledger(**settings, env=env) as secure, Ledger([relay.url], env, prefix=settings["prefix"]) as plain:
        revision = plain.swap("a", secure.swap("a", 0, b""), bytes(RECORD_MAX))
        assert plain.read("a") == (revision, bytes(RECORD_MAX))
    assert len(relay.clients) == 1


@pytest.mark.parametrize(
    "instead", [None, (503, b'{"message": "etcdserver: request timed out"}'), (200, b"{")]
)
def test_a_swap_whose_reply_is_lost_is_done_once(cluster, settings, relay, instead):
    with Ledger(**settings | {"urls": [relay.url, cluster.urls[1]]}) as ledger:
        relay.meddle = lambda _: instead
        revision = ledger.swap("a", 0, b"one")
        assert relay.meddle is None and ledger.read("a") == (revision, b"one")
        fails(CONFLICT, "read it again", ledger.swap, "a", 0, b"one")
    assert (
        cluster.members[0].call("kv/range", key=encoded(settings["prefix"] + "a"))["kvs"][0]["version"] == "1"
    )


def test_a_lost_success_that_was_replaced_is_no_conflict(settings, relay):
    with Ledger(**settings | {"urls": [relay.url]}) as ledger, Ledger(**settings) as other:

        def replace(_):
            revision, contents = other.read("a")
            other.swap("a", revision, contents + b" two")

        relay.meddle = replace
        fails(UNKNOWN, "a reply from etcd was lost", ledger.swap, "a", 0, b"one")
        assert ledger.read("a")[1] == b"one two"


@pytest.mark.parametrize("victim", ["leader", "follower", "frozen leader"])
def test_losing_a_member_under_load_loses_nothing(cluster, settings, victim):
    leader = cluster.leader()
    member = next(m for m in cluster.members if (m is leader) == ("leader" in victim))
    others = [url for url in cluster.urls if url != member.url]
    with (
        Ledger(**settings | {"urls": [member.url, *others]}) as near,
        Ledger(**settings | {"urls": [*others, member.url]}) as far,
        Load([near, far]) as load,
    ):
        load.advance(50)
        with member.frozen() if "frozen" in victim else contextlib.nullcontext(member.kill()):
            load.advance(50)
            with Ledger(**settings | {"urls": [member.url, *others]}) as latecomer:
                assert near.swap("a", latecomer.swap("a", 0, b""), b"") > 0
        cluster.start()
        load.advance(50)
    assert len(load.won) >= 150


def test_without_a_quorum_nothing_is_answered_or_lost(cluster, settings):
    with Ledger(**settings) as ledger:
        revision = ledger.swap("a", 0, b"one")
        survivor = cluster.leader()
        for member in cluster.members:
            if member is not survivor:
                member.kill()
        with ThreadPoolExecutor() as pool:
            calls = [pool.submit(ledger.read, "a"), pool.submit(ledger.swap, "b", 0, b"two")]
        for call in calls:
            fails(UNKNOWN, "most of the members", call.result)
        cluster.kill()
        fails(UNKNOWN, "that etcd runs", ledger.read, "a")
        cluster.start()
        assert ledger.read("a") == (revision, b"one")
        assert ledger.swap("a", revision, b"two") > revision


def test_a_full_cluster_says_how_to_make_room():
    with (
        EtcdCluster("small", "--quota-backend-bytes=200000", size=1) as small,
        Ledger(**settings_for(small)) as ledger,
    ):
        done = [0]

        def fill():
            for _ in range(5000):
                done.append(ledger.swap("a", done[-1], bytes(RECORD_MAX)))

        fails(UNKNOWN, "etcd is full (NOSPACE): compact", fill)
        revision, _ = ledger.read("a")
        assert revision >= done[-1] > 0

        [member] = small.members
        member.call("kv/compaction", revision=revision, physical=True)
        member.call("maintenance/defragment")
        for alarm in member.call("maintenance/alarm")["alarms"]:
            member.call("maintenance/alarm", action="DEACTIVATE", **alarm)
        assert ledger.swap("a", revision, b"room") > revision
