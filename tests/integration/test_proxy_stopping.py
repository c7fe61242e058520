"""How the proxy's statements, sessions and process end, and how it starts."""

# ruff: noqa: F811
import os
import signal
import struct
import time
from pathlib import Path

import pytest
from databases import ERROR, HEADER_BYTES, REFUSED, USAGE, VIOLATION, flip_bit
from proxy_messages import CANCEL_REQUEST, IDLE, KEPT, OPEN, error, fatal, insert, pg, proxy  # noqa: F401
from proxying import SYNC, Proxy, bind, execute, message, parse, proxied
from serving import wait_until
from sites import ENDLESS, Site
from support import fill

# Stopping


def start_endless(session, watcher):
    session.send(message("Q", ENDLESS))
    running = (
        "SELECT count(*) FROM sqlshield_sessions WHERE NOT is_own AND state = 'running' AND milliseconds > 50"
    )
    wait_until(lambda: watcher.value(running) == "1")
    return running


def cancel(proxy, key):
    with proxy.stranger() as stranger:
        assert stranger.ask(struct.pack("!II", 16, CANCEL_REQUEST), key) == []


def test_only_its_key_cancels_a_statement(pg, proxy):
    with proxy.session() as watcher:
        running = start_endless(pg, watcher)
        cancel(proxy, pg.key[:4] + watcher.key[4:])
        assert watcher.value(running) == "1"
    cancel(proxy, pg.key)
    assert pg.replies() == [error("57014"), IDLE]
    cancel(proxy, pg.key)
    assert pg.value("SELECT 1") == "1"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_every_session(pg, proxy, how):
    with Proxy(proxy.site) as brief, brief.session() as writer, brief.session() as busy:
        writer.query(f"BEGIN; {insert(1)}")
        start_endless(busy, pg)
        assert brief.stop(how) == 0
        assert writer.replies() == busy.replies() == [fatal("57P01")]
    assert pg.value(f"{insert(2)}; {KEPT}") == "2"


def test_a_lost_server_is_fatal(tmp_path):
    with proxied(tmp_path, "") as proxy, proxy.session() as session, proxy.stranger() as late:
        proxy.site.server.kill()
        assert session.query("SELECT 1") == [fatal("08006")]
        assert late.log_in(proxy.parts.password)[-1] == fatal("08001")


def test_a_server_that_is_lost_in_a_commit_leaves_the_outcome_unknown(tmp_path):
    with proxied(tmp_path, "CREATE TABLE t(id, v)") as proxy, proxy.session() as session:
        session.query(f"BEGIN; COMMIT; BEGIN; {insert(1)}")
        proxy.site.server.process.send_signal(signal.SIGSTOP)
        os.waitpid(proxy.site.server.process.pid, os.WUNTRACED)
        assert session.ask(parse("COMMIT"), bind(), SYNC)[-1] == OPEN
        session.send(execute(), SYNC)
        time.sleep(0.5)
        proxy.site.server.kill()
        assert session.replies() == [fatal("08007")]


def test_a_violation_is_fatal(tmp_path):
    site = Site(tmp_path)
    site.ok(site.database, fill(300))
    with site, Proxy(site) as proxy, proxy.session() as session:
        for offset in range(HEADER_BYTES, site.database.stat().st_size, 4096):
            flip_bit(site.database, offset)
        assert session.query("SELECT max(body) FROM t") == [fatal("XX001")]
        assert (proxy.stop(), site.server.stop()) == (VIOLATION, VIOLATION)


# The command


@pytest.mark.parametrize(
    ("flags", "status", "complaint"),
    [
        (["--listen", "0.0.0.0:0"], USAGE, "not a loopback address"),
        (["--listen", "[::]:0"], USAGE, "not a loopback address"),
        (["--listen", "127.0.0.1"], USAGE, "takes HOST:PORT"),
        (["--listen", "/tmp:0"], USAGE, "part of its name"),
        (["--listen", f"/{'x' * 100}:1"], USAGE, "shorter folder"),
        (["--listen", "/dev/null/folder:1"], ERROR, "cannot listen on /dev/null/folder/.s.PGSQL.1"),
        (["--max-connections", "0"], USAGE, "give 1 to 960"),
        (["--user", "nobody"], REFUSED, "Error: "),
    ],
)
def test_a_proxy_that_cannot_start_prints_no_url(proxy, flags, status, complaint):
    done = proxy.site.run("proxy", proxy.site.server.url, *flags)
    assert (done.returncode, done.stdout) == (status, b"")
    assert complaint in done.stderr.decode()


def test_a_file_is_no_server(proxy):
    assert proxy.site.run("proxy", proxy.site.database).returncode == USAGE


def test_a_members_password_is_read_once_and_their_grants_hold(pg, proxy):
    site = proxy.site
    Path("password").write_text("open sesame\n")
    site.ok("user", "add", site.server.url, "m@x", "--role", "member", "--new-password-file", "password")
    pg.query('CREATE TABLE hidden(x); GRANT SELECT ON t TO "m@x"')
    pg.query('CREATE VIEW seen AS SELECT x FROM hidden; GRANT SELECT ON seen TO "m@x"')
    with Proxy(site, "--user", "m@x", "--password-file", "password") as members:
        os.remove("password")
        assert members.parts.username == "m%40x" and members.parts.password != proxy.parts.password
        with members.session() as session:
            assert session.value("SELECT current_user") == "m@x"
            assert session.query(insert(1)) == [error("42501"), IDLE]
            columns = "SELECT group_concat(table_name || '.' || column_name) FROM information_schema.columns"
            assert session.value(columns) == "t.id,t.v,seen.x"
            assert session.value("SELECT group_concat(relname) FROM pg_class") == "t,seen,t_pkey"
