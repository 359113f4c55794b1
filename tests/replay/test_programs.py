"""The programs of tests/programs/match and gaps, and the functions that they cover between them."""

import contextlib
import re
from pathlib import Path

import pytest
from support import (
    ROOT,
    column,
    first_able_bed,
    program,
    programs_in,
    quick_or_full,
    record_unchanged,
    replay,
)
from support import round_trip, run, scalar

MATCHING = programs_in("match")


@pytest.fixture
def proven(once):
    """proven(name) gives the program's trace, once it has made the round trip."""
    return lambda name: once(
        f"proven-{name}.cltape", lambda trace: round_trip([program(name)], trace, bed=first_able_bed(name))
    )


@pytest.mark.parametrize("name", MATCHING)
def test_round_trip(name, proven):
    trace = proven(name)
    assert column(trace, "SELECT reason FROM gaps") == []
    assert column(trace, "SELECT function FROM calls WHERE status IS NULL") == []
    assert scalar(trace, "SELECT ended FROM session") == "exit"


def test_no_read_in_flight_is_missed(proven):
    buffers_with_results = "SELECT count(DISTINCT memory) FROM t_data WHERE role = 2"
    trace = proven("reads_in_flight")
    assert scalar(trace, buffers_with_results) == scalar(trace, "SELECT count(*) FROM memory") == 120


@pytest.mark.parametrize(
    "name, bed",
    quick_or_full(
        [("platforms", "all"), ("platforms", "two"), ("maps", "basic"), ("nothing_added", "rusticl")], 2
    ),
)
def test_round_trip_on_another_bed(name, bed, trace):
    round_trip([program(name)], trace, bed=bed)


@pytest.mark.parametrize("bed", ["pocl7", "intel"])
@pytest.mark.parametrize("name", quick_or_full(MATCHING, ["callbacks", "failed_event"]))
def test_round_trip_on_optional_beds(name, bed, trace):
    if run([program(name)], bed=bed, status=None).status != 0:
        pytest.skip("does not pass unrecorded")
    round_trip([program(name)], trace, bed=bed)


@pytest.mark.parametrize("name", programs_in("gaps"))
def test_what_cannot_be_reproduced_is_named(name, trace):
    bed = first_able_bed(name)
    record_unchanged([program(name)], trace, bed=bed)
    reasons = column(trace, "SELECT reason FROM gaps JOIN calls ON calls.id = call_id")
    assert reasons and all(reasons)
    report = replay(trace, bed=bed)
    assert report["verdict"] == "incomplete" and report["reasons"], report


def test_refused_interop_passes_through(trace):
    record_unchanged([program("gl_refused")], trace, bed="oclgrind")
    assert column(trace, "SELECT status FROM calls WHERE function = 'clCreateFromGLBuffer'") == [
        "CL_INVALID_CONTEXT"
    ]
    assert replay(trace, bed="oclgrind")["verdict"] == "match"


def test_every_function_is_replayed_or_listed(proven):
    header = Path("/usr/include/CL/cl_icd.h").read_text()
    table = header[header.index("struct _cl_icd_dispatch") :]
    functions = set(re.findall(r"\s(cl[A-Z]\w+);", table))
    assert {"clGetPlatformIDs", "clSetContextDestructorCallback"} <= functions

    rows = [line for line in (ROOT / "docs" / "coverage.md").read_text().splitlines() if line.startswith("|")]
    accounted = set(re.findall(r"`(cl[A-Z]\w+)`", "\n".join(rows)))
    for name in MATCHING:
        # A program that fails has a test of its own to say so; here it just covers nothing.
        with contextlib.suppress(AssertionError, pytest.fail.Exception, pytest.skip.Exception):
            accounted.update(column(proven(name), "SELECT DISTINCT function FROM calls"))
    assert sorted(functions - accounted) == []
