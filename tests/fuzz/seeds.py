"""Writes the fuzzers' first inputs, from traces and from the kernels of this tree.

Usage: seeds.py FOLDER TRACE...
"""

import contextlib
import sqlite3
import struct
import sys
from pathlib import Path

ENTRY, EXIT, TIMING, CHUNK, DATA, NOTE = range(6)  # enum record_type
NOTE_KERNEL, NOTE_PARAMETER = 9, 10
LONGEST = 0xFFFF
ROOT = Path(__file__).resolve().parents[2]

OPTIONS = [
    b"trace_calls,Trace-Enqueues trace_copies\ttrace_skipped_copies,trace,info,show_code,profile",
    b"minimize_copies,snapshots,force_source,fill_new_memory,no_data,no_device_timing,force",
    b"max_size=1.5GiB,max_size=200,max_size=2kb",
    b'-DA=1 -I "a b/c" -D NAME="x y" -cl-fast-relaxed-math',
]
INCLUDES = [
    b'\xef\xbb\xbf#include "a.h"\r\n# /* \xe9 */ include <b/c.h> // #include "d.h"\r\n',
    b"#define DIR a/b\n#define S(x) #x\n#define P S(DIR/c.h)\n#include \\\n P\nchar c = '\"';\n",
]


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def encode(value):
    if value is None:
        return b"\0"
    return b"\2" + varint(value) if isinstance(value, int) else varint(len(value) << 3 | 4) + value


def piece(kind, body):
    return struct.pack("<BH", kind, len(body)) + body if len(body) <= LONGEST else b""


def words(row):
    return struct.pack(f"<{len(row)}q", *(number or 0 for number in row))


def records(database):
    for note, table in ((NOTE_KERNEL, "t_kernel"), (NOTE_PARAMETER, "t_parameter")):
        for row in database.execute(f"SELECT {note}, * FROM {table}"):
            yield piece(NOTE, b"".join(map(encode, row)))
    calls = (
        "SELECT c.id, function, thread, inputs, outputs, status FROM t_call c, t_argset a ON a.id = argset"
    )
    for call, function, thread, inputs, outputs, status in database.execute(f"{calls} ORDER BY 1 LIMIT 200"):
        yield piece(ENTRY, struct.pack("<HHIQq", function, 0, thread, 0, 0) + (inputs or b"")[:1000])
        for *head, hashes in database.execute("SELECT * FROM t_data WHERE call = ?", [call]):
            yield piece(DATA, words(head) + (hashes or b""))
        if status is not None:
            yield piece(EXIT, words([call, 0, status]) + (outputs or b""))
    yield piece(TIMING, words([1, 0, 1, 2, 3, 4, 5])) + piece(CHUNK, bytes(20))


def payloads(database):
    for size, stored in database.execute("SELECT size, bytes FROM t_chunk WHERE length(bytes) < 5000"):
        for copies in (1, 2) if size == 1 << 16 else (1,):
            rows = 4 if size % 4 == 0 else 1
            width = size * copies // rows
            head = struct.pack("<7I12s", size * copies, 8, width, rows, 1, width + 8, 0, b"float4*")
            yield head + piece(0, stored) * copies


def write_seeds(folder, traces):
    kernels = [path.read_bytes() for path in sorted(ROOT.glob("kernels/*.cl"))]
    seeds = {"options": OPTIONS, "includes": INCLUDES + kernels, "records": [], "payloads": []}
    for trace in traces:
        with contextlib.closing(sqlite3.connect(f"{trace.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = bytes
            seeds["records"].append(b"".join(records(database)))
            seeds["payloads"] += payloads(database)
    for fuzzer, inputs in seeds.items():
        (folder / fuzzer).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(inputs):
            (folder / fuzzer / f"seed{number}").write_bytes(seed)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]), map(Path, sys.argv[2:]))
