"""What an arena takes up between two rounds, when no client is left, and whether that grows."""

import os
import re
from pathlib import Path
from statistics import median

from serving import wait_until

KIB, MIB = 1 << 10, 1 << 20
# How far a median may rise. Free space and the allocator's make some wander; a leak takes them further.
SLACK = {
    "file bytes": 2 * MIB,
    "descriptors": 0,
    "threads": 0,
    "mappings": 8,
    "resident bytes": 4 * MIB,
    "trusted heap bytes": 16 * KIB,
    "cold bytes": MIB,
}
ROUNDS_NEEDED = 20


def measure(arena):
    figures = {"file bytes": arena.database.stat().st_size}
    if not arena.server:
        return figures
    process = Path(f"/proc/{arena.server.process.pid}")
    with arena.shell(arena.server.url) as shell:
        wait_until(lambda: shell.ask("SELECT count(*) FROM sqlshield_sessions") == "1\n")
        shell.ask(f"PRAGMA vme_mode = '{arena.modes[-1]}'", "PRAGMA vme_warm_size = '1MiB'")
        stats = dict(line.split("|") for line in shell.ask("SELECT * FROM sqlshield_stats").splitlines())
        if os.geteuid() == 0:  # the process is not dumpable, so only root may look
            figures["descriptors"] = len(list((process / "fd").iterdir()))
            figures["mappings"] = len((process / "maps").read_text().splitlines())
        return figures | {
            "threads": len(list((process / "task").iterdir())),
            "resident bytes": KIB * int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]),
            "trusted heap bytes": int(stats["heap_bytes"]),
            "cold bytes": int(stats["cold_bytes"]),
        }


def by_quarter(samples, name):
    """The median in each quarter of the run."""
    count = len(samples)
    quarters = [samples[count * i // 4 : count * (i + 1) // 4] for i in range(4)]
    return [int(median(sample[name] for sample in quarter)) for quarter in quarters]


def grown(samples):
    """The first quarter is for warming up."""
    medians = {name: by_quarter(samples, name) for name in samples[0]}
    return [name for name, (_, early, _, late) in medians.items() if late > early + SLACK[name]]
