"""Drives the TUI in a tmux server of its own, and reads its screen."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from support import BINARY

PATIENCE = 120
ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n"
# The shell outlives the TUI, and then tells how the terminal was left.
WRAPPER = (
    'stty -g >before; sh -c \'echo $$ >pid; exec "$@"\' sh "$@"; status=$?; stty -g >after; '
    'echo "ended with $status."; exec cat'
)


class Screen:
    def __init__(self, *args, size=(80, 24), env=None):
        self.folder = tempfile.mkdtemp()
        settings = {"TERM": "tmux-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **(env or {})}
        command = ["env", *(f"{name}={value}" for name, value in settings.items()), BINARY, "tui", *args]
        wrapped = shlex.join(["sh", "-c", WRAPPER, "sh", *map(str, command)])
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], wrapped)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure and "ended with" not in self.text():
                self.quit()
        finally:
            self.tmux("kill-server")
            shutil.rmtree(self.folder)

    def tmux(self, *args, stdin=None):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self.folder}/socket", *map(str, args)]
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"}
        done = subprocess.run(
            command, input=stdin, capture_output=True, check=True, env=environment, text=True
        )
        return done.stdout

    def text(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def wait(self, condition):
        """The first screen that meets it. That may be half drawn, so it is read again once it is whole."""
        deadline = time.monotonic() + PATIENCE
        while not condition(text := self.text()):
            assert time.monotonic() < deadline, f"the screen stayed so:\n{text}"
            time.sleep(0.03)
        while self.may_be_drawing() and time.monotonic() < deadline:
            time.sleep(0.002)
        whole = self.text()
        return whole if condition(whole) else text

    def may_be_drawing(self):
        """The main thread draws, and sleeps between two frames."""
        try:
            return self.state() in "RD"
        except (OSError, ValueError):  # it has ended, or has yet to start
            return False

    def see(self, *texts):
        return self.wait(lambda screen: all(text in screen for text in texts))

    def match(self, pattern):
        return re.search(pattern, self.wait(lambda screen: re.search(pattern, screen)))

    def lose(self, text):
        return self.wait(lambda screen: text not in screen)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))

    def paste(self, text):
        self.tmux("load-buffer", "-", stdin=text)
        self.tmux("paste-buffer", "-p")

    def run(self, sql):
        self.paste(sql)
        self.press("C-r")

    def click(self, text, button=0):
        """On the first place that shows it. Button 65 turns the wheel down."""
        lines = self.see(text).splitlines()
        row = next(number for number, line in enumerate(lines) if text in line)
        x, y = lines[row].index(text) + 1, row + 1
        if self.tmux("display", "-p", "#{mouse_sgr_flag}").strip() == "1":
            self.type(f"\x1b[<{button};{x};{y}M" + ("" if button else f"\x1b[<0;{x};{y}m"))
        else:
            for event in [button] if button else [0, 3]:
                self.type(f"\x1b[M{chr(32 + event)}{chr(32 + x)}{chr(32 + y)}")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def pid(self):
        return int(Path("pid").read_text())

    def state(self):
        return Path(f"/proc/{self.pid()}/stat").read_text().split()[2]

    def status(self):
        """Once it has ended, and has left the terminal as it found it."""
        status = int(self.match(r"ended with (\d+)\.")[1])
        modes = self.tmux(
            "display", "-p", "#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}"
        )
        assert modes.strip() == "0001" and Path("before").read_text() == Path("after").read_text()
        return status

    def quit(self, status=0):
        self.press("C-q")
        if "y Yes" in self.wait(lambda screen: "ended with" in screen or "y Yes" in screen):
            self.press("y")
        assert self.status() == status, self.text()


def opened(*args, **options):
    screen = Screen(*args, **options)
    screen.see("encrypted")
    return screen
