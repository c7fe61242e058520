"""A database with all that a copy could lose."""

EVERYTHING = """
PRAGMA user_version = -7; PRAGMA application_id = 1234;
CREATE TABLE gaps(x); INSERT INTO gaps(rowid, x) VALUES (5, 'a' || char(0) || 'b'), (90, x'00ff');
CREATE TABLE counted(id INTEGER PRIMARY KEY AUTOINCREMENT, n, twice AS (n * 2), thrice AS (n * 3) STORED);
INSERT INTO counted VALUES (1, 4), (50, 5); DELETE FROM counted WHERE id = 50;
CREATE TABLE w(a PRIMARY KEY COLLATE nocase) WITHOUT ROWID; INSERT INTO w VALUES ('A');
CREATE INDEX by_n ON counted(n); CREATE VIEW v AS SELECT n FROM counted;
CREATE TRIGGER never AFTER INSERT ON gaps BEGIN DELETE FROM w; END;
CREATE VIRTUAL TABLE "f ""5" USING fts5(x); INSERT INTO "f ""5"(rowid, x) VALUES (7, 'a dog');
CREATE VIRTUAL TABLE bare USING fts5(x, content=''); INSERT INTO bare(rowid, x) VALUES (8, 'a cat');
CREATE VIRTUAL TABLE bare4 USING fts4(x, content=''); INSERT INTO bare4(docid, x) VALUES (9, 'a cow');
CREATE VIRTUAL TABLE words USING fts5vocab(bare, row);
CREATE VIRTUAL TABLE box USING rtree(id, low, high, +label); INSERT INTO box VALUES (3, 0.1, 2.5, '007');
"""

ANSWERS = {
    "PRAGMA user_version; PRAGMA application_id": "-7\n1234\n",
    # SQLite cannot check a contentless FTS4 table, and says so.
    "SELECT count(*) FROM pragma_integrity_check WHERE integrity_check NOT LIKE '%bare4%'": "0\n",
    "SELECT rowid, typeof(x), hex(x) FROM gaps": "5|text|610062\n90|blob|00FF\n",
    "SELECT * FROM counted, sqlite_sequence, v, w": "1|4|8|12|counted|50|4|A\n",
    "SELECT name FROM sqlite_schema WHERE type IN ('index', 'trigger') AND sql NOT NULL": "by_n\nnever\n",
    """SELECT rowid, x FROM "f ""5"('dog'); SELECT rowid FROM bare('cat')""": "7|a dog\n8\n",
    "SELECT docid FROM bare4 WHERE x MATCH 'cow'; SELECT term FROM words": "9\na\ncat\n",
    "SELECT * FROM box WHERE low < 1": "3|0.0999999865889549|2.5|007\n",
    "SELECT sql FROM sqlite_schema WHERE name = 'box'": (
        "CREATE VIRTUAL TABLE box USING rtree(id, low, high, +label)\n"
    ),
}


def assert_holds_everything(ask):
    answers = ask(";".join(ANSWERS))
    assert answers == "".join(ANSWERS.values()), answers
