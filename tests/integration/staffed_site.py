"""A server with a user of each kind, and a request of each type to send it."""

from sites import (
    MIB,
    Site,
)
from wire_client import (
    Credential,
    Purpose,
    Request,
    Role,
    add_user,
    frame,
    log_in,
    parameters,
    string,
    u8,
    u32,
    u64,
)

RECOVERY_KEY = bytes(range(32))
RECOVERY_SLOT = 3
LIST_USERS, LIST_KEYS, CLAIM = frame(Request.LIST_USERS), frame(Request.LIST_KEYS), frame(Request.CLAIM)


def add_recovery_key(key):
    return frame(Request.ADD_KEY, u8(RECOVERY_SLOT), string(key), string("label"))


def staffed(folder):
    with Site(folder, "--workers", 2) as site:
        site.enrol("rita", Role.READER)
        site.enrol("walt", Role.WRITER)
        site.enrol("mia", Role.MEMBER)
        owner = site.session()
        owner.ask(add_user("paula", Role.READER, "open sesame", Credential.PASSWORD)).checked()
        owner.ask(add_recovery_key(RECOVERY_KEY)).checked()
        site.hang_up()
        yield site


def owner_with_table(site):
    session = site.session()
    session.run("DROP TABLE IF EXISTS t", "CREATE TABLE t(x UNIQUE)")
    return session


def sample_requests(path="/nonexistent/b.db"):
    """A well-formed request of each type that has a reply. None does lasting harm where it is allowed."""
    opening, no_secret = u32(1) + string("") + u64(0), u8(0) + string("")
    payloads = {
        Request.OPEN: opening,
        Request.PREPARE: string("SELECT 1"),
        Request.EXECUTE: u32(1) + parameters(),
        Request.EXECUTE_NEXT: u32(1) + parameters(),
        Request.BATCH: u32(1) + parameters(),
        Request.FETCH: u32(1),
        Request.OPEN_FILE: opening + string(path) + u8(Purpose.READ) + no_secret,
        Request.LIST_KEYS: b"",
        Request.ADD_KEY: add_recovery_key(bytes(32))[5:],
        Request.ROTATE_KEY: u32(0),
        Request.VERIFY: b"",
        Request.COPY: string(path),
        Request.TRANSFER: string("main") + string(path) + u8(Purpose.WRITE) + bytes(16) + no_secret,
        Request.REBUILD: string("main") + string("copy"),
        Request.READ_IMAGE: string("copy") + u64(0),
        Request.LIST_USERS: b"",
        Request.ADD_USER: add_user("passing", Role.READER, bytes([7]) * 32)[5:],
        Request.REMOVE_USER: string("passing"),
        Request.CLAIM: b"",
        Request.READ_BACKUP: u64(0),
        Request.SERVE: u64(4) * 2 + u64(MIB) * 6 + u8(0) + u32(0),
        Request.CLOSE: b"",
        Request.LOG_IN: log_in()[5:],
    }
    assert set(payloads) == set(Request) - {Request.FINISH, Request.CANCEL}
    return {kind: frame(kind, payload) for kind, payload in payloads.items()}
