"""Tables that exist, bad rows, several files, pipes, and the promise that it is all or nothing."""

import gzip
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from importing import files_here, refusal, rows, summary, types, values
from support import BINARY, ok, reference, run
from terminal import terminal


def test_a_rerun_never_doubles_the_rows():
    summary("a\n1\n")
    assert "already exists; add --append, --upsert KEY or --replace" in refusal("a\n1\n", name="T.csv")
    assert b"is named twice" in run("import", "a.db", "t.csv", "./t.csv", "--append").stderr
    assert values() == [[1]]


def test_append_matches_columns_by_name_and_keeps_their_types():
    ok("a.db", "CREATE TABLE t(zip TEXT, n INTEGER, kg REAL, day DATE, free, made DEFAULT 'now')")
    said = summary("KG;n;Zip;day;free\n1,5;NA;10115;25.03.2024;7\n2;3;NA;;8\n", "--append")
    assert values() == [["10115", None, 1.5, "2024-03-25", 7, "now"], ["NA", 3, 2.0, None, 8, "now"]]
    assert "no column made" in said
    summary("00601,1,2,2024-01-01,x,then\n", "--append", "--no-header")
    assert values()[2] == ["00601", 1, 2.0, "2024-01-01", "x", "then"]
    assert "has no column other" in refusal("zip,other\n1,2\n", "--append")
    assert "it has 6 columns and the file has 2" in refusal("1,2\n", "--append", "--no-header")


@pytest.mark.parametrize(
    ("declared", "first", "cell"),
    [
        ("INTEGER", "1", "00601"),
        ("INTEGER", "1", "+49"),
        ("INTEGER", "1", "12345678901234567890"),
        ("INTEGER", "1", "many"),
        ("REAL", "1", "9007199254740993"),
        ("DECIMAL(10, 2)", "1", "007"),
        ("STRING", "x\nx", "1.10"),
        ("STRING", "x\nx", "007"),
    ],
)
def test_append_refuses_a_value_that_the_type_would_alter(declared, first, cell):
    ok("a.db", f"CREATE TABLE t(a {declared})")
    assert f'"{cell}" in column a' in refusal(f"a\n{first}\n{cell}\n", "--append")
    assert values() == []


def test_append_never_mixes_spellings_of_dates():
    summary("d\n25.03.2024\n")
    assert "--date-format %d.%m.%Y" in refusal("d\n01.04.2024\n", "--append")
    summary("d\n01.04.2024\n", "--append", "--date-format", "%d.%m.%Y")
    assert values() == [["2024-03-25"], ["2024-04-01"]]
    summary("d\n01.04.2024\n", "--replace")
    assert "the table's dates are not ISO 8601" in summary("d\n25.04.2024\n", "--append")
    assert values() == [["01.04.2024"], ["25.04.2024"]]


def test_upsert_updates_by_key_and_adds_the_rest():
    assert "Made the unique index" in summary(
        "shop,sku,n,note\nA,1,5,old\nB,1,6,old\n", "--upsert", "shop, SKU"
    )
    for counts in ("1 row added, 1 updated", "0 rows added, 2 updated"):
        assert counts in summary("sku,shop,n\n1,A,7\n2,A,8\n", "--upsert", "sku,shop")
        assert values() == [["A", 1, 7, "old"], ["B", 1, 6, "old"], ["A", 2, 8, None]]
    assert "line 2: the key sku is missing" in refusal("sku,shop\n,A\n", "--upsert", "sku,shop")
    assert "already share a value of sku" in refusal("sku,n\n1,1\n", "--upsert", "sku")
    assert '--upsert names "id"' in refusal("sku,n\n1,1\n", "--upsert", "id")


def test_append_takes_account_of_what_a_column_holds():
    ok("a.db", "CREATE TABLE t(n INTEGER, price DECIMAL); INSERT INTO t VALUES (1, 1.5)")
    assert "add --decimal , --type n=number" in refusal("n;price\n1.200;2\n", "--append")
    assert '"pending" in column price' in refusal("price\npending\n", "--append")
    ok("a.db", "CREATE VIRTUAL TABLE f USING fts5(body)")
    summary("body\n1.10\n", "--append", "--table", "f")
    assert values("SELECT * FROM f") == [["1.10"]]
    summary("a,b\n1,\n", "--replace")
    summary("a,b\n2,5\n", "--append")
    assert values() == [[1, None], [2, 5]]


