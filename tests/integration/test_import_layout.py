"""CSV files as people save them give the same table as a clean one, or a message that names the cause."""

import csv
import gzip
import io
import random
from pathlib import Path

import pytest
from importing import attempt, files_here, refusal, rows, summary, types, values

CLEAN = "name,kg,day\nAnn Lee,1.5,2024-03-25\nJörg,2,2024-04-01\n"
WANTED = [
    {"name": "Ann Lee", "kg": 1.5, "day": "2024-03-25"},
    {"name": "Jörg", "kg": 2.0, "day": "2024-04-01"},
]
FORMS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last newline": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "title": "Weights\n" + CLEAN,
    "title with a comma": "Weights, spring 2024\n" + CLEAN,
    "title with quotes": '"Spring" weights\n\n' + CLEAN,
    "padded title": "Weights,,\n,,\n" + CLEAN,
    "padded title and details": "Weights,,\nExported:,2024-03-25,\n,,\n" + CLEAN,
    "title and padded details": "Weights\nWard:,7,\nBy:,Ann,\n\n" + CLEAN,
    "comments": "# Exported: 2024-09-08\n# By: a, b\n" + CLEAN,
    "details": "Ward;7\nFrom;01.03.2024\n\n" + CLEAN.replace(",", ";"),
    "spaces after delimiters": CLEAN.replace(",", ", "),
    "spaces before quotes": 'name, kg, day\n"Ann Lee", "1.5", "2024-03-25" \nJörg, 2, 2024-04-01\n',
    "aligned": "name    | kg  | day\nAnn Lee | 1.5 | 2024-03-25\nJörg    |   2 | 2024-04-01\n",
    "spaces after names": CLEAN.replace("name,kg,day", "name ,kg ,day "),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "gzip in two members": gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_table(form):
    summary(FORMS[form])
    assert rows() == WANTED
    assert types() == {"name": "TEXT", "kg": "REAL", "day": "TEXT"}


def test_a_padded_title_is_no_header_where_no_rows_follow():
    summary(",Weights,,\nname,kg,day,ward\n")
    assert list(types()) == ["name", "kg", "day", "ward"]
    assert rows() == []


def test_each_decision_is_reported():
    said = summary("Weights\n\nname; kg\nAnn; 1,5\n\nTotal; 1,5\n")
    for decision in (
        'split at ";"',
        "header is line 3",
        '"Weights"',
        "spaces around bare",
        "1 blank row",
        "a total",
    ):
        assert decision in said
    assert said.endswith("Imported 2 rows in 1 table into a.db.\n")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Towns\nname,land\nOslo,Norway\n", [{"name": "Oslo", "land": "Norway"}]),
        ("Sales\nland,2023,2024\nPeru,1,2\n", [{"land": "Peru", "2023": 1, "2024": 2}]),
        (",size\n0,5\n", [{"column1": 0, "size": 5}]),
        ("a,,\n1,2,3\n", [{"a": 1, "column2": 2, "column3": 3}]),
        ("a,b,,\nw,x,y,z\n", [{"a": "w", "b": "x", "column3": "y", "column4": "z"}]),
        ("name\nAnn\nx;y\nBob\n", [{"name": "Ann"}, {"name": "x;y"}, {"name": "Bob"}]),
        ("id,tags\n1,a|b|c\n2,d|e|f\n", [{"id": 1, "tags": "a|b|c"}, {"id": 2, "tags": "d|e|f"}]),
        (
            "name,age,,,\nAnn,31,,,\nCy,old,ask,,\nDee,33,,,\n",
            [["Ann", "31", None], ["Cy", "old", "ask"], ["Dee", "33", None]],
        ),
        ("name,\nAl,\nBo,vip\nCy,\nDi,x\n", [["Al", None], ["Bo", "vip"], ["Cy", None], ["Di", "x"]]),
        (",,mean,sd\nA,x,NA,NA\nB,y,1,2\n", [["A", "x", None, None], ["B", "y", 1, 2]]),
        (",,label\nnorth,a,foo\nsouth,c,baz\n", [["north", "a", "foo"], ["south", "c", "baz"]]),
        ("name,age\nAnn,NA,\nBob,31,\n", [{"name": "Ann", "age": None}, {"name": "Bob", "age": 31}]),
        ("Bank, Mai 2024\nName;Betrag\nMeier;1,5\nKurz;2,5\n", [["Meier", 1.5], ["Kurz", 2.5]]),
        ("Am Montag, 3. Mai\nName;Preis, EUR\nMeier;1,5\n", [{"Name": "Meier", "Preis, EUR": 1.5}]),
        ("# comment, here\nname,age\nAnn,31\n", [{"name": "Ann", "age": 31}]),
        ("#name,age\nAnn,31\nBob,32\n", [["Ann", 31], ["Bob", 32]]),
        ("Title,,\n,2023,2024\nAnn,31,1\n", [{"column1": "Ann", "2023": 31, "2024": 1}]),
        ("Title,,,,\nname,age,,,\nAnn,31,,,\n", [{"name": "Ann", "age": 31}]),
        ("Title,,\nname,town,land\nAnn,Oslo,NO\n", [{"name": "Ann", "town": "Oslo", "land": "NO"}]),
        ("Our towns\nname;land\nOslo;NO\n", [{"name": "Oslo", "land": "NO"}]),
        ("a, b\tc\nx, y\tz\n", [{"a, b": "x, y", "c": "z"}]),
        ('a,b\n5" nail, x \n', [{"a": '5" nail', "b": " x "}]),
    ],
)
def test_the_header_and_the_delimiter_are_found(text, wanted):
    summary(text)
    assert (rows() if isinstance(wanted[0], dict) else values()) == wanted


