"""`show` and the NumPy export give memory at any call, from the recording or from a replay."""

import random
import struct

import numpy as np
import pytest
from support import FULL, assert_refused, cltape, column, count, example, program, record, run
from support.sources import record_source

SOURCE = """typedef struct { float scale; int2 shift; uchar mask; } settings;
kernel void scale(global float *a, float by) { a[get_global_id(0)] *= by; }
kernel void apply(global float *a, settings s) { a[get_global_id(0)] += s.scale + s.shift.y; }
kernel void bodies(global settings *b) {
    b[get_global_id(0)] = (settings){1.0f / get_global_id(0), (int2)(1, 2), 3}; }
"""
START = 0.5 + np.arange(4096, dtype=np.float32) / 256
TWO = struct.pack("f", 2).hex()
SETTINGS = struct.pack("f4xiiB7x", 1, 0, 10, 0).hex()


@pytest.fixture
def sample(once):
    steps = [f"scale:4096:b0,{TWO}", f"scale:8:b0,{TWO}", f"apply:4096:b0,{SETTINGS}", "bodies:682:b1"]
    trace = once("shown", lambda path: record_source(path, SOURCE, *steps))
    return trace, column(trace, "SELECT call_id FROM launches")


def show(trace, call, *arguments):
    return cltape("show", trace, "--call", call, "--json", *arguments).json()["objects"]


def values(shown):
    return [each["value"] for each in shown["values"]]


def test_recorded_where_it_can_and_replayed_where_it_must(sample):
    trace, launches = sample
    (before,) = show(trace, launches[0], "--argument", "a", "--before")
    assert (before["origin"], before["type"], values(before)) == (
        "recorded",
        "float",
        pytest.approx(list(START)),
    )
    (after,) = show(trace, launches[0], "--memory", 1)
    assert after["origin"].startswith("replayed on ") and values(after) == pytest.approx(list(2 * START))
    assert (after["count"], after["min"], after["max"]) == (4096, 1, pytest.approx(2 * START[-1]))
    assert show(trace, launches[3], "--memory", 1)[0]["origin"] == "recorded"


@pytest.mark.parametrize("seed", range(0, 4 * count(1, 10), 4))
def test_it_agrees_with_a_read_inserted_there(trace, tmp_path, seed):
    record([program("random"), seed], trace)
    lines = run([program("random"), seed, "look"], cwd=tmp_path).stdout.splitlines()
    buffers = column(trace, "SELECT id FROM memory WHERE kind = 'buffer' ORDER BY id")
    calls = column(
        trace,
        (
            "SELECT id FROM calls WHERE function LIKE 'clEnqueue%' AND function NOT LIKE 'clEnqueueMa%' ORDER"
            " BY id"
        ),
    )
    looks = [int(line.split()[1]) for line in lines if line.startswith("look")]
    assert len(looks) == len(calls)
    for n in random.Random(seed).sample(range(len(calls)), len(calls) if FULL else 5):
        (shown,) = show(trace, calls[n], "--memory", buffers[looks[n]], "--type", "uint", "--range", "0..")
        assert values(shown) == np.fromfile(tmp_path / f"look{n}.bin", np.uint32).tolist(), calls[n]


def test_each_argument_in_brief(sample):
    trace, launches = sample
    memory, settings = show(trace, launches[2])
    assert (memory["argument_name"], values(settings)) == ("a", [{"scale": 1, "shift": [0, 10], "mask": 0}])
    assert (
        "argument 1 s: settings {scale=1, shift=(0, 10), mask=0}"
        in cltape("show", trace, "--call", launches[2]).stdout
    )


def test_by_field_with_infinities(sample):
    trace, launches = sample
    (shown,) = show(trace, launches[3], "--memory", 2, "--range", "0..1")
    assert values(shown) == [{"scale": scale, "shift": [1, 2], "mask": 3} for scale in ("inf", 1)]
    assert [(field["field"], field["infinite"]) for field in shown["fields"]][:2] == [
        (".scale", 1),
        (".shift.x", 0),
    ]


def test_another_type(sample):
    trace, launches = sample
    (shown,) = show(trace, launches[0], "--memory", 1, "--before", "--type", "uint2", "--range", 1)
    assert shown["values"] == [{"element": 1, "value": list(START.view(np.uint32)[2:4])}]


