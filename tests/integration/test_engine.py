"""SQL through the real binary: answers, memory, PRAGMAs and violations."""

import random
import statistics

import pytest
from support import BUILD, MODES, fill, ok, reference, run, stats_after

MIB = 1 << 20


def random_transactions(seed):
    """A script of changes, savepoints, rollbacks and failing statements that prints a digest as it goes."""
    pick = random.Random(seed)
    lines = [
        f"PRAGMA auto_vacuum = {seed % 3}; PRAGMA cache_size = 12; PRAGMA secure_delete = {seed % 2};",
        "CREATE TABLE t(id INTEGER PRIMARY KEY, body TEXT CHECK (length(body) < 9000)); CREATE INDEX i ON t(body);",
        "CREATE TEMP TABLE u(body);",
    ]
    for step in range(250):
        low, width, modulus = pick.randrange(1500), pick.choice([9, 700, 6000]), pick.randrange(2, 9)
        rows = f"id BETWEEN {low} AND {low + 150}"
        lines += pick.choices(
            [
                f"REPLACE INTO t SELECT value, printf('%{width}d', value * {step}) FROM generate_series({low}, {low + 90});",
                f"UPDATE t SET body = printf('%{width}d', id + {step}) WHERE {rows};",
                f"UPDATE t SET body = printf('%*d', iif(id > {low + 100}, 9500, 50), id) WHERE {rows};",
                f"DELETE FROM t WHERE id % {modulus} = 0;",
                f"INSERT INTO u SELECT body FROM t WHERE {rows}; DELETE FROM u WHERE rowid % {modulus} = 0;",
                f"SAVEPOINT s{step % 3};",
                f"ROLLBACK TO s{modulus % 3};",
                f"RELEASE s{modulus % 3};",
                "COMMIT;",
                "ROLLBACK;",
                "VACUUM;",
                "PRAGMA incremental_vacuum(40);",
                "SELECT count(*), sum(id * length(body)), sum(body), (SELECT sum(body) FROM u) FROM t;",
            ],
            weights=[8, 4, 3, 2, 1, 6, 5, 2, 1, 2, 1, 1, 5],
        )
    return "\n".join([*lines, "PRAGMA integrity_check;", "SELECT hex(sha3_query('SELECT * FROM t'));", ""])


@pytest.mark.parametrize(("seed", "mode"), list(enumerate(MODES)))
def test_transactions_and_savepoints_end_as_in_sqlite(seed, mode):
    script = random_transactions(seed)
    got, want = run(f"--vme-mode={mode}", "--warm-size=128KiB", stdin=script), reference(stdin=script)
    assert b"\nok\n" in want.stdout
    assert (got.stdout, got.stderr) == (want.stdout, want.stderr)


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT '{\"a\": [1, 2]}' ->> '$.a[1]', sqrt(16), 'abc' REGEXP '^a.c$'", "2|4.0|1"),
        (
            "SELECT decimal_add('0.1', '0.2'), ieee754(0.5), length(sha3('')), 'x9' < 'x10' COLLATE uint",
            "0.3|ieee754(1,-1)|32|1",
        ),
        (
            "SELECT CAST(base64(base64(x'6869')) AS TEXT), percentile(value, 25) FROM generate_series(0, 8)",
            "hi|2.0",
        ),
        (
            "CREATE VIRTUAL TABLE f USING fts4(x); INSERT INTO f VALUES ('a b'); SELECT x FROM f WHERE f MATCH 'b'",
            "a b",
        ),
        ("CREATE VIRTUAL TABLE f USING fts5(x); INSERT INTO f VALUES ('a b'); SELECT x FROM f('b')", "a b"),
        (
            "CREATE VIRTUAL TABLE r USING rtree(id, a, b); INSERT INTO r VALUES (7, 1, 3); SELECT id FROM r WHERE a < 2",
            "7",
        ),
        ("CREATE TABLE t(x); SELECT pgsize FROM dbstat WHERE name = 't'", "4096"),
        (
            "SELECT median(value), variance(value), var_pop(value) FROM generate_series(1, 4)",
            "2.5|1.66666666666667|1.25",
        ),
        (
            "SELECT stddev(value + 1e12), stddev_pop(7), median(value || '') FROM generate_series(1, 3)",
            "1.0|0.0|2.0",
        ),
        ("SELECT quote(median(NULL)), quote(stddev(1)), quote(variance(NULL))", "NULL|NULL|NULL"),
        (
            "SELECT group_concat(m || '/' || round(v, 6), ' ') FROM (SELECT median(column1) OVER w AS m, var_pop(column1) OVER w AS v"
            " FROM (VALUES (5), (1), (NULL), (9), (3)) WINDOW w AS (ROWS 1 PRECEDING))",
            "5.0/0.0 3.0/4.0 1.0/0.0 9.0/0.0 6.0/9.0",
        ),
    ],
)
def test_compiled_in_features(sql, answer):
    assert ok(":memory:", sql) == answer + "\n"


