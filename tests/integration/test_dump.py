""".dump: sqlite3's text, and every value back."""

import math
import random
import shutil
import struct
import subprocess

import pytest
from databases import VIOLATION, flip_bit
from dumps import ORDINARY, VIRTUAL, VIRTUAL_REPORT, output, reference_dump
from support import BINARY, REFERENCE, fill, ok, reference, run

OPENING = b"PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n"
LOADERS = [BINARY, REFERENCE, *filter(None, [shutil.which("sqlite3")])]
every_loader = pytest.mark.parametrize("loader", LOADERS, ids=["own", "reference", "system"][: len(LOADERS)])


def reloaded(loader, sql, query, options=""):
    """What `query` prints once the dump of `sql` is in a file. Older shells see virtual tables only then."""
    assert run("-bail", "copy.db", stdin=output(sql, f".dump {options}"), binary=loader).returncode == 0
    return output(query, binary=loader, database="copy.db")


@pytest.mark.parametrize("sql", ["", ORDINARY, VIRTUAL], ids=["empty", "ordinary", "virtual"])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "--data-only",
        "-newlines",
        "--nosys",
        "--preserve-rowids",
        "--data-only --preserve-rowids --nosys",
        "PATIENTS",
        "%e% --nosys sqlite%",
        "early boxes",
        "log posts",
        r"'by\_name' it's%",
    ],
)
def test_the_text_is_that_of_sqlite3(sql, options):
    assert output(sql, f".dump {options}") == reference_dump(sql, options)


@every_loader
def test_an_ordinary_schema_comes_back(loader):
    report = """
        SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat_' ORDER BY name;
        SELECT id, name, weight, hex(photo) FROM patients; SELECT * FROM notes; SELECT * FROM pairs;
        SELECT * FROM "odd ""name"" ; --"; SELECT * FROM log; SELECT * FROM sqlite_sequence;
        SELECT * FROM sqlite_stat1;"""
    assert reloaded(loader, ORDINARY, report) == output(ORDINARY, report)


@every_loader
def test_virtual_tables_come_back(loader):
    report = VIRTUAL_REPORT.replace("ORDER BY name", "WHERE name != 'sqlite_stat4' ORDER BY name")
    assert reloaded(loader, VIRTUAL, report) == output(VIRTUAL, report)


@every_loader
@pytest.mark.parametrize("options", ["", "--newlines"])
def test_any_text_comes_back(loader, options):
    pieces = [b"\0", b"\r", b"\n", b"\r\n", b"'", b"\\", b"\\n", b"\\r", b"\\012", b"\\015", b"\\z", b"\\000"]
    pieces += [
        b"(\\n0)",
        b"(",
        b"0",
        b"12",
        b"z",
        b"\xff",
        b"\xc3",
        "é".encode(),
        b";",
        b"\ngo\n",
        b"\n.quit\n",
    ]
    pieces += [b"unistr('\\u0041')", b"--", b"/*", b"\x1a"]
    chance = random.Random(5)
    texts = [b"".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(3000)] + [b"\0" * 5000]
    sql = "CREATE TABLE t(x);" + "".join(
        f"INSERT INTO t VALUES (CAST(x'{text.hex()}' AS TEXT));" for text in texts
    )

    found = reloaded(loader, sql, "SELECT typeof(x), hex(x) FROM t", options)
    assert found.decode().splitlines() == [f"text|{text.hex().upper()}" for text in texts]


@every_loader
def test_any_double_comes_back(loader):
    chance = random.Random(7)
    reals = [0.0, -0.0, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, math.inf, -math.inf]
    reals += [2.0**63, -(2.0**63), 2.0**63 - 1024, 2.0**53 + 2, 0.1, 1e23]
    reals += [-math.nextafter(2.0**n, side) for n in range(-1074, 1024) for side in (0, 2.0**n, math.inf)]
    reals += [-math.nextafter(math.inf, 0), math.nextafter(1.7976931348623157e308, 0)]
    reals += [struct.unpack("d", chance.randbytes(8))[0] for _ in range(10000)]
    reals += [chance.uniform(-1, 1) * 10.0 ** chance.randint(-323, -280) for _ in range(3000)]
    patterns = [struct.pack(">d", real).hex().upper() for real in reals if not math.isnan(real)]
    sql = "CREATE TABLE t(x);" + "".join(
        f"INSERT INTO t VALUES (ieee754_from_blob(x'{p}'));" for p in patterns
    )

    assert reloaded(loader, sql, "SELECT hex(ieee754_to_blob(x)) FROM t").decode().split() == patterns


