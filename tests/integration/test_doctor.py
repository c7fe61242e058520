"""The program says what is in force, and invents nothing."""

from pathlib import Path

from support import SGX_MODE, ok, run, stats_after

BACKEND = {"": "software", "SIM": "simulation", "HW": "sgx"}[SGX_MODE]
CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()


def test_doctor_covers_the_machine_and_gives_a_fix_for_what_is_missing():
    lines = ok("doctor").splitlines()
    topics = {
        line[8:23].strip(): index for index, line in enumerate(lines) if line.startswith(("ok ", "note "))
    }
    assert {"CPU", "AES-NI", "SGX", "SGX driver", "EPC", "RDMA", "memlock limit", "OpenSSL"} <= set(topics)
    for topic, index in topics.items():
        if lines[index].startswith("note") and topic != "EPC":
            assert lines[index + 1].startswith(" " * 23)


def test_every_place_names_the_same_back_end():
    assert f"back end: {BACKEND}\n" in ok("--version")
    assert f"Back end: {BACKEND}. " in ok("doctor")
    assert ("root can read" in ok("doctor")) == (BACKEND != "sgx" or "debug: on" in ok("--version"))
    assert stats_after("SELECT 1")["backend"] == BACKEND


def test_trusted_code_uses_aes_ni_where_there_is_any():
    assert ("uses AES-NI in trusted code" in ok("doctor")) == ("aes" in CPU_FLAGS)
    if not SGX_MODE:
        assert "does not use AES-NI" in ok("doctor", env={"OPENSSL_ia32cap": "~0x200000200000000"})


def test_figures_that_do_not_exist_are_null():
    stats = stats_after("SELECT 1")
    assert (stats["epc_bytes"] is None) == ("none, so epc_bytes is NULL" in ok("doctor"))
    assert stats["epc_bytes"] is not None or "sgx" not in CPU_FLAGS
    assert (stats["code_bytes"] is None) == (not SGX_MODE)


def test_doctor_judges_the_home_and_creates_none(tmp_path):
    home = tmp_path / "home"
    assert f"{home}, which the first database file will create" in ok("doctor")
    home.mkdir()
    home.chmod(0o755)
    assert f"chmod 700 {home}" in ok("doctor")


def test_doctor_takes_no_arguments():
    assert run("doctor", "--fix").returncode == 2
