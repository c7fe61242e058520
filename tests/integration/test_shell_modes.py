"""The output modes: held to SQLite's own shell byte for byte, and tested alone where that loses data."""

import csv
import io
import json
import random
import resource
import subprocess
from pathlib import Path

import pytest
from shell_reference import ENDLESS, assert_as_reference
from support import BINARY, ok, reference, run

ALIGNED = ["box", "column", "markdown", "qbox", "table"]
STREAMED = ["ascii", "csv", "html", "insert", "json", "line", "list", "quote", "tabs", "tcl"]

VALUES = r"""
CREATE TABLE v("the value", kind);
INSERT INTO v VALUES (NULL, 'null'), ('', 'empty'), (0, 'zero'), (-9223372036854775808, 'least'),
  (0.1, 'tenth'), (100.0, 'whole'), (1e300, 'huge'), (-2.5e-300, 'tiny'), (1.0 / 3, 'third'),
  (9e999, 'infinite'), (-9e999, 'infinite'), ('a,b', 'comma'), ('a|b', 'bar'), ('say "hi"', 'quotes'),
  ('it''s \ so', 'apostrophe'), ('one' || char(10) || 'two', 'lines'), ('end' || char(10), 'last line'),
  ('one' || char(13, 10) || 'two', 'crlf'), ('a' || char(9) || 'b', 'tab'), ('né 日本 🙂', 'wide'),
  (x'414243', 'blob'), (printf('%.130c', 'x'), 'long'), (printf('%.59c', 'x') || char(9) || 'y', 'edge');
SELECT * FROM v;
SELECT * FROM v WHERE 0;
SELECT 1, 'a header that is longer than the sixty columns at which a box wraps its cells' IS NULL;
"""


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-header",
        "-csv",
        "--csv --header",
        "-json",
        "-box",
        "-box -noheader -nullvalue NULL",
        "-header -noheader",
        "-csv -separator x -nullvalue a,b",
        "-separator ; -csv",
        "-csv -list",
        "-newline ; -line",
        "-separator x -newline y -quote",
        "-newline y -tabs",
        "-newline y -csv",
        "-column",
        "-markdown",
        "-table",
    ],
)
def test_flags_shape_the_output(flags):
    assert_as_reference(*flags.split(), stdin=VALUES)


@pytest.mark.parametrize(
    "commands",
    [
        ".mode csv\n.headers on",
        ".mode csv\n.mode list",
        ".mode box",
        ".mode column\n.mode list",
        ".headers off\n.mode columns",
        ".mode csv\n.mode tabs\n.mode",
        ".mode qbox --wrap 9\n.mode",
        ".mode --ww qbox",
        ".mode insert\n.headers on",
        ".mode insert 'a \"b'",
        ".mode insert t\n.mode",
        ".mode table\n.width 5 -20 7",
        ".mode count",
        ".mode off",
        ".mode box --wrap 7\n.mode",
        ".mode box --wrap 0",
        ".m j\n.mode",
        '.separator "\\t" "\\x3b\\012"\n.head yes',
        ".sep '\\t'\n.nullvalue 'no value'",
        ".nullvalue a-text-of-more-than-nineteen-bytes",
    ],
)
def test_commands_shape_the_output(commands):
    assert_as_reference(stdin=commands + VALUES)


@pytest.mark.parametrize("mode", sorted({*ALIGNED, *STREAMED} - {"insert", "qbox", "tcl"}))
def test_each_mode_has_a_flag(mode):
    assert_as_reference(f"-{mode}", "-header", stdin=VALUES)


@pytest.mark.parametrize(
    "prefix", ["a", "b", "co", "cs", "h", "i", "j", "lin", "lis", "m", "q", "t", "ta", "tabl"]
)
def test_a_prefix_names_the_mode_that_it_does_in_sqlite3(prefix):
    assert_as_reference(stdin=f".mode {prefix}\n.mode")