def test_the_header_numbers_are_in_a_whole_dump_only():
    sql = "PRAGMA user_version = 7; PRAGMA application_id = -2;"
    assert output(sql, ".dump") == OPENING + b"PRAGMA user_version=7;\nPRAGMA application_id=-2;\nCOMMIT;\n"
    assert output(sql, ".dump t") == OPENING + b"COMMIT;\n"
    assert output(sql, ".dump --data-only") == b""


@every_loader
@pytest.mark.parametrize("content", ["posts", "shown"])
@pytest.mark.parametrize(
    "change", ["DELETE FROM posts WHERE rowid = 1", "CREATE INDEX narrow ON posts(body, n)"]
)
def test_rowids_that_an_index_holds_are_kept(loader, content, change):
    sql = f"""
        CREATE TABLE posts(body TEXT, n INT, twice AS (n * 2) STORED);
        INSERT INTO posts VALUES ('z', 1), ('y', 2), ('x', 3); {change};
        CREATE VIEW shown AS SELECT rowid, body FROM posts;
        CREATE VIRTUAL TABLE f USING fts5(body, content='{content}'); INSERT INTO f(f) VALUES ('rebuild');"""
    assert reloaded(loader, sql, "SELECT rowid, body FROM f('x')") == b"3|x\n"


@every_loader
def test_what_would_stop_a_load_is_left_out_or_closed(loader):
    sql = "CREATE TABLE gone(id INTEGER PRIMARY KEY AUTOINCREMENT); DROP TABLE gone; CREATE TABLE t(x);\n"
    dump = ok(":memory:", sql, "CREATE INDEX i ON t(x) /* open", "CREATE VIEW v AS SELECT 1 -- one", ".dump")
    assert output(dump, "SELECT name FROM sqlite_schema ORDER BY 1", binary=loader) == b"i\nt\nv\n"


def test_a_temporary_table_does_not_stand_in_for_its_namesake():
    sql = "CREATE TABLE t(x); INSERT INTO t VALUES (1); CREATE TEMP TABLE t(a, b);"
    assert output(sql, ".dump --data-only") == b"INSERT INTO t VALUES(1);\n"


def test_an_open_transaction_is_dumped_and_stays_open():
    script = "CREATE TABLE t(x); BEGIN; INSERT INTO t VALUES (1);\n.dump --data-only\nROLLBACK; SELECT count(*) FROM t;"
    assert output(script) == b"INSERT INTO t VALUES(1);\n0\n"


def test_a_dump_is_one_snapshot():
    ok("a.db", fill(5000) + "CREATE TABLE later(x); INSERT INTO later VALUES ('old')")
    with subprocess.Popen([BINARY, "a.db", ".dump"], stdout=subprocess.PIPE) as dumping:
        dumping.stdout.read(1000)
        run("a.db", ".timeout 0", "UPDATE later SET x = 'new'")
        assert dumping.stdout.read().endswith(b"INSERT INTO later VALUES('old');\nCOMMIT;\n")


@pytest.mark.parametrize("options", ["", "--data-only"])
def test_a_failure_ends_the_dump_with_a_rollback(tmp_path, options):
    ok("a.db", fill(5000))
    flip_bit("a.db", (tmp_path / "a.db").stat().st_size // 2)
    done = run("a.db", f".dump {options}")

    assert done.returncode == VIOLATION
    assert done.stdout.endswith(b"');\nROLLBACK; -- due to errors\n")
    assert done.stderr.startswith(b"Error: the dump is incomplete: ")


def test_an_unknown_option_writes_nothing():
    done = run(":memory:", ".dump --schema-only")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"Usage: .dump" in done.stderr


@pytest.mark.parametrize("loader", [run, reference])
def test_a_line_that_a_shell_takes_for_a_semicolon(loader):
    sql = "CREATE TABLE t(a,\n  go\n); CREATE VIEW v AS SELECT 8\n/ -- by\n2, '\n/\n'"
    done = loader(stdin=ok(":memory:", sql, ".dump") + "SELECT * FROM v; SELECT go FROM t;")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"4|\n/\n\n", b"")
