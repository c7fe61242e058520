#!/usr/bin/env python3
"""Times `sqlshield import` of a generated CSV file into an encrypted database, beside sqlite3's .import of it into a
plain one. docs/benchmarks.md gives the method."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

MIB = 1 << 20
EQUAL_CACHE = "PRAGMA cache_size = -81920"  # the default warm store, in KiB
DISTINCT_ROWS = 50_000
WORDS = (
    "amber birch cedar delta ember fjord glade heath inlet juniper köln lagoon meadow north ørsted".split()
)


def order_row(chance: random.Random) -> str:
    note = " ".join(chance.choices(WORDS, k=chance.randint(2, 9)))
    return ",".join(
        [
            f"{chance.randint(2015, 2025)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            f"{chance.randint(0, 99999):05}",
            f"{chance.choice(WORDS)} {chance.choice(WORDS)}",
            str(chance.randint(1, 500)),
            f"{chance.uniform(0, 9999):.2f}",
            chance.choice(["", "NA", f"{chance.random():.4f}", f"{chance.random():.3f}"]),
            f'"{note}, ""{chance.choice(WORDS)}"""' if chance.random() < 0.25 else note,
        ]
    )


def measurement_row(chance: random.Random) -> str:
    return ",".join(repr(chance.gauss(0, 100)) for _ in range(7))


def quoted_row(chance: random.Random) -> str:
    return ",".join(f'"{" ".join(chance.choices(WORDS, k=chance.randint(1, 12)))}"' for _ in range(7))


SHAPES = {"mixed": order_row, "doubles": measurement_row, "quoted": quoted_row}


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mib: float


def write_csv(path: Path, size: int, make_row: Callable[[random.Random], str]) -> int:
    chance = random.Random(1)
    rows = [make_row(chance).encode() for _ in range(DISTINCT_ROWS)]
    count = 0
    with path.open("wb") as file:
        file.write(b"id,a,b,c,d,e,f,g\n")
        while file.tell() < size:
            file.write(b"".join(b"%d,%b\n" % (count + i, row) for i, row in enumerate(rows)))
            count += len(rows)
        os.fsync(file.fileno())
    return count


def time_import(program: str, arguments: list[str], rows: int, parent: Path) -> Run:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        environment = {**os.environ, "SQLSHIELD_HOME": f"{folder}/home"}
        start = time.monotonic()
        process = subprocess.Popen(
            [program, *arguments], cwd=folder, env=environment, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        counted = subprocess.check_output(
            [program, "a.db", "SELECT count(*) FROM t"], cwd=folder, env=environment
        )
    if status != 0 or int(counted) != rows:
        sys.exit(f"{program} did not import all {rows} rows")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def describe(name: str, runs: list[Run]) -> str:
    seconds, processor_seconds, peak = (statistics.median(column) for column in zip(*runs, strict=True))
    return f"  {name:10}{seconds:7.1f} s{processor_seconds:7.1f} s of processor{peak:7.0f} MiB at most"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=1024, help="the size of the file")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--shape", choices=SHAPES, action="append")
    parser.add_argument("--sqlshield", default="bin/sqlshield", type=os.path.abspath)
    parser.add_argument("--sqlite3", default="build/software/sqlite3", type=os.path.abspath)
    options = parser.parse_args()

    print(subprocess.check_output([options.sqlshield, "--version"], text=True), end="")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as scratch:
        csv = Path(scratch, "t.csv").resolve()
        for shape in options.shape or SHAPES:
            # A child's peak memory starts at its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as writer:
                rows = writer.submit(write_csv, csv, options.mib * MIB, SHAPES[shape]).result()
            theirs, ours = [], []
            for _ in range(options.repeat):
                commands = [EQUAL_CACHE, ".import --csv ../t.csv t"]
                theirs.append(time_import(options.sqlite3, ["a.db", *commands], rows, csv.parent))
                ours.append(time_import(options.sqlshield, ["import", "a.db", str(csv)], rows, csv.parent))
            ratio = statistics.median(a.seconds / b.seconds for a, b in zip(ours, theirs, strict=True))
            print(f"{shape}: {csv.stat().st_size // MIB} MiB, {rows} rows; {ratio:.2f} times sqlite3's time")
            print(describe("sqlite3", theirs), describe("sqlshield", ours), sep="\n", flush=True)


if __name__ == "__main__":
    main()
