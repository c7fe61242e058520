"""The `user` command, logging in, and databases that are made for absent owners."""

import json
from pathlib import Path

import pytest
from databases import ERROR, ONE_ROW, REFUSED, USAGE, fails, home, key_files, other_home, remarks
from serving import Server, shm_url
from support import SGX_MODE, ok, run
from terminal import PROMPT, terminal


def identity(name):
    """The environment of another person, and their public key."""
    env = other_home(f"{name}-home")
    return env, ok("user", "identity", env=env).strip()


def users(*args, **options):
    return {user["name"]: user for user in json.loads(ok("user", "list", "--json", *args, **options))}


def test_an_identity_is_made_once():
    first = run("user", "identity")
    assert first.stdout.startswith(b"ed25519:") and b"Made a new identity" in first.stderr
    again = run("user", "identity")
    assert (again.stdout, again.stderr) == (first.stdout, b"")
    assert (
        ok("user", "identity", "second.key") == ok("user", "identity", "second.key") != ok("user", "identity")
    )
    assert Path("second.key").stat().st_mode & 0o777 == 0o600


def test_users_are_managed_in_a_file_that_nobody_serves():
    ada, key = identity("ada")
    Path("password").write_text("hunter two\n")
    ok("a.db", ONE_ROW)
    assert "no users yet" in remarks("user", "list", "a.db")
    assert users("a.db") == {}
    assert "ada is now an owner" in remarks("user", "add", "a.db", "ada", "--role", "owner", "--key", key)
    ok("user", "add", "a.db", "bob", "--role=reader", "--new-password-file", "password")
    listed = users("a.db")
    assert [(user["role"], user["login"], user["key"]) for user in listed.values()] == [
        ("owner", "key", key),
        ("reader", "password", None),
    ]
    assert [line.split()[:2] + line.split()[3:] for line in ok("user", "list", "a.db").splitlines()[1:]] == [
        ["ada", "owner", key],
        ["bob", "reader", "a", "password"],
    ]
    assert "no terminal" in fails(REFUSED, "user", "add", "a.db", "eve", "--role", "reader")
    assert "not on a server" in fails(USAGE, "--user", "bob", "--password-file", "password", "a.db")
    with Server("a.db") as server:
        assert ok(server.url, "--server-key", server.fingerprint, "SELECT x FROM t", env=ada) == "1\n"


def test_roles_keys_and_passwords():
    ada, key = identity("ada")
    Path("password").write_text("hunter two\n")
    bob = ["--user", "bob", "--password-file", "password"]
    with Server("a.db") as server:
        url = server.url
        assert server.fingerprint in fails(REFUSED, url, "SELECT 1", env=ada)
        fails(REFUSED, url, "--server-key", server.fingerprint, "SELECT 1", env=ada)
        ok("user", "add", url, "ada", "--role", "writer", "--key", key)
        ok("user", "add", "a.db", "bob", "--role", "reader", "--new-password-file", "password")
        assert "Remembered" in remarks(url, "--server-key", server.fingerprint, ONE_ROW, env=ada)
        assert "owner" in fails(REFUSED, "user", "list", url, env=ada)
        assert "owner" in fails(REFUSED, "key", "rotate", url, env=ada)
        assert ok("a.db", *bob, "SELECT x FROM t") == "1\n"
        assert "readonly" in fails(ERROR, url, *bob, "DELETE FROM t")
        fails(REFUSED, url, "--user", "bob", "--password-file", "/dev/stdin", "SELECT 1", stdin="wrong\n")

        again = [
            "user",
            "add",
            url,
            "bob",
            "--role",
            "writer",
            "--key",
            ok("user", "identity", "bob.key").strip(),
        ]
        assert "--replace" in fails(ERROR, *again)
        ok(*again, "--replace")
        fails(REFUSED, url, *bob, "SELECT 1")
        ok(url, "--identity", "bob.key", "DELETE FROM t")

        ok("user", "remove", url, "ada")
        fails(REFUSED, url, "SELECT 1", env=ada)
        assert "no such user" in fails(ERROR, "user", "remove", url, "ada")


