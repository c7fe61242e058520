"""The proxy under PostgreSQL's real clients: psql, pgbench, psycopg, pandas and the JDBC driver."""

import math
import os
import random
import stat
import struct
import tempfile
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import psycopg
import pytest
from proxying import Proxy, proxied
from support import ok

JDBC_DRIVER = os.environ.get("JDBC_DRIVER", "/usr/share/java/postgresql.jar")
SCHEMA = """
CREATE TABLE patient(id INTEGER PRIMARY KEY, name TEXT NOT NULL, born DATE, weight REAL);
CREATE INDEX by_name ON patient(name, born DESC);
CREATE TABLE Visit_log(patient INT REFERENCES patient ON DELETE CASCADE, day DATETIME, fee NUMERIC DEFAULT 10,
    PRIMARY KEY (day, patient)) WITHOUT ROWID;
CREATE VIEW heavy AS SELECT name FROM patient WHERE weight > 70;
CREATE TRIGGER noted AFTER DELETE ON patient BEGIN SELECT 1; END;
INSERT INTO patient VALUES (1, 'Ada', '1815-12-10', NULL), (2, 'Zoë', '2000-02-29', 70.5);
"""
both_formats = pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with proxied(tmp_path_factory.mktemp("proxied"), SCHEMA) as running:
        yield running


@pytest.fixture
def connection(proxy):
    with psycopg.connect(proxy.url, autocommit=True) as opened:
        yield opened


def psql(proxy, command):
    return ok("-XAt", proxy.url, "-c", command, binary="psql")


def test_psql_prints_what_the_shell_does(proxy):
    sql = "SELECT *, id * 2, upper(name), weight IS NULL FROM patient"
    assert psql(proxy, sql) == proxy.site.ok(proxy.site.server.url, sql)


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        (r"\dt", ["public|Visit_log|table|{}", "public|patient|table|{}"]),
        (r"\dt+ public.visit*", ["public|Visit_log|table|{}|permanent|||"]),
        (r"\dv", ["public|heavy|view|{}"]),
        (r"\di by*", ["public|by_name|index|{}|patient"]),
        (r"\dn", ["public|{}"]),
        (r"\d by_name", ["name|text|yes|name", "born|date|yes|born"]),
    ],
)
def test_psql_lists(proxy, command, lines):
    assert psql(proxy, command).splitlines() == [line.format(proxy.parts.username) for line in lines]


def test_psql_describes_tables(proxy):
    done = ok("-XA", proxy.url, "-c", r"\d patient", "-c", r"\d visit_log", binary="psql")
    foreign_key = "FOREIGN KEY (patient) REFERENCES patient(id) ON DELETE CASCADE"
    assert [line.strip() for line in done.splitlines()] == [
        'Table "public.patient"',
        "Column|Type|Collation|Nullable|Default",
        "id|bigint||not null|",
        "name|text||not null|",
        "born|date|||",
        "weight|double precision|||",
        "Indexes:",
        '"patient_pkey" PRIMARY KEY, btree (id)',
        '"by_name" btree (name, born DESC)',
        "Referenced by:",
        f'TABLE "Visit_log" CONSTRAINT "Visit_log_fkey" {foreign_key}',
        "Triggers:",
        "noted AFTER DELETE ON patient BEGIN SELECT 1; END",
        'Table "public.Visit_log"',
        "Column|Type|Collation|Nullable|Default",
        "patient|bigint||not null|",
        "day|timestamp without time zone||not null|",
        "fee|numeric|||10",
        "Indexes:",
        '"Visit_log_pkey" PRIMARY KEY, btree (day, patient)',
        "Foreign-key constraints:",
        f'"Visit_log_fkey" {foreign_key}',
    ]
    assert ok("-XA", proxy.url, "-c", r"\d+ heavy", binary="psql").endswith("WHERE weight > 70\n")
    assert psql(proxy, r"\l").startswith(f"main|{proxy.parts.username}|UTF8|")


def test_a_view_without_its_table_spoils_no_other_description(proxy, connection):
    before = psql(proxy, r"\d heavy")
    connection.execute("CREATE VIEW orphan AS SELECT * FROM gone")
    try:
        assert psql(proxy, r"\d heavy") == before == "name|text|||\n"
        sql = "SELECT column_name FROM information_schema.columns WHERE table_name = 'heavy'"
        assert psql(proxy, sql) == "name\n"
    finally:
        connection.execute("DROP VIEW orphan")


