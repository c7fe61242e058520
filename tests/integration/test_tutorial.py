"""Runs pages of the manual as they are written, but for their ports. The `sh` blocks of a page are one script,
without those that start with `make`, and its `text` blocks are what that prints."""

import os
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from etcd_cluster import reserve_port
from support import BUILD, ROOT

# With what each must also say on standard error.
PAGES = {
    "README.md": [],
    "docs/getting-started.md": ["rolled back"],
    "docs/tutorial.md": [
        "GRANT SELECT ON patient",
        "the database is locked",
        "approval of 2 owners",
        "rolled back",
    ],
}


def blocks(page, kind):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    return [text for label, text in found if label == kind]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_prints_what_it_says(page):
    script = "".join(block for block in blocks(page, "sh") if not block.startswith("make"))
    os.symlink(BUILD, "bin")
    with (
        reserve_port() as server,
        reserve_port() as keeper,
        open("out", "w+") as out,
        open("err", "w+") as err,
    ):
        for port, holder in (":7433", server), (":7434", keeper):
            script = script.replace(port, f":{holder.getsockname()[1]}")
        path = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
        streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
        with subprocess.Popen(
            ["bash", "-ec", script], env=os.environ | path, process_group=0, **streams
        ) as shell:
            try:
                status = shell.wait(300)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
        out.seek(0), err.seek(0)
        remarks = err.read()
        assert (status, out.read()) == (0, "".join(blocks(page, "text"))), remarks
    assert [cause for cause in PAGES[page] if cause not in remarks] == []
