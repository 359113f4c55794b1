"""Record, replay and compare: what most tests ask of a program."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .process import Command, Result, run
from .tool import record, replay

# Test kernels compute a wrong value when built with this.
FAULT = "--build-options=-DFAULT"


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
