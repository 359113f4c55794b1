"""Record, replay and compare: what most tests ask of a program."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pytest

from .paths import program
from .process import MISSING_FEATURE, Command, Result, run
from .tool import record, replay

# Test kernels compute a wrong value when built with this.
FAULT = "--build-options=-DFAULT"


def first_able_bed(name: str) -> str:
    """The first bed that has the features that a test program needs."""
    for bed in ("pocl", "oclgrind", "rusticl", "pocl7", "intel"):
        result = run([program(name)], bed=bed, status=None)
        if result.status != MISSING_FEATURE:
            return bed
    pytest.skip(f"on every bed, {result.stderr.strip()}")


def over(shim: str, *command: object) -> Command:
    """A command that has a library of tests/programs/ways/ preloaded beneath cltape."""
    return ["sh", "-c", 'export LD_PRELOAD="$LD_PRELOAD $0.so"; exec "$@"', program(shim), *command]


def record_unchanged(
    command: Command,
    trace: Path,
    *,
    way: str = "record",
    options: Sequence[str] = (),
    stable: Callable[[str], object] = str,
    **how: Any,
) -> Result:
    """Runs a program unrecorded, then recorded: the exit status and `stable(output)` must be the same."""
    plain = run(command, **how)
    recorded = record(command, trace, way=way, options=options, **how)
    assert recorded.status == plain.status, str(recorded)
    assert stable(recorded.stdout) == stable(plain.stdout), str(recorded)
    return recorded


def assert_match(trace: Path, *args: object, **how: Any) -> dict[str, Any]:
    report = replay(trace, *args, **how)
    assert report["verdict"] == "match", report
    assert report["compared"] > 0 and report["differing"] == 0, report
    return report


def assert_caught(trace: Path, *args: object, **how: Any) -> dict[str, Any]:
    """Replays with the kernels' planted fault, which must show. Gives `first_difference`."""
    report = replay(trace, FAULT, *args, **how)
    assert report["verdict"] == "differ", report
    assert report["differing"] > 0, report
    difference: dict[str, Any] = report["first_difference"]
    return difference


def round_trip(command: Command, trace: Path, *, bed: str = "pocl", **how: Any) -> None:
    """The program is undisturbed by recording, its replay matches, and a changed kernel is caught."""
    record_unchanged(command, trace, bed=bed, **how)
    assert_match(trace, bed=bed)
    assert_caught(trace, bed=bed)


def quick_or_full(cases: Iterable[Any], quick: Sequence[Any] | int) -> list[Any]:
    """Parameters for every case. The default run skips all but the `quick` ones, or that many."""
    cases = list(cases)
    chosen = cases[:quick] if isinstance(quick, int) else quick
    assert all(case in cases for case in chosen)
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]), marks=() if case in chosen else pytest.mark.full
        )
        for case in cases
    ]
