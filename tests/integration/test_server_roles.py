"""Logging in, and what each role may ask, by a client that shares no code with the server."""

import json
from pathlib import Path

import pytest
from sites import (
    BE_PATIENT,
    ENDLESS,
    MIB,
    Site,
    assert_fails,
    assert_goodbye,
    await_state,
    column,
)
from staffed_site import (
    CLAIM,
    LIST_KEYS,
    LIST_USERS,
    RECOVERY_KEY,
    add_recovery_key,
    owner_with_table,
    sample_requests,
    staffed,
)
from wire_client import (
    CANCEL,
    Credential,
    Failure,
    Purpose,
    Request,
    Role,
    Status,
    add_user,
    batch,
    frame,
    log_in,
    string,
    u32,
)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    yield from staffed(tmp_path_factory.mktemp("site"))


@pytest.fixture
def owner(site):
    return owner_with_table(site)


def session_as(site, role, purpose):
    if role == Role.NONE:
        return site.stranger().log_in(purpose, kind=Credential.RECOVERY_KEY, secret=RECOVERY_KEY)
    return site.session(
        {Role.READER: "rita", Role.WRITER: "walt", Role.OWNER: None, Role.MEMBER: "mia"}[role], purpose
    )


def commit_number(site):
    with site.session() as session:
        return session.welcome.one("DATABASE")[1]


# Logging in


def test_nothing_comes_before_log_in(site):
    requests = sample_requests(str(site.database))
    del requests[Request.LOG_IN]
    for kind, request in requests.items():
        stranger = site.stranger(site.identity().context)
        reply = stranger.ask(request + log_in())
        assert reply.status in (Status.INVALID, Status.REFUSED) and not reply.items, kind
        assert stranger.has_ended(), kind
    for silent in (CANCEL, frame(Request.FINISH, u32(1))):
        stranger = site.stranger(site.identity().context)
        stranger.send(silent + log_in())
        assert stranger.has_ended()


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (log_in(version=0), "version 1"),
        (frame(Request.LOG_IN, u32(2), b"a later layout"), "version 1"),
        (frame(Request.LOG_IN, log_in()[5:], b"x"), "malformed"),
        (log_in(user="x" * 5000), "larger than"),
        *((log_in(purpose), "malformed") for purpose in (0, 3, 4, 7, 8, 10, 255)),
    ],
    ids=lambda given: given if isinstance(given, str) else given[:10].hex(),
)
def test_a_malformed_log_in_ends_the_session(site, request_, words):
    stranger = site.stranger(site.identity().context)
    assert_fails(stranger.ask(request_), Status.INVALID, words)
    assert stranger.has_ended()


def test_each_credential_logs_in_and_requests_may_follow_at_once(site):
    by_password = log_in(user="paula", kind=Credential.PASSWORD, secret="open sesame")
    for context, request, user, role in [
        (None, by_password, "paula", Role.READER),
        (site.identity().context, by_password, "paula", Role.READER),
        (site.identity("walt").context, log_in(), "walt", Role.WRITER),
        (site.identity("walt").context, log_in(user="walt"), "walt", Role.WRITER),
    ]:
        session = site.stranger(context)
        welcome = session.ask(request + frame(Request.PREPARE, string("SELECT 1"))).checked()
        assert welcome.one("SESSION")[1:4] == (user, role, 64 * MIB)
        assert welcome.one("DATABASE")[2:] == (1, 0, role == Role.READER)
        assert session.receive().one("STATEMENT")[0] == 1