@pytest.mark.parametrize("element, changes", [(3, [0, 1, 2]), (8, [0, 2])])
def test_history(sample, element, changes):
    trace, launches = sample
    history = cltape("show", trace, "--memory", 1, "--history", element, "--json").json()["history"]
    assert [each["call"] for each in history[1:]] == [launches[n] for n in changes]
    assert history[0]["value"] == START[element]
    for each in history:
        assert values(show(trace, each["call"], "--memory", 1, "--range", element)[0]) == [each["value"]]


def test_pixels_have_coordinates(trace):
    record_source(trace, "kernel void k(read_only image2d_t from) {}", "k:1:i")
    (shown,) = show(
        trace, column(trace, "SELECT call_id FROM launches")[0], "--argument", "from", "--range", 33
    )
    assert shown["values"] == [{"element": 33, "x": 1, "y": 2, "value": list(START[33].tobytes())}]


@pytest.mark.parametrize(
    "changes, expected",
    [
        (["scale.by=3"], 0.5 * 9 + 11),
        (["scale.1=3@..{0}"], 0.5 * 6 + 11),
        (["scale.by=3@{1}.."], 0.5 * 6 + 11),
        (["apply.s.shift.y=-1", "apply.s.scale=0.25"], 2 - 0.75),
        (["apply.s.shift=(4, 5)"], 2 + 6),
    ],
)
def test_set_arg(sample, changes, expected):
    trace, launches = sample
    flags = [f"--set-arg={change.format(*launches)}" for change in changes]
    assert values(show(trace, launches[2], "--memory", 1, "--range", 0, *flags)[0]) == [expected]
    cltape("replay", trace, *flags, status=1)


def test_set_arg_in_a_new_trace(sample, tmp_path):
    trace, launches = sample
    cltape("replay", trace, "--set-arg", "scale.by=2")
    cltape("replay", trace, "--set-arg", "scale.by=3", "-o", tmp_path / "new", status=1)
    cltape("replay", tmp_path / "new")
    assert values(show(tmp_path / "new", launches[0], "--argument", "by")[0]) == [3]


@pytest.mark.parametrize(
    "change, words",
    [
        ("apply.s.mask=256", "the type uchar"),
        ("apply.s.shift.x=0.5", "the type int"),
        ("scale.by=1e39", "the type float"),
        ("scale.by=0,5", "decimal point"),
        ("scale.a=1", "passed by value"),
        ("apply.s.size=1", "no field 'size'"),
        ("scale.c=1", "no parameter 'c'"),
        ("scale.by=1@1..2", "in that range"),
    ],
)
def test_a_value_that_does_not_fit(sample, change, words):
    assert_refused("replay", sample[0], "--set-arg", change, naming=words)


def test_build_options_for_one_kernel(trace):
    record([example("heat")], trace)
    cltape("replay", trace, "--build-options", "heat=-DFAULT", status=1)
    cltape("replay", trace, "--build-options", "1=-DFAULT", status=1)
    assert_refused("replay", trace, "--build-options", "cold=-DFAULT", naming="no kernel or program 'cold'")


def test_the_export_replays_too(sample, tmp_path):
    trace, launches = sample
    cltape("export", trace, "--format", "npy", "--call", launches[0], "-o", tmp_path / "all")
    assert (np.load(tmp_path / "all" / "0_a.out.npy") == 2 * START).all()
    cltape(
        "export",
        trace,
        "--format",
        "npy",
        "--call",
        launches[1],
        "--memory",
        1,
        "--before",
        "--type",
        "int4",
        "-o",
        tmp_path / "one",
    )
    assert (np.load(tmp_path / "one" / "0_a.in.npy") == (2 * START).view(np.int32).reshape(-1, 4)).all()


def test_refusals(sample):
    trace, launches = sample
    assert_refused("show", trace, "--call", launches[0], "--memory", 2, naming="no memory object 2")
    assert_refused("show", trace, "--memory", 1, "--history", 4096, naming="below 4096")
    assert_refused(
        "show", trace, "--call", launches[0], "--memory", 1, "--range", "5000..", naming="there are 4096"
    )