@pytest.mark.parametrize(
    "zone", ["UTC0", "CET-1CEST,M3.5.0,M10.5.0/3", "NST3:30NDT,M3.2.0,M11.1.0", "<+14>-14"]
)
def test_local_time_is_sqlites_and_tells_the_host_no_value(zone):
    sql = (
        "SELECT datetime(value, 'unixepoch', 'localtime'), datetime(value, 'unixepoch', 'utc')"
        " FROM (SELECT value FROM generate_series(-90000000, 2400000000, 1234567)"
        " UNION SELECT value FROM generate_series(1711846795, 1711846805) UNION VALUES (0), (951782400))"
    )
    assert (
        ok(":memory:", sql, env={"TZ": zone}) == reference(":memory:", sql, env={"TZ": zone}).stdout.decode()
    )
    assert stats_after(sql)["ocalls"] == stats_after("SELECT 1")["ocalls"] + 1


def test_now_is_the_hosts_clock():
    before = int(reference(":memory:", "SELECT unixepoch()").stdout)
    now = int(ok(":memory:", "SELECT unixepoch()"))
    assert before <= now <= int(reference(":memory:", "SELECT unixepoch()").stdout)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT load_extension('x')", "no such function"),
        ("SELECT median('abc')", "take numbers or NULL"),
        ("PRAGMA writable_schema = ON; DELETE FROM sqlite_schema", "may not be modified"),
        ("PRAGMA hard_heap_limit = 1", "not allowed in the enclave"),
        ("SELECT * FROM pragma_soft_heap_limit", "not allowed in the enclave"),
        ("PRAGMA temp_store_directory = '.'", "not allowed in the enclave"),
        ("ATTACH 'plain.db' AS p", "cannot open plain.db"),
        ("ATTACH ':mem' || 'ory:' AS p", "as a plain string"),
        ("CREATE TABLE t(x); VACUUM INTO 'plain.db'", "sqlshield backup"),
        ("PRAGMA vme_mode = 'fast'", "--I, C-I or CFI, which encrypt, or --i, C-i or CFi"),
        ("PRAGMA vme_warm_size = '1KiB'", "128 KiB to 1024 GiB"),
        ("PRAGMA vme_warm_size = 'lots'", "KiB, MiB, GiB"),
    ],
)
def test_refusals_name_their_cause(sql, cause, tmp_path):
    done = run(":memory:", sql)
    assert done.returncode == 1
    assert cause in done.stderr.decode()
    assert not list(tmp_path.iterdir())


