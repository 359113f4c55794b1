"""The findings of lint reach the other commands."""

import pytest
from support import assert_refused, cltape, column, program, record, replay

KEYS = (
    "rule severity call other_call file line kernel argument work_item source_line source_text memory offset"
    " bytes count message fix"
)


def test_the_three_forms_and_the_view(recorded):
    trace = recorded("mistakes", "read_too_soon")
    (finding,) = cltape("lint", trace, "--json", status=1).json()["findings"]
    assert set(KEYS.split()) <= set(finding)
    text = cltape("lint", trace, status=1).stdout
    assert (
        f"mistakes.c:{finding['line']}, 3 times" in text
        and finding["fix"] in text
        and text.endswith("1 error, 0 warnings, 0 notes\n")
    )
    (run,) = cltape("lint", trace, "--sarif", status=1).json()["runs"]
    (result,) = run["results"]
    assert (result["level"], run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"]) == (
        "error",
        "unordered_access",
    )
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == finding["line"]
    (row,) = cltape("query", trace, "SELECT * FROM findings", "--json").json()
    assert {**row, "call": row["call_id"], "trace": str(trace)} == {**finding, "call_id": finding["call"]}


def test_the_worst_status_wins(recorded, tmp_path):
    clean, gap, wrong = recorded("basic"), recorded("native_kernel"), recorded("mistakes", "read_too_soon")
    assert cltape("lint", clean).stdout.endswith("0 errors, 0 warnings, 0 notes\n")
    assert "native kernel" in cltape("lint", clean, gap, status=3).stdout
    assert [f["trace"] for f in cltape("lint", gap, wrong, "--json", status=1).json()["findings"]] == [
        str(wrong)
    ]
    assert "unordered_access" in cltape("lint", wrong, tmp_path / "none", status=2).stdout
    assert_refused("lint", tmp_path / "none", naming="none")
    assert cltape("query", clean, wrong, "SELECT trace FROM findings", "--json").json() == [
        {"trace": str(wrong)}
    ]


@pytest.mark.parametrize("arguments, rules", [([], ["never_written"]), (["fixed"], [])])
def test_record_and_summary_tell_of_errors(trace, arguments, rules):
    assert (
        "cltape lint" in record([program("mistakes"), "never_written", *arguments], trace).stderr
    ) == bool(rules)
    assert [row["rule"] for row in cltape("summary", trace, "--json").json()["lint_errors"]] == rules


def test_replay_names_the_upload_and_blames_no_kernel(recorded):
    trace = recorded("mistakes", "source_changed")
    first = replay(trace)["first_difference"]
    upload = column(trace, "SELECT id FROM calls WHERE function = 'clEnqueueWriteBuffer'")[0]
    assert (first["rule"], first["rule_call"], first["kernel"], first["launch"]) == (
        "host_memory_in_use",
        upload,
        None,
        None,
    )


def test_replay_names_a_changed_host_pointer(recorded):
    report = replay(recorded("mistakes", "host_pointer_changed"))
    assert report["verdict"] == "incomplete" and "host_pointer_unsynced" in report["reasons"][1]


def test_replay_blames_no_kernel_for_memory_that_was_not_checked(recorded):
    trace = recorded("mistakes", "large_source_changed")
    report = replay(trace)
    assert report["verdict"] == "incomplete" and "--watch-host-memory" in report["reasons"][0]
    first = replay(trace, "--device", "llvmpipe", bed="all")["first_difference"]
    assert first["kernel"] is None and "checked only in part" in first["message"]


def test_replay_explains_a_refused_argument(recorded):
    first = replay(recorded("mistakes", "struct_too_small"), "--device", "llvmpipe", bed="all")[
        "first_difference"
    ]
    assert (first["cause"], first["rule"]) == ("status", "argument_mismatch")


@pytest.mark.parametrize(
    "scene, how, shown",
    [
        ("two_queues", ["--against", "portable"], "the results change"),
        ("two_queues", ["--against", "portable", "--isolate"], "the results change"),
        ("two_queues", ["--repeat", 2], "the results change"),
        ("two_adders", ["--against", "portable"], "the same bytes"),
        ("read_too_soon", ["--against", "portable"], "the results change"),
    ],
)
def test_a_replay_that_takes_turns_shows_a_conflict(recorded, scene, how, shown):
    trace = recorded("mistakes", scene)
    first = replay(trace, *how)["first_difference"]
    assert first["cause"] == "unordered" and shown in first["message"]
    assert [first["rule_other_call"], first["rule_call"]] == column(
        trace, "SELECT call_id FROM enqueues LIMIT 2"
    )


@pytest.mark.parametrize("scene", [["two_halves"], ["two_counters"], ["two_queues", "fixed"]])
def test_a_correct_program_with_two_queues_still_matches(recorded, scene):
    assert replay(recorded("mistakes", *scene), "--against", "portable")["verdict"] == "match"
