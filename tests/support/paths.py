"""Where things are, and how much to run."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLTAPE_BUILD", ROOT / "build")).resolve()
CLTAPE = BUILD / "cltape"
LIBRARY = BUILD / "libcltape.so"
FULL = os.environ.get("CLTAPE_TEST_FULL") == "1"


def count(quick: int, full: int) -> int:
    """How many seeds or runs a test makes: `full` with CLTAPE_TEST_FULL=1."""
    return full if FULL else quick


def program(name: str) -> Path:
    """A built program of tests/programs/."""
    return BUILD / "tests" / "programs" / name


def example(name: str) -> Path:
    """A built program of kernels/."""
    return BUILD / "kernels" / name


def programs_in(folder: str) -> list[str]:
    """The names of the programs whose sources are in tests/programs/FOLDER/."""
    return sorted(source.stem for source in (ROOT / "tests" / "programs" / folder).glob("*.c"))
