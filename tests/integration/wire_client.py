"""A client of docs/protocol.md over tcp, written from that page alone. It shares no code with the product."""

import hashlib
import select
import socket
import ssl
import struct
from dataclasses import dataclass, field
from enum import IntEnum

from serving import PATIENCE

REPLY, GOODBYE = 128, 129
PAYLOAD_RECORD = 0xF0
SERVER_KEY_ARC = 168542378997554000557538265609322958142  # under 2.25

Request = IntEnum(
    "Request",
    "OPEN PREPARE EXECUTE FETCH BATCH FINISH OPEN_FILE CLOSE LIST_KEYS ADD_KEY ROTATE_KEY VERIFY COPY TRANSFER"
    " REBUILD READ_IMAGE LOG_IN CANCEL EXECUTE_NEXT LIST_USERS ADD_USER REMOVE_USER CLAIM READ_BACKUP SERVE",
)
Kv = IntEnum("Kv", "GREET PUT PUT_PAYLOAD GET DELETE REPORT", start=31)
Status = IntEnum("Status", "OK SQL INVALID NOMEM BUSY HOST CANCELLED VIOLATION REFUSED", start=0)
Purpose = IntEnum("Purpose", "WRITE READ CREATE ADOPT VERIFY BACK_UP RESTORE SERVE MANAGE")
Role = IntEnum("Role", "NONE READER WRITER OWNER MEMBER", start=0)
Credential = IntEnum("Credential", "KEY PASSWORD RECOVERY_KEY")


def u8(number):
    return struct.pack("<B", number)


def u32(number):
    return struct.pack("<I", number)


def u64(number):
    return struct.pack("<Q", number)


def string(text):
    data = text.encode() if isinstance(text, str) else text
    return u32(len(data)) + data + b"\0"


def value(item):
    if item is None:
        return u8(0)
    if isinstance(item, int):
        return struct.pack("<Bq", 1, item)
    if isinstance(item, float):
        return struct.pack("<Bd", 2, item)
    return u8(3 if isinstance(item, str) else 4) + string(item)


def parameters(*items):
    return u32(len(items)) + b"".join(map(value, items))


def frame(kind, *fields):
    payload = b"".join(fields)
    return u32(len(payload)) + u8(kind) + payload


def execute(statement, *items, kind=Request.EXECUTE):
    return frame(kind, u32(statement), parameters(*items))


def execute_next(statement, *items):
    return execute(statement, *items, kind=Request.EXECUTE_NEXT)


def fetch(statement):
    return frame(Request.FETCH, u32(statement))


def batch(statement, rows):
    return frame(Request.BATCH, u32(statement), *(parameters(*row) for row in rows))


def log_in(purpose=Purpose.WRITE, user="", kind=Credential.KEY, secret=b"", version=1):
    return frame(Request.LOG_IN, u32(version), u8(purpose), string(user), u8(kind), string(secret))


def add_user(name, role, secret, kind=Credential.KEY, replaces=False):
    return frame(Request.ADD_USER, string(name), u8(role), u8(kind), string(secret), u8(replaces))


def kv_put(key, data):
    return frame(Kv.PUT, string(key), string(data))


def kv_put_payload(key, payload, one_time_key=bytes(32)):
    return frame(
        Kv.PUT_PAYLOAD, string(key), u32(len(payload)), one_time_key, hashlib.sha256(payload).digest()[:24]
    )


def kv_get(key, takes_payload=False):
    return frame(Kv.GET, string(key), u8(takes_payload))


def kv_delete(key):
    return frame(Kv.DELETE, string(key))


def payload_record(payload):
    return u8(PAYLOAD_RECORD) + u32(len(payload)) + payload


CANCEL = frame(Request.CANCEL)


