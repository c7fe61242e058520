"""Starts `sqlshield proxy`, and speaks PostgreSQL's protocol to it with no driver in between."""

import base64
import hashlib
import hmac
import os
import socket
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from urllib.parse import urlsplit

from serving import PATIENCE, Daemon
from sites import Site
from support import BINARY

VERSION_3 = 3 << 16
SYNC, FLUSH = b"S\0\0\0\4", b"H\0\0\0\4"


class Proxy(Daemon):
    def __init__(self, site, *flags):
        self.site, self.errors = site, tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [BINARY, "proxy", site.server.url, *map(str, flags)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            env={**os.environ, **site.env},
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("postgresql://"), self.log()
        self.parts = urlsplit(self.url)

    def stranger(self):
        """A connection that has sent nothing."""
        return Frontend(socket.create_connection((self.parts.hostname, self.parts.port), PATIENCE))

    def session(self, **parameters):
        frontend = self.stranger()
        assert frontend.log_in(self.parts.password, **parameters)[-1] == ("Z", "I")
        return frontend


@contextmanager
def proxied(folder, sql, *server_flags):
    with Site(folder, *server_flags) as site:
        site.ok(site.server.url, f"PRAGMA synchronous = NORMAL; {sql}")
        with Proxy(site) as proxy:
            yield proxy


def message(kind, *fields):
    """A field is bytes, or a text that gets its NUL."""
    body = b"".join(field.encode() + b"\0" if isinstance(field, str) else field for field in fields)
    return kind.encode() + struct.pack("!I", len(body) + 4) + body


def numbers(code, items):
    return struct.pack(f"!H{len(items)}{code}", len(items), *items)


def startup(version=VERSION_3, **parameters):
    return message(
        "", struct.pack("!I", version), *(word for pair in parameters.items() for word in pair), ""
    )


def parse(sql, name="", oids=()):
    return message("P", name, sql, numbers("I", oids))


def bind(*values, statement="", portal="", formats=(), results=()):
    sized = (b"\xff" * 4 if value is None else struct.pack("!I", len(value)) + value for value in values)
    count = struct.pack("!H", len(values))
    return message("B", portal, statement, numbers("H", formats), count, *sized, numbers("H", results))


def describe(kind="P", name=""):
    return message("D", kind.encode(), name)


def execute(portal="", limit=0):
    return message("E", portal, struct.pack("!I", limit))


def statement(sql):
    return parse(sql) + bind() + execute()


def read_row(body):
    values, at = [], 2
    while at < len(body):
        (size,) = struct.unpack_from("!i", body, at)
        values.append(None if size < 0 else body[at + 4 : at + 4 + size])
        at += 4 + max(size, 0)
    return values


def read_types(body):
    oids, at = [], 2
    while at < len(body):
        at = body.index(0, at) + 1
        oids.append(struct.unpack_from("!I", body, at + 6)[0])
        at += 18
    return oids


class Frontend:
    """A reply is its type, or a pair of that and its gist. `report` has the last error's or notice's fields."""

    def __init__(self, connection):
        self.socket, self.input = connection, connection.makefile("rb")
        self.report = self.key = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.input.close()
        self.socket.close()

    def send(self, *messages):
        self.socket.sendall(b"".join(messages))

    def receive(self):
        """None at the end."""
        try:
            header = self.input.read(5)
        except ConnectionResetError:
            header = b""
        if not header:
            return None
        kind, body = chr(header[0]), self.input.read(struct.unpack("!I", header[1:])[0] - 4)
        if kind in "EN":
            self.report = {chr(field[0]): field[1:].decode() for field in body.split(b"\0") if field}
            return (self.report["S"], self.report["C"])
        if kind == "K":
            self.key = body
        readers = {
            "D": read_row,
            "T": read_types,
            "t": lambda body: list(struct.unpack(f"!{len(body) // 4}I", body[2:])),
            "R": bytes,
            "v": bytes,
            **dict.fromkeys("CZS", lambda body: body.rstrip(b"\0").decode().replace("\0", "=")),
        }
        return (kind, readers[kind](body)) if kind in readers else kind

    def replies(self):
        """Up to ReadyForQuery, or the end."""
        found = []
        while reply := self.receive():
            found.append(reply)
            if reply[0] == "Z":
                break
        return found

    def ask(self, *messages):
        self.send(*messages)
        return self.replies()

    def query(self, sql):
        return self.ask(message("Q", sql))

    def value(self, sql):
        [[value]] = [reply[1] for reply in self.query(sql) if reply[0] == "D"]
        return value and value.decode()

    def challenge(self, first=b"n,,n=,r=nonce", **parameters):
        """The reply to SCRAM's first message."""
        self.send(startup(user="anyone", **parameters))
        if (offer := self.receive()) != ("R", b"\0\0\0\x0aSCRAM-SHA-256\0\0"):
            return offer
        self.send(message("p", "SCRAM-SHA-256", struct.pack("!I", len(first)), first))
        return self.receive()

    def log_in(self, password, **parameters):
        reply = self.challenge(**parameters)
        if reply[0] != "R":
            return [reply]
        challenge = reply[1][4:]
        nonce, salt, rounds = (field[2:] for field in challenge.split(b","))
        salted = hashlib.pbkdf2_hmac("sha256", password.encode(), base64.b64decode(salt), int(rounds))
        key, last = hmac.digest(salted, b"Client Key", "sha256"), b"c=biws,r=" + nonce
        signature = hmac.digest(
            hashlib.sha256(key).digest(), b"n=,r=nonce," + challenge + b"," + last, "sha256"
        )
        proof = bytes(a ^ b for a, b in zip(key, signature, strict=True))
        return self.ask(message("p", last + b",p=" + base64.b64encode(proof)))
