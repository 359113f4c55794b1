"""cltape diff on recordings and replays."""

import contextlib
import shutil
import sqlite3

import pytest
from support import FAULT, assert_refused, cltape, column, replay, scalar
from support.tool import STATUS_OF_VERDICT

STRADDLING = 16383  # two bytes on, this float lies in two chunks


def diff(a, b, *args):
    result = cltape("diff", a, b, "--json", *args, status=None, bed="none")
    report = result.json()
    assert result.status == STATUS_OF_VERDICT[report["verdict"]], str(result)
    return report


def verdict(a, b, *args):
    return diff(a, b, *args)["verdict"]


def renamed_checksum(checksum, old_hash, new_hash):
    old, new = (int.from_bytes(name[8:], "little", signed=True) for name in (old_hash, new_hash))
    return checksum ^ old ^ new


def changed(original, copy, statement):
    shutil.copy(original, copy)
    with contextlib.closing(sqlite3.connect(copy)) as database, database:
        database.create_function("renamed_checksum", 3, renamed_checksum)
        database.executescript(statement)
        assert database.total_changes
    return copy


def test_queries_and_polling_may_differ(scene):
    report = diff(scene("floats"), scene("floats", "polls"))
    assert (report["verdict"], report["compared"], report["reasons"]) == ("match", 1, [])
    assert report["tolerance"].startswith("exact")
    (time,) = report["kernel_times"]
    assert time["kernel"] == "floats" and time["a"]["launches"] == 1 and time["b"]["total_ns"] > 0


def test_threads_may_take_turns_otherwise(scene):
    a = scene("floats", "threads")
    report = diff(a, scene("floats", "threads_reversed"))
    assert (report["verdict"], report["compared"]) == ("match", 2)
    assert diff(a, scene("floats", "threads_reversed", moved=(5, 3)))["differing"] == 2


def test_a_difference_is_explained(scene):
    a, b = scene("vectors"), scene("vectors", moved=(5, 3))
    found = diff(a, b)["first_difference"]
    expected = {
        "cause": "value",
        "call": scalar(a, "SELECT id FROM calls WHERE function = 'clEnqueueReadBuffer'"),
        "launch": scalar(a, "SELECT call_id FROM launches"),
        "kernel": "vectors",
        "argument": 1,
        "argument_name": "out",
        "type": "float4",
        "offset": 20,
        "element": 1,
        "lane": 1,
        "reference": "12",
        "tested": "12.0000029",
        "count": 1,
        "out_of": 40000,
        "max_ulp_error": 3,
    }
    assert {key: found[key] for key in expected} == expected
    norm = sum((2 * i) ** 2 for i in range(1, 40001)) ** 0.5
    assert found["max_absolute_error"] == pytest.approx(3 * 2**-20)
    assert found["relative_l2_error"] * norm == pytest.approx(3 * 2**-20)

    text = cltape("diff", a, b, status=1).stdout
    assert "[1].y" in text and "12.0000029" in text and text.split()[-2:] == ["verdict:", "differ"]


@pytest.mark.parametrize("flow, offset", [("reads", 0), ("copies", 2), ("sub_buffer", 4096), ("odd_read", 0)])
def test_the_type_follows_the_bytes(flow, offset, scene):
    a, b = scene("floats", flow), scene("floats", flow, moved=(STRADDLING, 70000))
    found = diff(a, b, "--ulp", 69999)["first_difference"]
    assert (found["offset"], found["element"]) == (offset + 4 * STRADDLING, STRADDLING)
    assert (found["kernel"], found["count"]) == ("floats", 1)
    assert verdict(a, b, "--ulp", 70000) == "match"


def test_uploads_take_the_type_that_reads_them(scene):
    a, b = scene("floats", "round_trip"), scene("floats", "round_trip", moved=(5, 3))
    assert diff(a, b, "--ulp", 2)["differing"] == 2
    assert verdict(a, b, "--ulp", 3) == "match"


def test_part_of_a_number_cannot_be_given_a_tolerance(scene):
    a, b = scene("floats", "odd_read"), scene("floats", "odd_read", moved=(39999, 3))
    assert (verdict(a, b), verdict(a, b, "--ulp", 3)) == ("differ", "incomplete")


def test_the_default_is_looser_on_another_device(scene):
    a = scene("floats")
    report = diff(a, scene("floats", moved=(5, 3), bed="rusticl"))
    assert (report["verdict"], report["within_tolerance"]) == ("match", 1)
    assert report["tolerance"].startswith("default")
    assert verdict(a, scene("floats", moved=(5, 3), bed="rusticl"), "--exact") == "differ"
    assert verdict(a, scene("floats", moved=(STRADDLING, 70000), bed="rusticl")) == "differ"


def test_integers_take_no_tolerance(scene):
    assert verdict(scene("integers"), scene("integers", moved=(5, 3)), "--ulp", 9, "--atol", 9) == "differ"


def test_a_named_type_overrules_a_structs_fields(scene):
    a, b = scene("structs"), scene("structs", moved=(5, 3))
    assert verdict(a, b, "--ulp", 3) == "match"
    found = diff(a, b, "--ulp", 3, "--type", "structs.out=bytes")["first_difference"]
    assert found["type"] == "bytes"
    for target in ("structs.out", "structs.1", found["memory"]):
        assert verdict(a, b, "--ulp", 3, "--type", f"{target}=float2") == "match"
        assert verdict(a, b, "--ulp", 2, "--type", f"{target}=float2") == "differ"


