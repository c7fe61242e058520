"""`bench ycsb` runs what it says, and notices a wrong value. Nothing here asserts a speed."""

import json
import os
import re
from itertools import product

import pytest
from fake_redis import FakeRedis
from support import ok, run

ENGINES = ["client-encryption", "server-encryption", "sql"]
YCSB = ["bench", "ycsb", "--quick", "--json", "--keys=8", "--clients=2", "--transport=shm"]


@pytest.fixture
def redis(tmp_path, monkeypatch):
    with FakeRedis(tmp_path) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


def test_every_part_runs_and_leaves_nothing(tmp_path):
    report = json.loads(ok(*YCSB, "--size=16"))
    parts = {part: [each for each in report["runs"] if each["part"] == part] for part in ("rate", "cost")}
    assert (report["suite"], report["distribution"], report["redis"]) == ("ycsb", "uniform", None)
    assert [(each["workload"], each["engine"]) for each in parts["rate"]] == list(product("ABCU", ENGINES))
    for each in parts["rate"]:
        count, share = each["reads"] + each["updates"], dict(A=0.5, B=0.95, C=1, U=0.05)[each["workload"]]
        assert abs(each["reads"] - share * count) <= 6 * (count * share * (1 - share)) ** 0.5 + 2 * (
            share < 1
        )
        assert each["per_second"] == pytest.approx(count / each["seconds"], rel=0.01, abs=0.1)
        assert 0 < each["p50_seconds"] <= each["p95_seconds"] <= each["p99_seconds"] <= each["seconds"]

    cost = {(each["workload"], each["value_bytes"], each["engine"]): each for each in parts["cost"]}
    assert list(cost) == list(product("CU", [256, 16384], ENGINES[:2]))
    assert all(each["enclave_seconds_each"] != 0 < each["server_seconds_each"] for each in cost.values())

    def ratio(measure, above, below):
        return pytest.approx(cost[above][measure] / cost[below][measure], rel=0.01, abs=0.001)

    memory, (client, server, _) = report["runs"][-1], ENGINES
    assert (memory["keys"], memory["pool_bytes"]) == (8, 1 << 20)
    assert [each["figure"] for each in report["targets"]] == [
        ratio("enclave_seconds_each", ("C", 16384, client), ("C", 256, client)),
        ratio("server_seconds_each", ("C", 16384, server), ("C", 16384, client)),
        ratio("server_seconds_each", ("U", 16384, server), ("U", 16384, client)),
        pytest.approx(memory["trusted_bytes"] / 2**20, abs=0.0001),
    ]
    assert {each["met"] for each in report["targets"]} == {None}
    assert not os.listdir(tmp_path)


def test_redis_gets_the_keys_and_values_and_is_left_empty(redis):
    report = json.loads(ok(*YCSB[:-1], "--only=a", "--size=20KiB", "--redis"))
    rates = {(each["transport"], each["engine"]): each["per_second"] for each in report["runs"]}
    assert list(rates) == [*product(["tcp", "shm"], ENGINES), ("tcp", "redis")]
    (target,) = report["targets"]
    assert target["figure"] == pytest.approx(rates["shm", ENGINES[0]] / rates["tcp", "redis"], rel=0.01)
    assert (report["redis"], redis.histories, len(redis.deleted)) == ("1.2.3", {}, 8)
    values = [value for history in redis.deleted.values() for value in history]
    assert len(set(values)) == len(values) >= 8 + report["runs"][-1]["updates"]
    assert {len(value) for value in values} == {20 << 10}
    assert all(re.fullmatch(rb"user\d{1,19}", key) for key in redis.deleted)


@pytest.mark.parametrize(
    ("fault", "spoil"),
    [
        ("missing", lambda own, other: None),
        ("wrong", lambda own, other: own[-1][:-1] + bytes([own[-1][-1] ^ 1])),
        ("wrong", lambda own, other: own[-1][:-1]),
        ("wrong", lambda own, other: other[-1]),
        ("stale", lambda own, other: own[0]),
    ],
)
def test_a_spoiled_value_fails_the_run(redis, fault, spoil):
    def get(key):
        return spoil(redis.histories[key], next(v for k, v in redis.histories.items() if k != key))

    redis.get = get
    # Enough rounds for a read to follow an update, however slow the machine is.
    done = run(*YCSB, "--only=A", "--size=64", "--keys=2", "--repeat=30", "--redis")
    assert (done.returncode, done.stdout, redis.histories) == (1, b"", {})
    assert re.search(rf"redis: the value of user\d+ is {fault}", done.stderr.decode())


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, b"Redis holds keys"),
        ({"REDIS_PASSWORD": "wrong"}, b"WRONGPASS"),
        ({"REDIS_CERTIFICATE": "absent"}, b"cannot set up TLS"),
        ({"REDIS_PORT": ""}, b"needs REDIS_PORT"),
    ],
)
def test_an_unfit_redis_is_left_alone(redis, monkeypatch, variables, message):
    redis.histories[b"theirs"] = [b"value"]
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    done = run(*YCSB, "--redis")
    assert done.returncode == 1 and message in done.stderr and b"with-redis" in done.stderr
    assert (redis.histories, redis.deleted) == ({b"theirs": [b"value"]}, {})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only=D"], b"A, B, C, U, cost or memory"),
        (["--size=15"], b"size of a value"),
        (["--size=64,16"], b"rising sizes"),
        (["--keys=1"], b"raise --keys to 2"),
        (["--only=cost", "--redis"], b"are for the workloads"),
        (["--transport=local"], b"not a transport of ycsb"),
        (["--transport=rdma"], b"--address go together"),
        (["--re=0"], b"--repeat takes"),
        (["-r", "0"], b"--repeat takes"),
    ],
)
def test_misuse_is_explained(flags, message):
    done = run(*YCSB, *flags)
    assert done.returncode == 2 and message in done.stderr
