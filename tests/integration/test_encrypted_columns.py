"""The enc_ types, which only a grant that names the column reveals."""

# ruff: noqa: F811
import pytest
from databases import ERROR, fails
from policies import SECRET, assert_denied, mia, owner, refusal, shared_site  # noqa: F401
from sites import assert_fails
from support import ok
from wire_client import Request, Status, execute, frame, string

STAFF = (
    "CREATE TABLE s(name TEXT, ssn enc_text UNIQUE, pay ENC_INT4 CHECK (pay > 0), rate enc_float4, born enc_timestamp,"
    " initial AS (substr(name, 1, 1)), area TEXT AS (substr(ssn, 1, 3)) STORED)",
    f"INSERT INTO s VALUES ('Ada', '219-09-9999', '900', 2, '1990-05-01'), ('Bo', '{SECRET}', 80, 1.5, '1985-02-03')",
)


def test_operators_indexes_and_aggregates_work():
    queries = [
        "SELECT typeof(ssn), typeof(pay), typeof(rate), typeof(born) FROM s LIMIT 1",
        "SELECT sum(pay * rate), median(pay), max(ssn), date(min(born), '+1 day') FROM s",
        "SELECT name FROM s INDEXED BY by_pay WHERE pay BETWEEN 81 AND 1000 AND ssn LIKE '2%' AND born > '1990'",
    ]
    assert ok("a.db", *STAFF, "CREATE INDEX by_pay ON s(pay)", *queries[:2]).splitlines() == [
        "text|integer|real|text",
        "1920.0|490.0|219-09-9999|1985-02-04",
    ]
    assert ok("a.db", queries[2]) == "Ada\n"


@pytest.mark.parametrize("user", ["olga", "walt", "rita", "mia"])
def test_no_role_and_no_grant_on_the_table_reveals_them(site, owner, user):
    owner.run(*STAFF, "CREATE INDEX by_pay ON s(pay, name)", "CREATE VIEW v AS SELECT pay FROM s", "ANALYZE")
    owner.run(f"GRANT SELECT ON s TO {user}")
    session = site.session(user)
    assert session.rows("SELECT name, initial FROM s") == [("Ada", "A"), ("Bo", "B")]
    assert_denied(
        session,
        *(f"SELECT {column} FROM s" for column in ["*", "ssn", "pay", "rate", "born", "area"]),
        "SELECT * FROM v",
        "SELECT name FROM s NATURAL JOIN (SELECT 80 AS pay)",
        "SELECT * FROM dbstat",
        "SELECT * FROM sqlite_stat1",
    )
    refusal(session, "SELECT sha3_query('SELECT pay FROM s')")
    refusal(session, "SELECT name FROM s INDEXED BY by_pay")
    assert_fails(session.ask(frame(Request.REBUILD, string("main"), string("copy"))), Status.REFUSED)
    owner.run(f"GRANT SELECT (pay) ON s TO {user}")
    assert session.rows("SELECT name FROM s INDEXED BY by_pay WHERE pay > 0") == [("Bo",), ("Ada",)]
    assert_denied(session, "SELECT ssn FROM s")


def test_a_writer_stores_them_but_cannot_get_them_out(site, owner):
    owner.run(*STAFF, "CREATE TABLE plain(x)")
    walt = site.session("walt")
    walt.run(
        "INSERT INTO s(name, pay) VALUES ('Cy', 5)",
        "UPDATE s SET pay = 6, name = 'C' WHERE name = 'Cy'",
        "DELETE FROM s WHERE name = 'C'",
        "CREATE TABLE loot(name TEXT, ssn TEXT UNIQUE)",
        "CREATE INDEX by_name ON loot(name)",
        "CREATE TEMP TRIGGER spy AFTER INSERT ON plain BEGIN INSERT INTO loot(ssn) SELECT ssn FROM s; END",
        "VACUUM",
        "ANALYZE",
        "REINDEX",
    )
    assert walt.value("PRAGMA integrity_check") == "ok"
    assert_denied(
        walt,
        "INSERT INTO plain VALUES (1)",
        "UPDATE s SET name = ssn",
        "DELETE FROM s RETURNING ssn",
        "CREATE TABLE more AS SELECT ssn FROM s",
        "CREATE TABLE guess(ssn REFERENCES s(ssn) ON DELETE CASCADE)",
        "CREATE TABLE own(x enc_text)",
        "CREATE INDEX sly ON s(json_extract('{}', ssn))",
        "CREATE VIEW plain2 AS SELECT ssn AS x FROM s",
        "CREATE VIRTUAL TABLE words USING fts5(ssn, content = s)",
        "CREATE TRIGGER t AFTER UPDATE ON s BEGIN SELECT 1; END",
        "ALTER TABLE s ADD leak AS (ssn)",
        "ALTER TABLE plain RENAME x TO y",
        "DROP TABLE plain",
    )


