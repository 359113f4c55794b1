"""The OpenCL implementations that tests run on. A process sees only those of its bed.

pocl       PoCL, the default
basic      PoCL's single-threaded driver
two        PoCL with two devices in one platform
rusticl    Mesa's rusticl on llvmpipe
oclgrind   Oclgrind
all        PoCL, rusticl and Oclgrind side by side; test programs take PoCL
simulated  the same without rusticl, which takes a second to load
none       a loader with no implementation
pocl7      PoCL 7, from $CLTAPE_TEST_BEDS/pocl7
intel      Intel's CPU runtime, from $CLTAPE_TEST_BEDS/intel
modern     those two side by side; test programs take PoCL
no_layers  PoCL under the CUDA toolkit's loader, which ignores layers, from $CLTAPE_TEST_BEDS/cuda
new_sqlite PoCL, with the newest SQLite in place of the system's, from $CLTAPE_TEST_BEDS/sqlite
"""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from .paths import BUILD

POCL = "/etc/OpenCL/vendors/pocl.icd"
RUSTICL = "/etc/OpenCL/vendors/rusticl.icd"
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
POCL7 = "{beds}/pocl7/etc/OpenCL/vendors/pocl.icd"
INTEL = "{beds}/intel/etc/OpenCL/vendors/intel-ocl-cpu.icd"
LLVMPIPE = {"RUSTICL_ENABLE": "llvmpipe"}

# Name: the .icd files or driver libraries, and more environment. {beds} is $CLTAPE_TEST_BEDS.
BEDS: dict[str, tuple[list[str], dict[str, str]]] = {
    "pocl": ([POCL], {}),
    "basic": ([POCL], {"POCL_DEVICES": "basic"}),
    "two": ([POCL], {"POCL_DEVICES": "pthread pthread"}),
    "rusticl": ([RUSTICL], LLVMPIPE),
    "oclgrind": ([OCLGRIND], {}),
    "all": ([POCL, RUSTICL, OCLGRIND], {**LLVMPIPE, "TEST_DEVICE": "portable"}),
    "simulated": ([POCL, OCLGRIND], {"TEST_DEVICE": "portable"}),
    "none": ([], {}),
    "pocl7": ([POCL7], {}),
    "intel": ([INTEL], {}),
    "modern": ([POCL7, INTEL], {"TEST_DEVICE": "portable"}),
    "no_layers": ([POCL], {"LD_LIBRARY_PATH": "{beds}/cuda/targets/x86_64-linux/lib"}),
    "new_sqlite": ([POCL], {"LD_LIBRARY_PATH": "{beds}/sqlite/lib"}),
}


@dataclass(frozen=True)
class Bed:
    name: str
    env: dict[str, str]


def _locate(name: str, text: str) -> str:
    beds = os.environ.get("CLTAPE_TEST_BEDS")
    if "{beds}" in text and not beds:
        pytest.skip(f"the bed '{name}' needs scripts/test --beds")
    text = text.format(beds=beds)
    if text.startswith("/") and not Path(text).exists():
        pytest.skip(f"the bed '{name}' needs {text}")
    return text


@functools.cache
def bed(name: str) -> Bed:
    """The bed of that name. Skips the test if it is not installed."""
    drivers, extra = BEDS[name]
    env = {key: _locate(name, value) for key, value in extra.items()}
    vendors = BUILD / "tests" / "beds" / name
    vendors.mkdir(parents=True, exist_ok=True)
    for index, driver in enumerate(Path(_locate(name, text)) for text in drivers):
        # Renamed into place, because another worker may be reading the folder.
        draft = vendors / f"draft.{os.getpid()}"
        draft.write_text(driver.read_text() if driver.suffix == ".icd" else f"{driver}\n")
        draft.replace(vendors / f"{index}.icd")
    cache = BUILD / "tests" / "cache"
    cache.mkdir(exist_ok=True)
    return Bed(name, {"OCL_ICD_VENDORS": f"{vendors}/", "XDG_CACHE_HOME": str(cache), **env})
