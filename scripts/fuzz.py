#!/usr/bin/env python3
"""Runs libFuzzer targets in turn, from the inputs in tests/fuzz/corpus and what earlier runs have found."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "tests/fuzz/corpus"


def read_corpus(target: str) -> list[bytes]:
    """Each line that is not a comment is an input, with the escapes of a string in C."""
    lines = (CORPUS / f"{target}.txt").read_text().splitlines()
    return [
        line.encode().decode("unicode_escape").encode("latin-1")
        for line in lines
        if line and not line.startswith("#")
    ]


def as_line(data: bytes) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'\\"#')
    return "".join(chr(byte) if byte in plain else f"\\x{byte:02x}" for byte in data)


def unpack(target: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    inputs = {folder / f"seed-{number}": data for number, data in enumerate(read_corpus(target), 1)}
    for path, data in inputs.items():
        path.write_bytes(data)
    return list(inputs)


def fuzz(program: Path, seconds: int) -> bool:
    work = program.with_name(f"{program.name}.work")
    unpack(program.name, work / "corpus")
    words = {
        word for data in read_corpus(program.name) for word in re.findall(rb"[ .-]{0,2}[A-Za-z_]{2,40}", data)
    }
    (work / "words").write_text("".join(f'"{as_line(word)}"\n' for word in sorted(words | {b"\x1e"})))
    flags = [f"-max_total_time={seconds}", "-timeout=30", "-max_len=4096", "-dict=words", "-close_fd_mask=3"]
    with (work / "log").open("wb") as log:
        command = [str(program), *flags, "-handle_xfsz=0", f"-artifact_prefix={work}/", str(work / "corpus")]
        has_failed = subprocess.run(command, cwd=work, stderr=log, check=False).returncode != 0
    report = (work / "log").read_text(errors="replace")
    progress = re.findall(r"^#(\d+)\s.* cov: (\d+)", report, re.M) or [("0", "0")]
    print(f"{program.name}: {int(progress[-1][0]):,} inputs, {progress[-1][1]} edges", flush=True)
    if has_failed:
        print(f"  It failed: see {work / 'log'}")
        for found in re.findall(r"Test unit written to (.*)", report):
            print(f"  Once that is mended, add this line to {CORPUS / program.name}.txt:")
            print(as_line(Path(found).read_bytes()), flush=True)
    return not has_failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("programs", type=Path, nargs="+")
    arguments = parser.parse_args()
    outcomes = [fuzz(program.resolve(), arguments.seconds) for program in arguments.programs]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
