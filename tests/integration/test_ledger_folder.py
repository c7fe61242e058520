"""The ledger in a folder: its format, its syncs, crashes and damage."""

import random
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ledgers import DAMAGED, DIED, INVALID, RECORD_MAX, UNKNOWN, Ledger, entry, fails
from serving import wait_until

FILE = Path("keeper/state/db+1.record")
NAME = "db/1"


def block(*fields, **options):
    stored = entry(*fields, **options)
    return (struct.pack("<I", len(stored)) + stored).ljust(4096, b"\0")


@pytest.fixture
def ledger():
    with Ledger(folder=FILE.parent) as opened:
        assert opened.swap(NAME, 0, b"one") == 1
        yield opened


def test_the_format_and_modes(ledger):
    assert FILE.read_bytes() == bytes(4096) + block(NAME, 1, b"one")
    ledger.swap(NAME, 1, b"two")
    assert FILE.read_bytes() == block(NAME, 2, b"two") + block(NAME, 1, b"one")
    assert [path.stat().st_mode & 0o777 for path in (FILE, *FILE.parents[:2])] == [0o600, 0o700, 0o700]


def test_a_swap_syncs_once_and_a_read_never(ledger):
    before = ledger.syncs()
    for revision in range(1, 6):
        ledger.swap(NAME, revision, b"more")
        ledger.read(NAME)
    assert ledger.syncs() == before + 5


def test_a_swap_does_not_wait_for_that_of_another_record(ledger):
    ledger.swap("other", 0, b"")
    before = ledger.syncs()
    ledger.at_sync("hang")
    with ThreadPoolExecutor() as pool:
        held = pool.submit(ledger.swap, NAME, 1, b"two")
        wait_until(lambda: ledger.syncs() > before)
        assert ledger.read("other") == (1, b"") and not held.done()
        assert ledger.swap("other", 1, b"") == held.result() == 2


def test_a_torn_write_leaves_the_revision_before(ledger):
    chance = random.Random(1)
    second, third = chance.randbytes(RECORD_MAX), chance.randbytes(RECORD_MAX)
    ledger.swap(NAME, 1, second)
    before = FILE.read_bytes()
    ledger.swap(NAME, 2, third)
    after = FILE.read_bytes()
    for cut in range(4096 + 512, 8192, 512):
        for torn in (
            after[:cut] + before[cut:],
            before[:cut] + after[cut:],
            after[:cut] + chance.randbytes(8192 - cut),
        ):
            FILE.write_bytes(torn)
            assert ledger.read(NAME) == (2, second)
            assert ledger.swap(NAME, 2, third) == 3


def die_before_syncing():
    with Ledger(folder=FILE.parent) as doomed:
        doomed.read(NAME)
        doomed.at_sync("die")
        fails(DIED, "died", doomed.swap, NAME, 1, b"two")


def test_what_a_killed_writer_left_is_synced_before_it_is_shown(ledger):
    die_before_syncing()
    before = ledger.syncs()
    assert ledger.read(NAME) == ledger.read(NAME) == (2, b"two")
    assert ledger.syncs() == before + 1


def test_a_failed_sync_is_not_retried(ledger):
    die_before_syncing()
    ledger.at_sync("fail")
    fails(UNKNOWN, "I/O error", ledger.read, NAME)
    fails(UNKNOWN, "has failed; check the disk", ledger.read, NAME)
    fails(UNKNOWN, "has failed; check the disk", ledger.swap, NAME, 2, b"three")


def test_a_swap_whose_sync_failed_is_never_shown(ledger):
    ledger.at_sync("fail")
    fails(UNKNOWN, "I/O error", ledger.swap, NAME, 1, b"two")
    with Ledger(folder=FILE.parent) as other:
        assert other.read(NAME) == ledger.read(NAME) == (1, b"one")
    assert ledger.swap(NAME, 1, b"two") == 2


def test_damage_is_never_absence(ledger):
    sound, whole = FILE.read_bytes(), block(NAME, 2, b"two") + block(NAME, 3, b"three")
    flipped, misplaced = sound.replace(b"one", b"One"), bytes(4096) + block("db/2", 1, b"one")
    for damaged in (b"", whole[:4096], whole[:-1], bytes(8192), b"\xff" * 8192, flipped, misplaced):
        FILE.write_bytes(damaged)
        fails(DAMAGED, f"{FILE} is damaged", ledger.read, NAME)
        fails(DAMAGED, f"{FILE} is damaged", ledger.swap, NAME, 0, b"afresh")
        assert FILE.read_bytes() == damaged and ledger.list() == [NAME]


def test_a_later_format_is_left_alone(ledger):
    FILE.write_bytes(block(NAME, 2, b"two", version=2) + block(NAME, 1, b"one"))
    fails(UNKNOWN, "upgrade sqlshield", ledger.swap, NAME, 1, b"mine")


def test_a_missing_folder_or_dangling_link_is_not_absence(ledger):
    FILE.parent.rename("elsewhere")
    fails(UNKNOWN, "is gone or was replaced", ledger.read, NAME)
    FILE.parent.mkdir()
    fails(UNKNOWN, "is gone or was replaced", ledger.swap, NAME, 0, b"afresh")
    fails(UNKNOWN, "is gone or was replaced", ledger.list)
    Path("elsewhere").rename(FILE.parent)
    assert ledger.read(NAME) == (1, b"one")
    FILE.unlink()
    FILE.symlink_to("nowhere")
    fails(UNKNOWN, "cannot open", ledger.read, NAME)


def test_other_files_are_not_records(ledger):
    for name in ("notes", "db+1.record~", ".sqlshield-new-0123456789abcdef", ".record"):
        (FILE.parent / name).touch()
    assert ledger.list() == [NAME]


def test_bad_settings_are_refused():
    Path("file").touch()
    fails(UNKNOWN, "is a file, not a folder", Ledger, folder="file")
    fails(INVALID, "name a folder", Ledger, folder="")
    fails(INVALID, "add --etcd URL", Ledger, folder="state", ca="ca.pem")
