"""A locked database's backup, its shares, and its grants and procedures work. This holds for every later release."""

import shutil
from pathlib import Path

from databases import ERROR
from keepers import Keeper, Machine
from support import ROOT, ok


def test_it_is_restored_with_its_lock_and_its_rules():
    shutil.copytree(ROOT / "tests/fixtures/format-4-locked", ".", dirs_exist_ok=True)
    Path("key").write_text(ok("policy", "combine", "ben.share", "cat.share"))
    host, client = Machine("host"), Machine("client")
    with Keeper() as keeper:
        host.ok("restore", "study.bak", host.database, *keeper.allow("study", host), "--key-file", "key")
        with host.serve() as server:

            def login(name):
                return [server.url, "--server-key", server.fingerprint, "--identity", f"{name}.pem"]

            for name in "ann", "ben", "cat":
                client.ok(
                    "user", "claim", *login(name), "--lock", 2, "--keeper-key", keeper.fingerprint, "--yes"
                )
            assert client.ok(*login("dan"), "CALL total()", "SELECT name, n FROM p, v") == "1\nAda|1\n"
            assert client.ok(*login("ann"), "SELECT ssn FROM p") == "1\n"
            for name in "dan", "ben":
                client.fails(ERROR, *login(name), "SELECT ssn FROM p")
