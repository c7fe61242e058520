"""What the tests of SQL dumps share."""

from support import BINARY, REFERENCE, run

ORDINARY = """
CREATE TABLE patients(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, weight REAL, photo BLOB);
INSERT INTO patients VALUES (1, 'O''Hara', 61.5, x'00ff'), (2, 'Zoë', 0.1, x''), (9, 'gone', 1e300, NULL);
DELETE FROM patients WHERE id = 9;
CREATE TABLE "odd ""name"" ; --"("select", "a b", [é], rowid);
INSERT INTO "odd ""name"" ; --" VALUES (-9223372036854775808, 9e999, -9e999, 1e18);
CREATE TABLE notes(body, size AS (length(body)), loud TEXT GENERATED ALWAYS AS (upper(body)) STORED, tag);
INSERT INTO notes VALUES ('a' || char(10) || 'b\\n', 1), ('\\r\\015' || char(13), 2), ('x', 3), ('y;', 4);
DELETE FROM notes WHERE tag = 3;
CREATE TABLE pairs(a TEXT, b INT, PRIMARY KEY (a, b)) WITHOUT ROWID, STRICT;
INSERT INTO pairs VALUES ('z', 1), (CAST(x'ff41c3' AS TEXT), 2);
CREATE TABLE descending(id INTEGER PRIMARY KEY DESC, x);
INSERT INTO descending VALUES (7, 'seven');
CREATE TABLE log(entry /* a comment */);
CREATE INDEX by_name ON patients(name);
CREATE TRIGGER logged AFTER INSERT ON patients BEGIN INSERT INTO log VALUES ('--' || new.name); END;
CREATE VIEW names AS SELECT name FROM patients;
CREATE TRIGGER through INSTEAD OF INSERT ON names BEGIN INSERT INTO patients(name) VALUES (new.name); END;
ANALYZE;
"""

VIRTUAL = """
CREATE VIRTUAL TABLE early USING fts5(body, content=posts, content_rowid=id);
CREATE TABLE posts(id INTEGER PRIMARY KEY, body);
CREATE TRIGGER indexed AFTER INSERT ON posts WHEN new.id != 8
  BEGIN INSERT INTO early(rowid, body) VALUES (new.id, new.body); END;
INSERT INTO posts VALUES (3, 'red fox'), (5, 'red red hen'), (8, 'red, but private');
CREATE VIRTUAL TABLE outer4 USING fts4(content=posts, body);
INSERT INTO outer4(outer4) VALUES ('rebuild');
CREATE VIRTUAL TABLE three USING fts3(a, b);
INSERT INTO three(docid, a, b) VALUES (4, 'red fox', 12);
CREATE VIRTUAL TABLE four USING fts4(a, languageid="the language");
INSERT INTO four(docid, a, "the language") VALUES (2, 'red', 0), (6, 'red', 7);
INSERT INTO four(four) VALUES ('automerge=4');
CREATE VIRTUAL TABLE "it's ""5"" " USING fts5(title, extra UNINDEXED, tokenize='porter', prefix=2);
INSERT INTO "it's ""5"" "(rowid, title, extra) VALUES (-1, 'running foxes', x'00'), (70, 'a fox', 2.5);
INSERT INTO "it's ""5"" "("it's ""5"" ", rank) VALUES ('rank', 'bm25(3.0)');
CREATE VIRTUAL TABLE words USING fts5vocab(early, instance);
CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1, y0, y1, +label);
INSERT INTO boxes SELECT value * 3, value / 7.0, value / 3.0, -value, 1e30, 'box ' || value
  FROM generate_series(1, 500);
CREATE VIRTUAL TABLE cells USING rtree_i32(id, low, high);
INSERT INTO cells VALUES (-5, -2147483648, 2147483647);
ANALYZE;
"""

VIRTUAL_REPORT = """
SELECT type, name, sql FROM sqlite_schema ORDER BY name;
SELECT * FROM sqlite_stat1 ORDER BY 1, 2;
SELECT rowid, rank, highlight(early, 0, '[', ']') FROM early('red');
SELECT * FROM words;
SELECT docid, hex(matchinfo(outer4, 'pcnalx')) FROM outer4 WHERE outer4 MATCH 'red';
SELECT docid, a, quote(b) FROM three WHERE three MATCH 'fox';
SELECT docid FROM four WHERE four MATCH 'red' AND "the language" = 7;
SELECT value FROM four_stat WHERE id = 2;
SELECT rowid, rank, title, quote(extra) FROM "it's ""5"" "('fo*');
SELECT id, ieee754(x0), ieee754(x1), y0, y1, label FROM boxes WHERE x0 > 1 ORDER BY id;
SELECT * FROM cells;
SELECT count(*) FROM temp.sqlite_schema;
PRAGMA integrity_check;
"""


def as_bytes(script):
    return script.encode() if isinstance(script, str) else script


def output(*scripts, binary=BINARY, database=":memory:"):
    """The bytes that the scripts print, one after the other, without a word on standard error."""
    done = run("-bail", database, stdin=b"\n".join(map(as_bytes, scripts)), binary=binary)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def reference_output(*scripts):
    return output(*scripts, binary=REFERENCE)


def reference_dump(sql, options=""):
    return reference_output(sql, f".dump {options}")
