"""The TUI's query view, on a file of its own and through a server."""

import json
import re
import unicodedata
from contextlib import ExitStack
from pathlib import Path

import pytest
from screen import ENDLESS, opened
from serving import Server
from support import ok

SCHEMA = """
CREATE TABLE ward(id INTEGER PRIMARY KEY, name TEXT, beds);
CREATE INDEX by_name ON ward(name);
INSERT INTO ward(name, beds) VALUES ('north', 10), ('south', 20), ('west', -10);
"""


@pytest.fixture(params=["local", "served"])
def screen(request):
    ok("a.db", SCHEMA)
    with ExitStack() as stack:
        target = stack.enter_context(Server("a.db")).url if request.param == "served" else "a.db"
        yield stack.enter_context(opened(target))


def test_a_typed_query_shows_its_rows_plan_and_cost(screen):
    screen.type("SELECT name, beds\rFROM ward WHERE name > 'o';\r")
    screen.match(r"(?s)name +beds.*1 south +20.*2 west +-10.*ms · hits \d+ · misses \d+ · unsealed \d+")
    screen.press("Tab", "p")
    screen.see("└─ SEARCH ward USING INDEX by_name")
    screen.press("i")
    screen.type("UPDATE ward SET beds = 0;\r")
    screen.see("Done.", "3 changed")
    screen.press("Tab", "s")
    screen.match(r"(?s) 3  UPDATE.* 2  SELECT")


def test_a_statement_is_cancelled_and_the_screen_lives_meanwhile(screen):
    screen.run(f"{ENDLESS}; DELETE FROM ward")
    screen.see("Ctrl-C cancels")
    screen.press("F2")
    screen.match(r"\d+ pages, \d+ warm")
    screen.press("F1", "C-r")
    screen.see("still running")
    screen.press("C-c")
    screen.see("Error: interrupted")
    screen.run("SELECT count(*) || ' wards' FROM ward")
    screen.see("3 wards")


def test_rows_are_loaded_as_needed_and_scroll_both_ways(screen):
    columns = ", ".join(f"'c{n}:' || x AS col{n}" for n in range(20))
    screen.run(f"WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT {columns} FROM n")
    screen.see("1 of 500+")
    screen.press("Tab", "$")
    screen.wait(lambda text: re.search(r"c19:\d{4}", text) or screen.press(*["NPage"] * 10))
    assert "col0 " not in screen.text().split("Rows")[1]
    screen.run("SELECT value FROM generate_series(1, 54321)")
    screen.see("1 of 500+")
    screen.press("Tab", "G")
    screen.see("54,321 of 54,321 ")


def test_a_write_with_many_rows_is_finished(screen):
    screen.run("INSERT INTO ward(beds) SELECT value FROM generate_series(1, 20000) RETURNING id")
    screen.see("1 of 20,000 ", "unsealed")
    assert ok("a.db", "SELECT count(*) FROM ward") == "20003\n"


def test_a_failure_keeps_what_did_not_run_and_points_at_the_fault(screen):
    screen.run("INSERT INTO ward(name) VALUES ('east');\nSELECT nam FROM ward WHERE id = 4;")
    screen.wait(lambda text: "no such column: nam" in text and "INSERT" not in text)
    screen.press("Right", "Right", "Right", "e", "C-r")
    screen.see("1 east")
    assert ok("a.db", "SELECT count(*) FROM ward") == "4\n"


def test_a_transaction_that_a_failure_undoes_is_given_back_whole(screen):
    undoing = "INSERT OR ROLLBACK INTO ward(id) VALUES (1)"
    screen.run(f"DELETE FROM ward WHERE id = 3;\nBEGIN; UPDATE ward SET beds = 0;\n{undoing}; COMMIT;")
    assert "BEGIN; UPDATE" in screen.wait(lambda text: "Error: UNIQUE" in text and "DELETE" not in text)
    screen.run("BEGIN")
    screen.see("in a transaction")
    screen.run(undoing)
    screen.lose("in a transaction")
    screen.run("UPDATE ward SET beds = 5")
    screen.see("Error: not run")
    assert ok("a.db", "SELECT sum(beds) FROM ward") == "30\n"


def test_a_late_failure_of_a_query_stops_the_script(screen):
    screen.run("SELECT iif(value = 9000, json('{'), 1) FROM generate_series(1, 9999); DELETE FROM ward")
    screen.see("Error: malformed JSON")
    assert ok("a.db", "SELECT count(*) FROM ward") == "3\n"


def test_a_corrected_line_runs_from_wherever_the_cursor_is(screen):
    screen.type("DELETE FROM ward WHERE nme = 'none';\r")
    screen.see("no such column", "not run")
    screen.press("Right", "a", "Enter")
    screen.see("0 changed")


