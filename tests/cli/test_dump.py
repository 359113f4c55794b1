import re

import pytest
from support import assert_refused, cltape, scalar, sql
from support.reports import phases_trace


def test_one_line_for_each_call(once):
    trace = phases_trace(once)
    output = cltape("dump", trace).stdout
    shown = [re.match(r" *(\d+) \[(\d+)\] (\w+)\(", line).groups() for line in output.splitlines()]
    calls = sql(trace, "SELECT id, thread, function FROM calls")
    assert shown == [tuple(map(str, call.values())) for call in calls]
    assert re.search(r"clCreateBuffer\(.*flags=CL_MEM_READ_ONLY, size=4096.*\) = memory 1\n", output)
    assert re.search(r"clEnqueueReadBuffer\(.*offset=1,.*\) = CL_INVALID_VALUE\n", output)


@pytest.mark.parametrize("text, first, last", [("3..5", 3, 5), ("4", 4, 4), ("..2", 1, 2), ("9..", 9, None)])
def test_range(once, text, first, last):
    trace = phases_trace(once)
    lines = cltape("dump", trace, "--calls", text).stdout.splitlines()
    last = last or scalar(trace, "SELECT max(id) FROM calls")
    assert [int(line.split()[0]) for line in lines] == list(range(first, last + 1))


@pytest.mark.parametrize("text", ["5..3", "x", "", "1..2..3", "-1", "99999999999999999999"])
def test_bad_range(once, text):
    assert_refused("dump", phases_trace(once), f"--calls={text}", naming="--calls")


@pytest.mark.parametrize("calls, naming", [("5-9", "A..B"), ("900..999", "the last call of")])
def test_a_bad_range_is_explained(calls, naming, recorded):
    assert_refused("dump", recorded("basic"), "--calls", calls, naming=naming)
