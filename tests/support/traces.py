"""Reading a trace with stock SQLite, as a user's script would."""

import contextlib
import glob
import os
import sqlite3
from pathlib import Path
from typing import Any

from .process import wait_until


def sql(trace: Path, query: str, *parameters: object) -> list[dict[str, Any]]:
    with contextlib.closing(sqlite3.connect(f"{trace.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query, parameters)]


def column(trace: Path, query: str, *parameters: object) -> list[Any]:
    """The first column of every row."""
    return [next(iter(row.values())) for row in sql(trace, query, *parameters)]


def scalar(trace: Path, query: str, *parameters: object) -> Any:
    """The first column of the only row."""
    (value,) = column(trace, query, *parameters)
    return value


def assert_sound(trace: Path) -> None:
    assert column(trace, "PRAGMA integrity_check") == ["ok"]


def holders(trace: Path) -> set[int]:
    """The other processes that have the trace open."""
    found = set()
    for descriptor in glob.glob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(descriptor) == str(trace):
                found.add(int(descriptor.split("/")[2]))
    return found - {os.getpid()}


def wait_until_closed(trace: Path) -> None:
    """Waits for the writer of a program that died with no `cltape record` to wait for it."""

    def alone() -> bool:
        return list(trace.parent.glob(f"{glob.escape(trace.name)}*")) == [trace]

    wait_until(lambda: alone() and trace.stat().st_size and not holders(trace), "the writer to finish")