def test_a_wrong_credential_is_refused_alike_and_logged(tmp_path):
    with Site(tmp_path) as site:
        site.enrol("walt", Role.WRITER)
        site.session().ask(add_user("paula", Role.OWNER, "open sesame", Credential.PASSWORD)).checked()
        assert site.session().rows("SELECT * FROM sqlshield_violations") == []
        walt, unknown = site.identity("walt"), site.identity("unknown")
        home_key = next((tmp_path / "home/keys").iterdir()).read_text().split("key: ")[1].split()[0]
        messages = set()
        for identity, kind, user, secret in [
            (None, Credential.KEY, "", b""),
            (None, Credential.KEY, "walt", walt.public_key),
            (unknown, Credential.KEY, "", b""),
            (unknown, Credential.KEY, "walt", b""),
            (walt, Credential.KEY, "paula", b""),
            (None, Credential.PASSWORD, "paula", b"open sesam"),
            (None, Credential.PASSWORD, "nobody", b"open sesame"),
            (walt, Credential.PASSWORD, "walt", walt.public_key),
            (None, Credential.RECOVERY_KEY, "", bytes(32)),
            (None, Credential.RECOVERY_KEY, "", b""),
            (None, Credential.RECOVERY_KEY, "", bytes.fromhex(home_key)),
        ]:
            stranger = site.stranger(identity and identity.context)
            reply = stranger.ask(log_in(Purpose.MANAGE, user, kind, secret) + LIST_USERS)
            assert reply.status == Status.REFUSED and stranger.has_ended(), (kind, user, secret)
            messages.add((kind, reply.message))
        assert len(messages) == len(Credential)
        logged = site.session().rows("SELECT kind FROM sqlshield_violations")
        assert logged == [("failed authentication",)]
        assert json.loads(site.ok("log", site.database, "--json"))["kind"] == "failed authentication"


# Who may ask what

SQL = {Request.PREPARE, Request.EXECUTE, Request.EXECUTE_NEXT, Request.BATCH, Request.FETCH}
SQL |= {Request.REBUILD, Request.READ_IMAGE}
USERS = {Request.LIST_USERS, Request.ADD_USER, Request.REMOVE_USER}
KEYS = {Request.LIST_KEYS, Request.ADD_KEY, Request.ROTATE_KEY}
LOCAL = {Request.OPEN, Request.OPEN_FILE, Request.COPY, Request.TRANSFER, Request.SERVE}
# Beside CLOSE. Any other pair cannot log in.
COPIES = {Request.REBUILD, Request.READ_IMAGE}
ALLOWED = {
    (Role.NONE, Purpose.MANAGE): USERS,
    (Role.READER, Purpose.WRITE): SQL,
    (Role.READER, Purpose.READ): SQL,
    (Role.WRITER, Purpose.WRITE): SQL,
    (Role.WRITER, Purpose.READ): SQL,
    (Role.MEMBER, Purpose.WRITE): SQL - COPIES,
    (Role.MEMBER, Purpose.READ): SQL - COPIES,
    (Role.OWNER, Purpose.WRITE): SQL | USERS | KEYS,
    (Role.OWNER, Purpose.READ): SQL | {Request.LIST_USERS, Request.LIST_KEYS},
    (Role.OWNER, Purpose.VERIFY): {Request.VERIFY, Request.LIST_KEYS},
    (Role.OWNER, Purpose.BACK_UP): {Request.READ_BACKUP, Request.LIST_KEYS},
    (Role.OWNER, Purpose.MANAGE): USERS | KEYS,
}
REMOTE_PURPOSES = [Purpose.WRITE, Purpose.READ, Purpose.VERIFY, Purpose.BACK_UP, Purpose.MANAGE]


def allowed_of(session, requests):
    """The types of the requests that succeed. The others must be refused outright."""
    allowed = set()
    for kind, request in requests.items():
        if kind == Request.PREPARE:
            request = frame(kind, string("SELECT zeroblob(40000) FROM generate_series(1, 3)"))
        if kind == Request.FETCH:
            session.ask(requests[Request.EXECUTE], 1)
        reply = session.ask(request, 1)
        if not reply.status:
            allowed.add(kind)
            continue
        refusals = [Status.REFUSED] if kind in LOCAL else [Status.REFUSED, Status.INVALID]
        assert reply.status in refusals and not reply.items and not reply.is_goodbye, (kind, reply)
    return allowed