class Cursor:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        assert self.at + size <= len(self.data), "a field runs past its frame"
        self.at += size
        return self.data[self.at - size : self.at]

    def numbers(self, layout):
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def number(self, layout):
        return self.numbers(layout)[0]

    def blob(self):
        data = self.take(self.number("I") + 1)
        assert data[-1] == 0, "a string lacks its NUL"
        return data[:-1]

    def text(self):
        return self.blob().decode(errors="surrogateescape")

    def value(self):
        kind = self.number("B")
        if kind in (1, 2):
            return self.number("q" if kind == 1 else "d")
        return {0: lambda: None, 3: self.text, 4: self.blob}[kind]()


@dataclass
class Reply:
    """A reply or a goodbye. `items` has, by name, a list of the fields of each item without an attribute."""

    is_goodbye: bool = False
    status: Status = Status.OK
    sqlite_code: int = 0
    offset: int = -1
    message: str = ""
    rows: list = field(default_factory=list, repr=False)
    items: dict = field(default_factory=dict, repr=False)
    in_transaction: bool = False
    changes: int = 0
    total_changes: int = 0
    last_rowid: int = 0

    @property
    def has_more(self):
        return "MORE" in self.items

    def one(self, name):
        (fields,) = self.items[name]
        return fields

    def checked(self):
        if self.status:
            raise Failure(self)
        return self

    def read_error(self, cursor):
        status, self.sqlite_code, self.offset = cursor.numbers("Bii")
        self.status, self.message = Status(status), cursor.text()


class Failure(Exception):
    def __init__(self, reply):
        super().__init__(f"{reply.status.name}: {reply.message}")
        self.reply = reply


# In the order in which a reply holds them.
ITEMS = {
    3: ("STATEMENT", lambda c: (*c.numbers("IIBB"), [c.text() for _ in range(c.number("I"))])),
    4: ("COLUMNS", lambda c: [(c.text(), c.text()) for _ in range(c.number("I"))]),
    5: ("ROW", None),
    13: ("SESSION", lambda c: (c.number("Q"), c.text(), *c.numbers("BQ"), c.text(), c.number("B"))),
    8: ("DATABASE", lambda c: c.numbers("16sQBBB")),
    9: ("KEY", lambda c: (*c.numbers("IB8sQB"), c.text())),
    14: ("USER", lambda c: (c.text(), *c.numbers("BB32sQ"))),
    15: ("RECOVERY_KEY", lambda c: c.take(32)),
    21: ("VALUE", lambda c: c.take(c.number("I"))),
    22: ("PAYLOAD", lambda c: c.numbers("I32s24s")),
    23: ("DELETED", lambda c: ()),
    10: ("PROGRESS", lambda c: c.numbers("QQ")),
    11: ("DAMAGE", lambda c: (*c.numbers("QQ"), c.text())),
    12: ("IMAGE", lambda c: (c.number("Q"), c.take(c.number("I")))),
    6: ("MORE", lambda c: ()),
    7: ("BATCH_DONE", lambda c: c.number("I")),
    2: ("NOTICE", Cursor.text),
    1: ("ERROR", None),
}
ITEM_ORDER = {code: place for place, code in enumerate(ITEMS)}


def parse_reply(kind, payload, width):
    cursor, reply, place = Cursor(payload), Reply(is_goodbye=kind == GOODBYE), 0
    if reply.is_goodbye:
        reply.read_error(cursor)
    else:
        assert kind == REPLY
        while code := cursor.number("B"):
            name, read = ITEMS[code]
            assert ITEM_ORDER[code] >= place, f"{name} is out of order"
            place = ITEM_ORDER[code]
            if name == "ROW":
                count = len(reply.one("COLUMNS")) if "COLUMNS" in reply.items else width
                reply.rows.append(tuple(cursor.value() for _ in range(count)))
            elif name == "ERROR":
                reply.read_error(cursor)
            else:
                reply.items.setdefault(name, []).append(read(cursor))
        reply.in_transaction, reply.changes, reply.total_changes, reply.last_rowid = cursor.numbers("Bqqq")
    assert cursor.at == len(payload), "bytes follow the last field"
    return reply


def address_of(url):
    host, port = url.removeprefix("tcp://").rsplit(":", 1)
    return host, int(port)


