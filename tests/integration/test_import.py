"""`sqlshield import` of plain SQLite files, judged by what sqlite3 reads from the same file."""

import gzip
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from everything import EVERYTHING, assert_holds_everything
from support import BINARY, REFERENCE, ok, reference, run

SCHEMA = "SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY 1, 2"


def plain(*sql, name="plain/p.db"):
    Path(name).parent.mkdir(exist_ok=True)
    done = reference(name, *sql)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="surrogateescape")


def plain_folder():
    return {path.name: path.read_bytes() for path in Path("plain").iterdir()}


def imported(name="plain/p.db"):
    before = plain_folder()
    ok("import", "a.db", name)
    assert plain_folder() == before


def refusal(*flags, name="plain/p.db"):
    done = run("import", "a.db", name, *flags)
    assert (done.returncode, done.stdout) == (1, b""), done.stderr
    return done.stderr.decode()


def assert_same(*queries):
    for query in queries:
        expected = plain(query)
        assert expected, query
        assert ok("a.db", query) == expected, query


def digest(query):
    """A query for a digest of the other's values and their types."""
    return "SELECT hex(sha3_query('" + query.replace("'", "''") + "'))"


@contextmanager
def running_sqlite3(*sql):
    Path("plain").mkdir(exist_ok=True)
    with subprocess.Popen([REFERENCE, "plain/p.db"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdin.write((";\n".join(sql) + ";\nSELECT 'ready';\n").encode())
        shell.stdin.flush()
        while shell.stdout.readline() not in (b"ready\n", b""):
            pass
        yield shell


def test_values_and_rowids_are_kept_exactly():
    plain(
        "CREATE TABLE v(x); INSERT INTO v(rowid, x) VALUES (-5, NULL), (2, ''), (3, x''), (7, x'00ff00'),"
        " (9, 'a' || char(0) || 'b'), (11, CAST(x'ff80' AS TEXT)), (12, 0.1), (13, -0.0), (14, 1e999),"
        " (15, -9223372036854775808), (16, '12'), (17, 12.0), (9223372036854775807, randomblob(3000000));"
        'CREATE TABLE "odd ""%s name"(rowid TEXT PRIMARY KEY, "it\'s %d");'
        'INSERT INTO "odd ""%s name"(oid, rowid, "it\'s %d") VALUES (40, \'b\', 1), (30, \'a\', 2);'
        "CREATE TABLE d(id INTEGER PRIMARY KEY DESC); INSERT INTO d(rowid, id) VALUES (8, 1);"
        "CREATE TABLE hidden(rowid, _rowid_, oid); INSERT INTO hidden VALUES (3, 2, 1), (1, 2, 3);"
        "CREATE TABLE w(a, b, PRIMARY KEY (b, a)) WITHOUT ROWID; INSERT INTO w VALUES (1, 2), (2, 1);"
        "CREATE TABLE g(a INT, b INT AS (a * 2), c INT AS (a * 3) STORED, d ANY) STRICT;"
        "INSERT INTO g VALUES (1, '1'); ALTER TABLE g ADD COLUMN e INT DEFAULT 7;"
        "CREATE TABLE many(id INTEGER PRIMARY KEY, body);"
        "INSERT INTO many SELECT value * 3, randomblob(value % 200) FROM generate_series(1, 20000);"
    )
    imported()
    tables = ["v", '"odd ""%s name"', "d", "hidden", "g", "many"]
    assert_same(SCHEMA, "SELECT * FROM w", *(digest(f"SELECT oid, * FROM {table}") for table in tables))


def test_the_schema_arrives_and_no_trigger_fires():
    plain(
        "PRAGMA user_version = -7; PRAGMA application_id = 1234; PRAGMA ignore_check_constraints = ON;"
        "CREATE TABLE child(parent REFERENCES t, n CHECK (n > 0)); INSERT INTO child VALUES (99, -1);"
        "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT, name UNIQUE); CREATE TABLE audit(what);"
        "INSERT INTO t VALUES (1, 'a'), (50, 'b'); DELETE FROM t WHERE id = 50;"
        "CREATE INDEX lower_name ON t(lower(name)) WHERE id > 0; CREATE VIEW names AS SELECT name FROM t;"
        "CREATE TRIGGER z AFTER INSERT ON t BEGIN INSERT INTO audit VALUES ('z'); END;"
        "CREATE TRIGGER t AFTER INSERT ON t BEGIN INSERT INTO audit VALUES ('t'); END;"
        "CREATE TRIGGER v INSTEAD OF INSERT ON names BEGIN INSERT INTO t(name) VALUES (new.name); END;"
        "ANALYZE"
    )
    imported()
    assert_same(
        SCHEMA,
        "PRAGMA user_version",
        "PRAGMA application_id",
        "SELECT * FROM child",
        "SELECT * FROM sqlite_stat1 ORDER BY 1, 2",
        "SELECT count(*) FROM audit",
        "INSERT INTO names VALUES ('c'); SELECT * FROM t; SELECT * FROM audit; SELECT * FROM sqlite_sequence",
    )


def test_full_text_and_spatial_tables_answer_as_before():
    plain(
        "CREATE TABLE doc(id INTEGER PRIMARY KEY, body);"
        "INSERT INTO doc VALUES (4, 'running dogs'), (6, 'a dog'), (9, 'a private dog');"
        "CREATE VIRTUAL TABLE \"using\" /* USING csv */ USING FTS5(title, body UNINDEXED, tokenize = 'porter');"
        "INSERT INTO \"using\"(rowid, title, body) SELECT id, body, x'00' FROM doc;"
        "INSERT INTO \"using\"(\"using\", rank) VALUES ('rank', 'bm25(5.0)');"
        "CREATE VIRTUAL TABLE words USING fts5vocab('using', row);"
        "CREATE VIRTUAL TABLE outer5 USING fts5(body, content = doc, content_rowid = id);"
        "INSERT INTO outer5(rowid, body) SELECT * FROM doc WHERE id < 9;"
        "CREATE VIRTUAL TABLE unsized USING fts5(body, content = doc, content_rowid = id, columnsize = 0);"
        "INSERT INTO unsized(unsized) VALUES ('rebuild');"
        "CREATE VIRTUAL TABLE outer4 USING fts4(body, content=doc); INSERT INTO outer4(outer4) VALUES ('rebuild');"
        "CREATE VIRTUAL TABLE f3 USING fts3; INSERT INTO f3(docid, content) SELECT * FROM doc;"
        "INSERT INTO f3(f3) VALUES ('automerge=4');"
        'CREATE VIRTUAL TABLE f4 USING fts4(body, languageid="lang");'
        "INSERT INTO f4(docid, body, lang) SELECT id, body, id % 2 FROM doc;"
        "CREATE VIRTUAL TABLE box USING rtree(id, low, high, +label);"
        "INSERT INTO box SELECT value * 2, value / 3.0, value / 2.0, 'n' || value FROM generate_series(1, 500)"
    )
    imported()
    assert_same(
        SCHEMA,
        "SELECT rowid, title, hex(body), rank FROM \"using\"('dog') ORDER BY 1",
        "SELECT * FROM words",
        "SELECT rowid FROM outer5('dog')",
        "SELECT rowid FROM unsized('dog')",
        "SELECT docid FROM outer4 WHERE outer4 MATCH 'dog'",
        "SELECT docid, * FROM f3 WHERE f3 MATCH 'dog'; SELECT * FROM f3_stat WHERE id = 2",
        "SELECT docid, * FROM f4 WHERE f4 MATCH 'dog' AND lang = 1",
        digest("SELECT * FROM box WHERE low > 20 ORDER BY id"),
        "PRAGMA integrity_check(box)",
    )


@pytest.mark.parametrize("module", ["fts5(x, content='')", 'fts5(x, c = "")', "fts4(x, content=)"])
def test_a_contentless_index_is_built_again_from_its_tokens(module):
    plain(
        f"CREATE VIRTUAL TABLE f USING {module}; INSERT INTO f(rowid, x) VALUES (3, 'A big, dog'), (8, 'dog big')"
    )
    imported()
    assert_same(SCHEMA, """SELECT rowid FROM f WHERE f MATCH '"big dog"'""")


def test_a_contentless_index_that_would_differ_is_refused():
    plain(
        "CREATE VIRTUAL TABLE f USING fts5(x, content='', tokenize=porter); INSERT INTO f VALUES ('agreed')"
    )
    assert "drop it from a copy of the file" in refusal()


def test_what_export_writes_comes_back():
    ok("source.db", EVERYTHING)
    ok("export", "source.db", "out.db", "--plain")
    ok("import", "a.db", "out.db")
    assert_holds_everything(lambda query: ok("a.db", query))


def test_utf16_text_and_other_page_sizes_are_read():
    plain("PRAGMA encoding = 'UTF-16be'; PRAGMA page_size = 512; CREATE TABLE é AS SELECT 'ü😀' AS ñ")
    shutil.move("plain/p.db", "plain/what?#%41.db")
    imported("plain/what?#%41.db")
    assert ok("a.db", "SELECT ñ FROM é") == "ü😀\n"


@pytest.mark.parametrize("state", ["closed", "open", "crashed", "copied without its index"])
def test_a_wal_file_is_read_whole_and_left_as_it_is(state):
    with running_sqlite3(
        "PRAGMA journal_mode = WAL", "CREATE TABLE t AS SELECT 1 AS n", "BEGIN", "INSERT INTO t VALUES (2)"
    ) as shell:
        if state == "closed":
            shell.stdin.close()
        elif state != "open":
            shell.kill()
        if state != "open":
            shell.wait()
        if state == "copied without its index":
            Path("plain/p.db-shm").unlink()
        assert Path("plain/p.db-wal").exists() == (state != "closed")
        imported()
    assert ok("a.db", "SELECT n FROM t") == "1\n"


def test_half_a_transaction_is_not_imported():
    with running_sqlite3(
        "CREATE TABLE t(x)",
        "PRAGMA cache_size = 1",
        "BEGIN",
        "INSERT INTO t SELECT randomblob(1000) FROM generate_series(1, 1000)",
    ) as shell:
        shell.kill()
    before = plain_folder()
    assert "read it once with sqlite3" in refusal()
    assert plain_folder() == before


def test_a_second_file_joins_what_is_there():
    ok("a.db", "CREATE TABLE mine(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO mine VALUES (5)")
    ok("a.db", "PRAGMA user_version = 3")
    plain("CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO t VALUES (8)")
    imported()
    assert ok("a.db", "SELECT * FROM sqlite_sequence ORDER BY 1", "PRAGMA user_version") == "mine|5\nt|8\n3\n"


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("CREATE TABLE MINE(x)", 'table "MINE" from plain/p.db: that name already exists'),
        ("CREATE INDEX mine ON t(x)", 'index "mine" from plain/p.db: that name already exists'),
        ("PRAGMA user_version = 4", "its user_version is 4 and the database's is 3"),
        (
            "CREATE VIRTUAL TABLE f USING fts5(x, content=t); INSERT INTO f(rowid, x) VALUES (77, 'gone')",
            "VALUES ('rebuild')",
        ),
    ],
)
def test_a_refusal_changes_nothing(sql, complaint):
    ok("a.db", "CREATE TABLE mine(x); PRAGMA user_version = 3")
    plain("CREATE TABLE t(x); INSERT INTO t VALUES (1)", sql)
    before = Path("a.db").read_bytes()
    assert complaint in refusal()
    assert Path("a.db").read_bytes() == before


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("CREATE TABLE f_content(x); CREATE VIRTUAL TABLE f USING fts5(x, content=f_content)", "reserves"),
        (
            "PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES"
            " ('table', 's', 's', 0, 'CREATE VIRTUAL TABLE s USING spellfix1')",
            "has no module spellfix1",
        ),
        (
            "CREATE TABLE c(x COLLATE nocase); PRAGMA writable_schema = ON;"
            "UPDATE sqlite_schema SET sql = replace(sql, 'nocase', 'klingon')",
            "no such collation sequence: klingon",
        ),
    ],
)
def test_what_cannot_be_carried_over_is_refused_before_a_database_is_made(sql, complaint):
    plain("CREATE TABLE t(x)", ".dbconfig defensive off", sql)
    assert complaint in refusal()
    assert sorted(path.name for path in Path().iterdir()) == ["plain"]


