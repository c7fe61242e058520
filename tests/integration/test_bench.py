"""The benchmarks run, check themselves and report. Nothing here asserts a speed."""

import json
import subprocess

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
    "arguments", [[], ["tpcx"], ["micro", "--repeat=0"], ["micro", "--engines=x"], ["micro", "--size"]]
)
def test_bad_arguments_are_usage_errors(arguments):
    done = run("bench", *arguments)
    assert (done.returncode, done.stdout) == (2, b"")


def test_the_demo_runs():
    done = subprocess.run(
        [ROOT / "scripts/demo", BINARY], stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    assert "Cardiology" in done.stdout.decode()
    assert "pages_unsealed" in done.stdout.decode()
