"""A relay on loopback for one connection, which records its TLS records and may meddle with them."""

import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from serving import PATIENCE
from wire_client import PAYLOAD_RECORD, address_of

UP, DOWN = "to the server", "to the client"
CHANGE_CIPHER_SPEC = 20


@dataclass
class Record:
    direction: str
    number: int  # within its direction
    data: bytes


@contextmanager
def listening(handle):
    """The URL at which `handle` is given one connection. It has returned when the context ends."""

    def accept():
        with listener.accept()[0] as connection:
            connection.settimeout(PATIENCE)
            handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(PATIENCE)
        task = pool.submit(accept)
        yield f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        task.result()


def read_to_the_end(connection):
    data = b""
    with suppress(ConnectionError):
        while more := connection.recv(65536):
            data += more
    return data


def record_size(data):
    if data[:1] == bytes([PAYLOAD_RECORD]):
        return 5 + int.from_bytes(data[1:5], "little")
    return 5 + int.from_bytes(data[3:5], "big")


class Relay:
    """`meddle` gives the bytes to send in place of a record, or None to hang up on both ends.

    The ChangeCipherSpec records, which mean nothing in TLS 1.3, pass unseen.
    """

    def __init__(self, url, meddle=lambda record: record.data):
        self.url, self.meddle, self.records = url, meddle, []
        self.unread = {UP: b"", DOWN: b""}

    def sent(self, direction):
        return [record.data for record in self.records if record.direction == direction]

    def whole_records(self, direction, more):
        data = self.unread[direction] + more
        while len(data) >= (size := record_size(data)):
            yield data[:size]
            data = data[size:]
        self.unread[direction] = data

    def pass_on(self, direction, source, sink):
        """False when this direction has ended."""
        more = b""
        with suppress(ConnectionError):
            more = source.recv(65536)
        for data in self.whole_records(direction, more):
            if data[0] != CHANGE_CIPHER_SPEC:
                self.records.append(Record(direction, len(self.sent(direction)), data))
                data = self.meddle(self.records[-1])
            if data is None:
                raise ConnectionAbortedError
            with suppress(ConnectionError):
                sink.sendall(data)
        if not more:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_WR)
        return bool(more)

    def __call__(self, client):
        with (
            socket.create_connection(address_of(self.url), PATIENCE) as server,
            suppress(ConnectionAbortedError),
        ):
            routes = {client: (UP, client, server), server: (DOWN, server, client)}
            for end in routes:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while routes:
                ready = select.select(list(routes), [], [], PATIENCE)[0]
                assert ready, "both ends are waiting"
                for end in ready:
                    if not self.pass_on(*routes[end]):
                        del routes[end]
