"""Files of format 3 open whole, with the patches in their log. This holds for every later release.

The log of crashed.db has five commits, one of them in two blocks. They patch every page of `note` in the
file, and then patched pages, a page that was logged whole, and a new one.
"""

import hashlib
import shutil
import struct
from pathlib import Path

import pytest
from databases import ERROR, HEADER_BYTES, VIOLATION, event_kinds, fails, format_of, home, remarks, shell
from support import MODES, ROOT, ok, reference, run

CONTENT = "SELECT * FROM note"
WHOLE = "".join(
    [f"{n}|{11 + n}|{('c' if n <= 4 else 'a' if n % 4 else 'b') * 900}\n" for n in range(1, 25)]
    + [f"25|35|{'d' * 900}\n"]
)
PAGE_BYTES = 4096


@pytest.fixture(autouse=True)
def _stored_files():
    shutil.copytree(ROOT / "tests/fixtures/format-3", ".", dirs_exist_ok=True)
    home().chmod(0o700)


@pytest.mark.parametrize("mode", [mode for mode in MODES if "I" in mode])
def test_the_database_is_whole_and_can_be_written(mode):
    assert format_of("crashed.db") == 3
    assert ok("verify", "crashed.db").startswith("ok")
    with shell(f"--vme-mode={mode}", "crashed.db") as writer:
        assert writer.ask(f"{CONTENT}; UPDATE note SET edits = edits + 1;") == WHOLE
        writer.kill()
    assert ok("crashed.db", "UPDATE note SET edits = edits - 1", "PRAGMA integrity_check") == "ok\n"
    assert not Path("crashed.db-log").exists()
    assert ok("crashed.db", CONTENT) == WHOLE


def test_its_backup_and_a_new_one_are_restored():
    ok("backup", "crashed.db", "new.bak")
    for name in ("crashed", "new"):
        ok("restore", f"{name}.bak", f"{name}-restored.db")
        assert ok(f"{name}-restored.db", CONTENT) == WHOLE


def test_it_is_exported_and_attached():
    ok("export", "crashed.db", "plain.db", "--plain")
    assert reference("plain.db", CONTENT).stdout.decode() == WHOLE
    assert ok("main.db", "ATTACH 'crashed.db' AS crashed", CONTENT) == WHOLE


@pytest.mark.parametrize("command", [["adopt"], ["key", "rotate"]])
def test_a_new_key_keeps_the_patches(command):
    ok(*command, "crashed.db")
    assert not Path("crashed.db-log").exists()
    assert ok("verify", "crashed.db").startswith("ok")
    assert ok("crashed.db", CONTENT) == WHOLE


def swap_two_patched_pages():
    stored = Path("crashed.db").read_bytes()
    for first in range(2 * HEADER_BYTES, len(stored), PAGE_BYTES):
        second, end = first + PAGE_BYTES, first + 2 * PAGE_BYTES
        swapped = stored[:first] + stored[second:end] + stored[first:second] + stored[end:]
        Path("crashed.db").write_bytes(swapped)
        if b"damaged: pages 5-6 of note\n" in run("verify", "crashed.db").stdout:
            return
    pytest.fail("no neighbouring slots hold pages 5 and 6")


def test_swapped_pages_under_patches_cost_only_their_table():
    swap_two_patched_pages()
    fails(VIOLATION, "backup", "crashed.db", "new.bak")
    fails(VIOLATION, "export", "crashed.db", "plain.db", "--plain")
    fails(VIOLATION, "key", "rotate", "crashed.db")
    assert set(event_kinds("crashed.db")) == {"modified"}
    for _ in range(2):
        assert ok("crashed.db", "SELECT x FROM other") == "untouched\n"
        assert "page 5 was changed" in fails(VIOLATION, "crashed.db", "SELECT sum(edits) FROM note")
        assert "new id" in remarks("adopt", "crashed.db")


@pytest.mark.parametrize("is_known", [False, True])
def test_a_later_format_is_refused_by_name(is_known):
    """Anyone can write that version, so it does not excuse the loss of a database that the home knows."""
    if is_known:
        ok("crashed.db", CONTENT)
    stored = Path("crashed.db").read_bytes()
    header = stored[:16] + struct.pack("<I", 2**32 - 1) + stored[20 : HEADER_BYTES - 32]
    later = 2 * (header + hashlib.sha256(header).digest()) + stored[2 * HEADER_BYTES :]
    Path("crashed.db").write_bytes(later)
    assert "a later sqlshield" in fails(VIOLATION if is_known else ERROR, "crashed.db", CONTENT)
    assert Path("crashed.db").read_bytes() == later
    if is_known:
        assert event_kinds("crashed.db") == ["replaced"]
