"""The options that print on standard error while the program runs."""

import re

import pytest
from support import cltape, column, record, run, scalar, sql
from support.reports import PROGRAMS


def log_of(trace, *options, way="record"):
    result = record([PROGRAMS / "phases"], trace, options=options, way=way)
    assert result.stdout == run([PROGRAMS / "phases"]).stdout
    return result.stderr


def numbered(log):
    """The call and the text of each line."""
    lines = [re.fullmatch(r"cltape: (\d+) (.*)", line) for line in log.splitlines()]
    return [(int(line[1]), line[2]) for line in lines]


def test_silent_unless_asked(trace):
    assert log_of(trace) == ""


@pytest.mark.parametrize("way", ["record", "preload", "layer"])
def test_calls_read_as_in_dump(trace, way):
    logged = [text.split(" # ")[0] for _, text in numbered(log_of(trace, "trace_calls", way=way))]
    assert logged == [line.split("] ", 1)[1] for line in cltape("dump", trace).stdout.splitlines()]


def test_enqueues(trace):
    logged = dict(numbered(log_of(trace, "trace_enqueues")))
    assert list(logged) == column(trace, "SELECT id FROM calls WHERE function LIKE 'clEnqueue%'")
    assert logged[scalar(trace, "SELECT min(call_id) FROM launches")].endswith("# advance")


def test_copies_agree_with_the_view(trace):
    logged = numbered(log_of(trace, "trace_copies"))
    assert len(logged) == 5
    assert logged == [
        (copy["call_id"], f"copy {copy['direction']}, 4 KiB: {copy['verdict']}; {copy['reason']}")
        for copy in sql(trace, "SELECT * FROM copies")
    ]


def test_skipped_copies_agree_with_the_view(trace):
    logged = numbered(log_of(trace, "trace_skipped_copies", "minimize_copies"))
    kinds = sorted((call, re.match(r"skipped .*? \((\w+)\): ", text)[1]) for call, text in logged)
    rows = sql(trace, "SELECT call_id, kind FROM skipped_copies ORDER BY 1, 2")
    assert kinds == [tuple(row.values()) for row in rows]
    assert {kind for _, kind in kinds} == {"elided", "resident", "kept_on_device"}


def test_trace_is_all_four(trace):
    words = [text.split()[0] for _, text in numbered(log_of(trace, "TRACE", way="preload"))]
    assert words.count("copy") == 5 and words.count("skipped") == 3
    assert len(words) == 8 + scalar(trace, "SELECT count(*) FROM calls")


def test_info(trace):
    assert log_of(trace, "info").count(scalar(trace, "SELECT name FROM devices")) == 1


def test_show_code(trace):
    log = log_of(trace, "show_code")
    assert scalar(trace, "SELECT source FROM programs") in log


@pytest.mark.parametrize("way", ["record", "preload"])
def test_profile_prints_the_summary(trace, way):
    assert log_of(trace, "profile", way=way) == cltape("summary", trace).stdout


def test_escapes_stay_text(trace):
    log = record([PROGRAMS / "phases", "\x1b[2J"], trace, options=["trace"]).stderr
    assert "[2J" in log and "\x1b" not in log