def test_completion_and_history(screen):
    screen.type("SELECT * FROM wa\t")
    screen.see("FROM ward")
    screen.type(" WHERE be\t")
    screen.see("FROM ward WHERE be", " beds ", " BETWEEN ")
    screen.type("\r = 20;\r")
    screen.see("WHERE beds = 20;", "south")
    screen.type("SELECT 'second';\r")
    screen.see("1 second")
    screen.type("draft")
    screen.press("Up")
    screen.see("SELECT 'second';")
    screen.press("Up", "Enter")
    screen.see("south")
    screen.press("C-p", "C-p")
    screen.see("draft")


def test_the_schema_tree_opens_and_follows_changes(screen):
    screen.run('CREATE TEMP VIEW "odd ""one""" AS SELECT 41 + 1')
    screen.see('odd "one"')
    screen.press("BTab", "l")
    screen.match(r"(?s)▾ ward.*◆ id +INTEGER.*name +TEXT.*by_name +index")
    screen.press("G", "Enter")
    screen.see('"temp"."odd ""one"""', "42")


def test_explaining_runs_nothing(screen):
    screen.type("DELETE FROM ward WHERE id = 1")
    screen.press("C-x")
    screen.see("SEARCH ward USING INTEGER PRIMARY KEY")
    assert ok("a.db", "SELECT count(*) FROM ward") == "3\n"


def export(screen, name):
    screen.press("x")
    screen.see("not be encrypted")
    screen.type(f"{name}\r")


def test_an_export_has_every_row_and_replaces_no_file(screen):
    screen.run("SELECT value AS n, '=' || value AS formula, NULL AS none FROM generate_series(1, 30000)")
    screen.see("1 of 500+")
    screen.press("Tab")
    export(screen, "a.db")
    screen.see("end the name in .csv or .json")
    export(screen, "all.CSV")
    screen.see("Wrote 30,000 rows")
    lines = Path("all.CSV").read_text("utf-8-sig").splitlines()
    assert (len(lines), lines[0], lines[-1]) == (30001, '"n","formula","none"', '30000,"\'=30000",')
    export(screen, "again.csv")
    screen.see("run the statement again")
    screen.run("SELECT name, beds FROM ward")
    screen.see("1 of 3 ")
    screen.press("Tab")
    export(screen, "all.CSV")
    screen.see("exists")
    export(screen, "wards.json")
    screen.see("Wrote 3 rows")
    assert json.loads(Path("wards.json").read_text())[2] == {"name": "west", "beds": -10}


def test_bars_and_a_line_are_in_proportion():
    ok("a.db", SCHEMA)
    with opened("a.db") as screen:
        screen.run("SELECT name, beds * 3 AS beds, id FROM ward")
        screen.see("1 of 3")
        screen.press("Tab", "c")
        bars = re.findall(r"\d │( *)(■+)", screen.see("beds by name"))
        (north_start, north), (south_start, south), (west_start, west) = (map(len, bar) for bar in bars)
        assert abs(south - 2 * north) <= 1 and abs(west - north) <= 1
        assert north_start == south_start == west_start + west
        screen.press("l", "c")
        rows = [line for line in screen.see("id by name", "┤").splitlines() if re.search("[⠁-⣿]", line)]
        starts = [re.search("[⠁-⣿]", line).start() for line in rows]
        assert len(starts) > 5 and starts == sorted(starts, reverse=True)


def width(text):
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each) for each in text
    )


def test_wide_characters_align_and_data_commands_no_terminal():
    evil = "char(27) || ']2;owned' || char(7, 155) || '2J' || char(8238, 10, 13)"
    ok(
        "a.db",
        'CREATE TABLE "t\x1b[2J"("a\x1b[5m", b); INSERT INTO "t\x1b[2J" VALUES'
        f"('漢字漢字', 'end'), ('e\u0301', 'end'), ('🙂', 'end'), (printf('%.30c', '漢'), 'end'), ({evil}, 'end'),"
        "(CAST(x'ff1b63' AS TEXT), 'end')",
    )
    with opened("a.db") as screen:
        screen.see(r"t\x1b[2J")
        screen.press("BTab", "Enter")
        lines = screen.see(r"a\x1b[5m", r"\x1b]2;owned\x07", r"\xff\x1bc").splitlines()
        assert {width(line) for line in lines[3:23]} == {80}
        assert [width(line[: line.index("end")]) for line in lines if "  end" in line] == [66] * 6
        screen.press("G", "k", "Enter")
        screen.see(r"\xe2\x80\xae", r"\x0d")
        screen.press("q")
        screen.run('SELECT * FROM "no\x1b]2;owned\x07"')
        screen.see(r"no such table: no\x1b]2;owned")
        assert "owned" not in screen.tmux("display", "-p", "#{pane_title}")


def test_a_whole_cell_is_shown():
    with opened() as screen:
        screen.run(
            "SELECT group_concat('word' || value, ' ') AS long, x'00ff41' AS b FROM generate_series(1, 900)"
        )
        screen.see("1 of 1")
        screen.press("Tab", "Enter")
        screen.see("long: text, 7,091 bytes")
        screen.press("G")
        screen.see("word900")
        screen.press("q", "l", "Enter")
        screen.match(r"000000  00 ff 41 +\.\.A")
        screen.press("q")