def chain(kind, length):
    if kind == "CTE":
        links = ", ".join(f"c{i + 1} AS (SELECT x FROM c{i})" for i in range(length))
        return f"WITH c0(x) AS (SELECT 1), {links} SELECT x FROM c{length};"
    links = "".join(f"CREATE VIEW v{i + 1} AS SELECT x + 0 AS x FROM v{i} LIMIT 1;" for i in range(length))
    return f"CREATE VIEW v0(x) AS SELECT 1; {links} SELECT x FROM v{length};"


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT 'a' REGEXP printf('%.1001c', '(');", "1000 opening parentheses"),
        (
            "CREATE TABLE q AS SELECT 'SELECT sha3_query(q) FROM q' AS q; SELECT sha3_query(q) FROM q;",
            "too deeply",
        ),
        ("SELECT 'b' REGEXP '^(a{65535})?b';", "too large"),
        ("SELECT 'b' REGEXP '((a{999}){999}){2000000000}';", "too large"),
        ("SELECT 'a' LIKE printf('%.5001c', '_');", "pattern too complex"),
        (chain("CTE", 20000), "too deeply"),
        (chain("view", 3000), "too deeply"),
    ],
    ids=["groups", "sha3_query", "states", "repeats", "LIKE", "CTEs", "views"],
)
def test_endless_nesting_is_an_error_not_a_crash(sql, cause):
    done = run(stdin=sql + "\nSELECT 'alive';")
    assert (done.returncode, done.stdout) == (1, b"alive\n")
    assert cause in done.stderr.decode()


def test_nesting_within_sqlites_limits_works():
    deep = "SELECT " + "1 + " * 998 + "1, json_valid(printf('%.999c%.999c', '[', ']')),"
    deep += " 'a' REGEXP printf('%.1000ca%.1000c', '(', ')');"
    deep += "SELECT printf('%.2500c', 'a') LIKE replace(printf('%.2500c', 'x'), 'x', '%a'), 'b' REGEXP '^(a{20000})?b';"
    assert ok(stdin=deep + chain("CTE", 200) + chain("view", 200)) == "999|1|1\n1|1\n1\n1\n"


def test_a_moving_variance_forgets_the_numbers_that_have_left():
    numbers = [1.5, 987654321987.3, 2.3, 3.1, 7, 5, 9, 1e150, 4, 4, 4, 8]
    rows = ", ".join(f"({number})" for number in ["1e999", 0, 0, *numbers])
    got = ok(":memory:", f"SELECT variance(column1) OVER (ROWS 2 PRECEDING) FROM (VALUES {rows})").split("\n")
    want = [statistics.variance(numbers[i : i + 3]) for i in range(len(numbers) - 2)]
    assert [float(text) for text in got[5:-1]] == pytest.approx(want, rel=1e-12)


def test_a_transaction_that_sqlite_ends_by_itself_is_reported():
    script = "CREATE TABLE t(x); PRAGMA max_page_count = 9; BEGIN; INSERT INTO t VALUES (zeroblob(99999));"
    assert b"the transaction was rolled back" in run(":memory:", script).stderr


def test_common_tuning_pragmas_are_accepted_and_change_nothing():
    done = run(
        ":memory:",
        "PRAGMA journal_mode = WAL; PRAGMA page_size = 512; PRAGMA temp_store = 2; PRAGMA synchronous = OFF",
        "CREATE TABLE t(x); PRAGMA page_size; PRAGMA temp_store; PRAGMA journal_mode",
    )
    assert (done.returncode, done.stdout) == (0, b"delete\n4096\n0\ndelete\n")
    assert done.stderr.count(b"is unchanged") == 3


@pytest.mark.parametrize(
    "work",
    [
        "CREATE INDEX i ON t(body)",
        "SELECT count(*) FROM (SELECT body FROM t ORDER BY body DESC LIMIT -1)",
        "SELECT count(DISTINCT body) FROM t",
        "PRAGMA temp_store = MEMORY; CREATE TEMP TABLE u AS SELECT * FROM t",
        "ATTACH ':memory:' AS m; CREATE TABLE m.u AS SELECT * FROM t",
        "PRAGMA journal_mode = MEMORY; BEGIN; UPDATE t SET body = upper(body); SAVEPOINT s; UPDATE t SET body = lower(body); ROLLBACK TO s",
        "VACUUM",
    ],
)
def test_everything_is_paged(work):
    stats = stats_after(fill(60000) + work, "--warm-size=1MiB")
    assert stats["cold_bytes"] > 30 * MIB
    assert stats["heap_peak_bytes"] < 10 * MIB
    assert stats["warm_bytes"] <= MIB


def test_freed_cold_pages_are_used_again():
    churn = "UPDATE t SET body = upper(body); UPDATE t SET body = lower(body); VACUUM;"
    once, often = (
        stats_after(fill(5000) + churn * n + "PRAGMA vme_purge", "--warm-size=128KiB") for n in (1, 8)
    )
    assert (once["cold_bytes"], once["ocalls"]) == (often["cold_bytes"], often["ocalls"])