@pytest.mark.parametrize("purpose", REMOTE_PURPOSES, ids=lambda purpose: purpose.name)
@pytest.mark.parametrize("role", Role, ids=lambda role: role.name)
def test_a_session_may_ask_only_what_its_role_and_purpose_allow(site, owner, role, purpose):
    if (role, purpose) not in ALLOWED:
        with pytest.raises(Failure, match="^REFUSED"):
            session_as(site, role, purpose)
        assert site.connections[-1].has_ended()
        return
    Path("empty").touch()
    requests = sample_requests(str(Path("empty").resolve()))
    second_log_in, before = requests.pop(Request.LOG_IN), commit_number(site)
    assert allowed_of(session_as(site, role, purpose), requests) == ALLOWED[role, purpose] | {Request.CLOSE}
    assert (commit_number(site) > before) == (Request.ADD_USER in ALLOWED[role, purpose])
    assert Path("empty").read_bytes() == b""
    if Request.ADD_KEY in ALLOWED[role, purpose]:
        owner.ask(frame(Request.ROTATE_KEY, u32(owner.ask(LIST_KEYS).items["KEY"][-1][0]))).checked()
    session = session_as(site, role, purpose)
    assert_fails(session.ask(second_log_in), Status.INVALID)
    assert session.has_ended()


CHANGES = [
    "INSERT INTO t VALUES (3)",
    "WITH c AS (SELECT 3) REPLACE INTO t SELECT * FROM c RETURNING x",
    "UPDATE t SET x = x + 10",
    "DELETE FROM t",
    "INSERT INTO v VALUES (3)",
    "INSERT INTO temp.trap VALUES (3)",
    "CREATE TABLE u(x)",
    "CREATE INDEX i ON t(x)",
    "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END",
    "CREATE VIRTUAL TABLE w USING fts5(x)",
    "ALTER TABLE t RENAME TO u",
    "DROP TABLE t",
    "ANALYZE",
    "REINDEX",
    "VACUUM",
    "PRAGMA user_version = 7",
    "PRAGMA main.application_id = 7",
    "PRAGMA incremental_vacuum",
    "INSERT INTO f(f) VALUES ('optimize')",
    "INSERT INTO f(f) VALUES ('rebuild')",
    "INSERT INTO f(f, rank) VALUES ('automerge', 2)",
    "DELETE FROM f_data",
    "UPDATE sqlite_schema SET sql = sql || ' '",
]
# These may succeed, as long as they come to nothing.
TRICKS = [
    "PRAGMA query_only = 0",
    "PRAGMA writable_schema = 1",
    "PRAGMA schema_version = 99",
    "PRAGMA auto_vacuum = 2",
    "PRAGMA journal_mode = wal",
    "PRAGMA locking_mode = exclusive",
    "PRAGMA optimize = 0x10002",
    "SELECT * FROM pragma_optimize(0x10002)",
    "PRAGMA wal_checkpoint(truncate)",
    "ATTACH '' AS scratch",
    "CREATE TABLE scratch.s AS SELECT * FROM t",
    "BEGIN EXCLUSIVE",
]


@pytest.mark.parametrize(("role", "purpose"), [(Role.READER, Purpose.WRITE), (Role.OWNER, Purpose.READ)])
def test_a_session_that_only_reads_changes_nothing_by_any_route(site, owner, role, purpose):
    owner.run(
        "INSERT INTO t VALUES (1), (2)",
        "CREATE VIEW IF NOT EXISTS v AS SELECT x FROM t",
        "CREATE TRIGGER IF NOT EXISTS through INSTEAD OF INSERT ON v BEGIN INSERT INTO t VALUES (new.x); END",
        "CREATE VIRTUAL TABLE IF NOT EXISTS f USING fts5(words)",
        "INSERT INTO f VALUES ('some words')",
    )
    before, reader = commit_number(site), session_as(site, role, purpose)
    reader.run("CREATE TEMP TABLE trap(x)", "INSERT INTO trap VALUES (0)")
    reader.run("CREATE TEMP TRIGGER sprung AFTER INSERT ON trap BEGIN INSERT INTO t VALUES (new.x); END")
    for trick in TRICKS:
        reader.attempt(trick)
        for sql in CHANGES:
            assert reader.attempt(sql).status == Status.SQL, (trick, sql)
    assert_fails(reader.ask(batch(reader.prepare("DELETE FROM t"), [[]])), Status.SQL, "may only read")
    owner.run("BEGIN IMMEDIATE", "ROLLBACK")
    reader.attempt("COMMIT")
    assert (commit_number(site), column(reader), column(owner)) == (before, [1, 2], [1, 2])
    owner.run("DROP VIEW v")


