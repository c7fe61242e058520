"""Dispatch, help and usage errors, and the manual held to what the program says of itself."""

import re

import pytest
from support import MODES, ROOT, ok, run

FLAG = r"(?<![\w-])--?[a-z][a-z-]+"


def manual_section(title):
    manual = (ROOT / "man/sqlshield.1").read_text().replace("\\-", "-").replace("\\&", "")
    manual = re.sub(r"\\f[BIRP]", "", manual)
    return re.search(rf'^\.SH "?{title}"?\n(.*?)(?=^\.SH|\Z)', manual, re.M | re.S).group(1)


def manual_entries(title):
    """The first word of each tagged paragraph."""
    return set(re.findall(r'^\.T[PQ]\n\.B[IR]? "?([^\s"]+)', manual_section(title), re.M))


def dot_commands():
    return [line.split()[0] for line in ok(":memory:", ".help").splitlines()]


def test_the_manual_has_exactly_the_dot_commands():
    assert manual_entries("DOT-COMMANDS") == set(dot_commands())


def test_the_manual_has_the_options_of_each_dot_command():
    for command in dot_commands():
        described = ok(":memory:", f".help {command}")
        assert described.startswith(command)
        assert set(re.findall(FLAG, described)) <= set(re.findall(FLAG, manual_section("DOT-COMMANDS")))


def test_the_manual_has_exactly_the_flags():
    assert manual_entries("OPTIONS") == set(re.findall(r"^  (-\S+)", ok("help", "shell"), re.M))


def test_the_manual_has_every_command():
    for command in re.findall(r"^  sqlshield ([a-z-]+)", ok("help"), re.M):
        assert f"sqlshield {command}" in manual_section("SYNOPSIS")
        assert ok("help", command).lower().startswith("usage: sqlshield")


@pytest.mark.parametrize(
    "command",
    [
        "import",
        "export",
        "serve",
        "proxy",
        "kv",
        "policy",
        "user",
        "key",
        "keeper",
        "verify",
        "backup",
        "restore",
        "adopt",
        "log",
    ],
)
def test_the_manual_has_the_flags_of_each_command(command):
    described = ok("help", command)
    assert described == ok(command, "--help")
    manual = manual_section("COMMANDS") + manual_section("OPTIONS")
    assert set(re.findall(FLAG, described)) <= set(re.findall(FLAG, manual))


def test_the_manual_has_the_flags_of_bench():
    assert set(re.findall(FLAG, ok("help", "bench"))) <= set(re.findall(FLAG, manual_section("BENCHMARKS")))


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
