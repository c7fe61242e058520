"""The ways to data that do not name it. Each test has a grant that comes close, and goes no further."""

# ruff: noqa: F811
import pytest
from policies import PEOPLE, SECRET, assert_denied, mia, owner, refusal, shared_site  # noqa: F401
from sites import assert_fails
from wire_client import Request, Status, frame, string


@pytest.fixture
def names(owner):
    """Mia may read p but for its last two columns."""
    owner.run(*PEOPLE, "GRANT SELECT (id, name) ON p TO mia")


def test_copying_a_table_whole(owner, mia, names):
    owner.run(PEOPLE[0].replace("TABLE p", "TABLE copy"), "GRANT ALL ON copy TO mia")
    mia.run(PEOPLE[0].replace("TABLE p", "TEMP TABLE own"))
    assert_denied(
        mia,
        "INSERT INTO copy SELECT * FROM p",
        "INSERT INTO own SELECT * FROM p",
        "CREATE TEMP TABLE more AS SELECT * FROM p",
        "CREATE TABLE more AS SELECT name FROM p",
    )


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name FROM p JOIN guess USING (ssn)",
        "SELECT name FROM guess JOIN p USING (ssn)",
        "SELECT name FROM guess NATURAL JOIN p",
        "SELECT name FROM guess FULL JOIN p USING (ssn)",
        "SELECT name FROM (guess NATURAL JOIN p) AS both",
        "SELECT 1 FROM guess WHERE (1, 'Ada', ssn, 'mia') IN p",
        "UPDATE guess SET ssn = name FROM p JOIN guess AS g USING (ssn)",
    ],
)
def test_joins_on_a_column_that_is_not_named(owner, mia, names, sql):
    owner.run("CREATE INDEX by_ssn ON p(ssn)")
    mia.run("CREATE TEMP TABLE guess(ssn)", f"INSERT INTO guess VALUES ('{SECRET}')")
    assert_denied(mia, sql)


def test_the_order_of_an_index(owner, mia, names):
    owner.run("CREATE INDEX by_ssn ON p(ssn, name)", "CREATE INDEX by_sum ON p(ssn || '', name)", "ANALYZE")
    assert mia.value("SELECT group_concat(name) FROM p") == "Ada,Bo,Cy"
    assert mia.value("SELECT count(*) FROM p") == 3
    for index in "by_ssn", "by_sum":
        refusal(mia, f"SELECT name FROM p INDEXED BY {index}")


def test_replace_deletes_only_with_that_right(owner, mia):
    owner.run(
        *PEOPLE,
        "CREATE TABLE latest(k UNIQUE ON CONFLICT REPLACE, v)",
        "GRANT INSERT, UPDATE ON p, latest TO mia",
    )
    replacing = [
        "INSERT OR REPLACE INTO p(id) VALUES (1)",
        "REPLACE INTO p(id) VALUES (1)",
        "UPDATE OR REPLACE p SET id = 1",
        "INSERT INTO latest VALUES (1, 2)",
    ]
    assert_denied(mia, *replacing)
    mia.run("INSERT OR ABORT INTO latest VALUES (1, 2)")
    owner.run("GRANT DELETE ON p, latest TO mia")
    mia.run(*replacing)


def test_returning_and_upserts(owner, mia, names):
    owner.run("GRANT INSERT, DELETE, UPDATE (name) ON p TO mia")
    upsert = "INSERT INTO p(id, ssn) VALUES (2, 'x') ON CONFLICT (id) DO UPDATE SET "
    assert_denied(
        mia,
        "DELETE FROM p RETURNING ssn",
        "DELETE FROM p RETURNING *",
        "UPDATE p SET name = name RETURNING (SELECT p.ssn)",
        upsert + "name = ssn",
        upsert + "name = '' WHERE ssn LIKE '0%'",
        upsert + "ssn = excluded.ssn",
        upsert + "name = '' RETURNING ssn",
    )
    assert mia.rows(upsert + "name = excluded.ssn RETURNING id, name") == [(2, "x")]


