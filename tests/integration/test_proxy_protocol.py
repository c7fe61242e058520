"""A session with the proxy, message by message: its states, its limits and bad input."""

# ruff: noqa: F811
import random
import socket
import struct

import pytest
from proxy_messages import FAILED, IDLE, KEPT, OPEN, error, fatal, insert, pg, proxy, row, tag  # noqa: F401
from proxying import (
    FLUSH,
    SYNC,
    bind,
    describe,
    execute,
    message,
    parse,
    proxied,
    statement,
)
from sites import MIB

BOOL, BYTEA, INT8, INT4, TEXT, FLOAT8, DATE, NUMERIC = 16, 17, 20, 23, 25, 701, 1082, 1700
TIMETZ = 1266


# Queries


def test_each_statement_of_a_query_has_its_result(pg):
    assert pg.query(f"{insert(1)}; SELECT id, ';' FROM t;; UPDATE t SET v = 2 RETURNING v; -- end") == [
        tag("INSERT 0 1"),
        *[("T", [INT8, TEXT]), row(1, ";"), tag("SELECT 1")],
        *[("T", [INT8]), row(2), tag("UPDATE 1")],
        IDLE,
    ]
    assert pg.query("") == pg.query(" ; /* nothing */") == ["I", IDLE]
    assert pg.ask(parse(""), bind(), describe(), execute(), SYNC) == ["1", "2", "n", "I", IDLE]


def test_command_tags(pg):
    tags = {
        "CREATE TEMP TABLE a(x)": "CREATE TABLE",
        "create unique index temp.i on a(x)": "CREATE INDEX",
        "CREATE TRIGGER g AFTER DELETE ON a BEGIN SELECT 1; SELECT 2; END": "CREATE TRIGGER",
        "WITH replace(x) AS (VALUES (1), (2)) INSERT INTO a SELECT x FROM replace": "INSERT 0 2",
        "REPLACE INTO a VALUES (1)": "INSERT 0 1",
        "DELETE FROM a": "DELETE 2",
        "CREATE PROCEDURE p() BEGIN DELETE FROM t; DELETE FROM t; END": "CREATE PROCEDURE",
        "CALL p()": "CALL",
        "DROP PROCEDURE p": "DROP PROCEDURE",
        "UNLISTEN *": "UNLISTEN",
        "CLOSE ALL": "CLOSE CURSOR ALL",
    }
    assert pg.query(";".join(tags)) == [*map(tag, tags.values()), IDLE]
    assert pg.query("VACUUM") == [tag("VACUUM"), IDLE]


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("SELEC 1", "42601"),
        ("SELECT * FROM missing", "42P01"),
        ("SELECT missing FROM t", "42703"),
        ("SELECT now()", "42883"),
        ("SELECT id::text FROM t", "42601"),
        ("SELECT $1", "42P02"),
        ("SELECT ?", "42601"),
        ("SELECT abs(-9223372036854775808)", "22003"),
        ("SELECT CAST(x'ff' AS TEXT)", "22021"),
        ("SELECT char(0)", "22021"),
        (b"SELECT '\xed\xa0\x80'\0", "22021"),
        ("CREATE TABLE t(x)", "42P07"),
        ("INSERT INTO t VALUES (1, 0), (1, 0)", "23505"),
        ("INSERT INTO t VALUES ('one', 0)", "42804"),
        ("PRAGMA hard_heap_limit = 1", "42501"),
        ("SAVEPOINT s", "25P01"),
        ("BEGIN SOON", "42601"),
        ("COMMIT AND CHAIN", "0A000"),
        ("COPY t FROM STDIN", "0A000"),
        ("LISTEN news", "0A000"),
        ("DECLARE c CURSOR FOR SELECT 1", "0A000"),
        ("SELECT * FROM pg_catalog.pg_proc", "0A000"),
        ("SELECT version(), " + "(" * 40 + "1" + ")" * 40, "54000"),
        ("SHOW nothing", "42704"),
        ("SET client_encoding = 'LATIN1'", "22023"),
        ("SET ROLE admin", "22023"),
        (f"SET application_name = '{'x' * 128}'", "22023"),
        ("SET application_name", "42601"),
        ("DEALLOCATE nothing", "26000"),
    ],
)
def test_an_error_has_its_code_and_the_session_goes_on(pg, sql, code):
    assert pg.query(sql)[-2:] == [error(code), IDLE]
    assert pg.value("SELECT 1") == "1"


