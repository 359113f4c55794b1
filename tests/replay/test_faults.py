"""Planted faults are found, named for what they are, and tied to their launch."""

import random

import pytest
from support import FAULT, assert_caught, assert_match, cltape, column, count, program, record, replay, scalar

AGAINST = ["--against", "portable"]
FILLED = ["fill_new_memory"]


def launch_of(trace, kernel):
    return scalar(trace, "SELECT call_id FROM launches WHERE kernel = ?", kernel)


def assert_blames(report, trace, kernel, verdict, cause):
    difference = report.get("first_difference", {})
    found = (report["verdict"], difference.get("cause"), difference.get("kernel"), difference.get("launch"))
    assert found == (verdict, cause, kernel, launch_of(trace, kernel)), report


def test_a_changed_kernel_is_named_with_call_and_offset(recorded):
    trace = recorded("basic")
    read = scalar(trace, "SELECT id FROM calls WHERE function = 'clEnqueueReadBuffer'")
    memory = scalar(trace, "SELECT memory FROM copies WHERE call_id = ?", read)
    report = replay(trace, FAULT)
    assert_blames(report, trace, "advance", "differ", "value")
    difference = report["first_difference"]
    assert (difference["call"], difference["memory"], difference["offset"]) == (read, memory, 20)
    assert (report["compared"], report["differing"]) == (1, 1)

    text = cltape("replay", trace, FAULT, status=1).stdout
    assert all(str(word) in text for word in ("advance", read, 20))


@pytest.mark.parametrize("seed", range(count(quick=4, full=100)))
def test_one_element_in_fifty_launches(seed, trace):
    chance = random.Random(seed)
    launch, element = chance.randrange(50), chance.randrange(1024)
    options, flags = ([], AGAINST) if seed % 2 else (["snapshots"], [])
    record([program("chain"), launch, element], trace, options=options)
    assert_match(trace, *flags)
    difference = assert_caught(trace, *flags)
    launches = column(trace, "SELECT call_id FROM launches ORDER BY call_id")
    assert (difference["launch"], difference["offset"]) == (launches[launch], 4 * element)


def test_with_nothing_to_tell_the_last_writer_is_named(recorded):
    trace = recorded("chain", 7, 100)
    difference = assert_caught(trace)
    assert difference["launch"] == scalar(trace, "SELECT max(call_id) FROM launches")
    assert difference["offset"] == 400


@pytest.mark.parametrize("kernel, unwritten", [("leaves_tail", 24 * 4), ("leaves_padding", 1024 * 3)])
@pytest.mark.parametrize("options, flags", [(FILLED, []), ([], AGAINST)])
def test_bytes_that_the_reference_left_unwritten_are_counted(kernel, unwritten, options, flags, recorded):
    trace = recorded("faults", kernel, options=options)
    # A written byte may equal a fill by chance, and --against may count a snapshot as well as the read.
    assert assert_match(trace, *flags)["unwritten_bytes"] >= unwritten
    assert assert_caught(trace, *flags)["offset"] == 20


def test_unwritten_bytes_raise_no_alarm(recorded):
    assert_match(recorded("faults", "leaves_tail"))


@pytest.mark.parametrize("options, flags", [(FILLED, []), ([], AGAINST)])
def test_skipped_work_items_are_a_difference(options, flags, recorded):
    trace = recorded("faults", "skips_items", options=options)
    assert_match(trace, *flags)
    report = replay(trace, FAULT, *flags)
    assert_blames(report, trace, "skips_items", "differ", "not_written")
    assert report["first_difference"]["offset"] == 4000


def test_skipped_work_items_never_pass(recorded):
    result = cltape("replay", recorded("faults", "skips_items"), FAULT, status=3)
    assert "--against" in result.stdout and "fill" in result.stdout


def test_a_read_of_unwritten_memory(recorded):
    trace = recorded("faults", "reads_unwritten")
    assert_blames(replay(trace), trace, "reads_unwritten", "differ", "depends_on_unwritten")


def test_a_race(trace):
    two_threads = {"POCL_PTHREAD_MIN_THREADS": 2}
    record([program("faults"), "races"], trace, env=two_threads)
    report = replay(trace, "--repeat", 5, env=two_threads)
    assert report["varying_kernels"] == ["races"]
    assert_blames(report, trace, "races", "differ", "varies")


def test_a_steady_kernel_does_not_vary(recorded):
    assert assert_match(recorded("basic"), "--repeat", 3)["varying_kernels"] == []


def test_a_write_out_of_bounds_on_oclgrind(recorded):
    trace = recorded("faults", "overruns")
    assert_match(trace, bed="oclgrind")
    assert_blames(replay(trace, FAULT, bed="oclgrind"), trace, "overruns", "differ", "invalid_access")


@pytest.mark.parametrize(
    "kernel, verdict, cause", [("crashes", "crashed", "crash"), ("hangs", "hung", "hang")]
)
def test_replay_survives_the_kernel(kernel, verdict, cause, recorded):
    trace = recorded("faults", kernel)
    assert_match(trace)
    assert_blames(replay(trace, FAULT, "--timeout", 5), trace, kernel, verdict, cause)
