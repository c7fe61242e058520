"""A served database in a folder of its own, and sessions of wire_client with it."""

import subprocess
from contextlib import contextmanager

from serving import Server, wait_until
from support import ok, run
from wire_client import Connection, Purpose, add_user, tls_context

ENDLESS = "SELECT count(*) FROM generate_series(1, 1 << 62)"
BE_PATIENT = "PRAGMA busy_timeout = 1000000"
MIB = 1 << 20


def openssl(*args):
    return subprocess.run(["openssl", *map(str, args)], capture_output=True, check=True).stdout


class Identity:
    """A key pair, which is made if the file is missing, with a certificate."""

    def __init__(self, key_file, folder):
        if not key_file.exists():
            openssl("genpkey", "-algorithm", "ed25519", "-out", key_file)
        self.key_file, both = key_file, folder / f"{key_file.stem}.certified"
        self.public_key = openssl("pkey", "-in", key_file, "-pubout", "-outform", "DER")[-32:]
        both.write_bytes(openssl("req", "-x509", "-key", key_file, "-subj", "/CN=a") + key_file.read_bytes())
        self.context = tls_context(both)


class Site:
    """As a context it serves, and its server must then end with status 0."""

    def __init__(self, folder, *flags, **options):
        self.folder, self.flags, self.options = folder, flags, options
        self.database, self.env = folder / "a.db", {"SQLSHIELD_HOME": str(folder / "home")}
        self.identities, self.connections, self.server = {}, [], None

    def start(self, **options):
        self.server = Server(self.database, *self.flags, env=self.env, **{**self.options, **options})
        return self

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        self.hang_up()
        self.server.__exit__(*failure)

    def run(self, *args, **options):
        return run(*args, env=self.env, **options)

    def ok(self, *args, **options):
        return ok(*args, env=self.env, **options)

    def identity(self, name=None):
        """Without a name, the home's, which is the first owner's."""
        if name not in self.identities:
            key_file = self.folder / (f"{name}.pem" if name else "home/identity.pem")
            self.identities[name] = Identity(key_file, self.folder)
        return self.identities[name]

    def stranger(self, context=None):
        """A connection that has not logged in."""
        connection = Connection(self.server.url, self.server.fingerprint, context or tls_context())
        self.connections.append(connection)
        return connection

    def session(self, name=None, purpose=Purpose.WRITE):
        return self.stranger(self.identity(name).context).log_in(purpose)

    def enrol(self, name, role, replaces=False):
        with self.session() as owner:
            owner.ask(add_user(name, role, self.identity(name).public_key, replaces=replaces)).checked()

    def hang_up(self):
        while self.connections:
            self.connections.pop().drop()

    @contextmanager
    def borrowed(self):
        """For one of the tests that share it, which starts with no other session."""
        with self.session() as owner:
            wait_until(lambda: owner.value("SELECT count(*) FROM sqlshield_sessions") == 1)
        try:
            yield self
        finally:
            self.hang_up()


def column(session):
    return [x for (x,) in session.rows("SELECT x FROM t ORDER BY rowid")]


def state_of(session, watcher):
    """None once it has ended."""
    return watcher.value("SELECT (SELECT state FROM sqlshield_sessions WHERE id = ?)", session.id)


def await_state(session, state, watcher):
    wait_until(lambda: state_of(session, watcher) == state)


def requests_of(session, watcher):
    return watcher.value("SELECT requests FROM sqlshield_sessions WHERE id = ?", session.id)


def stat(session, name):
    return session.value("SELECT value FROM sqlshield_stats WHERE name = ?", name)


def assert_fails(reply, status, words=""):
    assert reply.status == status and words in reply.message and not reply.is_goodbye, reply


def assert_goodbye(session, status, words):
    reply = session.receive()
    assert reply.is_goodbye and reply.status == status and words in reply.message, reply
    assert session.has_ended()
