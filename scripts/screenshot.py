#!/usr/bin/env python3
"""Makes docs/tui.png: runs the TUI in tmux on the demo's generated data, and draws two of its screens as captured.
It needs `make`, tmux, librsvg2-bin and fonts-dejavu-core."""

import os
import re
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COLUMNS, ROWS = 100, 26
WIDE, HIGH, MARGIN = 9, 18, 12
PAPER, INK = "#16181d", "#d7dae0"
BASIC = ["#000000", "#cd3131", "#0dbc79", "#e5e510", "#2472c8", "#bc3fbc", "#11a8cd", "#e5e5e5"]
QUERY = """SELECT ward.name AS ward, substr(admitted, 1, 4) AS year,
       count(*) AS visits, median(nights), sum(nights) AS nights
FROM visit JOIN ward ON ward.id = visit.ward
GROUP BY 1, 2 ORDER BY nights DESC;"""
SCAN = "SELECT max(sha3(note || hex(zeroblob(1500)))) FROM visit;"


@dataclass(frozen=True)
class Style:
    ink: str = INK
    paper: str = PAPER
    bold: bool = False
    reverse: bool = False


def xterm_colour(number: int) -> str:
    if number < 16:
        return BASIC[number % 8]
    cube = [(number - 16) // 6**place % 6 for place in (2, 1, 0)]
    levels = [8 + 10 * (number - 232)] * 3 if number >= 232 else [step and 55 + 40 * step for step in cube]
    return "#" + bytes(levels).hex()


def restyle(style: Style, codes: list[int]) -> Style:
    while codes:
        code = codes.pop(0)
        if code == 0:
            style = Style()
        elif code in (1, 22):
            style = replace(style, bold=code == 1)
        elif code in (7, 27):
            style = replace(style, reverse=code == 7)
        elif 30 <= code <= 49:
            number = codes[1] if code % 10 == 8 else code % 10
            colour = "" if code % 10 == 9 else xterm_colour(number)
            codes = codes[2:] if code % 10 == 8 else codes
            style = replace(style, ink=colour or INK) if code < 40 else replace(style, paper=colour or PAPER)
    return style


def draw_glyph(glyph: str, x: int, y: int, ink: str, bold: bool) -> str:
    """Blocks are rectangles, since a font's leave gaps."""
    if "▁" <= glyph <= "█":
        height = HIGH * (ord(glyph) - ord("▁") + 1) // 8
        return f'<rect x="{x}" y="{y + HIGH - height}" width="{WIDE}" height="{height}" fill="{ink}"/>'
    if glyph == "▒":
        return f'<rect x="{x}" y="{y}" width="{WIDE}" height="{HIGH}" fill="{ink}" opacity="0.5"/>'
    weight = "bold" if bold else "normal"
    return f'<text x="{x}" y="{y + HIGH - 4}" fill="{ink}" font-weight="{weight}">{escape(glyph)}</text>'


def draw_screen(capture: str, top: int) -> Iterator[str]:
    style = Style()
    for row, line in enumerate(capture.splitlines()):
        x, y = MARGIN, top + row * HIGH
        for codes, glyph in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not glyph:
                style = restyle(style, [int(code or 0) for code in codes.split(";")])
                continue
            ink, paper = (style.paper, style.ink) if style.reverse else (style.ink, style.paper)
            width = WIDE * (
                2 if unicodedata.east_asian_width(glyph) in "WF" else not unicodedata.combining(glyph)
            )
            yield f'<rect x="{x}" y="{y}" width="{width}" height="{HIGH}" fill="{paper}"/>'
            yield draw_glyph(glyph, x, y, ink, style.bold)
            x += width


def write_picture(captures: list[str], columns: int, rows: int, path: Path) -> None:
    step = rows * HIGH + 2 * MARGIN
    size = f'width="{columns * WIDE + 2 * MARGIN}" height="{step * len(captures)}"'
    shapes = [
        shape for i, capture in enumerate(captures) for shape in draw_screen(capture, MARGIN + i * step)
    ]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="DejaVu Sans Mono" font-size="15">'
        f'<rect {size} fill="{PAPER}"/>{"".join(shapes)}</svg>'
    )
    subprocess.run(["rsvg-convert", "-o", path], input=svg.encode(), check=True)


def tmux(*arguments: str) -> str:
    command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def capture_with(text: str) -> str:
    for _ in range(600):
        if text in tmux("capture-pane", "-p"):
            return tmux("capture-pane", "-peN")
        time.sleep(0.1)
    raise TimeoutError(f"the screen never showed {text!r}")


def run_sql(sql: str) -> None:
    tmux("set-buffer", sql.removesuffix(";"))
    tmux("paste-buffer", "-p")
    tmux("send-keys", "\\;", "Enter")


def visit_views() -> list[str]:
    capture_with("visit")
    tmux("send-keys", "BTab", "Space")
    capture_with("patient")
    run_sql(QUERY)
    query = capture_with("unsealed")
    for _ in range(2):
        run_sql(SCAN)
        capture_with("running")
        capture_with("unsealed")
    run_sql(SCAN)
    tmux("send-keys", "F2")
    time.sleep(1.5)
    return [query, capture_with("Hit rate")]


def main() -> None:
    binary = str(ROOT / "bin/sqlshield")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(SQLSHIELD_HOME=f"{folder}/home", LC_ALL="C.UTF-8", NO_COLOR="")
        subprocess.run(
            [binary, "ward.db", f".read '{ROOT}/scripts/demo.sql'"], check=True, capture_output=True
        )
        size = ["-x", str(COLUMNS), "-y", str(ROWS)]
        tmux(
            "new-session",
            "-d",
            *size,
            "env",
            "TERM=tmux-256color",
            binary,
            "tui",
            "ward.db",
            "--warm-size=24MiB",
        )
        try:
            write_picture(visit_views(), COLUMNS, ROWS, ROOT / "docs/tui.png")
        finally:
            tmux("kill-server")


if __name__ == "__main__":
    main()
