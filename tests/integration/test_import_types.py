"""Each column gets the type that all of its values allow, and no value is altered unasked."""

import random
import re
import shlex
import struct
from pathlib import Path

import pytest
from importing import columns_as_csv, files_here, refusal, rows, summary, types, values
from support import ok

KEPT = None  # as it was typed


def check_columns(cases, *flags, delimiter=","):
    """Each case is its cells, its type and its values. Returns the summary."""
    columns = [[f'"{cell}"' if delimiter in cell else cell for cell in cells] for cells, _, _ in cases]
    said = summary(columns_as_csv(columns, delimiter), *flags)
    table, found = rows(), types()
    for i, (cells, wanted_type, wanted) in enumerate(cases):
        got = [row[f"c{i}"] for row in table[: len(cells)]]
        assert (found[f"c{i}"], repr(got)) == (wanted_type, repr(wanted or cells)), cells
    return said


def test_numbers_are_those_that_lose_nothing():
    check_columns(
        [
            (["1", "-20", "0", " 7 "], "INTEGER", [1, -20, 0, 7]),
            (["9223372036854775807", "-9223372036854775808"], "INTEGER", [2**63 - 1, -(2**63)]),
            (["1", "2.5", "-.5", "1E+03"], "REAL", [1.0, 2.5, -0.5, 1000.0]),
            (["0.30000000000000004", "1.50000000000000000000"], "REAL", [0.30000000000000004, 1.5]),
            (["NA", "n/a", "3", "NULL", "#N/A"], "INTEGER", [None, None, 3, None, None]),
            (["NA", "DE"], "TEXT", KEPT),
            (["NA"], "TEXT", KEPT),
            (["10115", "00601"], "TEXT", KEPT),
            (["+4930123"], "TEXT", KEPT),
            (["1", "12345678901234567890"], "TEXT", KEPT),
            (["9223372036854775808"], "TEXT", KEPT),
            (["10.5", "11.0.1"], "TEXT", KEPT),
            (["9007199254740993", "1.5"], "TEXT", KEPT),
            (["9007199254740993.0"], "TEXT", KEPT),
            (["0.12345678901234567"], "TEXT", KEPT),
            (["1234567890.123456789"], "TEXT", KEPT),
            (["1e999"], "TEXT", KEPT),
            (["1e-999"], "TEXT", KEPT),
            (["1", "0x10"], "TEXT", KEPT),
            (["1", "-"], "TEXT", KEPT),
            (["1,5", "2"], "TEXT", KEPT),
            (["true", "false"], "TEXT", KEPT),
        ]
    )


def test_the_last_row_has_a_say():
    said = summary("version,n\n" + "10.5,1\n" * 100_000 + "11.0.1,2.5\n")
    assert types() == {"version": "TEXT", "n": "REAL"}
    assert 'Text because "11.0.1" on line 100002 is not a number' in said


def test_every_double_is_read_exactly():
    chance = random.Random(1)
    doubles = [struct.unpack("d", struct.pack("Q", chance.randrange(0x7FF << 52)))[0] for _ in range(5000)]
    doubles += [chance.gauss(0, 10 ** chance.randint(-8, 12)) for _ in range(60000)]
    doubles += [2.0**power for power in range(-1022, 1024)]
    cells = [chance.choice(["{!r}", "{:.17g}", "{:.18e}", "{:.6e}"]).format(number) for number in doubles]
    cells = [cell if "." in cell or "e" in cell else cell + ".0" for cell in cells] + list(
        map(repr, doubles[-2046:])
    )
    summary("x\n" + "\n".join(cells))
    assert types() == {"x": "REAL"}
    stored = ok("a.db", "SELECT hex(ieee754_to_blob(x)) FROM t").split()
    assert stored == [struct.pack(">d", float(cell)).hex().upper() for cell in cells]


def test_an_empty_cell_is_null_and_empty_quotes_are_text():
    assert "--null ''" in summary('a,b,c\n1,,""\n2,3,4\n')
    assert values() == [[1, None, ""], [2, 3, "4"]]
    summary('a,b,c\n1,-,""\n2,3,4\n', "--replace", "--null", "", "--null", "-")
    assert values() == [[1, None, None], [2, 3, 4]]
    summary('"a","b"\n"1",""\n"","x"\n', "--replace")
    assert values() == [[1, None], [None, "x"]]