def test_pixels_have_coordinates(scene):
    a, b = scene("pixels"), scene("pixels", moved=(200 * 30 + 17, 1))
    found = diff(a, b)["first_difference"]
    assert (found["coordinates"], found["lane"], found["tested"]) == ([17, 30], 1, "101")
    assert verdict(a, b, "--rtol", 0) == "match"


@pytest.mark.parametrize("longer, shorter", ["ab", "ba"])
def test_calls_that_part_never_match(longer, shorter, scene):
    traces = {longer: scene("floats", "reads_more"), shorter: scene("floats")}
    report = diff(traces["a"], traces["b"])
    assert (report["verdict"], report["compared"]) == ("incomplete", 1)
    assert report["parting"][longer]["call"] == scalar(traces[longer], "SELECT max(call_id) FROM enqueues")
    assert report["parting"][shorter]["call"] is None


def test_another_kernel_parts_the_calls(scene):
    text = cltape("diff", scene("floats"), scene("integers"), status=3).stdout
    assert "(kernel floats)" in text and "(kernel integers)" in text


def test_replays_with_snapshots_name_the_first_wrong_launch(recorded, tmp_path):
    trace, good, bad = recorded("chain", 7, 100), tmp_path / "good.cltape", tmp_path / "bad.cltape"
    replay(trace, "-o", good, "--snapshots")
    replay(trace, "-o", bad, "--snapshots", FAULT, bed="rusticl")
    assert verdict(trace, good) == "match"
    found = diff(good, bad)["first_difference"]
    assert found["launch"] == column(trace, "SELECT call_id FROM launches ORDER BY call_id")[7]
    assert (found["in_snapshot"], found["argument_name"], found["element"]) == (True, "out", 100)


def test_a_replay_that_crashed(recorded, trace):
    original = recorded("faults", "crashes")
    replay(original, FAULT, "-o", trace)
    report = diff(original, trace)
    assert (report["verdict"], report["first_difference"]["kernel"]) == ("crashed", "crashes")


@pytest.mark.parametrize("function, expected", [("clBuildProgram", "differ"), ("clGetDeviceIDs", "match")])
def test_status_codes_count_except_those_of_queries(function, expected, scene, trace):
    calls = column(scene("floats"), "SELECT id FROM calls WHERE function = ?", function)
    changed(scene("floats"), trace, f"UPDATE t_call SET status = -5 WHERE id = {calls[0]}")
    report = diff(scene("floats"), trace)
    assert report["verdict"] == expected
    assert [text for text in report["failures"] if "CL_OUT_OF_RESOURCES" in text] == report["failures"]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM t_data WHERE role = 2; DELETE FROM t_session WHERE key = 'payloads'",
        "INSERT INTO t_gap VALUES (3, 'lost' || char(27) || '[2J')",
        "INSERT INTO t_session VALUES ('cut_short', 'the disk was full')",
    ],
)
def test_what_either_side_lacks_is_incomplete(statement, scene, trace):
    changed(scene("floats"), trace, statement)
    assert (verdict(scene("floats"), trace), verdict(trace, scene("floats"))) == ("incomplete", "incomplete")
    assert "\x1b" not in cltape("diff", trace, scene("floats"), status=3).stdout


def test_a_trace_with_no_data_is_incomplete(scene):
    trace = scene("floats", options=["no_data"])
    report = diff(trace, trace)
    assert report["verdict"] == "incomplete" and "no_data" in report["reasons"][0]


@pytest.mark.parametrize("statement", ["UPDATE t_chunk SET bytes = x'00' || bytes", "DELETE FROM t_chunk"])
def test_equal_hashes_of_damaged_chunks_do_not_match(statement, scene, trace):
    changed(scene("floats"), trace, statement)
    assert_refused("diff", scene("floats"), trace, naming="damaged")
    assert_refused("diff", trace, scene("floats"), naming="damaged")


def test_equal_chunks_are_not_unpacked(scene, trace):
    # With a checksum that fits, only unpacking could notice that these are the bytes of another chunk.
    other = """SELECT renamed_checksum(checksum, hash, t_chunk.hash), bytes
        FROM t_chunk other WHERE length(bytes) < size LIMIT 1"""
    original = scene("floats", options=["snapshots", "fill_new_memory"])
    changed(original, trace, f"UPDATE t_chunk SET (checksum, bytes) = ({other})")
    assert diff(original, trace)["compared"] >= 2


@pytest.mark.parametrize(
    "args, naming",
    [
        (["--ulp", "-1"], "--ulp"),
        (["--rtol", "nan"], "--rtol"),
        (["--atol", "1,5"], "--atol"),
        (["--exact", "--ulp", "1"], "--exact"),
        (["--type", "float"], "MEMORY=TYPE"),
        (["--type", "1=quad"], "quad"),
        (["--type", "floats.result=float"], "floats.result"),
        (["third.cltape"], "two traces"),
    ],
)
def test_bad_arguments(args, naming, scene):
    assert_refused("diff", scene("floats"), scene("floats"), *args, naming=naming)