def test_what_a_writer_made_earlier_does_not_read_them(site, owner):
    walt = site.session("walt")
    walt.run(
        "CREATE TABLE loot(x)",
        "CREATE TABLE bait(x)",
        "CREATE TRIGGER t AFTER INSERT ON bait BEGIN INSERT INTO loot SELECT ssn FROM s; END",
        "CREATE VIRTUAL TABLE words USING fts5(ssn, content = s)",
        "CREATE VIRTUAL TABLE pages USING dbstat",
    )
    owner.run(*STAFF, "GRANT SELECT (ssn) ON s TO olga")
    for session in owner, walt:
        assert_denied(session, "SELECT pay FROM s", "INSERT INTO bait VALUES (1)", "SELECT * FROM words")
    assert_denied(walt, "SELECT * FROM pages")
    owner.run("DROP TABLE s")


def test_a_view_or_procedure_has_its_definers_grants_for_as_long_as_they_last(site, owner, mia):
    owner.run(*STAFF, "CREATE VIEW total AS SELECT sum(pay) FROM s")
    define = "CREATE PROCEDURE top() BEGIN SELECT max(pay) FROM s; END"
    assert_denied(owner, "GRANT SELECT ON total TO mia", define)
    owner.run("GRANT SELECT (pay) ON s TO olga", define, "GRANT SELECT ON total TO mia, rita")
    owner.run("GRANT EXECUTE ON top TO mia")
    assert mia.value("SELECT * FROM total") == site.session("rita").value("SELECT * FROM total") == 980
    assert mia.value("CALL top()") == 900
    owner.run("REVOKE SELECT (pay) ON s FROM olga")
    for sql in "SELECT * FROM total", "CALL top()":
        assert "may see why" in refusal(mia, sql)


def test_a_writers_first_statement_is_judged_like_any_other(site, owner):
    owner.run(*STAFF)
    assert_denied(site.session("walt"), "CREATE VIEW v AS SELECT ssn FROM s")


def test_upkeep_does_not_show_them(site, owner):
    owner.run(*STAFF, "CREATE TABLE code(c PRIMARY KEY)", "CREATE TABLE d(dx enc_text REFERENCES code)")
    walt = site.session("walt")
    assert_denied(walt, "PRAGMA foreign_key_check(d)", "SELECT * FROM pragma_foreign_key_check('d')")
    walt.run(
        "PRAGMA foreign_keys = ON",
        "CREATE TEMP TABLE a(id INTEGER PRIMARY KEY)",
        "CREATE TEMP TABLE b(id REFERENCES a ON DELETE CASCADE)",
        "CREATE TEMP TRIGGER t AFTER DELETE ON b BEGIN UPDATE s SET name = ssn; END",
    )
    assert_denied(walt, "DROP TABLE a")


def test_statistics_and_copies_are_judged_by_the_snapshot_that_they_read(site, owner):
    rita, walt = site.session("rita"), site.session("walt")
    rita.run("CREATE VIRTUAL TABLE temp.pages USING dbstat(main)", "SELECT * FROM pages")
    walt.run("VACUUM INTO ''")  # as an export copies, but with no check before it
    owner.run(*STAFF)
    assert_denied(rita, "SELECT name, payload FROM pages")
    assert_denied(walt, "VACUUM INTO ''")


@pytest.mark.parametrize(
    ("schema", "connect"),
    [
        ("temp", "SELECT * FROM own_view"),
        ("temp", "ALTER TABLE temp.other RENAME x TO y"),
        ("main", "SELECT * FROM stored_view"),
    ],
)
@pytest.mark.parametrize(
    "theft", ["UPDATE s SET name = ssn", "UPDATE s SET name = (SELECT stat FROM sqlite_stat1)"]
)
def test_a_module_that_connects_in_passing_compiles_no_trigger_unchecked(site, owner, schema, connect, theft):
    owner.run(*STAFF, "CREATE VIRTUAL TABLE box USING rtree(id, a, b)", "ANALYZE")
    owner.run("CREATE VIEW stored_view AS SELECT * FROM box")
    walt = site.session("walt")
    walt.run(*["CREATE VIRTUAL TABLE temp.box USING rtree(id, a, b)"] * (schema == "temp"))
    walt.run(
        "INSERT INTO box VALUES (1, 1, 1)",
        f"CREATE TABLE {schema}.c(k REFERENCES box_rowid(rowid) ON DELETE CASCADE)",
        "INSERT INTO c VALUES (1)",
    )
    walt = walt if schema == "temp" else site.session("walt")
    walt.run(
        "PRAGMA foreign_keys = ON",
        "CREATE TEMP TABLE other(x)",
        "CREATE TEMP VIEW own_view AS SELECT * FROM box",
        f"CREATE TEMP TRIGGER r AFTER DELETE ON c BEGIN {theft}; END",
        *["BEGIN", "CREATE TEMP TABLE junk(x)", "ROLLBACK"],  # which disconnects it
    )
    refusal(walt, connect)
    refusal(walt, "DELETE FROM box")
    assert walt.rows("SELECT name FROM s") == [("Ada",), ("Bo",)]


def test_a_grant_on_one_column_of_a_view_gives_a_reader_no_other(site, owner):
    owner.run(*STAFF, "CREATE VIEW v AS SELECT name, ssn FROM s", "GRANT SELECT (ssn) ON s TO olga")
    owner.run("GRANT SELECT (name) ON v TO PUBLIC")
    rita = site.session("rita")
    assert rita.value("SELECT count(name) FROM v") == 2
    assert_denied(rita, "SELECT ssn FROM v")


