"""Temporary data beside a file leaves the host's memory for a nameless file, and is encrypted there."""

import os
import subprocess
from pathlib import Path

from support import BINARY, ok, run

FILL = (
    "CREATE TEMP TABLE big(body);"
    "INSERT INTO big SELECT printf('%.60000c', 'm') FROM generate_series(1, 4800);"  # 275 MiB
)
FLAGS = ["--vme-mode=C-i", "--warm-size=1MiB", "a.db"]


def temporary_files(process, folder):
    links = Path(f"/proc/{process.pid}/fd").iterdir()
    return [link for link in links if os.readlink(link).startswith(str(folder))]


def test_temporary_data_overflows_encrypted_even_in_a_readable_mode(tmp_path):
    folder = tmp_path / "scratch"
    folder.mkdir()
    with subprocess.Popen(
        [BINARY, *FLAGS],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(folder)},
    ) as shell:
        print(FILL, "SELECT sum(body = printf('%.60000c', 'm')) FROM big;", file=shell.stdin, flush=True)
        assert shell.stdout.readline() == "4800\n"
        assert list(folder.iterdir()) == []
        if os.geteuid() == 0:  # the process is not dumpable, so only root may look
            (overflow,) = temporary_files(shell, folder)
            stored = overflow.read_bytes()
            assert len(stored) > 10 << 20
            assert b"mmmmmmmm" not in stored
    assert shell.returncode == 0


def test_without_a_place_for_it_the_statement_fails_and_says_where():
    ok(*FLAGS, "CREATE TABLE t(x)")
    done = run(*FLAGS, stdin=FILL + "\nINSERT INTO t VALUES (7) RETURNING x;", env={"TMPDIR": "/nonexistent"})
    assert (done.returncode, done.stdout) == (1, b"7\n")
    assert b"TMPDIR" in done.stderr
    assert b"/nonexistent" in done.stderr
