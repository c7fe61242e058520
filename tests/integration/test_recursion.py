"""No statement may overflow the enclave's stack, or show an address (enclave/sql/sqlite_guard.h)."""

import collections
import graphlib
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from support import BINARY, ROOT, ok

STACK_BYTES = 2 << 20  # an enclave thread's
DEEP = 100_000


def limit_stack():
    if not os.environ.get("SQLSHIELD_SANITIZE"):  # whose frames are several times as large
        resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))


def run_on_small_stack(sql):
    script = (sql + ";\nSELECT 'alive';").encode()
    return subprocess.run(
        [BINARY], input=script, capture_output=True, preexec_fn=limit_stack, timeout=300, check=False
    )


def nested_jsonb(depth, label=b""):
    """Arrays in arrays or, given a label, objects in objects. Each has a header with a 4-byte size."""
    kind, key = (b"\xec", bytes([len(label) << 4 | 7]) + label) if label else (b"\xeb", b"")
    step = 5 + len(key)
    levels = (kind + (left * step - 5 + 1).to_bytes(4, "big") + key for left in range(depth, 0, -1))
    return f"x'{b''.join(levels).hex()}00'"


def path(step, depth=DEEP):
    return f"'$' || replace(printf('%.{depth}c', 'x'), 'x', '{step}')"


def nest(shape, core, depth):
    before, after = shape.split("@")
    return before * depth + core + after * depth


def flattened(step, use, links=60, width=900):
    """CTEs that are each within SQLite's limits, and that the planner splices into one expression."""
    body = nest(step, "x", width)
    chain = ", ".join(f"c{i + 1} AS (SELECT {body} AS x FROM c{i})" for i in range(links))
    return f"CREATE TABLE t(x); WITH c0 AS (SELECT x FROM t), {chain} {use.replace('@', f'c{links}')}"


def generated_columns(count, width):
    columns = ", ".join(f"g{i + 1} AS (g{i}{' + 1' * width})" for i in range(count))
    return f"CREATE TABLE t(g0, {columns}); SELECT g{count} FROM t"


def cascade(length):
    tables = "".join(
        f"CREATE TABLE t{i + 1}(x PRIMARY KEY REFERENCES t{i} ON UPDATE CASCADE);" for i in range(length)
    )
    return f"PRAGMA foreign_keys = ON; CREATE TABLE t0(x PRIMARY KEY); {tables} UPDATE t0 SET x = 1"


ARRAYS, OBJECTS = nested_jsonb(DEEP), nested_jsonb(DEEP, b"a")
COLLATIONS = "x" + " COLLATE nocase" * DEEP
SUM = " + 1" * 900
TABLE = "CREATE TABLE t(x); "

TOO_DEEP = {
    "json_set": f"SELECT json_set('{{}}', {path('.a')}, 1)",
    "jsonb_insert": f"SELECT jsonb_insert('[]', {path('[#]')}, 1)",
    "json_replace": f"SELECT json_replace({OBJECTS}, {path('.a')}, 1)",
    "json_remove": f"SELECT jsonb_remove({ARRAYS}, {path('[0]')})",
    "json_extract": f"SELECT {OBJECTS} ->> ({path('.a')})",
    "json_type": f"SELECT json_type({ARRAYS}, {path('[0]')})",
    "arrays as text": f"SELECT json({ARRAYS})",
    "objects as text": f"SELECT json({OBJECTS})",
    "json_array": f"SELECT json_array({ARRAYS})",
    "json_group_array": f"SELECT json_group_array({ARRAYS})",
    "pretty arrays": f"SELECT json_pretty({ARRAYS}, '')",
    "pretty objects": f"SELECT json_pretty({OBJECTS}, '')",
    "json_patch": f"SELECT jsonb_patch({OBJECTS}, {OBJECTS})",
    "json_patch of nothing": f"SELECT jsonb_patch('{{}}', {OBJECTS})",
    "json_tree": f"SELECT value FROM json_tree({ARRAYS})",
    "json_each": f"SELECT key FROM json_each({ARRAYS}, {path('[0]')})",
    "subqueries": nest("SELECT * FROM (@)", "SELECT 1", DEEP),
    "unused CTEs": nest("WITH c AS (@) SELECT 1", "SELECT 1", DEEP),
    "joins": TABLE + "SELECT 1 FROM " + nest("(t, @)", "t", DEEP),
    "upserts": TABLE + "INSERT INTO t VALUES (1)" + " ON CONFLICT (x) DO NOTHING" * DEEP,
    "BETWEEN": "SELECT " + nest(f"(1 BETWEEN 0 AND @){SUM}", "1", 100),
    "row values": "SELECT " + nest(f"((1, @) = (1, 1)){SUM}", "1", 100),
    "windows": "SELECT " + nest(f"count(*) OVER (ORDER BY @){SUM}", "1", 100),
    "COLLATE": f"{TABLE} SELECT {COLLATIONS} FROM t",
    "COLLATE in a join": f"{TABLE} SELECT 1 FROM t LEFT JOIN (SELECT 1) ON {COLLATIONS}",
    "COLLATE in a view": f"{TABLE} CREATE VIEW v AS SELECT {COLLATIONS} FROM t",
    "COLLATE in a check": f"CREATE TABLE t(x CHECK ({COLLATIONS}))",
    "COLLATE in a trigger": f"{TABLE} CREATE TRIGGER r AFTER INSERT ON t BEGIN SELECT {COLLATIONS}; END",
    "flattened sums": flattened("@ + 1", "SELECT x FROM @"),
    "flattened conditions": flattened("@ AND 1", "SELECT 1 FROM @ WHERE x"),
    "flattened calls": flattened("abs(@)", "SELECT x FROM @ GROUP BY x"),
    "generated columns": generated_columns(100, 900),
    "foreign keys": cascade(1500),
    "tokenizers": f"CREATE VIRTUAL TABLE f USING fts5(x, tokenize = '{'porter ' * 12_000}');"
    "INSERT INTO f VALUES ('running')",
}


