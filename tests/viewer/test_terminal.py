"""Colour, and text from a trace staying text."""

import re

import pytest
from support import cltape, record
from support.reports import PROGRAMS, edited, on_terminal, phases_trace

HOSTILE = "<b>\x1b[2J\x1b]0;title\x07\r\x9b31m"
COMMANDS = [["summary"], ["copies"], ["query", "SELECT * FROM marks"]]
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_colour_only_on_a_terminal(once, words):
    command = [words[0], phases_trace(once), *words[1:]]
    plain = cltape(*command).stdout
    coloured = on_terminal(*command, env={"TERM": "xterm", "NO_COLOR": ""})
    assert "\x1b" not in plain and "\x1b[1m" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain
    assert on_terminal(*command, env={"TERM": "xterm", "NO_COLOR": "1"}) == plain
    assert "\x1b" not in on_terminal(*command, "--json", env={"TERM": "xterm"})


def test_escapes_stay_text(tmp_path, trace):
    record([PROGRAMS / "phases", HOSTILE], trace)
    everywhere = f"""
        UPDATE t_source SET text = '{HOSTILE}';
        UPDATE t_build SET log = '{HOSTILE}', options = '{HOSTILE}';
        UPDATE t_kernel SET name = '{HOSTILE}';
        UPDATE t_site SET function = '{HOSTILE}', file = '{HOSTILE}', line = 1;
        UPDATE t_copy SET reason = '{HOSTILE}';
        INSERT INTO t_gap VALUES (1, '{HOSTILE}');"""
    hostile = edited(trace, tmp_path / f"{HOSTILE}.cltape", everywhere)
    for command in [
        ["summary", hostile],
        ["summary", hostile, trace],
        ["copies", hostile],
        ["dump", hostile],
        ["query", hostile, "SELECT source FROM programs"],
        ["query", hostile, trace, "SELECT * FROM programs"],
        ["query", hostile, trace, "SELECT * FROM programs", "--csv"],
        ["query", hostile, "SELECT * FROM programs", "--json"],
        ["check", f"{hostile}.absent"],
    ]:
        result = cltape(*command, status=None)
        shown = result.stdout + result.stderr
        assert re.search(r"\\(x|u00)1b\[2J", shown) and not CONTROL.search(shown), str(result)
    assert cltape("summary", hostile, "--json").json()["regions"][1]["mark"] == HOSTILE
