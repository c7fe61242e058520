"""Runs docs/tutorial.md as it is written, but for its ports."""

import os
import re
import signal
import subprocess
from contextlib import suppress

from etcd_cluster import reserve_port
from support import BUILD, ROOT


def test_the_tutorial_prints_what_it_says():
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S)
    script, expected = ("".join(text for kind, text in blocks if kind == wanted) for wanted in ("sh", "text"))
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
        assert (status, out.read()) == (0, expected), remarks
    for cause in "GRANT SELECT ON patient", "the database is locked", "approval of 2 owners", "rolled back":
        assert cause in remarks
