"""Files that are made to be sent hold no secrets, and a command that is stopped leaves nothing behind."""

import contextlib
import random
import re
import shutil
import signal
import subprocess
import time

import pytest
from support import CLTAPE, assert_match, cltape, count, program, record, recording, run, scalar, started
from support.mounts import small_disk

MARKER = "hunter2"
COMMANDS = {
    "extract": ["extract", "--calls", "1.."],
    "view": ["view"],
    "replay": ["replay"],
    **{name: ["export", "--format", name] for name in ["perfetto", "dot", "sources", "c"]},
}


def making(name, trace, output):
    first, *rest = COMMANDS[name]
    return [first, trace, *rest, "-o", output]


def contents(path):
    files = sorted(each for each in [path, *path.rglob("*")] if each.is_file())
    return b"".join(file.name.encode() + file.read_bytes() for file in files)


@pytest.fixture
def secretive(once):
    """A trace with the marker in its arguments, environment, host name and folders."""

    def make(trace):
        home = trace.with_name(f"home-{MARKER}")
        home.mkdir(exist_ok=True)
        (home / "k.h").write_text("#define K 1\n")
        command = [shutil.copy(program("option_names_file"), home), f"--password={MARKER}"]
        if run(["unshare", "-ru", "true"], status=None).status:
            pytest.skip("needs user namespaces, to set a host name")
        named = ["unshare", "-ru", "sh", "-c", f'hostname {MARKER} && exec "$@"', "sh"]
        options = f"-I {home} -include k.h"
        env = {"HOME": home, "POCL_NOTE": MARKER, "OPTIONS": options, "USER": MARKER}
        run([*named, *recording(command, home / "t.cltape")], cwd=home, env=env, bed="rusticl")
        (home / "t.cltape").rename(trace)

    return once("secretive.cltape", make)


@pytest.mark.parametrize("name", COMMANDS)
def test_no_secret_leaves_by_default(name, secretive, tmp_path):
    assert scalar(secretive, "SELECT host FROM session") == MARKER
    result = cltape(*making(name, secretive, tmp_path / "out"), bed="rusticl")
    assert MARKER.encode() not in contents(tmp_path / "out") + result.stdout.encode()


@pytest.mark.parametrize("name", ["extract", "view", "replay", "perfetto"])
def test_the_program_is_named_and_the_rest_can_be_asked_for(name, secretive, tmp_path):
    cltape(*making(name, secretive, tmp_path / "plain"), bed="rusticl")
    assert b"option_names_file" in contents(tmp_path / "plain")
    cltape(*making(name, secretive, tmp_path / "whole"), "--no-anonymous", bed="rusticl")
    assert f"--password={MARKER}".encode() in contents(tmp_path / "whole")


@pytest.mark.parametrize("choice", ["--call", "--calls"])
def test_an_extract_has_no_heap_leftovers(choice, recorded, trace, tmp_path):
    whole = recorded("heap_leftovers")
    launch = scalar(whole, "SELECT call_id FROM launches")
    cltape("extract", whole, choice, launch if choice == "--call" else "1..", "-o", trace)
    cltape("export", trace, "--format", "c", "-o", tmp_path / "c")
    assert MARKER.encode() not in contents(tmp_path / "c")
    assert_match(trace)


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", COMMANDS)
def test_interrupted_at_random_moments(name, recorded, tmp_path):
    trace, work, scratch = recorded("chatter", 100), tmp_path / "work", tmp_path / "scratch"
    trace = recorded("chain", 7, 100) if name == "extract" else trace
    work.mkdir(), scratch.mkdir()
    command = ["env", "--default-signal", CLTAPE, *making(name, trace, work / "out"), "--force"]
    begun = time.monotonic()
    run(command)
    seconds, chance = time.monotonic() - begun, random.Random(name)
    whole = files_in(work)
    for _ in range(count(quick=3, full=60)):
        if (work / "out").is_dir():  # a folder is never replaced
            shutil.rmtree(work / "out")
        old = files_in(work)
        number = chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE])
        with started(command, env={"TMPDIR": scratch}, stdout=subprocess.DEVNULL) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0, seconds))
            process.send_signal(number)
            process.communicate(timeout=60)
        assert process.returncode in (0, -number)
        assert list(scratch.iterdir()) == []
        new = files_in(work)
        if new != old:  # it had finished; times make the sizes vary a little
            assert new.keys() == whole.keys()
            assert all(len(new[key] or "") >= 0.9 * len(whole[key] or "") for key in whole)


@pytest.mark.parametrize("name", COMMANDS)
def test_on_a_full_disk(name, recorded, tmp_path):
    trace = recorded("basic")
    with small_disk(tmp_path, "1M") as disk:
        disk.run([CLTAPE, *making(name, trace, "out")])
        command = [CLTAPE, *making(name, trace, "new" if (disk.seen / "out").is_dir() else "out"), "--force"]
        with contextlib.suppress(OSError):
            (disk.seen / "ballast").write_bytes(bytes(1 << 20))
        old = files_in(disk.seen)
        result = disk.run(command, status=2, env={"TMPDIR": tmp_path})
        assert re.search("No space|disk is full", result.stderr), str(result)
        assert files_in(disk.seen) == old


def test_a_closed_pipe(trace, tmp_path):
    record([program("basic")], trace)
    script = 'sleep 0.1; exec "$@"'
    command = ["sh", "-c", script, "sh", "env", "--default-signal", CLTAPE, "replay", trace]
    with started(command, env={"TMPDIR": tmp_path}) as process:
        process.stdout.close()
        assert process.wait(60) == -signal.SIGPIPE
    assert list(tmp_path.iterdir()) == [trace]
