"""A copy that was wrongly skipped is found by lint, and by diff against the form that always copies."""

import shutil
from pathlib import Path

import pytest
from support import ROOT, cltape, column, example, record, scalar, sql

WATCH = {"options": ["watch_host_memory"]}
# For each upload of the tuned form: the launch, from 0, and the argument that need it.
NEEDED = {
    "life": [(0, 0), (0, 1), (5, 0)],
    "heat": [(0, 0), (5, 0)],
    "nbody": [(0, 0), (0, 2), (4, 2)],
}


@pytest.fixture
def always(once):
    return lambda name: once(f"always-{name}", lambda path: record([example(name), "--edits"], path))


def findings(trace):
    return [f for f in cltape("lint", trace, "--json").json()["findings"] if f["rule"] != "leak"]


def diff(a, b, *arguments):
    return cltape("diff", a, b, "--json", *arguments, status=None).json()


@pytest.mark.parametrize("name", NEEDED)
def test_the_correct_forms(trace, always, name):
    record([example(name), "--edits", "--tuned"], trace, **WATCH)
    assert scalar(trace, "SELECT count(*) FROM calls WHERE function = 'clEnqueueWriteBuffer'") == len(
        NEEDED[name]
    )
    assert findings(trace) == findings(always(name)) == []
    assert "needed" not in column(trace, "SELECT need FROM skipped_copies")
    assert (
        diff(always(name), trace, "--launches")["verdict"]
        == diff(trace, always(name), "--launches")["verdict"]
        == "match"
    )


@pytest.mark.parametrize("name, upload", [(name, n) for name in NEEDED for n in range(len(NEEDED[name]))])
def test_a_forgotten_upload(trace, always, name, upload):
    record([example(name), "--edits", "--tuned", "--forget", upload + 1], trace, status=1, **WATCH)
    index, argument = NEEDED[name][upload]
    launch = column(trace, "SELECT call_id FROM launches")[index]
    (finding,) = findings(trace)
    assert (finding["rule"], finding["call"], finding["argument"]) == ("stale_input", launch, argument)
    first = diff(always(name), trace, "--launches")["first_difference"]
    assert (first["cause"], first["launch_b"], first["argument"], first["transfer_b"]) == (
        "input",
        launch,
        argument,
        None,
    )
    assert (
        scalar(always(name), "SELECT function FROM calls WHERE id = ?", first["transfer_a"])
        == "clEnqueueWriteBuffer"
    )
    assert scalar(trace, "SELECT min(call_id) FROM skipped_copies WHERE need = 'needed'") == launch


@pytest.mark.parametrize("flag", [["--fault"], ["--steps", 9]])
def test_launches_do_not_match_another_kernel_or_fewer_steps(trace, always, flag):
    record([example("life"), "--edits", "--tuned", *flag], trace, status=None)
    assert diff(always("life"), trace, "--launches")["verdict"] == "differ"


def test_plain_diff_finds_its_way_back(trace, always):
    record([example("life"), "--edits", "--tuned"], trace)
    report = diff(always("life"), trace)
    assert (report["verdict"], report["compared"], report["inserted"]) == ("incomplete", 1, [])
    assert {text.split(": ")[1] for text in report["missing"]} == {
        f"clEnqueue{way}Buffer on memory {n}" for way in ("Read", "Write") for n in (1, 2, 3)
    }
    record([example("life"), "--edits", "--tuned", "--forget", 3], trace, status=1, options=["force"])
    first = diff(trace, always("life"))["first_difference"]
    assert first["kernel"] is None and "the calls part" in first["message"]


@pytest.mark.parametrize(
    "options, known", [([], "no copy was made"), (["watch_host_memory"], "no copy was needed")]
)
def test_a_skipped_copy_says_what_is_known(trace, options, known):
    log = record([example("life"), "--tuned"], trace, options=[*options, "trace_skipped_copies"]).stderr
    (reason,) = column(trace, "SELECT DISTINCT reason FROM skipped_copies WHERE memory = 1")
    assert reason.startswith(known) and "uploaded earlier" in reason
    assert f"(state: uploaded earlier); {known}" in log
    assert [
        row["known"] for row in cltape("copies", trace, "--json").json()["skipped"] if row["memory"] == 1
    ] == [known]


JAVA = ROOT / "kernels" / "DirtyFlags.java"
JNA = Path("/usr/share/java/jna.jar")


def line_of(text):
    return next(n for n, line in enumerate(JAVA.read_text().splitlines(), 1) if text in line)


@pytest.mark.skipif(not (shutil.which("javac") and JNA.exists()), reason="needs a JDK and libjna-java")
def test_the_guide_finds_both_bugs_in_java(tmp_path):
    def run(flag, output):
        trace = tmp_path / f"{flag}.cltape"
        assert (
            record(["java", "-cp", JNA, JAVA, flag], trace, options=["watch_host_memory", "stacks"]).stdout
            == output
        )
        return trace

    always, stale, unread = (
        run("--always-copy", "right\n"),
        run("--forget-upload", "wrong\n"),
        run("--forget-read-back", "wrong\n"),
    )
    launch = line_of("clEnqueueNDRangeKernel")
    assert [(f["rule"], f["file"], f["line"]) for f in findings(stale)] == [
        ("stale_input", "DirtyFlags.java", launch)
    ]
    assert [(f["rule"], f["line"]) for f in findings(unread)] == [("unread_result", launch)]
    assert diff(always, stale, "--launches")["first_difference"]["launch_b"] == findings(stale)[0]["call"]
    sites = cltape("copies", always, "--json").json()["by_site"]
    assert {(row["file"], row["line"]) for row in sites if row["direction"] == "to_device"} == {
        ("DirtyFlags.java", line_of("clEnqueueWriteBuffer"))
    }
    frames = sql(
        stale,
        "SELECT function, line FROM stacks WHERE call_id = ? AND language = 'java'",
        findings(stale)[0]["call"],
    )
    assert {"function": "DirtyFlags.main", "line": line_of("runtime.warm")} in frames
