"""libsqlshield as it is installed, against a real server."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from serving import PATIENCE, Server, shm_url
from support import BUILD, ROOT, SANITIZE, make, ok, run

FLAGS = ["-Wall", "-Wextra", "-Werror", *([f"-fsanitize={SANITIZE}"] if SANITIZE else [])]
HEADER = (ROOT / "include/sqlshield.h").read_text()
POLICY = f"mrenclave = {64 * 'a'}\n"
BANK = """CREATE TABLE accounts(id INTEGER PRIMARY KEY, balance NOT NULL CHECK (balance >= 0));
          INSERT INTO accounts VALUES (1, 100), (2, 0)"""


def tool(name, *args, **options):
    return ok(*args, binary=name, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make("install-library", "DESTDIR=", f"PREFIX={folder}", f"LIBDIR={folder}/lib")
    return folder


def build(prefix, source, *flags, compiler="cc", static=False):
    query = ["--cflags", "--libs", "sqlshield", *(["--static"] if static else [])]
    found = tool("pkg-config", *query, env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).split()
    if static:
        found[found.index("-lsqlshield")] = "-l:libsqlshield.a"
    program = prefix / f"{Path(source).stem}-{compiler}-{static}"
    tool(compiler, *FLAGS, source, *found, *flags, f"-Wl,-rpath,{prefix}/lib", "-o", program)
    return program


@pytest.fixture(scope="module")
def calls(prefix):
    return build(prefix, ROOT / "tests/library/test_calls.c", f"-I{ROOT}/tests", "-lcmocka", "-pthread")


@pytest.fixture(params=["tcp", "shm"])
def server(request):
    listen = shm_url() if request.param == "shm" else "tcp://127.0.0.1:0"
    with Server("a.db", "--max-message", "4MiB", listen=listen) as started:
        yield started


def test_the_header_the_symbols_the_manual_and_the_tests_agree(prefix):
    code = re.sub(r"/\*.*?\*/", "", HEADER, flags=re.S)
    prototypes = {" ".join(found.split()) for found in re.findall(r"^\w[^;{}#]*\);", code, re.M)}
    names = {re.search(r"(\w+)\(", prototype)[1] for prototype in prototypes}
    manual = (prefix / "share/man/man3/libsqlshield.3").read_text()
    assert set(re.findall(r"^\.B (.*\);)$", manual, re.M)) == prototypes
    constants = set(re.findall(r"SQLSHIELD_\w+", code + manual)) - {"SQLSHIELD_H", "SQLSHIELD_HOME"}
    assert all(constant in code and constant in manual for constant in constants)
    for library, scope in ("libsqlshield.so", "--dynamic"), ("libsqlshield.a", "--extern-only"):
        symbols = re.findall(r" [B-Z] (\w+)", tool("nm", scope, "--defined-only", prefix / "lib" / library))
        assert set(symbols) == names
    assert names <= set(re.findall(r"\w+", (ROOT / "tests/library/test_calls.c").read_text()))


def test_it_has_a_soname_and_cannot_print_prompt_or_exit():
    assert "[libsqlshield.so.0]" in tool("readelf", "--dynamic", BUILD / "libsqlshield.so.0")
    needed = set(re.findall(r" U (\w+)", tool("nm", "--dynamic", BUILD / "libsqlshield.so.0")))
    assert "SSL_connect" in needed
    assert not needed & {"stdout", "stderr", "puts", "__printf_chk", "isatty", "exit", "sigaction", "signal"}


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_the_program_in_the_documents_runs_as_c_and_as_cxx(prefix, compiler, standard):
    source = Path("tables.c" if compiler == "cc" else "tables.cc")
    source.write_text(re.search(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)[1])
    program = build(prefix, source, f"-std={standard}", "-pedantic", compiler=compiler)
    ok("a.db", BANK)
    with Server("a.db") as server:
        assert tool(program, server.url) == "accounts\n"


@pytest.mark.parametrize("static", [False, True])
def test_the_example_moves_all_of_the_money_or_none(prefix, static):
    transfer = build(prefix, prefix / "share/doc/sqlshield/examples/transfer.c", static=static)
    assert ("libsqlshield.so" in tool("readelf", "--dynamic", transfer)) != static
    ok("a.db", BANK)
    with Server("a.db") as server:
        assert tool(transfer, server.url, 1, 2, 30) == "Moved 30, which leaves 70\n"
        for accounts, amount, cause in (
            ((1, 2), 71, b"CHECK"),
            ((1, 3), 1, b"no such"),
            ((3, 1), 1, b"no such"),
        ):
            refused = run(server.url, *accounts, amount, binary=transfer)
            assert refused.returncode == 1 and cause in refused.stderr
        racers = [subprocess.Popen([transfer, server.url, "1", "2", "5"]) for _ in range(6)]
        assert [racer.wait(PATIENCE) for racer in racers] == [0] * 6
        assert ok(server.url, "SELECT balance FROM accounts") == "40\n60\n"


def test_every_call(calls, server):
    Path("password").write_text("correct horse\n")
    Path("policy.ini").write_text(POLICY)
    ok("user", "add", server.url, "ada", "--role", "writer", "--new-password-file", "password")
    done = run(server.url, server.fingerprint, binary=calls)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_server_that_goes_away(calls, server, ending):
    arguments = [calls, server.url, server.fingerprint, str(server.process.pid), str(int(ending))]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as client:
        server.process.wait(PATIENCE)
        client.stdin.close()
        assert client.wait(PATIENCE) == 0
