"""Goes to each limit of docs/limits.md that no other test meets, and then just past it."""

import gzip
import os
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from databases import ERROR, ONE_ROW, REFUSED, USAGE, fails, files_here, home
from importing import refusal, summary, values
from screen import opened
from serving import PATIENCE, Server
from sites import MIB, Site
from support import ok, run
from wire_client import Credential, Role, Status, add_user, address_of

A_FINGERPRINT = "sha256:" + "ab" * 32


def listed(shape, count, between=", "):
    return between.join(shape.format(number) for number in range(count))


def procedure(parameters=0, statements=1, name="p"):
    return f"CREATE PROCEDURE {name}({listed('a{} ANY', parameters)}) BEGIN {'SELECT 1;' * statements} END"


def tokenizers(count):
    return f"CREATE VIRTUAL TABLE f{count} USING fts5(x, tokenize = '{'porter ' * count}')"


def moving_variance(count):
    return (
        f"SELECT count(v) FROM (SELECT variance(value) OVER (ROWS {count - 1} PRECEDING) AS v"
        " FROM generate_series(1, 1000002))"
    )


# The limit, the statement of a given size, and what is said one past the limit.
SQL = {
    "value": (10**9, "SELECT length(zeroblob({}))".format, "string or blob too big"),
    "columns": (2000, lambda n: f"CREATE TABLE t{n}({listed('c{}', n)})", "too many columns"),
    "parameters": (250_000, "SELECT ?{}".format, "between ?1 and ?250000"),
    "arguments": (127, lambda n: f"SELECT max({listed('{}', n)})", "too many arguments"),
    "join": (64, lambda n: f"SELECT 1 FROM {listed('t AS t{}', n)} LIMIT 1", "at most 64 tables"),
    "compound": (500, lambda n: listed("SELECT {}", n, " UNION "), "too many terms"),
    "expression": (1000, lambda n: "SELECT " + listed("{}", n, " + "), "maximum depth 1000"),
    "json": (1000, lambda n: f"SELECT length(json('{'[' * n}{']' * n}'))", "malformed JSON"),
    "like": (5000, lambda n: f"SELECT 'a' LIKE '{'a' * n}'", "pattern too complex"),
    "groups": (1000, lambda n: f"SELECT 'a' REGEXP '{'(a)' * n}'", "1000 opening parentheses"),
    "tokenize": (1000, tokenizers, "nests too deeply"),
    "window": (1_000_000, moving_variance, "1,000,000 numbers at most"),
    "name": (255, lambda n: procedure(name="p" * n), "255 bytes"),
    "procedure": (100, lambda n: procedure(parameters=n, name=f"p{n}"), "at most 100 parameters"),
    "body": (250, lambda n: procedure(statements=n, name=f"p{n}"), "at most 250 statements"),
}


@pytest.mark.parametrize("name", SQL)
def test_sql(name):
    if name == "compound" and os.environ.get("SQLSHIELD_SANITIZE"):
        pytest.skip("with a sanitizer's larger frames, the stack's limit comes first")
    limit, statement, words = SQL[name]
    script = f"{ONE_ROW} BEGIN; INSERT INTO t VALUES (2);\n{statement(limit)};\n{statement(limit + 1)};\n"
    done = run(stdin=script + "COMMIT; SELECT 'kept', sum(x) FROM t;")
    (error,) = (line for line in done.stderr.decode().splitlines() if " near line " in line)
    assert " near line 3: " in error and words in error
    assert done.stdout.endswith(b"kept|3\n")


def test_states_of_a_regular_expression():
    assert ok(":memory:", "SELECT 'a' REGEXP '(a{100}){200}'") == "0\n"
    assert "too large" in fails(ERROR, ":memory:", "SELECT 'a' REGEXP '(a{100}){656}'")


def test_open_brackets():
    assert ok(":memory:", f"SELECT {'(' * 6000}1{')' * 6000}") == "1\n"
    assert "nests too deeply" in fails(ERROR, ":memory:", f"SELECT {'(' * 6300}1{')' * 6300}")