def test_a_unix_socket_is_private_replaces_a_dead_one_and_is_removed(proxy):
    with tempfile.TemporaryDirectory(prefix="a b", dir="/tmp") as folder:
        file = Path(folder, ".s.PGSQL.5432")
        Proxy(proxy.site, "--listen", f"{folder}:5432").kill()
        with Proxy(proxy.site, "--listen", f"{folder}:5432") as local:
            assert (
                proxy.site.run("proxy", proxy.site.server.url, "--listen", f"{folder}:5432").returncode == 1
            )
            assert stat.S_IMODE(file.stat().st_mode) == 0o600
            assert psql(local, "SELECT name FROM heavy") == "Zoë\n"
        assert not file.exists()


@pytest.mark.parametrize("mode", ["simple", "extended", "prepared"])
def test_pgbench_moves_money(proxy, connection, mode):
    connection.execute("CREATE TABLE account AS SELECT value AS id, 0 AS cents FROM generate_series(1, 9)")
    Path("script").write_text(
        "\\set id random(1, 9)\nBEGIN;\nUPDATE account SET cents = cents + 3 WHERE id = 0 + :id;\n"
        "SELECT cents FROM account WHERE id = 0 + :id \\gset\nEND;\n"
    )
    try:
        report = ok("-n", "-f", "script", "-M", mode, "-c", 3, "-j", 3, "-t", 20, proxy.url, binary="pgbench")
        assert "actually processed: 60/60" in report
        assert connection.execute("SELECT sum(cents) FROM account").fetchone() == (180,)
    finally:
        connection.execute("DROP TABLE account")


