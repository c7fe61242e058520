"""The TUI's views of memory, violations, sessions and benchmarks, and a server that goes away."""

import os
import shutil
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from databases import ERROR, ONE_ROW, REFUSED, VIOLATION, fails, flip_bit, home, other_home, shell
from screen import ENDLESS, Screen, opened
from serving import Server, shm_url, wait_until
from support import fill, ok

SCAN = "SELECT sum(length(body)) AS total FROM t"


def choose_mode(screen, name):
    screen.press("F2", "m")
    screen.click(f"{name}   ")
    screen.press("Enter")


def cost_of_scan(screen, number):
    """Its hits and misses, as they are spelled."""
    screen.press("F1")
    screen.run(f"{SCAN} UNION ALL SELECT -{number}")
    return screen.match(rf"(?s)2 +-{number} .*hits (\S+) · misses (\S+)").groups()


@pytest.mark.parametrize("is_served", [False, True])
def test_a_mode_switch_changes_the_counters(is_served):
    ok("a.db", fill(20000))
    with ExitStack() as stack:
        target = stack.enter_context(Server("a.db")).url if is_served else "a.db"
        screen = stack.enter_context(opened(target))
        assert cost_of_scan(screen, 1)[1].endswith("k")
        hits, misses = cost_of_scan(screen, 2)
        assert hits.endswith("k") and misses == "0"
        screen.press("F2")
        screen.match(r"2,8\d\d pages, 2,8\d\d warm")
        screen.press("p")
        screen.match(r"pages, [01] warm")
        screen.press("w")
        screen.type("3 mib\r")
        screen.see("of 3 MiB")
        choose_mode(screen, "--I")
        screen.see("--I encrypted", "unused in this mode")
        hits, misses = cost_of_scan(screen, 3)
        assert not hits.endswith("k") and misses.endswith("k")


def test_leaving_encryption_asks_first():
    with opened() as screen:
        for answer, outcome in [("n", "CFI encrypted"), ("y", "C-i NOT encrypted")]:
            choose_mode(screen, "C-i")
            screen.see("The host could read them")
            screen.press(answer)
            screen.wait(lambda text, outcome=outcome: outcome in text and "The host could" not in text)


def test_a_scan_can_be_watched():
    ok("a.db", fill(20000))
    with opened("a.db", "--warm-size", "1MiB") as screen:
        screen.run("SELECT max(a.body || b.body) FROM t AS a CROSS JOIN t AS b")
        screen.press("F2")
        screen.match(r"(?s)Crypto .* [1-9][\d.]* [MG]iB/s.*Pages.*█{5}.*being read")
        screen.match(r"[1-9] pages? pinned")
        screen.press("C-c")
        screen.see("0 pages pinned", " 0 B/s")


