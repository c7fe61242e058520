"""What the tests of database files share."""

import json
import os
import select
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support import BINARY, ok, run

ERROR, USAGE, VIOLATION, REFUSED = 1, 2, 3, 4
PATIENCE = 60
ONE_ROW = "CREATE TABLE t(x); INSERT INTO t VALUES (1);"
HEADER_BYTES = 8192


def home():
    return Path(os.environ["SQLSHIELD_HOME"])


def other_home(name="other-home"):
    """The environment of another machine."""
    return {"SQLSHIELD_HOME": str(Path(name).resolve())}


def key_files():
    return sorted((home() / "keys").glob("*"))


def files_here():
    return sorted(path.name for path in Path().iterdir() if not path.name.endswith("home"))


def fails(status, *args, **options):
    """Standard error of a command that must end with `status` and print no result."""
    done = run(*args, **options)
    assert (done.returncode, done.stdout) == (status, b""), done.stderr
    return done.stderr.decode()


def remarks(*args, **options):
    """Standard error of a command that must succeed."""
    done = run(*args, **options)
    assert done.returncode == 0, done.stderr
    return done.stderr.decode()


def events(database, *flags, **options):
    return [json.loads(line) for line in ok("log", database, "--json", *flags, **options).splitlines()]


def event_kinds(database, **options):
    return [entry["kind"] for entry in events(database, **options)]


def format_of(database):
    return int.from_bytes(Path(database).read_bytes()[16:20], "little")


def flip_bit(path, offset):
    with open(path, "r+b") as file:
        byte = os.pread(file.fileno(), 1, offset)[0]
        os.pwrite(file.fileno(), bytes([byte ^ 1]), offset)


class Running:
    """A process whose two output streams are read as one."""

    def __init__(self, process):
        self.process, self.unread = process, b""

    def read_until(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], self.unread
            more = self.process.stdout.read(65536)
            assert more, self.unread
            self.unread += more
        before, self.unread = self.unread.split(text.encode(), 1)
        return before.decode()

    def send(self, lines):
        self.process.stdin.write(f"{lines}\n".encode())

    def ask(self, lines):
        """What a shell prints for them."""
        self.send(f"{lines}\n.print ~")
        return self.read_until("~\n")

    def finish(self, lines=""):
        """The exit status, and all that was still to be read."""
        rest = self.process.communicate(f"{lines}\n".encode(), PATIENCE)[0]
        return self.process.returncode, (self.unread + rest).decode()

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def started(*args):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([BINARY, *args], bufsize=0, **pipes) as process:
        try:
            yield Running(process)
        finally:
            process.kill()


@contextmanager
def shell(*args):
    """A shell on pipes that has opened its database."""
    with started(*args) as running:
        running.ask("")
        yield running
