"""Benchmarks under the EPC model. Faults are counts, so they can be asserted; times cannot."""

import json
import os

import pytest
from support import ok, run
from test_bench_tpch import write_data

CAVEAT = "Times are modelled for an EPC of 4 MiB, not measured on SGX."
PAGES_A_MIB = 256


def has_model():
    return "software" in ok("--version") and "thread" not in os.environ.get("SQLSHIELD_SANITIZE", "")


def modelled(*arguments):
    if not has_model():
        pytest.skip("this build refuses the model")
    return ok("bench", *arguments, "--quick", "--epc-model=4MiB")


def faults_of(*arguments):
    report = json.loads(modelled(*arguments, "--json"))
    assert (report["epc_model_bytes"], report["caveat"]) == (4 << 20, CAVEAT)
    assert all(entry["modelled"] for entry in report["runs"])
    return [entry["faults"] for entry in report["runs"]]


def test_a_buffer_faults_on_every_pass_only_if_it_does_not_fit():
    native, fitting, _, too_large = faults_of("epc", "--size=1MiB,8MiB")
    assert native == 0 and fitting <= PAGES_A_MIB + 8 and too_large > 4 * 8 * PAGES_A_MIB


def test_vanilla_pages_its_data_and_the_vme_does_not():
    native, vanilla, vme = faults_of("micro", "--size=6MiB", "--warm-size=1MiB", "--engines=vanilla,CFI")
    assert native == 0 and vanilla > 10 * 5 * PAGES_A_MIB and vme < PAGES_A_MIB


def test_a_warm_store_larger_than_the_epc_pages_too():
    _, vme = faults_of("micro", "--size=6MiB", "--warm-size=16MiB", "--engines=CFI")
    assert vme > 10 * 5 * PAGES_A_MIB


@pytest.mark.parametrize(
    "suite", [["speedtest1", "--size=2"], ["tpcc", "--count=50"], ["tatp", "--subscribers=20000"], ["tpch"]]
)
def test_every_suite_in_memory_counts_faults_inside_the_enclave_alone(tmp_path, suite):
    data = ["--data", write_data(tmp_path / "data")] if suite == ["tpch"] else []
    native, vanilla = faults_of(*suite, *data, "--engines=vanilla")
    assert native == 0 and vanilla > 0


def test_the_table_and_the_figure_say_that_times_are_modelled(tmp_path):
    table = modelled("epc", "--size=1MiB", "--svg=figure.svg")
    assert CAVEAT in table and " faults " in table and CAVEAT in (tmp_path / "figure.svg").read_text()


def test_without_the_model_nothing_is_called_modelled():
    report = json.loads(ok("bench", "micro", "--quick", "--json", "--size=1MiB", "--engines=vanilla"))
    assert "epc_model_bytes" not in report and not {"faults", "modelled"} & set(report["runs"][1])


def test_only_the_software_back_end_has_the_model():
    done = run("bench", "epc", "--quick", "--size=1MiB", "--epc-model=4MiB")
    assert (done.returncode == 0) == has_model() and (b"the EPC model" in done.stderr) != has_model()


@pytest.mark.parametrize(
    "arguments",
    [
        ["micro", "--transport=tcp"],
        ["tpcc", "--durable"],
        ["tatp", "--clients=2"],
        ["tpch", "--durable"],
        ["store"],
        ["server"],
    ],
)
def test_files_and_servers_are_refused(arguments):
    done = run("bench", *arguments, "--epc-model=92MiB")
    assert (done.returncode, done.stdout) == (2, b"") and b"--epc-model is " in done.stderr