def test_upsert_finds_a_key_however_the_rest_of_the_file_reads():
    summary("k,v\n25/02/2024,1\n", "--upsert", "k")
    summary("k,v\n25/02/2024,2\nTotal,2\n", "--upsert", "k", "--on-error", "skip")
    assert values() == [["2024-02-25", 2]]
    ok(
        "a.db",
        "DROP TABLE t; CREATE TABLE t(k, v); INSERT INTO t VALUES (1, 0); CREATE TABLE u AS SELECT '1' k, 0 v",
    )
    summary("k,v\n1,2\nx,2\n", "--upsert", "k", "--on-error", "skip")
    summary("k,v\n1,2\n", "--upsert", "k", "--table", "u")
    assert values("SELECT * FROM t UNION ALL SELECT * FROM u") == [[1, 2], ["1", 2]]


def test_a_cell_that_a_row_lacks_leaves_the_stored_value_or_the_default():
    ok(
        "a.db",
        "CREATE TABLE t(k PRIMARY KEY, name NOT NULL, v, w DEFAULT 7); INSERT INTO t VALUES ('a', 'A', 1, 42), ('b', 'B', 1, NULL)",
    )
    summary("k,v\na,2\n", "--upsert", "k")
    Path("u.jsonl").write_text('{"k": "b", "v": null}\n{"k": "c", "name": "C"}\n')
    summary("k,w\na,43\n", "u.jsonl", "--table", "t", "--upsert", "k")
    summary('{"k": "d", "name": "D"}\n{"k": "e", "name": "E", "w": null}', "--append", name="t.jsonl")
    assert values() == [
        ["a", "A", 2, 43],
        ["b", "B", None, None],
        ["c", "C", None, 7],
        ["d", "D", None, 7],
        ["e", "E", None, None],
    ]
    assert "NOT NULL constraint failed: t.name" in refusal("k,v\nz,1\n", "--upsert", "k")
    assert "--no-header is for CSV" in refusal('{"k": 1}', "--append", "--no-header", name="t.jsonl")


def test_replace_keeps_the_indexes_and_triggers_that_still_apply():
    summary("a,b\n1,2\n", "--replace")
    ok("a.db", "CREATE UNIQUE INDEX ia ON t(a); CREATE INDEX ib ON t(b); CREATE TABLE log(a)")
    ok("a.db", "CREATE TRIGGER note AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.a); END")
    assert "UNIQUE constraint failed" in refusal("a\n1\n1\n", "--replace")
    assert "no such column: new.a, in an index or trigger" in refusal("b\n1\n", "--replace")
    assert "The index ib went" in summary("a,c\nx,y\n", "--replace")
    assert rows() == [{"a": "x", "c": "y"}]
    assert values("SELECT name FROM sqlite_schema WHERE tbl_name = 't' ORDER BY 1") == [
        ["ia"],
        ["note"],
        ["t"],
    ]
    assert values("SELECT * FROM log") == []


@pytest.mark.parametrize("order", [1, -1])
def test_replace_never_drops_what_another_file_has_just_brought(order):
    summary("a\nold\n")
    reference("p.db", "CREATE TABLE t AS SELECT 1 AS a")
    assert (
        b"an earlier file of this import"
        in run("import", "a.db", *["t.csv", "p.db"][::order], "--replace").stderr
    )
    assert values() == [["old"]]


def test_a_row_that_the_table_refuses_is_named_by_its_line():
    ok("a.db", "CREATE TABLE t(id INTEGER PRIMARY KEY ON CONFLICT IGNORE)")
    said = refusal("id\n" + "".join(f"{i}\n" for i in range(20000)) + "7\n20001\n", "--append")
    assert "t.csv, line 20002: UNIQUE constraint failed: t.id" in said
    assert values() == []


