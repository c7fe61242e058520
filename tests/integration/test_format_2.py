"""Files of format 2 open whole, with their users and server key. This holds for every later release."""

import json
import shutil
from pathlib import Path

import pytest
from databases import HEADER_BYTES, VIOLATION, fails, flip_bit, format_of, home, remarks
from serving import Server
from support import ROOT, ok, run

CONTENT = "SELECT group_concat(body) FROM note"
WHOLE = "before,served\n"
USERS = [("ada", "owner", "key"), ("bob", "reader", "password")]
BOB = ["--user=bob", "--password-file=password.txt"]
PAGE_BYTES = 4096


@pytest.fixture(autouse=True)
def _stored_files():
    shutil.copytree(ROOT / "tests/fixtures/format-2", ".", dirs_exist_ok=True)
    home().chmod(0o700)
    (home() / "identity.pem").chmod(0o600)


def users(database):
    listed = json.loads(ok("user", "list", "--json", database))
    return [(user["name"], user["role"], user["login"]) for user in listed]


def server_key():
    return Path("server-key.txt").read_text().strip()


def test_the_database_is_whole_and_can_be_written():
    assert format_of("served.db") == 2
    assert ok("verify", "served.db").startswith("ok")
    assert ok("served.db", CONTENT, "DELETE FROM note", "VACUUM") == WHOLE
    assert users("served.db") == USERS


def test_it_is_served_with_the_same_key_to_the_same_users():
    with Server("served.db") as server:
        assert server.fingerprint == server_key()
        assert ok(server.url, "--server-key", server_key(), CONTENT) == WHOLE
        assert ok(server.url, *BOB, CONTENT) == WHOLE


def test_its_backup_brings_the_users_to_a_server_with_a_new_key():
    ok("restore", "served.bak", "restored.db")
    assert users("restored.db") == USERS
    with Server("restored.db") as server:
        assert server.fingerprint != server_key()
        assert ok(server.url, "--server-key", server.fingerprint, *BOB, CONTENT) == WHOLE


def damage_the_annex():
    for offset in range(2 * HEADER_BYTES, Path("served.db").stat().st_size, PAGE_BYTES):
        flip_bit("served.db", offset)
        if b"its users" in run("verify", "served.db").stderr:
            return
        flip_bit("served.db", offset)
    pytest.fail("no slot holds the annex")


def test_with_a_damaged_annex_it_is_read_and_adopted():
    damage_the_annex()
    assert ok("served.db", CONTENT) == WHOLE
    assert "sqlshield adopt" in fails(VIOLATION, "user", "list", "served.db")
    assert "add the users again" in remarks("adopt", "served.db")
    assert users("served.db") == []
    assert ok("verify", "served.db").startswith("ok")
