"""What the keeper's ledger promises, in a folder and in etcd alike."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from etcd_cluster import EtcdCluster
from ledgers import CANCELLED, CONFLICT, INVALID, RECORD_MAX, UNKNOWN, Ledger, Load, fails, settings_for


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with EtcdCluster(tmp_path_factory.mktemp("etcd")) as running:
        yield running


@pytest.fixture(params=["folder", "etcd"])
def settings(request):
    return (
        settings_for(request.getfixturevalue("cluster")) if request.param == "etcd" else {"folder": "state"}
    )


@pytest.fixture
def ledger(settings):
    with Ledger(**settings) as opened:
        yield opened


def test_a_swap_needs_the_current_revision(ledger):
    assert ledger.read("a") == (0, b"")
    fails(CONFLICT, "not at revision 1; read it again", ledger.swap, "a", 1, b"early")
    first = ledger.swap("a", 0, b"one")
    second = ledger.swap("a", first, b"two")
    assert 0 < first < second
    for stale in (0, first, second + 1, 2**64 - 1):
        fails(CONFLICT, f"not at revision {stale}", ledger.swap, "a", stale, b"two")
    assert ledger.read("a") == (second, b"two")
    assert ledger.swap("a", second, b"two") > second


def test_records_of_every_size_outlast_the_process(settings):
    chance = random.Random(1)
    records = {f"{size}/".ljust(128, "n"): chance.randbytes(size) for size in (0, 1, 2, 3, 2000, RECORD_MAX)}
    with Ledger(**settings) as ledger:
        written = {name: (ledger.swap(name, 0, contents), contents) for name, contents in records.items()}
        fails(INVALID, "the limit is 3840", ledger.swap, "large", 0, bytes(RECORD_MAX + 1))
    with Ledger(**settings) as ledger:
        assert {name: ledger.read(name) for name in ledger.list()} == written


def test_bad_names_are_refused(ledger):
    for name in ("", ".hidden", "../up", "a b", "a+b", 'a"', "é", "n" * 129):
        fails(INVALID, "a record's name is", ledger.read, name)
        fails(INVALID, "a record's name is", ledger.swap, name, 0, b"")
    fails(INVALID, "a record's name is", ledger.list, "a b")
    assert ledger.list() == []


def test_a_list_is_by_prefix_and_in_order(ledger):
    names = ["/", "a", "a-", "a.record", "a/../b", "a/b", "a0", "a:", "aZ", "az", "b"]
    names += [f"many/{number}" for number in range(129)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: ledger.swap(name, 0, name.encode()), names))
    for prefix in ("", "a", "a/", "a/b", "many/", "many/1", "c"):
        assert ledger.list(prefix) == sorted(name for name in names if name.startswith(prefix))
    fails(CANCELLED, "stopped at a.record", ledger.list, "a", 2)


def test_racing_swaps_have_one_winner(settings, ledger):
    with Ledger(**settings) as other, ThreadPoolExecutor(8) as pool:
        for name in "abcdefgh":
            revision = 0
            for _ in range(2):
                racers = [
                    pool.submit((ledger, other)[n % 2].swap, name, revision, bytes([n])) for n in range(8)
                ]
                failures = [racer.exception() for racer in racers]
                # A loser whose request was slow, and so was sent again, cannot tell that it lost.
                losses = [
                    (failure.status, "reply from etcd was lost" in str(failure))
                    for failure in failures
                    if failure
                ]
                assert len(losses) == 7 and set(losses) <= {(CONFLICT, False), (UNKNOWN, True)}
                winner = failures.index(None)
                revision = racers[winner].result()
                assert ledger.read(name) == other.read(name) == (revision, bytes([winner]))


def test_threads_and_processes_lose_no_swap(settings, ledger):
    with Ledger(**settings) as other, Load([ledger, other]) as load:
        load.advance(200)
    assert len(load.won) >= 200
