"""Real OpenCL programs, as Debian packages them."""

import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from .beds import bed
from .paths import ROOT

# Turns most kernels wrong without taking them out of bounds, for sources that know nothing of -DFAULT.
FOREIGN_FAULT = "--build-options=-DFAULT -Dget_global_id=get_local_id"
SCRIPTS = ROOT / "tests" / "real"
PYTHON = "/usr/bin/python3"
MODULES = Path("/usr/lib/python3/dist-packages")
FILTERS = "format=yuv420p,hwupload,avgblur_opencl,sobel_opencl,hwdownload,format=yuv420p"
PASSWORD_HASH = hashlib.md5(b"tape").hexdigest()


def without_figures(output: str) -> str:
    return re.sub(r"\s*(\d+\.\d+|inf)", "", output)


@dataclass(frozen=True)
class RealProgram:
    package: str
    needs: str  # a command or a Python module of that package
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)
    stable: Callable[[str], object] = str  # the part of the output that is the same on every run

    def how(self, folder: Path) -> dict[str, Any]:
        """Keywords for `run` and `record`. The program's own cache lies in `folder`, and so starts cold."""
        if not (shutil.which(self.needs) or any(MODULES.glob(f"{self.needs}*"))):
            pytest.skip(f"needs the package {self.package}")
        homes = {name: folder for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")}
        driver_cache = Path(bed("pocl").env["XDG_CACHE_HOME"]) / "pocl" / "kcache"
        return {"env": {**homes, "POCL_CACHE_DIR": driver_cache, **self.env}, "cwd": folder, "timeout": 600}


REAL = {
    "ffmpeg": RealProgram(
        "ffmpeg",
        "ffmpeg",
        "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi".split()
        + f"-i testsrc2=size=128x96:duration=0.2 -vf {FILTERS} -f framemd5 -".split(),
    ),
    "clpeak_latency": RealProgram("clpeak", "clpeak", ["clpeak", "--kernel-latency"], stable=without_figures),
    "clpeak_transfer": RealProgram(
        "clpeak", "clpeak", ["clpeak", "--transfer-bandwidth"], {"POCL_MEMORY_LIMIT": "1"}, without_figures
    ),
    "pyopencl": RealProgram("python3-pyopencl", "pyopencl", [PYTHON, f"{SCRIPTS}/use_pyopencl.py"]),
    "opencv": RealProgram(
        "python3-opencv",
        "cv2",
        [PYTHON, f"{SCRIPTS}/use_opencv.py"],
        {"OPENCV_OPENCL_DEVICE": ":CPU:0"},
    ),
    "openmm": RealProgram("python3-simtk", "openmm", [PYTHON, f"{SCRIPTS}/use_openmm.py"]),
    "clblast": RealProgram("clblast-tests", "clblast_test_xaxpy", ["clblast_test_xaxpy"]),
    "hashcat": RealProgram(
        "hashcat",
        "hashcat",
        f"hashcat -m 0 -a 3 -O -D 1 --quiet --potfile-disable --force {PASSWORD_HASH} ?l?l?l?l".split(),
    ),
}
