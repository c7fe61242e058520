"""`sqlshield import` of SQL dumps."""

import gzip
from pathlib import Path

import pytest
from databases import ERROR, fails, remarks
from dumps import ORDINARY, VIRTUAL, VIRTUAL_REPORT, as_bytes, output, reference_dump, reference_output
from support import ok

OWN = "CREATE TABLE t(id INTEGER, name TEXT); INSERT INTO t VALUES (1, 'own');"
ROW = "INSERT INTO t VALUES (2, 'new');\n"
DUMPS_OF_T = {
    "create": "CREATE TABLE t(id INTEGER, name TEXT);\n" + ROW,
    "if not exists": 'CREATE TABLE IF NOT EXISTS "T"(id INTEGER, name TEXT);\n' + ROW,
    "drop": "DROP TABLE IF EXISTS [t];\nCREATE TABLE t(id INTEGER, name TEXT);\n" + ROW,
    "data only": ROW,
    "qualified": "WITH n(x) AS (SELECT (2)) INSERT OR ABORT INTO main.`t` SELECT x, 'new' FROM n;",
}


def saved(script, name="d.sql"):
    Path(name).write_bytes(as_bytes(script))
    return name


def imported(script, *flags):
    return remarks("import", "a.db", saved(script), *flags)


def refusal(script, *flags):
    """The error, after which the database must be as it was."""
    before = ok("a.db", ".dump")
    message = fails(ERROR, "import", "a.db", saved(script), *flags)
    assert ok("a.db", ".dump") == before
    return message


def test_a_gzipped_dump_comes_back_as_it_was():
    dump = reference_dump(ORDINARY)
    summary = remarks("import", "a.db", saved(gzip.compress(dump), "d.sql.gz"))

    assert output(".dump", database="a.db") == dump
    assert "9 rows in 6 tables" in summary
    assert "Kept text that is not UTF-8 byte for byte, first on line 14 of d.sql.gz" in summary


@pytest.mark.parametrize("afterwards", ["", "VACUUM;"])
def test_virtual_tables_are_imported_and_replaced(afterwards):
    dump, expected = reference_dump(VIRTUAL + afterwards), reference_output(VIRTUAL, VIRTUAL_REPORT)

    for flags in [], ["--replace"]:
        assert "514 rows in 9 tables" in imported(dump, *flags)
        assert output(VIRTUAL_REPORT, database="a.db") == expected
    assert "already has the table" in refusal(dump)
    assert "cannot be appended to a virtual table" in refusal(dump, "--append")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_files_line_ending_is_not_data(ending):
    script = "\ufeff-- note\n# note\nCREATE TABLE t(x); INSERT INTO t\nVALUES ('a\n.b;'); /* c\n; */ ;;\n"
    imported(script.replace("\n", ending))
    assert ok("a.db", "SELECT hex(x) FROM t") == "610A2E623B\n"


def test_another_line_ending_is_data():
    imported("CREATE TABLE t(x);\nINSERT INTO t VALUES ('\r\n\r');\n")
    assert ok("a.db", "SELECT hex(x) FROM t") == "0D0A0D\n"


def test_another_encoding_must_be_named():
    script = "CREATE TABLE t(x);\nINSERT INTO t VALUES ('é');\n".encode("latin-1")
    assert "d.sql, line 2: the text is not UTF-8; name its encoding" in refusal(script)
    imported(script, "--encoding", "latin1")
    assert ok("a.db", "SELECT x FROM t") == "é\n"


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("INSERT INTO u\nVALUES (1),\n(2 2);", 'line 5: near "2": syntax error'),
        ("INSERT INTO u VALUES (1); INSERT\nINTO u VALUES (1);", "line 3: UNIQUE constraint failed: u.x"),
        (
            "INSERT INTO u VALUES (1); INSERT OR ROLLBACK INTO u VALUES (1);",
            "line 3: UNIQUE constraint failed",
        ),
        ("INSERT INTO u VALUES ($1);", "line 3: the statement has a parameter"),
        ("INSERT INTO u VALUES (1),\n(2)", "line 3: the file ends inside this statement"),
        ("INSERT INTO u VALUES ('a;\n", "line 3: the file ends inside this statement"),
        ("/* cut", "line 3: the file ends inside a comment"),
        (
            "BEGIN;\nINSERT INTO u VALUES (1);\n",
            "line 3: the transaction that begins here is never committed",
        ),
        (
            "SAVEPOINT a; SAVEPOINT b; RELEASE b;",
            "line 3: the transaction that begins here is never committed",
        ),
        ("BEGIN;\nBEGIN; COMMIT;", "line 4: a second transaction begins"),
        ("BEGIN;\nROLLBACK; -- due to errors\n", "line 4: the dump rolls itself back"),
        (".shell true\n", "line 3: an import runs no dot-commands"),
        ("ATTACH ':memory:' AS m;", "line 3: attaching or detaching a database reaches outside"),
        ("VACUUM main INTO 'copy.db';", "line 3: VACUUM INTO reaches outside"),
        ("/**/ pragma main.\"VME_MODE\" = 'C-i';", 'line 3: PRAGMA "VME_MODE" reaches outside'),
        ("SELECT '\0';", "line 3: it holds a NUL byte"),
    ],
)
def test_an_error_gives_file_line_and_cause_and_undoes_a_commit(rest, message):
    assert f"d.sql, {message}" in refusal("BEGIN; CREATE TABLE u(x UNIQUE);\nEND TRANSACTION;\n" + rest)


