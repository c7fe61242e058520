"""Key slots, the flags that open them, and moving a home."""

import json
import shutil
import termios
from pathlib import Path

import pytest
from databases import (
    ERROR,
    ONE_ROW,
    REFUSED,
    USAGE,
    VIOLATION,
    event_kinds,
    fails,
    files_here,
    home,
    key_files,
    other_home,
    remarks,
    shell,
)
from support import BINARY, SGX_MODE, fill, ok, run
from terminal import CTRL_C, PATIENCE, terminal

QUERY = "SELECT x FROM t"


@pytest.fixture
def phrase():
    Path("phrase").write_text("correct horse ü\n")
    return "phrase"


def keys(*args):
    return json.loads(ok("key", "list", "--json", *args))


def test_a_missing_or_wrong_key_is_not_damage():
    ok("a.db", ONE_ROW)
    (own,) = key_files()
    shutil.move(own, "kept.key")
    ok("--key-file", "other.key", "b.db", ONE_ROW)
    said = fails(REFUSED, "a.db", QUERY)
    assert "--key-file" in said and "sqlshield key import" in said and "violation" not in said
    assert "not one of its keys" in fails(REFUSED, "verify", "--key-file", "other.key", "a.db")
    assert "absent.key" in fails(REFUSED, "--key-file", "absent.key", "a.db", QUERY)
    assert set(event_kinds("a.db")) == {"failed authentication"}
    assert ok("--key-file", "kept.key", "a.db", QUERY) == "1\n"
    assert key_files() == [] and not Path("absent.key").exists()


def test_a_passphrase_alone_protects_a_new_database(phrase):
    assert "Only the passphrase" in remarks("--passphrase-file", phrase, "a.db", ONE_ROW)
    assert key_files() == []
    assert "--passphrase" in fails(REFUSED, "a.db", QUERY)
    assert "not its passphrase" in fails(REFUSED, "--passphrase-file=/dev/stdin", "a.db", stdin="wrong")
    from_windows = f"\ufeffcorrect horse ü\r\n{QUERY};"
    assert ok("--passphrase-file=/dev/stdin", "a.db", stdin=from_windows) == "1\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [(b"\r\nsecond line", "is empty"), (b"x" * 1025, "longer than 1024"), ("ab".encode("utf-16"), "UTF-8")],
    ids=["empty", "long", "utf-16"],
)
def test_unusable_passphrases(line, message):
    assert message in fails(REFUSED, "--passphrase-file=/dev/stdin", "a.db", stdin=line)
    assert files_here() == []


def test_nothing_prompts_without_a_terminal():
    assert "--passphrase-file" in fails(REFUSED, "--passphrase", "a.db", stdin="secret\nsecret\n")
    assert files_here() == []


def answer(args, *replies):
    """The exit status and the screen of a command whose prompts get these replies."""
    with terminal(*args) as opened:
        shown = ""
        for reply in replies:
            shown += opened.read_until(": ")
            opened.type(reply)
        status = opened.process.wait(PATIENCE)
        assert termios.tcgetattr(opened.fd)[3] & termios.ECHO
        opened.type("~")
        return status, shown + opened.read_until("~")


def test_a_terminal_asks_without_echo_and_twice_for_a_new_passphrase():
    args = ["--passphrase", "a.db", "SELECT 6 * 7"]
    assert answer(args, "sesa" + CTRL_C)[0] == ERROR
    status, shown = answer(args, "sesame\r", "sesami\r")
    assert (status, files_here()) == (REFUSED, []) and "differ" in shown
    for replies in (["sesame\r"] * 2, ["sesame\r"]):
        status, shown = answer(args, *replies)
        assert status == 0 and "42" in shown and "sesame" not in shown


def test_a_recovery_key_is_printed_once_and_works_however_it_is_given():
    ok("a.db", ONE_ROW)
    recovery = ok("key", "add", "a.db", "recovery")
    assert len(recovery.split()) == 1
    shutil.rmtree(home() / "keys")
    Path("recovery").write_text(recovery.lower())
    for flag in ("--recovery-key-file", "--passphrase-file", "--key-file"):
        assert ok(flag, "recovery", "a.db", QUERY) == "1\n"
    assert answer(["--recovery-key", "a.db", QUERY], recovery)[0] == 0
    mistyped = recovery[:-3] + ("B" if recovery[-3] == "A" else "A") + recovery[-2:]
    assert "typo" in fails(REFUSED, "--recovery-key-file=/dev/stdin", "a.db", QUERY, stdin=mistyped)


def test_a_recovery_key_that_nobody_saw_is_reported():
    ok("a.db", ONE_ROW)
    said = fails(ERROR, "-c", '"$0" key add a.db recovery >/dev/full', BINARY, binary="sh")
    assert "sqlshield key remove a.db 2" in said


