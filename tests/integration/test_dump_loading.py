"""sqlite3's dumps in the shell, with defensive mode on."""

import random

import pytest
from dumps import ORDINARY, VIRTUAL, VIRTUAL_REPORT, output, reference_dump, reference_output
from support import run

NOTES = "CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('red fox');"


def outcome(*scripts):
    done = run(stdin=b"\n".join(s if isinstance(s, bytes) else s.encode() for s in scripts))
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_an_ordinary_dump_is_dumped_as_it_came():
    dump = reference_dump(ORDINARY)
    assert output(dump, ".dump") == dump


@pytest.mark.parametrize("options", ["", "--preserve-rowids"])
@pytest.mark.parametrize("afterwards", ["", "VACUUM;"], ids=["in order", "shadow tables first"])
def test_virtual_tables_answer_as_they_did(afterwards, options):
    dump = reference_dump(VIRTUAL + afterwards, options)
    assert output(dump, VIRTUAL_REPORT) == reference_output(VIRTUAL, VIRTUAL_REPORT)


def test_an_older_dump_is_read_from_a_file(tmp_path):
    dump = reference_dump(NOTES).replace(b"sqlite_schema", b"sqlite_master")
    (tmp_path / "old.sql").write_bytes(dump.replace(b"PRAGMA writable_schema=OFF;\n", b""))
    assert output(".read old.sql", "SELECT * FROM f('fox');") == b"red fox\n"


def test_defensive_mode_is_still_on():
    status, _, errors = outcome(
        reference_dump(NOTES),
        "BEGIN; PRAGMA writable_schema=ON;",
        "DELETE FROM f_data;",
        "INSERT INTO sqlite_schema VALUES ('table', 't', 't', 2, 'CREATE TABLE t(x)');",
    )
    assert status == 1
    assert [line.split(": ")[1] for line in errors.splitlines()] == [
        "table f_data may not be modified",
        "table sqlite_master may not be modified",
    ]


def test_a_rollback_forgets_a_waiting_table():
    dump = reference_dump(NOTES).replace(b"PRAGMA writable_schema=OFF;\nCOMMIT;", b"ROLLBACK;")
    assert output(dump, "BEGIN; COMMIT; SELECT count(*) FROM sqlite_schema;") == b"0\n"


def test_a_virtual_table_needs_the_transaction():
    status, _, errors = outcome(reference_dump(NOTES).replace(b"BEGIN TRANSACTION;", b""))
    assert status == 1
    assert "a dump's virtual tables load only between its BEGIN and COMMIT" in errors


def test_a_second_load_doubles_no_virtual_table():
    dump = reference_dump(NOTES)
    status, found, errors = outcome(dump, dump, "SELECT count(*) FROM f('fox');")
    assert (status, found) == (1, "1\n")
    assert 'table "f" already exists; drop it first' in errors


def test_a_table_that_cannot_be_made_keeps_its_rows_and_stops_no_other():
    dump = reference_dump(NOTES + "CREATE VIRTUAL TABLE g USING fts3(x); INSERT INTO g VALUES ('hen');")
    status, found, errors = outcome(
        dump.replace(b"fts5(body)", b"fts5(body, tokenize=icu)"),
        "SELECT * FROM f_content; SELECT * FROM g WHERE g MATCH 'hen'; SELECT count(*) FROM temp.sqlite_schema;",
    )
    assert (status, found) == (1, "1|red fox\nhen\n0\n")
    assert errors == 'Error: cannot load the virtual table "f": no such tokenizer: icu\n'


@pytest.mark.parametrize(
    ("sql", "old", "new", "cause"),
    [
        (NOTES, b"USING fts5", b"USING geopoly", "no such module: geopoly"),
        (NOTES, b"f_content", b"other", 'the dump lacks its shadow table "f_content"'),
        (
            NOTES,
            b"PRAGMA writable_schema=OFF",
            b"CREATE INDEX i ON f_content(c0)",
            'its shadow table "f_content" has an index',
        ),
        (
            "CREATE VIRTUAL TABLE f USING rtree(id, a, b); INSERT INTO f VALUES (1, 2, 3);",
            b"X'00000001",
            b"X'00000000",
            "its nodes lack some of its rows",
        ),
        (
            "CREATE VIRTUAL TABLE f USING fts4(a, compress=base64, uncompress=base64);",
            b"",
            b"",
            "its text is compressed",
        ),
    ],
)
def test_a_refusal_names_the_table_and_the_cause(sql, old, new, cause):
    status, _, errors = outcome(reference_dump(sql).replace(old, new))
    assert status == 1
    assert errors.startswith(f'Error: cannot load the virtual table "f": {cause}')


