"""Imports text into the table t of a.db, and reads it back."""

import json
from pathlib import Path

from support import ok, run


def attempt(text, *flags, name="t.csv"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return run("import", "a.db", name, *flags)


def summary(text, *flags, name="t.csv"):
    done = attempt(text, *flags, name=name)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr
    return done.stderr.decode()


def refusal(text, *flags, name="t.csv", status=1):
    done = attempt(text, *flags, name=name)
    assert (done.returncode, done.stdout) == (status, b""), done.stderr
    return done.stderr.decode(errors="replace")


def rows(query="SELECT * FROM t"):
    return json.loads(ok("-json", "a.db", query) or "[]")


def values(query="SELECT * FROM t"):
    return [list(row.values()) for row in rows(query)]


def types(table="t"):
    return dict(values(f"SELECT name, type FROM pragma_table_info('{table}')"))


def columns_as_csv(columns, delimiter=","):
    """Shorter columns are filled up with their last cell."""
    height = max(map(len, columns))
    lines = [[f"c{i}" for i in range(len(columns))]]
    lines += [[column[min(i, len(column) - 1)] for column in columns] for i in range(height)]
    return "".join(delimiter.join(line) + "\n" for line in lines)


def files_here():
    return sorted(path.name for path in Path().iterdir())