def test_a_semicolon_file_may_have_decimal_commas():
    said = check_columns(
        [
            (["1,5", "-2", "NA"], "REAL", [1.5, -2.0, None]),
            (["1,250"], "REAL", [1.25]),
            (["1.250", "12"], "TEXT", KEPT),
            (["1.250,75"], "TEXT", KEPT),
            (["1,5", "1.5"], "TEXT", KEPT),
        ],
        delimiter=";",
    )
    assert "thousands set off stay text; --type c2=number" in said
    summary("a;b\n1,5;1.250\n", "--replace", "--type", "b=number")
    assert values() == [[1.5, 1250]]


def test_a_mark_that_could_be_either_is_reported_or_asked_for():
    assert '"." is taken for the decimal mark' in summary("a;b\nx;1.250\n")
    assert values() == [["x", 1.25]]
    assert "--decimal" in refusal("a;b\nx;1.250\n", "--replace", "--type", "b=number")
    summary("a;b\nx;1.250\n", "--replace", "--type", "b=number", "--decimal", ",")
    assert values() == [["x", 1250]]
    summary("a\tb\nx\t1,5\n", "--replace", "--decimal", ",")
    assert values() == [["x", 1.5]]


def test_formatted_numbers_are_flagged_and_converted_on_request():
    cases = [
        (["45%", "7.5 %"], "REAL", [45.0, 7.5]),
        (["$1,200", "-$3", "$-4", "($5)"], "INTEGER", [1200, -3, -4, -5]),
        (["1\u00a0234 €", "\u22125", "1'000", "12,34,567"], "INTEGER", [1234, -5, 1000, 1234567]),
        (["1.5", "-Inf"], "REAL", [1.5, float("-inf")]),
        (["007", "+8", "NA"], "INTEGER", [7, 8, None]),
    ]
    said = check_columns([(cells, "TEXT", KEPT) for cells, _, _ in cases])
    assert all(f"--type c{i}=number converts them" in said for i in range(len(cases)))
    check_columns(cases, "--replace", *(f"--type=C{i}=number" for i in range(len(cases))))


def test_a_type_can_be_forced():
    check_columns(
        [
            (["1"], "TEXT", KEPT),
            (["1"], "REAL", [1.0]),
            (["12.0"], "INTEGER", [12]),
            (["25.03.2024"], "TEXT", KEPT),
        ],
        *("--type=c0=text", "--type=c1=REAL", "--type=c2=integer", "--type=c3=text"),
    )


@pytest.mark.parametrize(
    ("cell", "flag", "complaint"),
    [
        ("many", "--type=b=number", 'line 3: "many" in column b is not a number'),
        ('"1,2,3"', "--type=b=real", 'line 3: "1,2,3" in column b is not a number'),
        ("2", "--type=b=date", 'line 2: "1" in column b is not a date'),
        ("2", "--type=z=text", '--type names the column "z", which no file has'),
    ],
)
def test_a_value_that_does_not_fit_a_forced_type_is_refused(cell, flag, complaint):
    assert complaint in refusal(f"a,b\nx,1\ny,{cell}\n", flag)
    assert files_here() == ["t.csv"]


def test_a_fraction_is_no_integer():
    assert 'line 2: "1.5" in column a is not an integer' in refusal("a\n1.5\n", "--type", "a=integer")


