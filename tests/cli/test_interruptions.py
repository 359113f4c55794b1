"""A command that is stopped, or finds the disk full, leaves no file behind and changes no old one."""

import contextlib
import fcntl
import os
import random
import re
import shutil
import signal
import subprocess
import time

import pytest
from support import (
    CLTAPE,
    assert_sound,
    cltape,
    count,
    program,
    quick_or_full,
    record,
    recording,
    run,
    scalar,
    sql,
    started,
    wait_until,
)
from support.mounts import small_disk
from support.traces import holders

# Each line follows `cltape`, with TRACE, CALL and OUT filled in.
WRITERS = {
    "extract": "extract TRACE --calls 1.. -o OUT",
    "view": "view TRACE -o OUT",
    "c": "export TRACE --format c -o OUT",
    "replay": "replay TRACE -o OUT",
    **{name: f"export TRACE --format {name} -o OUT" for name in ["perfetto", "dot", "sources"]},
    "npy": "export TRACE --format npy --call CALL -o OUT",
    "pack": "pack TRACE -o OUT",
    "sanitize": "sanitize TRACE --no-oclgrind --html OUT",
    "watch": "watch TRACE --call CALL --item 0 --html OUT",
    "explain": "explain TRACE --build-options=-DFAULT -o OUT",
}
READERS = {
    "against": "replay TRACE --against portable",
    "folder": "replay TRACE TRACE --jobs 2",
    "show": "show TRACE --call CALL --replay",
    "diff": "diff TRACE TRACE",
    "lint": "lint TRACE",
    "check": "check TRACE",
}
STOPPABLE = ["env", "--default-signal"]


def command_of(name, trace, output):
    words = {"TRACE": trace, "OUT": output, "CALL": scalar(trace, "SELECT min(call_id) FROM launches")}
    line = WRITERS[name] + " --force" if name in WRITERS else READERS[name]
    return [CLTAPE, *(words.get(word, word) for word in line.split())]


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def interrupter(request, tmp_path_factory):
    """interrupter(command) runs it whole, and gives a function that runs it again until a random signal."""
    chance, scratch = random.Random(request.node.name), tmp_path_factory.mktemp("scratch")

    def prepare(command):
        begun = time.monotonic()
        whole = run(command, status=None)
        seconds = time.monotonic() - begun
        assert whole.status in (0, 1), str(whole)

        def interrupt():
            number = chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE])
            with started(
                [*STOPPABLE, *command], env={"TMPDIR": scratch}, stdout=subprocess.DEVNULL
            ) as process:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(chance.uniform(0, seconds))
                process.send_signal(number)
                _, complaint = process.communicate(timeout=60)
            assert process.returncode in (whole.status, -number, 128 + number), complaint
            assert list(scratch.iterdir()) == []

        return interrupt

    return prepare


@pytest.mark.parametrize("name", quick_or_full([*WRITERS, *READERS], ["view", "c", "replay", "pack"]))
def test_at_random_moments(name, recorded, interrupter, tmp_path):
    trace = recorded("chain", 7, 100) if name in ("extract", "explain") else recorded("chatter", 100)
    given = files_in(trace.parent)
    interrupt = interrupter(command_of(name, trace, tmp_path / "out"))
    whole = files_in(tmp_path)
    for _ in range(count(quick=3, full=60)):
        if (tmp_path / "out").is_dir():  # a folder is never replaced
            shutil.rmtree(tmp_path / "out")
        old = files_in(tmp_path)
        interrupt()
        new = files_in(tmp_path)
        if new != old:  # it had finished; times make the sizes vary a little
            assert new.keys() == whole.keys()
            assert all(len(new[key] or "") >= 0.9 * len(whole[key] or "") for key in whole)
    assert files_in(trace.parent) == given


def test_a_recording_leaves_the_old_trace_or_a_sound_new_one(interrupter, trace):
    interrupt = interrupter(recording([program("chatter"), 300], trace, options=["force"]))
    for _ in range(count(quick=3, full=60)):
        interrupt()
        assert list(trace.parent.iterdir()) == [trace]
        assert_sound(trace)


def test_a_recording_waits_for_a_writer_that_was_just_starting(trace):
    record([program("basic")], trace)
    turn = os.open(trace.parent, os.O_RDONLY)
    fcntl.flock(turn, fcntl.LOCK_EX)  # which a writer needs to give its trace a name
    with started([*STOPPABLE, *recording([program("basic")], trace, options=["force"])]) as process:
        wait_until(lambda: any(trace.parent.glob("*/draft")) and holders(trace.parent), "the writer")
        process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        os.close(turn)
        assert "nothing was recorded" not in process.communicate(timeout=60)[1]
    assert list(trace.parent.iterdir()) == [trace]
    record([program("basic")], trace, options=["force"])


def test_recovery_loses_nothing(interrupter, trace, tmp_path):
    with started(recording([program("die"), "hang"], trace, way="preload")) as process:
        wait_until(lambda: "clFinish" in cltape("summary", trace, status=None).stdout, "the last call")
        (writer,) = holders(trace) - {process.pid}
        os.kill(writer, signal.SIGKILL)
        wait_until(lambda: writer not in holders(trace), "the writer to die")
    crashed = files_in(tmp_path)
    interrupt = interrupter([CLTAPE, "check", trace, "--recover"])
    calls = sql(trace, "SELECT * FROM calls")
    for _ in range(count(quick=3, full=60)):
        for name, content in crashed.items():
            (tmp_path / name).write_bytes(content)
        interrupt()
        assert files_in(tmp_path).keys() <= crashed.keys()
        cltape("check", trace, "--recover")
        assert sql(trace, "SELECT * FROM calls") == calls


@pytest.mark.parametrize("name", quick_or_full(WRITERS, ["view", "c", "replay", "pack"]))
def test_on_a_full_disk(name, recorded, tmp_path):
    trace = recorded("basic")
    with small_disk(tmp_path, "2M") as disk:
        disk.run(command_of(name, trace, "out"), status=int(name == "explain"))
        with contextlib.suppress(OSError):
            (disk.seen / "ballast").write_bytes(bytes(2 << 20))
        old = files_in(disk.seen)
        command = command_of(name, trace, "new" if (disk.seen / "out").is_dir() else "out")
        result = disk.run(command, status=2, env={"TMPDIR": tmp_path})
        assert re.search("No space|disk is full", result.stderr), str(result)
        assert files_in(disk.seen) == old


def test_a_closed_pipe(trace, tmp_path):
    record([program("basic")], trace)
    command = ["sh", "-c", 'sleep 0.1; exec "$@"', "sh", *STOPPABLE, CLTAPE, "replay", trace]
    with started(command, env={"TMPDIR": tmp_path}) as process:
        process.stdout.close()
        assert process.wait(60) == -signal.SIGPIPE
    assert list(tmp_path.iterdir()) == [trace]