def test_an_errors_position_counts_characters_of_the_whole_query(pg):
    pg.query("SELECT 'é'; SELECT missing")
    assert pg.report["P"] == "20"


def test_a_table_may_have_a_name_of_the_catalog(pg):
    pg.query("CREATE TEMP TABLE pg_class(version); INSERT INTO pg_class VALUES ('mine')")
    assert pg.value("SELECT version FROM pg_class") == "mine"
    assert pg.value("SELECT version FROM pg_class WHERE '1'::int") == "mine"
    pg.query("CREATE TEMP TABLE _keys(pg_path); INSERT INTO _keys VALUES ('a\\b'), ('c')")
    assert pg.value("SELECT count(*) FROM _keys WHERE version() > ''") == "2"
    assert pg.value("SELECT count(*) FROM _keys WHERE pg_path LIKE 'a\\b' AND '1'::int") == "1"


def test_a_query_of_the_catalog_takes_typed_parameters(pg):
    sql = "SELECT tablename, format_type(20) FROM pg_tables WHERE $1::bool AND tablename = 't'::text"
    assert pg.ask(parse(sql), bind(b"yes"), execute(), SYNC)[2] == row("t", "bigint")
    assert pg.value("SELECT format_type(20)") == "bigint"


def test_the_limits_on_translation(pg):
    def nested(depth):
        return f"SELECT {'(' * depth}'1'::int{')' * depth}"

    assert pg.value(nested(31)) == "1"
    assert pg.query(nested(32)) == [error("54000"), IDLE]
    assert pg.value("SELECT count(*) FROM pg_am".ljust(65536)) == "1"
    assert pg.query("SELECT count(*) FROM pg_am".ljust(65537)) == [error("42P01"), IDLE]


def test_settings_are_reported_and_follow_the_transaction(pg):
    assert pg.query("SET application_name TO 'it''s'") == [tag("SET"), ("S", "application_name=it's"), IDLE]
    pg.query("BEGIN; SET application_name = undone; ROLLBACK")
    assert pg.value("BEGIN; SET LOCAL application_name = brief; SHOW application_name") == "brief"
    assert pg.value("COMMIT; SELECT current_setting('application_name')") == "it's"
    assert pg.query("SET statement_timeout = 5") == [("WARNING", "01000"), tag("SET"), IDLE]
    assert pg.value("SET TIME ZONE 'Asia/Tokyo'; RESET ALL; SHOW TIME ZONE") == "UTC"


def test_discard_all_leaves_a_fresh_session(pg):
    pg.ask(parse("SELECT 1", "s"), SYNC)
    pg.query("CREATE VIRTUAL TABLE temp.f USING fts5(x); SET search_path = a, b")
    pg.query('CREATE TEMP TABLE "a""b"(x UNIQUE); CREATE TEMP VIEW w AS SELECT 1')
    assert pg.value("SHOW search_path") == "a, b"
    assert pg.query("DISCARD ALL") == [tag("DISCARD ALL"), IDLE]
    assert (pg.value("SELECT count(*) FROM sqlite_temp_schema"), pg.value("SHOW search_path")) == (
        "0",
        "public",
    )
    assert pg.ask(bind(statement="s"), SYNC) == [error("26000"), IDLE]


# Transactions


def test_a_query_is_atomic_up_to_a_commit(pg):
    assert pg.query(f"{insert(1)}; {insert(1)}; {insert(2)}") == [tag("INSERT 0 1"), error("23505"), IDLE]
    pg.query(f"{insert(3)}; COMMIT; {insert(4)}; SELEC")
    assert pg.query(f"{insert(5)}; BEGIN; {insert(6)}")[-1] == OPEN
    assert pg.value(f"ROLLBACK; {KEPT}") == "3"


def test_a_batch_is_atomic_and_an_error_skips_to_sync(pg):
    batch = [statement(insert(number)) for number in (1, 1, 2)]
    assert pg.ask(*batch, message("Q", insert(3)), SYNC) == [
        *["1", "2", tag("INSERT 0 1")],
        *["1", "2", error("23505")],
        IDLE,
    ]
    assert pg.value(KEPT) is None
    pg.ask(*batch[1:], SYNC)
    assert pg.value(KEPT) == "1,2"