@pytest.mark.parametrize(
    ("titles", "table"),
    [
        ("Staff list,\n", "name,dept\nann,x\nbob,y\n"),
        ("Staff list,,\nBy:,Ann,\n,,\n", "name,dept,room\nann,x,a\nbob,y,b\n"),
        ("Visits,,\nExported:,2024-03-25,\n", "name,n,m\nann,1,2\nbob,2,3\n"),
        ("Visits,\nExported:,2024-03-25\n,\n", "name,n\nann,1\nbob,2\n"),
    ],
)
def test_a_first_row_that_could_be_a_title_is_kept_and_the_summary_names_skip(titles, table):
    skip = titles.count("\n")
    assert f"could be a title; if the header is line {skip + 1}, add --skip {skip}." in summary(
        titles + table
    )
    assert "title" not in summary(titles + table, "--replace", "--skip", "0")
    assert "title" not in summary(table, "--replace")
    summary(titles + table, "--replace", "--skip", skip)
    assert values("SELECT name FROM t") == [["ann"], ["bob"]]


def test_many_rows_of_one_cell_are_no_title():
    summary("name,,\n" + "Ann,,\n" * 20 + "Zed,left,early\n" + "Bob,x,y\n" * 30)
    assert values("SELECT count(name) FROM t") == [[51]]


def test_quotes_can_be_text():
    text = 'id\ttitle\n1\t"Hi\n2\tsize 5"\n'
    assert "quotes join several lines in 1 row (see --no-quotes)" in summary(text)
    summary(text, "--no-quotes", "--replace")
    assert values() == [[1, '"Hi'], [2, 'size 5"']]


def test_options_override_what_would_be_found():
    summary("x\ny\n1:2\n3:4\n", "--skip", "2", "--no-header", "--delimiter", ":")
    assert rows() == [{"column1": 1, "column2": 2}, {"column1": 3, "column2": 4}]
    summary("a,,\nx,y,z\n", "--skip", "0", "--replace")
    assert values() == [["x", "y", "z"]]
    assert "looks like data (see --no-header)" in summary("1,2.5\n3,4\n", "--replace")


def test_a_second_header_and_day_numbers_are_pointed_out():
    assert "line 2 is imported as a row, but looks like units" in summary("name,mass\n,kg\nAnn,60\n")
    assert "line 4 is imported as a row" in summary(
        "Report,Q1\nMade,today\n\nname,n\nAnn,1\nBo,2\n", "--replace"
    )
    assert "date(x + 2415018.5)" in summary("Start date\n45376\n", "--replace")
    assert values('SELECT date("Start date" + 2415018.5) FROM t') == [["2024-03-25"]]


def test_names_are_made_unique_and_stay_names():
    said = summary('id,ID,,id_2,"a""b",x); DROP TABLE t; --,column3,%s%n\n1,2,3,4,5,6,7,8\n')
    assert list(types()) == [
        "id",
        "ID_3",
        "column3_2",
        "id_2",
        'a"b',
        "x); DROP TABLE t; --",
        "column3",
        "%s%n",
    ]
    assert 'Renamed, since "ID" is taken' in said
    assert "It had no name" in said
    summary("a\n1\n", name='it\'s "x"; --.CSV')
    assert values('SELECT a FROM "it\'s ""x""; --"') == [[1]]


def test_a_header_alone_is_an_empty_table():
    summary("a;b")
    assert (types(), rows()) == ({"a": "", "b": ""}, [])


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16", "UTF-16BE", "GB18030"])
def test_another_encoding_is_read_when_named_and_never_guessed(encoding):
    text = (CLEAN + "Jörg,2,2024-04-01\n" * 20000).encode(encoding)
    assert "--encoding" in refusal(text)
    summary(text, "--encoding", encoding)
    assert rows("SELECT DISTINCT * FROM t") == WANTED