@pytest.mark.parametrize("name", TOO_DEEP)
def test_what_nests_too_deeply_is_an_error(name):
    done = run_on_small_stack(TOO_DEEP[name])
    assert (done.returncode, done.stdout) == (1, b"alive\n")
    assert b"nests too deeply" in done.stderr


# Between the depth that one pass of the compiler can bear and the depth that another can.
@pytest.mark.parametrize("links", [2, 4, 7, 10, 14, 20])
@pytest.mark.parametrize("step", ["@ + 1", "@ OR 0", "@ AND 1", "- @", "CAST(@ AS INT)", "coalesce(1, @)"])
def test_an_expression_of_any_depth_runs_or_is_refused(step, links):
    uses = ["SELECT x FROM @ ORDER BY x", "SELECT 1 FROM t LEFT JOIN @ AS u WHERE u.x"]
    done = run_on_small_stack(";\nDROP TABLE t;".join(flattened(step, use, links) for use in uses))
    assert done.stdout == b"alive\n"
    assert done.returncode == 0 or b"nests too deeply" in done.stderr


def searched(module, query):
    return (
        f"CREATE VIRTUAL TABLE f USING {module}(x); INSERT INTO f VALUES ('a');"
        f"SELECT 1 FROM f WHERE f MATCH '{query}'"
    )


BOUNDED_BY_SQLITE = {
    "JSON text": (f"SELECT json(printf('%.{DEEP}c', '['))", "malformed JSON"),
    "sums": ("SELECT 1" + " + 1" * DEEP, "Expression tree is too large"),
    "unions": ("SELECT 1" + " UNION SELECT 1" * 1000, "too many terms"),
    "FTS4 groups": (searched("fts4", nest("(@)", "a", DEEP)), "malformed MATCH"),
    "FTS4 NOT": (searched("fts4", "a" + " NOT a" * 2000), "malformed MATCH"),
    "FTS4 NEAR": (searched("fts4", "a" + " NEAR a" * 2000), "tree is too large"),
    "FTS5 groups": (searched("fts5", nest("(@)", "a", DEEP)), "stack overflow"),
    "FTS5 NOT": (searched("fts5", "a" + " NOT a" * DEEP), "tree is too large"),
    "triggers": (
        TABLE + "PRAGMA recursive_triggers = ON;"
        "CREATE TRIGGER r AFTER INSERT ON t BEGIN INSERT INTO t VALUES (1); END; INSERT INTO t VALUES (1)",
        "too many levels",
    ),
}


@pytest.mark.parametrize("name", BOUNDED_BY_SQLITE)
def test_sqlites_own_limits_hold(name):
    sql, cause = BOUNDED_BY_SQLITE[name]
    done = run_on_small_stack(sql)
    assert (done.returncode, done.stdout) == (1, b"alive\n")
    assert cause in done.stderr.decode()


@pytest.mark.skipif(bool(os.environ.get("SQLSHIELD_SANITIZE")), reason="sanitizers make every frame larger")
def test_what_sqlite_documents_as_possible_still_is():
    statements = [
        f"SELECT length(json_set('{{}}', {path('.a', 1000)}, 1))",
        f"SELECT length(json_pretty({nested_jsonb(1000)})), count(*) FROM json_tree({nested_jsonb(1000)})",
        "SELECT " + nest("abs(@)", "1", 990),
        "SELECT " + nest("CASE WHEN 0 THEN 0 ELSE @ END", "1", 990),
        nest("SELECT * FROM (@)", "SELECT 1", 200),
        "SELECT sum(1) FROM (VALUES " + ", ".join(["(random())"] * 20_000) + ")",
    ]
    done = run_on_small_stack(";\n".join(statements))
    assert done.stdout == b"6001\n4004004|1001\n1\n1\n1\n20000\nalive\n"
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_refusal_leaves_the_transaction_and_the_schema_sound():
    refused = ";\n".join(TOO_DEEP[name].removeprefix(TABLE) for name in ["json_set", "COLLATE in a view"])
    done = run_on_small_stack(
        f"{TABLE} BEGIN; INSERT INTO t VALUES (7);\n{refused};\n"
        "COMMIT; SELECT name, x FROM sqlite_schema, t; PRAGMA integrity_check"
    )
    assert done.stdout == b"t|7\nok\nalive\n"


