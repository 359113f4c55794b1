"""A second build, by clang, with AddressSanitizer, UndefinedBehaviorSanitizer and libFuzzer."""

import fcntl
import functools
import shutil
from pathlib import Path

import pytest

from .paths import BUILD, FULL, ROOT
from .process import run

OPTIMIZATION = int(FULL)  # which doubles the time to build, and pays only in long runs
FOLDER = BUILD / "tests" / f"sanitized-O{OPTIMIZATION}"
SETTINGS = [
    *"-Dfuzzers=true -Db_sanitize=address,undefined -Db_lundef=false".split(),
    f"-Doptimization={OPTIMIZATION}",
    "-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all",
]


@functools.cache
def sanitized(target: str) -> Path:
    """Builds one program of that build, such as "cltape"."""
    if not shutil.which("clang"):
        pytest.skip("needs the packages clang and libclang-rt-dev")
    with open(BUILD / "tests" / "sanitized.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (FOLDER / "build.ninja").exists():
            run(["meson", "setup", FOLDER, ROOT, *SETTINGS], env={"CC": "clang"})
        run(["ninja", "-C", FOLDER, target], timeout=900)
    return FOLDER / target
