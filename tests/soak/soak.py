"""Two databases under mixed load for SOAK_SECONDS, each held to a model in plain SQLite.

The steady one's server lives throughout, so that growth shows. The stormy one is served and used directly by
turns, and each of its rounds ends in a crash. Clients of both are killed all the time. SEED repeats every
choice, but not the scheduler's.
"""

import itertools
import os
import random
import shutil
import tempfile
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

import growth
from arena import Arena, Interrupted
from serving import wait_until
from support import MODES
from workers import WORKERS, read_everything

STEADY_ROUND_SECONDS, STORMY_ROUND_SECONDS = 10, 5


def repeat(worker, arena, chance):
    while not arena.is_over.is_set():
        try:
            worker(arena, chance)
        except Interrupted as reason:
            arena.counts[str(reason)] += 1


def play_round(arena, chance, seconds, end):
    """However slow the machine, it lasts until something was committed."""
    arena.is_over.clear()
    arena.is_crashing, commits = False, arena.counts["commits"]
    with ThreadPoolExecutor(len(WORKERS)) as pool:
        tasks = [pool.submit(repeat, worker, arena, random.Random(chance.random())) for worker in WORKERS]
        try:
            wait(tasks, seconds, FIRST_EXCEPTION)
            wait_until(lambda: arena.counts["commits"] > commits or any(task.done() for task in tasks))
        finally:
            end()
    for task in tasks:
        task.result()
    arena.is_crashing = False


def audit(arena):
    with arena.model.reading() as reading:
        read_everything(arena, reading, arena.database)
    arena.require_calm()


def steady_rounds(arena, chance, longest):
    arena.serve()
    while True:
        play_round(arena, chance, min(STEADY_ROUND_SECONDS, longest), arena.is_over.set)
        audit(arena)
        yield


def stormy_rounds(arena, chance, longest):
    """The next round's processes recover from the crash, or else the audit's does."""
    for is_served in itertools.cycle([True, False]):
        if is_served:
            arena.serve()
        play_round(arena, chance, min(STORMY_ROUND_SECONDS, longest) * chance.uniform(0.2, 1), arena.crash)
        arena.server = None
        if chance.random() < 0.5:
            audit(arena)
        yield


def play(arena, rounds, is_time_up):
    """What it took up after each round."""
    samples = []
    try:
        while len(samples) < 2 or not is_time_up():
            next(rounds)
            samples.append(growth.measure(arena))
    finally:
        status = arena.server.stop() if arena.server else 0
    assert status == 0, f"the server ended with status {status}: {arena.server.log()}"
    arena.ok("verify", arena.database)
    audit(arena)
    return samples


def report(arena, samples):
    """The names of what has grown."""
    print(f"{arena.folder.name}: {len(samples)} rounds, {arena.model.compared} answers compared")
    for name, count in sorted(arena.counts.items()):
        print(f"  {count:9} {name}")
    if len(samples) < growth.ROUNDS_NEEDED:
        print(f"  Growth is not judged in fewer than {growth.ROUNDS_NEEDED} rounds.")
        return []
    for name in samples[0]:
        print(f"  {name}, by quarter: {', '.join(map(str, growth.by_quarter(samples, name)))}")
    return [f"{name} ({arena.folder.name})" for name in growth.grown(samples)]


def main():
    seconds = float(os.environ.get("SOAK_SECONDS") or 1200)
    seed = int(os.environ.get("SEED") or random.randrange(10**9))
    folder = Path(tempfile.mkdtemp(prefix="sqlshield-soak-"))
    print(f"SEED={seed} SOAK_SECONDS={seconds:g}; a failure leaves its files in {folder}", flush=True)
    encrypting, authenticating = MODES[1::2], MODES[::2]
    arenas = {
        Arena(folder / "steady", encrypting): steady_rounds,
        Arena(folder / "stormy", authenticating if seed % 2 else encrypting): stormy_rounds,
    }
    deadline, tasks = time.monotonic() + seconds, []

    def is_time_up():
        return time.monotonic() > deadline or any(task.done() for task in tasks)

    with ThreadPoolExecutor(len(arenas)) as pool:
        for arena, rounds in arenas.items():
            chance = random.Random(f"{seed} {arena.folder.name}")
            tasks.append(pool.submit(play, arena, rounds(arena, chance, seconds / 2), is_time_up))
        try:
            wait(tasks)
        finally:
            deadline = 0
    grown = [name for arena, task in zip(arenas, tasks, strict=True) for name in report(arena, task.result())]
    assert not grown, f"growth in {', '.join(grown)}"
    shutil.rmtree(folder)
    print("ok")


if __name__ == "__main__":
    main()
