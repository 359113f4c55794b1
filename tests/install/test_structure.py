"""The check of the source's structure finds each kind of fault, and none in a clean tree."""

import sys

import pytest
from support import ROOT, run

CLEAN = {
    "docs/architecture.md": "| `core/` | Job | libc |\n| `schema/` | Job | `core/` |\n"
    "| `cli/` | Job | `schema/` |\n",
    "schema/tables.sql": "CREATE TABLE t_call (id);",
    "schema/trace.c": '#include "core/a/one.h"\n"SELECT id FROM t_call"',
    "core/a/one.c": '#include "core/a/one.h"\n#include "core/a/two.h"\n#include "core/b/three.h"',
    "cli/main.c": '#include "core/a/one.h"\n"SELECT id FROM calls"',
}


@pytest.mark.parametrize(
    "change, message",
    [
        ({}, ""),
        ({"schema/walk.h": '#include "cli/help.h"'}, "includes cli/help.h, which schema/ may not use"),
        ({"core/b/four.c": '#include "core/a/five.h"'}, "a circle between folders"),
        ({"core/a/two.c": '#include "core/a/one.h"'}, "a circle between modules"),
        ({"cli/dump.c": '"SELECT id FROM t_call"'}, "cli/dump.c: names the table t_call"),
        ({"other/main.c": ""}, "its folder is not in the table"),
    ],
)
def test_a_tree(change, message, tmp_path):
    for name, text in (CLEAN | change).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    output = run(
        [sys.executable, ROOT / "scripts" / "check_structure.py", tmp_path], status=int(bool(change))
    ).stdout
    assert message in output and bool(output) == bool(change)
