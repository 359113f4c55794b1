"""The kept traces of tests/format/, which every later version must open, query and replay."""

import lzma
from pathlib import Path

from .paths import ROOT

FOLDER = ROOT / "tests" / "format"
FIXTURES = sorted(f"{path.parent.name}/{path.name.split('.')[0]}" for path in FOLDER.glob("v*/*.cltape.xz"))


def unpack(name: str, folder: Path) -> Path:
    """Writes a fixture, named as in "v1/marks", into the folder."""
    trace = folder / f"{name.replace('/', '-')}.cltape"
    trace.write_bytes(lzma.decompress((FOLDER / f"{name}.cltape.xz").read_bytes()))
    return trace
