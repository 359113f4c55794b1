"""The report of `cltape copies`."""

import re

import pytest
from support import ROOT, cltape, example, record, scalar, sql
from support.reports import BYTES, PROGRAMS, edited, phases_trace


def findings(trace):
    return cltape("copies", trace, "--json").json()["findings"]


def test_grouped_by_mark_and_costliest_first(once, trace):
    edited(phases_trace(once), trace, "UPDATE t_timing SET duration = 1000")
    keys = ("mark", "count", "wasted_bytes", "wasted_ns")
    rows = [tuple(finding[key] for key in keys) for finding in findings(trace)]
    assert rows == [("solve", 2, 2 * BYTES, 2000), ("finish", 1, BYTES, 1000)]
    text = cltape("copies", trace).stdout
    assert re.search(r"8 KiB +2 us +2 +redundant +to_device +buffer 1 +solve", text)
    assert "fix: upload only when the host has changed the data" in text

    last = scalar(trace, "SELECT max(call_id) FROM copies WHERE wasted_bytes")
    edited(phases_trace(once), trace, f"UPDATE t_timing SET duration = iif(call = {last}, 5000, 1000)")
    assert [finding["mark"] for finding in findings(trace)] == ["finish", "solve"]


def test_names_the_line_that_made_the_call(trace):
    record([example("life")], trace)
    source = (ROOT / "kernels" / "life.c").read_text().splitlines()
    found = findings(trace)
    assert len(found) == 6  # three objects, each uploaded in one place and read in another
    for finding in found:
        function = {"to_device": "clEnqueueWriteBuffer", "from_device": "clEnqueueReadBuffer"}
        assert finding["module"] == str(example("life"))
        assert finding["file"].endswith("life.c") and finding["function"]
        assert function[finding["direction"]] in source[finding["line"] - 1]
        assert finding["site"] == f"{finding['function']}, life.c:{finding['line']}"


def test_sums_agree_with_the_views(trace):
    record([example("life")], trace)
    report = cltape("copies", trace, "--json").json()
    assert sorted(site["objects"] for site in report["shared_sites"]) == [3, 3]
    assert sum(site["wasted_bytes"] for site in report["shared_sites"]) == report["wasted_bytes"]

    record([example("heat"), "--tuned"], trace, options=["force"])
    sums = sql(
        trace, "SELECT kind, memory, count(*) AS count, sum(bytes) AS bytes FROM skipped_copies GROUP BY 1, 2"
    )
    skipped = cltape("copies", trace, "--json").json()["skipped"]
    assert len(sums) == 4
    assert sorted([row[key] for key in sums[0]] for row in skipped) == [list(row.values()) for row in sums]


def test_without_timings_bytes_decide(trace):
    record([PROGRAMS / "phases"], trace, options=["no_device_timing"])
    assert [(row["wasted_bytes"], row["wasted_ns"]) for row in findings(trace)] == [
        (2 * BYTES, None),
        (BYTES, None),
    ]


def test_without_data_it_claims_nothing(trace):
    record([PROGRAMS / "phases"], trace, options=["no_data"])
    report = cltape("copies", trace, "--json").json()
    assert (report["copies"], report["wasted_bytes"], report["findings"]) == (5, None, [])
    assert "no_data" in cltape("copies", trace).stdout


@pytest.mark.parametrize("name", ["host_changed_its_copy", "round_trip_gone", "staged_host_pointer"])
def test_no_advice_to_drop_a_copy_that_the_program_needs(name, recorded):
    direction = "to_device" if name == "staged_host_pointer" else "%"
    wasted = "SELECT sum(wasted_bytes) FROM copies WHERE direction LIKE ?"
    assert scalar(recorded(name), wasted, direction) == 0
