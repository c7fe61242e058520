"""Tab on a real pseudo-terminal."""

from pathlib import Path

import pytest
from terminal import PROMPT, terminal

SCHEMA = """
CREATE TABLE patients(id, surname, "date of birth"); CREATE TABLE visits(patient, ward, surcharge);
CREATE VIEW broken AS SELECT * FROM missing; CREATE TABLE "order"(total); CREATE TEMP TABLE scratch(x);
CREATE TABLE "evil\x1b[2J"(x);
"""


@pytest.fixture
def shell():
    Path("report.sql").touch()
    Path("two words.csv").touch()
    with terminal("-list", "-cmd", SCHEMA) as opened:
        opened.read_until(PROMPT)
        yield opened


def complete(shell, typed, tabs=1):
    """The line as it stands after the Tabs, each pressed once the editor has drawn the line."""
    shell.type(typed)
    shell.read_until(PROMPT + typed)
    for _ in range(tabs):
        shell.type("\t")
        shell.read_until(PROMPT)
    return shell.read_until("\r").partition("\x1b")[0]


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("sel", "SELECT"),
        ("SELECT 1 FROM t wh", "SELECT 1 FROM t WHERE"),
        ("SELECT * FROM p", "SELECT * FROM patients"),
        ("SELECT * FROM ", "SELECT * FROM broken"),
        ("SELECT * FROM OR", 'SELECT * FROM "order"'),
        ("SELECT * FROM temp.", "SELECT * FROM temp.scratch"),
        ("SELECT war", "SELECT ward"),
        ("SELECT * FROM visits WHERE sur", "SELECT * FROM visits WHERE surcharge"),
        ("SELECT * FROM visits; SELECT sur", "SELECT * FROM visits; SELECT surname"),
        ("SELECT visits.s", "SELECT visits.surcharge"),
        ("SELECT * FROM visits v WHERE v.s", "SELECT * FROM visits v WHERE v.surcharge"),
        ('SELECT "date o', 'SELECT "date of birth"'),
        ("SELECT group_c", "SELECT group_concat("),
        ("PRAGMA vme_m", "PRAGMA vme_mode"),
        ("PRAGMA vme_mode = ", "PRAGMA vme_mode = 'CFI'"),
        ("PRAGMA vme_mode='c-", "PRAGMA vme_mode='C-I'"),
        (".sch", ".schema"),
        (".schema vi", ".schema visits"),
        (".schema --i", ".schema --indent"),
        (".mode mar", ".mode markdown"),
        (".m box --word", ".m box --wordwrap"),
        (".headers of", ".headers off"),
        (".help ful", ".help fullschema"),
        (".vme --", ".vme --I"),
        (".vme p", ".vme purge"),
        (".read rep", ".read report.sql"),
        (".import --csv tw", '.import --csv "two words.csv"'),
        (".import --skip 1 f pa", ".import --skip 1 f patients"),
    ],
)
def test_tab_completes(shell, typed, completed):
    assert complete(shell, typed) == completed


def test_more_tabs_offer_the_other_words(shell):
    assert complete(shell, "SELECT sur", tabs=2) == "SELECT surcharge"


def test_a_statement_is_completed_across_lines(shell):
    shell.enter("INSERT INTO visits VALUES (1, 2, 3); SELECT count(*) FROM visits", "...> ")
    shell.type("WHERE sur\t")
    shell.read_until("WHERE surcharge")
    shell.type(" = 3;\r")
    shell.read_until("\r\n1\r\n")


@pytest.mark.parametrize("typed", ["SELECT * FROM ev", "SELECT 'pat", "SELECT 1 -- pat"])
def test_nothing_is_offered_in_data_or_with_control_characters(shell, typed):
    shell.type(typed)
    shell.read_until(PROMPT + typed)
    shell.type("\t")
    assert PROMPT not in shell.read_until("\a")


def test_pasted_tabs_stay_tabs(shell):
    assert shell.enter("\t\tSELECT\t1 AS a\t\t,\thex('sel\t\t') AS pat\tWHERE 1;") == "1|73656C0909"
