"""The interactive shell on a real pseudo-terminal, and Ctrl-C with and without one."""

import re
import select
import signal
import subprocess
from pathlib import Path

import pytest
from support import BINARY
from terminal import CTRL_C, PATIENCE, PROMPT, terminal

CONTINUATION = "   ...> "
UP = "\x1b[A"
COUNTER = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) "


@pytest.fixture
def shell():
    with terminal() as opened:
        opened.read_until(PROMPT)
        yield opened


@pytest.mark.parametrize(
    ("args", "claim"),
    [
        ((), "CFI: cold pages are encrypted"),
        (("--vme-mode", "--i"), "--i: cold pages are authenticated but NOT encrypted"),
        (("-cmd", "PRAGMA vme_mode = 'C-i'"), "C-i: cold pages are authenticated but NOT encrypted"),
    ],
)
def test_the_banner_says_what_is_in_force(args, claim):
    with terminal(*args) as opened:
        banner = opened.read_until(PROMPT)
        assert claim in banner and "back end" in banner and "in memory" in banner
        assert opened.leave() == 0


def test_a_statement_spans_lines_and_wide_characters_align(shell):
    assert shell.enter("SELECT '日本語' AS a,", CONTINUATION) == ""
    assert shell.enter("'e' || char(769) AS b UNION ALL SELECT 'x', 'yz';").splitlines() == [
        "┌────────┬────┐",
        "│   a    │ b  │",
        "├────────┼────┤",
        "│ 日本語 │ e\u0301  │",
        "│ x      │ yz │",
        "└────────┴────┘",
    ]


@pytest.mark.parametrize(
    ("mode", "shown"),
    [
        ("box", r"│ \x1b[2J\x0d\xc2\x9b\xff │"),
        ("list", r"\x1b[2J\x0d\xc2\x9b\xff"),
        ("csv", r'"\x1b[2J\x0d\xc2\x9b\xff"'),
        ("excel", r'"\x1b[2J\x0d\xc2\x9b\xff"'),
        ("tcl", r'"\033[2J\r\xc2\x9b\377"'),
        ("insert", r"replace('\x1b[2J\r\xc2\x9b\xff',"),
        *(
            (mode, r"\x1b[2J\x0d\xc2\x9b\xff")
            for mode in ("ascii", "column", "html", "line", "markdown", "qbox", "quote", "table", "tabs")
        ),
        ("json", r'"\u001b[2J\r\u009b\u00ff"'),
    ],
)
def test_control_characters_in_data_are_escaped(shell, mode, shown):
    shell.enter(f".mode {mode}")
    assert shown in shell.enter("SELECT CAST(x'1b5b324a0dc29bff' AS TEXT) AS v;")


@pytest.mark.parametrize(
    ("mode", "lines"),
    [
        ("column", ["名  b", "--  -", "日  1", "x   2"]),
        ("markdown", ["| 名 | b |", "|----|---|", "| 日 | 1 |", "| x  | 2 |"]),
        ("table", ["+----+---+", "| 名 | b |", "+----+---+", "| 日 | 1 |", "| x  | 2 |", "+----+---+"]),
        ("line", ["   名 = 日", "    b = 1", "", "   名 = x", "    b = 2"]),
    ],
)
def test_wide_characters_align_in_every_mode(shell, mode, lines):
    shell.enter(f".mode {mode}")
    assert shell.enter("SELECT '日' AS 名, 1 AS b UNION ALL SELECT 'x', 2;").splitlines() == lines


def test_a_wide_character_is_never_split_by_a_wrap(shell):
    shell.enter(".mode markdown --wrap 5")
    assert shell.enter("SELECT '日本語x' AS a;").splitlines()[2:] == ["| 日本 |", "| 語x  |"]


def test_escapes_follow_the_output_between_terminal_and_file(shell):
    shell.enter(".mode list")
    shell.enter(".once raw")
    assert shell.enter("SELECT char(27);") == ""
    assert shell.enter("SELECT char(27);") == r"\x1b"
    shell.enter(".output /dev/tty")
    assert shell.enter("SELECT char(27);") == r"\x1b"
    assert Path("raw").read_bytes() == b"\x1b\n"


def test_a_file_gets_a_box_only_if_that_was_chosen(shell):
    for line in (".once default", "SELECT 1, 2;"):
        shell.enter(line)
    assert "│ 3 │" in shell.enter("SELECT 3;")
    for line in (".mode box", ".once chosen", "SELECT 1;"):
        shell.enter(line)
    assert Path("default").read_text() == "1|2\n"
    assert Path("chosen").read_text() == "┌───┐\n│ 1 │\n├───┤\n│ 1 │\n└───┘\n"


def test_colour_marks_headers_nulls_and_errors_but_reaches_no_file():
    with terminal("-nullvalue", "nil", "-markdown", no_color="") as opened:
        assert opened.read_until(PROMPT).endswith("\x1b[1m")
        assert opened.enter("SELECT NULL AS a, 'nil' AS b;").splitlines() == [
            "|  \x1b[1ma\x1b[0m  |  \x1b[1mb\x1b[0m  |",
            "|-----|-----|",
            "| \x1b[2mnil\x1b[0m | nil |",
        ]
        assert opened.enter("DROP TABLE t;") == "\x1b[31mParse error: no such table: t\x1b[0m"
        opened.enter(".once file")
        opened.enter("SELECT NULL AS a;")
        assert Path("file").read_text() == "|  a  |\n|-----|\n| nil |\n"