def test_bad_rows_are_set_aside_as_they_stood():
    ok("a.db", "CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT NOT NULL)")
    lines = [
        b"1,a\n",
        b"1,again\n",
        b"2,\n",
        b"3,b,c\n",
        b'4,"open\n',
        b"5,e\n",
        b'6,"f\ng"\n',
        b"x,h\n",
        b"7,\xe9",
    ]
    Path("t.csv.rejects").write_text("mine")
    said = summary(b"id,name\n" + b"".join(lines), "--append", "--on-error", "skip")
    assert values() == [[1, "a"], [5, "e"], [6, "f\ng"]]
    assert Path("t.csv.rejects").read_text() == "mine"
    assert Path("t.csv.2.rejects").read_bytes() == b"id,name\n" + b"".join(lines[1:5] + lines[7:]) + b"\n"
    assert Path("t.csv.2.rejects").stat().st_mode & 0o077 == 0
    assert [line.split(":")[0].strip() for line in said.splitlines() if line.startswith("    line")] == [
        f"line {number}" for number in (3, 4, 5, 6, 10, 11)
    ]
    assert said.endswith("Imported 3 rows in 1 table into a.db; 6 bad rows set aside.\n")


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("t.csv", "a,b\n1,2.5\n3,4.5BAD,\n", []),
        ("t.tsv", "a\tb\n1\t2.5\n3\t4.5BAD\t\n", ["--no-quotes", "--upsert", "a"]),
        ("t.csv", "sep=:\na:b\n1:2.5\n3:4.5BAD:\n", []),
        ("t.csv", "x\n1;2,5\n3;4,5BAD;\n", ["--skip=1", "--no-header", "--delimiter=;", "--decimal=,"]),
        ("my file.csv", "a,b\n1,$2.5\n3,$4.5BAD\n", ["--table=t", "--type", "b=number", "--null", "-"]),
        ("t.csv", "ä,b\n1,2.5\n3,4.5BAD,\n".encode("utf-16"), ["--encoding=UTF-16"]),
        ("t.jsonl", '{"a": 1, "b": 2.5}\n{"a": 3, "b": 4.5BAD}\n', []),
        ("t.csv", "a,b\n1,2.5\n3,4.5BAD,\n", ["--passphrase-file=phrase"]),
    ],
)
def test_the_summary_gives_the_command_that_imports_the_mended_rejects(name, text, flags):
    Path("phrase").write_text("sesame")
    assert "Mend" not in summary(text, "--on-error=skip", "--dry-run", *flags, name=name)
    said = summary(text, "--on-error=skip", *flags, name=name)
    rejects = Path(f"{name}.rejects")
    rejects.write_text(re.sub(r"BAD[,;:\t]?", "", rejects.read_text()))
    ok(*shlex.split(re.search(r"and then run: sqlshield (.*)", said)[1]))
    key = [flag for flag in flags if "passphrase" in flag]
    assert ok(*key, "a.db", ".tables", "SELECT * FROM t") == "t\n1|2.5\n3|4.5\n"


@pytest.mark.parametrize("count", [15, 16, 17, 70001])
def test_a_new_table_gets_every_good_row_in_order(count):
    lines = [f"{i},x{i}\n" + ("bad\n" if i % 7 == 3 else "") for i in range(1, count + 1)]
    assert f"Imported {count} rows" in summary("n,s\n" + "".join(lines), "--on-error", "skip")
    assert values("SELECT count(*), sum(n = rowid AND s = 'x' || n) FROM t") == [[count, count]]


def test_skipping_stops_when_a_trigger_ends_the_transaction():
    ok(
        "a.db",
        "CREATE TABLE t(a); CREATE TRIGGER no BEFORE INSERT ON t WHEN new.a = 2 BEGIN SELECT RAISE(ROLLBACK, 'no'); END",
    )
    assert "line 4: no" in refusal("a\n1\n1,1\n2\n3\n", "--append", "--on-error", "skip")
    assert values() == []
    assert not Path("t.csv.rejects").exists()


def test_several_files_are_one_transaction():
    ok("a.db", "CREATE TABLE u(a NOT NULL, b)")
    Path("t.csv").write_text("a\n1\n1,2\n")
    Path("u.csv").write_text("a,b\n1,1\n")
    Path("v.sql").write_text("CREATE TABLE v(a);\nINSERT INTO nowhere VALUES (1);\n")
    done = run("import", "a.db", "t.csv", "u.csv", "v.sql", "--append", "--on-error", "skip")
    assert (done.returncode, done.stderr.endswith(b"Nothing was imported.\n")) == (1, True)
    assert values("SELECT name, (SELECT count(*) FROM u) FROM sqlite_schema") == [["u", 0]]
    assert not Path("t.csv.rejects").exists()


def test_files_for_one_table_share_its_types():
    Path("1.csv").write_text("zip,n\n10115,1\n")
    Path("2.tsv.gz").write_bytes(gzip.compress(b"N\tzip\tnote\n2.5\t00601\tx\n"))
    Path("3.jsonl").write_text('{"n": 3}\n')
    ok("import", "a.db", "1.csv", "2.tsv.gz", "3.jsonl", "--table", "t")
    assert types() == {"zip": "TEXT", "n": "REAL", "note": "TEXT"}
    assert values() == [["10115", 1.0, None], ["00601", 2.5, "x"], [None, 3.0, None]]


