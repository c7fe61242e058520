"""The real binary over rdma://. It needs a device, so only `make test-rdma` runs it, in its guest."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from serving import Server, wait_until
from support import fill, ok, run


@pytest.fixture
def server():
    with Server("a.db", listen=[f"rdma://{os.environ['RDMA_ADDR']}:0", "tcp://127.0.0.1:0"]) as started:
        yield started


def test_the_shell_comes_by_rdma_and_leaves_no_session(server):
    over_rdma, over_tcp = server.urls
    query = "SELECT transport FROM sqlshield_sessions"
    assert ok(over_rdma, query) == "rdma\n"
    wait_until(lambda: ok(over_tcp, query) == "tcp\n")


def test_several_clients_share_a_counter(server):
    ok(server.url, "CREATE TABLE t(n); INSERT INTO t VALUES (0)")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda url: ok(url, stdin="UPDATE t SET n = n + 1;\n" * 20), [server.url] * 4))
    assert ok(server.url, "SELECT n FROM t") == "80\n"


def test_a_large_result_arrives_whole(server):
    expected = "".join(f"{n}|{n * 7919 % 100003:06}{'x' * 500}\n" for n in range(1, 4001))
    assert ok(server.url, fill(4000), "SELECT * FROM t") == expected


def test_a_file_is_imported(server):
    rows = "".join(f"{n},{'name' * 20}{n}\n" for n in range(10000))
    Path("people.csv").write_text(f"id,name\n{rows}")
    ok("import", server.url, "people.csv")
    assert ok("-csv", server.urls[1], "SELECT * FROM people").replace("\r", "") == rows


def test_values_come_and_go(server):
    for size in 10, 300, 200_000:
        value = os.urandom(size)
        ok("kv", "put", server.url, "k", stdin=value)
        assert [run("kv", "get", url, "k").stdout for url in server.urls] == [value] * 2
    ok("kv", "del", server.url, "k")
    assert run("kv", "get", server.url, "k").returncode == 1


def test_a_stopped_server_is_named(server):
    assert server.stop() == 0
    done = run(server.url, "SELECT 1")
    assert done.returncode == 1
    assert b"nothing listens there" in done.stderr


def test_tpcc_runs_over_it():
    address = ["--transport=rdma", "--address", os.environ["RDMA_ADDR"]]
    report = json.loads(ok("bench", "tpcc", "--quick", "--count=60", "--clients=2", "--json", *address))
    assert (report["transport"], [entry["engine"] for entry in report["runs"]]) == ("rdma", ["native", "CFI"])


def test_micro_runs_over_it():
    address = ["--transport=rdma", "--address", os.environ["RDMA_ADDR"]]
    report = json.loads(ok("bench", "micro", "--quick", "--size=1MiB", "--engines=C-I", "--json", *address))
    assert (report["transport"], [entry["engine"] for entry in report["runs"]]) == ("rdma", ["native", "C-I"])