@pytest.mark.parametrize("settings", [{"no_color": "1"}, {"no_color": "", "term": "dumb"}])
def test_colour_can_be_refused(settings):
    with terminal(**settings) as opened:
        opened.type("SELECT NULL AS a; DROP TABLE t;\r")
        assert not re.search(r"\x1b\[[\d;]*m", opened.read_until("no such table: t"))


def test_the_prompt_outlives_a_failed_open_a_full_file_and_a_pager(shell):
    shell.enter("CREATE TABLE t AS SELECT 42 AS kept;")
    Path("open.sql").write_text(".open --readonly missing.db\nDROP TABLE t;")
    assert shell.enter(".read open.sql").endswith("The open database is in memory.")
    shell.enter(".output /dev/full")
    assert "No space left" in shell.enter("SELECT 1;")
    shell.enter(".once |true")
    assert shell.enter("SELECT value FROM generate_series(1, 100000);") == ""
    assert "│ 42   │" in shell.enter("SELECT * FROM t;")


def test_open_says_what_is_in_force_and_ctrl_c_reaches_the_new_database(shell):
    assert "the file is encrypted and authenticated" in shell.enter(".open new.db")
    shell.type(f"SELECT 'sta' || 'rted'; {COUNTER}SELECT count(*) FROM c;\r")
    shell.read_until("started")
    shell.interrupt()
    shell.read_until(PROMPT)
    assert shell.enter(".prompt 'new> '", "new> ") == ""


def test_control_characters_in_names_and_errors_are_escaped(shell):
    Path("hostile.sql").write_text('CREATE TABLE "a\x1bb"(x);\n.tables\n.schema\nSELECT [c\x1bd];')
    shown = shell.enter(".read hostile.sql")
    assert "\x1b" not in shown
    assert shown.count(r"a\x1bb") == 2 and r"no such column: c\x1bd" in shown


def test_an_error_has_a_caret_and_the_shell_goes_on(shell):
    shell.enter(".bail on")
    assert shell.enter("SELECT '日本', oops;").splitlines() == [
        "Parse error: no such column: oops",
        "  SELECT '日本', oops;",
        "                 ^--- error here",
    ]
    assert "│ 2 │" in shell.enter("SELECT 2;")
    assert shell.leave() == 1


def test_history_is_recalled_and_never_stored(shell):
    first = shell.enter("SELECT 'secret';")
    assert shell.enter(UP) == first
    assert shell.leave() == 0
    assert [path for path in Path().rglob("*") if path.is_file() and b"secret" in path.read_bytes()] == []


def test_ctrl_c_drops_a_half_typed_statement(shell):
    shell.enter("SELECT 'never", CONTINUATION)
    shell.type("closed" + CTRL_C)
    shell.read_until(PROMPT)
    assert "│ 5 │" in shell.enter("SELECT 5;")
    assert shell.leave() == 0


@pytest.mark.parametrize("query", ["SELECT count(*) FROM c", "SELECT i FROM c"])
def test_ctrl_c_cancels_a_statement(shell, query):
    shell.enter("CREATE TABLE t AS SELECT 42 AS kept;")
    Path("slow.sql").write_text(f".print started\n{COUNTER}{query};\n.print unseen")
    shell.type(".read slow.sql\r")
    shell.read_until("started")
    shell.interrupt()
    assert "unseen" not in shell.read_until(PROMPT)
    assert "│ 42   │" in shell.enter("SELECT * FROM t;")


def test_ctrl_c_undoes_an_import(shell):
    shell.type(".import -v '|yes' t\r")
    shell.read_until("CREATE TABLE")
    shell.interrupt()
    shell.read_until(PROMPT)
    assert shell.enter(".tables") == ""
    assert shell.enter("BEGIN;") == ""


def test_a_terminal_without_editing():
    with terminal("-list", term="dumb") as opened:
        opened.read_until(PROMPT)
        assert opened.enter("SELECT 1, 2;") == "1|2"
        assert opened.leave() == 0


def test_batch_has_no_banner_prompt_or_box():
    with terminal("-batch") as opened:
        opened.type("SELECT 1 + 1, 3;\r")
        assert opened.read_until("2|3") == "SELECT 1 + 1, 3;\n"
        assert opened.leave() == 0


@pytest.mark.parametrize(
    "rest", ["", "SELECT 'half'\n", f"{COUNTER}SELECT count(*) FROM c;\nSELECT 'unseen';\n"]
)
def test_ctrl_c_stops_a_script(rest):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([BINARY], text=True, **pipes) as script:
        script.stdin.write(".print started\n" + rest)
        script.stdin.flush()
        assert script.stdout.readline() == "started\n"
        while not select.select([script.stderr], [], [], 0.2)[0]:
            script.send_signal(signal.SIGINT)
        assert script.wait(PATIENCE) == 1
        assert script.stdout.read() == ""
        assert re.fullmatch(r".*: interrupted.*\n", script.stderr.read())
