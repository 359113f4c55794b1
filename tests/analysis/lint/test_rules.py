"""Each rule finds its mistake in tests/programs/special/mistakes.c, and nothing in the corrected twin."""

import re

import pytest
from support import ROOT, cltape, program, record, scalar

LINES = (ROOT / "tests" / "programs" / "special" / "mistakes.c").read_text().splitlines()

# Scene: its rule and severity, and the function that makes its calls if that is another.
MISTAKES = {
    "read_too_soon": ("unordered_access", "error"),
    "two_queues": ("unordered_access", "warning", "launch_on_two_queues"),
    "sub_buffer_and_parent": ("unordered_access", "error"),
    "rectangles": ("unordered_access", "error"),
    "only_polled": ("unordered_access", "warning"),
    "source_changed": ("host_memory_in_use", "error", "change_source"),
    "large_source_changed": ("host_memory_in_use", "error", "change_source"),
    "destination_reused": ("host_memory_in_use", "error"),
    "read_not_awaited": ("read_not_awaited", "error"),
    "host_pointer_changed": ("host_pointer_unsynced", "error"),
    "upload_missed": ("stale_input", "warning"),
    "result_unread": ("unread_result", "warning"),
    "used_while_mapped": ("used_while_mapped", "error"),
    "never_written": ("never_written", "error"),
    "read_only_written": ("access_flag", "error"),
    "write_only_read": ("access_flag", "error"),
    "struct_too_small": ("argument_mismatch", "error"),
    "wrong_image": ("argument_mismatch", "error"),
    "restrict_broken": ("argument_mismatch", "warning"),
    "image_twice": ("argument_mismatch", "error"),
    "argument_released": ("released_too_early", "error"),
    "svm_freed": ("released_too_early", "error"),
    "wait_not_flushed": ("missing_flush", "error"),
    "poll_not_flushed": ("missing_flush", "error"),
    "failure_ignored": ("failed_call", "warning"),
    "leak": ("leak", "note"),
}
WATCHED = {"large_source_changed", "upload_missed", "staging", "next_frame", "freed_arrays"}


def marked_lines(function, mark):
    """The lines of the statement that carries the mark."""
    start = next(n for n, line in enumerate(LINES) if line.startswith(f"static void {function}("))
    for n in range(start, LINES.index("}", start)):
        if f"/* {mark} */" in LINES[n]:
            return range(n + 1 - (not re.search(r"(;|\{|\*/|\))$", LINES[n - 1])), n + 2)
    return None


def findings(trace, scene, *arguments):
    record(
        [program("mistakes"), scene, *arguments], trace, options=["watch_host_memory"] * (scene in WATCHED)
    )
    result = cltape("lint", trace, "--json", status=None)
    found = [
        f for f in result.json()["findings"] if (scene, f["rule"]) != ("large_source_changed", "stale_input")
    ]
    found = [f for f in found if scene == "leak" or f["rule"] != "leak"]
    assert result.status == any(finding["severity"] == "error" for finding in found)
    return found


@pytest.mark.parametrize("scene", MISTAKES)
def test_a_mistake(trace, scene):
    rule, severity, function = (*MISTAKES[scene], scene)[:3]
    (finding,) = findings(trace, scene)
    assert (finding["rule"], finding["severity"]) == (rule, severity)
    assert finding["file"].endswith("mistakes.c") and finding["line"] in marked_lines(function, "guilty")
    if other := marked_lines(function, "other"):
        assert finding["other_line"] in other
    assert finding["message"] and finding["fix"]


@pytest.mark.parametrize("scene", [*MISTAKES, "staging", "next_frame", "freed_arrays"])
def test_a_correct_program(trace, scene):
    assert findings(trace, scene, "fixed") == []


def test_a_finding_has_the_details(trace):
    (finding,) = findings(trace, "read_too_soon")
    launch = scalar(trace, "SELECT min(call_id) FROM launches")
    expected = {
        "call": launch + 1,
        "other_call": launch,
        "kernel": "add",
        "argument": 0,
        "memory": 1,
        "offset": 0,
        "bytes": 4096,
        "count": 3,
    }
    assert expected.items() <= finding.items()
    assert f"Make call {launch + 1} wait for the event of call {launch}" in finding["fix"]


@pytest.mark.parametrize(
    "scene, word", [("source_changed", 700), ("host_pointer_changed", 100), ("upload_missed", 100)]
)
def test_the_bytes_that_changed_on_the_host(trace, scene, word):
    (finding,) = findings(trace, scene)
    assert finding["offset"] <= 4 * word < finding["offset"] + finding["bytes"] <= finding["offset"] + 256


def test_both_sizes_of_an_argument(trace):
    (finding,) = findings(trace, "struct_too_small")
    assert (finding["kernel"], finding["argument"]) == ("apply", 1)
    assert "passes 5 bytes" in finding["message"] and "has 8" in finding["message"]


def test_what_a_default_recording_did_not_check(trace):
    record([program("mistakes"), "large_source_changed"], trace)
    assert any("only 64 KiB" in text for text in cltape("lint", trace, "--json").json()["unchecked"])
