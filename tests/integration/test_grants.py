"""GRANT and REVOKE on tables, columns and views, and how they follow users and the schema."""

# ruff: noqa: F811
import random

import pytest
from policies import PEOPLE, SECRET, assert_denied, mia, notice, owner, refusal, shared_site  # noqa: F401
from sites import Site, assert_fails
from support import run
from wire_client import Request, Role, Status, execute, fetch, frame, string

MINE = "CREATE VIEW mine AS SELECT id, name, ssn FROM p WHERE doctor = current_user()"


def test_a_member_has_what_is_granted_and_no_more(owner, mia):
    owner.run(*PEOPLE)
    assert refusal(mia, "SELECT * FROM p") == refusal(mia, "SELECT * FROM q").replace("q", "p")
    statements = {
        "SELECT": "SELECT * FROM p",
        "INSERT": "INSERT INTO p VALUES (NULL, 'Di', '', '')",
        "UPDATE": "UPDATE p SET name = 'Eve'",
        "DELETE": "DELETE FROM p",
    }
    for privilege, sql in statements.items():
        owner.run(f"GRANT {privilege} ON p TO mia")
        mia.run(sql)
        assert_denied(mia, *(other for other in statements.values() if other != sql))
        owner.run(f"REVOKE {privilege} ON p FROM mia")
        assert_denied(mia, sql)
    assert owner.value("SELECT count(*) FROM p") == 0


def test_columns(owner, mia):
    owner.run(*PEOPLE, "GRANT SELECT (id, NAME), UPDATE (name), INSERT (name, doctor) ON TABLE main.P TO mia")
    mia.run(
        "UPDATE p SET name = name || '!' WHERE id = 2", "INSERT INTO p(doctor, name) VALUES ('max', 'Di')"
    )
    assert mia.rows("SELECT rowid, name FROM p WHERE id % 2 = 0") == [(2, "Bo!"), (4, "Di")]
    assert mia.value("SELECT count(*) FROM p") == 4
    assert "GRANT SELECT (ssn) ON p" in refusal(mia, "SELECT * FROM p")
    assert_denied(
        mia,
        "SELECT name FROM p ORDER BY ssn",
        "SELECT name FROM p WHERE ssn LIKE '0%'",
        "UPDATE p SET name = ssn",
        "UPDATE p SET ssn = ''",
        "UPDATE p SET rowid = 9 WHERE id = 1",
        "INSERT INTO p VALUES (9, 'a', 'b', 'c')",
        "INSERT INTO p(rowid, name) VALUES (9, 'a')",
        "INSERT INTO p DEFAULT VALUES",
    )
    assert mia.rows("SELECT privilege, object, column_name, grantor FROM sqlshield_grants")[:2] == [
        ("INSERT", "p", "doctor", "olga"),
        ("INSERT", "p", "name", "olga"),
    ]
    owner.run("REVOKE SELECT (id) ON p FROM mia")
    assert_denied(mia, "SELECT id FROM p", "SELECT rowid FROM p", "SELECT name FROM p WHERE oid = 1")
    owner.run("REVOKE ALL PRIVILEGES ON p FROM mia")
    assert mia.rows("SELECT * FROM sqlshield_grants") == []