def test_counters_count():
    load = fill(7000) + "PRAGMA shrink_memory; PRAGMA vme_purge;"
    scan = "SELECT sum(length(body)) FROM t; PRAGMA shrink_memory;"
    purged, cold, warm = (stats_after(load + scan * n) for n in range(3))
    assert purged["warm_bytes"] <= 4 * 4096
    assert purged["evictions"] == purged["pages_sealed"] == purged["cold_bytes"] // 4096 > 1000
    assert 1000 < cold["warm_misses"] <= cold["pages_unsealed"] < 1030
    assert warm["warm_misses"] == cold["warm_misses"]
    assert warm["warm_hits"] > cold["warm_hits"] + 1000
    assert warm["ecalls"] > cold["ecalls"] > purged["ecalls"]
    assert warm["ocalls"] == cold["ocalls"] == purged["ocalls"]


def test_every_change_of_mode_and_size_keeps_an_open_transaction():
    digest = "SELECT 'sum', sum(length(body)), sum(unicode(substr(body, 9))) FROM t;"
    script = fill(1500) + "PRAGMA cache_size = 5; BEGIN; UPDATE t SET body = upper(body);"
    for index, (first, second) in enumerate((a, b) for a in MODES for b in MODES):
        script += f"PRAGMA vme_mode = '{first}'; PRAGMA vme_warm_size = '{128 << index % 5}KiB';"
        script += f"PRAGMA vme_mode = '{second}'; {digest}"
    sums = [line for line in ok(stdin=script + "ROLLBACK;" + digest).splitlines() if line.startswith("sum")]
    assert sums == [f"sum|759000|{1500 * ord('X')}"] * 36 + [f"sum|759000|{1500 * ord('x')}"]


def test_running_out_of_heap_fails_one_statement():
    too_much = "SELECT length(group_concat(body)) FROM t, generate_series(1, 99)"
    done = run(
        "--heap-size=8MiB",
        stdin=f"{fill(2000)}\n{too_much};\nSELECT zeroblob(6000000);\n"
        f"BEGIN; DELETE FROM t WHERE id > 1000;\nINSERT INTO t(body) VALUES (randomblob(9000000));\n"
        "SELECT count(*) FROM t; PRAGMA integrity_check;",
    )
    errors = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (1, b"2000\nok\n")
    assert ["out of trusted memory" in error for error in errors] == [True] * 3
    assert ["rolled back" in error for error in errors] == [False, False, True]


@pytest.mark.parametrize("mode", MODES)
def test_a_violation_ends_the_shell_with_status_3(mode):
    script = f"{fill(500)}\nPRAGMA shrink_memory; PRAGMA vme_purge;\nSELECT date() > '';\nSELECT sum(length(body)) FROM t;\nSELECT 'more';\n"
    done = run(
        f"--vme-mode={mode}", stdin=script, binary=BUILD / "sqlshield-tampering", env={"TAMPER_SLOT": "30"}
    )
    assert (done.returncode, done.stdout) == (3, b"1\n")
    assert b"integrity violation: page " in done.stderr


@pytest.mark.parametrize("mode", ["C-I", "CFI"])
def test_the_table_of_pages_tells_where_they_are_and_which_are_read(mode):
    totals = "SELECT count(*) <= 1024, sum(pages), sum(warm), sum(dirty), sum(reads) FROM sqlshield_pages"
    scan = "SELECT max(body) > '' FROM t"
    steps = [fill(20000), "PRAGMA page_count", totals, "PRAGMA vme_purge", totals, scan, totals]
    lines = ok("--vme-mode", mode, ":memory:", *steps).split()
    pages = int(lines[0])
    assert lines[1:3] == [f"1|{pages}|{pages}|{pages}|0", f"1|{pages}|1|0|0"]
    _, _, warm, dirty, reads = map(int, lines[4].split("|"))
    assert dirty == 0 and pages - 500 <= min(warm, reads) and max(warm, reads) <= pages + 200
