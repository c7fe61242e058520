"""A few seconds of `make soak`, and that its judges can tell wrong from right."""

import sys

import pytest
from support import BUILD, ROOT, run

sys.path.append(str(ROOT / "tests/soak"))
import growth  # noqa: E402
import workload  # noqa: E402
from model import Model  # noqa: E402

TOTAL = "SELECT total FROM tally WHERE id = 1"


def test_a_short_soak():
    env = {"SOAK_SECONDS": "2", "SQLSHIELD_BUILD": str(BUILD), "PYTHONPATH": str(ROOT / "tests/integration")}
    done = run("-B", ROOT / "tests/soak/soak.py", binary=sys.executable, env=env)
    assert done.returncode == 0 and done.stdout.endswith(b"ok\n"), (done.stdout + done.stderr).decode()


def judge(numbers, total):
    """Transaction 1 was acknowledged, 2 is in doubt, and 3 was rolled back."""
    model = Model()
    for number, change in ((1, "total * 5"), (2, "total + 1")):
        model.offer(number, [f"UPDATE tally SET total = {change}", workload.note(number)])
    model.acknowledge(1)
    with model.reading() as reading:
        journal = "".join(f"{position}|{number}\n" for position, number in enumerate([0, *numbers]))
        model.submit(reading, journal, {TOTAL: f"{total}\n"})
    return model.compared


def test_the_model_takes_a_commit_in_doubt_whole_or_not_at_all():
    assert judge([1], 5) == judge([1, 2], 6) == judge([2, 1], 10) == 1


@pytest.mark.parametrize(
    ("numbers", "total", "complaint"),
    [
        ([1], 6, "wrong answer"),
        ([1, 2], 5, "wrong answer"),
        ([2], 2, "lacks"),
        ([1, 3], 5, "rolled back"),
        ([1, 1], 25, "twice"),
    ],
)
def test_the_model_refuses(numbers, total, complaint):
    with pytest.raises(AssertionError, match=complaint):
        judge(numbers, total)


def test_a_leak_is_growth_and_warming_up_is_not():
    samples = [{"descriptors": 9 + i // 10, "cold bytes": min(i, 10) << 20} for i in range(40)]
    assert growth.grown(samples) == ["descriptors"]