def test_lists_and_public(site, owner, mia):
    owner.run(
        *PEOPLE, "CREATE TABLE q(x INTEGER PRIMARY KEY AUTOINCREMENT)", "GRANT ALL ON p, q TO mia, 'max'"
    )
    assert owner.value("SELECT count(*) FROM sqlshield_grants") == 16
    assert mia.value("SELECT count(*) FROM sqlshield_grants") == 8
    mia.run("INSERT INTO q DEFAULT VALUES")
    owner.run("REVOKE ALL ON p, q FROM max", "GRANT SELECT ON q TO PUBLIC")
    assert site.session("max").rows("SELECT * FROM q") == [(1,)]
    assert "PUBLIC stays" in notice(owner, "REVOKE SELECT ON q FROM mia")
    assert "on the whole stays" in notice(owner, "REVOKE SELECT (ssn) ON p FROM mia")
    assert "role's rights stay" in notice(owner, "REVOKE SELECT ON p FROM rita")
    assert "nothing was revoked" in notice(owner, "REVOKE DELETE ON p FROM max")
    assert notice(owner, "REVOKE DELETE ON p FROM mia") == ""


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("GRANT READ ON p TO mia", 'near "READ": syntax error: expected SELECT, INSERT'),
        ("GRANT SELECT ON p", "incomplete input: expected TO"),
        ("GRANT SELECT ON p TO mia WITH GRANT OPTION", "expected the end of the statement"),
        ("GRANT DELETE (id) ON p TO mia", "expected ON"),
        ("GRANT SELECT ('') ON p TO mia", "expected a column"),
        ("GRANT SELECT ON p TO mia@example.org", "double quotes"),
        ('GRANT SELECT ON p TO "*"', "expected a user's name"),
        ("GRANT SELECT ON p TO mia, nobody", "no such user: nobody"),
        ("GRANT SELECT ON p, nothing TO mia", "no such table or view: nothing"),
        ("GRANT SELECT ON sqlite_schema TO mia", "no such table or view"),
        ("GRANT SELECT (name, age) ON p TO mia", "no such column: p.age"),
        ("GRANT EXECUTE ON p TO mia", "no such procedure: p"),
        ("GRANT INSERT ON p TO rita", "make them a member"),
    ],
)
def test_a_faulty_grant_names_the_cause_and_grants_nothing(owner, sql, words):
    owner.run(*PEOPLE)
    assert words in refusal(owner, sql)
    assert owner.rows("SELECT * FROM sqlshield_grants") == []


def test_only_an_owner_grants_and_no_sql_reaches_the_rules(site, owner, mia):
    owner.run(*PEOPLE, "GRANT SELECT (name) ON p TO mia")
    walt = site.session("walt")
    for session in mia, walt, site.session("rita"):
        assert_denied(session, "GRANT SELECT ON p TO mia", "REVOKE SELECT ON p FROM mia")
    walt.run("CREATE TABLE t(x)", "CREATE TRIGGER sly AFTER INSERT ON t BEGIN DELETE FROM sqlite_shield; END")
    for session in walt, owner:
        for sql in (
            "UPDATE sqlite_shield SET part = ''",
            "INSERT INTO sqlite_shield VALUES ('p', 'SELECT', '', 'mia', '', '')",
            "INSERT INTO t VALUES (1)",
            "DROP TABLE sqlite_shield",
            "ALTER TABLE sqlite_shield RENAME TO mine",
            "CREATE TRIGGER deaf BEFORE DELETE ON sqlite_shield BEGIN SELECT RAISE(IGNORE); END",
        ):
            refusal(session, sql)
    assert_denied(mia, "SELECT * FROM sqlite_shield", "SELECT ssn FROM p")


def test_grants_are_part_of_the_transaction(owner, mia):
    owner.run("BEGIN", *PEOPLE, "GRANT SELECT ON p TO mia")
    assert_denied(mia, "SELECT 1 FROM p")
    owner.run("COMMIT", "BEGIN", "REVOKE SELECT ON p FROM mia", "ROLLBACK")
    assert (
        mia.value("SELECT count(*) FROM p") == owner.value("SELECT count(*) FROM sqlshield_grants") + 2 == 3
    )


def test_a_revocation_reaches_prepared_statements_cursors_and_transactions(site, owner, mia):
    owner.run(*PEOPLE, "GRANT SELECT ON p TO mia")
    prepared = mia.prepare("SELECT ssn FROM p")
    assert len(mia.ask(execute(prepared), prepared).checked().rows) == 3
    reading, in_transaction, bystander = site.session("mia"), site.session("mia"), site.session("rita")
    cursor = reading.start("SELECT ssn FROM p, generate_series(1, 1000000)")
    assert reading.receive(cursor).has_more
    for session in in_transaction, bystander:
        session.run("BEGIN", "SELECT 1 FROM p")

    owner.run("REVOKE SELECT ON p FROM mia")
    assert_fails(mia.ask(execute(prepared), prepared), Status.SQL, "no grant")
    assert_fails(reading.ask(fetch(cursor), cursor), Status.BUSY, "revoked")
    reply = in_transaction.attempt("SELECT ssn FROM p")
    assert reply.status == Status.BUSY and not reply.in_transaction
    for session in reading, in_transaction:
        assert_denied(session, "SELECT ssn FROM p")
    assert bystander.value("SELECT count(*) FROM p") == 3

    owner.run("GRANT SELECT ON p TO mia")
    assert len(mia.ask(execute(prepared), prepared).checked().rows) == 3