def test_attached():
    done = run(stdin=listed("ATTACH '' AS a{};", 11, "\n") + "\nSELECT count(*) FROM pragma_database_list;")
    assert done.stdout == b"11\n" and b"line 11: too many attached databases - max 10" in done.stderr


def test_warm_size():
    assert ok("--warm-size=128KiB", ":memory:", "PRAGMA vme_warm_size") == "131072\n"
    for size in (128 << 10) - 1, (1 << 40) + 1:
        assert "128 KiB to 1024 GiB" in fails(USAGE, f"--warm-size={size}")


def test_file_name():
    ok("n" * 251, ONE_ROW)
    assert "too long" in fails(ERROR, "n" * 252, ONE_ROW)
    assert files_here() == ["n" * 251]


def test_key_slots():
    ok("a.db", ONE_ROW)
    for _ in range(15):
        ok("key", "add", "a.db", "file", "--label", "x" * 64)
    assert "16" in fails(ERROR, "key", "add", "a.db", "recovery")
    assert len(ok("key", "list", "a.db").splitlines()) == 1 + 16


def test_passphrase():
    flag = "--passphrase-file=/dev/stdin"
    ok(flag, "a.db", ONE_ROW, stdin="x" * 1024)
    assert "longer than 1024 bytes" in fails(REFUSED, flag, "a.db", "SELECT x FROM t", stdin="x" * 1025)


def test_bundle():
    ok("a.db", ONE_ROW)
    Path("phrase").write_text("sesame")
    large = home() / "large"
    large.touch()
    os.truncate(large, (1 << 30) + 1)
    assert "1 GiB" in fails(ERROR, "key", "export", "bundle", "--passphrase-file=phrase")
    assert "1 GiB" in fails(ERROR, "key", "import", large, "--passphrase-file=phrase")
    assert files_here() == ["a.db", "phrase"]


def test_options():
    Path("t.csv").write_text("x\n1\n")
    ok("import", "a.db", "t.csv", *["--null=NA"] * 4096)
    assert "more than 4096 options" in fails(USAGE, "import", "a.db", "t.csv", *["--null=NA"] * 4097)


def test_nested_scripts():
    for depth in range(26):
        Path(f"{depth}.sql").write_text(f".read {depth - 1}.sql" if depth else "SELECT 'reached';")
    assert ok(":memory:", ".read 24.sql") == "reached\n"
    assert "more than 25 scripts" in fails(ERROR, ":memory:", ".read 25.sql")


def test_column_name():
    assert "limit of 4096 bytes" in refusal("a" * 4097 + ",b\n1,2\n")
    summary("a" * 4096 + ",b\n1,2\n")
    assert values() == [[1, 2]]


@pytest.mark.parametrize("name", ["t.csv", "t.json", "t.sql"])
def test_a_record_of_many_lines(name):
    start = {"t.csv": b'a\n"', "t.json": b'[{"a": [', "t.sql": b"SELECT '"}[name]
    lines = gzip.compress(b"1" * (MIB - 2) + b",\n", 1) * 256
    assert "limit of 256 MiB" in refusal(
        gzip.compress(start) + lines + gzip.compress(b"1\n"), name=f"{name}.gz"
    )


def test_json_keys():
    def lines(count):
        return "{" + listed('"k{}": 1', count - 1) + '}\n{"last": 1}\n'

    assert "limit of 2000 columns" in refusal(lines(2001), name="t.jsonl")
    summary(lines(2000), name="t.jsonl")
    assert len(values()[0]) == 2000


def test_editor():
    with opened() as screen:
        screen.paste("SELECT 6 * 70000".rjust(MIB + 1))
        screen.see("holds 1 MiB at most")
        screen.press("C-r")
        screen.match(r"\b42000\b")


def test_rows_in_the_tui():
    with opened() as screen:
        screen.run(f"SELECT zeroblob({MIB}) FROM generate_series(1, 257)")
        screen.see("first 256 MiB of rows")


def owners(count):
    return [f"--owner=ed25519:{number:064x}" for number in range(1, count + 1)]