def test_dates_with_one_reading_become_iso_8601():
    said = check_columns(
        [
            (["01.04.2024", "25.03.2024", "NA"], "TEXT", ["2024-04-01", "2024-03-25", None]),
            (["1/4/2024", "3/25/2024"], "TEXT", ["2024-01-04", "2024-03-25"]),
            (["01/01/2024"], "TEXT", ["2024-01-01"]),
            (
                ["2024/3/5", "5 Mar 2024", "March 5, 2024", "05-MAR-2024", "Sept. 5 2024"],
                "TEXT",
                ["2024-03-05"] * 4 + ["2024-09-05"],
            ),
            (
                ["3/25/2024 1:05 PM", "3/25/2024 12:00:07 am"],
                "TEXT",
                ["2024-03-25 13:05", "2024-03-25 00:00:07"],
            ),
            (["29.02.2024 09:30:00.25+01:00"], "TEXT", ["2024-02-29 09:30:00.25+01:00"]),
            (
                ["2024-03-25 10:00:00+01", "2024-03-25T10:00-0530"],
                "TEXT",
                ["2024-03-25 10:00:00+01:00", "2024-03-25 10:00-05:30"],
            ),
            (["2024-03-25T10:00:00Z", "2024-03-25"], "TEXT", KEPT),
            (["01/02/2024", "03/04/2024"], "TEXT", KEPT),
            (["25/03/24"], "TEXT", KEPT),
            (["25/03/2024", "03/25/2024"], "TEXT", KEPT),
            (["25/03/2024", "26/03/2024", "29/02/2023"], "TEXT", KEPT),
            (["2024.1.15"], "TEXT", KEPT),
            (["1234-5-6"], "TEXT", KEPT),
        ]
    )
    assert 'dates like "01/02/2024" could have the day or the month first' in said
    assert "--date-format %d/%m/%y" in said
    assert "read month first" in said


def test_a_date_format_settles_the_doubt():
    check_columns(
        [
            (
                ["01/02/2024", "3/4/2024 10:30", "2024-05-06"],
                "TEXT",
                ["2024-02-01", "2024-04-03 10:30", "2024-05-06"],
            ),
            (["01/02/24"], "TEXT", ["2024-01-02"]),
            (["20240325 0930 +0100"], "TEXT", ["2024-03-25 09:30+01:00"]),
            (["7"], "INTEGER", [7]),
        ],
        *("--date-format", "%d/%m/%Y", "--date-format", "c1=%m/%d/%y", "--date-format", "c2=%Y%m%d %H%M %z"),
    )
    said = refusal("d\n01/02/2024\n02/02/2024\n30/02/2024\n", "--replace", "--date-format", "%d/%m/%Y")
    assert 'line 4: "30/02/2024" in column d is not a date of the form %d/%m/%Y' in said
    assert "such as %d/%m/%Y" in refusal("d\n1\n", "--date-format", "DD/MM/YYYY", status=2)


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        ("01-02-2024", "2024-02-01"),
        ("25-Mar-24", "2024-03-25"),
        ("Mar 25 24", "2024-03-25"),
        ("3/4/2024 10:00:00.5", "2024-04-03 10:00:00.5"),
    ],
)
def test_the_suggested_format_works(cell, wanted):
    (suggested,) = shlex.split(re.search("as in --date-format (.*)", summary(f"d\n{cell}\n"))[1])
    summary(f"d\n{cell}\n", "--replace", "--date-format", suggested)
    assert values() == [[wanted]]


def test_a_format_is_never_overruled():
    assert '"03/25/2024"' in refusal("d\n03/04/2024\n03/25/2024\n03/26/2024\n", "--date-format", "%d/%m/%Y")
    refusal("d\n1\n", "--date-format", "%d/%m/%Y %H:%M %p", status=2)


def test_one_file_s_decimal_commas_are_not_another_s():
    Path("u.csv").write_text('k,v\nb,"1,200"\n')
    summary("k;v\na;1,5\n", "u.csv", "--table", "t")
    assert values() == [["a", "1,5"], ["b", "1,200"]]


@pytest.mark.parametrize("kind", ["number", "real", "integer"])
@pytest.mark.parametrize(("mark", "name", "cell"), [(",", "comma", "19.99"), (".", "point", "19,99")])
def test_a_told_decimal_mark_holds_even_if_no_cell_has_it(kind, mark, name, cell):
    text, flags = f"id;amt\n1;{cell}\n2;{cell}\n", ["--decimal", mark, "--type", f"amt={kind}"]
    complaint = f'line 2: "{cell}" in column amt is not a number with the decimal {name} (see --decimal)'
    assert complaint in refusal(text, *flags)
    assert complaint in refusal(text + "3;7\n", *flags)
    assert "2 bad rows" in summary(text, *flags, "--on-error", "skip")
    assert values() == []
    assert complaint in refusal(text, "--decimal", mark, "--append")
