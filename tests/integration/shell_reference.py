"""What the tests of the piped shell share."""

from support import reference, run

ENDLESS = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT i FROM c"


def assert_as_reference(*args, stdin=""):
    ours, theirs = run(*args, stdin=stdin), reference(*args, stdin=stdin)
    assert ours.stdout == theirs.stdout
    assert ours.stderr == theirs.stderr
    assert ours.returncode == min(theirs.returncode, 1)