def test_explain_shows_no_address():
    def operands(opcode, sql):
        rows = ok(
            ":memory:", ".explain off", "CREATE VIRTUAL TABLE r USING rtree(id, a, b)", f"EXPLAIN {sql}"
        )
        return {row.split("|")[5] for row in rows.splitlines() if f"|{opcode}|" in row}

    assert operands("VOpen", "SELECT * FROM r, json_each('1'), sqlshield_stats") == {"vtab:0"}
    assert operands("VUpdate", "DELETE FROM r") == {"vtab:0"}
    assert operands("VCheck", "PRAGMA integrity_check") == {"r"}
    assert "sqlite_returning" not in ok(":memory:", TABLE, "EXPLAIN INSERT INTO t VALUES (1) RETURNING x")


# The cycles of direct calls that sqlite_guard.h does not cut, each by one of its functions, and what bounds them.
BOUNDED_OTHERWISE = {
    "they call themselves once or twice": """
        btreeNext btreeOverwriteContent btreePrevious freeCursorWithCache growOp3 jsonBlobAppendNode
        jsonUnescapeOneChar pcacheFetchFinishWithInit sqlite3BtreeTripAllCursors sqlite3CreateFunc
        sqlite3OomFault sqlite3VdbeMemGrow sqlite3_config sqlite3_initialize sqlite3_str_append
        sqlite3_str_vappendf vdbeChangeP4Full vdbeClrCopy vdbePmaReadBlob fts5ParsePhraseToAnd resolveExprStep""",
    "a balanced tree, which no statement can forge": """
        SortByDimension SplitNode checkTreePage clearDatabasePage fixBoundingBox fts3NodeAddTerm fts3NodeFree
        fts3NodeWrite fts3SegmentMerge fts3SelectLeaf fts5DlidxIterNextR fts5DlidxIterPrevR nodeRelease removeNode
        rowSetNDeepTree rowSetTreeToList sqlite3BitvecDestroy sqlite3BitvecSet vdbeIncrFree vdbeIncrPopulate
        vdbePmaReaderIncrInit""",
    "a limit of SQLite's": """
        fts3EvalAllocateReaders fts3EvalNextRow fts3EvalRestart fts3EvalStartReaders fts3EvalTestExpr
        fts3EvalTokenCosts fts3EvalUpdateCounts fts3ExprBalance fts3ExprCheckDepth fts3ExprIterate2
        fts3ExprLHitGather fts3ExprParse fts5ExprCheckPoslists fts5ExprClearPoslists fts5ExprNodeFirst
        fts5ExprNodeZeroPoslist fts5ExprSetEof fts5ParseSetColset isVowel jsonTranslateTextToBlob
        jsonbValidityCheck patternCompare rtreeCheckNode sqlite3Fts5ParseNodeFree""",
    "the height of one index's WHERE, along AND and OR": """
        sqlite3ExprImpliesExpr whereApplyPartialIndexConstraints wherePartIdxExpr whereUsablePartialIndex""",
    "they allocate as they descend": """
        codeRowTrigger execSql sqlite3NestedParse sqlite3RunParser sqlite3SelectDup sqlite3UpsertDup
        sqlite3InitOne sqlite3Update sqlite3WhereBegin sqlite3WhereRightJoinLoop""",
    "they follow what was built with more stack": """
        sameSrcAlias sqlite3ExprDeleteNN sqlite3SelectDelete sqlite3SrcListAssignCursors
        deleteTable clearSelect sqlite3WhereClauseClear srclistRenumberCursors""",
}


def calls_in_sqlite():
    """For each function, those that it calls directly."""
    options = [f"-include{ROOT}/{name}" for name in ["configs/sqlite_options.h", "enclave/sql/sqlite_port.h"]]
    source = ROOT / "build/deps/sqlite/sqlite3.c"
    subprocess.run(["gcc", "-w", "-S", "-fcallgraph-info", *options, source], check=True)
    edge = r'sourcename: "(?:.*?:)?(\w+)" targetname: "(?:.*?:)?(\w+)"'
    calls = collections.defaultdict(set)
    for caller, called in re.findall(edge, Path("sqlite3.ci").read_text()):
        calls[caller].add(called)
    return calls


def test_every_recursion_in_sqlite_is_accounted_for():
    guards = (ROOT / "enclave/sql/sqlite_guard.h").read_text()
    guarded = re.findall(r"#define ([a-z]\w+)\(.*?\)[\s\\]+(?:BOUND|FAIL_IF)", guards)
    cut = {*guarded, *" ".join(BOUNDED_OTHERWISE.values()).split()}
    calls = calls_in_sqlite()
    assert cut <= calls.keys() | set().union(*calls.values())
    graphlib.TopologicalSorter({name: called - cut for name, called in calls.items()}).prepare()
