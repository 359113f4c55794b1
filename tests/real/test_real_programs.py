"""Programs that others wrote are undisturbed by recording, and replay."""

import pytest
from support import assert_match, quick_or_full, record, record_unchanged, replay, run, scalar
from support.real import FOREIGN_FAULT, PASSWORD_HASH, REAL
from support.sources import assert_parsed, read_only_without_const

SLOW = {"timeout": 600}


def record_cold(name, trace):
    """Records with the program's own cache empty, so that its sources pass by; then runs it unrecorded."""
    real = REAL[name]
    how = real.how(trace.parent)
    recorded = record(real.command, trace, **how)
    assert real.stable(recorded.stdout) == real.stable(run(real.command, **how).stdout)
    return recorded


@pytest.mark.parametrize(
    "name", quick_or_full(["ffmpeg", "pyopencl", "opencv", "clblast"], ["ffmpeg", "opencv"])
)
def test_replays_and_a_changed_kernel_does_not(name, trace):
    record_cold(name, trace)
    assert scalar(trace, "SELECT count(*) FROM launches") > 0
    assert_match(trace, **SLOW)
    assert replay(trace, FOREIGN_FAULT, **SLOW)["verdict"] == "differ"
    assert_parsed(trace)
    still_read_only, with_const = read_only_without_const(trace)
    assert still_read_only >= 0.9 * with_const


@pytest.mark.full
def test_openmm_whose_types_are_all_typedefs(trace):
    record_cold("openmm", trace)
    assert_parsed(trace)
    assert_match(trace, **SLOW)
    assert replay(trace, FOREIGN_FAULT, **SLOW)["verdict"] == "differ"


@pytest.mark.parametrize("name", quick_or_full(["pyopencl", "opencv"], ["opencv"]))
def test_with_a_warm_cache_of_binaries(name, trace):
    real = REAL[name]
    record_unchanged(real.command, trace, **real.how(trace.parent))
    assert scalar(trace, "SELECT count(*) FROM calls WHERE function = 'clCreateProgramWithBinary'") > 0
    assert_match(trace, **SLOW)


@pytest.mark.full
def test_clpeak_launches_read_nothing_back(trace):
    record_cold("clpeak_latency", trace)
    assert scalar(trace, "SELECT count(*) FROM launches") >= 20000
    report = replay(trace, **SLOW)
    assert (report["verdict"], report["compared"]) == ("incomplete", 0)


@pytest.mark.full
def test_clpeak_transfers(trace):
    record_cold("clpeak_transfer", trace)
    assert_match(trace, **SLOW)


@pytest.mark.full
def test_hashcat(trace):
    assert f"{PASSWORD_HASH}:tape" in record_cold("hashcat", trace).stdout
    assert_parsed(trace)
    assert_match(trace, **SLOW)
