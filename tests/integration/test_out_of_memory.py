"""The real binary and the library, while one allocation fails, or all from there on.

A command does all that it does with memory to spare, or says why not and leaves all or nothing. A sample is tried
that SEED=N picks. ROUNDS=N makes it N times as large: first an allocation for each chain of callers, and then all.
"""

import gzip
import itertools
import os
import random
import shutil
import sqlite3
import subprocess
from array import array
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest
from databases import ERROR, event_kinds
from serving import PATIENCE, Server, shm_url
from support import BINARY, BUILD, ROOT, SGX_MODE, ok, run

pytestmark = pytest.mark.skipif(
    bool(SGX_MODE or os.environ.get("SQLSHIELD_SANITIZE")),
    reason="a sanitizer has a malloc of its own, and the SDK's loader is not under test",
)

HEAP = {"LD_PRELOAD": str(BUILD / "tests/support/preloaded_heap.so")}
SAMPLE = 3 * int(os.environ.get("ROUNDS", 1))
TABLE = """CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, x); CREATE INDEX i ON t(name);
           INSERT INTO t VALUES (1, 'Zoë', 1.5), (2, 'two' || char(10) || 'lines', x'4142'), (3, NULL, 7);
           CREATE VIEW v AS SELECT name FROM t;"""
INPUTS = {
    "rows.csv": 'id,day,name\n1,2024-01-31,"a, b"\n2,2024-02-01,Zoë\n3,,c\n',
    "rows.json": '[{"id": 1, "tags": ["a", {"b": 2}]}, {"id": 2.5, "name": "Zo\\u00eb"}]',
    "rows.sql": "BEGIN;\nCREATE TABLE u(a, b);\nINSERT INTO u VALUES(1,'x');\nINSERT INTO u VALUES(2.5,X'00');\nCOMMIT;\n",
}
OUTPUT_MODES = [
    "list",
    "csv",
    "json",
    "box",
    "table",
    "markdown",
    "column",
    "line",
    "insert",
    "quote",
    "html",
]


def points_in(census):
    by_callers, chance = defaultdict(list), random.Random(int(os.environ.get("SEED", 0)))
    for point, callers in enumerate(array("Q", census.read_bytes()), 1):
        by_callers[callers].append(point)
    groups = [chance.sample(points, len(points)) for points in by_callers.values()]
    chance.shuffle(groups)
    print(f"{sum(map(len, groups))} allocations, by {len(groups)} chains of callers")
    return list(filter(None, itertools.chain(*itertools.zip_longest(*groups))))[:SAMPLE]


def sweep(act, look, reset):
    """`act` takes an environment and gives a finished process. `look` gives all that it may have changed."""
    census, faults = Path("census").resolve(), []
    reset()
    before, spared, after = look(), act({**HEAP, "SCARCE_CENSUS": str(census)}), look()
    assert spared.returncode == 0 and (spared.stdout or before != after), spared.stderr
    assert (points := points_in(census))
    for point in points:
        for last in (point, 1 << 62):
            reset()
            done, found = act({**HEAP, "SCARCE_FROM": str(point), "SCARCE_TO": str(last)}), look()
            has_succeeded = (done.returncode, done.stdout, found) == (0, spared.stdout, after)
            blames_nothing = done.stderr and b"damaged" not in done.stderr
            if not has_succeeded and not (
                done.returncode == ERROR and blames_nothing and found in (before, after)
            ):
                state = "old" if found == before else "new" if found == after else repr(found)
                faults.append(
                    f"{point} to {last}: status {done.returncode}, {done.stderr}, {done.stdout}, state {state}"
                )
    assert not faults, "\n".join(faults)


def dump_of(database):
    return ok(database, ".dump") if Path(database).exists() else ""


def look_at_database():
    return dump_of("site/a.db"), event_kinds("site/a.db")


def look_at_keys():
    return ok("key", "list", "site/a.db", "--json").count('"number"'), *look_at_database()


def look_at_new():
    return dump_of("site/new")


def look_at_backup():
    if not Path("site/new").exists():
        return None
    ok("restore", "site/new", "site/restored")
    return dump_of("site/restored")


def look_at_plain():
    if not Path("site/new").exists():
        return None
    with closing(sqlite3.connect("site/new")) as plain:
        return list(plain.iterdump())


def look_at_nothing():
    return None


