"""cl_khr_command_buffer, in each version that a bed has."""

import pytest
from support import (
    assert_caught,
    assert_match,
    cltape,
    column,
    over,
    program,
    quick_or_full,
    record,
    record_unchanged,
    replay,
    scalar,
)

# The first can update nothing, the second a launch's size, and the third its arguments too.
WITH_EXTENSION = ["pocl", "pocl7", "intel"]
ORDINARY = "as ordinary ones"


@pytest.fixture
def buffered(once):
    def get(bed="pocl", kind=None):
        env = {"COMMAND_BUFFER": kind} if kind else {}
        return once(
            f"buffered-{bed}-{kind}.cltape",
            lambda path: record_unchanged([program("command_buffer")], path, bed=bed, env=env),
        )

    return get


def is_ordinary(report):
    return any(ORDINARY in text for text in report["adaptations"])


@pytest.mark.parametrize("source", WITH_EXTENSION)
@pytest.mark.parametrize("target", quick_or_full([*WITH_EXTENSION, "rusticl"], 2))
def test_each_replays_on_each(buffered, source, target):
    report = assert_match(buffered(source), bed=target)
    lacks_updates = (
        WITH_EXTENSION.index(target) < WITH_EXTENSION.index(source) if target in WITH_EXTENSION else True
    )
    assert is_ordinary(report) == lacks_updates, report


@pytest.mark.parametrize("bed", WITH_EXTENSION)
def test_a_changed_kernel_is_caught(buffered, bed):
    assert assert_caught(buffered(bed), bed=bed)["kernel"] == "advance"


def test_the_commands_are_in_the_views(buffered):
    trace = buffered("intel")
    assert column(trace, "SELECT kernel FROM launches") == ["advance"] * 6
    assert scalar(trace, "SELECT count(*) FROM copies WHERE direction = 'on_device'") == 6
    assert (
        column(trace, "SELECT duration_ns > 0 FROM enqueues WHERE function = 'clEnqueueCommandBufferKHR'")
        == [1] * 3
    )
    inputs = column(trace, "SELECT memory FROM launch_args WHERE idx = 0 ORDER BY call_id")
    assert inputs == [1, 4, 1, 4, 2, 4]
    assert (
        column(
            trace,
            "SELECT DISTINCT function FROM calls WHERE function GLOB '*Clone*' OR function GLOB 'clRetain*'",
        )
        == []
    )
    assert (
        "clCommandFillBufferKHR(command_buffer=1, command_queue=NULL, properties=NULL, buffer=3"
        in cltape("dump", buffered()).stdout
    )


def test_a_launch_is_extracted_and_shown(buffered, tmp_path):
    trace = buffered()
    launch = column(trace, "SELECT call_id FROM launches")[2]
    cltape("extract", trace, "--call", launch, "-o", tmp_path / "x.cltape")
    assert_match(tmp_path / "x.cltape")
    assert_caught(tmp_path / "x.cltape")
    before, after = (
        cltape("show", trace, "--call", launch, "--argument", name, "--json").json()["objects"][0]["values"][
            0
        ]["value"]
        for name in ("in", "out")
    )
    assert after == (3 * before + 1) % 2**32


def test_against_names_the_first_launch(buffered):
    report = replay(buffered(), "--against", "0", "--build-options=-DFAULT")
    assert report["first_difference"]["launch"] == scalar(buffered(), "SELECT min(call_id) FROM launches")


@pytest.mark.parametrize("bed", ["pocl", "pocl7"])
def test_lint_finds_a_missing_sync_point(buffered, bed):
    assert cltape("lint", buffered(bed, "unordered"), "--json").json()["findings"] == []
    assert_match(buffered(bed, "unordered"), bed=bed)
    assert_match(buffered(bed, "unordered"), "--against", "0", bed=bed)
    racy = buffered(bed, "racy")
    findings = cltape("lint", racy, "--json", status=1).json()["findings"]
    pairs = {
        (finding["other_call"], finding["call"])
        for finding in findings
        if finding["rule"] == "unordered_access"
    }
    copy = scalar(racy, "SELECT min(id) FROM calls WHERE function = 'clEnqueueCopyBuffer'")
    assert (scalar(racy, "SELECT min(call_id) FROM launches"), copy) in pairs


def test_an_unknown_version_is_a_gap(trace):
    record(over("odd_driver", program("command_buffer")), trace)
    report = replay(trace)
    assert report["verdict"] == "incomplete" and "a version of its extension" in str(report["reasons"])
