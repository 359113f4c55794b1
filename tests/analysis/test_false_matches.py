"""What is wrong, or was not compared, never passes as a match."""

import numpy as np
import pytest
from support import (
    FAULT,
    assert_caught,
    assert_match,
    assert_refused,
    cltape,
    column,
    count,
    example,
    program,
    quick_or_full,
)
from support import record, replay, scalar, sql, wait_until_closed
from support.reports import edited

ELSEWHERE = {"bed": "rusticl"}
AGAINST = ["--against", "portable"]


@pytest.mark.parametrize("name, option", [("one_large_value", "-DFAULT"), ("small_values_pass", "-DSIGN=-1")])
def test_a_large_value_does_not_excuse_the_small_ones(name, option, recorded):
    assert_match(recorded(name), **ELSEWHERE)
    report = replay(recorded(name), f"--build-options={option}", **ELSEWHERE)
    assert report["verdict"] == "differ" and report["first_difference"]["count"] >= 2048


@pytest.mark.parametrize("arguments", [[], ["negative"]])
def test_integers_in_floats(arguments, recorded):
    trace, skew = recorded("index_in_float", *arguments), "--build-options=-DSKEW=7"
    assert_match(trace, **ELSEWHERE)
    assert replay(trace, skew, **ELSEWHERE)["verdict"] == "incomplete"
    assert replay(trace, skew, "--exact", **ELSEWHERE)["verdict"] == "differ"
    assert replay(trace, skew)["verdict"] == "differ"


def test_the_fourth_lane_is_no_padding_if_a_kernel_wrote_it(recorded):
    assert_match(recorded("fourth_lane"))
    report = replay(recorded("fourth_lane"), "--build-options=-DMASS=9")
    assert (report["verdict"], report["first_difference"]["offset"]) == ("differ", 12)


def mixed_floats(chance):
    """1024 values from up to four ranges of magnitude, and the same after another device's rounding."""
    centres = chance.uniform(-12, 12, chance.integers(1, 5))
    shares = chance.dirichlet(np.full(len(centres), 0.3))
    exponents = chance.choice(centres, 1024, p=shares) + chance.uniform(0, chance.uniform(0.5, 6), 1024)
    values = (chance.choice([-1, 1], 1024) * 10**exponents).astype(np.float32)
    steps = chance.integers(-2, 3, 1024) * (chance.random(1024) < chance.choice([0.002, 0.3, 1]))
    return values, (values.view(np.int32) + steps.astype(np.int32)).view(np.float32)


def plant(kind, values, chance):
    size = chance.choice([2, 8, 100, 1024])
    places = {
        0: chance.choice(1024, size, replace=False),
        1: np.argsort(abs(values))[:size],
        2: np.arange(size) + chance.integers(1025 - size),
    }[chance.integers(3)]
    wrong = values.copy()
    wrong[places] = {
        "zeroed": 0,
        "negated": -values[places],
        "shifted": np.roll(values, 1)[places],
        "swapped": values[places[::-1]],
    }[kind]
    return wrong


@pytest.mark.parametrize("kind", ["zeroed", "negated", "shifted", "swapped"])
@pytest.mark.parametrize("seed", range(count(quick=1, full=250)))
def test_a_gross_error_among_mixed_magnitudes(seed, kind, trace):
    chance = np.random.default_rng([seed, *kind.encode()])
    values, rounded = mixed_floats(chance)
    for tested, passes in (rounded, True), (plant(kind, rounded, chance), False):
        np.concatenate([values, tested]).tofile(trace.with_name("floats"))
        record([program("floats"), trace.with_name("floats")], trace, options=["force"])
        report = replay(trace, "--build-options=-DTESTED", bed="oclgrind")
        assert (report["verdict"] == "match") == passes, report


@pytest.mark.parametrize(
    "command",
    quick_or_full(
        [
            [program("fft"), "noise"],
            [program("fft"), "tone"],
            [example("matrix_multiply")],
            [example("nbody")],
        ],
        1,
    ),
)
def test_rounding_passes_between_devices(command, trace):
    record(command, trace)
    assert_match(trace, **ELSEWHERE)
    assert_caught(trace, **ELSEWHERE)


def test_a_launch_whose_output_is_never_read(recorded):
    report = replay(recorded("output_never_read"))
    assert (report["verdict"], report["unread_kernels"]) == ("incomplete", ["work"])
    beside_another = recorded("output_never_read", "launch")
    assert assert_match(beside_another)["unread_kernels"] == ["work"]
    assert "work" in cltape("replay", beside_another).stdout
    assert assert_match(recorded("basic"))["unread_kernels"] == []


