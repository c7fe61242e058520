"""Completion for bash and zsh: what is offered, and what a Tab then puts on the line of the real shell."""

import os
from pathlib import Path

import pytest
from helps import commands, help_of, listed_flags, listed_words, operations
from support import BINARY, MODES, ROOT, ok
from terminal import terminal

FOLDER = ROOT / "scripts/completion"
FILES = {"<files>"}
# Each starts with a letter of its own.
AWKWARD_NAMES = ["a b.csv", "b$(touch ran).csv", "c`touch ran`;&.csv", "d'\"*[x].csv", "e:f=g.csv", "fée.csv"]
SHELLS = {
    "bash": (["--norc", "--noprofile"], f"source '{FOLDER}/sqlshield.bash'"),
    "zsh": (["-f"], f"fpath=('{FOLDER}' $fpath); autoload compinit; compinit -u -D"),
}


def offered(*words):
    return {line.split("\t")[0] for line in ok(BINARY, *words, binary=FOLDER / "candidates").splitlines()}


def test_every_command_operation_and_flag_is_offered():
    assert offered("") == {*commands(), *FILES}
    assert offered("help", "") == set(commands())
    assert offered("a.db", "-") == listed_flags(help_of("shell"))
    for command in commands():
        for operation in operations(command):
            assert offered(command, operation, "-") == listed_flags(ok(command, operation, "--help"))
        if operations(command):
            assert offered(command, "") == set(operations(command))
        else:
            assert offered(command, "-") == listed_flags(help_of(command))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--vme-mode ", MODES),
        ("serve a.db -vme-mode=", MODES),
        ("import --format ", ["csv", "tsv", "jsonl", "sql"]),
        ("import --on-error ", ["abort", "skip"]),
        ("import --type ", []),
        ("import a.db --append b.csv c.csv ", FILES),
        ("import -- -", FILES),
        ("user add a.db ada --role ", ["owner", "writer", "reader", "member"]),
        ("key add --label x a.db ", ["file", "passphrase", "recovery", "sealed"]),
        ("key add a.db file ", FILES),
        ("key nonsense ", []),
        ("keeper serve --state ", ["<folders>"]),
        ("policy apply tcp://x change one ", FILES),
        ("serve --listen tcp://x:1 ", FILES),
        ("serve a.db ", []),
        ("kv get ", []),
        ("bench store --only ", ["commits", "speedtest1", "open", "scan", "size"]),
        ("bench ycsb --only ", ["A", "B", "C", "U", "cost", "memory"]),
        ("bench server --transport ", ["tcp", "shm"]),
        ("bench tatp --transport ", ["local", "tcp", "shm", "rdma"]),
    ],
)
def test_values_and_operands(line, expected):
    assert offered(*line.split(" ")) == set(expected)


def test_the_suites():
    assert offered("bench", "--repeat", "3", "") == listed_words(help_of("bench"))


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_in_the_real_shell(shell, monkeypatch):
    monkeypatch.setenv("PATH", f"{BINARY.parent}:{os.environ['PATH']}")
    for name in [*AWKWARD_NAMES, "sales.db", "zoo.txt"]:
        Path(name).touch()
    Path("zone").mkdir()
    flags, set_up = SHELLS[shell]
    with terminal(*flags, program=shell, locale="C.UTF-8") as running:

        def completed(keys):
            """The arguments, as the shell reads them once Ctrl-A has put `show` before the line."""
            running.type(f"sqlshield {keys}\x01show \r")
            running.read_until("<<sqlshield\r\n")
            shown = running.read_until(">>").splitlines()
            running.read_until("ready: ")
            return shown

        show = "show() { printf '<''<'; printf '%s\\n' \"$@\"; echo '>''>'; }"
        running.type(f"{set_up}; set -o emacs; {show}; PS1='ready'': '\r")
        running.read_until("ready: ")
        assert completed("imp\t--dry\t") == ["import", "--dry-run"]
        assert completed("sa\t--mark\t") == ["sales.db", "--markdown"]
        assert completed("key rot\t") == ["key", "rotate"]
        assert completed("bench sp\t") == ["bench", "speedtest1"]
        assert completed("import --format=j\t--format t\t") == ["import", "--format=jsonl", "--format", "tsv"]
        assert completed("serve --listen tcp://x:1 sa\t") == ["serve", "--listen", "tcp://x:1", "sales.db"]
        assert completed("--key-file=sa\t") == ["--key-file=sales.db"]
        assert completed("keeper list --state z\tx") == ["keeper", "list", "--state", "zone/x"]
        assert completed("a\t") != ["adopt"]
        for name in AWKWARD_NAMES:
            assert completed(f"import x {name[0]}\tsa\t") == ["import", "x", name, "sales.db"]
        for typed, name in ("a\\ ", 0), ("'a ", 0), ('"a ', 0), ("'b$(touch ran)", 1), ("b\\$\\(t", 1):
            assert completed(f"import x {typed}\t") == ["import", "x", AWKWARD_NAMES[name]]
    assert not Path("ran").exists()
