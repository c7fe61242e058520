"""As much of Redis as `bench ycsb` uses, with TLS on loopback, and answers that a test may spoil."""

import contextlib
import socketserver
import ssl
import subprocess
import threading


def bulk(value):
    return b"$-1\r\n" if value is None else b"$%d\r\n%s\r\n" % (len(value), value)


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            contextlib.suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as tls,
            tls.makefile("rb") as requests,
        ):
            while line := requests.readline():
                words = [requests.read(int(requests.readline()[1:]) + 2)[:-2] for _ in range(int(line[1:]))]
                tls.sendall(self.server.answer(*words))


class FakeRedis(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Connection)
        key, certificate = folder / "redis.key", folder / "redis.crt"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost".split()
        subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        self.environment = {
            "REDIS_PORT": str(self.server_address[1]),
            "REDIS_CERTIFICATE": str(certificate),
            "REDIS_PASSWORD": "right",
        }
        self.histories = {}
        self.deleted = {}
        self.get = lambda key: self.histories[key][-1]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, name, word=None, value=None):
        if name == b"GET":
            return bulk(self.get(word))
        if name == b"INFO":
            return bulk(b"# Server\r\nredis_version:1.2.3\r\n")
        if name == b"DBSIZE":
            return b":%d\r\n" % len(self.histories)
        if name == b"AUTH" and word != b"right":
            return b"-WRONGPASS\r\n"
        if name == b"SET":
            self.histories.setdefault(word, []).append(value)
        if name == b"DEL":
            self.deleted[word] = self.histories.pop(word)
        return b"+OK\r\n"