def test_a_lone_statement_that_comes_again_takes_one_request(pg):
    def requests():
        return int(pg.value("SELECT requests FROM sqlshield_sessions WHERE is_own"))

    write = "REPLACE INTO t VALUES (1, 0)"
    pg.query(write)
    requests()
    before, idle = requests(), requests()
    pg.ask(statement(write), SYNC)
    pg.query(write)
    assert requests() - idle == idle - before + 2


def test_a_write_whose_rows_cannot_be_sent_is_undone(pg):
    assert pg.query(f"{insert(1)} RETURNING char(0)")[-2:] == [error("22021"), IDLE]
    assert pg.value(KEPT) is None


def test_a_failed_transaction_takes_only_its_end(pg):
    assert pg.query(f"START TRANSACTION; {insert(1)}; SELEC")[-1] == FAILED
    assert pg.query("SELECT 1") == pg.ask(parse("SHOW jit"), SYNC) == [error("25P02"), FAILED]
    assert pg.query("COMMIT") == [tag("ROLLBACK"), IDLE]
    assert pg.query("END") == [("WARNING", "25P01"), tag("COMMIT"), IDLE]
    assert pg.value(KEPT) is None


def test_a_savepoint_saves_a_failed_transaction(pg):
    assert pg.query(f"BEGIN WORK; {insert(1)}; SAVEPOINT s; {insert(2)}; {insert(2)}")[-1] == FAILED
    assert pg.query("ROLLBACK TO other") == [error("3B001"), FAILED]
    assert pg.query("ROLLBACK TO SAVEPOINT s; RELEASE s") == [tag("ROLLBACK"), tag("RELEASE"), OPEN]
    assert pg.query("BEGIN") == [("WARNING", "25001"), tag("BEGIN"), OPEN]
    assert pg.value(f"COMMIT; {KEPT}") == "1"


def test_a_transaction_that_sqlite_rolled_back_stays_failed(pg):
    assert pg.query(f"BEGIN; {insert(1)}; INSERT OR ROLLBACK INTO t VALUES (1, 0)")[-1] == FAILED
    assert pg.query(insert(2)) == [error("25P02"), FAILED]
    assert pg.query("ABORT") == [tag("ROLLBACK"), IDLE]


def test_a_commit_that_fails_ends_the_transaction(pg):
    pg.query("PRAGMA foreign_keys = ON")
    pg.query("CREATE TEMP TABLE p(x PRIMARY KEY, y REFERENCES p DEFERRABLE INITIALLY DEFERRED)")
    assert pg.query("BEGIN; INSERT INTO p VALUES (1, 2); COMMIT")[-2:] == [error("23503"), IDLE]
    assert pg.value("SELECT count(*) FROM p") == "0"


def test_a_query_whose_commit_fails_has_no_last_tag(pg):
    pg.query("PRAGMA foreign_keys = ON")
    pg.query("CREATE TEMP TABLE p(x PRIMARY KEY, y REFERENCES p DEFERRABLE INITIALLY DEFERRED)")
    assert pg.query("DELETE FROM p; INSERT INTO p VALUES (1, 2)") == [tag("DELETE 0"), error("23503"), IDLE]
    assert pg.query("INSERT INTO p VALUES (1, 2) RETURNING x")[1:] == [row(1), error("23503"), IDLE]


def test_read_only_lasts_for_its_transaction(pg):
    begin = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY NOT DEFERRABLE"
    assert pg.query(f"{begin}; {insert(1)}") == [tag("BEGIN"), error("25006"), FAILED]
    assert pg.value(f"ROLLBACK; {insert(2)}; {KEPT}") == "2"


def test_a_write_from_a_stale_snapshot_is_a_serialization_failure(pg, proxy):
    pg.query(f"BEGIN; {KEPT}")
    with proxy.session() as other:
        other.query(insert(1))
    assert pg.query(insert(2)) == [error("40001"), FAILED]


def test_a_client_that_vanishes_loses_its_transaction(pg, proxy):
    with proxy.session() as other:
        other.query(f"BEGIN; {insert(1)}")
    assert pg.value(f"{insert(2)}; {KEPT}") == "2"


# Statements and portals


def test_parameters_go_by_their_numbers(pg):
    sql = "SELECT $3, $1 || $1, typeof($4::int), typeof($4), $5::text"
    assert pg.ask(parse(sql, oids=[0, BOOL, INT4, TEXT, INT4]), describe("S"), SYNC)[1] == (
        "t",
        [TEXT, BOOL, INT4, TEXT, INT4],
    )
    replies = pg.ask(bind(b"a", None, b"3", b"4", b"5"), execute(), SYNC)
    assert replies[1] == row(3, "aa", "integer", "text", 5)


