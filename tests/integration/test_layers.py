"""Dependencies run one way: a folder includes only its own headers and those of the layers below it."""

import re

import pytest
from support import ROOT

# From the top. Folders that are joined by a + are one layer.
TRUSTED = "bench server session access sql+policy kv vme store platform"
UNTRUSTED = (
    "cli tui bench library proxy serve shell export import tabular dump load arguments keeper console text "
    "client channel attest transport hub link host common"
)


def folder_of(path):
    parts = path.relative_to(ROOT).parts
    return "tui" if parts[0] == "tui" else parts[1]


def includes(*trees):
    for tree in trees:
        for source in sorted((ROOT / tree).rglob("*.[ch]")):
            for header in re.findall(r'^#include "(\w+/.+)"', source.read_text(), re.M):
                yield source, header


@pytest.mark.parametrize(
    ("trees", "layers"), [(["enclave"], f"{TRUSTED} common"), (["src", "tui"], UNTRUSTED)]
)
def test_no_folder_includes_one_above_it(trees, layers):
    depth = {folder: i for i, layer in enumerate(layers.split()) for folder in layer.split("+")}
    upward = [
        f"{source.relative_to(ROOT)} includes {header}"
        for source, header in includes(*trees)
        if depth[header.split("/")[0]] < depth[folder_of(source)]
    ]
    assert upward == []


def test_the_enclave_takes_only_common_and_the_workloads_from_src():
    borrowed = {header for _, header in includes("enclave") if not (ROOT / "enclave" / header).exists()}
    assert {header.rsplit("/", 1)[0] for header in borrowed} == {"common", "bench/workload"}
