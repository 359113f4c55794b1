"""Pointers that extensions give: addresses of buffers, and of program-scope variables."""

import pytest
from support import (
    assert_caught,
    assert_match,
    assert_refused,
    cltape,
    column,
    program,
    quick_or_full,
    record_unchanged,
    scalar,
)


@pytest.mark.parametrize(
    "name, bed, kernel",
    quick_or_full([("device_addresses", "pocl7", "follow"), ("variable_pointer", "intel", "in_place")], 1),
)
def test_replayed_linted_and_extracted(name, bed, kernel, trace, tmp_path):
    record_unchanged([program(name)], trace, bed=bed)
    assert column(trace, "SELECT reason FROM gaps") == []
    assert column(trace, "SELECT DISTINCT verdict FROM copies") == ["needed"]
    assert_match(trace, bed=bed)
    assert assert_caught(trace, bed=bed)["kernel"] == kernel
    assert [
        finding for finding in cltape("lint", trace, "--json").json()["findings"] if finding["rule"] != "leak"
    ] == []
    cltape(
        "extract",
        trace,
        "--call",
        scalar(trace, "SELECT max(call_id) FROM launches"),
        "-o",
        tmp_path / "x",
        bed=bed,
    )
    assert_match(tmp_path / "x", bed=bed)
    assert_caught(tmp_path / "x", bed=bed)
    result = cltape("replay", trace, status=2)
    assert "cannot replay call" in result.stderr
    assert_refused("export", trace, "--format", "c", "-o", tmp_path / "c", naming="the export")