def test_a_trigger_acts_for_the_schema_and_a_member_cannot_make_or_bend_one(owner, mia, names):
    owner.run(
        "CREATE TABLE audit(who UNIQUE)",
        "CREATE TRIGGER noted AFTER UPDATE ON p BEGIN INSERT INTO audit VALUES (current_user()); END",
        "GRANT UPDATE (name) ON p TO mia",
    )
    mia.run("UPDATE p SET name = 'A' WHERE id = 1", "CREATE TEMP TABLE loot(x)")
    assert owner.rows("SELECT * FROM audit") == [("mia",)]
    assert_denied(
        mia,
        "SELECT * FROM audit",
        "UPDATE OR IGNORE p SET name = 'B' WHERE id = 1",
        "EXPLAIN UPDATE p SET name = 'B'",
        "CREATE TEMP TRIGGER spy AFTER UPDATE ON p BEGIN INSERT INTO loot VALUES (new.ssn); END",
        "CREATE TRIGGER temp.spy AFTER INSERT ON loot BEGIN SELECT * FROM p; END",
        "DROP TRIGGER noted",
    )
    assert mia.rows("EXPLAIN QUERY PLAN SELECT name FROM p")


def test_foreign_keys_hold_and_act_with_the_members_own_rights(owner, mia, names):
    owner.run(
        "CREATE UNIQUE INDEX by_ssn ON p(ssn)",
        "CREATE TABLE probe(ssn REFERENCES p(ssn))",
        "CREATE TABLE visit(patient REFERENCES p ON DELETE CASCADE)",
        "GRANT INSERT ON probe, visit TO mia",
    )
    mia.run("PRAGMA foreign_keys = OFF", "INSERT INTO visit VALUES (1)")
    assert "FOREIGN KEY" in refusal(mia, "INSERT INTO visit VALUES (9)")
    assert_denied(mia, f"INSERT INTO probe VALUES ('{SECRET}')")
    owner.run("DROP TABLE probe", "GRANT DELETE ON p TO mia", "GRANT SELECT ON visit TO mia")
    assert_denied(mia, "DELETE FROM p WHERE id = 1")
    owner.run("GRANT DELETE ON visit TO mia")
    mia.run("DELETE FROM p WHERE id = 1")
    assert owner.rows("SELECT * FROM visit") == []


def test_the_schema_shows_only_what_is_granted(owner, mia, names):
    owner.run(
        "CREATE TABLE hidden(x UNIQUE)",
        "CREATE VIEW v AS SELECT x AS y FROM hidden",
        "GRANT SELECT ON v TO mia",
    )
    for table in "sqlite_schema", "main.sqlite_master":
        assert mia.rows(f"SELECT name, sql FROM {table}") == [("p", PEOPLE[0]), ("v", None)]
    assert {name for (name,) in mia.rows("SELECT name FROM pragma_table_list")} == {
        "p",
        "v",
        "sqlite_schema",
        "sqlite_temp_schema",
    }
    for pragma in "table_info", "table_xinfo", "table_list", "index_list", "foreign_key_list":
        assert (
            mia.rows(f"PRAGMA {pragma}(hidden)") == mia.rows(f"SELECT * FROM pragma_{pragma}('hidden')") == []
        )
    assert mia.rows("PRAGMA index_info(sqlite_autoindex_hidden_1)") == []
    mia.run("CREATE TEMP VIEW peek AS SELECT * FROM hidden")
    for sql in "PRAGMA table_info(peek)", "SELECT * FROM pragma_table_info('peek')":
        mia.attempt("PRAGMA table_list")
        assert mia.attempt(sql).rows == []


@pytest.mark.parametrize(
    "sql",
    [
        "ATTACH '' AS other",
        "VACUUM",
        "ANALYZE",
        "REINDEX by_ssn",
        "DROP INDEX by_ssn",
        "DROP TABLE p",
        "ALTER TABLE p RENAME ssn TO name2",
        "ALTER TABLE p ADD leak AS (ssn)",
        "CREATE INDEX sly ON p(json_extract('{}', ssn))",
        "CREATE VIEW v AS SELECT ssn FROM p",
        "PRAGMA integrity_check",
        "PRAGMA page_count",
        "PRAGMA ignore_check_constraints = 1",
        "PRAGMA case_sensitive_like = 1",
        "PRAGMA user_version = 1",
        "PRAGMA vme_purge",
        "SELECT * FROM pragma_foreign_key_check",
        "SELECT * FROM dbstat",
        "CREATE VIRTUAL TABLE temp.pages USING dbstat(main)",
        "CREATE VIRTUAL TABLE temp.words USING fts5(ssn, content = p)",
        "SELECT * FROM sqlite_stat1",
        "SELECT * FROM sqlshield_pages",
    ],
)
def test_what_a_member_may_never_do(owner, mia, names, sql):
    owner.run("CREATE INDEX by_ssn ON p(ssn)", "ANALYZE")
    assert_denied(mia, sql)