def test_a_damaged_file_leaves_no_partial_copy():
    plain("CREATE TABLE t AS SELECT randomblob(500) FROM generate_series(1, 2000)")
    with Path("plain/p.db").open("r+b") as file:
        file.seek(200 * 4096)
        file.write(bytes(4096))
    assert "malformed" in refusal()
    assert ok("a.db", "SELECT count(*) FROM sqlite_schema") == "0\n"


def test_other_files_are_named_for_what_they_are():
    Path("rows.csv").write_text("a,b\n1,2\n")
    Path("empty").touch()
    ok("shielded.db", "CREATE TABLE t(x)")
    assert "is empty" in refusal(name="empty")
    assert "is a sqlshield database" in refusal(name="shielded.db")
    assert "no such file" in refusal(name="none")
    assert "is a folder" in refusal(name="home")
    assert run("import", "a.db").returncode == 2
    assert not Path("a.db").exists()


def test_a_plain_file_is_no_destination():
    plain("CREATE TABLE t(x)")
    before = plain_folder()
    assert run("import", "plain/p.db", "plain/p.db").returncode == 1
    assert plain_folder() == before


def test_the_new_database_takes_the_given_secret():
    plain("CREATE TABLE t AS SELECT 'a private matter' AS x")
    Path("phrase").write_text("correct horse battery\n")
    ok("import", "a.db", "plain/p.db", "--passphrase-file", "phrase")
    assert b"private" not in Path("a.db").read_bytes()
    assert run("import", "a.db", "plain/p.db").returncode == 4
    assert ok("--passphrase-file", "phrase", "a.db", "SELECT x FROM t") == "a private matter\n"


