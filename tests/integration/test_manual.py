"""The manual pages held to the program, in both directions. test_serve.py does that for the settings, and
test_library.py for the library's functions."""

import re

import pytest
from helps import commands, help_of, listed_flags, listed_words, operations
from support import ROOT, ok, run

MANUAL = re.sub(r"\\f[BIRP]|\\&", "", (ROOT / "man/sqlshield.1").read_text()).replace("\\-", "-")
SECTION_OF = {"tui": "THE TUI", "bench": "BENCHMARKS", "doctor": "DOCTOR", "help": "SYNOPSIS"}


def section(title):
    return re.search(rf'^\.SH "?{title}"?\n(.*?)(?=^\.SH|\Z)', MANUAL, re.M | re.S)[1]


def entries(title):
    """The text of each tagged paragraph by each of its tags. A list within it is part of its text."""
    flat = re.sub(r"^\.RS\n.*?^\.RE\n", lambda m: m[0].replace(".TP", ""), section(title), flags=re.M | re.S)
    return {
        quoted or bare: text
        for text in flat.split(".TP\n")[1:]
        for quoted, bare in re.findall(r'(?:\A|^\.TQ\n)\.B[IR]? (?:"([^"]+)"|([^\n]+?)(?= "|$))', text, re.M)
    }


def flags_in(text):
    """Without the VME's modes, which look like flags."""
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z0-9-]*", text)) - {"--i"}


@pytest.mark.parametrize("page", sorted((ROOT / "man").iterdir()), ids=lambda page: page.name)
def test_each_page_renders_without_warnings(page):
    done = run(
        "--warnings=w", "--local-file", page, binary="man", env={"LC_ALL": "C.UTF-8", "MANWIDTH": "80"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert f"{page.stem} - " in done.stdout.decode()


def test_the_synopsis_has_exactly_the_commands():
    assert set(re.findall(r"^\.B sqlshield ([a-z]+)", section("SYNOPSIS"), re.M)) == set(commands())


def test_exactly_the_commands_and_operations_are_described():
    names = {f"{command} {each}".strip() for command in commands() for each in operations(command) or [""]}
    assert set(entries("COMMANDS")) == names - set(SECTION_OF)


def test_exactly_the_flags_of_the_shell():
    assert set(entries("OPTIONS")) == listed_flags(help_of("shell"))


def test_exactly_the_flags_of_each_command():
    """OPTIONS describes those that a command shares with the shell, once for all."""
    shared = listed_flags(help_of("shell"))
    of_other_commands = {"key": {"--sealed"}}
    for command in sorted(set(commands()) - {"help"}):
        texts = [text for name, text in entries("COMMANDS").items() if name.split()[0] == command]
        described = flags_in("".join(texts) or section(SECTION_OF[command]))
        assert listed_flags(help_of(command)) - shared <= described, command
        assert described - of_other_commands.get(command, set()) <= flags_in(help_of(command)), command


def test_exactly_the_suites_and_flags_of_bench():
    """Its help is written by hand, so it is held to the parser's table too."""
    table = (ROOT / "src/bench/arguments.c").read_text().partition("Abbreviations")[0]
    parsed = {f"--{name}" for name in re.findall(r'\{ "([a-z-]+)", \w+_argument', table)}
    assert listed_flags(help_of("bench")) == parsed - {"--help"}
    assert {name for name in entries("BENCHMARKS") if name[0] != "-"} == listed_words(help_of("bench"))
    in_the_shell = re.search(r"SUITE is ([\w|]+)", ok(":memory:", ".help .bench"))[1]
    assert set(in_the_shell.split("|")) == listed_words(help_of("bench"))


def test_exactly_the_dot_commands_and_their_options():
    names = [line.split()[0] for line in ok(":memory:", ".help").splitlines()]
    assert set(entries("DOT-COMMANDS")) == set(names)
    helps = re.split(r"^(?=\.)", ok(":memory:", *(f".help {name}" for name in names)), flags=re.M)[1:]
    for name, described in zip(names, helps, strict=True):
        assert described.startswith(name)
        assert flags_in(described) == flags_in(entries("DOT-COMMANDS")[name]), name


def test_exactly_the_output_modes():
    assert set(entries("OUTPUT MODES")) == listed_words(ok(":memory:", ".help .mode"))
