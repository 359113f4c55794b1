"""keep_last, and `cltape save`."""

import os
import random
import signal
import time

import pytest
from support import BUILD, FULL, assert_caught, assert_match, assert_refused, cltape, column, count
from support import (
    first_able_bed,
    program,
    quick_or_full,
    record,
    record_unchanged,
    recording,
    replay,
    run,
    scalar,
)
from support import started, wait_until, wait_until_closed
from support.real import FOREIGN_FAULT, REAL

SIZE = 4 << 20
KEEP = ["keep_last=4M"]
UPLOAD_KIB = 64
CHECKPOINT = 2 * (UPLOAD_KIB + 4) << 10


def long_run(kind, rounds=200, kib=UPLOAD_KIB):
    return [program("long_run"), kind, rounds, kib]


def on_disk(trace):
    total = 0
    for suffix in ("", "-wal", "-shm"):
        try:
            total += os.stat(f"{trace}{suffix}").st_size
        except FileNotFoundError:
            pass
    return total


def checkpoint_of(trace):
    return scalar(trace, "SELECT checkpoint FROM session")


def assert_replays_its_end(trace, **how):
    cltape("check", trace)
    assert assert_match(trace, **how)["checkpoint"] == checkpoint_of(trace) > 0


def flooded(at):
    return {"FLOOD_AT": str(at), "LD_PRELOAD": f"{program('flooder')}.so"}


@pytest.fixture
def window(once):
    return once("window.cltape", lambda path: record(long_run("plain"), path, options=KEEP))


@pytest.mark.parametrize(
    "kind", quick_or_full(["plain", "pipelined", "threads", "pinned", "calming"], ["pipelined", "threads"])
)
def test_the_end_replays(kind, trace):
    record_unchanged(long_run(kind), trace, options=KEEP)
    assert on_disk(trace) <= SIZE + CHECKPOINT
    assert_replays_its_end(trace)
    assert_caught(trace)


def test_with_no_device_timing(trace):
    record(long_run("pipelined"), trace, options=[*KEEP, "no_device_timing"])
    assert_replays_its_end(trace)


def test_released_objects_are_forgotten(trace):
    record(long_run("churn", 40, 256), trace, options=KEEP)
    launches = scalar(trace, "SELECT count(*) FROM launches")
    assert launches < 12
    assert scalar(trace, "SELECT count(*) FROM programs") <= launches + 1
    assert scalar(trace, "SELECT count(*) FROM memory") <= launches + 2
    assert_replays_its_end(trace)


def test_many_calls_keep_to_the_size(trace):
    record([BUILD / "bench" / "load", "launches", 60000], trace, options=KEEP)
    assert on_disk(trace) <= SIZE + CHECKPOINT
    assert_replays_its_end(trace)


def test_a_short_run_is_whole(trace):
    record(long_run("plain", 30), trace, options=KEEP)
    assert scalar(trace, "SELECT count(*) FROM launches") == 30
    assert assert_match(trace)["checkpoint"] is None


@pytest.mark.parametrize("seed", range(count(quick=2, full=50)))
def test_a_kill_leaves_the_end(seed, trace):
    size, kib = (256 << 20, 16384) if FULL else (SIZE, UPLOAD_KIB)
    command = recording(long_run("plain", 0, kib), trace, "preload", [f"keep_last={size}"])
    with started(command) as process:
        wait_until(lambda: on_disk(trace) > size / 2, "the window to fill")
        end = time.monotonic() + random.Random(seed).uniform(1, 2) * (3 if FULL else 0.5)
        while time.monotonic() < end:
            assert on_disk(trace) <= size + (kib + 4 << 10)
        process.send_signal(signal.SIGKILL)
    wait_until_closed(trace)
    assert_replays_its_end(trace)
    trace.unlink()