def test_only_an_untyped_time_from_jdbc_loses_its_zone(proxy):
    with proxy.session(DateStyle="ISO", TimeZone="UTC") as jdbc:
        request = parse("SELECT $1, $2", oids=[0, TIMETZ]) + bind(b"10:00:00+02", b"10:00:00+02") + execute()
        assert jdbc.ask(request, SYNC)[2] == row("10:00:00", "10:00:00+02")
        request = parse("SELECT $1::timestamptz") + bind(b"2024-01-01 10:00:00+02") + execute()
        assert jdbc.ask(request, SYNC)[2] == row("2024-01-01 08:00:00")


def test_a_statement_is_described_without_running(pg):
    sql = """WITH c AS (SELECT 1, 2) SELECT DISTINCT count(*) AS n, avg(id) a, sum(id), id + 1, id > 1, t.*,
             CAST(v AS INTEGER), 'a' || 1, x'00', 1.5, max(v), v ->> 'a', $1::date FROM t WHERE $2"""
    assert pg.ask(parse(sql), describe("S"), SYNC)[1:3] == [
        ("t", [DATE, TEXT]),
        (
            "T",
            [INT8, FLOAT8, NUMERIC, NUMERIC, INT8, INT8, TEXT, INT8, TEXT, BYTEA, FLOAT8, TEXT, TEXT, TEXT],
        ),
    ]
    assert pg.ask(parse(f"{insert(1)} RETURNING id"), bind(), describe(), SYNC)[2] == ("T", [INT8])
    assert pg.value(KEPT) is None


def test_a_described_statement_keeps_its_types(pg):
    pg.query("CREATE TEMP TABLE m(n INTEGER); INSERT INTO m VALUES (1), ('two')")
    assert pg.ask(parse("SELECT n FROM m"), describe("S"), bind(), describe(), execute(), SYNC)[-4:] == [
        *[("T", [INT8]), row(1), error("42804"), IDLE]
    ]
    assert pg.query("SELECT n FROM m")[:3] == [("T", [TEXT]), row(1), row("two")]


def test_a_value_that_comes_too_late_to_count_is_refused(pg):
    sql = "SELECT iif(value = {0}, 0.5, value) FROM generate_series(1, {0})"
    replies = pg.query(sql.format(10000))
    assert (replies[0], replies[-3]) == (("T", [FLOAT8]), row(0.5))
    assert pg.query(sql.format(10001))[-3:] == [row(10000), error("42804"), IDLE]


def test_a_change_of_columns_is_noticed(pg, proxy):
    pg.query("CREATE TABLE grows(a INT)")
    pg.ask(parse("SELECT * FROM grows", "s"), describe("S", "s"), SYNC)
    assert pg.query("SELECT * FROM grows")[0] == ("T", [INT8])
    with proxy.session() as other:
        other.query("ALTER TABLE grows ADD b REAL")
    assert pg.query("SELECT * FROM grows")[0] == ("T", [INT8, FLOAT8])
    assert pg.ask(bind(statement="s"), execute(), SYNC) == ["2", error("0A000"), IDLE]


@pytest.mark.parametrize("first", [describe("S", "s"), bind(statement="s") + describe() + execute()])
def test_values_never_come_under_other_columns_names(pg, first):
    pg.query("CREATE TEMP TABLE turned(a INT, b INT)")
    pg.ask(parse("SELECT * FROM turned", "s"), first, SYNC)
    pg.query("DROP TABLE turned; CREATE TEMP TABLE turned(b INT, a INT); INSERT INTO turned VALUES (2, 1)")
    assert pg.ask(bind(statement="s"), execute(), SYNC) == ["2", error("0A000"), IDLE]


def test_portals_give_their_rows_in_turns_until_the_transaction_ends(pg):
    pg.query("BEGIN")
    series = parse("SELECT value FROM generate_series($1::int, $1::int + 2)")
    pg.ask(series, bind(b"1", portal="a"), bind(b"11", portal="b"), SYNC)
    assert pg.ask(execute("a", 2), execute("b", 1), SYNC) == [row(1), row(2), "s", row(11), "s", OPEN]
    assert pg.ask(execute("a", 2), execute("a"), SYNC) == [row(3), tag("SELECT 1"), tag("SELECT 0"), OPEN]
    assert pg.ask(statement("COMMIT"), execute("b"), SYNC)[-3:] == [tag("COMMIT"), error("34000"), IDLE]