def test_passwords_are_typed_unseen():
    with Server("a.db") as server:
        with terminal("user", "add", server.url, "bob", "--role", "reader") as screen:
            screen.read_until("Enter a new password for bob: ")
            screen.type("hunter two\r")
            screen.read_until("again: ")
            screen.type("hunter two\r")
            assert "hunter" not in screen.read_until("bob is now a reader")
        with terminal(server.url, "--user", "bob", "--password") as screen:
            screen.read_until("Enter the password for bob: ")
            screen.type("hunter two\r")
            assert f"You are bob (reader) on {server.url}, read-only." in screen.read_until(PROMPT)


def test_an_owner_can_hand_over_and_the_recovery_key_enrols_another():
    ada, key = identity("ada")
    with Server("a.db") as server:
        url, pin = server.url, ["--server-key", server.fingerprint]
        Path("recovery").write_text(ok("key", "add", url, "recovery"))
        (me,) = users(url)
        assert "owner" in fails(ERROR, "user", "remove", url, me)
        enrol = ["user", "add", url, "ada", "--role", "owner", "--key", key, *pin, "--recovery-key-file"]
        ok("b.db", ONE_ROW)
        fails(REFUSED, *enrol, "/dev/stdin", stdin=ok("key", "add", "b.db", "recovery"), env=ada)
        ok(*enrol, "recovery", env=ada)
        assert remarks("user", "remove", url, me) == f"Removed the user {me} from {url}.\n"
        assert list(users(url, env=ada)) == ["ada"]
        assert "a server holds a.db" in fails(REFUSED, "a.db", "SELECT 1")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "name an operation"),
        (["rename"], "not an operation on users"),
        (["add", "a.db", "ada"], "give --role"),
        (["add", "a.db", "ada", "--role", "king"], "give --role"),
        (["add", "a.db", "a/b", "--role", "reader"], "not a user's name"),
        (["add", "a.db", "a" * 65, "--role", "reader"], "not a user's name"),
        (["add", "a.db", "ada", "--role", "reader", "--key", "x"], "public key"),
        (
            ["add", "a.db", "ada", "--role", "reader", "--key", "x", "--new-password-file", "y"],
            "one of the two",
        ),
        (["claim", "a.db"], "give the server's URL"),
        (["list", "shm://unused", "--password"], "add --user NAME"),
        (["list", "shm://unused", "--user", "a", "--password", "--identity", "x"], "only one of"),
        (["list", "shm://unused", "--password=secret"], "takes no value"),
        (["list", "shm://unused", "--server-key", "x"], "fingerprint"),
    ],
)
def test_usage_errors(args, message):
    assert message in fails(USAGE, "user", *args)


def test_a_database_for_absent_owners_is_claimed_and_restarted():
    (ada, key), (_, second_key) = identity("ada"), identity("bob")
    url, owners = shm_url(), ["--owner", f"ada={key}", "--owner", second_key]
    with Server("a.db", *owners, listen=url) as unclaimed:
        assert "sqlshield user claim" in unclaimed.log()
        assert ("cannot seal" in unclaimed.log()) == (not SGX_MODE)
    assert len(key_files()) == (0 if SGX_MODE else 1)
    assert not list(home().glob("identity*"))

    with Server("a.db", *owners, listen=url) as server:
        pin = ["--server-key", server.fingerprint]
        assert server.fingerprint != unclaimed.fingerprint
        assert "claim" in run(url, *pin, ONE_ROW, env=ada).stderr.decode()
        shown = fails(ERROR, "user", "claim", url, *pin, env=ada)
        assert "only pinned" in shown and "add --yes" in shown
        assert key in shown and second_key in shown and "owner2" in shown
        assert ("the host has this one" in shown) == (not SGX_MODE)
        Path("recovery").write_text(ok("user", "claim", url, "--yes", env=ada))
        assert "awaits no claim" in fails(ERROR, "user", "claim", url, "--yes", env=ada)
        ok(url, ONE_ROW, env=ada)

    with Server("a.db", "--owner", identity("eve")[1], listen=url) as again:
        assert "--owner was ignored" in again.log()
        assert list(users(url, env=ada)) == ["ada", "owner2"]
        ok("backup", url, "a.bak", env=ada)
    ok("restore", "--recovery-key-file", "recovery", "a.bak", "home.db", env=ada)
    assert ok("--recovery-key-file", "recovery", "home.db", "SELECT x FROM t", env=ada) == "1\n"