def summary(*args, **options):
    done = run("import", "a.db", *args, **options)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr
    return done.stderr.decode()


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("way", ["gzipped", "piped", "gzipped and piped", "redirected"])
def test_a_file_that_cannot_be_read_in_place(way, journal):
    plain(
        f"PRAGMA journal_mode = {journal}; CREATE TABLE t AS SELECT randomblob(900) FROM generate_series(1, 999)"
    )
    contents = Path("plain/p.db").read_bytes()
    Path("p.gz").write_bytes(gzip.compress(contents))
    if way == "redirected":
        with Path("plain/p.db").open("rb") as file:
            done = subprocess.run(
                [BINARY, "import", "a.db", "-"], stdin=file, capture_output=True, check=True
            )
        told = done.stderr.decode()
    elif way == "gzipped":
        told = summary("p.gz")
    else:
        told = summary("-", stdin=contents if way == "piped" else Path("p.gz").read_bytes())
    assert_same(digest("SELECT rowid, * FROM t"))
    assert 'Copied 999 rows into table "t".' in told
    assert "still unprotected" in told
    assert ("-wal file" in told) == (journal == "WAL")


def test_a_pipe_that_ends_early_imports_nothing():
    plain("CREATE TABLE t AS SELECT randomblob(900) FROM generate_series(1, 999)")
    done = run("import", "a.db", "-", stdin=Path("plain/p.db").read_bytes()[:100000])
    assert (done.returncode, b"malformed" in done.stderr, Path("a.db").exists()) == (1, True, False)


