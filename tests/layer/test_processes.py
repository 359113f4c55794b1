"""Each process that calls OpenCL gets a whole trace of its own."""

import re

import pytest
from support import assert_match, assert_sound, program, record, record_unchanged, scalar, wait_until_closed


def launches(trace):
    assert_sound(trace)
    assert_match(trace)
    return scalar(trace, "SELECT count(*) FROM launches")


def others(trace):
    """The traces beside the first, each named after its process."""
    paths = sorted(path for path in trace.parent.glob("*.cltape") if path != trace)
    for path in paths:
        wait_until_closed(path)
        assert path.name == f"t.{scalar(path, 'SELECT pid FROM session')}.cltape"
    return paths


@pytest.mark.parametrize("way", ["record", "layer"])
@pytest.mark.parametrize(
    "how, first, rest",
    [("fork_idle", 2, []), ("fork_first", 1, [2]), ("fork_exec", 2, [2]), ("exec", 2, [2])],
)
def test_fork_and_exec(how, first, rest, way, trace):
    record_unchanged([program("processes"), how], trace, way=way)
    wait_until_closed(trace)
    assert launches(trace) == first
    assert [launches(path) for path in others(trace)] == rest


def test_a_fork_while_another_thread_is_in_the_recorder(trace):
    record_unchanged([program("processes"), "fork_busy"], trace)
    assert len(others(trace)) == 1  # the child's
    assert_match(trace)


def test_a_forked_childs_calls_stay_out_of_its_parents_trace(trace):
    record_unchanged([program("processes"), "fork_ask"], trace)
    assert launches(trace) == 2
    assert scalar(trace, "SELECT count(*) FROM calls WHERE function = 'clGetContextInfo'") == 0


def test_processes_at_once(trace):
    record(["sh", "-c", '"$0" & "$0" & "$0" & wait', program("basic")], trace)
    assert not list(trace.parent.glob("*.cltape-*"))
    assert [launches(path) for path in [trace, *others(trace)]] == [1, 1, 1]


def test_names_expand(tmp_path):
    record([program("basic")], tmp_path / "%h-%r-%p.cltape", env={"OMPI_COMM_WORLD_RANK": 3})
    (trace,) = tmp_path.iterdir()
    assert trace.name == scalar(trace, "SELECT host || '-' || rank || '-' || pid || '.cltape' FROM session")
    assert re.search(r"-3-\d+\.cltape$", trace.name)


@pytest.mark.parametrize("way", ["record", "preload"])
def test_a_relative_name_survives_a_change_of_directory(way, trace):
    record([program("includes")], trace.name, way=way, cwd=trace.parent)
    assert launches(trace) == 1


def test_calls_from_exit_handlers(recorded):
    reads = "SELECT count(*) FROM calls WHERE function = 'clEnqueueReadBuffer' AND status = 'CL_SUCCESS'"
    assert scalar(recorded("exit_handlers"), reads) == 3