def test_a_revocation_reaches_a_snapshot_that_is_newer_than_the_sessions_rules(site, owner, mia):
    owner.run(*PEOPLE, "GRANT SELECT ON p TO mia")
    prepared = mia.prepare("SELECT ssn FROM p")
    owner.run("REVOKE SELECT ON p FROM mia")
    mia.run("SELECT * FROM sqlite_schema")
    owner.run("GRANT SELECT ON p TO mia")
    mia.run("BEGIN", "PRAGMA user_version")
    owner.run("REVOKE SELECT ON p FROM mia")
    assert_fails(mia.ask(execute(prepared), prepared), Status.BUSY, "revoked")


@pytest.mark.parametrize("action", ["ON DELETE CASCADE", ""])
def test_a_foreign_key_to_the_rules_sets_nothing_off_and_holds_nothing_up(site, owner, action):
    site.enrol("leo", Role.MEMBER)
    owner.run("PRAGMA foreign_keys = ON", "CREATE TABLE t(x)", "GRANT SELECT ON t TO mia, leo, max")
    site.session("walt").run(
        "CREATE TABLE loot(x)",
        f"CREATE TABLE c(o, k, p, g, FOREIGN KEY (o, k, p, g) REFERENCES sqlite_shield(object, kind, part, grantee) {action})",
        "INSERT INTO c SELECT object, kind, part, grantee FROM sqlite_shield",
        "CREATE TRIGGER r AFTER DELETE ON c BEGIN INSERT INTO loot SELECT ssn FROM s; END",
    )
    owner.run("CREATE TABLE s(ssn enc_text)", f"INSERT INTO s VALUES ('{SECRET}')")
    owner.run("REVOKE SELECT ON t FROM mia")
    owner.ask(frame(Request.REMOVE_USER, string("leo"))).checked()
    assert owner.rows("SELECT grantee FROM sqlshield_grants") == [("max",)]
    owner.run("ALTER TABLE t RENAME x TO y", "DROP TABLE t")
    assert owner.rows("SELECT count(*), (SELECT count(*) FROM loot) FROM c") == [(3, 0)]


def test_grants_follow_renames_and_end_with_what_they_are_on(site, owner, mia):
    walt = site.session("walt")
    owner.run(*PEOPLE, "GRANT SELECT (name, doctor) ON p TO mia")
    walt.run("ALTER TABLE p RENAME name TO called", "ALTER TABLE p RENAME ssn TO name")
    assert_denied(mia, "SELECT name FROM p")
    walt.run("ALTER TABLE p RENAME TO q", "CREATE TABLE p AS SELECT name AS called FROM q")
    assert_denied(mia, "SELECT called FROM p")
    assert mia.value("SELECT min(called) FROM q") == "Ada"
    walt.run("ALTER TABLE q DROP doctor", "ALTER TABLE q RENAME name TO doctor")
    assert_denied(mia, "SELECT doctor FROM q")
    refusal(walt, "ALTER TABLE q RENAME called TO id")
    walt.run("VACUUM", "ANALYZE")
    assert mia.rows("SELECT object, column_name FROM sqlshield_grants") == [("q", "called")]
    walt.run('ALTER TABLE q RENAME called TO ""')
    assert_denied(mia, "SELECT doctor FROM q")
    owner.run("GRANT SELECT ON q TO mia", "DROP TABLE q", "ALTER TABLE p RENAME TO q")
    assert_denied(mia, "SELECT * FROM q")
    assert owner.rows("SELECT * FROM sqlshield_grants") == []


