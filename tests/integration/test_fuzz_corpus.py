"""Every input that the fuzzers start from, or that once showed a fault, passes its target's checks."""

import os
import runpy
import subprocess

import pytest
from support import ROOT

FUZZ = runpy.run_path(ROOT / "scripts/fuzz.py")
TARGETS = sorted(path.stem for path in (ROOT / "tests/fuzz").glob("*.c"))


@pytest.mark.parametrize("target", TARGETS)
def test_the_corpus_passes(target, tmp_path):
    program = ROOT / os.environ["SQLSHIELD_SOFTWARE_BUILD"] / "tests/fuzz" / target
    inputs = FUZZ["unpack"](target, tmp_path / "corpus")
    done = subprocess.run([program, *inputs], cwd=tmp_path, capture_output=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr[-3000:].decode(errors="replace")
    assert done.stderr.count(b"Running: ") == len(inputs) > 0


def test_a_finding_is_written_as_a_line_that_reads_back(tmp_path, monkeypatch):
    data = b"#" + bytes(range(256))
    (tmp_path / "any.txt").write_text(f"# A comment\n{FUZZ['as_line'](data)}\n")
    monkeypatch.setitem(FUZZ["read_corpus"].__globals__, "CORPUS", tmp_path)
    assert FUZZ["read_corpus"]("any") == [data]
