"""What happens to a replay from outside is not blamed on a kernel."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

from support import CLTAPE, FAULT, started, wait_until


def passes_of(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def wait_until_in_a_kernel(process):
    """A pass that has used a second of processor time is past its cached builds."""

    def busy():
        stats = [
            Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in passes_of(process)
        ]
        return any(int(fields[11]) > os.sysconf("SC_CLK_TCK") for fields in stats)

    wait_until(busy, "the kernel to run")


def test_a_kill(recorded):
    with started([CLTAPE, "replay", recorded("faults", "hangs"), FAULT]) as process:
        wait_until_in_a_kernel(process)
        os.kill(passes_of(process)[0], signal.SIGKILL)
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout) == (2, "") and "outside" in stderr


def test_a_suspension_past_the_timeout(recorded):
    with started([CLTAPE, "replay", recorded("faults", "dawdles"), "--timeout", 6, "--json"]) as process:
        wait_until(lambda: passes_of(process), "the replay to start")
        time.sleep(0.3)
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(6.5)
        os.killpg(process.pid, signal.SIGCONT)
        assert json.loads(process.communicate(timeout=60)[0])["verdict"] == "match"


def test_a_replaced_trace(recorded, trace):
    shutil.copy(recorded("faults", "dawdles"), trace)
    other = shutil.copy(recorded("faults", "leaves_tail"), trace.with_name("other"))
    with started([CLTAPE, "replay", trace, "--against", "portable"]) as process:
        wait_until(lambda: passes_of(process), "the replay to start")
        os.replace(other, trace)
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout) == (2, "") and "changed" in stderr
