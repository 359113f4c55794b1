"""Measures what recording and replay cost (docs/performance.md).

Each figure is a whole process, timed until its trace is complete. LOAD_PLATFORM picks the OpenCL platform
by part of its name, and ROUNDS sets the length of the `compute` kernels.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import Variant, Word, interleave, report, run_once

FFMPEG = (
    "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc2=s=640x360:d=3 "
    "-vf format=yuv420p,hwupload,avgblur_opencl=3,sobel_opencl,hwdownload,format=yuv420p -f null -"
).split()
CROWDS = """buffers sub_buffers reads rereads relays writes events held callbacks gates maps kernels threads
shared nodes""".split()
OPENCV = """
import cv2, numpy
frame = cv2.resize(numpy.random.default_rng(1).integers(0, 256, (45, 80), numpy.uint8), (1280, 720))
for shift in range(150):
    blurred = cv2.GaussianBlur(cv2.UMat(numpy.roll(frame, shift, 1)), (7, 7), 2)
    cv2.dilate(cv2.Sobel(blurred, cv2.CV_8U, 1, 1), None).get()
"""


@dataclass
class Bench:
    build: Path
    work: Path
    rounds: int
    cliloader: Path | None
    device: str = ""

    def load(self, *words: str) -> list[Word]:
        return [self.build / "bench/load", *words]

    def slow(self, *words: str) -> list[Word]:
        return [self.build / "bench/answers", *words]

    def cltape(self, *words: Word) -> list[Word]:
        return [self.build / "cltape", *words]

    def recorded(self, command: Sequence[Word], *options: str) -> Variant:
        return Variant(" ".join(options) or "recorded", self.cltape("record", *options, "--", *command))

    def trace_of(self, command: Sequence[Word]) -> Path:
        trace = self.work / f"{command[-2]}-{command[-1]}.cltape"
        subprocess.run(
            self.cltape("record", "--force", "-o", trace, *command), check=True, capture_output=True
        )
        return trace

    def ask(self, trace: Path, query: str) -> str:
        return subprocess.run(
            self.cltape("query", trace, query, "--csv"), check=True, capture_output=True, text=True
        ).stdout.splitlines()[1]

    def peer(self, command: Sequence[Word], replayable: bool) -> list[Variant]:
        if not self.cliloader:
            return []
        start: list[Word] = [self.cliloader, "--dump-dir", "."]
        if replayable:
            return [Variant("peer, capture", [*start, *command], {"CLI_CaptureReplay": "1"})]
        return [Variant("peer, call log", [*start, "-ccl", "-cdt", *command])]

    def compare(self, title: str, *variants: Variant, environment: dict[str, str] | None = None) -> None:
        for variant in variants:
            variant.environment |= environment or {}
        interleave(variants, self.work / "run", self.rounds)
        report(title, variants)


def launches(bench: Bench) -> None:
    command = bench.load("launches", "200000")
    bench.compare(
        "launches 200000",
        Variant("unrecorded", command),
        Variant("unrecorded, own events", bench.load("profiled", "200000")),
        bench.recorded(command),
        bench.recorded(command, "--no-device-timing"),
        bench.recorded(command, "--keep-last=8M"),
        Variant("replay", bench.cltape("replay", bench.trace_of(command))),
        *bench.peer(command, replayable=False),
    )


def compute(bench: Bench) -> None:
    command = bench.load("compute", "100")
    replay = Variant("replay", bench.cltape("replay", bench.trace_of(command)))
    variants = [Variant("unrecorded", command), bench.recorded(command), replay]
    bench.compare("compute 100", *variants, *bench.peer(command, replayable=True))


def resend(bench: Bench) -> None:
    command = bench.load("resend", "40")
    variants = [Variant("unrecorded", command), bench.recorded(command)]
    bench.compare("resend 40", *variants, *bench.peer(command, replayable=True))


def minimize(bench: Bench) -> None:
    command = bench.load("constant", "400")
    bench.compare(
        "constant 400",
        Variant("unrecorded", command),
        bench.recorded(command, "--minimize-copies", "--no-data"),
    )


def stream(bench: Bench) -> None:
    command = bench.load("stream", "40")
    floors = [
        Variant("SQLite alone", [bench.build / "bench/sqlite_floor", "floor.db", str(42 * 32)]),
        Variant("write() alone", ["dd", "if=/dev/zero", "of=floor", "bs=32M", "count=42"]),
        Variant("write() and a sync", ["dd", "if=/dev/zero", "of=floor", "bs=32M", "count=42", "conv=fsync"]),
    ]
    variants = [
        Variant("unrecorded", command),
        bench.recorded(command),
        bench.recorded(command, "--keep-last=256M"),
        *floors,
    ]
    bench.compare("stream 40 (1409 MB of data)", *variants, *bench.peer(command, replayable=True))


def real(bench: Bench) -> None:
    programs = {"FFmpeg": FFMPEG, "OpenCV": ["/usr/bin/python3", "-c", OPENCV]}
    for name, command in programs.items():
        variants = [
            Variant("unrecorded", command),
            bench.recorded(command),
            *bench.peer(command, replayable=False),
        ]
        bench.compare(name, *variants, environment={"OPENCV_OPENCL_DEVICE": ":CPU:0"})


def calls(bench: Bench) -> None:
    print("\nclSetKernelArg, ns a call")
    for threads in ("1", "8"):
        command: list[Word] = [bench.build / "bench/set_argument", threads]
        plain, recorded = Variant("unrecorded", command), bench.recorded(command)
        for variant in (plain, recorded):
            run_once(variant, bench.work / "run", watch_memory=False)
        print(
            f"  {threads} threads: unrecorded {plain.output.strip()}, recorded {recorded.output.strip()}",
            flush=True,
        )


def queues(bench: Bench) -> None:
    plain, profiled = ([str(bench.build / "bench/queues"), kind, "20000"] for kind in ("plain", "profiled"))
    bench.compare(
        "eight queues",
        Variant("unrecorded, own events", profiled),
        Variant("unrecorded", plain),
        bench.recorded(plain),
    )


def answers(bench: Bench) -> None:
    for command in (bench.slow("largest", "1"), bench.slow("fills", "100")):
        bench.compare(
            str(command[1]),
            Variant("unrecorded", command),
            Variant("replay", bench.cltape("replay", bench.trace_of(command))),
        )
    for command in (bench.load("compute", "100"), bench.load("stream", "10")):
        trace = bench.trace_of(command)
        bench.compare(
            f"{command[1]}: against one replay",
            Variant("replay", bench.cltape("replay", trace)),
            Variant(
                "--against",
                bench.cltape("replay", trace, "--device", bench.device, "--against", bench.device),
            ),
        )
    trace = bench.trace_of(bench.load("launches", "250000"))
    bench.compare("a million calls", Variant("diff", bench.cltape("diff", trace, trace)))


def exports(bench: Bench) -> None:
    for command in (bench.slow("large", "1024"), bench.slow("reads", "5000")):
        trace = bench.trace_of(command)
        last = ["--call", bench.ask(trace, "SELECT max(call_id) FROM launches")]
        variants = [
            Variant("NumPy export", bench.cltape("export", trace, *last, "--format", "npy", "-o", "npy"))
        ]
        if command[1] == "large":
            variants.append(Variant("extract", bench.cltape("extract", trace, *last, "-o", "x.cltape")))
        bench.compare(f"{command[1]} {command[2]}", *variants)


def scaling(bench: Bench) -> None:
    commands = {"1M calls": bench.load("launches", "250000"), "10M calls": bench.load("launches", "2500000")}
    bench.compare(
        "record", *(Variant(name, bench.recorded(command).command) for name, command in commands.items())
    )
    traces = {name: bench.trace_of(command) for name, command in commands.items()}
    for verb in ("replay", "summary", "copies", "diff"):
        count = 2 if verb == "diff" else 1
        bench.compare(
            verb, *(Variant(name, bench.cltape(verb, *[trace] * count)) for name, trace in traces.items())
        )


def lint_scaling(bench: Bench) -> None:
    for mode, calls_a_launch in (("launches", 4), ("relay", 6)):
        bench.compare(
            f"lint of {mode}",
            *(
                Variant(
                    f"{calls} calls",
                    bench.cltape("lint", bench.trace_of(bench.load(mode, str(calls // calls_a_launch)))),
                )
                for calls in (1000000, 10000000)
            ),
        )


def crowds(bench: Bench) -> None:
    for shape in CROWDS:
        commands: dict[str, list[Word]] = {
            count: [bench.build / "bench/crowd", shape, count] for count in ("10000", "100000")
        }
        bench.compare(
            f"{shape}: record",
            *(Variant(count, bench.recorded(command).command) for count, command in commands.items()),
        )
        bench.compare(
            f"{shape}: replay",
            *(
                Variant(count, bench.cltape("replay", bench.trace_of(command)))
                for count, command in commands.items()
            ),
        )


def volume(bench: Bench) -> None:
    command = bench.load("stream", "300")
    bench.compare("stream 300 (10 GB of data)", Variant("unrecorded", command), bench.recorded(command))


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        launches,
        compute,
        resend,
        minimize,
        stream,
        real,
        calls,
        queues,
        answers,
        exports,
        scaling,
        lint_scaling,
        crowds,
        volume,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cliloader", type=Path, help="the Intel OpenCL Intercept Layer's launcher")
    arguments = parser.parse_args()
    work = Path(tempfile.mkdtemp(prefix="cltape-bench-")).resolve()
    bench = Bench(
        arguments.build.resolve(),
        work,
        arguments.rounds,
        arguments.cliloader and arguments.cliloader.resolve(),
    )
    try:
        trace = bench.trace_of(bench.load("launches", "1"))
        bench.device = bench.ask(trace, "SELECT name FROM devices WHERE id IN (SELECT device FROM queues)")
        print(bench.device)
        for name in arguments.only:
            PARTS[name](bench)
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
