"""Databases that change only as a quorum of their owners approves."""

import hashlib
import json
from contextlib import ExitStack
from pathlib import Path

import pytest
from databases import ERROR, REFUSED, fails
from keepers import Keeper, Machine
from sites import Identity, assert_fails
from support import ok
from wire_client import Connection, Purpose, Request, Role, Status, add_user, frame, string, u32

APPLY = 29
OWNERS = ["ann", "ben", "cat"]
START = """CREATE TABLE t(x); INSERT INTO t VALUES (1);
CREATE PROCEDURE total() BEGIN SELECT sum(x) FROM t; END; GRANT EXECUTE ON total TO PUBLIC;"""


class Study:
    """Three owners, whose database a host serves."""

    def __init__(self, stack, has_keeper=True):
        self.stack, self.host, self.people = stack, Machine("host"), {}
        self.keeper = stack.enter_context(Keeper())
        self.enrolment = self.keeper.allow("study", self.host) if has_keeper else []
        self.serve(*self.enrolment, *(f"--owner={name}={self.key_of(name)}" for name in OWNERS))

    def serve(self, *flags):
        self.server = self.stack.enter_context(self.host.serve(*flags))
        self.at = [self.server.url, "--server-key", self.server.fingerprint]

    def __getitem__(self, name):
        return self.people.setdefault(name, Machine(name))

    def key_of(self, name):
        return self[name].ok("user", "identity").strip()

    def claim(self, *flags):
        keeper = ["--keeper-key", self.keeper.fingerprint] if self.enrolment else []
        return ["user", "claim", *self.at, "--yes", *keeper, *flags]

    def approvals(self, change, *names):
        Path("change.sql").write_text(change)
        for name in names:
            Path(f"{name}.approval").write_text(self[name].ok("policy", "approve", *self.at, "change.sql"))
        return ["policy", "apply", *self.at, "change.sql", *(f"{name}.approval" for name in names)]

    def apply(self, change, *names):
        return self["ann"].remarks(*self.approvals(change, *(names or ("ann", "ben"))))

    def policy(self, *flags, name="ann"):
        return self[name].ok("policy", "show", *self.at, *flags)

    def share(self, name, file=None):
        Path(file or f"{name}.share").write_text(self[name].ok("policy", "share", *self.at))
        return file or f"{name}.share"

    def session(self, name, purpose=Purpose.WRITE):
        context = Identity(self[name].home / "identity.pem", self[name].folder).context
        connection = Connection(self.server.url, self.server.fingerprint, context)
        return self.stack.enter_context(connection).log_in(purpose)


@pytest.fixture
def unclaimed():
    with ExitStack() as stack:
        yield Study(stack)


@pytest.fixture
def study(unclaimed):
    for name in OWNERS:
        assert unclaimed[name].ok(*unclaimed.claim("--lock", 2)) == ""
    unclaimed.apply(START)
    return unclaimed


def test_it_opens_only_when_every_owner_has_claimed_the_same_lock(unclaimed):
    ann, ben, cat = (unclaimed[name] for name in OWNERS)
    assert "this database has 3" in ann.fails(ERROR, *unclaimed.claim("--lock", 4))
    for _ in range(3):
        assert "every other owner" in ann.remarks(*unclaimed.claim("--lock", 2))
    for flags in [], ["--lock", 3]:
        assert "--lock 2" in ben.fails(REFUSED, *unclaimed.claim(*flags))
    ben.ok(*unclaimed.claim("--lock", 2))
    assert "not been claimed" in ann.fails(REFUSED, *unclaimed.at, "CREATE TABLE t(x)")
    assert "It is locked" in cat.remarks(*unclaimed.claim("--lock", 2))
    slots = json.loads(ann.ok("key", "list", *unclaimed.at, "--json"))
    assert [slot["kind"] for slot in slots] == ["keeper", "recovery"]