SETTINGS = {
    "workers": (["--workers=9"], "2 to 8"),
    "listen": (["--listen=tcp://127.0.0.1:0"] * 16, "15 URLs at most"),
    "owners": (owners(17), "16 owners at most"),
    "small message": ([f"--max-message={4096 - 1}"], "4 KiB to 1 GiB"),
    "large message": ([f"--max-message={(1 << 30) + 1}"], "4 KiB to 1 GiB"),
    "small session": ([f"--session-memory={4 * MIB - 1}"], "4 MiB to 1024 GiB"),
    "large session": ([f"--session-memory={(1 << 40) + 1}"], "4 MiB to 1024 GiB"),
    "small heap": ([f"--heap-size={4 * MIB - 1}"], "4 MiB to 1024 GiB"),
    "large heap": ([f"--heap-size={(1 << 40) + 1}"], "4 MiB to 1024 GiB"),
    "small pool": ([f"--kv-size={MIB - 1}"], "1 MiB to 256 GiB"),
    "large pool": ([f"--kv-size={(256 << 30) + 1}"], "1 MiB to 256 GiB"),
    "time": ([f"--statement-time={24 * 86_400_000 + 1}ms"], "1ms to 24d"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings(name):
    flags, words = SETTINGS[name]
    assert words in fails(USAGE, "serve", "a.db", *flags)
    assert files_here() == []


def test_every_setting_at_its_largest():
    times = [f"--{name}-time=24d" for name in ("handshake", "statement", "idle-transaction")]
    sizes = ["--max-message=1GiB", "--session-memory=1024GiB", "--heap-size=1024GiB", "--kv-size=256GiB"]
    counts = ["--workers=8", "--max-connections=960", *owners(15), "--owner", ok("user", "identity").strip()]
    with Server("a.db", *times, *sizes, *counts, listen=["tcp://127.0.0.1:0"] * 15) as server:
        assert len(ok("user", "list", server.urls[-1]).splitlines()) == 1 + 16


def test_a_users_name_and_password(tmp_path):
    with Site(tmp_path) as site:
        owner = site.session()
        for name, password, words in ("n" * 65, "x", "64"), ("n", "x" * 1025, "1024"):
            reply = owner.ask(add_user(name, Role.READER, password, Credential.PASSWORD))
            assert reply.status == Status.INVALID and words in reply.message
        owner.ask(add_user("n" * 64, Role.READER, "x" * 1024, Credential.PASSWORD)).checked()
        login = ["--user", "n" * 64, "--password-file=/dev/stdin"]
        assert site.ok(site.server.url, *login, "SELECT length(current_user())", stdin="x" * 1024) == "64\n"


def test_a_keepers_name_and_hosts():
    hosts = [f"--host=ed25519:{number:064x}" for number in range(1, 18)]
    assert "64" in fails(USAGE, "keeper", "allow", "n" * 65, *hosts[:16])
    assert "16 hosts at most" in fails(USAGE, "keeper", "allow", "n" * 64, *hosts)
    assert "n" * 64 not in run("keeper", "list").stdout.decode()
    ok("keeper", "allow", "n" * 64, *hosts[:16])
    assert "n" * 64 in ok("keeper", "list")


def test_a_keepers_urls():
    urls = [f"tcp://127.0.0.1:{port}" for port in range(1, 10)]  # recorded, and never dialled
    ok("keeper", "locate", A_FINGERPRINT, *urls[:8])
    assert "8 URLs at most" in fails(USAGE, "keeper", "locate", A_FINGERPRINT, *urls)
    assert (home() / "keepers" / ("ab" * 32)).read_text().split() == urls[:8]


def test_a_keepers_connections(keeper):
    with ExitStack() as stack:
        oldest, second, *_ = (
            stack.enter_context(socket.create_connection(address_of(keeper.url), PATIENCE))
            for _ in range(401)
        )
        assert oldest.recv(1) == b""
        second.setblocking(False)
        with pytest.raises(BlockingIOError):
            second.recv(1)
