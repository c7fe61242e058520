"""Files of format 4 open, and so does their keeper's state. This holds for every later release.

The server of a.db was killed with one commit in its log. The keeper has heard of one refused key.
"""

import shutil
from pathlib import Path

import pytest
from databases import VIOLATION, format_of
from keepers import Keeper, Machine
from support import ROOT

WHOLE = "checkpointed\nlogged\n"
SECRET = ["--recovery-key-file", "recovery.txt"]


@pytest.fixture
def host():
    shutil.copytree(ROOT / "tests/fixtures/format-4", ".", dirs_exist_ok=True)
    return Machine("host")


@pytest.fixture
def keeper(host):
    with Keeper("keeper", "--state", "keeper-state") as running:
        assert (host.home / "keepers" / running.fingerprint[7:]).read_text().startswith("tcp://")
        host.ok("keeper", "locate", running.fingerprint, running.url)
        yield running


def test_the_keeper_releases_its_key_and_lets_it_be_written(host, keeper):
    assert format_of(host.database) == 4
    assert host.ok("verify", host.database).startswith("ok") and host.ok("verify", "a.bak").startswith("ok")
    with host.serve() as server:
        login = [server.url, "--server-key", Path("server-key.txt").read_text()]
        assert Machine("owner").ok(*login, "INSERT INTO t VALUES (3); SELECT * FROM t") == WHOLE + "3\n"
    assert host.ok(host.database, "SELECT count(*) FROM t", *SECRET) == "3\n"


def test_the_keeper_remembers_the_logs_head(host, keeper):
    assert keeper.event_kinds() == ["failed authentication"]
    assert "failed authentication" in host.ok("log", host.database)
    shutil.rmtree(host.home / "logs")
    host.fails(VIOLATION, "log", host.database)


def test_it_is_restored_and_adopted_without_its_keeper(host):
    host.ok("restore", "a.bak", "restored.db", "--no-keeper", *SECRET)
    host.ok("adopt", host.database, "--no-keeper", *SECRET)
    for database in ("restored.db", host.database):
        assert host.ok(database, "SELECT * FROM t", *SECRET) == WHOLE
        assert format_of(database) == 3
