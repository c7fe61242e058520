"""A real etcd cluster on loopback, which takes only clients with a certificate.

with EtcdCluster(folder) as cluster:
    ok("keeper", ..., *cluster.flags())
    leader = cluster.leader()
    leader.kill()
    leader.start()
"""

import contextlib
import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
from pathlib import Path

from serving import wait_until


class Authority:
    """Its certificate is the file `ca`."""

    def __init__(self, folder, name="authority"):
        self.folder = Path(folder)
        self.ca, self.key = self.make(name)

    def make(self, name, *options):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2"
        files = ["-out", certificate, "-keyout", key]
        subprocess.run(
            [*command.split(), "-subj", f"/CN={name}", *files, *options], check=True, capture_output=True
        )
        return certificate, key

    def issue(self, name, *extensions):
        """The files of a certificate and its key."""
        options = [word for text in ("basicConstraints=CA:FALSE", *extensions) for word in ("-addext", text)]
        return self.make(name, "-CA", self.ca, "-CAkey", self.key, *options)


def reserve_port():
    """While it stays bound, only a listener that names its port can have that, even between restarts."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Member:
    def __init__(self, cluster, name):
        self.cluster, self.name, self.process = cluster, name, None
        self.holders = [reserve_port(), reserve_port()]
        self.port, peer_port = (holder.getsockname()[1] for holder in self.holders)
        self.url, self.peer_url = f"https://127.0.0.1:{self.port}", f"https://127.0.0.1:{peer_port}"

    def launch(self):
        cluster = self.cluster
        tls = {
            "cert-file": cluster.server_cert,
            "key-file": cluster.server_key,
            "trusted-ca-file": cluster.ca,
        }
        tls["client-cert-auth"] = "true"
        options = {
            "name": self.name,
            "data-dir": cluster.folder / self.name,
            "listen-client-urls": self.url,
            "advertise-client-urls": self.url,
            "listen-peer-urls": self.peer_url,
            "initial-advertise-peer-urls": self.peer_url,
            "initial-cluster": ",".join(f"{member.name}={member.peer_url}" for member in cluster.members),
            **tls,
            **{f"peer-{name}": value for name, value in tls.items()},
        }
        with open(cluster.folder / f"{self.name}.log", "ab") as log:
            self.process = subprocess.Popen(
                ["etcd", *(f"--{name}={value}" for name, value in options.items()), *cluster.options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={"PATH": os.environ["PATH"]},  # etcd takes settings and proxies from the environment
            )

    def start(self):
        """Starts it again with its data, and waits until it serves, which takes a quorum."""
        self.launch()
        wait_until(self.is_serving)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    @contextlib.contextmanager
    def frozen(self):
        """It neither answers nor closes its connections, as when its machine loses power."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def post(self, path, body, timeout=30):
        """The status code and body of the gateway's reply."""
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=timeout, context=self.cluster.tls
        )
        with contextlib.closing(connection):
            connection.request("POST", path, body)
            reply = connection.getresponse()
            return reply.status, reply.read()

    def call(self, method, **request):
        status, body = self.post(f"/v3/{method}", json.dumps(request))
        assert status == 200, body
        return json.loads(body)

    def is_serving(self):
        assert self.process.poll() is None, (self.cluster.folder / f"{self.name}.log").read_text()
        try:
            return self.post("/v3/kv/range", '{"key": "AA=="}', timeout=2)[0] == 200
        except (OSError, http.client.HTTPException):
            return False

    def is_leader(self):
        status = self.call("maintenance/status")
        return status.get("leader") == status["header"]["member_id"]


class EtcdCluster:
    """Serves within its context. `ca`, `cert` and `key` are a client's files; `options` go to etcd."""

    def __init__(self, folder, *options, size=3, authority=None):
        self.folder, self.options = Path(folder).resolve(), options
        self.folder.mkdir(parents=True, exist_ok=True)
        self.authority = authority or Authority(self.folder)
        self.ca = self.authority.ca
        self.members = [Member(self, f"member{number}") for number in range(size)]
        self.urls = [member.url for member in self.members]
        self.server_cert, self.server_key = self.authority.issue(
            f"etcd-{self.folder.name}",
            "subjectAltName=IP:127.0.0.1",
            "extendedKeyUsage=serverAuth,clientAuth",
        )
        self.cert, self.key = self.authority.issue(
            f"client-{self.folder.name}", "extendedKeyUsage=clientAuth"
        )
        self.tls = ssl.create_default_context(cafile=self.ca)
        self.tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.tls.load_cert_chain(self.cert, self.key)

    def flags(self):
        """What `sqlshield keeper` needs to use it."""
        files = [f"--etcd-ca={self.ca}", f"--etcd-cert={self.cert}", f"--etcd-key={self.key}"]
        return [*(f"--etcd={url}" for url in self.urls), *files]

    def leader(self):
        return wait_until(lambda: next((m for m in self.members if m.process and m.is_leader()), None))

    def start(self):
        """Starts every member that is not running, and waits until all serve."""
        for member in self.members:
            if not member.process:
                member.launch()
        for member in self.members:
            wait_until(member.is_serving)

    def kill(self):
        for member in self.members:
            member.kill()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        for member in self.members:
            for holder in member.holders:
                holder.close()
