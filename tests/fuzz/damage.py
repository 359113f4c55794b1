"""Seeded ways to damage a trace in place. Each takes the file and a random.Random, and says what it did."""

import contextlib
import sqlite3

from support import column

ODD_VALUES = [
    *"NULL 0 1 -1 2 65536 2147483648 4294967296 1099511627776 4611686018427387904 1e308 -0.5".split(),
    *"9223372036854775807 -9223372036854775808 '' '[1,' '../../escape' '%n%s' x'' x'ff00ff'".split(),
    "printf('%.70000c', '[')",
    "char(27) || '[2J' || char(10)",
    "{0} + 1",
    "{0} - 1",
    "{0} * 4096",
    "-{0}",
    "substr({0}, 2)",
    "CAST({0} || {0} AS BLOB)",
]


def flipped(data, random):
    data = bytearray(data)
    if data:
        data[random.randrange(len(data))] ^= random.choice(
            [1 << random.randrange(8), random.randrange(1, 256)]
        )
    return bytes(data)


def edit(trace, statement, random):
    with contextlib.closing(sqlite3.connect(trace, isolation_level=None)) as database:
        database.create_function("chance", 0, random.random)
        database.create_function("flipped", 1, lambda data: flipped(data or b"", random))
        with contextlib.suppress(sqlite3.IntegrityError):  # an integer key takes nothing else
            database.executescript(f"PRAGMA synchronous = OFF; {statement}")
    return statement


def truncate(trace, random):
    data = trace.read_bytes()
    size = random.choice([random.randrange(len(data)), random.randrange(len(data) >> 13) << 13])
    trace.write_bytes(data[:size])
    return f"cut to {size} bytes"


def flip_bytes(trace, random):
    """Most of a small trace is empty space, so only bytes that are not zero are chosen."""
    data = bytearray(trace.read_bytes())
    places = [at for at in random.sample(range(len(data)), 2000) if data[at]][: random.choice([1, 4, 30])]
    for at in places:
        data[at : at + 1] = flipped(data[at : at + 1], random)
    trace.write_bytes(data)
    return f"flipped at {places}"


def edit_rows(trace, random):
    tables = column(trace, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    tables = [table for table in tables if column(trace, f"SELECT 1 FROM {table} LIMIT 1")]
    done = []
    for table in random.choices(
        tables + ["t_call", "t_argset", "t_data", "t_timing"], k=random.choice([1, 2, 6])
    ):
        name = '"' + random.choice(column(trace, "SELECT name FROM pragma_table_info(?)", table)) + '"'
        change = f"UPDATE OR REPLACE {table} SET {name} = {random.choice(ODD_VALUES).format(name)}"
        statement = f"DELETE FROM {table}" if random.random() < 0.1 else change
        done.append(edit(trace, f"{statement} WHERE chance() < {random.choice([0.05, 0.4, 1])}", random))
    return "; ".join(done)


def edit_arguments(trace, random):
    name, share = random.choice(["inputs", "inputs", "outputs"]), random.choice([0.03, 0.1, 0.3])
    return edit(trace, f"UPDATE t_argset SET {name} = flipped({name}) WHERE chance() < {share}", random)


def damage_payload(trace, random):
    """Damages one payload that a replay needs, as an input or as a reference."""
    payload = random.choice(column(trace, "SELECT rowid FROM t_data WHERE size AND role IN (0, 2)"))
    row = f"WHERE rowid = {payload}"
    chunk = f"WHERE hash = (SELECT substr(hashes, 1, 16) FROM t_data {row})"
    statements = [
        f"UPDATE t_chunk SET bytes = flipped(bytes) {chunk}",
        f"UPDATE t_chunk SET bytes = substr(bytes, 2) {chunk}",
        "UPDATE t_chunk SET (bytes, checksum) ="
        f" (SELECT bytes, checksum FROM t_chunk other WHERE other.id <> t_chunk.id) {chunk}",
        f"DELETE FROM t_chunk {chunk}",
        f"UPDATE t_data SET hashes = flipped(hashes) {row}",
        f"UPDATE t_data SET size = size - 1 {row}",
        f"DELETE FROM t_data {row}",
    ]
    return edit(trace, random.choice(statements), random)


DAMAGES = [truncate, flip_bytes, flip_bytes, edit_rows, edit_rows, edit_rows, edit_rows, edit_arguments]