def test_the_host_cannot_have_a_database_for_absent_owners_left_unencrypted():
    with Server("a.db", "--owner", ok("user", "identity").strip(), "--vme-mode", "CFi") as server:
        ok("user", "claim", server.url, "--yes")
        ok(server.url, "CREATE TABLE t AS SELECT 'a telling phrase'")
        assert ok(server.url, "PRAGMA vme_mode") == "CFI\n"
    assert b"telling" not in b"".join(path.read_bytes() for path in Path().glob("a.db*"))


def test_only_an_owner_ends_a_session():
    key = ok("user", "identity", "bob.key").strip()
    end = "SELECT sqlshield_end_session(id) FROM sqlshield_sessions WHERE user = 'bob'"
    with Server("a.db") as server:
        ok(server.url, ONE_ROW)
        ok("user", "add", server.url, "bob", "--role", "writer", "--key", key)
        assert "only an owner" in fails(ERROR, server.url, "--identity", "bob.key", end)
        with terminal(server.url, "--identity", "bob.key") as screen:
            screen.read_until(PROMPT)
            screen.type("BEGIN; DELETE FROM t; SELECT 6 * 7;\r")
            screen.read_until("42")
            assert ok(server.url, f"{end} AND state = 'in transaction'") == "1\n"
            assert ok(server.url, "UPDATE t SET x = 2 RETURNING x") == "2\n"
            screen.type("COMMIT;\r")
            screen.read_until("an owner has ended your session")
        assert ok(server.url, "SELECT sqlshield_end_session(0), sqlshield_end_session('x')") == "0|0\n"
        ok(server.url, "CREATE VIEW trap AS SELECT sqlshield_end_session(1)")
        assert "unsafe use" in fails(ERROR, server.url, "SELECT * FROM trap")


def test_a_claim_is_confirmed_on_the_terminal():
    with Server("a.db", "--owner", ok("user", "identity").strip()) as server:
        for answer, outcome in [("y", "was not claimed"), ("yes", "SQLSHIELD1-")]:
            with terminal("user", "claim", server.url) as screen:
                screen.read_until("Type yes: ")
                screen.type(answer + "\r")
                screen.read_until(outcome)
        ok(server.url, ONE_ROW)


def test_a_login_without_the_password_flag_is_told_of_it():
    ok("a.db", ONE_ROW)
    ok("user", "add", "a.db", "rep", "--role", "reader", "--new-password-file=/dev/stdin", stdin="sesame")
    with Server("a.db") as server:
        assert "add --password" in fails(REFUSED, server.url, "--user=rep", "SELECT 1")
        pin = f"--server-key={server.fingerprint}"
        for stranger in (other_home(), identity("ada")[0]):
            assert "--user NAME and --password" in fails(REFUSED, server.url, pin, "SELECT 1", env=stranger)


def test_serve_announces_an_owner_only_when_it_adds_one():
    with Server("a.db") as server:
        (name,) = users("a.db")
        assert f"Added you as the owner {name}," in server.log()
    with Server("a.db") as server:
        assert "as the owner" not in server.log()
    ok("adopt", "a.db")
    with Server("a.db") as server:
        assert "as the owner" not in server.log() and "as an owner" not in server.log()


@pytest.mark.parametrize("serves_first", [False, True])
def test_a_lost_owner_is_replaced_after_a_restore_in_an_empty_home(serves_first):
    Server("a.db").stop()
    (lost,) = users("a.db")
    Path("r.txt").write_text(ok("key", "add", "a.db", "recovery"))
    ok("backup", "a.db", "a.bak")
    env, key = identity("new")
    ok("restore", "a.bak", "b.db", "--recovery-key-file=r.txt", env=env)
    if not serves_first:
        ok("user", "add", "b.db", lost, "--role", "owner", "--key", key, "--replace", env=env)
    with Server("b.db", "--recovery-key-file=r.txt", env=env) as server:
        assert (f"Added you as the owner {lost}-2," in server.log()) == serves_first
        if serves_first:
            assert f"run: sqlshield user remove b.db {lost}\n" in server.log()
            ok("user", "remove", "b.db", lost, env=env)
        assert [(user["role"], user["key"]) for user in users(server.url, env=env).values()] == [
            ("owner", key)
        ]