def test_a_full_text_table_is_granted_whole_and_its_shadows_not_at_all(owner, mia):
    owner.run("CREATE VIRTUAL TABLE notes USING fts5(a, b)", "INSERT INTO notes VALUES ('one', 'two')")
    owner.run("CREATE VIRTUAL TABLE box USING rtree(id, x, y)", "INSERT INTO box VALUES (1, 2, 3)", "ANALYZE")
    assert "as a whole" in refusal(owner, "GRANT SELECT (a) ON notes TO mia")
    assert_denied(mia, "SELECT * FROM notes", "SELECT * FROM notes_content")
    owner.run("GRANT SELECT, INSERT ON notes, box TO mia")
    assert mia.rows("SELECT a FROM notes('two') ORDER BY rank") == [("one",)]
    assert mia.rows("SELECT id FROM box WHERE x < 5") == [(1,)]
    assert_denied(
        mia,
        "SELECT * FROM notes_content",
        "SELECT * FROM notes_data",
        "REPLACE INTO notes(rowid) VALUES (1)",
        "CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, notes, row)",
    )
    owner.run("GRANT ALL ON notes TO mia")
    mia.run("BEGIN", "INSERT INTO notes VALUES ('three', 'two')", "COMMIT")
    assert mia.value("SELECT count(*) FROM notes('two')") == 2


def test_copies_and_other_sessions(owner, mia, names):
    assert_fails(mia.ask(frame(Request.REBUILD, string("main"), string("copy"))), Status.REFUSED, "read all")
    assert mia.rows("SELECT DISTINCT user, role FROM sqlshield_sessions") == [("mia", "member")]
    assert "owner" in refusal(mia, "SELECT * FROM sqlshield_violations")
    assert mia.value("SELECT group_concat(name) FROM sqlshield_stats") == "backend,vme_mode,warm_size_bytes"
    assert "owner" in refusal(mia, "SELECT sqlshield_end_session(?)", owner.id)


@pytest.mark.parametrize(
    "call", ["sha3_query('SELECT ssn FROM p')", "sha3_query('SELECT 1', 256)", "rtreecheck('p')"]
)
def test_functions_that_run_sql(mia, names, call):
    assert "function" in refusal(mia, f"SELECT {call}")
    mia.run(f"CREATE TEMP TABLE t(x DEFAULT ({call}))")
    assert "function" in refusal(mia, "INSERT INTO t DEFAULT VALUES RETURNING x")


def test_a_conflict_does_not_look_a_row_up_by_a_hidden_key(owner, mia, names):
    owner.run("CREATE UNIQUE INDEX by_ssn ON p(ssn)", "GRANT INSERT, UPDATE, DELETE ON p TO mia")
    assert_denied(
        mia,
        f"INSERT INTO p(ssn) VALUES ('{SECRET}') ON CONFLICT DO UPDATE SET name = name RETURNING name",
        f"REPLACE INTO p(ssn) VALUES ('{SECRET}')",
    )


def test_an_upsert_sets_triggers_off_and_replace_cannot_pass_over_them(owner, mia):
    owner.run(
        *PEOPLE,
        "CREATE TRIGGER kept BEFORE DELETE ON p BEGIN SELECT RAISE(ABORT, 'kept'); END",
        "CREATE TRIGGER signed AFTER UPDATE OF name ON p BEGIN UPDATE p SET doctor = current_user() WHERE id = new.id; END",
        "GRANT ALL ON p TO mia",
    )
    assert_denied(mia, "REPLACE INTO p(id) VALUES (2)")
    mia.run("INSERT INTO p(id) VALUES (2) ON CONFLICT (id) DO UPDATE SET name = 'B'")
    assert mia.value("SELECT doctor FROM p WHERE id = 2") == "mia"


