"""An interrupted replay leaves no scratch files, and one under nohup is not interrupted."""

import signal

import pytest
from support import CLTAPE, FAULT, started, wait_until


def hanging_replay(recorded, *options):
    return [CLTAPE, "replay", recorded("faults", "hangs"), FAULT, *options]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_no_scratch_is_left(number, recorded, tmp_path):
    command = ["env", "--default-signal", *hanging_replay(recorded)]
    with started(command, env={"TMPDIR": tmp_path}) as process:
        wait_until(lambda: any(tmp_path.glob("*/pass1")), "the replay to start")
        process.send_signal(number)
        assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == -number
    assert list(tmp_path.glob("cltape-*")) == []


def test_an_ignored_signal_stays_ignored(recorded, tmp_path):
    with started(["nohup", *hanging_replay(recorded, "--timeout", 1)], env={"TMPDIR": tmp_path}) as process:
        wait_until(lambda: any(tmp_path.glob("*/pass1")), "the replay to start")
        process.send_signal(signal.SIGHUP)
        assert "hung" in process.communicate(timeout=60)[0]
    assert process.returncode == 1