def test_keys_are_added_listed_and_removed(phrase):
    ok("a.db", ONE_ROW)
    (first,) = key_files()
    ok("key", "add", "a.db", "passphrase", "--new-passphrase-file", phrase, "--label", 'Zoë "Z"')
    ok("key", "add", "a.db", "file", "stick.key")
    listed = keys("a.db", "--key-file", "stick.key")
    assert [(key["number"], key["kind"], key["label"], key["key_file"], key["in_use"]) for key in listed] == [
        (1, "file", "", str(first), False),
        (2, "passphrase", 'Zoë "Z"', None, False),
        (3, "file", "", None, True),
    ]
    ok("key", "remove", "a.db", "1")
    assert first.exists()
    fails(REFUSED, "a.db", QUERY)
    ok("key", "remove", "a.db", "3", "--passphrase-file", phrase)
    assert "last key" in fails(ERROR, "key", "remove", "a.db", "2", "--passphrase-file", phrase)
    heading, row = ok("key", "list", "a.db", "--passphrase-file", phrase).splitlines()
    assert heading.startswith("NUMBER") and row.split()[:2] == ["2*", "passphrase"]


def test_a_copy_from_before_a_removal_is_refused():
    ok("a.db", ONE_ROW)
    ok("key", "add", "a.db", "file", "lost.key")
    before = Path("a.db").read_bytes()
    ok("key", "remove", "a.db", "2")
    Path("a.db").write_bytes(before)
    assert "rolled back" in fails(VIOLATION, "--key-file", "lost.key", "a.db", QUERY)


def test_rotation_leaves_no_old_block_and_keeps_absent_keys_and_open_shells_working():
    def blocks():
        data = Path("a.db").read_bytes()
        return {data[at : at + 4096] for at in range(16384, len(data), 4096)} - {bytes(4096)}

    ok("a.db", fill(500))
    ok("key", "add", "a.db", "file", "stick.key")
    before = blocks()
    with shell("--key-file", "stick.key", "a.db") as idle:
        ok("key", "rotate", "a.db")
        assert before and not before & blocks()
        assert idle.ask("SELECT count(*) FROM t; PRAGMA integrity_check;") == "500\nok\n"


@pytest.mark.skipif(bool(SGX_MODE), reason="only the software back end cannot seal")
def test_the_software_back_end_seals_no_key():
    ok("a.db", ONE_ROW)
    assert "SGX" in fails(ERROR, "key", "add", "a.db", "sealed")
    assert "sealed" in fails(REFUSED, "verify", "--sealed", "a.db")


@pytest.mark.skipif(not SGX_MODE, reason="sealing needs SGX or its simulator")
def test_a_sealed_slot_verifies_and_backs_up_but_is_never_the_only_one():
    ok("a.db", ONE_ROW)
    ok("key", "add", "a.db", "sealed")
    assert "sealed" in fails(ERROR, "key", "remove", "a.db", "1")
    shutil.rmtree(home() / "keys")
    assert ok("verify", "--sealed", "a.db").startswith("ok")
    ok("backup", "--sealed", "a.db", "a.bak")
    fails(REFUSED, "a.db", QUERY)


def test_a_bundle_moves_a_home(phrase):
    new_machine = other_home()
    ok("a.db", ONE_ROW)
    ok("key", "export", "bundle", "--passphrase-file", phrase)
    assert key_files()[0].read_bytes().split()[-1] not in Path("bundle").read_bytes()
    fails(ERROR, "key", "export", "bundle", "--passphrase-file", phrase)
    fails(REFUSED, "key", "import", "bundle", "--passphrase-file=/dev/stdin", stdin="wrong", env=new_machine)
    assert "1 key and 1 anchor" in remarks(
        "key", "import", "bundle", "--passphrase-file", phrase, env=new_machine
    )
    done = run("a.db", "UPDATE t SET x = 2 RETURNING x", env=new_machine)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"2\n", b"")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["key"], "name an operation"),
        (["key", "delete"], "not an operation"),
        (["key", "list"], "an argument is missing"),
        (["key", "rotate", "a.db", "b.db"], "too many"),
        (["key", "remove", "a.db", "0"], "not a key's number"),
        (["key", "add", "a.db", "pin"], "not a kind of key"),
        (["key", "add", "a.db", "passphrase", "sesame"], "no secret is ever an argument"),
        (["key", "add", "a.db", "file", "--new-passphrase-file=p"], "only the kind `passphrase`"),
        (["key", "add", "a.db", "file", "--label", "x" * 65], "64 bytes"),
        (["key", "export", "bundle", "--key-file=k"], "unknown option"),
        (["a.db", "--passphrase=sesame"], "takes no value"),
        (["a.db", "--passphrase", "--key-file=k"], "a second key"),
        (["a.db", "--key-file="], "needs a value"),
        (["a.db", "--sealed"], "unknown option"),
        (["adopt", "a.db", "--sealed"], "unknown option"),
    ],
)
def test_usage_errors(args, message):
    said = fails(USAGE, *args)
    assert message in said and "sesame" not in said
    assert files_here() == []
