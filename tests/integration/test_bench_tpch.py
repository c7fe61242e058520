"""The tpch suite, on a few rows in dbgen's layout. Nothing here asserts a speed."""

import json
import os

import pytest
from support import ok, run

ORDERS = range(1, 1501)


def line_item(order, number):
    flags = ["A|F", "N|O", "R|F"][order % 3]
    dates = "1994-03-01|1994-03-05|1994-03-09"
    return (
        f"{order}|{order % 20 + 1}|{number}|{number}|{order % 50 + 1}|{order}.25|0.06|0.02|{flags}|{dates}"
        f"|NONE|{['MAIL', 'SHIP', 'RAIL'][number - 1]}|a remark"
    )


TABLES = {
    "region": ["0|ASIA|x", "1|EUROPE|x"],
    "nation": ["0|JAPAN|0|x", "1|GERMANY|1|x"],
    "supplier": [f"{key}|Supplier#{key}|a street|{key % 2}|10-1|-5.50|x" for key in (1, 2, 3)],
    "customer": [f"{key}|Customer#{key}|a lane|{key % 2}|13-1|{key}.00|BUILDING|x" for key in range(1, 31)],
    "part": [f"{key}|green tin|M#1|Brand#12|PROMO BRASS|15|SM BOX|9.00|x" for key in range(1, 21)],
    "partsupp": [f"{part}|{key}|{part}|{key}.75|x" for part in range(1, 21) for key in (1, 2, 3)],
    "orders": [f"{key}|{key % 25 + 1}|F|{key}.50|1994-02-01|1-URGENT|Clerk#1|0|x" for key in ORDERS],
    "lineitem": [line_item(order, number) for order in ORDERS for number in (1, 2, 3)],
}


def write_data(folder, ending="|\n"):
    folder.mkdir()
    for name, rows in TABLES.items():
        (folder / f"{name}.tbl").write_bytes("".join(row + ending for row in rows).encode())
    return folder


def program(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return path


def tpch(*arguments, **options):
    return json.loads(ok("bench", "tpch", "--json", "--quick", *arguments, **options))


def rows_of(report):
    return [query["rows"] for query in report["runs"][0]["queries"]]


@pytest.mark.parametrize(
    ("arguments", "storage", "engines"),
    [
        ([], "in memory", ["native", "vanilla", "CFI"]),
        (["--durable", "--engines=vanilla,--i,C-I", "--repeat=2"], "on disk", ["native", "--i", "C-I"]),
    ],
)
def test_every_engine_answers_every_query(tmp_path, arguments, storage, engines):
    report = tpch("--data", write_data(tmp_path / "data"), *arguments)
    assert (report["suite"], report["storage"], report["scale"]) == ("tpch", storage, 0.0003)
    assert [entry["engine"] for entry in report["runs"]] == engines
    for entry in report["runs"]:
        assert entry["database_bytes"] > entry["warm_bytes"]
        assert [query["query"] for query in entry["queries"]] == list(range(1, 23))
        assert 0 < entry["geometric_mean_seconds"] < entry["seconds"]
    assert rows_of(report) == [3, 20, 0, 0, 1, 1, 0, 0, 2, 0, 0, 2, 2, 1, 0, 0, 1, 0, 1, 0, 0, 1]
    assert os.listdir(tmp_path) == ["data"]


@pytest.mark.parametrize("ending", ["\n", "|\r\n", "\r\n\r\n"])
def test_other_line_endings_give_the_same_data(tmp_path, ending):
    clean = tpch("--engines=native", "--data", write_data(tmp_path / "clean"))
    other = tpch("--engines=native", "--data", write_data(tmp_path / "other", ending))
    assert rows_of(other) == rows_of(clean)
    assert other["runs"][0]["database_bytes"] == clean["runs"][0]["database_bytes"]


@pytest.mark.parametrize(
    "line",
    ["1|2|3", line_item(9999, 1) + "|more|", "x" + line_item(9999, 1), pytest.param("9" * 200000, id="long")],
)
def test_a_bad_line_is_named(tmp_path, line):
    data = write_data(tmp_path / "data")
    with (data / "lineitem.tbl").open("a") as file:
        file.write(line + "\n")
    done = run("bench", "tpch", "--data", data)
    assert (done.returncode, done.stdout) == (1, b"")
    assert f"line 4501 of {data}/lineitem.tbl is not a row of lineitem" in done.stderr.decode()


def test_a_missing_table_is_named(tmp_path):
    (write_data(tmp_path / "data") / "orders.tbl").unlink()
    done = run("bench", "tpch", "--data", "data")
    assert done.returncode == 1 and b"data/orders.tbl: No such file" in done.stderr


def test_the_generator_is_found_on_the_path(tmp_path):
    data = write_data(tmp_path / "data")
    program(data / "tpchgen-cli", f'[ "$1 $2" = "--scale-factor 0.02" ] && cp {data}/*.tbl "$4"')
    assert rows_of(tpch("--scale=0.02", env={"PATH": f"{data}:{os.defpath}"}))[0] == 3
    assert os.listdir(tmp_path) == ["data"]


def test_without_a_generator_it_says_what_to_do(tmp_path):
    done = run("bench", "tpch", "--quick", env={"PATH": str(tmp_path)})
    assert done.returncode == 1 and b"install tpchgen-cli" in done.stderr
    assert not os.listdir(tmp_path)


def test_a_wrong_answer_fails_the_run(tmp_path):
    answers = "yes '0.5 3 1 0 0 0 0 0 0 0 0 0 0' | head -22"
    peer = program(tmp_path / "peer", f'if [ "$1" = --version ]; then echo 4.6.1; else {answers}; fi')
    done = run("bench", "tpch", "--data", write_data(tmp_path / "data"), "--sqlcipher", peer)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"sqlcipher did not give native's answer to query 1" in done.stderr


@pytest.mark.parametrize(
    "arguments", [["--scale=0"], ["--scale=nan"], ["--scale=1x"], ["--scale=1", "--data=."]]
)
def test_bad_arguments_are_usage_errors(arguments):
    assert run("bench", "tpch", *arguments).returncode == 2
