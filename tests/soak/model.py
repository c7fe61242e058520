"""What a database must hold: plain SQLite, which repeats its transactions in the order of its journal.

A transaction that was offered and never acknowledged may be in the journal or not, but if it is, all of it is.
"""

import itertools
import sqlite3
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

from workload import SCHEMA


def printed(rows):
    """As the shell prints them."""
    return "".join("|".join(map(str, row)) + "\n" for row in rows)


@dataclass(eq=False)
class Reading:
    """One snapshot. It may be no older than what had been seen or acknowledged when it was asked for."""

    oldest: int
    owed: set
    position: int = 0
    answers: dict = field(default_factory=dict)

    @property
    def journal_query(self):
        return f"SELECT position, number FROM journal WHERE position >= {self.oldest} ORDER BY 1"


class Model:
    def __init__(self):
        self.plain = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self.plain.executescript(";".join(SCHEMA))
        self.lock, self.numbers = threading.Lock(), itertools.count(1)
        self.offered = {}  # by number, the SQL of those that `plain` has not run
        self.order, self.positions = [0], {0: 0}  # the journal so far, and its inverse
        self.owed = set()  # acknowledged, and not yet seen in the journal
        self.applied, self.under_way, self.waiting, self.compared = 0, set(), [], 0

    def offer(self, number, statements):
        self.offered[number] = statements

    def acknowledge(self, number):
        with self.lock:
            if number not in self.positions:
                self.owed.add(number)

    @contextmanager
    def reading(self):
        """Entered before the snapshot is taken. The model does not move past it meanwhile."""
        with self.lock:
            reading = Reading(len(self.order) - 1, set(self.owed))
            self.under_way.add(reading)
        try:
            yield reading
        finally:
            with self.lock:
                self.under_way.remove(reading)
                self.catch_up()

    def submit(self, reading, journal, answers):
        """`journal` is the answer to the reading's `journal_query`."""
        entries = [tuple(map(int, line.split("|"))) for line in journal.splitlines()]
        with self.lock:
            assert entries, f"a snapshot is older than position {reading.oldest}, which was seen before"
            for expected, (position, number) in enumerate(entries, reading.oldest):
                assert position == expected, f"the journal lacks position {expected}"
                self.learn(position, number)
            reading.position, reading.answers = entries[-1][0], answers
            lost = [n for n in reading.owed if self.positions.get(n, len(self.order)) > reading.position]
            assert not lost, f"a snapshot lacks the acknowledged transactions {lost}"
            self.waiting.append(reading)

    def learn(self, position, number):
        if position == len(self.order):
            assert number in self.offered, f"transaction {number} was rolled back, and is there"
            assert number not in self.positions, f"transaction {number} is there twice"
            self.order.append(number)
            self.positions[number] = position
            self.owed.discard(number)
        assert self.order[position] == number, f"two snapshots disagree on position {position}"

    def catch_up(self):
        limit = min((reading.oldest for reading in self.under_way), default=len(self.order))
        self.waiting.sort(key=lambda reading: -reading.position)
        while self.waiting and self.waiting[-1].position <= limit:
            reading = self.waiting.pop()
            for number in self.order[self.applied + 1 : reading.position + 1]:
                self.plain.executescript(";".join(["BEGIN", *self.offered.pop(number), "COMMIT"]))
            self.applied = reading.position
            for sql, answer in reading.answers.items():
                is_right = answer == printed(self.plain.execute(sql))
                assert is_right, f"a wrong answer at position {reading.position} to {sql}: {answer[:300]!r}"
                self.compared += 1
