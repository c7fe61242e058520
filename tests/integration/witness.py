"""A marker to plant in the data, and the search for it in all that a host could have kept."""

import base64
import os
from contextlib import suppress
from pathlib import Path

MARKER = "quetzalmarkerplume"  # one word to a tokenizer, and a name in SQL


def forms_of(text):
    """A text has three forms in base64, by its offset. UTF-16 of either byte order holds the one given."""
    plain = text.encode()
    in_base64 = [base64.b64encode(plain[skip:])[:16] for skip in range(3)]
    return [
        plain,
        plain.upper(),
        plain.hex().encode(),
        plain.hex().upper().encode(),
        text.encode("utf-16le")[:-1],
        *in_base64,
    ]


FORMS = forms_of(MARKER)


def is_marked(data):
    return any(form in data for form in FORMS)


def contents_of(path):
    """Without its holes, which are most of a mapping."""
    parts, end = [], 0
    with open(path, "rb") as file, suppress(OSError):
        while True:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
            end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
            parts.append(os.pread(file.fileno(), end - start, start))
    return b"".join(parts)


def marked_files(folder):
    """By their contents or their names."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return [path for path in files if is_marked(bytes(path.relative_to(folder)) + contents_of(path))]
