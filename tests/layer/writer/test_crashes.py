"""A crash, a hang, a kill or a full disk loses nothing that could be kept, and harms nothing."""

import contextlib
import os
import random
import resource
import signal
import sqlite3
import subprocess
import time

import pytest
from support import (
    assert_match,
    assert_sound,
    cltape,
    column,
    count,
    program,
    record,
    recording,
    replay,
    scalar,
    sql,
    started,
    wait_until,
    wait_until_closed,
    warnings,
)
from support.process import TIMEOUT
from support.traces import holders

CHATTER = {"w": "clEnqueueWriteBuffer", "l": "clEnqueueNDRangeKernel", "r": "clEnqueueReadBuffer"}


def last_call(trace):
    """The function and status of the newest call; None while the file is not readable yet."""
    with contextlib.suppress(sqlite3.Error, IndexError):
        return tuple(sql(trace, "SELECT function, status FROM calls ORDER BY id DESC LIMIT 1")[0].values())


def returned(trace, function):
    return scalar(trace, "SELECT count(*) FROM calls WHERE function = ? AND status IS NOT NULL", function)


def writer_of(trace):
    (writer,) = holders(trace)
    return writer


def read_line(process):
    """The next line of output. A process that never prints one is killed."""
    with subprocess.Popen(
        ["head", "-n", "1"], stdin=process.stdout, stdout=subprocess.PIPE, text=True
    ) as head:
        try:
            return head.communicate(timeout=TIMEOUT)[0]
        finally:
            head.kill()


@contextlib.contextmanager
def hanging(trace, way):
    with started(recording([program("die"), "hang"], trace, way)) as process:
        wait_until(lambda: last_call(trace) == ("clFinish", None), "the call that hangs")
        yield process


@contextlib.contextmanager
def halfway(trace, rounds):
    """chatter, recorded with no launcher, waiting between its two halves for its input to end."""
    with started(recording([program("chatter"), rounds], trace, "preload"), stdin=subprocess.PIPE) as process:
        assert len(read_line(process)) == 6 * rounds + 1
        wait_until(lambda: last_call(trace) and returned(trace, CHATTER["r"]) == 2 * rounds, "the first half")
        yield process


def assert_unharmed(process, rounds):
    stdout, stderr = process.communicate("", timeout=TIMEOUT)
    assert (process.returncode, len(stdout)) == (0, 6 * rounds), stderr
    return warnings(stderr)


@pytest.mark.parametrize("way", ["record", "preload"])
@pytest.mark.parametrize("how, status", [("segfault", 139), ("abort", 134), ("kill", 137), ("_exit", 9)])
def test_every_call_up_to_the_last(how, status, way, trace):
    record([program("die"), how], trace, way=way, status=status)
    if way == "record":
        assert list(trace.parent.iterdir()) == [trace]
        assert scalar(trace, "SELECT exit_status FROM session") == status
    wait_until_closed(trace)
    assert_sound(trace)
    assert last_call(trace) == ("clFlush", "CL_SUCCESS")
    assert scalar(trace, "SELECT ended FROM session") == "abrupt"
    assert_match(trace)


def test_a_crash_inside_a_call(trace):
    record([program("die"), "inside"], trace, status=139)
    assert last_call(trace) == ("clGetMemObjectInfo", None)
    assert "clGetMemObjectInfo" in cltape("summary", trace).stdout


@pytest.mark.parametrize("way", ["record", "preload"])
def test_ctrl_c_in_a_hang(way, trace):
    with hanging(trace, way) as process:
        assert cltape("query", trace, "SELECT count(*) AS n FROM launches", "--json").json() == [{"n": 2}]
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(TIMEOUT) in (128 + signal.SIGINT, -signal.SIGINT)
    wait_until_closed(trace)
    assert_sound(trace)
    assert last_call(trace) == ("clFinish", None)
    assert scalar(trace, "SELECT ended FROM session") == "abrupt"

    stuck = scalar(trace, "SELECT call_id FROM enqueues WHERE end_ns IS NULL")
    assert stuck == scalar(trace, "SELECT max(call_id) FROM launches")
    summary = cltape("summary", trace).stdout
    assert "clFinish" in summary and str(stuck) in summary
    report = replay(trace, "--timeout", 5)
    assert (report["compared"], report["differing"]) == (1, 0)


@pytest.mark.parametrize("seed", range(count(quick=5, full=200)))
def test_killed_at_a_random_moment(seed, tmp_path, trace):
    output = tmp_path / "output"
    command = recording([program("chatter"), 10**9], trace, "preload")
    with open(output, "w") as stdout, started(command, stdout=stdout) as process:
        # A count of calls, from one to thousands, rather than a time, so that a slow machine tests the same.
        calls = int(5000 ** random.Random(seed).random())
        wait_until(lambda: output.stat().st_size >= calls, "the program's calls")
        process.kill()
    wait_until_closed(trace)
    assert_sound(trace)
    reported = output.read_text()
    for letter, function in CHATTER.items():
        assert 0 <= returned(trace, function) - reported.count(letter) <= 2
    # One of the two threads may have died between numbering a call and writing its entry.
    assert scalar(trace, "SELECT max(id) - count(*) FROM calls") <= 1
    assert replay(trace)["verdict"] == "match" or "r" not in reported
    trace.unlink()


def test_a_reader_does_not_stall_the_program(trace):
    with halfway(trace, 300) as process, contextlib.closing(sqlite3.connect(trace)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM launches").fetchone() == (600,)
        assert_unharmed(process, 300)
    cltape("check", trace, "--recover")
    assert list(trace.parent.iterdir()) == [trace]
    assert assert_match(trace)["compared"] == 1200


def test_the_writer_is_killed_too(trace):
    with started(recording([program("die"), "hang"], trace, "preload")) as process:
        assert read_line(process)  # its output is flushed only after clFlush
        time.sleep(2)
        os.kill(writer_of(trace), signal.SIGKILL)
    assert_sound(trace)
    assert last_call(trace) == ("clFinish", None)
    cltape("check", trace, "--recover", status=None)
    assert list(trace.parent.iterdir()) == [trace]
    assert column(trace, "SELECT kernel FROM launches") == ["advance"] * 2


def assert_cut_short(trace, launches):
    assert_sound(trace)
    assert 0 < scalar(trace, "SELECT count(*) FROM launches") < launches
    report = replay(trace)
    assert report["verdict"] == "incomplete" and report["compared"] > 0 and report["reasons"], report


def test_the_program_outlives_its_writer(trace):
    with halfway(trace, 50) as process:
        os.kill(writer_of(trace), signal.SIGKILL)
        assert len(assert_unharmed(process, 50)) == 1
    assert_cut_short(trace, 200)


def test_a_full_disk(trace):
    # Filling a real disk needs privileges. A limit on the writer's file sizes fails its writes as well.
    with halfway(trace, 50) as process:
        largest = max(path.stat().st_size for path in trace.parent.iterdir())
        resource.prlimit(writer_of(trace), resource.RLIMIT_FSIZE, (largest // 2, largest // 2))
        assert len(assert_unharmed(process, 50)) == 1
    assert_cut_short(trace, 200)


def test_max_size(trace):
    result = record([program("chatter"), 200], trace, way="preload", options=["max_size=4M"])
    assert len(result.stdout) == 12 * 200 + 1
    assert len(warnings(result.stderr)) == 1
    wait_until_closed(trace)
    assert trace.stat().st_size < 6 << 20
    assert_cut_short(trace, 800)