def test_content_that_sqlite3_renumbered_is_indexed_again():
    dump = reference_dump("""
        CREATE TABLE t(body); INSERT INTO t(rowid, body) VALUES (2, 'fox'), (9, 'hen');
        CREATE VIRTUAL TABLE f USING fts5(body, content=t); INSERT INTO f(f) VALUES ('rebuild');""")
    assert outcome(dump, "SELECT rowid, body FROM f('fox OR hen');") == (
        0,
        "1|fox\n2|hen\n",
        'The full-text index "f" did not match its content in the dump, and now indexes all of that content.\n',
    )


def test_an_index_that_is_dumped_without_its_content_keeps_its_tokens():
    assert output(reference_dump(VIRTUAL, "early"), "SELECT rowid FROM early('\"red hen\"');") == b"5\n"


def contentless(module, rows=400):
    chance = random.Random(module)
    words = ["red", "Fox", "hen", "naïve", "東京", "a1", *(f"w{n}" for n in range(300))]

    def text():
        return ", ".join(chance.choices(words[: chance.choice([4, 306])], k=chance.randrange(30)))

    inserts = [
        f"INSERT INTO f(rowid, a, b) VALUES ({n * 7 - 50}, '{text()}', '{text()}');" for n in range(rows)
    ]
    return f"CREATE VIRTUAL TABLE f USING {module};" + "\n".join(inserts)


@pytest.mark.parametrize(
    "options", ["", ", prefix=2", ", columnsize=0", ", tokenize=trigram", ", contentless_delete=1"]
)
def test_a_contentless_fts5_index_is_rebuilt_from_its_tokens(options):
    sql = contentless(f"fts5(a, b, content=''{options})")
    sql += "INSERT INTO f(rowid, a, b) VALUES (9000, '', NULL);"
    sql += (
        "DELETE FROM f WHERE rowid = 6; INSERT INTO f(f) VALUES ('optimize');" if "delete" in options else ""
    )
    rank = "0" if "delete" in options else "rank"
    report = f"""CREATE VIRTUAL TABLE temp.v USING fts5vocab(main, f, instance); SELECT * FROM v;
        SELECT rowid, {rank} FROM f('b: red AND fox');"""
    assert output(reference_dump(sql), report) == reference_output(sql, report)


@pytest.mark.parametrize("options", ["", ", prefix=2", ", order=desc", ", matchinfo=fts3"])
def test_a_contentless_fts4_index_is_rebuilt_from_its_tokens(options):
    sql = contentless(f"fts4(a, b, content=''{options})", rows=1500).replace("(rowid", "(docid")
    report = """INSERT INTO f(f) VALUES ('optimize');
        CREATE VIRTUAL TABLE temp.v USING fts4aux(main, f); SELECT * FROM v;
        SELECT docid, hex(matchinfo(f)) FROM f WHERE f MATCH '"red fox" OR b:w1*';"""
    assert output(reference_dump(sql), report) == reference_output(sql, report)


@pytest.mark.parametrize(
    "module",
    [
        "fts5(a, content='', tokenize=porter)",
        "fts5(a, content='', detail=none)",
        "fts4(a, content='', tokenize=porter)",
    ],
)
def test_a_contentless_index_that_would_come_out_different_is_refused(module):
    sql = f"CREATE VIRTUAL TABLE f USING {module}; INSERT INTO f(rowid, a) VALUES (1, 'agreed, agreed');"
    status, found, errors = outcome(reference_dump(sql), "SELECT count(*) FROM f_docsize;")
    assert (status, found) == (1, "1\n")
    assert "its tokens do not give the same index again" in errors


def test_unistr_of_later_versions_is_expanded():
    values = [
        r"unistr('a\u000ab''\\\0027')",
        r"unistr('\u0000é\u00e9\+01f600\U00006771')",
        r"'unistr(''\u0041'')'",
    ]
    script = "CREATE TABLE t(x);" + "".join(f"INSERT INTO t VALUES({value});" for value in values)
    texts = ["a\nb'\\'", "\0éé😀東", r"unistr('\u0041')"]
    assert output(script, "SELECT hex(x) FROM t;").decode().split() == [
        t.encode().hex().upper() for t in texts
    ]


@pytest.mark.parametrize("argument", [r"'\u00'", r"'\'", r"'\U00110000'", "'a' || 'b'"])
def test_a_faulty_unistr_is_left_to_sqlite(argument):
    status, _, errors = outcome(f"CREATE TABLE t(x); INSERT INTO t VALUES(unistr({argument}));")
    assert status == 1
    assert "no such function: unistr" in errors


def test_samples_of_another_build_are_passed_over():
    assert (
        output("ANALYZE sqlite_schema; INSERT INTO sqlite_stat4 VALUES('t','i','1','0','0',X'0209');") == b""
    )