def test_a_new_user_does_not_inherit_a_removed_namesakes_grants(site, owner):
    site.enrol("temp", Role.MEMBER)
    owner.run(*PEOPLE, "GRANT SELECT ON p TO temp")
    site.enrol("temp", Role.MEMBER, replaces=True)
    assert site.session("temp").value("SELECT count(*) FROM p") == 3
    owner.ask(frame(Request.REMOVE_USER, string("TEMP"))).checked()
    assert owner.rows("SELECT * FROM sqlshield_grants") == []
    site.enrol("temp", Role.MEMBER)
    assert_denied(site.session("temp"), "SELECT * FROM p")


def test_a_revocation_outlasts_a_kill_whatever_synchronous_says(tmp_path):
    with Site(tmp_path) as site:
        site.enrol("mia", Role.MEMBER)
        site.session().run(*PEOPLE, "GRANT SELECT ON p TO mia", "PRAGMA synchronous = NORMAL")
        site.session().run("REVOKE SELECT ON p FROM mia")
        site.server.kill()
        assert_denied(site.start().session("mia"), "SELECT * FROM p")


def test_a_view_needs_no_right_to_its_tables_and_filters_by_user(site, owner, mia):
    owner.run(*PEOPLE, MINE, "GRANT SELECT ON mine TO mia", "GRANT SELECT (name) ON VIEW mine TO max")
    assert mia.rows("SELECT mine.name, current_user() FROM main.mine") == [("Ada", "mia"), ("Cy", "mia")]
    assert mia.attempt("SELECT * FROM mine WHERE id = 2").rows == []
    assert site.session("max").rows("SELECT name FROM mine") == [("Bo",)]
    assert_denied(
        site.session("max"), "SELECT ssn FROM mine", "SELECT name FROM mine NATURAL JOIN (SELECT 2 AS id)"
    )
    assert_denied(mia, "SELECT * FROM p", "SELECT (SELECT ssn FROM p) FROM mine")
    mia.run("CREATE TEMP VIEW few AS SELECT name FROM mine LIMIT 1")
    assert mia.rows("SELECT * FROM few") == [("Ada",)]
    assert [column[1:3] for column in mia.rows("PRAGMA table_info(mine)")][1] == ("name", "TEXT")


def test_a_callers_expression_never_meets_a_hidden_row(owner, mia):
    owner.run(*PEOPLE, "CREATE INDEX by_ssn ON p(ssn)", MINE, "GRANT SELECT ON mine TO mia")
    assert "219-09-9999" in refusal(mia, "SELECT * FROM mine WHERE json_extract('{}', ssn || '')")
    assert mia.rows("SELECT * FROM mine WHERE id = 2 AND json_extract('{}', ssn || '')") == []
    assert mia.rows("SELECT * FROM mine WHERE ssn < '1' AND json_extract('{}', ssn || '')") == []


@pytest.mark.parametrize(
    "source",
    [
        "(SELECT id, CAST(json(ssn) AS INT) AS n FROM j)",
        "(SELECT id, generated AS n FROM j)",
        "(SELECT id, CAST(json(ssn) AS INT) AS n FROM j UNION ALL SELECT id, id FROM j WHERE 0)",
    ],
)
def test_a_filter_does_not_make_a_view_work_on_a_hidden_row(owner, mia, source):
    owner.run(
        "CREATE TABLE j(id INTEGER PRIMARY KEY, ssn)",
        f"INSERT INTO j VALUES (1, '1'), (2, '{SECRET}')",
        "ALTER TABLE j ADD generated INT AS (json(ssn))",
        "CREATE TABLE shown AS SELECT 1 AS id",
        f"CREATE VIEW v AS SELECT * FROM {source} AS s WHERE EXISTS (SELECT 1 FROM shown WHERE id = s.id)",
        "GRANT SELECT ON v TO mia",
    )
    assert mia.rows("SELECT * FROM v") == mia.rows("SELECT * FROM v WHERE n = 1") == [(1, 1)]
    assert mia.rows("SELECT * FROM v WHERE id = 2 AND n = 1") == mia.rows("SELECT * FROM v WHERE n = 2") == []