def test_generated_columns_and_indexes_on_expressions_serve_whoever_may_read_them(owner, mia, names):
    owner.run("ALTER TABLE p ADD last4 AS (substr(ssn, -4))", "CREATE INDEX lowered ON p(lower(name))")
    owner.run("GRANT SELECT (last4) ON p TO mia")
    assert mia.value("SELECT last4 FROM p INDEXED BY lowered WHERE lower(name) = 'bo'") == SECRET[-4:]
    assert mia.value("SELECT count(*) FROM p JOIN p AS q USING (last4)") == 3
    assert_denied(mia, "SELECT ssn, last4 FROM p")


@pytest.mark.parametrize(
    "call",
    [
        "sqlite_drop_column(100000000, 'CREATE TABLE x(a, b)', 0)",
        "sqlite_rename_quotefix('main', 'CREATE TABLE x(a)')",
        "sqlite_rename_table('main', 'table', 'x', 'CREATE TABLE x(a)', 'x', 'y', 0)",
    ],
)
def test_a_schema_cannot_call_sqlites_own_functions(owner, mia, call):
    mia.run(f"CREATE TEMP TABLE t(x DEFAULT ({call}))")
    assert "no such function" in refusal(mia, "INSERT INTO t DEFAULT VALUES RETURNING x")
    owner.run("CREATE TABLE u(x)", "INSERT INTO u VALUES (1)")
    for column in f"CHECK ({call})", f"NOT NULL AS ({call})":
        assert "function" in refusal(owner, f"ALTER TABLE u ADD y {column}")


def test_a_members_temporary_view_reads_a_granted_virtual_table(site, owner):
    owner.run("CREATE VIRTUAL TABLE box USING rtree(id, x, y)", "CREATE VIRTUAL TABLE notes USING fts5(a)")
    owner.run("INSERT INTO box VALUES (1, 2, 3)", "INSERT INTO notes VALUES ('one')")
    owner.run("GRANT SELECT ON box, notes TO mia")
    mia = site.session("mia")
    mia.run("CREATE TEMP VIEW v AS SELECT id, a FROM box, notes")
    assert mia.rows("SELECT * FROM v") == [(1, "one")]


def test_only_its_module_writes_a_shadow_table(site, owner):
    rita = site.session("rita")
    rita.run("ATTACH '' AS a", "CREATE TEMP TABLE f(x)", "CREATE VIRTUAL TABLE a.f USING fts5(x)")
    assert "may not be modified" in refusal(rita, "UPDATE a.f_data SET block = x'00'")
    rita.run(
        "PRAGMA foreign_keys = ON",
        "CREATE VIRTUAL TABLE temp.g USING fts5(x)",
        "INSERT INTO g VALUES ('a')",
        "CREATE TEMP TABLE c(k REFERENCES g_content(id) ON DELETE CASCADE)",
        "INSERT INTO c VALUES (1)",
        "CREATE TEMP TRIGGER r AFTER DELETE ON c BEGIN INSERT INTO f_config VALUES ('forged', 1); END",
        *["BEGIN", "CREATE TEMP TABLE junk(x)", "ROLLBACK"],
    )
    refusal(rita, "DELETE FROM g")
    assert rita.rows("SELECT * FROM f_config WHERE k = 'forged'") == []


def test_rtreenode_reads_no_further_than_its_argument(mia):
    show = "SELECT rtreenode(1, unhex('00000001' || hex(zeroblob(?))))"
    assert (mia.value(show, 16), mia.value(show, 12)) == ("{0 0 0}", None)


def test_a_temporary_table_cancels_no_deferred_violation(owner, mia):
    mia.run("CREATE TEMP TABLE a(k UNIQUE)", "CREATE TEMP TABLE b(k REFERENCES a(k))")
    assert_denied(mia, "CREATE TEMP TABLE c(k INTEGER REFERENCES a(k) DEFERRABLE INITIALLY DEFERRED)")