def test_a_change_that_is_acknowledged_just_before_a_close_outlives_a_kill(study):
    change = "GRANT SELECT ON t TO ann;"
    files = study.approvals(change, "ann", "ben")[-2:]
    approvals = b"".join(bytes.fromhex(Path(file).read_text().split(":")[-1]) for file in files)
    ann = study.session("ann", Purpose.MANAGE)
    ann.send(frame(APPLY, string(change), approvals), frame(Request.CLOSE))
    ann.receive().checked()
    study.server.kill()
    study.serve()
    assert study.session("ann").value("SELECT x FROM t") == 1


def test_it_needs_a_keeper():
    with ExitStack() as stack:
        study = Study(stack, has_keeper=False)
        assert "needs a keeper" in study["ann"].fails(ERROR, *study.claim("--lock", 2))


def test_an_owner_alone_has_only_what_was_granted_even_after_a_restart(study):
    for _ in range(2):
        ann = study.session("ann")
        assert ann.value("CALL total()") == 1
        for sql in (
            "SELECT * FROM t",
            "CREATE TABLE u(x)",
            "GRANT SELECT ON t TO ann",
            "CREATE OR REPLACE PROCEDURE total() BEGIN SELECT 1; END",
            "PRAGMA synchronous = NORMAL",
            "SELECT * FROM sqlshield_pages",
        ):
            assert ann.attempt(sql).sqlite_code == 23, sql  # SQLITE_AUTH
        for request in (
            add_user("twin", Role.OWNER, bytes(32)),
            frame(Request.REMOVE_USER, string("ben")),
            frame(Request.ADD_KEY, b"\3", string(bytes(32)), string("")),
            frame(Request.ROTATE_KEY, u32(1)),
            frame(Request.REBUILD, string("main"), string("copy")),
        ):
            assert_fails(ann.ask(request), Status.REFUSED)
        study.server.kill()
        study.serve()
    study["ben"].ok("backup", *study.at, "ben.bak")
    assert study["ben"].ok(*study.at, "SELECT count(*) FROM sqlshield_violations") == "0\n"
    study["ben"].fails(
        REFUSED, "restore", "ben.bak", "ben.db", "--no-keeper", "--key-file", study.share("ben")
    )


def test_a_change_takes_a_quorum_of_owners_on_this_text_and_this_policy(study):
    ann, double = study["ann"], "INSERT INTO t SELECT x FROM t"
    assert "approval of 2 owners, and has 1" in ann.fails(REFUSED, *study.approvals(double, "ann"))
    assert "counts once" in ann.fails(REFUSED, *study.approvals(double, "ann", "ann"))
    command = study.approvals(double, "ben", "cat")
    Path("change.sql").write_text(double + " WHERE 1")
    assert "another text" in ann.fails(REFUSED, *command)
    Path("change.sql").write_bytes(b"\xef\xbb\xbf" + double.encode() + b" \r\n")
    line = Path("cat.approval").read_text().upper()
    Path("cat.approval").write_text(f"Here is mine:\r\n> {line[:70]}\r\n> {line[70:]}\r\nBest, Cat", "utf-16")
    approve = ["policy", "approve", *study.at, "change.sql", "--digest", study.policy("--digest").strip()]
    ann.ok(*approve)
    ann.ok(*command)
    assert "has changed since" in ann.fails(REFUSED, *command)
    assert "read it again" in ann.fails(REFUSED, *approve)
    assert ann.ok(*study.at, "CALL total()") == "2\n"