COMMANDS = {
    "create": (["site/new", "CREATE TABLE t AS SELECT 1"], lambda: "CREATE" in look_at_new()),
    "write": (["site/a.db", "UPDATE t SET x = name || id RETURNING x"], look_at_database),
    "script": (["-bail", "site/a.db", ".read rows.sql"], look_at_database),
    "modes": (
        [
            "-header",
            "site/a.db",
            *(word for mode in OUTPUT_MODES for word in (f".mode {mode}", "SELECT * FROM t")),
        ],
        look_at_nothing,
    ),
    "schema": (
        ["site/a.db", ".schema --indent", ".tables", ".indexes", "EXPLAIN QUERY PLAN SELECT * FROM v"],
        look_at_nothing,
    ),
    "parameters": (["site/a.db", ".parameter set :a 5", "SELECT :a + id FROM t"], look_at_nothing),
    "dump": (["site/a.db", ".dump"], look_at_nothing),
    **{
        name: (["import", "site/a.db", name], look_at_database)
        for name in [*INPUTS, "plain.sqlite", "long.csv.gz"]
    },
    "backup": (["backup", "site/a.db", "site/new"], look_at_backup),
    "restore": (["restore", "site/backup", "site/new"], look_at_new),
    "export": (["export", "site/a.db", "site/new", "--plain"], look_at_plain),
    "verify": (["verify", "site/a.db"], look_at_database),
    "key add": (["key", "add", "site/a.db", "file"], look_at_keys),
}


@pytest.fixture
def inputs():
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    Path("long.csv.gz").write_bytes(gzip.compress(b"name\n" + 200 * (b"x" * 999 + b"\n")))
    with closing(sqlite3.connect("plain.sqlite")) as plain:
        plain.executescript(INPUTS["rows.sql"])


@pytest.fixture
def restage(inputs, monkeypatch):
    """Puts back the folder that has the database and its home."""
    Path("site").mkdir()
    monkeypatch.setenv("SQLSHIELD_HOME", str(Path("site/home").resolve()))
    ok("site/a.db", TABLE)
    ok("backup", "site/a.db", "site/backup")
    shutil.copytree("site", "stage")
    return lambda: (shutil.rmtree("site"), shutil.copytree("stage", "site"))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_on_a_file(restage, name):
    args, look = COMMANDS[name]
    sweep(lambda env: run(*args, env=env), look, restage)


@pytest.fixture
def server(inputs):
    ok("a.db", TABLE, "CREATE TABLE accounts(id INTEGER PRIMARY KEY, balance)")
    with Server("a.db", listen=["tcp://127.0.0.1:0", shm_url()]) as running:
        yield running
    assert event_kinds("a.db") == []


def sweep_client(server, act):
    def look():
        return ok(server.url, ".dump", "SELECT key, value FROM sqlshield_kv ORDER BY 1")

    def reset():
        ok(server.url, "DROP TABLE IF EXISTS rows; REPLACE INTO accounts VALUES (1, 100), (2, 0)")
        ok("kv", "put", server.url, "k", stdin=99 * "old")

    sweep(act, look, reset)


@pytest.mark.parametrize(
    "command",
    [
        "{shm}|UPDATE accounts SET balance = 5|SELECT * FROM t",
        "import|{tcp}|rows.csv",
        "kv|put|{tcp}|k",
        "kv|get|{shm}|k",
    ],
)
def test_a_client_of_a_server(server, command):
    args = command.format(tcp=server.urls[0], shm=server.urls[1]).split("|")
    sweep_client(server, lambda env: run(*args, stdin=99 * "new", env=env))


def test_a_program_that_uses_the_library(server):
    source, library = ROOT / "examples/transfer.c", BUILD / "libsqlshield.so.0"
    ok(source, f"-I{ROOT}/include", library, f"-Wl,-rpath,{BUILD}", "-o", "transfer", binary="cc")
    sweep_client(server, lambda env: run(server.url, 1, 2, 30, binary="./transfer", env=env))


def test_a_server(restage):
    def serve_one_client(env):
        command = [BINARY, "serve", "site/a.db", "--listen=tcp://127.0.0.1:0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env={**os.environ, **env}, **pipes) as server:
            url = server.stdout.readline().decode().split()[-1:]
            client = run(*url, "UPDATE t SET x = id RETURNING x") if url else None
            server.terminate()
            said = server.communicate(timeout=PATIENCE)[1]
        if b"known servers are not up to date" in said:  # so the client cannot trust it
            return subprocess.CompletedProcess(command, ERROR, b"", said)
        if client and server.returncode in (0, ERROR):
            return client
        return subprocess.CompletedProcess(command, server.returncode, b"", said)

    sweep(serve_one_client, look_at_database, restage)