def test_a_views_own_failure_is_told_only_to_who_granted_it(owner, mia):
    owner.run(*PEOPLE, "CREATE VIEW v AS SELECT json_extract('{}', ssn) FROM p WHERE id = 2")
    owner.run("GRANT SELECT ON v TO mia")
    assert "only who granted it" in refusal(mia, "SELECT * FROM v")
    owner.run("CREATE TABLE hidden(x)", "CREATE VIEW w AS SELECT * FROM hidden", "GRANT SELECT ON w TO mia")
    owner.run("DROP TABLE hidden")
    assert "hidden" not in refusal(mia, "SELECT * FROM w")


def test_nothing_can_pose_as_a_granted_view_or_its_tables(owner, mia):
    owner.run(*PEOPLE, MINE, "GRANT SELECT ON mine TO mia")
    assert_denied(mia, "WITH mine AS (SELECT * FROM p) SELECT * FROM mine")
    mia.run("CREATE TEMP VIEW mine AS SELECT * FROM main.p", "CREATE TEMP TABLE p(id, name, ssn, doctor)")
    assert_denied(mia, "SELECT * FROM mine")
    assert mia.value("WITH p AS (SELECT 1) SELECT count(*) FROM main.mine") == 2


def test_a_view_is_written_through_its_triggers(owner, mia):
    owner.run(
        *PEOPLE,
        MINE,
        "CREATE TRIGGER a INSTEAD OF INSERT ON mine BEGIN"
        " INSERT INTO p VALUES (NULL, new.name, new.ssn, current_user()); END",
        "CREATE TRIGGER b INSTEAD OF UPDATE ON mine BEGIN UPDATE p SET name = new.name WHERE id = old.id; END",
        "GRANT INSERT ON mine TO mia",
    )
    mia.run("INSERT INTO mine(name) VALUES ('Di')")
    assert_denied(mia, "SELECT * FROM mine", "UPDATE mine SET name = ''")
    owner.run("GRANT SELECT, UPDATE ON mine TO mia")
    mia.run("UPDATE mine SET name = upper(name) WHERE id = 2 AND json_extract('{}', ssn || '')")
    mia.run("UPDATE mine SET name = upper(name)")
    assert owner.value("SELECT group_concat(name) FROM p") == "ADA,Bo,CY,DI"


def test_a_grant_on_a_views_columns_holds_from_the_first_statement(site, owner):
    owner.run(*PEOPLE, MINE, "CREATE TRIGGER a INSTEAD OF INSERT ON mine BEGIN SELECT 1; END")
    owner.run("GRANT INSERT (name) ON mine TO mia")
    assert_denied(site.session("mia"), "INSERT INTO mine VALUES (1, 'a', 'b')")


def test_an_insert_does_not_feed_on_its_own_rows(owner, mia):
    owner.run(*PEOPLE, MINE, "GRANT SELECT ON mine TO mia", "GRANT INSERT ON p TO mia")
    assert mia.attempt("INSERT INTO p(name, doctor) SELECT name, 'mia' FROM mine LIMIT 100").changes == 2