def test_a_member_can_neither_approve_nor_apply(study):
    study.apply(f"CREATE USER dan ROLE member KEY '{study.key_of('dan')}'")
    study.apply("GRANT SELECT ON t TO dan")
    assert study["dan"].ok(*study.at, "SELECT x FROM t") == "1\n"
    for operation in ["show"], ["share"]:
        study["dan"].fails(REFUSED, "policy", *operation, *study.at)
    command = study.approvals("DELETE FROM t", "ann", "ben")
    theirs = Path("ben.approval").read_text().replace(study.key_of("ben")[8:], study.key_of("dan")[8:])
    study["dan"].fails(REFUSED, *command)
    Path("ben.approval").write_text(theirs)
    assert "not an owner's" in study["ann"].fails(REFUSED, *command)
    dan = study.session("dan")
    study.apply("DROP USER dan")
    assert dan.receive().is_goodbye and '"dan"' not in study.policy()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("DELETE FROM t;\n\nDROP TABLE gone", "line 3: no such table: gone"),
        ("DELETE FROM t; COMMIT; SELECT 1", "cannot hold COMMIT"),
        ("DELETE FROM t; DROP USER ben", "make two of it"),
        ("DROP USER ben; DROP USER cat", "at least 2 owners"),
        ("REQUIRE 4 APPROVALS", "at least 4 owners"),
        ("REQUIRE 1 APPROVALS", "from 2 to 16"),
        ("CREATE USER dan ROLE reader KEY 'x'", "owner or member"),
        ("CREATE USER dan ROLE member KEY 'ed25519:00'", "user identity"),
        (f"ALLOW BUILD '{'1' * 64}'", "the one that is running"),
    ],
)
def test_a_change_that_fails_changes_nothing(study, change, words):
    digest = study.policy("--digest")
    done = study["ann"].run(*study.approvals(change, "ann", "ben"))
    assert done.returncode in (ERROR, REFUSED) and words in done.stderr.decode()
    assert study.policy("--digest") == digest and study["ann"].ok(*study.at, "CALL total()") == "1\n"


def test_limits(study):
    def users(role, numbers):
        return "".join(f"CREATE USER u{n} ROLE {role} KEY 'ed25519:{n:064x}';" for n in numbers)

    def refusal(change):
        return study["ann"].fails(ERROR, *study.approvals(change, "ann", "ben"))

    study.apply(users("owner", range(4, 17)) + users("member", range(17, 1001)))
    study.apply("SELECT 1 --".ljust(1 << 20, "x"))
    digest = study.policy("--digest")
    assert "1000 users" in refusal(users("member", [1001]))
    assert "16 at most" in refusal("DROP USER u17;" + users("owner", [17]))
    assert "from 2 to 16" in refusal("REQUIRE 17 APPROVALS")
    assert "at most 4 builds" in refusal("ALLOW BUILD " + ", ".join(f"'{n:064x}'" for n in range(5)))
    Path("change.sql").write_text("SELECT 1 --".ljust((1 << 20) + 1, "x"))
    assert "at most 1 MiB" in study["ann"].fails(ERROR, "policy", "approve", *study.at, "change.sql")
    assert study.policy("--digest") == digest


def test_the_policy_says_all_that_is_in_force(study):
    text = study.policy()
    assert study.policy("--digest", name="cat") == f"sha256:{hashlib.sha256(text.encode()).hexdigest()}\n"
    for part in (
        f"-- keeper {study.keeper.fingerprint} study\n",
        "REQUIRE 2 APPROVALS;\n",
        f"CREATE USER \"ben\" ROLE owner KEY '{study.key_of('ben')}';\n",
        "CREATE TABLE t(x);\n",
        'CREATE PROCEDURE "total"() BEGIN SELECT sum(x) FROM t; END;\n',
        'GRANT EXECUTE ON "total" TO PUBLIC;\n',
    ):
        assert part in text
    (builds,) = (line for line in text.splitlines() if line.startswith("ALLOW BUILD"))
    both = builds.replace(";", f", '{'ab' * 32}';")
    study.apply(both)
    assert both in study.policy() and "ab" * 32 in json.dumps(study.keeper.account("study"))


