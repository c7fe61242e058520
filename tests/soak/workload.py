"""The schema, transactions and queries, in SQL that plain SQLite runs too. The data's size stays level.

A transaction notes its number in the journal, so the database itself tells in what order they committed.
"""

ITEMS, TALLIES, INBOX, JOURNAL = 3000, 50, 400, 4096


def note(number):
    last = "(SELECT max(position) FROM journal)"
    return (
        f"UPDATE journal SET position = {last} + 1, number = {number} WHERE slot = ({last} + 1) % {JOURNAL}"
    )


def text(seed, repeats):
    return f"replace(hex(zeroblob({repeats})), '00', printf('%07d.', {seed}))"


def series(first, last):
    return f"WITH RECURSIVE s(i) AS (SELECT {first} UNION ALL SELECT i + 1 FROM s WHERE i < {last})"


def refill(first, last, salt):
    """One body in 16 overflows its page."""
    body = text(f"i + {salt}", f"iif((i + {salt}) % 16, (i * 37 + {salt}) % 150, 1200)")
    return f"{series(first, last)} REPLACE INTO item SELECT i, (i * {salt}) % 9973, {body} FROM s"


SCHEMA = [
    "CREATE TABLE journal(slot INTEGER PRIMARY KEY, position INTEGER UNIQUE, number INTEGER)",
    f"{series(0, JOURNAL - 1)} INSERT INTO journal SELECT ({JOURNAL} - i) % {JOURNAL}, -i, 0 FROM s",
    "CREATE TABLE item(id INTEGER PRIMARY KEY, n INTEGER, body TEXT)",
    "CREATE INDEX item_by_n ON item(n)",
    refill(1, ITEMS, 1),
    "CREATE TABLE tally(id INTEGER PRIMARY KEY, total INTEGER) WITHOUT ROWID",
    f"{series(1, TALLIES)} INSERT INTO tally SELECT i, i FROM s",
    "CREATE TABLE inbox(batch INTEGER, line INTEGER, word TEXT)",
    f"CREATE TRIGGER arrival AFTER INSERT ON inbox WHEN new.line = 0 BEGIN {note('new.batch')};"
    f" DELETE FROM inbox WHERE rowid < new.rowid - {INBOX}; END",
]
EVERYTHING = [f"SELECT * FROM {table} ORDER BY 1, 2" for table in ("journal", "item", "tally", "inbox")]


def some_items(chance, most):
    first = chance.randint(1, ITEMS)
    return first, min(ITEMS, first + chance.randrange(most))


def change(chance):
    """Most depend on what came before, so that a wrong order or a lost update shows for good."""
    first, last = some_items(chance, chance.choice([1, 1, 1, 10, 10, 200]))
    within, salt = f"id BETWEEN {first} AND {last}", chance.randrange(1, 10**6)
    tally = f"id = {chance.randint(1, TALLIES)}"
    return chance.choice(
        [
            [f"UPDATE item SET n = (n * 31 + {salt}) % 9973 WHERE {within}"],
            [f"UPDATE item SET body = substr(body, 4) || substr(body, 1, 3) WHERE {within}"],
            [f"DELETE FROM item WHERE {within}", refill(first, last, salt)],
            [f"DELETE FROM item WHERE id = {first}"],
            [
                f"UPDATE tally SET total = (total * 3 + (SELECT count(*) + ifnull(sum(n + length(body)), 0)"
                f" FROM item WHERE {within})) % 1000003 WHERE {tally}"
            ],
            ["SAVEPOINT s", refill(first, last, salt), "ROLLBACK TO s", "RELEASE s"],
            ["DROP TABLE IF EXISTS spare", f"CREATE TABLE spare AS SELECT * FROM item WHERE {within}"],
        ]
    )


def transaction(chance, number):
    return [*(sql for _ in range(chance.randint(1, 3)) for sql in change(chance)), note(number)]


def batch(chance, number):
    """Rows for `inbox`, and the SQL that has the effect of importing them."""
    rows = [(number, line, f"w{chance.randrange(10**9)}") for line in range(chance.randint(1, INBOX))]
    return rows, [f"INSERT INTO inbox VALUES {', '.join(map(str, rows))}"]


def query(chance):
    first, last = some_items(chance, 60)
    return chance.choice(
        [
            f"SELECT * FROM item WHERE id BETWEEN {first} AND {last} ORDER BY id",
            f"SELECT id, n, length(body) FROM item WHERE n BETWEEN {first} AND {last} ORDER BY n, id",
            f"SELECT id, substr(body, -9) FROM item ORDER BY body, id LIMIT 5 OFFSET {first}",
            "SELECT count(*), sum(n), sum(length(body)) FROM item",
            "SELECT * FROM tally ORDER BY id",
            "SELECT batch, count(*), min(word) FROM inbox GROUP BY 1 ORDER BY 1",
        ]
    )