def test_replacing_drops_namesakes_and_nothing_else():
    ok(
        "a.db",
        "CREATE TABLE mine(x); INSERT INTO mine VALUES (1); CREATE VIEW GAPS AS SELECT 1;"
        "CREATE TABLE w(y); CREATE INDEX old ON w(y); CREATE VIRTUAL TABLE box USING fts5(z); PRAGMA user_version = 3",
    )
    plain(EVERYTHING)
    assert "add --append" in refusal()
    told = summary("plain/p.db", "--replace")
    assert 'Replaced table "w", and dropped its earlier indexes and triggers.' in told
    assert "Set user_version to the file's -7; it was 3." in told
    summary("plain/p.db", "--replace")
    assert_holds_everything(lambda query: ok("a.db", query))
    assert ok("a.db", "SELECT * FROM mine") == "1\n"


def test_replacing_never_drops_what_the_same_import_brought():
    plain("CREATE TABLE t AS SELECT 1 AS x")
    plain("CREATE TABLE t AS SELECT 2 AS x", name="plain/q.db")
    assert "an earlier file of this import" in refusal("plain/q.db", "--replace")
    summary("plain/p.db", "plain/q.db", "--append")
    assert ok("a.db", "SELECT x FROM t") == "1\n2\n"


def test_appending_matches_columns_by_name():
    ok(
        "a.db",
        "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT, b TEXT, a REAL, more DEFAULT 'd', twice);"
        "INSERT INTO t VALUES (1, 'x', 1, 'm', 2); CREATE INDEX i ON t(b); CREATE TABLE loose AS SELECT 1 AS n",
    )
    plain(
        "CREATE TABLE T(A, B, id INTEGER PRIMARY KEY AUTOINCREMENT, twice AS (a * 2));"
        "INSERT INTO t VALUES (3, 4, 5), (0, 0, 70); DELETE FROM t WHERE id = 70; CREATE INDEX i ON t(a);"
        "CREATE TABLE loose AS SELECT 2 AS n; CREATE TABLE new AS SELECT 6 AS n"
    )
    told = summary("plain/p.db", "--append")
    assert 'Added 1 row to table "T".' in told
    assert 'Kept the database\'s index "i", which differs' in told
    assert 'The rows added to "loose" have new rowids.' in told
    queries = [
        "SELECT * FROM t",
        "SELECT * FROM sqlite_sequence",
        "SELECT rowid, n FROM loose",
        "SELECT * FROM new",
    ]
    assert ok("a.db", *queries) == "1|x|1.0|m|2\n5|4|3.0|d|6\nt|70\n1|1\n2|2\n6\n"


