"""Holds the manual to the tree: its links, the files and tests that it names, and what SQL has."""

import re

import pytest
from support import ROOT, ok, reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_every_path_in_the_tree_exists():
    """A test's bare name stands for one in any folder of tests."""
    pattern = r"`((?:tests|src|enclave|tui|scripts|configs|man|edl)/[\w./-]*|test_\w+\.(?:py|c))`"
    missing = [
        (page.name, path)
        for page in PAGES
        for path in re.findall(pattern, prose(page))
        if not (ROOT / path).exists() and not any(ROOT.glob(f"tests/*/{path}"))
    ]
    assert missing == []


def test_every_limit_names_a_test():
    text = (ROOT / "docs/limits.md").read_text()
    rows = re.findall(r"^\| (?!What \|).*", text, re.M)
    assert rows and [row for row in rows if not re.search(r"`\w+::[^`]+` \|$", row)] == []
    missing = []
    for file, name, case in re.findall(r"`(\w+)::(\w+)(?:\[(.+?)\])?`", text):
        paths = [path for stem in (file, f"test_{file}") for path in ROOT.glob(f"tests/*/{stem}.*")]
        definition = re.compile(rf"^(def test_|\w*TEST\(|static void ){name}[()]", re.M)
        sources = [source for path in paths if definition.search(source := path.read_text())]
        if not any(not case or f'"{case}":' in source for source in sources):
            missing.append((file, name, case))
    assert missing == []


@pytest.mark.parametrize(
    "query",
    ["SELECT name FROM pragma_function_list WHERE NOT builtin", "SELECT name FROM pragma_module_list"],
    ids=["functions", "tables"],
)
def test_the_page_on_sql_has_all_that_is_added(query):
    ours, sqlites = (
        set(ok(":memory:", query).split()),
        set(reference(":memory:", query).stdout.decode().split()),
    )
    page = (ROOT / "docs/sql.md").read_text()
    assert ours - sqlites and [name for name in ours - sqlites if f"`{name}" not in page] == []