PIECES = [
    *"ab ,;|'\"\\<>&-_.\t\n",
    "\r\n",
    "word",
    "two words",
    "\\n",
    "\\r",
    "\\012",
    "é",
    "日本",
    "🙂",
    "12",
    "   ",
]


def random_text(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 3, 8, 40])))


def random_value(chance):
    text = random_text(chance).encode().hex()
    real = chance.choice([chance.random(), chance.randint(-9, 9), 2.0**63, -(2.0**63)]) * 10 ** chance.choice(
        [0, 0, -7, 20]
    )
    number = chance.randint(-(10 ** chance.randint(0, 18)), 10 ** chance.randint(0, 18))
    return chance.choice(
        ["NULL", str(number), repr(float(real)), f"x'{text}'", *[f"CAST(x'{text}' AS TEXT)"] * 4]
    )


def random_query(chance):
    names = [random_text(chance).replace('"', '""') for _ in range(chance.randint(1, 4))]
    rows = [", ".join(random_value(chance) for _ in names) for _ in range(chance.randint(1, 5))]
    columns = ", ".join(f'column{i + 1} AS "{name}"' for i, name in enumerate(names))
    return f"SELECT {columns} FROM (VALUES ({'), ('.join(rows)}));"


def random_settings(chance, mode):
    options = [
        f"--wrap {chance.choice([0, 1, 2, 5, 8, 13, 30])}",
        "--ww",
        "--quote",
        "--wordwrap on",
        "--noquote",
    ]
    settings = [
        f".headers {chance.choice(['on', 'off'])}",
        f".nullvalue {chance.choice(['nil', '<a,b>', chr(34) * 2])}",
        f".separator {chance.choice([';', 'ab', '.', '1'])} {chance.choice(['', '$'])}",
        ".width " + " ".join(str(chance.randint(-12, 12)) for _ in range(chance.randint(0, 5))),
        ".show",
    ]
    return [f".mode {mode} " + " ".join(chance.sample(options, 2)), *chance.sample(settings, 2)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("mode", ALIGNED + STREAMED)
def test_random_tables_and_settings(mode, seed):
    chance = random.Random(f"{mode} {seed}")
    lines = [line for _ in range(150) for line in (*random_settings(chance, mode), random_query(chance))]
    assert_as_reference(":memory:", stdin="\n".join(lines))


@pytest.mark.parametrize("mode", sorted(set(STREAMED) - {"json"}))
def test_control_characters_and_broken_utf8_are_passed_on(mode):
    text = bytes(range(1, 256)) + b"\xc0\x80 \xed\xa0\x80 \xf7\xbf\xbf\xbf \xe2\x82"
    assert_as_reference(stdin=f".mode {mode}\nSELECT CAST(x'{text.hex()}' AS TEXT) AS v;")


def test_short_decimals_and_their_neighbours():
    chance = random.Random(1)
    numbers = [chance.randint(-(10**digits), 10**digits) for digits in range(1, 18) for _ in range(300)]
    numbers += [10**digits + step for digits in range(17) for step in (-1, 0, 1)]
    sql = f"SELECT value / 1e2, value / 1e4, value / 1e5, value * 0.01, value * 1.0 FROM json_each('{numbers}');"
    assert_as_reference(stdin=sql)


def test_no_mode_loses_what_follows_a_nul():
    sql = "SELECT 'a' || char(0, 1) || 'b' AS v"
    assert ok(":memory:", sql) == "a\0\1b\n"
    assert ok("-csv", ":memory:", sql) == '"a\0\1b"\n'
    assert ok("-line", ":memory:", sql) == "    v = a\0\1b\n"
    assert ok("-html", ":memory:", sql) == "<TR><TD>a\0\1b</TD>\n</TR>\n"
    assert ok(":memory:", ".mode tcl", sql) == '"a\\000\\001b"\n'
    assert "│ a\\x00\\x01b │" in ok("-box", ":memory:", sql)


def test_json_is_always_valid():
    text = "".join(map(chr, range(160)))
    sql = f"SELECT CAST(x'{text.encode().hex()}' AS TEXT) AS text, x'00ff80c3a9f5808080e2' AS blob"
    assert json.loads(run("-json", ":memory:", sql).stdout) == [
        {"text": text, "blob": "\0\xff\x80é\xf5\x80\x80\x80\xe2"}
    ]


@pytest.mark.parametrize(("mode", "form"), [("quote", "INSERT INTO t VALUES({});"), ("insert t", "{}")])
@pytest.mark.parametrize("text", ["\0", "a\0'b\r\n", "\\z\0" + "12\n\\n", "\\z\\000(\\z0)\0", "\\\0" * 2000])
def test_text_with_a_nul_can_be_read_back(mode, form, text):
    digits = text.encode().hex().upper()
    printed = ok(":memory:", f".mode {mode}", f"SELECT CAST(x'{digits}' AS TEXT)")
    done = reference(":memory:", "CREATE TABLE t(v)", form.format(printed), "SELECT typeof(v), hex(v) FROM t")
    assert done.stdout.decode() == f"text|{digits}\n"


def test_excel_keeps_formulas_as_text_and_numbers_as_numbers():
    formulas = ["=1+1", "+49 30", "-5", "@SUM(A1)", "\tx", "\rx", " \n=1", "＝1", '=T("a")']
    others = ["a=b", "", "né", "a;b"]
    texts = ", ".join(f"CAST(x'{text.encode().hex()}' AS TEXT)" for text in formulas + others)
    printed = ok(":memory:", ".mode excel", f"SELECT {texts}")
    assert list(csv.reader(io.StringIO(printed[1:], newline=""))) == [
        ["'" + text for text in formulas] + others
    ]

    sql = """SELECT -5 AS "=a", -2.5 AS b, NULL AS c, -9e999 AS d, x'3d31' AS e"""
    assert ok(":memory:", ".mode excel", ".headers on", sql) == (
        """\ufeff"'=a","b","c","d","e"\r\n-5,-2.5,,"'-Inf","'=1"\r\n"""
    )


def test_excel_marks_each_file_once():
    script = ".mode excel\nSELECT 1;\n.once a\nSELECT 2;\n.output --bom b\nSELECT 3;\nSELECT 4;\n.output\nSELECT 5;"
    assert ok(stdin=script) == "\ufeff1\r\n5\r\n"
    assert Path("a").read_bytes().decode() == "\ufeff2\r\n"
    assert Path("b").read_bytes().decode() == "\ufeff3\r\n4\r\n"


def test_import_reads_csv_in_the_excel_mode():
    Path("in.csv").write_bytes(b"a,b\r\n1,x\r\n")
    assert ok(":memory:", ".mode excel", ".import in.csv t", "SELECT * FROM t") == '\ufeff"1","x"\r\n'


LARGE = "SELECT value, printf('%.*c', value % 70, 'x') AS body FROM generate_series(1, 200000)"


@pytest.mark.parametrize("folder", [".", "missing"])
def test_a_large_aligned_result_is_the_same_with_or_without_a_temporary_file(folder):
    args = (":memory:", ".mode box", LARGE)
    assert run(*args, env={"TMPDIR": folder}).stdout == reference(*args).stdout
    assert list(Path().iterdir()) == []


def test_a_temporary_file_that_cannot_grow_is_an_error():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    command = [BINARY, "-table", ":memory:", LARGE]
    done = subprocess.run(command, capture_output=True, preexec_fn=limit_files, check=False)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"cannot write a temporary file (see TMPDIR)" in done.stderr


@pytest.mark.parametrize("mode", [*STREAMED, "excel", "box"])
def test_rows_stream_and_a_closed_pipe_ends_them_quietly(mode):
    command = [BINARY, ":memory:", f".mode {mode}", LARGE if mode == "box" else ENDLESS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as shell:
        assert b"1" in shell.stdout.read(1000)
        shell.stdout.close()
        assert shell.stderr.read() == b""