@pytest.mark.parametrize(
    ("name", "text"), [("t.csv", CLEAN), ("t.jsonl", '{"a": "ö"}\n'), ("t.sql", "CREATE TABLE t(ö);\n")]
)
def test_an_encoding_that_the_byte_order_mark_belies_is_pointed_out(name, text):
    def warns(text, encoding):
        said = attempt(text, "--dry-run", "--encoding", encoding, name=name).stderr
        return b"byte-order mark of UTF-8" in said and b"leave out --encoding" in said

    assert warns("\ufeff" + text, "windows-1252")
    assert not warns("\ufeff" + text, "utf8")
    assert not warns(text, "windows-1252")


@pytest.mark.parametrize(
    ("text", "flags", "complaint"),
    [
        ("a,b\n1,2\n3,4,5\n", [], 'line 3: the row "3,4,5" has 3 cells and line 1 has 2'),
        ('a,b\r\n"x\r\ny",2\r\n3\r\n', [], 'line 4: the row "3" has 1 cell'),
        ("a,b\n1,2,3\n4,5,6\n", [], "line 2: the row"),
        (
            "name\nSmith, John\nDoe, Jane\n",
            [],
            "for a title add --skip 1, and for one column --delimiter tab",
        ),
        ("genres\nAction|Comedy\nDrama|Romance\n", [], 'line 1: "genres" could be a title'),
        ("mpg,cyl\nMazda,NA,NA\nFiat,21,4\nFord,22,6\n", [], "line 2: the row"),
        ("a,b\n" + '1","x\n' * 20000, ["--on-error", "skip"], "so many quotes are not closed"),
        ('a,b\n1,2\n3,"x\n4,5\n', [], "line 3: a quote opens here and is never closed"),
        ('a,b\n1,"x\n2,"y"\n', [], "line 2: a quoted cell is not closed"),
        ('a,b\n1,"x"y\n', [], "line 2: a quoted cell is not closed"),
        (b"a,b\n1,2\n3,caf\xe9\n", [], "line 3: the text is not UTF-8; name its encoding, as in --encoding"),
        (b"a,b\n1,\xed\xa0\x80\n", [], "line 2: the text is not UTF-8"),
        (b"a,b\n1,2\n3,\x81\n", ["--encoding", "windows-1252"], "line 3: the text is not windows-1252"),
        ("a\n1\n", ["--encoding", "klingon"], "there is no encoding klingon"),
        (
            "1,5;2,5\n3,5;4,5\n",
            ["--no-header"],
            'both "," and ";" could separate its cells; choose with --delimiter',
        ),
        ("", [], "t.csv is empty"),
        ("\n \n", [], "t.csv is empty"),
        (",".join(["a"] * 2001), [], "there are 2001 columns, and the limit is 2000"),
        ("a" * 4097 + ",b\n", [], "longer than the limit of 4096 bytes"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-5], [], "damaged gzip file (it ends early)"),
        (b"PK\3\4\x14\0", [], "save the sheet as CSV"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_before_a_database_is_made(text, flags, complaint):
    assert complaint in refusal(text, *flags)
    assert files_here() == ["t.csv"]


def test_the_most_columns_fit():
    summary(",".join(["a"] * 2000) + "\n" + ",".join(map(str, range(2000))))
    assert values("SELECT a, a_2000 FROM t") == [[0, 1999]]


def test_a_large_cell_is_kept_whole_and_one_past_the_limit_is_refused():
    summary('id,body\n1,"' + 'line ""é""\n' * 1_000_000 + '"\n')
    assert values("SELECT length(body), replace(body, 'line \"é\"' || char(10), '') FROM t") == [
        [9_000_000, ""]
    ]
    with gzip.open("big.gz", "wb", compresslevel=1) as file:
        file.writelines([b"id,body\n1,2\n3,", *[b"x" * (1 << 20)] * 257])
    assert "line 3: the line is longer than the limit of 256 MiB" in refusal(
        Path("big.gz").read_bytes(), name="u.csv.gz"
    )


@pytest.mark.parametrize("seed", range(4))
def test_what_a_csv_writer_wrote_comes_back(seed):
    chance = random.Random(seed)
    delimiter = ",;\t|"[seed]
    pieces = [*'ab ,;|\t"\n\r', "\r\n", "é", "字", "😀", '""', "\0"]
    table = [
        ["x" + "".join(chance.choices(pieces, k=chance.randint(0, 12))) for _ in range(4)]
        for _ in range(9000)
    ]
    table = [[cell[::-1] if chance.random() < 0.5 else cell for cell in row] for row in table]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([list("abcd"), *table])
    summary(text.getvalue())
    assert values() == table