def test_any_quorum_of_shares_gives_the_key_and_nothing_less(study):
    ann, ben, cat = map(study.share, OWNERS)
    key = ok("policy", "combine", ann, ben)
    assert key == ok("policy", "combine", cat, ann) == ok("policy", "combine", ben, cat, ann)
    assert "takes 2 shares, not 1" in fails(REFUSED, "policy", "combine", ann)
    assert "same owner's" in fails(REFUSED, "policy", "combine", ann, ann)
    text = Path(ben).read_text()
    Path("typo").write_text(text[:50] + "10"[text[50] == "1"] + text[51:])
    assert "typo has a typo" in fails(REFUSED, "policy", "combine", ann, "typo")
    Path("cut").write_text(text[:50])
    assert "no whole share" in fails(ERROR, "policy", "combine", ann, "cut")


def restore_with(study, backup, *shares):
    Path("key").write_text(ok("policy", "combine", *shares))
    return Machine("notary").run(
        "restore", backup, "copy.db", "--replace", "--no-keeper", "--key-file", "key"
    )


def test_a_change_of_owners_voids_the_old_shares(study):
    old = [study.share(name, f"{name}.old") for name in OWNERS]
    study["ann"].ok("backup", *study.at, "before.bak")
    change = f"DROP USER cat; CREATE USER dan ROLE owner KEY '{study.key_of('dan')}'; REQUIRE 3 APPROVALS"
    assert "keep the old one" in study.apply(change)
    study["ann"].ok("backup", *study.at, "after.bak")
    new = [study.share(name) for name in ("ann", "ben", "dan")]
    assert "different keys" in fails(REFUSED, "policy", "combine", old[2], *new)
    assert restore_with(study, "after.bak", *old).returncode == REFUSED
    assert restore_with(study, "before.bak", *old).returncode == 0
    assert restore_with(study, "after.bak", *new).returncode == 0
    assert "and has 2" in study["ann"].fails(REFUSED, *study.approvals("DELETE FROM t", "ann", "ben"))
    assert "needs a keeper" in Machine("notary").fails(ERROR, "serve", "copy.db", "--key-file", "key")


def test_a_reader_cannot_hold_up_an_owners_removal(study):
    old = [study.share(name, f"{name}.old") for name in OWNERS]
    study.session("ben").run("BEGIN", "CALL total()")
    assert "until its server next starts" in study.apply("DROP USER cat")
    study["cat"].fails(REFUSED, *study.at, "CALL total()")
    study.server.kill()
    study.serve()
    study["ann"].ok("backup", *study.at, "after.bak")
    assert restore_with(study, "after.bak", *old).returncode == REFUSED
    assert restore_with(study, "after.bak", study.share("ann"), study.share("ben")).returncode == 0


def test_a_restored_one_is_locked_under_keys_that_its_restorers_have_not_seen(study):
    study["ann"].ok("backup", *study.at, "study.bak")
    Path("key").write_text(ok("policy", "combine", study.share("ann"), study.share("cat")))
    study.server.stop()
    enrolment = study.keeper.allow("again", study.host)
    study.host.ok("restore", "study.bak", study.host.database, "--replace", *enrolment, "--key-file", "key")
    study.serve()
    assert "--lock 2" in study["ann"].fails(REFUSED, *study.claim())
    first_key = study.server.fingerprint
    assert "CREATE TABLE t(x)" in study["ann"].remarks(*study.claim("--lock", 2))
    study.server.stop()
    study.serve()
    assert study.server.fingerprint != first_key
    for name in OWNERS:
        assert "not been claimed" in study["ben"].fails(REFUSED, *study.at, "CALL total()")
        study[name].ok(*study.claim("--lock", 2))
    assert study["ben"].ok(*study.at, "CALL total()") == "1\n"
    study["ben"].fails(ERROR, *study.at, "SELECT * FROM t")
    assert ok("policy", "combine", study.share("ann"), study.share("ben")) != Path("key").read_text()
    study.server.stop()
    study.host.fails(REFUSED, study.host.database, "--key-file", "key", "SELECT * FROM t")