def test_tampering_while_it_runs_raises_the_badge_until_it_is_seen():
    ok("a.db", fill(2000))
    flip_bit("a.db", Path("a.db").stat().st_size // 2)
    with opened("a.db") as screen:
        screen.run(SCAN)
        screen.see("Error: integrity violation", "REFUSED, 1 new")
        screen.press("3")
        screen.match(r"(?s)chain verifies.*modified +1  page \d+.*sqlshield verify")
        screen.lose("1 new")
        screen.quit(VIOLATION)
    with opened("a.db") as screen:
        fails(REFUSED, "--key-file", make_other_key(), "a.db", "SELECT 1")
        screen.see(" 1 new violation")


def make_other_key():
    ok("--key-file", "other.key", "other.db", ONE_ROW)
    return "other.key"


def test_a_refused_database_opens_on_its_log():
    ok("a.db", ONE_ROW)
    fails(REFUSED, "--key-file", make_other_key(), "a.db", "SELECT 1")
    shutil.copy("a.db", "old.db")
    ok("a.db", "INSERT INTO t VALUES (2)")
    shutil.copy("old.db", "a.db")
    with Screen("a.db") as screen:
        screen.see(
            "The database is refused", "rolled back", "failed authentication", "sqlshield adopt", "2 in all"
        )
        screen.press("/")
        screen.type("AUTH\r")
        screen.see('1 of 2 hold "AUTH"', "missing or wrong")
        screen.press("Enter")
        screen.see("Digest", "a.db")
        screen.press("q")
        flip_bit(home() / "logs/violations.log", 80)
        screen.see("chain broken")
        screen.press("1")
        screen.run("SELECT 1")
        screen.see("freshness violation")
        screen.quit(VIOLATION)


def test_an_owner_ends_a_session_that_blocks_their_own():
    ok("a.db", ONE_ROW)
    with Server("a.db", listen=shm_url()) as server, shell(server.url) as other, opened(server.url) as screen:
        other.ask("BEGIN; DELETE FROM t;")
        screen.run("PRAGMA busy_timeout = 600000; UPDATE t SET x = 77 RETURNING x + 1")
        screen.press("F4")
        screen.match(r"owner +shm +in transaction .* 0 ")
        screen.match(r"\(here\) +owner +shm +waiting")
        screen.match(r"\(here\) +owner +shm +running .* [1-9]\d* +\S+ ms")
        screen.press("j", "x")
        screen.see("this screen's own")
        screen.press("k", "x")
        screen.see("Its open transaction")
        screen.press("y")
        screen.see("has been ended", "2 in all")
        screen.press("F1")
        screen.see("78")
        assert "an owner has ended your session" in other.finish("COMMIT;")[1]


def test_a_reader_with_a_password_sees_and_does_only_what_is_theirs():
    ok("a.db", ONE_ROW)
    Path("password").write_text("hunter two\n")
    with Server("a.db") as server, shell(server.url):
        ok("user", "add", server.url, "bob", "--role", "reader", "--new-password-file", "password")
        login = ["--user", "bob", "--password", "--server-key", server.fingerprint]
        with Screen(server.url, *login, env=other_home()) as screen:
            screen.see("assword")
            screen.type("hunter two\r")
            screen.see("not attested", "read-only", "Remembered")
            screen.press("4")
            screen.see("2 of yours", "you are bob (reader)")
            screen.press("x")
            screen.see("Only an owner")
            screen.press("3")
            screen.see("only an owner may read")
            screen.press("2")
            screen.see("Only an owner sees a server's pages")
            screen.press("1")
            screen.run("SELECT * FROM sqlshield_pages")
            screen.see("only an owner may read a server's")
            screen.press("2", "p")
            screen.match("vme_purge acts on the whole server")
            ok("user", "remove", server.url, "bob")
            screen.see("REFUSED")
            screen.quit(REFUSED)


@pytest.mark.parametrize("by_name", [False, True])
def test_a_lost_server_shows_and_is_found_again(by_name):
    ok("a.db", ONE_ROW)
    url = shm_url()
    with Server("a.db", listen=url) as server, opened("a.db" if by_name else url) as screen:
        screen.run("BEGIN; DELETE FROM t")
        screen.see("in a transaction")
        server.kill()
        screen.see("SERVER LOST", "Trying again")
        with Server("a.db", listen=url):
            screen.see("Connected again")
            screen.lose("SERVER LOST")
            screen.run("INSERT INTO t VALUES (2); SELECT 'sum ' || sum(x) FROM t")
            screen.see("Error: not run")
            screen.press("C-r")
            screen.see("sum 3")
            screen.quit()


def test_a_transaction_that_is_lost_under_a_running_statement_is_not_finished_alone():
    ok("a.db", ONE_ROW)
    url = shm_url()
    with Server("a.db", listen=url) as server, opened(url) as screen:
        screen.run("BEGIN; DELETE FROM t")
        screen.see("in a transaction")
        screen.run(ENDLESS)
        screen.see("running")
        server.kill()
        with Server("a.db", listen=url):
            screen.see("Connected again")
            screen.run("INSERT INTO t VALUES (2)")
            screen.see("Error: not run")
            screen.quit()


def test_a_transaction_that_the_server_has_ended_shows():
    with Server("a.db", "--idle-transaction-time", "2s") as server, opened(server.url) as screen:
        screen.run("BEGIN")
        screen.see("Your transaction was rolled back")
        screen.lose("in a transaction")


def test_a_write_that_is_cancelled_before_it_starts_does_not_start():
    ok("a.db", ONE_ROW)
    with Server("a.db") as server, opened(server.url) as screen:
        screen.see("▸ t")
        server.process.send_signal(signal.SIGSTOP)
        try:
            screen.run("DELETE FROM t")
            screen.press("C-c")
            screen.see("cancelling")
        finally:
            server.process.send_signal(signal.SIGCONT)
        screen.see("Error: interrupted")
        assert ok(server.url, "SELECT x FROM t") == "1\n"


def test_a_silent_server_shows_and_does_not_hold_the_user():
    with Server("a.db") as server, opened(server.url) as screen:
        server.process.send_signal(signal.SIGSTOP)
        try:
            screen.see("NO ANSWER")
            screen.quit(ERROR)
        finally:
            server.process.send_signal(signal.SIGCONT)


def test_a_benchmark_runs_the_chosen_modes_beside_native():
    with opened() as screen:
        screen.press("5", "j", "Space")
        screen.click("C-I")
        screen.press("Enter")
        text = screen.see("shorter is better").split("╭ micro")[1]
        assert (text.count("1.00× ■") >= 2, text.count("C-I"), text.count("CFI"), "vanilla" in text) == (
            True,
            2,
            2,
            False,
        )


def test_a_benchmark_takes_the_chosen_transport():
    with opened() as screen:
        screen.press("5")
        screen.click("○ tatp")
        screen.click("○ shm")
        screen.press("Enter")
        bars = screen.see("shorter is better").split("╭ tatp")[1]
        assert "CFI" in bars and "vanilla" not in bars  # which has no server


def test_the_form_has_room_for_every_suite_and_a_result_shows_its_caveat():
    with opened(size=(80, 24)) as screen:
        screen.press("5")
        screen.see("○ server")
        screen.click("○ epc")
        screen.press("Enter")
        text = screen.see("shorter is better")
        assert "a buffer of 4 MiB" in text and "GiB/s" in text
        assert ("has no EPC" in text) == ("sgx back end" not in text)


def test_a_benchmark_shows_its_progress_and_cleans_up_when_stopped():
    def scratch():
        return [name for name in os.listdir() if name.startswith("sqlshield-bench")]

    with opened() as screen:
        screen.press("5")
        screen.click("○ server")
        screen.click("○ shm")
        screen.click("○ full")
        screen.press("Enter")
        screen.match(r"(?s)[1-9] of 31 ■.*over shm")
        screen.press("x")
        screen.see("Stopped.")
        assert not scratch()
        screen.press("Enter")
        wait_until(scratch)
    assert not scratch()
