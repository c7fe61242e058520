"""Machines, each a folder with a home of its own, a keeper on one of them, and a tap on the way to it."""

import json
import select
import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from databases import fails, remarks
from etcd_cluster import reserve_port
from serving import Daemon, Server
from sites import Identity
from support import ok, run
from wire_client import Connection, address_of

# The sizes of two requests as TLS records, by which a tap knows them (docs/keeper.md).
MOVE_BYTES, RAISE_BYTES = (5 + 5 + payload + 17 for payload in (72 + 32 + 72 + 32, 8 + 72 + 32 + 1))


class Machine:
    def __init__(self, name):
        self.folder = Path(name).resolve()
        self.folder.mkdir(exist_ok=True)
        self.home, self.database = self.folder / "home", self.folder / "a.db"
        self.env = {"SQLSHIELD_HOME": str(self.home)}

    def run(self, *args):
        return run(*args, env=self.env)

    def ok(self, *args):
        return ok(*args, env=self.env)

    def fails(self, status, *args):
        return fails(status, *args, env=self.env)

    def remarks(self, *args):
        return remarks(*args, env=self.env)

    def serve(self, *flags):
        return Server(self.database, *flags, env=self.env)

    def host_key(self):
        return self.ok("keeper", "identity").strip()

    def clone(self, name):
        """All of it, as a snapshot of its disk would have it."""
        shutil.copytree(self.folder, name)
        return Machine(name)

    def become(self, snapshot):
        shutil.rmtree(self.folder)
        shutil.copytree(snapshot.folder, self.folder)


class Keeper(Machine):
    """As a context it runs. It keeps its port when it is started again. `flags` name its ledger."""

    def __init__(self, name="keeper", *flags):
        super().__init__(name)
        self.flags, self.holder, self.daemon = flags, reserve_port(), None
        self.url = f"tcp://127.0.0.1:{self.holder.getsockname()[1]}"

    def start(self, *flags):
        self.daemon = Daemon(["keeper", "serve", *self.flags, *flags], self.url, env=self.env)
        self.fingerprint = self.daemon.fingerprint
        return self

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        with self.holder:
            self.daemon.__exit__(*failure)

    def allow(self, name, *hosts, attests=False, url=None):
        """The flags with which a database enrols."""
        keys = [f"--host={host.host_key()}" for host in hosts]
        printed = self.ok("keeper", "allow", name, *keys, *self.flags, *([] if attests else ["--unattested"]))
        return ["--keeper", url or self.url, *printed.split()]

    def lines(self, *args):
        return [json.loads(line) for line in self.ok("keeper", *args, "--json", *self.flags).splitlines()]

    def account(self, name="ward"):
        return next(account for account in self.lines("list") if account["name"] == name)

    def event_kinds(self, name="ward"):
        return [entry["kind"] for entry in self.lines("log", name)]


class Ward:
    """A database with a table t(x), which an owner has claimed on a host that has none of its secrets."""

    def __init__(self, keeper, url=None):
        self.keeper, self.host, self.owner = keeper, Machine("host"), Machine("owner")
        self.flags = [
            *keeper.allow("ward", self.host, url=url),
            "--owner",
            self.owner.ok("user", "identity").strip(),
        ]
        self.context = Identity(self.owner.home / "identity.pem", self.owner.folder).context
        self.recovery_key = self.owner.folder / "recovery.txt"
        with self.host.serve(*self.flags) as server:
            claim = ["user", "claim", *self.at(server), "--yes", "--keeper-key", keeper.fingerprint]
            self.recovery_key.write_text(self.owner.ok(*claim))
            self.sql(server, "CREATE TABLE t(x)")

    @staticmethod
    def at(server):
        return [server.url, "--server-key", server.fingerprint]

    def sql(self, server, *statements):
        return self.owner.ok(*self.at(server), *statements)

    def session(self, server):
        return Connection(server.url, server.fingerprint, self.context).log_in()


class Tap:
    """Passes connections on to a keeper. An order acts once, on the next request of its size."""

    def __init__(self, url):
        self.address, self.orders, self.held, self.traffic = address_of(url), {}, [], bytearray()
        self.is_cut, self.has_ended = threading.Event(), threading.Event()
        self.stalling = threading.Lock()  # nothing passes while it is held

    def lose_reply(self, size, then_cut=False):
        self.orders[size] = "cut after the request" if then_cut else "lose the reply"

    def hold_request(self, size):
        """It keeps the request, and cuts the line."""
        self.orders[size] = "hold"

    def deliver_held(self):
        """Returns once the keeper has answered."""
        keeper, request = self.held.pop()
        with keeper:
            keeper.sendall(request)
            assert keeper.recv(4096)

    def carry(self, enclave, keeper):
        while not self.is_cut.is_set() and not self.has_ended.is_set():
            for source in select.select([enclave, keeper], [], [], 0.05)[0]:
                if not (data := source.recv(65536)):
                    return
                with self.stalling:
                    self.traffic += data
                order = self.orders.pop(len(data), None) if source is enclave else None
                if order == "hold":
                    self.held.append((keeper.dup(), data))
                else:
                    (keeper if source is enclave else enclave).sendall(data)
                    if order:
                        keeper.recv(4096)
                if order in ("hold", "cut after the request"):
                    self.is_cut.set()
                if order:
                    return

    def attend(self, enclave):
        with enclave, suppress(OSError), socket.create_connection(self.address) as keeper:
            for end in (enclave, keeper):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.carry(enclave, keeper)

    def accept(self, listener, threads):
        while not self.has_ended.is_set():
            if select.select([listener], [], [], 0.05)[0]:
                threads.append(threading.Thread(target=self.attend, args=[listener.accept()[0]]))
                threads[-1].start()


@contextmanager
def tapping(url):
    tap, threads = Tap(url), []
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as stack:
        tap.url = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        acceptor = threading.Thread(target=tap.accept, args=[listener, threads])
        stack.callback(lambda: [thread.join() for thread in threads])
        stack.callback(acceptor.join)
        stack.callback(tap.has_ended.set)
        acceptor.start()
        yield tap
