"""Starts and stops `sqlshield serve`, and other commands that listen."""

import os
import re
import signal
import subprocess
import tempfile
import time
import uuid

from support import BINARY

PATIENCE = 120


def shm_url():
    """A name that no other test uses."""
    return f"shm://test-{uuid.uuid4().hex[:16]}"


def wait_until(condition):
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Daemon:
    """Ready once made. As a context it is stopped at the end, and must then exit with status 0.

    `listen` is a URL or a list of them; with an empty list, a configuration file must name `url_count`.
    """

    def __init__(self, args, listen, url_count=1, binary=BINARY, env=None):
        urls = [listen] if isinstance(listen, str) else listen
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [binary, *map(str, args), *(f"--listen={url}" for url in urls)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            env={**os.environ, **(env or {})},
            text=True,
        )
        lines = [self.process.stdout.readline() for _ in range(len(urls) or url_count)]
        if not all(line.startswith("listening on ") for line in lines):
            self.kill()
            raise AssertionError(f"the server did not start: {lines} {self.log()}")
        self.urls = [line.split()[-1] for line in lines]
        self.url = self.urls[0]
        self.fingerprint = re.search(r"The \w+'s key is (\S+)", self.log())[1]

    def log(self):
        """Its standard error so far."""
        return os.pread(self.errors.fileno(), 1 << 20, 0).decode(errors="replace")

    def stop(self, how=signal.SIGTERM):
        """Its exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def kill(self):
        self.stop(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        was_running = self.process.returncode is None
        status = self.stop()
        if failure:
            print(self.log())
        assert failure or not was_running or status == 0, f"status {status}: {self.log()}"


class Server(Daemon):
    def __init__(self, database, *flags, listen="tcp://127.0.0.1:0", **options):
        super().__init__(["serve", database, *flags], listen, **options)
