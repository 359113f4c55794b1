"""Records the fixtures of the current format into tests/format/vN/. Those of a released format never change.

Usage: CLTAPE_BUILD=build PYTHONPATH=tests /usr/bin/python3 tests/format/make_fixtures.py
"""

import contextlib
import lzma
import os
import sqlite3
import tempfile
from pathlib import Path

from support import BUILD, ROOT, over, program, record, scalar
from support.fixtures import FOLDER
from support.reports import PROGRAMS

# Name: the command, and the recording options.
RECORDINGS = {
    "marks": ([PROGRAMS / "phases"], ["snapshots", "fill_new_memory"]),
    "elided": ([PROGRAMS / "minimize", "resend"], ["minimize_copies"]),
    "killed": ([program("die"), "inside"], []),
    "gap": ([program("native_kernel")], []),
    "overtaken": (over("dawdler", program("shared_queue")), []),
    **{
        name: ([program(name)], [])
        for name in "arguments binary callbacks compile_link image_kernel includes maps rectangles".split()
        + "sub_buffers sub_devices svm_fine_list".split()
    },
}

# Takes out what is particular to the machine.
SCRUB = """
UPDATE t_session SET value = 'host' WHERE key = 'host';
UPDATE t_session SET value = '' WHERE key = 'environment';
UPDATE t_session SET value = relative(value) WHERE key = 'command';
UPDATE t_session SET value = basename(value) WHERE key = 'run';
UPDATE t_module SET path = basename(path);
UPDATE t_site SET file = basename(file);
VACUUM;
"""


def scrub(trace):
    with contextlib.closing(sqlite3.connect(trace)) as database:
        database.create_function("basename", 1, lambda path: path and os.path.basename(path))
        database.create_function("relative", 1, lambda text: text.replace(f"{BUILD}/", ""))
        database.executescript(SCRUB)
    for private in (BUILD, ROOT, Path.home()):
        assert os.fsencode(f"{private}/") not in trace.read_bytes(), f"{trace.name} names {private}"


with tempfile.TemporaryDirectory() as scratch:
    for name, (command, options) in RECORDINGS.items():
        trace = Path(scratch, f"{name}.cltape")
        # PoCL writes the paths of its cache into binaries and logs.
        record(command, trace, options=options, status=None, env={"POCL_CACHE_DIR": scratch})
        scrub(trace)
        folder = FOLDER / f"v{scalar(trace, 'SELECT format_version FROM session')}"
        folder.mkdir(exist_ok=True)
        (folder / f"{trace.name}.xz").write_bytes(lzma.compress(trace.read_bytes(), preset=9))
