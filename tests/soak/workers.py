"""What the clients do. Each function is one step, which a thread repeats until the round is over."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import workload
from arena import Interrupted
from model import printed

KEYS = [f"key {number}" for number in range(16)]


def turns(arena, chance):
    """Some sessions are short, and some last the round."""
    for _ in range(chance.choice([1, 10, 100, 10000])):
        yield
        if arena.is_over.wait(chance.choice([0, 0, 0.01, 0.05])):
            return


def write(arena, chance):
    model = arena.model
    with arena.shell(arena.target(chance)) as shell:
        for _ in turns(arena, chance):
            number = next(model.numbers)
            statements = workload.transaction(chance, number)
            shell.ask("BEGIN IMMEDIATE", *statements)
            if chance.random() < 0.1 or len(model.owed) > workload.JOURNAL // 2:
                shell.ask("ROLLBACK")
                arena.counts["rollbacks"] += 1
                continue
            model.offer(number, statements)
            shell.ask("COMMIT")
            model.acknowledge(number)
            arena.counts["commits"] += 1
            if not arena.server and chance.random() < 0.05:
                retune(arena, chance, shell)


def look(arena, reading, ask, queries):
    arena.model.submit(reading, ask(reading.journal_query), {sql: ask(sql) for sql in queries})


def read(arena, chance):
    with arena.shell(arena.target(chance)) as shell:
        for _ in turns(arena, chance):
            with arena.model.reading() as reading:
                shell.ask("BEGIN")
                look(arena, reading, shell.ask, [workload.query(chance) for _ in range(2)])
                shell.ask("COMMIT")
            arena.counts["snapshots"] += 1
            arena.is_over.wait(0.1)


def read_everything(arena, reading, target):
    with arena.shell(target) as shell:
        shell.ask("BEGIN")
        look(arena, reading, shell.ask, [*workload.EVERYTHING, "PRAGMA integrity_check"])


@contextmanager
def scratch(arena):
    """It is left behind if a check fails."""
    folder = Path(tempfile.mkdtemp(dir=arena.folder))
    try:
        yield folder
    except Interrupted:
        shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)


def load(arena, chance):
    number = next(arena.model.numbers)
    rows, statements = workload.batch(chance, number)
    columns = ("batch", "line", "word")
    texts = {
        "rows.csv": printed([columns, *rows]).replace("|", ","),
        "rows.json": json.dumps([dict(zip(columns, row, strict=True)) for row in rows]),
    }
    with scratch(arena) as folder:
        file = folder / chance.choice(list(texts))
        file.write_text(texts[file.name])
        arena.model.offer(number, statements)
        arena.run("import", arena.target(chance), file, "--table", "inbox", "--append")
        arena.model.acknowledge(number)
    arena.counts["imports"] += 1


def back_up(arena, chance):
    with scratch(arena) as folder, arena.model.reading() as reading:
        arena.run("backup", arena.target(chance), folder / "backup")
        arena.run("verify", folder / "backup")
        arena.run("restore", folder / "backup", folder / "restored")
        read_everything(arena, reading, folder / "restored")
    arena.counts["backups restored and compared"] += 1


def export(arena, chance):
    with scratch(arena) as folder, arena.model.reading() as reading:
        arena.run("export", arena.target(chance), folder / "plain", "--plain")
        with closing(sqlite3.connect(folder / "plain")) as plain:
            look(arena, reading, lambda sql: printed(plain.execute(sql)), workload.EVERYTHING)
    arena.counts["exports compared"] += 1


def verify(arena, chance):
    arena.run("verify", arena.target(chance))
    arena.counts["verifications"] += 1


def retune(arena, chance, shell):
    mode, size = chance.choice(arena.modes), chance.choice([128 << 10, 1 << 20, 16 << 20])
    shell.ask(f"PRAGMA vme_mode = '{mode}'", f"PRAGMA vme_warm_size = {size}", "PRAGMA vme_purge")
    assert shell.ask("PRAGMA vme_mode", "PRAGMA vme_warm_size") == f"{mode}\n{size}\n"
    arena.counts["changes of mode and warm size"] += 1


def change_mode(arena, chance):
    with arena.shell(arena.target(chance)) as shell:
        retune(arena, chance, shell)


def vacuum(arena, chance):
    arena.run(arena.target(chance), "VACUUM")
    arena.counts["vacuums"] += 1


def rotate(arena, chance):
    arena.run("key", "rotate", arena.target(chance))
    arena.counts["key rotations"] += 1


def administer(arena, chance):
    chance.choice([change_mode, change_mode, vacuum, rotate])(arena, chance)
    arena.is_over.wait(chance.random())


def copy(arena, chance):
    chance.choice([load, load, load, back_up, export, verify])(arena, chance)
    arena.is_over.wait(chance.random())


def use_values(arena, chance):
    """It is the store's only user, so only its own interrupted calls leave doubt."""
    if arena.is_over.wait(0.1) or not arena.server:
        return
    url, key = chance.choice(arena.server.urls), chance.choice(KEYS)
    possible = arena.values.setdefault(key, {None})
    if None not in possible and chance.random() < 0.5:
        found = arena.run("kv", "get", url, key)
    elif chance.random() < 0.3:
        listed = arena.run(url, f"SELECT hex(value) FROM sqlshield_kv WHERE key = '{key}'")
        found = bytes.fromhex(listed.decode()) if listed else None
    elif None not in possible and chance.random() < 0.3:
        possible.add(found := None)
        arena.run("kv", "del", url, key)
    else:
        possible.add(found := chance.randbytes(chance.choice([0, 56, 57, 3000, 200000])))
        arena.run("kv", "put", url, key, stdin=found)
    assert found in possible, f"a wrong value for {key}"
    arena.values[key] = {found}
    arena.counts["key-value calls"] += 1


def kill(arena, chance):
    if not arena.is_over.wait(2 * chance.random()) and (clients := list(arena.clients)):
        chance.choice(clients).kill()


WORKERS = [write, write, read, read, copy, administer, use_values, kill]
