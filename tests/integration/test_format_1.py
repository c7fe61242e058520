"""Files of format 1 open whole. This holds for every later release."""

import shutil
from pathlib import Path

import pytest
from databases import events, format_of, home, other_home, shell
from support import ROOT, ok

CONTENT = (
    "SELECT count(*), sum(length(body)), min(body), (SELECT * FROM pragma_user_version),"
    " (SELECT * FROM pragma_integrity_check) FROM note"
)
WHOLE = "100|6838|changed|7|ok\n"


@pytest.fixture(autouse=True)
def _stored_files():
    shutil.copytree(ROOT / "tests/fixtures/format-1", ".", dirs_exist_ok=True)
    home().chmod(0o700)


@pytest.mark.parametrize("database", ["closed.db", "readable.db", "crashed.db"])
def test_a_database_is_whole_and_can_be_written(database):
    assert ok("verify", database).startswith("ok")
    assert ok(database, CONTENT, "DELETE FROM note WHERE id > 10") == WHOLE
    assert ok(database, "VACUUM", "SELECT count(*) FROM note") == "10\n"


def test_its_log_takes_only_whole_pages_until_a_checkpoint_raises_the_format():
    with shell("closed.db") as writer:
        assert writer.ask("PRAGMA user_version = 8;") == ""
        writer.kill()
    assert Path("closed.db-log").stat().st_size == 2 * 4096
    assert ok("closed.db", "PRAGMA user_version") == "8\n"
    assert format_of("closed.db") == 1
    ok("closed.db", "PRAGMA user_version = 7")
    assert format_of("closed.db") >= 3
    assert ok("closed.db", CONTENT) == WHOLE


@pytest.mark.parametrize("flag", ["--passphrase-file=passphrase.txt", "--recovery-key-file=recovery.txt"])
def test_its_other_secrets_open_it_and_restore_its_backup(flag):
    assert ok(flag, "closed.db", CONTENT) == WHOLE
    ok("restore", flag, "closed.bak", "restored.db", env=other_home())
    assert ok("restored.db", CONTENT, env=other_home()) == WHOLE


def test_the_violation_log_reads():
    assert [entry["kind"] for entry in events("closed.db")] == ["failed authentication"]
    assert [entry["kind"] for entry in events("crashed.db")] == ["deliberate restore"]


def test_the_bundle_brings_keys_and_anchors():
    ok("key", "import", "home.bundle", "--passphrase-file=passphrase.txt", env=other_home())
    assert ok("crashed.db", CONTENT, env=other_home()) == WHOLE
