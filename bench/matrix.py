"""Replays the examples and real programs across devices, for the table in docs/devices.md.

usage: PYTHONPATH=tests CLTAPE_BUILD=build python3 bench/matrix.py FOLDER BED...

Each is recorded on PoCL into FOLDER, unless its trace is there already, and replayed on each bed of
tests/support/beds.py. Real programs are recorded with warm caches, under force_source.
"""

import json
import sys
import tempfile
from pathlib import Path

from support import ROOT, cltape, example, record, run
from support.real import REAL

TIME_LIMIT = 60


def record_all(folder: Path) -> None:
    for source in sorted((ROOT / "kernels").glob("*.cl")):
        if not (trace := folder / f"{source.stem}.cltape").exists():
            record([example(source.stem)], trace)
    for name, program in REAL.items():
        if name != "hashcat" and not (trace := folder / f"{name}.cltape").exists():
            with tempfile.TemporaryDirectory() as home:
                how = program.how(Path(home))
                run(program.command, **how)
                record(program.command, trace, options=["force_source"], **how)


def cell(trace: Path, bed: str) -> str:
    result = cltape("replay", trace, "--json", f"--timeout={TIME_LIMIT}", bed=bed, status=None, timeout=1800)
    if not result.stdout:
        return f"refused: {result.stderr[result.stderr.rfind('cltape: ') :][:400]}"
    report = json.loads(result.stdout)
    report.get("first_difference", {}).pop("samples", None)
    return f"{report['verdict']} {report.get('first_difference', '')} {report['reasons'] or ''}"


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(exist_ok=True)
    record_all(folder)
    for bed in sys.argv[2:]:
        for trace in sorted(folder.glob("*.cltape")):
            print(f"{bed:10} {trace.stem:16} {cell(trace, bed)}", flush=True)


if __name__ == "__main__":
    main()
