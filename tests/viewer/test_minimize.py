"""minimize_copies leaves out what provably changes nothing, and the program cannot tell."""

import pytest
from support import (
    ROOT,
    assert_caught,
    assert_match,
    cltape,
    column,
    count,
    example,
    program,
    quick_or_full,
    record,
    record_unchanged,
    scalar,
)
from support.real import REAL
from support.reports import BYTES, CHUNK, PROGRAMS

# For each scene of programs/minimize.c, which checks its own results: the bytes left out of each upload.
ELIDED = {
    "resend": [BYTES, BYTES],
    "middle_changed": [3 * CHUNK],
    "ends_changed": [2 * CHUNK],
    "event": [BYTES],
    "blocks": [BYTES],
    "waits": [BYTES],
    "errors": [],
    "const_cast_away": [],
    "const_then_copied": [],
    "alias_written": [],
    "filled": [],
    "mapped": [],
    "host_pointer": [],
    "overtaken": [],
    "held_back": [],
}


@pytest.mark.parametrize("more", [[], ["no_data", "no_device_timing"]], ids=["full", "bare"])
@pytest.mark.parametrize("scene", ELIDED)
def test_scene(trace, scene, more):
    record_unchanged([PROGRAMS / "minimize", scene], trace, options=["minimize_copies", *more])
    assert column(trace, "SELECT bytes FROM skipped_copies WHERE kind = 'elided'") == ELIDED[scene]


def test_reported_and_replayed(trace):
    record([PROGRAMS / "minimize", "resend"], trace, options=["minimize_copies"])
    elided = column(trace, "SELECT call_id FROM skipped_copies WHERE kind = 'elided'")
    assert elided == column(trace, "SELECT call_id FROM copies WHERE verdict = 'redundant'")
    report = cltape("copies", trace, "--json").json()
    assert report["elided_bytes"] == report["skipped"][0]["bytes"] == 2 * BYTES
    assert_match(trace)
    assert_caught(trace)


def test_nothing_is_left_out_unasked(trace):
    record([PROGRAMS / "minimize", "resend"], trace)
    assert scalar(trace, "SELECT count(*) FROM skipped_copies WHERE kind = 'elided'") == 0


@pytest.mark.parametrize(
    "name", quick_or_full(sorted(source.stem for source in (ROOT / "kernels").glob("*.cl")), 4)
)
def test_example(trace, name):
    def checksums(output):
        return [line for line in output.splitlines() if "checksum" in line]

    assert checksums(
        record_unchanged([example(name)], trace, options=["minimize_copies"], stable=checksums).stdout
    )


@pytest.mark.parametrize("seed", range(count(quick=8, full=1000)))
def test_random_program(trace, seed):
    assert record_unchanged([program("random"), seed], trace, options=["minimize_copies", "no_data"]).stdout


@pytest.mark.parametrize("name", quick_or_full(REAL, ["ffmpeg"]))
def test_real_program(trace, name):
    real = REAL[name]
    options = ["minimize_copies", "no_data"]
    assert record_unchanged(
        real.command, trace, options=options, stable=real.stable, **real.how(trace.parent)
    ).stdout
