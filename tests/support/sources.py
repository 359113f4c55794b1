"""Recording kernels that a test writes, with tests/programs/special/launches.c."""

import re
from pathlib import Path
from typing import Any

from .paths import program
from .reports import edited
from .tool import cltape, record
from .traces import sql

# Makes a reader parse the sources again.
FORGET = "DELETE FROM t_parsed; DELETE FROM t_session WHERE key = 'analysis_version';"
BUILT_IN = re.compile(r"(u?(char|short|int|long)|half|float|double)\d*\*?|image\w+|sampler_t")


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


def assert_parsed(trace: Path) -> None:
    """Every launched kernel was parsed, and has the names and the built-in types that the driver gave."""
    assert sql(trace, "SELECT name, problem FROM kernels WHERE problem NOTNULL") == []
    for row in sql(trace, "SELECT DISTINCT name, type, resolved_type FROM launch_args"):
        given = row["type"].replace("unsigned ", "u").replace(" ", "")
        assert row["resolved_type"], row
        assert not BUILT_IN.fullmatch(given) or given == row["resolved_type"], row


def read_only_without_const(trace: Path) -> tuple[int, int]:
    """How many `const` pointers stay unwritten once that word means nothing, and how many there are."""
    query = (
        "SELECT DISTINCT l.program, kernel, idx, access IN ('read', 'none') AS is_read"
        " FROM launches l JOIN launch_args USING (call_id) WHERE memory AND (kernel_id, idx) IN"
        " (SELECT kernel, idx FROM t_parameter WHERE qualifiers & 1 AND address = 4507)"
    )
    change = "UPDATE t_build SET options = ifnull(options, '') || ' -Dconst= -D__const='; "
    bare = edited(trace, trace.with_name("bare.cltape"), change + FORGET)
    rows = cltape("query", bare, query, "--json").json()
    return sum(row["is_read"] for row in rows), len(rows)
