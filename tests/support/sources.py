"""Recording kernels that a test writes, with tests/programs/special/launches.c."""

from pathlib import Path
from typing import Any

from .paths import program
from .tool import record
from .traces import sql


def record_source(trace: Path, source: str, *steps: str, build: str = "", **how: Any) -> Path:
    """Runs in the trace's folder, and leaves each buffer there as bufferN.bin."""
    trace.with_suffix(".cl").write_text(source)
    record([program("launches"), trace.with_suffix(".cl"), build, *steps], trace, cwd=trace.parent, **how)
    return trace


def access_of(trace: Path) -> dict[str, list[str]]:
    """For each kernel, how its first launch uses each of its memory arguments."""
    found: dict[str, list[str]] = {}
    for row in sql(
        trace,
        "SELECT kernel, access FROM launches JOIN launch_args USING (call_id) WHERE memory"
        " AND call_id IN (SELECT min(call_id) FROM launches GROUP BY kernel) ORDER BY call_id, idx",
    ):
        found.setdefault(row["kernel"], []).append(row["access"])
    return found
