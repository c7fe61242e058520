"""What every suite's report has in each format, and the flags that choose one."""

import csv
import io
import json
import os
import platform
import signal
import stat
import subprocess
from xml.etree import ElementTree

import pytest
from support import BINARY, ok, run

SVG = "{http://www.w3.org/2000/svg}"
MICRO = ["micro", "--size=1MiB", "--engines=--I"]
SUITES = [
    MICRO,
    ["speedtest1", "--size=1", "--engines=CFI"],
    ["tpcc", "--count=20", "--engines=CFI"],
    ["tatp", "--count=20", "--subscribers=100", "--engines=CFI"],
    ["epc", "--size=1MiB"],
    ["store", "--only=commits"],
    ["server", "--clients=2", "--transport=shm"],
    ["ycsb", "--only=C", "--size=64", "--keys=8", "--transport=shm"],
]


def words_of(svg):
    return " ".join(text.text for text in ElementTree.parse(svg).iter(SVG + "text"))


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite[0])
def test_every_format_has_the_runs_the_back_end_and_the_machine(tmp_path, suite):
    report = json.loads(ok("bench", *suite, "--quick", "--json", "--svg", "figure.svg"))
    machine, engines = report["machine"], [entry["engine"] for entry in report["runs"]]
    caveat = report["caveat"] or ""
    assert list(machine) == ["processor", "cores", "memory_bytes", "os", "kernel"]
    assert machine["cores"] == len(os.sched_getaffinity(0))
    assert machine["kernel"] == f"Linux {platform.release()}"

    rows = list(csv.DictReader(io.StringIO(ok("bench", *suite, "--quick", "--csv")), strict=True))
    assert [row["engine"] for row in rows] == engines
    for row, entry in zip(rows, report["runs"], strict=True):
        assert None not in row and None not in row.values() and float(row["seconds"]) > 0
        assert {key for key, value in entry.items() if not isinstance(value, list)} <= set(row)
        assert (row["suite"], row["backend"], row["caveat"]) == (suite[0], report["backend"], caveat)
        assert {key: row[key] for key in machine} == {key: str(value) for key, value in machine.items()}

    table = ok("bench", *suite, "--quick")
    assert sum(line.endswith("#") for line in table.splitlines()) == len(engines)
    for text in table, words_of("figure.svg"):
        for word in (
            f"Back end: {report['backend']}",
            machine["processor"],
            machine["kernel"],
            caveat,
            *engines,
        ):
            assert word in text
    assert os.listdir(tmp_path) == ["figure.svg"]


def test_a_figure_has_a_bar_and_a_whisker_for_each_engine_in_proportion():
    arguments = ["tatp", "--quick", "--count=200", "--subscribers=100", "--repeat=3", "--json", "--svg=f.svg"]
    rates = [entry["transactions_per_second"] for entry in json.loads(ok("bench", *arguments))["runs"]]
    background, *bars = ElementTree.parse("f.svg").iter(SVG + "rect")
    heights = [float(bar.get("height")) for bar in bars]
    assert background.get("fill") == "white" and len({bar.get("fill") for bar in bars}) == len(rates)
    assert heights == pytest.approx([rate * max(heights) / max(rates) for rate in rates], abs=0.2)
    whiskers = [path for path in ElementTree.parse("f.svg").iter(SVG + "path") if path.get("fill") == "none"]
    assert len(whiskers) == len(rates)


def test_a_new_figure_follows_the_umask_and_an_old_one_keeps_its_mode(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "old.svg").touch(0o600)
    for name in "new.svg", "old.svg":
        ok("bench", *MICRO, "--quick", "--svg", name)
    assert os.stat("new.svg").st_mode == os.stat("usual").st_mode
    assert stat.S_IMODE(os.stat("old.svg").st_mode) == 0o600 and "native" in words_of("old.svg")


@pytest.mark.parametrize("path", ["missing/figure.svg", ".", "new/", "read-only.svg"])
def test_an_unwritable_figure_is_refused_before_the_run(tmp_path, path):
    (tmp_path / "read-only.svg").touch(0o400)
    if path == "read-only.svg" and os.geteuid() == 0:
        pytest.skip("root may write any file")
    done = run("bench", *MICRO, "--progress", "--svg", path)
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.startswith(b"sqlshield bench: cannot ")


def test_a_failed_or_interrupted_run_leaves_the_old_figure(tmp_path):
    (tmp_path / "figure.svg").write_text("old")
    assert run("bench", "store", "--quick", "--sqlcipher=nowhere", "--svg=figure.svg").returncode == 1
    with subprocess.Popen(
        [BINARY, "bench", "micro", "--progress", "--svg=figure.svg"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as bench:
        assert bench.stderr.readline().startswith(b"progress: ")
        bench.terminate()
        assert bench.wait(timeout=60) == -signal.SIGTERM
    assert os.listdir(tmp_path) == ["figure.svg"] and (tmp_path / "figure.svg").read_text() == "old"


# Each flag from its shortest released abbreviation, and a suite that refuses it by its full name.
RELEASED = {
    "q|uick": None,
    "j|son": None,
    "r|epeat=1": None,
    "pr|ogress": None,
    "h|elp": None,
    "e|ngines=CFI": "store",
    "si|ze=1": "store",
    "w|arm-size=1MiB": "store",
    "d|ir=.": "speedtest1",
    "o|nly=open": "server",
    "sq|lcipher=peer": "server",
    "c|lients=1": "store",
    "po|stgres": "store",
    "t|ransport=tcp": "store",
    "ware|houses=1": "store",
    "su|bscribers=1": "store",
    "co|unt=1": "store",
    "du|rable": "store",
    "a|ddress=127.0.0.1": "store",
}


@pytest.mark.parametrize("flag", RELEASED)
def test_every_released_abbreviation_keeps_its_meaning(flag):
    name, equals, value = flag.replace("|", "").partition("=")
    for length in range(flag.index("|"), len(name) + 1):
        for dashes in "-", "--":
            spelled = dashes + name[:length] + equals + value
            assert ok("bench", spelled, "--help").startswith("Usage: ")
            if suite := RELEASED[flag]:
                assert f"--{name} is not an option of {suite}" in run("bench", suite, spelled).stderr.decode()
