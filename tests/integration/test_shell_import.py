""".import, held to SQLite's own shell."""

import random
from pathlib import Path

import pytest
from support import ok, reference, run

SHOW = "\n.schema\n.mode list\n.nullvalue NULL\nSELECT * FROM t;\n"
EXISTING = "CREATE TABLE t(a, b INTEGER, c);\n"


def assert_imports_as_reference(content, script):
    Path("in.csv").write_bytes(content)
    ours, theirs = run(stdin=script + SHOW), reference(stdin=script + SHOW)
    assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr), content
    return ours


@pytest.mark.parametrize("before", ["", EXISTING])
@pytest.mark.parametrize(
    "content",
    [
        b"a,b,c\n1,2,3\n",
        b"a,b,c\r\n1,2,3\r\n4,5,6",
        b'\xef\xbb\xbf"a",b,c\n"x,y","say ""hi""","two\r\nlines"\r\n',
        b"\xef\xbbx,b,c\n\xff,\xc3\xa9,\r\r\n",
        b'a,b,c\n1,,""\n\n1\n1,2,3,4,5\n',
        b"a,b,c\n1,2,",
        b"a,b,c\n1,",
        b"a,b,",
        b'a,b,c\n"x"y",2,3\nx"y,2,3\n',
        b'a,b,c\n1,2,"never\nclosed',
        b"a,A,b,,,a_1\n1,2,3,4,5,6\n",
        b'select,"a""b",c d,4,5,6,7,8,9,a,a\n',
        b"",
    ],
)
def test_files(before, content):
    assert_imports_as_reference(content, before + ".import -v --csv in.csv t")


@pytest.mark.parametrize(
    ("content", "script"),
    [
        (b"a|b\n1,2|3\n", ".import -v in.csv t"),
        (b"a,b\r\n1,2\r\n", ".mode csv\n.import in.csv t\nSELECT * FROM t;"),
        (b"a\tb;1\t2;", '.separator "\\t" ;\n.import -v in.csv t'),
        (b'title\n"two\nlines"\na,b\n1,2\n', ".import in.csv t --skip 2 -csv -v -v"),
        (b"a,b\n1,2\n", ".import --csv --schema temp -v -v in.csv t"),
        (b"a,b\n1,2\n", ".import --csv '|cat in.csv' t"),
        (b"1,2,3\n", EXISTING + "BEGIN;\n.import --csv in.csv t\nROLLBACK;"),
        (b"1,2\n", "CREATE TABLE t(a, twice AS (a * 2), b);\n.import --csv in.csv t"),
    ],
)
def test_options(content, script):
    assert assert_imports_as_reference(content, script).returncode == 0


def test_random_bytes():
    chance = random.Random(1)
    for _ in range(60):
        content = bytes(chance.choices(b'ab,,""\n\r', k=chance.randrange(30)))
        assert_imports_as_reference(content, EXISTING + ".import --csv -v in.csv t")


def test_refused_rows_name_their_lines_across_batches():
    content = "".join(f"{n if n % 97 else 1}{',extra' * (n == 500)}\n" for n in range(1, 1000)).encode()
    done = assert_imports_as_reference(content, "CREATE TABLE t(a UNIQUE);\n.import --csv -v in.csv t")
    assert b"in.csv:970: INSERT failed: UNIQUE" in done.stderr
    assert done.returncode == 1


def test_a_field_is_kept_whole():
    Path("in.csv").write_bytes(b"a,b\nx\0y," + b"z" * 1_000_000)
    assert ok(":memory:", ".import --csv in.csv t", "SELECT hex(a), length(b) FROM t") == "780079|1000000\n"


def test_a_failed_commit_leaves_nothing():
    Path("in.csv").write_text("1\n")
    done = run(
        stdin="PRAGMA foreign_keys = ON; CREATE TABLE p(id PRIMARY KEY);"
        "CREATE TABLE t(id REFERENCES p DEFERRABLE INITIALLY DEFERRED);\n"
        ".import --csv in.csv t\nBEGIN; SELECT count(*) FROM t;"
    )
    assert (done.returncode, done.stdout, done.stderr) == (
        1,
        b"0\n",
        b"Error: FOREIGN KEY constraint failed\n",
    )


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (".import in.csv", b"Usage: .import"),
        (".import in.csv t extra", b"Usage: .import"),
        (".import --skip many in.csv t", b"Usage: .import"),
        (".import missing.csv t", b'cannot open "missing.csv"'),
        (".import . t", b"Is a directory"),
        (".separator ab\n.import in.csv t", b"column separator of one byte"),
        (".import --schema nowhere in.csv t", b"nowhere"),
        (".import --csv in.csv t", b"has 2001 columns"),
    ],
)
def test_a_bad_import_says_why_and_creates_nothing(script, message):
    Path("in.csv").write_text("," * 2000 + "\n")
    done = run(stdin=script + "\n.tables")
    assert (done.returncode, done.stdout) == (1, b"")
    assert message in done.stderr