@pytest.mark.parametrize("use", [describe("P", "p"), execute("p")])
@pytest.mark.parametrize(
    ("sql", "formats"),
    [("SELECT 1, 2, 3", [0, 0]), ("SELECT abs(-9223372036854775805 - value) FROM generate_series(1, 5)", [])],
)
def test_only_the_portal_that_failed_is_gone_after_a_savepoint(pg, use, sql, formats):
    pg.ask(statement("BEGIN"), parse("VALUES (1), (2)"), bind(portal="sound"), execute("sound", 1), SYNC)
    assert (
        pg.ask(statement("SAVEPOINT s"), parse(sql), bind(portal="p", results=formats), use, SYNC)[-1]
        == FAILED
    )
    assert pg.ask(execute("sound"), SYNC) == [error("25P02"), FAILED]
    pg.query("ROLLBACK TO s")
    assert pg.ask(execute("sound"), execute("p"), SYNC)[:2] == [row(2), tag("SELECT 1")]
    assert pg.report["C"] == "34000"


def test_rollback_to_closes_a_write_that_has_rows_left(pg):
    pg.query(f"BEGIN; {insert(1)}; SAVEPOINT s")
    many = "INSERT INTO t SELECT value, 0 FROM generate_series(2, 30000) RETURNING *"
    assert "s" in pg.ask(parse(many), bind(portal="w"), execute("w", 1), SYNC)
    assert pg.query("ROLLBACK TO s") == [tag("ROLLBACK"), OPEN]
    assert pg.value(f"COMMIT; {KEPT}") == "1"


def test_rows_are_streamed(pg):
    pg.send(parse("SELECT value FROM generate_series(1, 1 << 62)"), bind(), describe(), FLUSH)
    assert [pg.receive() for _ in range(3)] == ["1", "2", ("T", [INT8])]
    assert pg.ask(execute(limit=30000), SYNC)[-3:] == [row(30000), "s", IDLE]


def test_a_pipeline_may_be_written_before_any_reply_is_read(pg):
    pg.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 65536)
    value = b"x" * (MIB // 2)
    replies = pg.ask(parse("SELECT $1"), (bind(value) + execute()) * 48, SYNC)
    assert replies == ["1", *["2", ("D", [value]), tag("SELECT 1")] * 48, IDLE]


def test_a_client_that_never_reads_is_not_buffered_without_end(pg):
    pg.send(message("Q", "SELECT zeroblob(1000) FROM generate_series(1, 1 << 62)"))
    pg.socket.settimeout(0.5)
    with pytest.raises(TimeoutError):
        pg.send(FLUSH * (20 * MIB))


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (parse("SELECT 1; SELECT 2"), "42601"),
        (parse("SELECT $0"), "42601"),
        (parse("SELECT $65536"), "42601"),
        (parse("SELECT :name"), "42601"),
        (parse("SELECT $1::point"), "42704"),
        (parse("SELECT 1", "s") * 2, "42P05"),
        (parse("SELECT 1", "s" * 256), "54000"),
        (parse("SELECT 1") + bind(portal="p" * 256), "54000"),
        (parse("SELECT 1") + bind(portal="p") * 2, "42P03"),
        (parse("SELECT 1", "s") + message("C", b"S", "s") + describe("S", "s"), "26000"),
        (parse("SELECT 1") + bind() + message("C", b"P", "") + execute(), "34000"),
        (statement(insert(1)) + execute(), "55000"),
        (parse("SELECT $1") + bind(), "08P01"),
        (parse("SELECT $1") + bind(b"", formats=[0, 0]), "08P01"),
        (parse("SELECT $1") + bind(b"", formats=[2]), "08P01"),
        (parse("SELECT $1") + bind(b"\0\0\0\1", formats=[1]), "42P18"),
        (parse("SELECT 1") + bind(results=[0, 1]) + execute(), "08P01"),
        (message("P", b"unended"), "08P01"),
        (message("P", "", "SELECT 1", b"\0\1"), "08P01"),
        (message("B", "", "", b"\0\0\0\1\x7f\xff\xff\xff\0\0"), "08P01"),
        (message("E", "", b"\0\0\0\0left over"), "08P01"),
        (message("D", b"X", ""), "08P01"),
        (message("C"), "08P01"),
    ],
)
def test_a_bad_request_is_an_error(pg, messages, code):
    assert pg.ask(messages, SYNC)[-2:] == [error(code), IDLE]
    assert pg.value(KEPT) is None


