"""Runs the binary on a real pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

from support import BINARY

PROMPT = "sqlshield> "
CTRL_C, CTRL_D = "\x03", "\x04"
PATIENCE = 60


class Terminal:
    def __init__(self, fd, process):
        self.fd, self.process, self.unread = fd, process, b""

    def type(self, keys):
        os.write(self.fd, keys.encode())

    def read_until(self, text):
        """What was shown before `text`."""
        while text.encode() not in self.unread:
            assert select.select([self.fd], [], [], PATIENCE)[0], self.unread
            self.unread += os.read(self.fd, 65536)
        before, self.unread = self.unread.split(text.encode(), 1)
        return before.decode().replace("\r\n", "\n")

    def enter(self, line, prompt=PROMPT):
        """What a line prints, without its echo and the editor's drawing of the next prompt."""
        self.type(line + "\r")
        self.read_until("\r\n")
        return self.read_until(prompt).rpartition("\n")[0]

    def interrupt(self):
        """A Ctrl-C that comes just before a statement starts does not reach it, so press until one does."""
        while b"interrupted" not in self.unread:
            if select.select([self.fd], [], [], 0.5)[0]:
                self.unread += os.read(self.fd, 65536)
            else:
                self.type(CTRL_C)

    def leave(self):
        self.type(CTRL_D)
        return self.process.wait(PATIENCE)


@contextmanager
def terminal(*args, term="xterm", no_color="1", program=BINARY, locale="C"):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (24, 500))
    process = subprocess.Popen(
        ["setsid", "--ctty", program, *args],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": term, "NO_COLOR": no_color, "LC_ALL": locale, "HOME": str(Path.cwd())},
    )
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