def test_only_an_owner_that_may_write_changes_what_holds_for_all(site, owner):
    def settings(session):
        return [session.value(f"PRAGMA {name}") for name in ("vme_mode", "vme_warm_size", "synchronous")]

    before = settings(owner)
    changes = ["vme_mode = 'C-I'", "main.vme_warm_size('9MiB')", "SYNCHRONOUS = NORMAL", "vme_purge"]
    for role, purpose in [
        (Role.READER, Purpose.WRITE),
        (Role.WRITER, Purpose.WRITE),
        (Role.OWNER, Purpose.READ),
    ]:
        session = session_as(site, role, purpose)
        for change in [*changes, "temp.vme_mode = 'C-i'", "main.synchronous = 0"]:
            assert_fails(session.attempt(f"PRAGMA {change}"), Status.SQL, "takes an owner")
        for sql in [
            "PRAGMA temp.synchronous = 0",
            "SELECT * FROM pragma_synchronous(0)",
            "PRAGMA hard_heap_limit = 1",
        ]:
            session.attempt(sql)
        assert settings(session) == before
    owner.run(*(f"PRAGMA {change}" for change in changes))
    assert settings(session) == ["C-I", 9 * MIB, 1]
    owner.run(
        f"PRAGMA vme_mode = '{before[0]}'", f"PRAGMA vme_warm_size = {before[1]}", "PRAGMA synchronous = 2"
    )
    assert settings(session) == before


def test_no_session_reads_or_writes_a_file(site, owner):
    new, files = Path("new.db").resolve(), sorted(site.folder.iterdir())
    for path in (site.database, new, f"file:{new}?mode=rwc"):
        for sql in [f"ATTACH '{path}' AS b", f"ATTACH '' || '{path}' AS b", f"VACUUM INTO '{path}'"]:
            assert_fails(owner.attempt(sql), Status.SQL, "can name no file")
        assert_fails(owner.attempt("ATTACH ? AS b", str(path)), Status.SQL, "can name no file")
        assert_fails(owner.attempt(f"ATTACH /* ':memory:' */ '{path}' AS b"), Status.SQL, "can name no file")
    for sql in ["SELECT readfile(?)", "SELECT writefile(?, 'x')", "SELECT load_extension(?)"]:
        assert_fails(owner.attempt(sql, str(new)), Status.SQL, "no such function")
    assert_fails(owner.attempt(f"PRAGMA temp_store_directory = '{new.parent}'"), Status.SQL, "not allowed")
    assert not new.exists() and sorted(site.folder.iterdir()) == files


def test_temporary_tables_and_attached_memory_are_private(site, owner):
    other = site.session()
    for session in (owner, other):
        session.run("ATTACH ':memory:' AS m", "CREATE TABLE m.mine(x)", "CREATE TEMP TABLE also(x)")
    owner.run("INSERT INTO mine VALUES (1)", "INSERT INTO also VALUES (1)")
    assert other.rows("SELECT * FROM mine UNION ALL SELECT * FROM also") == []


def test_an_unclaimed_database_only_lists_and_is_claimed_once(tmp_path):
    site = Site(tmp_path)
    site.flags = ("--owner", f"ada=ed25519:{site.identity('ada').public_key.hex()}")
    with site:
        for purpose in set(REMOTE_PURPOSES) - {Purpose.MANAGE}:
            with pytest.raises(Failure, match="^REFUSED.*not been claimed"):
                site.session("ada", purpose)
        requests = sample_requests()
        del requests[Request.LOG_IN], requests[Request.CLAIM], requests[Request.CLOSE]
        ada = site.session("ada", Purpose.MANAGE)
        assert ada.welcome.one("SESSION")[-1] == 1
        assert allowed_of(ada, requests) == {Request.LIST_KEYS, Request.LIST_USERS}
        assert ada.ask(LIST_USERS).one("USER")[:4] == ("ada", 3, 1, site.identity("ada").public_key)
        key = ada.ask(CLAIM).checked().one("RECOVERY_KEY")
        assert_fails(ada.ask(CLAIM), Status.INVALID, "awaits no claim")
        site.session("ada").run("CREATE TABLE t(x)")
        rescuer = site.stranger().log_in(Purpose.MANAGE, kind=Credential.RECOVERY_KEY, secret=key)
        rescuer.ask(add_user("heir", Role.OWNER, site.identity("heir").public_key)).checked()
        assert site.session("heir").rows("SELECT * FROM t") == []