def test_a_stand_in_is_named_and_not_compared_with_itself(trace):
    record([program("stand_in_against")], trace, **ELSEWHERE)
    assert_refused("replay", trace, *AGAINST, naming="llvmpipe")
    assert "llvmpipe" in replay(trace)["stand_in_for"]
    (verdict,) = [
        line for line in cltape("replay", trace, status=1).stdout.splitlines() if "verdict:" in line
    ]
    assert "llvmpipe" in verdict
    assert assert_match(trace, **ELSEWHERE)["stand_in_for"] is None


@pytest.mark.parametrize("way", ["record", "layer"])
def test_a_loader_that_is_closed_and_opened_again(way, trace):
    record([program("loader_reopened")], trace, way=way)
    wait_until_closed(trace)
    assert assert_match(trace)["compared"] == 2


def test_memory_that_a_kernel_reaches_indirectly(trace):
    record([program("usm_indirect")], trace, bed="intel")
    assert_match(trace, "--against", "intel", bed="intel")
    report = replay(trace, "--against", "intel", "--build-options=-DBUMP=2", bed="intel")
    assert report["first_difference"]["kernel"] == "bump"


def test_unwritten_memory_that_only_a_nan_brings_out(recorded):
    trace = recorded("nan_from_unwritten")
    report = replay(trace, *AGAINST)
    difference = report["first_difference"]
    assert (report["verdict"], difference["cause"]) == ("differ", "depends_on_unwritten")
    assert (difference["unwritten_memory"], difference["unwritten_launch"]) == (
        2,
        scalar(trace, "SELECT call_id FROM launches"),
    )


@pytest.fixture
def edited_sources(recorded, tmp_path):
    folder = tmp_path / "src"
    cltape("export", recorded("changed_source_kept"), "--format", "sources", "-o", folder)
    file = folder / "program1.cl"
    file.write_text(file.read_text().replace("FACTOR 2", "FACTOR 3"))
    return folder


@pytest.mark.parametrize("by_option", [False, True])
def test_a_new_trace_holds_what_made_its_results(by_option, edited_sources, recorded, trace):
    change = ["--build-options=-DFACTOR=3"] if by_option else ["--sources", edited_sources]
    assert replay(recorded("changed_source_kept"), *change, "-o", trace)["verdict"] == "differ"
    (kept,) = sql(trace, "SELECT source, options FROM programs")
    assert ("FACTOR=3" in kept["options"], "FACTOR 3" in kept["source"]) == (by_option, not by_option)
    assert_match(trace)


@pytest.mark.parametrize("name", ["Program1.cl", "program1.cl.txt", "scale.cl", "program2.cl"])
def test_an_edited_source_under_another_name(name, edited_sources, recorded):
    (edited_sources / "program1.cl").rename(edited_sources / name)
    assert_refused("replay", recorded("changed_source_kept"), "--sources", edited_sources, naming=name)


def test_an_option_to_drop_that_no_build_has(recorded):
    assert_refused("replay", recorded("basic"), "--drop-build-option=-DABSENT", naming="-DABSENT")


def test_other_driver_variables_make_another_driver(recorded):
    assert_match(recorded("skipped_items"))
    report = replay(recorded("skipped_items"), env={"POCL_EXTRA_BUILD_FLAGS": "-DSKIP"})
    assert report["verdict"] == "incomplete"


def test_a_trace_with_no_calls(recorded, trace):
    script = "DELETE FROM t_call; DELETE FROM t_data; DELETE FROM t_session WHERE key = 'payloads'"
    assert replay(edited(recorded("basic"), trace, script))["verdict"] == "incomplete"


@pytest.mark.parametrize(
    "kernel, cause", [("uninitialised", "depends_on_unwritten"), ("diverges", "undefined_behaviour")]
)
def test_what_oclgrind_reports(kernel, cause, recorded):
    trace, how = recorded("faults", kernel), {"bed": "oclgrind", "env": {"OCLGRIND_UNINITIALIZED": 1}}
    assert_match(trace, **how)
    report = replay(trace, FAULT, **how)
    found = report["first_difference"]
    assert (report["verdict"], found["cause"], found["kernel"]) == ("differ", cause, kernel)
    assert found["launch"] in column(trace, "SELECT call_id FROM launches")