def server_key_in(certificate):
    """The value of the extension `.1`, in a certificate in DER."""
    groups = [SERVER_KEY_ARC >> shift & 0x7F for shift in range(126, -1, -7)]
    identifier = bytes([2 * 40 + 25, *(group | 0x80 for group in groups[:-1]), groups[-1], 1])
    return certificate.split(identifier + b"\x04\x20", 1)[1][:32]


def tls_context(identity=None):
    """`identity` is a file in PEM that holds a certificate and its key."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if identity:
        context.load_cert_chain(identity)
    return context


class Connection:
    """It compares the server's fingerprint, but has no Ed25519 with which to check the signature."""

    def __init__(self, url, fingerprint, context):
        plain = socket.create_connection(address_of(url), PATIENCE)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with plain:
            self.socket = context.wrap_socket(plain)
        self.certificate = self.socket.getpeercert(binary_form=True)
        assert fingerprint == "sha256:" + hashlib.sha256(server_key_in(self.certificate)).hexdigest()
        self.widths, self.id, self.welcome = {}, None, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()

    def drop(self):
        """Hangs up without a word."""
        self.socket.close()

    def send(self, *frames):
        self.socket.sendall(b"".join(frames))

    def send_beside_tls(self, data):
        socket.socket.sendall(self.socket, data)

    def read(self, size, recv=ssl.SSLSocket.recv):
        data = bytearray()
        while len(data) < size:
            if not (more := recv(self.socket, size - len(data))):
                raise ConnectionAbortedError("the server has hung up")
            data += more
        return bytes(data)

    def receive_payload(self):
        kind, size = struct.unpack("<BI", self.read(5, socket.socket.recv))
        assert kind == PAYLOAD_RECORD
        return self.read(size, socket.socket.recv)

    def receive(self, statement=None):
        """The next reply. Rows can be read only by knowing whose they are."""
        size, kind = struct.unpack("<IB", self.read(5))
        reply = parse_reply(kind, self.read(size), self.widths.get(statement))
        if statement and "COLUMNS" in reply.items:
            self.widths[statement] = len(reply.one("COLUMNS"))
        return reply

    def ask(self, request, statement=None):
        self.send(request)
        return self.receive(statement)

    def has_news(self):
        waiting = select.poll()
        waiting.register(self.socket, select.POLLIN)
        return bool(self.socket.pending() or waiting.poll(0))

    def has_ended(self):
        """Waits for the server's next move, and tells whether that is to hang up."""
        try:
            return not self.socket.recv(1)
        except (ConnectionError, ssl.SSLEOFError):
            return True

    def log_in(self, *args, **options):
        self.welcome = self.ask(log_in(*args, **options)).checked()
        self.id = self.welcome.one("SESSION")[0]
        return self

    def prepare(self, sql):
        reply = self.ask(frame(Request.PREPARE, string(sql))).checked()
        statement = reply.one("STATEMENT")[0]
        self.widths[statement] = len(reply.one("COLUMNS"))
        return statement

    def start(self, sql, *items):
        """Sends a statement on its way, for `complete`."""
        statement = self.prepare(sql)
        self.send(execute(statement, *items))
        return statement

    def complete(self, statement):
        """The last reply to an execution, with the rows of them all."""
        rows = []
        while (reply := self.receive(statement)).has_more:
            rows += reply.rows
            self.send(fetch(statement))
        reply.rows[:0] = rows
        return reply

    def attempt(self, sql, *items):
        """The reply with which a statement ends, well or badly."""
        try:
            statement = self.start(sql, *items)
        except Failure as failure:
            return failure.reply
        reply = self.complete(statement)
        if not reply.is_goodbye:
            self.send(frame(Request.FINISH, u32(statement)))
        return reply

    def rows(self, sql, *items):
        return self.attempt(sql, *items).checked().rows

    def value(self, sql, *items):
        ((only,),) = self.rows(sql, *items)
        return only

    def run(self, *statements):
        for sql in statements:
            self.rows(sql)