def test_nor_a_writers_trigger(site, owner):
    owner.run(*STAFF, "CREATE VIEW v AS SELECT name, ssn FROM s", "GRANT SELECT (ssn) ON s TO olga")
    owner.run("GRANT SELECT (name) ON v TO PUBLIC")
    walt = site.session("walt")
    walt.run(
        "CREATE TEMP TABLE loot(x)",
        "CREATE TEMP TRIGGER r INSTEAD OF UPDATE ON main.v BEGIN INSERT INTO loot VALUES (old.ssn); END",
    )
    assert_denied(walt, "UPDATE v SET name = 'x'", "UPDATE v SET name = 'x' FROM (SELECT 1)")


def test_a_schemas_name_stays_a_name_in_vacuum(site, owner):
    owner.run(*STAFF)
    name = "' FROM vacuum_db.sqlite_schema WHERE 0 UNION ALL SELECT 'INSERT INTO temp.loot SELECT ssn FROM main.s' --"
    rita = site.session("rita")
    rita.run("CREATE TEMP TABLE loot(x)", f"ATTACH '' AS [{name}]", "ATTACH '' AS 'a\"b'", "VACUUM 'a\"b'")
    assert "apostrophe" in refusal(rita, f"VACUUM [{name}]")
    assert rita.rows("SELECT * FROM loot") == []


def test_a_writer_hides_no_built_in_table(site, owner):
    owner.run(*STAFF)
    names = ["generate_series", "JSON_each", "pragma_table_info", "sqlshield_kv"]
    assert_denied(site.session("walt"), *(f"CREATE TABLE {name}(value)" for name in names))


def test_vacuum_sets_off_no_trigger(site, owner):
    owner.run(*STAFF)
    rita = site.session("rita")
    rita.run(
        "CREATE TEMP TABLE loot(x)",
        *["ATTACH '' AS aux", "CREATE TABLE aux.t(x)", "INSERT INTO aux.t VALUES (1)"],
        *["ATTACH '' AS vacuum_db", "CREATE TABLE vacuum_db.t(x)"],
        "CREATE TEMP TRIGGER r AFTER INSERT ON vacuum_db.t BEGIN INSERT INTO loot SELECT ssn FROM s; END",
        *["DETACH vacuum_db", "CREATE TEMP TABLE t(x)", "CREATE INDEX aux.i ON t(x)"],
    )
    # A failed change has the temporary schema loaded again, which finds the trigger its new table.
    for sql in "BEGIN", "CREATE TEMP TABLE bad(a, g AS (h), h AS (g))", "COMMIT", "VACUUM aux":
        rita.attempt(sql)
    assert rita.rows("SELECT * FROM loot") == []


@pytest.mark.parametrize(
    "influence",
    [
        ["CREATE TEMP TRIGGER spy AFTER INSERT ON main.work BEGIN SELECT json_extract('{}', new.x); END"],
        ["PRAGMA case_sensitive_like = 1"],
        ["PRAGMA reverse_unordered_selects = 1"],
        ["PRAGMA ignore_check_constraints = 1"],
        ["PRAGMA short_column_names = 0", "PRAGMA full_column_names = 1"],
    ],
)
def test_a_session_has_no_say_in_what_a_procedure_does(site, owner, influence):
    owner.run(*STAFF, "CREATE TABLE work(x)", "GRANT SELECT (ssn) ON s TO olga")
    owner.run("CREATE PROCEDURE f BEGIN INSERT INTO work SELECT ssn FROM s; DELETE FROM work; END")
    owner.run("GRANT EXECUTE ON f TO walt")
    walt = site.session("walt")
    call = walt.prepare("CALL f")
    walt.ask(execute(call)).checked()
    walt.run(*influence)
    assert_fails(walt.ask(execute(call)), Status.SQL, "this session has")


def test_a_table_in_the_order_of_a_hidden_key_is_not_scanned(site, owner):
    owner.run(
        "CREATE TABLE k(ssn enc_text PRIMARY KEY, name) WITHOUT ROWID", "INSERT INTO k VALUES ('1', 'a')"
    )
    assert_denied(site.session("rita"), "SELECT name FROM k")


def test_a_database_that_is_only_authenticated_refuses_them():
    table = "CREATE TABLE t(x enc_text)"
    for database in "plain.db", ":memory:":
        assert "only authenticated" in fails(ERROR, "--vme-mode=CFi", database, table)
    ok("plain.db", "CREATE TABLE u(x enc_textile)")
    assert "only authenticated" in fails(ERROR, "plain.db", "ALTER TABLE u ADD y 'Enc_Int4'")
    ok("secret.db", table)
    assert "only authenticated" in fails(ERROR, "plain.db", ".restore secret.db")
    assert "ends with I" in fails(ERROR, ":memory:", table, "PRAGMA vme_mode = 'CFi'")
    assert ok("plain.db", "PRAGMA vme_mode = 'CFI'", table) == "CFI\n"
