"""Times whole commands, interleaved, with the peak memory of all their processes and the bytes they leave."""

import contextlib
import os
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Word = str | Path


@dataclass
class Variant:
    """One way to run something. It runs in an empty folder."""

    name: str
    command: Sequence[Word]
    environment: dict[str, str] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    peak: int = 0
    most_on_disk: int = 0
    written: int = 0
    output: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def _family_peak(folder: Path) -> int:
    """The sum of the peak resident sizes of the processes that work in the folder, a detached writer too."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink().is_relative_to(folder):
                fields = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
                total += int(fields.get("VmHWM", fields.get("VmRSS", "0")).split()[0]) * 1024
        except OSError:
            continue
    return total


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def run_once(variant: Variant, folder: Path, watch_memory: bool) -> float:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    environment = os.environ | {"TMPDIR": str(folder)} | variant.environment
    done = threading.Event()

    def watch() -> None:
        while watch_memory and not done.wait(0.02):
            variant.peak = max(variant.peak, _family_peak(folder))
            with contextlib.suppress(OSError):  # a file may go while it is counted
                variant.most_on_disk = max(variant.most_on_disk, _bytes_in(folder))

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    result = subprocess.run(variant.command, cwd=folder, env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    done.set()
    watcher.join()
    if result.returncode != 0:
        raise SystemExit(
            f"{variant.name} ended with status {result.returncode}:\n{result.stdout}{result.stderr}"
        )
    variant.output = result.stdout
    variant.written = _bytes_in(folder)
    return seconds


def interleave(variants: Sequence[Variant], folder: Path, rounds: int) -> None:
    """A first, untimed round warms the caches and measures memory."""
    for variant in variants:
        run_once(variant, folder, watch_memory=True)
    for _ in range(rounds):
        for variant in variants:
            variant.seconds.append(run_once(variant, folder, watch_memory=False))
    shutil.rmtree(folder)


def report(title: str, variants: Sequence[Variant]) -> None:
    """Ratios are to the first variant's run of the same round."""
    print(f"\n{title}")
    for variant in variants:
        ratios = [ours / base for ours, base in zip(variant.seconds, variants[0].seconds)]
        print(
            f"  {variant.name:26} {variant.median:7.2f} s  x{statistics.median(ratios):5.2f}"
            f" ({min(ratios):.2f}-{max(ratios):.2f})  peak {variant.peak / 2**20:5.0f} MiB"
            f"  wrote {variant.written / 1e6:7.1f} MB, at most {variant.most_on_disk / 1e6:.0f}",
            flush=True,
        )