def test_setting_the_rowid_passes_over_no_trigger(owner, mia):
    owner.run(*PEOPLE, "GRANT SELECT, UPDATE ON p TO mia")
    mia.run("UPDATE p SET rowid = 7 WHERE id = 1")
    owner.run("CREATE TRIGGER fixed BEFORE UPDATE OF id ON p BEGIN SELECT RAISE(ABORT, 'fixed'); END")
    assert_denied(mia, *(f"UPDATE p SET {name} = 8 WHERE id = 7" for name in ["rowid", "oid", "_rowid_"]))
    mia.run("UPDATE p SET name = 'Al' WHERE id = 7")


def test_a_select_does_not_optimize(owner, mia):
    owner.run("CREATE VIRTUAL TABLE f USING fts4(a)", "GRANT SELECT ON f TO mia")
    assert "not authorized" in refusal(mia, "SELECT optimize(f) FROM f")


def test_a_caller_does_not_choose_a_procedures_last_rowid(owner, mia):
    owner.run(
        *PEOPLE,
        "CREATE PROCEDURE f BEGIN INSERT OR IGNORE INTO p(id) VALUES (1);"
        " SELECT ssn FROM p WHERE id = last_insert_rowid(); END",
        "GRANT EXECUTE ON f TO mia",
    )
    mia.run("CREATE TEMP TABLE z(x)", "INSERT INTO z(rowid) VALUES (2)")
    assert mia.rows("CALL f") == []
    assert mia.value("SELECT last_insert_rowid()") == 2


def test_a_column_named_rowid_is_not_the_rowid(owner, mia):
    owner.run("CREATE TABLE t(id INTEGER PRIMARY KEY, rowid)", "GRANT UPDATE (rowid) ON t TO mia")
    mia.run("UPDATE t SET ROWID = 9")
    assert_denied(mia, "UPDATE t SET oid = 9")


@pytest.mark.parametrize("how", ["RAISE(IGNORE)", "RAISE(FAIL, 'x')", "(SELECT RAISE(IGNORE))"])
@pytest.mark.parametrize("sql", ["UPDATE t SET x = 2", "DELETE FROM t", "INSERT INTO t VALUES (2)"])
def test_a_raise_in_returning_passes_over_no_trigger(owner, mia, sql, how):
    owner.run("CREATE TABLE t(x)", "INSERT INTO t VALUES (1)", "GRANT ALL ON t TO mia")
    owner.run(f"CREATE TRIGGER r AFTER {sql.split()[0]} ON t BEGIN SELECT RAISE(ABORT, 'no'); END")
    assert_denied(mia, f"{sql} RETURNING {how}")


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE t SET x = 2 RETURNING (SELECT 1 LIMIT 1 OFFSET 'x')",
        "UPDATE t SET x = 2 RETURNING (SELECT key FROM json_each('{'))",
        "UPDATE t SET x = (SELECT d FROM v WHERE v.id = t.id)",
    ],
)
def test_a_statement_that_fails_leaves_no_half(owner, mia, sql):
    owner.run(
        *["CREATE TABLE t(id, x)", "INSERT INTO t VALUES (1, 0), (2, 0)", "GRANT ALL ON t TO mia"],
        *["CREATE TABLE j(id INTEGER PRIMARY KEY, d)", "INSERT INTO j VALUES (1, '5'), (2, '{')"],
        *["CREATE VIEW v AS SELECT id, json(d) AS d FROM j", "GRANT SELECT ON v TO mia"],
    )
    mia.run("BEGIN")
    refusal(mia, sql)
    mia.run("COMMIT")
    assert owner.rows("SELECT x FROM t") == [(0,), (0,)]


def test_a_full_text_function_reads_no_cursor_beneath_a_view(site, owner):
    owner.run(
        "CREATE VIRTUAL TABLE notes USING fts5(title, body)",
        f"INSERT INTO notes VALUES ('Bo', '{SECRET}')",
        *["CREATE VIRTUAL TABLE help USING fts5(x)", "INSERT INTO help(rowid, x) VALUES (2, 'page')"],
        *["CREATE VIEW titles AS SELECT title FROM notes", "GRANT SELECT ON titles, help TO mia"],
    )
    mia = site.session("mia")
    assert "first argument" in refusal(
        mia, "SELECT highlight(help.rowid, 1, '', '') FROM titles CROSS JOIN help"
    )
    assert mia.value("SELECT highlight(help, 0, '[', ']') FROM help('page') ORDER BY rank") == "[page]"
