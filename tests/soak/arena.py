"""A database, its model, and the client processes that use it and may be killed at any moment."""

import json
import os
import re
import select
import signal
import subprocess
import tempfile
import threading
from collections import Counter
from contextlib import contextmanager, suppress

from model import Model
from serving import PATIENCE, Server, shm_url
from support import BINARY, ok
from workload import SCHEMA

CONTENTION = re.compile(r"database is locked|database is in use|holds pages of the warm store")
END = b"~\n"


class Interrupted(Exception):
    """A client was killed, lost its server, or gave way to another."""


class Client:
    def __init__(self, arena, args, errors):
        self.arena, self.args, self.errors, self.is_doomed = arena, args, errors, False
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        self.process = subprocess.Popen([BINARY, *args], env={**os.environ, **arena.env}, **pipes)

    def kill(self):
        self.is_doomed = True
        self.process.kill()

    def ask(self, *statements):
        """What a shell prints for them."""
        answer, output = bytearray(), self.process.stdout.fileno()
        with suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), f"{';'.join(statements)};\n.print ~\n".encode())
        while not answer.endswith(END):
            assert select.select([output], [], [], PATIENCE)[0], f"{self.args} hangs at {statements}"
            if not (more := os.read(output, 1 << 20)):
                self.finish()
                raise AssertionError(f"{self.args} ended with status 0 at {statements}")
            answer += more
        return answer[: -len(END)].decode()

    def finish(self, stdin=b""):
        """Its output, if it succeeds."""
        output = self.process.communicate(stdin, PATIENCE)[0]
        status, said = self.process.returncode, os.pread(self.errors.fileno(), 4096, 0).decode()
        if status == 0:
            return output
        if status == -signal.SIGKILL and self.is_doomed:
            raise Interrupted("clients killed")
        if status == 1 and self.arena.is_crashing and self.arena.server:
            raise Interrupted("clients cut off")
        if status == 1 and (cause := CONTENTION.search(said)):
            raise Interrupted(f"gave way: {cause[0]}")
        raise AssertionError(f"{self.args} ended with status {status}: {said}")


class Arena:
    def __init__(self, folder, modes):
        (folder / "tmp").mkdir(parents=True)
        self.folder, self.database, self.modes = folder, folder / "a.db", modes
        self.env = {"SQLSHIELD_HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")}
        self.model, self.counts, self.clients, self.server = Model(), Counter(), set(), None
        self.is_over, self.is_crashing = threading.Event(), False
        self.values = {}  # by key, what the key-value store may hold; None stands for nothing
        self.ok(f"--vme-mode={modes[-1]}", self.database, *SCHEMA)

    def ok(self, *args):
        """A command that nothing kills."""
        return ok(*args, env=self.env)

    def serve(self):
        self.server = Server(self.database, listen=["tcp://127.0.0.1:0", shm_url()], env=self.env)
        self.values.clear()

    def target(self, chance):
        """While the file is served, its name leads to the server too."""
        return chance.choice([self.database, *(self.server.urls if self.server else [])])

    @contextmanager
    def client(self, *args):
        with tempfile.TemporaryFile() as errors:
            client = Client(self, [*map(str, args)], errors)
            self.clients.add(client)
            try:
                yield client
            finally:
                self.clients.remove(client)
                client.kill()
                with suppress(BrokenPipeError), client.process:
                    pass

    def run(self, *args, stdin=b""):
        with self.client(*args) as client:
            return client.finish(stdin)

    @contextmanager
    def shell(self, target):
        with self.client("-bail", target) as client:
            yield client
            client.finish()

    def crash(self):
        """Kills the server, or without one every process that has the file open."""
        self.is_crashing = True
        self.is_over.set()
        if self.server:
            assert self.server.process.poll() is None, f"the server has ended: {self.server.log()}"
            self.server.kill()
        else:
            for client in list(self.clients):
                client.kill()
        self.counts["servers killed" if self.server else "kills of all who had the file open"] += 1

    def require_calm(self):
        logged = [json.loads(line) for line in self.ok("log", self.database, "--json").splitlines()]
        assert not logged, f"a false alarm: {logged}"