def test_a_dry_run_reports_and_changes_nothing():
    said = summary("a\n1\n1,2\n", "--dry-run", "--on-error", "skip")
    assert "a  INTEGER" in said
    assert "Would import 1 row" in said
    assert files_here() == ["t.csv"]
    summary("a\n1\n", "--upsert", "a")
    assert "Would import 2 rows" in summary("a\n2\n3\n", "--replace", "--dry-run")
    assert "UNIQUE" in refusal("a\n1\n", "--append", "--dry-run")
    assert values() == [[1]]


def test_a_pipe_is_kept_on_disk_only_encrypted():
    Path("scratch").mkdir()
    text = b"n,note\n" + b"1,a private matter\n" * 50000
    environment = {**os.environ, "TMPDIR": str(Path("scratch").resolve())}
    with subprocess.Popen(
        [BINARY, "import", "a.db", "-"], stdin=subprocess.PIPE, env=environment
    ) as importer:
        importer.stdin.write(text)
        importer.stdin.flush()
        assert list(Path("scratch").iterdir()) == []
        if os.geteuid() == 0:  # others may not look into a process that cannot be dumped
            (spool,) = (
                fd for fd in Path(f"/proc/{importer.pid}/fd").iterdir() if "scratch" in str(fd.readlink())
            )
            assert len(spool.read_bytes()) > len(text) // 2
            assert b"private" not in spool.read_bytes()
    assert values("SELECT count(*), min(note) FROM stdin") == [[50000, "a private matter"]]
    ok("import", "a.db", "-", "--table", "t", stdin=gzip.compress(b'{"a": 1}'))
    assert values() == [[1]]


def test_ctrl_c_while_waiting_for_input_makes_nothing():
    with subprocess.Popen(
        [BINARY, "import", "a.db", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as importer:
        importer.stdin.write(b"1\n" * 200000)
        importer.stdin.flush()
        importer.send_signal(signal.SIGINT)
        importer.stdin.close()
        assert b"interrupted" in importer.stderr.read()
    assert (importer.returncode, files_here()) == (1, [])


def test_a_terminal_sees_progress_and_ctrl_c_changes_nothing():
    ok(
        "a.db",
        "CREATE TABLE t(n); CREATE TRIGGER endless AFTER INSERT ON t WHEN new.n = 100000 BEGIN"
        " SELECT count(*) FROM generate_series(1, 1e18); END",
    )
    Path("t.csv").write_text("n\n" + "".join(f"{i}\n" for i in range(200000)))
    with terminal("import", "a.db", "t.csv", "--append") as screen:
        assert "% " in screen.read_until(" rows, ")
        screen.interrupt()
        screen.read_until("Nothing was imported.")
        assert screen.process.wait() == 1
    assert values() == []


def test_a_terminal_gets_names_and_values_escaped():
    Path("t.csv").write_text("a\x1b[2J,b\n1,2\n3,4\n5,\x1b[31m\n")
    with terminal("import", "a.db", "t.csv") as screen:
        said = screen.read_until("Imported")
    assert "a\\x1b[2J" in said
    assert '"\\x1b[31m" on line 4' in said


def test_a_file_that_changes_between_the_readings_is_refused():
    Path("t.csv").write_text("a\n1\n")
    os.mkfifo("phrase")
    command = [BINARY, "import", "a.db", "t.csv", "--passphrase-file", "phrase"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as importer:
        with Path("phrase").open("w") as phrase:  # opens after the first reading
            Path("t.csv").write_text("a\n1\n2\n")
            phrase.write("correct horse battery\n")
        assert b"changed while it was read" in importer.stderr.read()


@pytest.mark.parametrize(
    "flags",
    [
        ["--append", "--replace"],
        ["--on-error", "ignore"],
        ["--delimiter", "||"],
        ["--skip", "-1"],
        ["--type", "a"],
        ["--type", "a=money"],
        ["--format", "xlsx"],
        ["--decimal", "'"],
        ["--table", ""],
        ["--format", "sql", "--table", "t"],
    ],
)
def test_a_wrong_option_is_a_usage_error(flags):
    assert "Usage: sqlshield import" in refusal("a\n1\n", *flags, status=2)
    assert files_here() == ["t.csv"]
