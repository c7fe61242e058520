"""JSON Lines, and arrays of objects."""

import json
from pathlib import Path

import pytest
from importing import refusal, rows, summary, types, values
from support import ok

OBJECTS = [{"id": 1, "note": 'a "}] \\ é\n'}, {"note": "", "id": 2, "tags": ["x", {"y": None}]}]
WANTED = [{**OBJECTS[0], "tags": None}, {**OBJECTS[1], "tags": '["x",{"y":null}]'}]
FORMS = {
    "lines": "".join(json.dumps(one) + "\n" for one in OBJECTS),
    "windows": "\ufeff\r\n" + "\r\n\r\n".join(json.dumps(one, ensure_ascii=False) for one in OBJECTS),
    "wrapped objects": "\n".join(json.dumps(one, separators=(",\n", ": ")) for one in OBJECTS),
    "array": json.dumps(OBJECTS),
    "indented array": json.dumps(OBJECTS, indent=2),
    "indented objects": "\n".join(json.dumps(one, indent=2) for one in OBJECTS),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_columns_are_the_union_of_the_keys(form):
    summary(FORMS[form], name="t")
    assert rows() == WANTED


def test_values_keep_their_kind_and_their_digits():
    summary(
        '{"n": 1, "big": 12345678901234567890, "s": "007", "q": "5", "b": true, "mix": 1.50, "in": [1.10], "f": NaN}\n'
        '{"n": 2.5, "big": 1, "s": "\\u0000\\ud83d\\ude00", "q": "6", "b": false, "mix": "x", "f": -Infinity}\n'
        '{"n": "NA", "mix": true, "day": "25.03.2024"}\n',
        name="t.jsonl",
    )
    assert values() == [
        [1.0, "12345678901234567890", "007", "5", 1, "1.50", "[1.10]", None, None],
        [2.5, "1", "\0😀", "6", 0, "x", None, float("-inf"), None],
        [None, None, None, None, None, "true", None, None, "2024-03-25"],
    ]


def test_keys_that_sqlite_takes_for_one_name_get_a_column_each():
    summary('{"id": 1, "": 2, "a\\"b": 3}\n{"ID": 4}\n', name="t.ndjson")
    assert list(types()) == ["id", "column2", 'a"b', "ID_2"]
    assert values() == [[1, 2, 3, None], [None, None, None, 4]]


def test_the_shell_s_json_comes_back():
    summary(
        ok("-json", ":memory:", "SELECT value AS n, 'x' || value AS s FROM generate_series(1, 2)"),
        name="t.json",
    )
    assert rows() == [{"n": 1, "s": "x1"}, {"n": 2, "s": "x2"}]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"a": 1}\n{"a": \n', "line 2: this is not valid JSON"),
        ('{"a": 1}\n{"a": 1}\0x\n', "line 2: this is not valid JSON"),
        ('{"a": 1}\n7\n', "line 2: this JSON is not an object"),
        ('{"a": 1, "a": 2}\n', 'line 1: the object has the key "a" twice'),
        ('{"a": "\\ud83d"}\n', "line 1: a string has an escape that is only half of a character"),
        ('[{"a": 1},\n{"a": 2}', "line 2: the file ends before its array does"),
        ("[[1, 2]]", "is not a JSON object"),
        ("[]", "has no JSON object with a key"),
        ('{"a": ' + "[" * 2000 + "]" * 2000 + "}", "line 1: this is not valid JSON"),
        (
            "".join(f'{{"k{i}": 1}}\n' for i in range(2001)),
            "line 2001: the table would have more than the limit",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_bad_json_is_refused_with_its_line(text, complaint):
    assert complaint in refusal(text, name="t.jsonl")


def test_bad_lines_can_be_set_aside():
    summary('{"a": 1}\n{"b": \n{"a": 3}', "--on-error", "skip", name="t.jsonl")
    assert rows() == [{"a": 1}, {"a": 3}]
    assert Path("t.jsonl.rejects").read_text() == '{"b": \n'
