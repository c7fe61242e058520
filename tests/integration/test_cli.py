"""Dispatch, help and usage errors."""

from pathlib import Path

import pytest
from databases import ERROR, USAGE, fails, files_here, key_files, remarks
from helps import commands, operations
from support import MODES, ok, run


def test_each_command_and_operation_describes_itself():
    for command in commands():
        described = ok("help", command)
        assert described.startswith(f"Usage: sqlshield {command}")
        if command not in ("doctor", "help"):
            assert described == ok(command, "--help")
        for operation in operations(command):
            assert ok(command, operation, "--help").startswith(f"Usage: sqlshield {command} {operation}")


def test_help_and_version_have_several_spellings():
    assert ok("help") == ok("--help") == ok("-help")
    assert ok("help").endswith(ok(":memory:", "--help"))
    assert ok("--version") == ok("-version") == ok("-csv", "--version")
    assert ok("--version").startswith("sqlshield ")


@pytest.mark.parametrize("mode", MODES)
def test_a_mode_is_a_value_even_if_it_looks_like_a_flag(mode):
    assert ok(f"--vme-mode={mode}", ":memory:", "PRAGMA vme_mode") == f"{mode}\n"
    assert ok(":memory:", "-vme-mode", mode, "PRAGMA vme_mode") == f"{mode}\n"


def test_sizes():
    assert ok("--warm-size", "2MiB", "--heap-size=4MiB", ":memory:", "PRAGMA vme_warm_size") == "2097152\n"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--nonsense"], b"unknown option: --nonsense"),
        (["-"], b"unknown option: -"),
        (["-cmd"], b"-cmd needs a value"),
        (["--csv=yes"], b"-csv takes no value"),
        (["--vme-mode=fast"], b"C-I"),
        (["--vme-mode="], b"unknown VME mode"),
        (["--warm-size", "lots"], b"not a valid warm size"),
        (["--heap-size", "4095KiB"], b"not a valid heap size"),
        (["-cmd", "SELECT 1", "--nonsense"], b"unknown option"),
        (["help", "nonsense"], b"one command"),
    ],
)
def test_usage_errors(args, message):
    done = run(*args)
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("args", "meant", "status"),
    [
        (["imprt", "a.db", "de.csv"], "import", ERROR),
        (["verfy", "release.db"], "verify", ERROR),
        (["bakcup", "./a.db", "a.bak"], "backup", ERROR),
        (["Restore", "2024.bak", "a.db"], "restore", ERROR),
        (["users", "list", "a.db", "--json"], "user", ERROR),
        (["lof", "/a.db"], "log", ERROR),
        (["imprt", "a.db", "de.csv", "--append"], "import", USAGE),
    ],
)
def test_a_mistyped_command_makes_no_database(args, meant, status):
    assert f"did you mean `sqlshield {meant}`?" in fails(status, *args)
    assert (files_here(), key_files()) == ([], [])


@pytest.mark.parametrize(
    "args", [[], ["CREATE TABLE t(x)"], [".tables"], [""], ["-- note"], ["-cmd", ".quit", "a.db"]]
)
def test_a_database_may_be_named_nearly_like_a_command(args):
    ok("logs", *(["--", *args] if len(args) == 1 else args))
    assert Path("logs").exists()
    assert "syntax error" in fails(ERROR, "logs", "a.db")


def test_a_file_that_is_named_like_an_address_gets_a_hint():
    hint = "For a server, write tcp://127.0.0.1:7433"
    assert hint in fails(ERROR, "verify", "127.0.0.1:7433")
    assert hint in remarks("127.0.0.1:7433", "SELECT 1")
    assert "tcp://" not in remarks("127.0.0.1:7433", "SELECT 1") + remarks("at-09:30.db", "SELECT 1")