@pytest.mark.parametrize(
    ("script", "dialect"),
    [
        ("-- MySQL dump 10.13\n/*!40101 SET NAMES utf8 */;\nLOCK TABLES t WRITE;\n", "MySQL"),
        ("CREATE TABLE `t` (`id` int) ENGINE=InnoDB;\n", "MySQL"),
        ("--\n-- PostgreSQL database dump\n--\n\n\\restrict abc\nSET lock_timeout = 0;\n", "PostgreSQL"),
        ("COPY t (id) FROM stdin;\n1\n\\.\n", "PostgreSQL"),
    ],
)
def test_another_databases_dump_is_named(script, dialect):
    assert f"This looks like a {dialect} dump" in refusal(script)


def test_harmless_statements_are_skipped_and_reported_once():
    summary = imported("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; VACUUM; VACUUM;" + OWN)
    assert [line for line in summary.splitlines() if line.startswith("Skipped")] == [
        f"Skipped {what}, which changes no data."
        for what in ("PRAGMA journal_mode", "PRAGMA foreign_keys", "VACUUM")
    ]


def test_savepoints_work_inside_the_import():
    imported(OWN + "SAVEPOINT a; DELETE FROM t; ROLLBACK TO a; RELEASE SAVEPOINT A;")
    assert ok("a.db", "SELECT * FROM t") == "1|own\n"


@pytest.mark.parametrize("script", DUMPS_OF_T.values(), ids=DUMPS_OF_T)
def test_an_existing_table_needs_append_or_replace(script):
    ok("a.db", OWN)
    assert 'line 1: the database already has the table "t"; add --append' in refusal(script)

    assert 'Appended to the table "t" that the database had.' in imported(script, "--append")
    assert ok("a.db", "SELECT * FROM t") == "1|own\n2|new\n"

    assert "1 row in 1 table" in imported(script, "--replace")
    assert ok("a.db", "SELECT * FROM t") == "2|new\n"


@pytest.mark.parametrize(
    "script",
    [
        "DELETE FROM t;",
        "UPDATE t SET id = 3;",
        ROW + "REPLACE INTO t VALUES (1, 'x');",
        "ALTER TABLE t RENAME TO u;",
    ],
)
def test_append_never_changes_a_row(script):
    ok("a.db", OWN)
    assert "this statement could change its rows" in refusal(script, "--append")


def test_append_needs_the_same_columns():
    ok("a.db", OWN)
    message = refusal("CREATE TABLE t(name TEXT, id INTEGER);", "--append")
    assert "its columns are (id INTEGER, name TEXT) and the dump's are (name TEXT, id INTEGER)" in message


def test_append_keeps_indexes_views_and_the_highest_counter():
    schema = """CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE INDEX i ON t(id);
        CREATE VIEW v AS SELECT * FROM t; CREATE TRIGGER t AFTER DELETE ON t BEGIN SELECT 1; END;"""
    ok("a.db", schema + "INSERT INTO t VALUES (1), (50); DELETE FROM t WHERE id = 50; ANALYZE;")
    imported(reference_dump(schema + "INSERT INTO t VALUES (2); ANALYZE;"), "--append")
    report = "SELECT * FROM v; SELECT * FROM sqlite_sequence; SELECT count(*) FROM sqlite_stat1"
    assert ok("a.db", report) == "1\n2\nt|50\n1\n"


def test_the_counters_of_other_tables_stay():
    ok(
        "a.db",
        "CREATE TABLE own(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO own VALUES (40); DELETE FROM own",
    )
    imported(reference_dump(ORDINARY))
    assert ok("a.db", "SELECT * FROM sqlite_sequence") == "own|40\npatients|9\n"


def test_another_user_version_needs_replace():
    imported("PRAGMA user_version = 3;" + OWN)
    assert "the dump's user_version is 4 and the database's is 3" in refusal("PRAGMA user_version = 4;")
    assert "Changed user_version from 3 to 4." in imported("PRAGMA user_version = 4;", "--replace")


def test_a_later_file_fills_what_an_earlier_one_made():
    sql = "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT, x); INSERT INTO t VALUES (4, 'four');"
    schema, data = (
        saved(reference_output(sql, ".schema"), "schema.sql"),
        saved(reference_dump(sql, "--data-only")),
    )

    assert "1 row in 1 table" in remarks("import", "a.db", schema, data)
    assert ok("a.db", "SELECT * FROM t; SELECT * FROM sqlite_sequence") == "4|four\nt|4\n"


def test_a_dry_run_outlasts_the_dumps_commit():
    ok("a.db", "CREATE TABLE own(x)")
    imported(reference_dump(VIRTUAL), "--dry-run")
    assert ok("a.db", "SELECT name FROM sqlite_schema") == "own\n"


def test_a_schema_may_list_its_shadow_tables():
    imported(reference_output("CREATE VIRTUAL TABLE f USING fts5(body);", ".schema"))
    assert ok("a.db", "INSERT INTO f VALUES ('fox'); SELECT * FROM f('fox')") == "fox\n"


def test_replace_lets_a_script_rebuild_a_table():
    ok("a.db", OWN)
    imported(
        "ALTER TABLE t RENAME TO old; CREATE TABLE t(name); INSERT INTO t SELECT name FROM old;", "--replace"
    )
    assert ok("a.db", "SELECT * FROM t") == "own\n"


def test_a_tables_own_conflict_rule_is_reported():
    ok("a.db", "CREATE TABLE t(id UNIQUE ON CONFLICT IGNORE, name)")
    assert 'The ON CONFLICT clause of "t" may have replaced or left out rows.' in imported(ROW, "--append")


def test_a_table_that_an_earlier_file_replaced_is_not_emptied_again():
    ok("a.db", OWN)
    remarks("import", "a.db", saved("id,name\n7,sheet\n", "t.csv"), saved(ROW), "--replace")
    assert ok("a.db", "SELECT * FROM t") == "7|sheet\n2|new\n"
