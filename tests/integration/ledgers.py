"""The keeper's ledger, through tests/ledger/driver.c, and a load that checks its promises."""

import itertools
import os
import random
import struct
import subprocess
import threading
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256

import pytest
from serving import PATIENCE, wait_until
from support import BUILD

INVALID, CONFLICT, UNKNOWN, CANCELLED, DAMAGED = 2, 4, 5, 6, 7
DIED = -1
RECORD_MAX = 3840


class Failure(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def fails(status, words, call, *args, **options):
    with pytest.raises(Failure) as caught:
        call(*args, **options)
    assert words in str(caught.value)
    assert caught.value.status == status


class Ledger:
    """A process with one open ledger. Calls from several threads run in as many threads of that process."""

    def __init__(self, urls=(), env=None, **settings):
        words = [f"url={url}" for url in urls] + [f"{k}={v}" for k, v in settings.items() if v is not None]
        self.process = subprocess.Popen(
            [BUILD / "tests/ledger/driver", *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            text=True,
        )
        opening = Future()
        self.waiting, self.tags, self.lock = {"0": opening}, itertools.count(1), threading.Lock()
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()
        if opening.exception(PATIENCE):
            self.__exit__()
            raise opening.exception()

    def listen(self):
        for line in self.process.stdout:
            tag, status, *results = line.rstrip("\n").split("\t")
            if status == "0":
                self.waiting.pop(tag).set_result(results)
            else:
                self.waiting.pop(tag).set_exception(Failure(int(status), results[0]))
        for future in list(self.waiting.values()):
            future.set_exception(Failure(DIED, "the process died"))

    def call(self, *words):
        future = Future()
        with self.lock:
            tag = str(next(self.tags))
            self.waiting[tag] = future
            print(tag, *words, sep="\t", file=self.process.stdin, flush=True)
        return future.result(PATIENCE)

    def read(self, name):
        revision, contents = self.call("read", name)
        return int(revision), bytes.fromhex(contents)

    def swap(self, name, expected, contents):
        return int(self.call("swap", name, expected, contents.hex())[0])

    def list(self, prefix="", limit=1 << 32):
        return self.call("list", prefix, limit)

    def syncs(self):
        return int(self.call("syncs")[0])

    def at_sync(self, fault):
        self.call("at-sync", fault)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.stdin.close()
            self.listener.join(PATIENCE)
            if self.listener.is_alive():
                self.process.kill()
        assert self.process.returncode == 0 or self.waiting


def settings_for(cluster):
    """A ledger that no other test uses."""
    files = {"ca": cluster.ca, "cert": cluster.cert, "key": cluster.key}
    return {"urls": cluster.urls, "prefix": f"/{uuid.uuid4().hex}/", **files}


def entry(name, stamp, contents, version=1):
    """A stored record as docs/etcd.md specifies it, made with none of the product's code."""
    fields = b"sqlshield ledger" + struct.pack("<II", version, len(name)) + name.encode() + b"\0"
    fields += struct.pack("<QI", stamp, len(contents)) + contents + b"\0"
    return fields + sha256(fields).digest()


class Load:
    """Writers race to count up a few records, each of which holds its count and its writer's token.

    At the end of the context, every count has been won once at most, no swap that lost was ever seen, and
    nothing that was acknowledged has gone.
    """

    def __init__(self, ledgers, writers=6, records=3, seed=1):
        self.names = [f"counter/{number}" for number in range(records)]
        self.ledger, self.stopping = ledgers[0], False
        self.won, self.lost, self.unknown, self.seen = [], [], [], set()
        self.highest = dict.fromkeys(self.names, 0)
        self.pool = ThreadPoolExecutor(writers)
        self.writers = [
            self.pool.submit(self.write, ledgers[number % len(ledgers)], random.Random(seed * 100 + number))
            for number in range(writers)
        ]

    def look(self, ledger, name):
        floor = self.highest[name]
        revision, contents = ledger.read(name)
        count, token = map(int, contents.split()) if revision else (0, 0)
        assert count >= floor, "a read missed a swap that was done"
        if revision:
            self.seen.add((name, count, token))
        return revision, count

    def write(self, ledger, chance):
        while not self.stopping:
            name, token, attempt = chance.choice(self.names), chance.getrandbits(63), None
            try:
                revision, count = self.look(ledger, name)
                attempt = (name, count + 1, token)
                assert ledger.swap(name, revision, f"{count + 1} {token}".encode()) > revision
                self.highest[name] = max(self.highest[name], count + 1)
                self.won.append(attempt)
            except Failure as failure:
                {CONFLICT: self.lost, UNKNOWN: self.unknown}[failure.status].append(attempt)

    def advance(self, swaps):
        """Waits for that many more to be done."""
        goal = len(self.won) + swaps
        wait_until(lambda: len(self.won) >= goal or any(writer.done() for writer in self.writers))

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.stopping = True
        self.pool.shutdown()
        for writer in self.writers:
            writer.result()
        if failure:
            return
        finals = {name: self.look(self.ledger, name)[1] for name in self.names}
        effective = self.seen | set(self.won)
        assert effective <= set(self.won) | set(self.unknown)
        assert sorted((name, count) for name, count, _ in effective) == [
            (name, count) for name in self.names for count in range(1, finals[name] + 1)
        ]
