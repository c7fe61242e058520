"""The benchmarks run, check themselves and report. Nothing here asserts a speed."""

import json
import os
import signal
import subprocess
import time
from itertools import islice
from pathlib import Path

import pytest
from support import BINARY, MODES, ROOT, ok, run


@pytest.mark.parametrize(("suite", "size"), [("micro", "2MiB"), ("speedtest1", "2")])
def test_every_engine_is_measured(suite, size):
    report = json.loads(ok("bench", suite, "--json", "--size", size, "--warm-size", "256KiB", "--repeat", 2))
    assert report["suite"] == suite
    assert report["backend"] in ok("--version")
    assert [entry["engine"] for entry in report["runs"]] == ["native", "vanilla", *MODES]
    for entry in report["runs"]:
        assert 0 < entry["fastest_seconds"] <= entry["seconds"] <= entry["slowest_seconds"]
        assert entry["database_bytes"] > entry["warm_bytes"]
        assert ("floor_seconds" in entry) == (suite == "micro" and entry["engine"] in ("C-I", "CFI"))


@pytest.mark.parametrize(
    ("suite", "text", "sizes"), [("micro", "1MiB,2MiB", [1 << 20, 2 << 20]), ("speedtest1", "1,2", [1, 2])]
)
def test_each_size_of_a_list_is_run(suite, text, sizes):
    runs = json.loads(ok("bench", suite, "--quick", "--json", "--size", text, "--engines=native"))["runs"]
    assert [entry["size"] for entry in runs] == sizes
    assert runs[0]["database_bytes"] < runs[1]["database_bytes"]


def test_a_sweep_starts_on_the_papers_fifty_sizes():
    arguments = [BINARY, "bench", "micro", "--sweep", "--repeat=1", "--engines=native", "--progress"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as bench:
        lines = list(islice((line for line in bench.stdout if line[0].isdigit() or "progress" in line), 4))
        bench.terminate()
    assert [line.split()[:3] for line in lines[::2]] == [["progress:", "0", "50"], ["progress:", "1", "50"]]
    assert [round(float(line.split()[0])) for line in lines[1::2]] == [10, 20]
    assert lines[1].endswith("warm store of 80 MiB\n")


def test_speedtest1_times_each_numbered_test():
    arguments = ["bench", "speedtest1", "--quick", "--size=3", "--engines=C-I"]
    native, mode = json.loads(ok(*arguments, "--json"))["runs"]
    names = {test["test"]: test["name"] for test in native["tests"]}
    assert (len(names), names[100], names[990]) == (32, "1500 INSERTs into table with no index", "ANALYZE")
    for base, test in zip(native["tests"], mode["tests"], strict=True):
        assert test["name"] == base["name"]
        ratio = pytest.approx(test["seconds"] / base["seconds"], abs=1e-4) if base["seconds"] else None
        assert test["ratio_to_native"] == ratio
    assert 0 < sum(test["seconds"] for test in mode["tests"]) < mode["seconds"] + 0.001 * len(names)

    rows = ok(*arguments, "--breakdown").splitlines()[-len(names) :]
    assert all(
        row.split()[0] == str(n) and row.endswith(names[n]) for row, n in zip(rows, names, strict=True)
    )
    assert "ANALYZE" not in ok(*arguments)


@pytest.mark.parametrize("transport", ["tcp", "shm"])
def test_micro_runs_through_a_server_and_leaves_nothing(tmp_path, transport):
    arguments = ["--size=2MiB", "--warm-size=256KiB", "--engines=vanilla,--i,CFI", "--transport", transport]
    report = json.loads(ok("bench", "micro", "--quick", "--json", *arguments))
    assert report["transport"] == transport
    assert [entry["engine"] for entry in report["runs"]] == ["native", "--i", "CFI"]
    assert all(entry["seconds"] > 0 and entry["database_bytes"] >= 2 << 20 for entry in report["runs"])
    assert not os.listdir(tmp_path)


def test_epc_fills_buffers_on_both_sides_of_the_papers_limit():
    report = json.loads(ok("bench", "epc", "--quick", "--json"))
    assert [(entry["size"] >> 20, entry["engine"]) for entry in report["runs"]] == [
        (size, engine) for size in (4, 64, 128) for engine in ("native", "vanilla")
    ]
    for entry in report["runs"]:
        assert entry["filled_bytes"] % entry["size"] == 0
        assert entry["bytes_per_second"] == pytest.approx(entry["filled_bytes"] / entry["seconds"], rel=1e-3)
    assert ("has no EPC" in (report["caveat"] or "")) == (report["backend"] != "sgx")


def test_the_table_has_the_chosen_engines():
    table = ok("bench", "micro", "--quick", "--size=1MiB", "--engines", "--I,C-i")
    assert [line.split()[0] for line in table.splitlines()[-5:]] == [
        "engine",
        "native",
        "--I",
        "C-i",
        "floor",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["tpcx"],
        ["micro", "--repeat=0"],
        ["micro", "--engines=x"],
        ["micro", "--size"],
        ["micro", "--dir=."],
        ["store", "--size=1"],
        ["store", "--only=x"],
        ["store", "--postgres"],
        ["server", "--only=open"],
        ["server", "--clients=4,1"],
        ["server", "--clients=0"],
        ["server", "--transport=local"],
        ["tpcc", "--subscribers=5"],
        ["tatp", "--warehouses=5"],
        ["tpcc", "--transport=local", "--clients=2"],
        ["tpcc", "--transport=shm", "--postgres"],
        ["tpcc", "--transport=rdma"],
        ["tpcc", "--count=0"],
        ["micro", "--json", "--csv"],
        ["micro", "--svg="],
        ["micro", "--size=2MiB,1MiB"],
        ["micro", "--size=1MiB,"],
        ["micro", "--size=1MiB", "--sweep"],
        ["micro", "--breakdown"],
        ["micro", "--transport=rdma"],
        ["micro", "--transport=tcp", "--address=127.0.0.1"],
        ["speedtest1", "--size=" + ",".join(map(str, range(1, 66)))],
        ["speedtest1", "--transport=tcp"],
        ["epc", "--engines=CFI"],
        ["epc", "--epc-model=1KiB"],
    ],
)
def test_bad_arguments_are_usage_errors(arguments):
    done = run("bench", *arguments)
    assert (done.returncode, done.stdout) == (2, b"")