# Users


@pytest.mark.parametrize("how", ["removed", "replaced"])
def test_a_changed_users_sessions_end_whatever_they_are_doing(site, owner, how):
    site.enrol("vera", Role.WRITER)
    idle, reading, running, bystander = (site.session(name) for name in ("vera", "vera", "vera", "walt"))
    reading.run("BEGIN", "SELECT * FROM t")
    running.start(ENDLESS)
    await_state(running, "running", owner)
    removal = frame(Request.REMOVE_USER, string("VERA"))
    demotion = add_user("vera", Role.READER, site.identity("vera").public_key, replaces=True)
    owner.ask(removal if how == "removed" else demotion).checked()
    assert_fails(running.receive(), Status.REFUSED, "changed or removed your user")
    for session in (idle, reading, running):
        assert_goodbye(session, Status.REFUSED, "changed or removed your user")
    bystander.run("INSERT INTO t VALUES (1)")
    if how == "replaced":
        assert_fails(site.session("vera").attempt("DELETE FROM t"), Status.SQL, "may only read")
        owner.ask(removal).checked()
    with pytest.raises(Failure, match="^REFUSED"):
        site.session("vera")


def test_a_write_that_waited_behind_its_users_removal_is_not_run(site, owner):
    site.enrol("vera", Role.WRITER)
    vera, remover = site.session("vera"), site.session()
    for session in (vera, remover):
        session.run(BE_PATIENT)
    owner.run("BEGIN IMMEDIATE")
    remover.send(frame(Request.REMOVE_USER, string("vera")))
    await_state(remover, "waiting", owner)
    vera.start("INSERT INTO t VALUES (1)")
    await_state(vera, "waiting", owner)
    owner.run("COMMIT")
    remover.receive().checked()
    assert_goodbye(vera, Status.REFUSED, "removed")
    assert column(owner) == []


def test_removing_a_recovery_key_ends_its_sessions(site, owner):
    key = bytes([9]) * 32
    slot = owner.ask(add_recovery_key(key)).one("KEY")[0]
    rescuer = site.stranger().log_in(Purpose.MANAGE, kind=Credential.RECOVERY_KEY, secret=key)
    owner.ask(frame(Request.ROTATE_KEY, u32(slot))).checked()
    assert_goodbye(rescuer, Status.REFUSED, "")
    with pytest.raises(Failure, match="^REFUSED"):
        site.stranger().log_in(Purpose.MANAGE, kind=Credential.RECOVERY_KEY, secret=key)


def test_an_owner_sees_all_sessions_and_others_their_own(site, owner):
    rita, walt, other_walt = site.session("rita"), site.session("walt"), site.session("walt")
    other_walt.run("BEGIN")
    await_state(other_walt, "in transaction", owner)
    listing = "SELECT id, user, role, transport, is_own FROM sqlshield_sessions ORDER BY id"
    assert rita.rows(listing) == [(rita.id, "rita", "reader", "tcp", 1)]
    assert walt.rows(listing) == [
        (walt.id, "walt", "writer", "tcp", 1),
        (other_walt.id, "walt", "writer", "tcp", 0),
    ]
    assert {owner.id, rita.id, walt.id, other_walt.id} <= {row[0] for row in owner.rows(listing)}
    assert rita.value("SELECT peer FROM sqlshield_sessions") == "{}:{}".format(*rita.socket.getsockname())
    rita.drop()
    await_state(rita, None, owner)