@pytest.mark.parametrize(
    "command, reason",
    [
        (long_run("restless"), "no quiet moment"),
        (long_run("variable"), "program-scope variables"),
    ],
    ids=["restless", "variable"],
)
def test_an_end_that_cannot_replay_says_why(command, reason, trace):
    assert reason in record_unchanged(command, trace, options=KEEP).stderr
    assert on_disk(trace) <= SIZE + CHECKPOINT
    cltape("check", trace)
    assert column(trace, "SELECT function FROM calls ORDER BY id DESC LIMIT 1") == ["clReleaseContext"]
    report = replay(trace)
    assert report["verdict"] == "incomplete" and reason in str(report), report


def test_a_transfer_larger_than_the_size(trace):
    record(long_run("restless", 3, 16384), trace, options=KEEP)
    assert on_disk(trace) <= SIZE
    cltape("check", trace)
    assert replay(trace)["verdict"] == "incomplete"


def test_reports_name_the_checkpoint(window):
    call = checkpoint_of(window)
    assert f"at a checkpoint, call {call}" in cltape("replay", window).stdout
    assert cltape("summary", window, "--json").json()["checkpoint"] == call
    report = cltape("lint", window, "--json").json()
    assert report["findings"] == []
    assert any("checkpoint" in text for text in report["unchecked"])


def test_a_fault_is_found_and_extracted(window, tmp_path):
    launch = assert_caught(window)["launch"]
    assert launch == scalar(window, "SELECT min(call_id) FROM launches")
    cltape("extract", window, "--call", launch, "-o", tmp_path / "x.cltape")
    assert_match(tmp_path / "x.cltape")
    assert_caught(tmp_path / "x.cltape")


def test_the_end_exports_as_c(window, tmp_path):
    cltape("export", window, "--format", "c", "-o", tmp_path / "c")
    run(["sh", "-c", "sh build.sh && ./reproduce"], cwd=tmp_path / "c")


CUT = """arguments binary clone_kernel compile_link host_access image2d_of_buffer image_kernel
    image_of_buffer includes lifetimes maps out_of_order polling sub_buffers sub_devices svm_buffer svm_coarse
    svm_fine svm_fine_list svm_list use_host_ptr usm usm_list""".split()


@pytest.mark.parametrize(
    "name",
    quick_or_full(CUT, ["image_kernel", "sub_buffers", "svm_list"]),
)
def test_each_kind_of_object_survives(name, trace):
    bed = first_able_bed(name)
    record([program(name)], trace, options=KEEP, env=flooded(1), bed=bed)
    assert_replays_its_end(trace, bed=bed)


@pytest.mark.parametrize("seed", range(count(quick=2, full=200)))
def test_random_programs(seed, trace):
    record([program("random"), seed], trace, options=KEEP, env=flooded(1 + seed % 4))
    assert_replays_its_end(trace)


@pytest.mark.full
@pytest.mark.parametrize("name", ["ffmpeg", "opencv"])
def test_real_programs(name, trace):
    how = REAL[name].how(trace.parent)
    command = {
        "ffmpeg": [word.replace("duration=0.2", "duration=40") for word in REAL[name].command],
        "opencv": [*REAL[name].command, 400],
    }[name]
    record(command, trace, options=["keep_last=4M"], **how)
    assert_replays_its_end(trace)
    assert replay(trace, FOREIGN_FAULT)["verdict"] == "differ"


@pytest.mark.parametrize("way", ["record", "preload"])
def test_save_copies_the_window(way, trace, tmp_path):
    with started(recording(long_run("plain", 0), trace, way, KEEP)) as process:
        wait_until(lambda: on_disk(trace) > SIZE / 2 and checkpoint_of(trace), "the start to move")
        cltape("save", process.pid, "-o", tmp_path / "saved é.cltape")
        assert process.poll() is None
    wait_until_closed(trace)
    assert_replays_its_end(tmp_path / "saved é.cltape")
    assert_caught(tmp_path / "saved é.cltape")


def test_refusals(trace):
    assert_refused("record", "--keep-last=1M", "true", naming="4M or more")
    assert_refused("save", "first", "-o", trace, naming="not a process id")
    with started(["sleep", "60"]) as process:
        assert_refused("save", process.pid, "-o", trace, naming="is not being recorded")
    assert not trace.exists()