def test_the_store_suite_measures_every_part_and_leaves_nothing(tmp_path):
    report = json.loads(ok("bench", "store", "--quick", "--json"))
    assert (report["suite"], report["sqlcipher"]) == ("store", None)
    assert report["backend"] in ok("--version")
    is_in_a_chroot = " / " not in Path("/proc/self/mounts").read_text()
    assert report["file_system"] != "unknown" or is_in_a_chroot
    assert [(entry["part"], entry["engine"], entry["variant"]) for entry in report["runs"]] == [
        ("commits", "native", "journal, FULL"),
        ("commits", "native", "WAL, FULL"),
        ("commits", "CFI", "FULL"),
        ("commits", "CFI", "NORMAL"),
        ("speedtest1", "native", None),
        ("speedtest1", "CFI", None),
        ("open", "native", "small"),
        ("open", "CFI", "small"),
        ("open", "CFI", "large"),
        ("scan", "native", "small"),
        ("scan", "CFI", "small"),
        ("scan", "CFI", "large"),
        *[("size", "native", None), ("size", "CFI", None)] * 3,
    ]
    assert all(entry["seconds"] > 0 and entry["file_bytes"] > 0 for entry in report["runs"])
    (answer,) = {entry["answer"] for entry in report["runs"] if entry["part"] == "speedtest1"}
    assert answer.startswith("Verification Hash: ")
    readings = [entry for entry in report["runs"] if entry["part"] in ("open", "scan")]
    assert all(entry["answer"] == str(entry["size"]) for entry in readings)
    assert [entry.get("trusted_bytes", 0) > 0 for entry in readings] == [False] * 4 + [True] * 2
    assert [target["met"] for target in report["targets"]] == [None] * 5 + [True] * 3
    assert not os.listdir(tmp_path)


def test_the_server_suite_measures_every_contender_and_leaves_nothing(tmp_path):
    report = json.loads(ok("bench", "server", "--quick", "--json", "--clients", "3"))
    assert (report["suite"], report["postgresql"]) == ("server", None)
    runs = {(entry["engine"], entry["transport"]): entry for entry in report["runs"]}
    assert list(runs) == [
        ("native", "tcp"),
        ("sqlshield", "tcp"),
        ("sqlshield --ecall", "tcp"),
        ("native", "shm"),
        ("sqlshield", "shm"),
    ]
    assert all(entry["clients"] == 3 and entry["seconds"] > 0 for entry in runs.values())
    assert [("transitions" in entry) for entry in runs.values()] == [False, True, True, False, True]
    assert {target["met"] for target in report["targets"]} == {None}
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    "suite", [["micro", "--engines=CFI"], ["store", "--only=size"], ["server", "--transport=SHM"]]
)
def test_progress_counts_every_step(suite):
    done = run("bench", *suite, "--quick", "--json", "--progress")
    steps = [line.split()[:3] for line in done.stderr.decode().splitlines()]
    assert steps == [["progress:", str(number), str(len(steps))] for number in range(len(steps))]
    assert len(json.loads(done.stdout)["runs"]) == len(steps) - (suite[0] == "server")


