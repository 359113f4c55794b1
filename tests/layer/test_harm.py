"""Nothing that the layer adds, reads or lacks changes what the program does."""

import os
import signal
import subprocess

import pytest
from support import (
    assert_caught,
    assert_match,
    cltape,
    column,
    count,
    program,
    quick_or_full,
    record,
    record_unchanged,
)
from support import over, recording, replay, run, scalar, started, wait_until
from support.traces import holders


@pytest.mark.parametrize("name", ["basic", "build_callback"])
def test_a_driver_that_refuses_what_the_layer_adds(name, trace):
    record_unchanged(over("odd_driver", program(name)), trace)
    assert scalar(trace, "SELECT count(duration_ns) FROM launches") == 0
    assert_match(trace)
    assert_caught(trace)


def test_a_kernel_without_parameters(trace):
    record_unchanged(over("odd_driver", program("kernel_without_parameters")), trace)
    assert_match(trace, env={"LD_PRELOAD": program("odd_driver.so")})


@pytest.mark.parametrize("options", [[], ["snapshots"], ["minimize_copies", "fill_new_memory"]])
def test_callbacks_before_a_command_is_complete(options, trace):
    record_unchanged([program("early_callback")], trace, options=options)
    assert_match(trace)


def test_a_gpu_that_calls_a_command_running_too_soon(trace):
    record_unchanged(over("odd_driver", program("random"), 3), trace)
    assert_match(trace)


def test_the_layers_own_callbacks_do_not_outlive_their_events(trace):
    result = record(
        over("callback_guard", program("reads_to_one_place")), trace, options=["no_device_timing"]
    )
    assert [line for line in result.stderr.splitlines() if "a callback" in line] == [
        "a callback returned"
    ] * 3


@pytest.mark.parametrize("kind", ["device", "host", "shared"])
def test_usm_as_a_host_pointer(kind, trace):
    record_unchanged([program("usm_as_host_pointer"), kind], trace, bed="intel")
    assert_match(trace, bed="intel")


def test_a_vendors_structure_as_a_host_pointer(trace):
    record_unchanged(over("odd_driver", program("vendor_host_pointer")), trace, options=["minimize_copies"])
    assert "vendor" in scalar(trace, "SELECT reason FROM gaps")
    assert set(column(trace, "SELECT verdict FROM copies")) == {"needed"}
    assert replay(trace)["verdict"] == "incomplete"


@pytest.mark.parametrize(
    "name", quick_or_full(["basic", "callbacks", "maps", "includes", "svm_fine_list"], ["callbacks", "maps"])
)
def test_running_out_of_memory_ends_only_the_recording(name, trace):
    plain = run([program(name)]).stdout
    verdicts = []
    for allowed in range(0, 10**4, count(quick=23, full=1)):
        trace.unlink(missing_ok=True)
        result = record(over("starver", program(name)), trace, env={"STARVE_AFTER": allowed})
        assert result.stdout == plain
        if "memory" not in result.stderr:
            break
        if trace.exists():
            verdicts.append(replay(trace)["verdict"])
    assert set(verdicts) == {"incomplete"}
    assert_match(trace)


def test_ctrl_c_with_a_stuck_writer(trace):
    command = ["env", "--default-signal", *recording([program("chatter"), 10**9], trace)]
    with started(command, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: holders(trace), "the writer to start")
        (writer,) = holders(trace)
        os.kill(writer, signal.SIGSTOP)
        try:
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(30) in (128 + signal.SIGINT, -signal.SIGINT)
        finally:
            os.kill(writer, signal.SIGCONT)
    wait_until(lambda: not holders(trace), "the writer to finish")
    assert cltape("check", trace).stdout.startswith("ok")