@pytest.mark.parametrize(
    ("oid", "is_binary", "value", "code"),
    [
        (INT8, False, b"9223372036854775808", "22P02"),
        (INT8, False, b"1\0", "22P02"),
        (INT8, False, b"", "22P02"),
        (INT8, True, b"\0\0\0\1", "22P03"),
        (FLOAT8, False, b"1e999", "22P02"),
        (FLOAT8, False, b"NaN", "22003"),
        (BOOL, False, b"maybe", "22P02"),
        (BYTEA, False, b"\\x0", "22P02"),
        (BYTEA, False, b"\\400", "22P02"),
        (DATE, False, b"2023-02-29", "22P02"),
        (DATE, True, b"\x7f\xff\xff\xff", "22P03"),
        (NUMERIC, True, struct.pack("!5H", 1, 0, 0, 0, 10000), "22P03"),
        (NUMERIC, True, struct.pack("!5H", 2, 0, 0, 0, 1), "22P03"),
        (TEXT, False, b"\xff", "22021"),
        (TEXT, True, b"a\0", "22021"),
        (1007, True, b"", "0A000"),
    ],
)
def test_a_bad_value_is_an_error(pg, oid, is_binary, value, code):
    assert pg.ask(parse("SELECT $1", oids=[oid]), bind(value, formats=[is_binary]), SYNC)[1] == error(code)
    assert pg.report["M"].startswith("parameter $1: ")


def test_function_calls_are_refused_and_stray_copy_data_is_ignored(pg):
    assert pg.ask(message("d", b"1"), message("c"), message("F", b"\0" * 10)) == [error("0A000"), IDLE]


@pytest.mark.parametrize(
    ("bad", "code"),
    [(message("?"), "08P01"), (b"Q\0\0\0\3", "08P01"), (b"Q" + struct.pack("!I", MIB + 5), "54000")],
)
def test_a_bad_frame_is_fatal(pg, bad, code):
    assert pg.ask(bad) == [fatal(code)]


def test_a_message_at_the_limit_is_taken(pg):
    assert pg.query(" " * (MIB - 1)) == ["I", IDLE]


def test_the_limits_on_statements_and_portals(pg):
    statements = (
        parse(f"SELECT {number % 300}" if number < 600 else "", f"s{number}") for number in range(4097)
    )
    assert pg.ask(*statements, SYNC) == ["1"] * 4096 + [error("54000"), IDLE]
    portals = (bind(statement=f"s{number}", portal=f"p{number}") for number in range(101))
    assert pg.ask(*portals, SYNC) == ["2"] * 100 + [error("54000"), IDLE]
    assert pg.ask(bind(statement="s299"), execute(), SYNC)[1] == row(299)
    assert pg.query("DEALLOCATE ALL") == [tag("DEALLOCATE ALL"), IDLE]
    assert pg.ask(parse("", "s0"), SYNC) == ["1", IDLE]


def test_large_prepared_statements_hold_none_of_the_servers_memory(tmp_path):
    with proxied(tmp_path, "", "--session-memory", "16MiB") as proxy, proxy.session() as session:
        statements = (
            parse(f"SELECT {number}, length('{'x' * (MIB // 2)}') n", f"s{number}") for number in range(40)
        )
        assert session.ask(*statements, SYNC) == ["1"] * 40 + [IDLE]
        assert session.ask(bind(statement="s7"), execute(), SYNC)[1] == row(7, MIB // 2)


def test_damaged_requests_are_all_answered(pg):
    dice = random.Random(1)
    requests = [
        parse(
            "SELECT $1::numeric, $2, c.oid::regclass FROM pg_class c WHERE relname ~ 't'",
            oids=[NUMERIC, DATE],
        ),
        bind(struct.pack("!6H", 2, 0, 0, 1, 7, 5000), b"2024-02-29", formats=[1, 0], results=[1]),
        describe("S"),
        describe(),
        execute(limit=1),
        statement("SET LOCAL TIME ZONE 'UTC'"),
    ]
    for _ in range(300):
        batch = [bytearray(request) for request in requests[:5]]
        victim = dice.choice(batch)
        victim[dice.randrange(5, len(victim))] = dice.choice(b"\0\1\xff()',:$")
        assert pg.ask(*batch, requests[5], SYNC)[-1] == IDLE
