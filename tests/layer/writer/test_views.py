"""What stock SQLite reads from a recording."""

import json

import pytest
from support import column, run, scalar, sql


def test_time_per_kernel_and_bytes_per_direction(recorded):
    def ask(query):
        return json.loads(run(["sqlite3", "-readonly", "-json", recorded("basic"), query]).stdout)

    (kernel,) = ask("SELECT kernel, sum(duration_ns) AS time FROM launches GROUP BY kernel")
    assert kernel["kernel"] == "advance" and kernel["time"] > 0
    moved = ask("SELECT direction, sum(bytes) AS bytes FROM copies GROUP BY direction")
    assert {row["direction"]: row["bytes"] for row in moved} == {"to_device": 4096, "from_device": 4096}


def test_session(recorded):
    (session,) = sql(recorded("basic"), "SELECT * FROM session")
    assert "basic" in session["command"] and session["pid"] > 0 and session["host"]
    assert (session["ended"], session["exit_status"]) == ("exit", 0)
    assert session["cltape_version"] and session["format_version"]


def test_calls(recorded):
    calls = sql(recorded("basic"), "SELECT * FROM calls ORDER BY id")
    assert [call["id"] for call in calls] == list(range(1, len(calls) + 1))
    assert {call["status"] for call in calls} == {"CL_SUCCESS"}
    times = [call[edge] for call in calls for edge in ("start_ns", "end_ns")]
    assert times == sorted(times)
    (creation,) = [call for call in calls if call["function"] == "clCreateKernel"]
    assert "advance" in json.loads(creation["args"]).values()


def test_threads_are_told_apart(recorded):
    assert scalar(recorded("handle_reuse"), "SELECT count(DISTINCT thread) FROM calls") == 5


def test_a_reused_handle_is_a_new_object(recorded):
    small = "SELECT count(DISTINCT id), count(DISTINCT released_by) FROM memory WHERE bytes = 64"
    assert list(sql(recorded("handle_reuse"), small)[0].values()) == [400, 400]


def test_errors_are_spelled_out(recorded):
    statuses = column(recorded("invalid_arguments"), "SELECT DISTINCT status FROM calls")
    assert {"CL_INVALID_VALUE", "CL_INVALID_KERNEL_NAME", "CL_INVALID_ARG_INDEX"} <= set(statuses)


@pytest.mark.parametrize("name", ["basic", "fill_copy", "out_of_order"])
def test_device_times_are_on_the_hosts_clock_though_nobody_asked(name, recorded):
    trace = recorded(name)
    slack, last = 1_000_000, scalar(trace, "SELECT max(end_ns) FROM calls")
    commands = sql(
        trace, "SELECT e.*, c.start_ns AS called_ns FROM enqueues e JOIN calls c ON c.id = call_id"
    )
    assert len(commands) == scalar(trace, "SELECT count(*) FROM calls WHERE function LIKE 'clEnqueue%'")
    for command in commands:
        assert command["called_ns"] - slack <= command["start_ns"] <= command["end_ns"] <= last + slack
        assert command["duration_ns"] == command["end_ns"] - command["start_ns"]


def test_launch_arguments(recorded):
    trace = recorded("arguments")
    (launch,) = sql(trace, "SELECT * FROM launches")
    assert (json.loads(launch["global_size"]), json.loads(launch["local_size"])) == ([1024], [16])
    arguments = sql(trace, "SELECT name, memory FROM launch_args ORDER BY idx")
    assert [argument["name"] for argument in arguments][:5] == [
        "in",
        "not_const",
        "absent",
        "scratch",
        "lookalike",
    ]
    buffers = column(trace, "SELECT id FROM memory ORDER BY created_by")
    assert [argument["memory"] for argument in arguments] == buffers + [None] * 6


def test_sub_buffers_name_their_parent(recorded):
    parent, *halves = sql(recorded("sub_buffers"), "SELECT * FROM memory ORDER BY created_by")
    assert [(half["parent_id"], half["bytes"]) for half in halves] == [(parent["id"], 2048)] * 2


def test_each_build_keeps_its_options_and_log(recorded):
    failed, mended = sorted(
        sql(recorded("build_error"), "SELECT * FROM programs"), key=lambda row: row["options"] or ""
    )
    assert "planted_build_error" in failed["log"] and "kernel void advance" in failed["source"]
    assert mended["options"] == "-DMENDED"


def test_the_tree_of_sub_devices(recorded):
    trace = recorded("sub_devices")
    root, pair, single, *_ = sql(trace, "SELECT * FROM devices ORDER BY id")
    assert (root["parent_id"], pair["parent_id"]) == (None, root["id"])
    assert single["parent_id"] in (pair["id"], root["id"])
    assert (pair["compute_units"], single["compute_units"]) == (2, 1)
    assert "counts" in pair["partition"].lower() and "equally" in single["partition"].lower()
    assert (
        scalar(
            trace, "SELECT value FROM device_info WHERE device = ? AND name = 'CL_DEVICE_NAME'", root["id"]
        )
        == root["name"]
    )
    partitions = column(trace, "SELECT status FROM calls WHERE function = 'clCreateSubDevices' ORDER BY id")
    assert partitions[-1] == "CL_INVALID_VALUE"