def test_appending_to_virtual_tables():
    schema = (
        "CREATE TABLE doc(body); CREATE VIRTUAL TABLE index5 USING fts5(body, content=doc);"
        "CREATE TRIGGER sync AFTER INSERT ON doc BEGIN INSERT INTO index5(rowid, body) VALUES (new.rowid, new.body); END;"
        "CREATE VIRTUAL TABLE f USING fts4(x); CREATE VIRTUAL TABLE g USING fts5(x);"
        "CREATE VIRTUAL TABLE box USING rtree(id, low, high);"
        "INSERT INTO doc VALUES ('{0}'); INSERT INTO f VALUES ('{0}'); INSERT INTO g(rowid, x) VALUES ({1}, '{0}');"
        "INSERT INTO box VALUES ({1}, 0.5, 1)"
    )
    ok("a.db", schema.format("cat", 10))
    plain(schema.format("dog", 20))
    summary("plain/p.db", "--append")
    matches = [f"SELECT rowid FROM {table} WHERE {table} MATCH 'dog'" for table in ["index5", "f", "g"]]
    assert (
        ok("a.db", *matches, "SELECT id FROM box ORDER BY 1", "PRAGMA integrity_check")
        == "2\n2\n20\n10\n20\nok\n"
    )


@pytest.mark.parametrize(
    ("column", "value", "stored"),
    [
        ("INTEGER", "'12'", "12"),
        ("INTEGER", "'n/a'", "'n/a'"),
        ("INTEGER", "2.5", "2.5"),
        ("REAL", "'12.0'", "12.0"),
        ("TEXT", "0.25", "'0.25'"),
        ("BLOB", "'007'", "'007'"),
        ("ANY) STRICT --", "'007'", "'007'"),
        ("INTEGER", "'007'", None),
        ("INTEGER", "' 7'", None),
        ("DATE", "'1e3'", None),
        ("NUMERIC", "'12345678901234567890'", None),
        ("REAL", "'1.50'", None),
        ("DOUBLE", "9007199254740993", None),
        ("REAL", "'9007199254740993'", None),
        ("VARCHAR(9)", "0.1 + 0.2", None),
    ],
)
def test_appending_refuses_a_value_that_could_not_be_had_back(column, value, stored):
    ok("a.db", f"CREATE TABLE t(x {column})")
    plain(f"CREATE TABLE t(x); INSERT INTO t VALUES ({value})")
    if stored:
        summary("plain/p.db", "--append")
    else:
        assert 'the type of column "x" in the database would alter the value' in refusal("--append")
    assert ok("a.db", "SELECT quote(x) FROM t") == (f"{stored}\n" if stored else "")


@pytest.mark.parametrize(
    ("present", "complaint"),
    [
        ("CREATE TABLE t(y)", 'has no column "x"'),
        ("CREATE TABLE t(x CHECK (x > 5))", "CHECK constraint failed"),
        ("CREATE TABLE t(x UNIQUE ON CONFLICT IGNORE); INSERT INTO t VALUES (1)", "UNIQUE constraint failed"),
        ("CREATE VIEW t AS SELECT 1 AS x", "another kind of object"),
        ("CREATE VIRTUAL TABLE t USING fts5(x)", "another kind of object"),
    ],
)
def test_a_refused_append_changes_nothing(present, complaint):
    ok("a.db", present)
    plain("CREATE TABLE first(x); CREATE TABLE t(x); INSERT INTO t VALUES (1)")
    before = Path("a.db").read_bytes()
    assert complaint in refusal("--append")
    assert Path("a.db").read_bytes() == before
