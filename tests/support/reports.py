"""What the tests of the terminal reports share."""

import contextlib
import os
import pty
import re
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .paths import BUILD, CLTAPE
from .process import started
from .tool import record

PROGRAMS = BUILD / "tests" / "viewer" / "programs"
BYTES = 4096  # in each array of a test program
CHUNK = 65536


def phases_trace(once: Callable[[str, Callable[[Path], object]], Path]) -> Path:
    """The shared trace of tests/viewer/programs/phases.c. Do not change the file."""
    return once("phases.cltape", lambda path: record([PROGRAMS / "phases"], path))


def edited(source: Path, copy: Path, script: str) -> Path:
    """A copy of a trace, changed by SQL."""
    shutil.copy(source, copy)
    with contextlib.closing(sqlite3.connect(copy)) as database:
        database.executescript(script)
    return copy


def on_terminal(*args: object, **how: Any) -> str:
    """What cltape prints when its standard output is a terminal."""
    ours, theirs = pty.openpty()
    shown = b""
    # Closing a terminal can lose its last lines, so it stays open and a mark tells the end.
    command = ["sh", "-c", '"$@"; echo "<status $?>"', "sh", CLTAPE, *args]
    with started(command, stdout=theirs, **how) as process, open(ours, "rb", 0) as terminal:
        while not re.search(rb"<status \d+>\r\n$", shown):
            shown += terminal.read(4096)
        process.wait()
    os.close(theirs)
    text, _, status = shown.decode().replace("\r\n", "\n").rpartition("<status ")
    assert status == "0>\n"
    return text
