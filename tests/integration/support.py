"""Runs the binaries under test. `make test` names their folder in SQLSHIELD_BUILD."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SQLSHIELD_BUILD", ROOT / "build/software")).resolve()
BINARY = BUILD / "sqlshield"
SOFTWARE_BUILD = Path(os.environ.get("SQLSHIELD_SOFTWARE_BUILD", BUILD)).resolve()
REFERENCE = Path(os.environ.get("SQLSHIELD_REFERENCE", BUILD / "sqlite3")).resolve()
SGX_MODE = os.environ.get("SGX_MODE", "")
SANITIZE = os.environ.get("SQLSHIELD_SANITIZE", "")
MODES = ["--i", "--I", "C-i", "C-I", "CFi", "CFI"]


def run(*args, stdin=b"", binary=BINARY, env=None):
    return subprocess.run(
        [binary, *map(str, args)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        timeout=300,
        env={**os.environ, **(env or {})},
        check=False,
    )


def ok(*args, **options):
    """Standard output of a command that must succeed."""
    done = run(*args, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="surrogateescape")


def make(*args):
    """Runs a target of the Makefile on the build under test."""
    build = os.environ.get("SQLSHIELD_BUILD", "build/software")
    variables = [f"BUILD={build}", f"SANITIZE={SANITIZE}", f"SGX_MODE={SGX_MODE}"]
    return ok("--no-print-directory", "-C", ROOT, *variables, *args, binary="make")


def reference(*args, **options):
    """SQLite's own shell, built from the same source."""
    return run(*args, binary=REFERENCE, **options)


def stats_after(sql, *flags):
    """The rows of sqlshield_stats after `sql`, as a dictionary."""
    query = "SELECT json_group_object(name, value) FROM sqlshield_stats"
    return json.loads(ok(*flags, ":memory:", sql, query).splitlines()[-1])


def fill(count, width=500):
    """SQL that creates t(id, body) with `count` rows, whose bodies sort in a scattered order."""
    return (
        "CREATE TABLE t(id INTEGER PRIMARY KEY, body TEXT);"
        f"INSERT INTO t SELECT value, printf('%06d%.{width}c', value * 7919 % 100003, 'x')"
        f" FROM generate_series(1, {count});"
    )
