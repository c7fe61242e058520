"""The TUI as a program on a terminal: its frame, its looks, and how it ends."""

import os
import re
import signal
from pathlib import Path

import pytest
from databases import ERROR, ONE_ROW, USAGE, fails
from screen import ENDLESS, Screen, opened
from support import ok
from terminal import terminal

VIEWS = {"1": "Schema", "2": "Hit rate", "3": "Violation log", "4": "with no server", "5": "Suite"}


def test_without_a_terminal_it_says_so():
    assert "needs a terminal" in fails(USAGE, "tui", "a.db")
    assert not Path("a.db").exists()
    with terminal("tui", term="dumb") as screen:
        screen.read_until("TERM names no terminal")


def test_what_cannot_be_opened_is_an_error_as_in_the_shell():
    with Screen("no/such/a.db") as screen:
        assert screen.status() == ERROR
    with Screen("--vme-mode", "cfi") as screen:
        assert screen.status() == USAGE


def test_every_view_has_the_header_the_footer_and_its_help():
    ok("ward.db", ONE_ROW)
    with opened("ward.db", "--readonly") as screen:
        for key, landmark in VIEWS.items():
            screen.press(key)
            lines = screen.see(landmark).splitlines()
            assert lines[1] == " ward.db · CFI encrypted · anchor and key in home · read-only"
            assert "back end: protects sealed pages, but root can read" in lines[2]
            assert lines[23].endswith("? help  ^Q quit")
            screen.press("?")
            screen.see("Keys", "F1-F5")
            screen.press("q")
            screen.lose("F1-F5")


def test_it_follows_a_resize():
    with opened() as screen:
        screen.run("SELECT value FROM generate_series(1001, 1100)")
        assert "1030" not in screen.see("1012")
        screen.resize(150, 50)
        screen.wait(lambda text: "1030" in text and max(map(len, text.splitlines())) == 150)
        assert screen.text().splitlines()[49].endswith("^Q quit")
        screen.resize(30, 6)
        screen.see("too small")
        screen.resize(80, 24)
        screen.wait(lambda text: "1012" in text and text.splitlines()[23].endswith("^Q quit"))


@pytest.mark.parametrize("term", ["tmux-256color", "xterm-256color"])
def test_the_mouse_chooses_views_tables_cells_and_keys(term):
    ok(
        "a.db",
        "CREATE TABLE wide(a, b); INSERT INTO wide SELECT value, 'cell ' || value FROM generate_series(1, 99)",
    )
    with opened("a.db", env={"TERM": term}) as screen:
        screen.click("wide")
        screen.click("cell 7")
        screen.see("7 of 99")
        screen.click("cell 7", button=65)
        screen.see("10 of 99")
        screen.click("cell 10")
        screen.see("b: text, 7 bytes")
        screen.click("Schema")
        screen.lose("7 bytes")
        screen.click("Memory")
        screen.click("w warm size")
        screen.see("Its new size")
        screen.press("C-c")


def colours(screen):
    return set(re.findall(r"\x1b\[([34](?:[0-7]|8;5;\d+))m", screen.text("-e")))


def test_colours_follow_the_terminal_and_no_color():
    with opened() as screen:
        assert any(colour.startswith("38;5;") for colour in colours(screen))
    with opened(env={"TERM": "screen"}) as screen:
        assert colours(screen) and all(len(colour) == 2 for colour in colours(screen))
    with opened(env={"NO_COLOR": "1"}) as screen:
        assert not colours(screen) and "\x1b[7m" in screen.text("-e")


def test_an_ascii_locale_gets_only_ascii():
    ok("a.db", "CREATE TABLE é AS SELECT '漢é' AS a, value AS b FROM generate_series(1, 9)")
    with opened("a.db", env={"LC_ALL": "C"}) as screen:
        screen.press("BTab", "Enter")
        assert screen.see("1 ???  1").isascii()
        for keys, landmark in [
            (["c"], "==="),
            (["c"], "***"),
            *(([key], VIEWS[key]) for key in "2345"),
            (["?"], "Keys"),
        ]:
            screen.press(*keys)
            assert screen.see(landmark).isascii()
        screen.press("q")


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGABRT]
)
def test_a_signal_leaves_the_terminal_and_the_database_sound(number):
    with opened("a.db") as screen:
        screen.run(f"{ONE_ROW} BEGIN; DELETE FROM t; {ENDLESS}")
        screen.see("running")
        screen.press("F2")
        screen.match(r"[1-9] dirty")
        os.kill(screen.pid(), number)
        assert screen.status() == 128 + number
    assert ok("a.db", "SELECT x FROM t") == "1\n"


def test_it_gives_the_terminal_back_while_suspended():
    with opened() as screen:
        screen.press("C-z")
        screen.wait(lambda _: screen.state() == "T")
        screen.lose("Schema")
        os.kill(screen.pid(), signal.SIGCONT)
        screen.see("Schema")
        screen.run("SELECT 6 * 7")
        screen.see("42")


def test_quitting_asks_before_anything_is_lost():
    with opened() as screen:
        screen.run(ONE_ROW)
        screen.see("▸ t")
        screen.press("q")
        screen.see("its tables will be gone")
        screen.press("Enter")
        screen.lose("will be gone")
        screen.run("BEGIN")
        screen.see("in a transaction")
        screen.press("F10")
        screen.see("A transaction is open")
        screen.press("y")
        assert screen.status() == 0


def test_a_passphrase_is_asked_for_before_the_screen_is_taken():
    Path("secret").write_text("open sesame\n")
    ok("--passphrase-file", "secret", "a.db", ONE_ROW)
    with Screen("a.db", "--passphrase") as screen:
        screen.see("assphrase")
        screen.type("open sesame\r")
        screen.see("▸ t", "· anchor in home")
