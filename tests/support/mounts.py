"""A small disk of the test's own, in a mount namespace."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from .process import Command, Result, run, started


@dataclass(frozen=True)
class Disk:
    holder: int
    folder: Path

    @property
    def seen(self) -> Path:
        """The disk's folder, for the test itself."""
        return Path(f"/proc/{self.holder}/root{self.folder}")

    def run(self, command: Command, **how: Any) -> Result:
        """Runs a command that has the disk mounted on the folder, and works there."""
        enter = ["nsenter", "--target", self.holder, "--user", "--mount", "--preserve-credentials"]
        return run([*enter, "env", "--chdir", self.folder, *command], **how)


@contextlib.contextmanager
def small_disk(folder: Path, size: str) -> Iterator[Disk]:
    script = 'mount -t tmpfs -o "size=$1" small "$2" && echo ready && cat'
    with started(["unshare", "-rm", "sh", "-c", script, "sh", size, folder], stdin=subprocess.PIPE) as holder:
        assert holder.stdout
        if not holder.stdout.readline():
            pytest.skip("needs user namespaces, to mount a small disk")
        yield Disk(holder.pid, folder)
