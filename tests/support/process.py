"""Running programs, always with a time limit."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pytest

from . import beds

TIMEOUT = 120
MISSING_FEATURE = 77
NOT_INHERITED = ("CLTAPE", "CLTAPE_OUTPUT", "OPENCL_LAYERS", "TEST_DEVICE", "POCL_DEVICES", "RUSTICL_ENABLE")

Command = Sequence[object]
Env = Mapping[str, object]


@dataclass(frozen=True)
class Result:
    """A finished process. `status` is as a shell gives it: 128 + N after signal N."""

    command: str
    status: int
    stdout: str
    stderr: str

    def json(self) -> Any:
        return json.loads(self.stdout)

    def __str__(self) -> str:
        return f"{self.command}\nexit status {self.status}\n{self.stdout[-3000:]}\n{self.stderr[-3000:]}"


@contextlib.contextmanager
def started(
    command: Command, *, bed: str = "pocl", env: Env | None = None, **popen: Any
) -> Iterator["subprocess.Popen[str]"]:
    """Starts a command in a process group of its own, and kills the group if it outlasts the block."""
    inherited = {key: value for key, value in os.environ.items() if key not in NOT_INHERITED}
    extra = {key: str(value) for key, value in (env or {}).items()}
    popen = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen}
    with subprocess.Popen(
        [str(word) for word in command],
        env={**inherited, **beds.bed(bed).env, **extra},
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        **popen,
    ) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def run(command: Command, *, status: int | None = 0, timeout: float = TIMEOUT, **how: Any) -> Result:
    """Runs a command to its end and checks its exit status, unless `status` is None.

    `how` takes bed=, env= and Popen's options, such as cwd=. An unexpected status 77 skips the test.
    """
    text = shlex.join(str(word) for word in command)
    with started(command, **how) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as late:
            pytest.fail(f"{text}\nstill running after {timeout} s\n{late.stdout!r}\n{late.stderr!r}")
    code = process.returncode
    result = Result(text, code if code >= 0 else 128 - code, stdout or "", stderr or "")
    if status not in (None, result.status):
        if result.status == MISSING_FEATURE:
            pytest.skip(result.stderr.strip())
        pytest.fail(f"expected exit status {status} from {result}")
    return result


def wait_until(condition: Callable[[], object], what: str, timeout: float = 60) -> None:
    """Polls until the condition holds; fails the test, naming `what`, if it never does."""
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail(f"waited {timeout} s for {what}")
        time.sleep(0.01)
