import re

import pytest
from support import cltape, column, program, record, scalar
from support.reports import BYTES, PROGRAMS, edited, phases_trace


def summary(*traces):
    return cltape("summary", *traces, "--json").json()


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_totals_agree_with_the_views(once):
    trace = phases_trace(once)
    report = summary(trace)
    assert (report["ended"], report["exit_status"]) == ("exit", 0)
    assert report["calls"] == scalar(trace, "SELECT count(*) FROM calls")
    assert report["wasted_bytes"] == 3 * BYTES
    assert report["gaps"] == report["never_returned"] == report["in_flight"] == []
    time = scalar(trace, "SELECT sum(duration_ns) FROM launches")
    assert pick(report["kernels"], "kernel", "count", "total_ns") == [("advance", 2, time)]
    assert pick(report["transfers"], "direction", "count", "bytes", "wasted_bytes") == [
        ("to_device", 4, 4 * BYTES, 3 * BYTES),
        ("from_device", 1, BYTES, 0),
    ]
    for row in report["transfers"]:
        assert row["bytes_per_second"] == pytest.approx(row["bytes"] / row["total_ns"] * 1e9, abs=1)


def test_errors_and_leaks(once):
    report = summary(phases_trace(once))
    assert pick(report["errors"], "function", "status", "count") == [
        ("clEnqueueReadBuffer", "CL_INVALID_VALUE", 1)
    ]
    assert pick(report["leaks"], "kind", "count", "bytes") == [("buffer", 1, BYTES), ("event", 1, None)]


def test_command_that_failed_on_the_device(once, trace):
    edited(
        phases_trace(once),
        trace,
        "UPDATE t_timing SET status = -5 WHERE call IN (SELECT call_id FROM launches)",
    )
    errors = pick(summary(trace)["errors"], "function", "status", "count")
    assert ("clEnqueueNDRangeKernel", "CL_OUT_OF_RESOURCES (on the device)", 2) in errors


@pytest.mark.parametrize("way", ["record", "preload"])
def test_named_regions(trace, way):
    record([PROGRAMS / "phases"], trace, way=way)
    assert column(trace, "SELECT name FROM marks") == ["load", "solve", "solve", "finish", ""]
    report = summary(trace)
    assert pick(report["regions"], "mark", "launches", "copied_bytes", "wasted_bytes") == [
        ("load", 0, BYTES, 0),
        ("solve", 2, 2 * BYTES, 2 * BYTES),
        ("finish", 0, 2 * BYTES, BYTES),
    ]
    span = scalar(trace, "SELECT max(start_ns) - min(start_ns) FROM calls WHERE function = 'cltape_mark'")
    assert sum(region["wall_ns"] for region in report["regions"]) == span


def test_median_and_99th_percentile(once, trace):
    more_launches = """
        CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 200)
            SELECT i FROM n;
        CREATE TEMP TABLE launch AS SELECT * FROM t_call WHERE id = (SELECT min(call_id) FROM launches);
        DELETE FROM t_call WHERE id >= (SELECT id FROM launch);
        INSERT INTO t_call SELECT 1000 + i, thread, argset, start, 0, 1, 0 FROM launch, n;
        INSERT INTO t_timing SELECT 1000 + i, 0, 1, 1, 1, (i * 7 % 200 + 1) * 1000, 0 FROM n;"""
    edited(phases_trace(once), trace, more_launches)
    assert pick(summary(trace)["kernels"], "count", "median_ns", "p99_ns") == [(200, 100_000, 198_000)]
    assert re.search(r"\n  advance +1 +200 +20.1 ms +100 us +198 us\n", cltape("summary", trace).stdout)


def test_crash_inside_a_call(trace):
    record([program("die"), "inside"], trace, status=139)
    report = summary(trace)
    assert (report["ended"], report["exit_status"]) == ("abrupt", 139)
    assert pick(report["never_returned"], "function") == [("clGetMemObjectInfo",)]
    assert pick(report["in_flight"], "function", "kernel") == [("clEnqueueNDRangeKernel", "advance")]
    text = cltape("summary", trace).stdout
    assert re.search(r"never returned\n.*\n.*clGetMemObjectInfo\(.*CL_MEM_SIZE", text)
    assert re.search(r"still in flight\n.*\n.*advance", text)


def test_gaps(recorded):
    trace = recorded("native_kernel")
    reasons = set(column(trace, "SELECT reason FROM gaps"))
    assert reasons and {gap["reason"] for gap in summary(trace)["gaps"]} == reasons


def test_what_was_not_measured_is_null(trace):
    record([PROGRAMS / "phases"], trace, options=["no_data", "no_device_timing"])
    report = summary(trace)
    assert (report["wasted_bytes"], report["kernel_ns"], report["in_flight"]) == (None, None, [])
    assert pick(report["kernels"], "count", "median_ns") == [(2, None)]
    assert report["copied_bytes"] == 5 * BYTES


def test_a_cut_leaves_no_call_unfinished(recorded):
    report = summary(recorded("max_size_phantom", options=["max_size=4M"]))
    assert report["never_returned"] == report["in_flight"] == report["leaks"] == []
    assert "max_size" in str(report["gaps"])


def test_only_the_programs_calls_are_counted(recorded):
    plain = recorded("svm_fine")
    calls = scalar(plain, "SELECT count(*) FROM calls WHERE function NOT LIKE 'cltape%'")
    assert calls < scalar(plain, "SELECT count(*) FROM t_call")
    assert summary(plain)["calls"] == calls
    assert cltape("check", plain).stdout.startswith(f"ok: {calls} calls")


def test_kernels_of_one_name_from_two_programs(recorded):
    trace = recorded("two_programs")
    assert sorted(pick(summary(trace)["kernels"], "program", "count")) == [(1, 1), (2, 2)]
    report = cltape("diff", trace, trace, "--json").json()
    assert sorted(row["a"]["launches"] for row in report["kernel_times"]) == [1, 2]
    assert "noise" in cltape("diff", trace, trace).stdout


def test_a_write_map_has_no_unwritten_bytes(recorded):
    assert cltape("replay", recorded("two_programs"), "--json").json()["unwritten_bytes"] == 0


def test_a_replay_keeps_its_own_host_times(recorded, trace, tmp_path):
    edited(recorded("basic"), trace, "UPDATE t_call SET duration = 1000000000000")
    cltape("replay", trace, "-o", tmp_path / "new.cltape")
    assert 0 < scalar(tmp_path / "new.cltape", "SELECT max(end_ns - start_ns) FROM calls") < 10**12