@pytest.mark.parametrize(
    ("arguments", "transport", "storage", "engines"),
    [
        (["tpcc", "--engines=vanilla,--i,CFI"], "local", "in memory", ["vanilla", "--i", "CFI"]),
        (["tpcc", "--durable"], "local", "durable", ["CFI"]),
        (["tpcc", "--clients=6", "--warehouses=2", "--durable"], "tcp", "durable", ["CFI"]),
        (["tatp"], "local", "in memory", ["vanilla", *MODES]),
        (["tatp", "--transport=shm", "--engines=C-i", "-w", "1MiB"], "shm", "not durable", ["C-i"]),
    ],
)
def test_a_transactional_suite_runs_and_leaves_nothing(tmp_path, arguments, transport, storage, engines):
    report = json.loads(ok("bench", *arguments, "--quick", "--count=200", "--json"))
    assert (report["suite"], report["transport"], report["storage"]) == (arguments[0], transport, storage)
    assert [entry["engine"] for entry in report["runs"]] == ["native", *engines]
    for entry in report["runs"]:
        assert 0 < entry["p50_seconds"] <= entry["p95_seconds"] <= entry["p99_seconds"] <= entry["seconds"]
        assert entry["warm_bytes"] == (1 << 20 if "-w" in arguments else entry["database_bytes"] // 8)
        if arguments[0] == "tpcc":
            assert 0.3 < entry["tpmC"] / 60 / entry["transactions_per_second"] < 0.6
    assert not os.listdir(tmp_path)


def test_the_tpcc_table_says_what_it_is():
    table = ok("bench", "tpcc", "--quick", "--engines=vanilla,CFI")
    assert "derived from TPC-C; not audited" in table and "a twentieth of the rows" in table
    assert [line.split()[0] for line in table.splitlines()[-3:]] == ["native", "vanilla", "CFI"]


def test_the_server_suite_wants_postgres_over_tcp(tmp_path):
    done = run("bench", "server", "--quick", "--postgres", env={"PGHOST": str(tmp_path)})
    assert done.returncode == 1 and b"TLS over TCP" in done.stderr
    assert not os.listdir(tmp_path)


QUICK_SPEEDTEST1 = ["bench", "store", "--quick", "--only", "speedtest1"]


def fake_peer(folder, version, work):
    peer = folder / "peer"
    peer.write_text(f'#!/bin/sh\nif [ "$1" = --version ]; then echo {version}; else {work}; fi\n')
    peer.chmod(0o700)
    return peer


def test_the_store_table_says_that_the_peer_is_absent():
    table = ok(*QUICK_SPEEDTEST1)
    assert "Back end: " in table
    assert "SQLCipher is absent" in table
    assert "Not measured" in table
    assert "commits" not in table


@pytest.mark.parametrize(
    ("version", "work", "complaint"),
    [
        ("3.4.1", "true", "is not SQLCipher 4"),
        ("4.6.1", "echo 1.5 another hash", "sqlcipher answered 'another hash' where native answered"),
        ("4.6.1", "echo soon", "gave no time"),
        ("4.6.1", "echo disk full; exit 1", "failed: disk full"),
    ],
)
def test_a_peer_that_is_old_or_wrong_fails_the_run(tmp_path, version, work, complaint):
    done = run(*QUICK_SPEEDTEST1, "--json", "--sqlcipher", fake_peer(tmp_path, version, work))
    assert (done.returncode, done.stdout) == (1, b"")
    assert complaint in done.stderr.decode()
    assert os.listdir(tmp_path) == ["peer"]


@pytest.mark.parametrize("option", ["--dir", "--sqlcipher"])
def test_a_missing_folder_or_peer_is_named(option):
    done = run(*QUICK_SPEEDTEST1, option, "nowhere")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"nowhere" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_temporary_folder(tmp_path, number):
    disk = tmp_path / "disk"
    disk.mkdir()
    peer = fake_peer(tmp_path, "4.6.1", "touch started; exec sleep 300")
    with subprocess.Popen(
        [BINARY, *QUICK_SPEEDTEST1, "--dir", disk, "--sqlcipher", peer],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as bench:
        while bench.poll() is None and not (tmp_path / "started").exists():
            time.sleep(0.02)
        bench.send_signal(number)
        assert bench.wait(timeout=60) == -number
    assert not os.listdir(disk)


def test_the_demo_runs():
    done = subprocess.run(
        [ROOT / "scripts/demo", BINARY], stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    assert "Cardiology" in done.stdout.decode()
    assert "pages_unsealed" in done.stdout.decode()


def test_proxy_runs_libpq_beside_the_direct_client():
    report = json.loads(ok("bench", "proxy", "--quick", "--json", "--clients", "2"))
    assert [(run["engine"], run["clients"]) for run in report["runs"]] == [
        ("direct", 2),
        ("proxy", 2),
        ("proxy-unix", 2),
    ]
    assert all(run["requests"] > 0 for run in report["runs"]) and report["targets"][0]["met"] is None


def test_grants_runs_a_member_beside_an_owner():
    report = json.loads(ok("bench", "grants", "--quick", "--json"))
    assert [run["engine"] for run in report["runs"]] == ["owner", "columns", "view", "procedure"]
    assert all(run["requests"] > 0 for run in report["runs"]) and report["targets"][0]["met"] is None