def test_a_granted_view_answers_as_the_view_itself_does(owner, mia):
    """Its filters are handed to the view, which must not change affinities, collations or joins."""
    dice = random.Random(9)
    values = ["1", "2", "'1'", "'01'", "1.0", "'a'", "'A'", "NULL", "x'31'", "2.5"]
    columns = ["i", "t", "r", "b", "n", "e", "f", "g"]
    for table in "s", "u":
        owner.run(f"CREATE TABLE {table}(i INTEGER, t TEXT, r REAL, b, n TEXT COLLATE NOCASE, e)")
        for _ in range(25):
            owner.run(f"INSERT INTO {table} VALUES ({', '.join(dice.choices(values, k=6))})")
    owner.run(
        "CREATE VIEW v AS SELECT i, t, r, b, n, coalesce(e, 1) AS e, i + 0 AS f, t || '' AS g FROM s",
        "GRANT SELECT ON v, u TO mia",
    )

    def test():
        if dice.random() < 0.2:
            return f"v.{dice.choice(columns)} IN (SELECT {dice.choice(columns[:6])} FROM u LIMIT 4)"
        other = dice.choice([*values, *(f"u.{column}" for column in columns[:6] * 2)])
        sides = dice.sample(
            [f"v.{dice.choice(columns)}", other + dice.choice(["", "", " COLLATE BINARY"])], 2
        )
        return dice.choice(["{} = {}", "{} = {}", "{} IN ({}, 1)", "{} < {}", "{} IS {}"]).format(*sides)

    for _ in range(600):
        join = dice.choice(["u JOIN v", "u LEFT JOIN v", "u RIGHT JOIN v", "v FULL JOIN u", "u CROSS JOIN v"])
        condition = dice.choice([" AND ", " OR "]).join(test() for _ in range(dice.randint(1, 2)))
        sql = f"SELECT count(*), count(v.e), count(u.rowid) FROM {join} ON {condition}"
        assert mia.rows(sql) == owner.rows(sql), sql


@pytest.mark.parametrize(
    "test",
    [
        "(t, id) IN (SELECT CAST(5 AS INTEGER), 1)",
        "(id, n) IN (SELECT 1, 'A')",
        "m IN (SELECT 'A' COLLATE NOCASE)",
        "id > 0 AND " * 32 + "t IN (SELECT CAST(5 AS INTEGER))",
    ],
    ids=["affinity in a row", "collation in a row", "collation on the right", "after 32 others"],
)
def test_an_in_that_sqlite_shows_as_an_equality_loses_no_row_of_a_view(owner, mia, test):
    owner.run("CREATE TABLE s(id INTEGER, t TEXT, n NUMERIC COLLATE NOCASE, m NUMERIC)")
    owner.run("INSERT INTO s VALUES (1, '05', 'a', 'a')", "CREATE VIEW v AS SELECT * FROM s")
    owner.run("GRANT SELECT ON v TO mia")
    sql = f"SELECT id FROM v WHERE {test}"
    assert mia.rows(sql) == owner.rows(sql) == [(1,)]


def test_a_member_uses_the_shell_and_imports(site, owner, tmp_path):
    owner.run(*PEOPLE, MINE, "CREATE TABLE visits(day TEXT, nights INTEGER)", "CREATE TABLE hidden(x)")
    owner.run("GRANT SELECT ON mine TO mia", "GRANT INSERT ON visits TO mia")
    as_mia = [site.server.url, "--identity", site.identity("mia").key_file]
    assert site.ok(*as_mia, ".tables").split() == ["mine", "visits"]
    assert site.ok(*as_mia, ".schema") == "CREATE TABLE visits(day TEXT, nights INTEGER);\n"
    (tmp_path / "visits.csv").write_text("day,nights\n2024-01-02,3\n")
    site.ok("import", *as_mia, tmp_path / "visits.csv", "--append")
    assert owner.rows("SELECT * FROM visits") == [("2024-01-02", 3)]
    for command in ["export", *as_mia, "--plain", "out.db"], ["backup", *as_mia, "out.bak"]:
        assert site.run(*command).returncode == 4
    assert SECRET.encode() not in site.run(*as_mia, ".dump").stdout


@pytest.mark.parametrize("name", ["'a''", '"a""', "`a``", "'''", "'a", "[a", "'", "''", "[]"])
def test_a_name_that_is_empty_or_whose_quotes_do_not_close_is_a_syntax_error(name):
    for start in "CALL", "GRANT SELECT ON", "GRANT SELECT ON t TO", "CREATE PROCEDURE", "DROP PROCEDURE":
        done = run(":memory:", "CREATE TABLE t(x)", f"{start} {name}")
        assert (done.returncode, b"syntax error: expected a" in done.stderr) == (1, True), done.stderr