VALUES = {
    "INTEGER": [0, -1, 40000, 2**63 - 1, -(2**63), None],
    "REAL": [0.1 + 0.2, 5e-324, 1.7976931348623157e308, -math.inf, 1e15, 100.0, 1e-5],
    "NUMERIC": [
        Decimal(text) for text in ("0", "-10000", "0.00001", "12345.678", "1.10", "1e300", "Infinity")
    ],
    "BOOLEAN": [True, False],
    "TEXT": ["", "007", "it's \\ 😀"],
    "BLOB": [b"", bytes(range(256))],
    "DATE": [date.min, date(1999, 12, 31), date.max],
    "TIME": [time.min, time.max],
    "TIMESTAMP": [datetime.min, datetime(1969, 12, 31, 23, 59, 59, 500000), datetime.max],
    "TIMESTAMPTZ": [datetime(2024, 1, 1, 2, tzinfo=timezone(timedelta(hours=5, minutes=30)))],
    "UUID": [UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")],
}


@both_formats
@pytest.mark.parametrize("declared", VALUES)
def test_values_come_back_as_they_went(connection, declared, binary):
    connection.execute(f"CREATE TEMP TABLE kept(v {declared})")
    for value in VALUES[declared]:
        connection.execute(f"INSERT INTO kept VALUES ({'%b' if binary else '%t'})", [value])
    found = [value for (value,) in connection.execute("SELECT v FROM kept", binary=binary)]
    assert found == VALUES[declared]
    assert list(map(type, found)) == list(map(type, VALUES[declared]))


@both_formats
def test_what_sqlite_is_given(connection, binary):
    given = {
        True: "1",
        Decimal("1.50"): "1.5",
        Decimal("0.1234567890123456789012"): "'0.1234567890123456789012'",
        2**64: "'18446744073709551616'",
        date(2024, 2, 29): "'2024-02-29'",
        datetime(2024, 1, 1, 2, tzinfo=timezone(timedelta(hours=3))): "'2023-12-31 23:00:00'",
    }
    sql = f"SELECT quote({'%b' if binary else '%t'})"
    assert {value: connection.execute(sql, [value]).fetchone()[0] for value in given} == given


@both_formats
def test_doubles_keep_every_bit(connection, binary):
    dice = random.Random(1)
    reals = [real for real in struct.unpack("500d", dice.randbytes(4000)) if not math.isnan(real)] + [-0.0]
    found = connection.execute("SELECT " + ",".join(["%t"] * len(reals)), reals, binary=binary).fetchone()
    assert [real.hex() for real in found] == [real.hex() for real in reals]


@both_formats
@pytest.mark.parametrize(
    ("declared", "stored", "expected"),
    [
        ("", "(NULL), (1)", [None, 1]),
        ("", "(1), (2.5)", [1.0, 2.5]),
        ("", "(9007199254740993), (0.5)", [Decimal(9007199254740993), Decimal("0.5")]),
        ("INT", "(1), ('a'), (0.5), (x'00ff')", ["1", "a", "0.5", "\\x00ff"]),
        ("BOOL", "(1), (2)", [1, 2]),
        ("DATE", "('2024-01-01'), ('2024-02-30')", ["2024-01-01", "2024-02-30"]),
        ("DATE", "('2024-01-01 10:00')", ["2024-01-01 10:00"]),
        ("DATETIME", "(1700000000)", [1700000000]),
        (
            "DATETIME",
            "('2024-01-01T10:00'), ('2024-01-02')",
            [datetime(2024, 1, 1, 10), datetime(2024, 1, 2)],
        ),
        ("DATETIME", "('2024-01-01 10:00+02:00')", ["2024-01-01 10:00+02:00"]),
        ("DATETIME", "('2024-01-01 10:00:00.1234567')", ["2024-01-01 10:00:00.1234567"]),
        ("TIMESTAMPTZ", "('2024-01-01 10:00-02:00')", [datetime(2024, 1, 1, 12, tzinfo=UTC)]),
    ],
)
def test_a_column_gets_a_type_that_holds_its_values(connection, declared, stored, expected, binary):
    connection.execute(f"CREATE TEMP TABLE mixed(v {declared}); INSERT INTO mixed VALUES {stored}")
    found = [value for (value,) in connection.execute("SELECT v FROM mixed", binary=binary)]
    assert [(type(value), value) for value in found] == [(type(value), value) for value in expected]


def test_psycopg_nests_transactions_prepares_and_pipelines(connection):
    connection.execute("CREATE TEMP TABLE n(x UNIQUE)")
    connection.prepared_max = 2
    with connection.transaction():
        connection.cursor().executemany("INSERT INTO n VALUES (%s)", [[x] for x in range(500)])
        with pytest.raises(psycopg.errors.UniqueViolation), connection.transaction():
            connection.cursor().executemany("INSERT INTO n VALUES (%s)", [[500], [0]])
    for step in range(5):
        assert connection.execute(f"SELECT count(*) + {step} FROM n", prepare=True).fetchone() == (
            500 + step,
        )
    assert list(connection.cursor().stream("SELECT x FROM n WHERE x < 2")) == [(0,), (1,)]


def test_psycopg_is_told_what_is_not_supported(connection):
    with (
        pytest.raises(psycopg.errors.FeatureNotSupported, match="does not support COPY: use INSERT"),
        connection.cursor().copy("COPY patient FROM STDIN"),
    ):
        pass


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy", "ignore:Deprecated API features")
def test_pandas_reads_and_writes(proxy, connection):
    import pandas
    import sqlalchemy

    engine = sqlalchemy.create_engine(proxy.url, poolclass=sqlalchemy.pool.NullPool)
    sql = "SELECT id, name, born, weight * 2 AS twice FROM patient WHERE born > %(since)s"
    expected = pandas.DataFrame(
        {
            "id": [1, 2],
            "name": ["Ada", "Zoë"],
            "born": [date(1815, 12, 10), date(2000, 2, 29)],
            "twice": [None, 141.0],
        }
    )
    for source in (connection, engine):
        pandas.testing.assert_frame_equal(pandas.read_sql(sql, source, params={"since": date.min}), expected)
    expected = expected.assign(seen=pandas.Timestamp("2024-01-01 10:00"), name="back\\slash's")
    expected.to_sql("copied", engine, index=False)
    try:
        pandas.testing.assert_frame_equal(pandas.read_sql("SELECT * FROM copied", engine), expected)
    finally:
        connection.execute("DROP TABLE copied")


def test_jdbc(proxy):
    flags = [
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Duser.timezone=Asia/Kolkata",
        "-cp",
        JDBC_DRIVER,
    ]
    url = f"jdbc:postgresql://127.0.0.1:{proxy.parts.port}/main"
    program = Path(__file__).with_name("ProxyCheck.java")
    printed = ok(*flags, program, url, binary="java", env={"PGPASSWORD": proxy.parts.password})
    assert dict(line.split(": ", 1) for line in printed.splitlines()) == {
        "version": "15 255 true",
        "schemas": "public",
        "tables": "Visit_log TABLE; patient TABLE; heavy VIEW",
        "columns": "patient int8 NO null; day timestamp NO null; fee numeric YES 10",
        "keys": "day 1; patient 2",
        "imported": "patient patient id 0",
        "exported": "Visit_log",
        "indexes": "patient_pkey id false; by_name name true; by_name born true",
        "unique": "patient_pkey",
        "values": "[-9223372036854775808, 0.30000000000000004, -12345.678, true, 2024-02-29 +01, [0, -1], "
        "2024-02-29, 2024-02-29 23:59:58.25, 00000000-0000-0001-0000-00000000000a, -4611686018427387904, float8]",
        "batch": "300",
        "duplicate": "23505",
        "generated": "301",
        "fetched": "45451",
        "timeout": "57014",
        "qualified": "Ada",
        "session": "public true",
    }
