"""cltape extract: what an extract holds, where that came from, and what is refused."""

import os
import re
import shlex
import stat

import pytest
from support import (
    BUILD,
    ROOT,
    assert_caught,
    assert_match,
    assert_refused,
    cltape,
    column,
    program,
    quick_or_full,
    record,
    replay,
    run,
    scalar,
    sql,
)

INPUT, RESULT = 0, 2
FAULTY = 499  # among the launches of `planted`
ANY_LAUNCH = "SELECT max(call_id) FROM launches"


def launches(trace):
    return column(trace, "SELECT call_id FROM launches")


def labels(trace):
    return column(trace, "SELECT name FROM marks")


def hashes(trace, role):
    return column(trace, "SELECT hashes FROM t_data WHERE role = ? ORDER BY call", role)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.cltape"


@pytest.fixture
def extract(out):
    return lambda trace, *args, **how: cltape("extract", trace, *args, "-o", out, "--force", **how).stdout


@pytest.fixture
def wrong(once):
    """`planted` as recorded on a device that gets one value wrong."""
    return once("wrong.cltape", lambda path: record([program("planted")], path, bed="rusticl", status=1))


def test_one_launch_and_nothing_else(recorded, extract, out):
    trace = recorded("faults", "skips_items")
    before = trace.read_bytes()
    extract(trace, "--call", launches(trace)[1])
    assert trace.read_bytes() == before
    assert column(out, "SELECT kernel FROM launches") == ["skips_items"]
    assert scalar(out, "SELECT count(*) FROM programs") == 1
    assert column(out, "SELECT id FROM memory") == column(
        trace, "SELECT memory FROM launch_args WHERE call_id = ?", launches(trace)[1]
    )
    assert stat.S_IMODE(out.stat().st_mode) == 0o600 and list(out.parent.iterdir()) == [out]
    cltape("check", out)
    assert_match(out)
    assert_caught(out)


def test_an_extract_can_be_extracted_from(recorded, extract, out, tmp_path):
    extract(recorded("chain", 7, 100), "--calls", "30..60")
    first = out.rename(tmp_path / "first.cltape")
    extract(first, "--call", launches(first)[0])
    assert any("taken from the extract of calls" in label for label in labels(out))
    assert_match(out)


def test_a_wrong_output_survives(wrong, extract, out):
    text = extract(wrong, "--call", launches(wrong)[FAULTY], "--device", "portable", bed="all")
    assert hashes(out, RESULT) == hashes(wrong, RESULT)[:1]
    assert re.search("input .*replayed on .*Portable", "\n".join(labels(out)))
    assert re.match("expected .*recorded on .*rusticl", labels(out)[-1])
    assert "Wrong result" in text
    assert replay(out)["first_difference"]["element"] == 77
    assert_match(out, bed="rusticl")


def test_a_wrong_input_survives(wrong, extract, out):
    extract(wrong, "--call", launches(wrong)[FAULTY + 1], "--device", "portable", bed="all")
    assert hashes(out, INPUT) == hashes(wrong, RESULT)[:1]
    assert re.match("expected .*replayed on .*Portable", labels(out)[-1])
    assert "Portable" in scalar(out, "SELECT platform FROM devices WHERE id = (SELECT device FROM queues)")
    assert_match(out)


def test_a_read_back_proves_nothing_past_another_launch(wrong, extract, out):
    extract(wrong, "--call", launches(wrong)[FAULTY + 3], "--device", "portable", bed="all")
    assert not any("recorded" in label for label in labels(out))


def test_snapshots_need_no_replay(recorded, extract, out):
    trace = recorded("chain", 7, 100, options=["snapshots"])
    extract(trace, "--call", launches(trace)[7])
    assert not any("replayed" in label for label in labels(out))
    assert assert_caught(out)["element"] == 100


def test_the_first_launch_that_differs(wrong, extract, out):
    text = extract(wrong, "--device", "rusticl", "--against", "portable", "--ulp", 3, bed="all")
    assert scalar(out, "SELECT derived FROM session") == f"extract of call {launches(wrong)[FAULTY]}"
    assert_match(out)
    assert scalar(out, "SELECT count(*) FROM devices") == 1
    report = text[text.index("###") :]
    assert all(part in report for part in ["relay", "[77]", "llvmpipe", "driver"])
    assert scalar(out, "SELECT driver FROM devices") in report
    (command,) = re.findall(r"^    cltape (replay .*)", report, re.M)
    assert "--ulp 3" in command
    assert "[77]" in cltape(*shlex.split(command), bed="all", cwd=out.parent, status=1).stdout


@pytest.mark.parametrize("name, left_out", [(("chain", 7, 100), 1), (("sub_buffers",), 0)])
def test_earlier_contents_are_kept_only_if_they_matter(name, left_out, recorded, extract, out):
    trace = recorded(*name)
    extract(trace, "--call", launches(trace)[-1])
    assert sum("left out" in label for label in labels(out)) == left_out
    assert len(hashes(out, INPUT)) == 1
    assert_match(out)


def test_only_the_sub_buffer_in_use_is_stored(recorded, extract, out):
    trace = recorded("sub_buffers")
    extract(trace, "--call", launches(trace)[1])
    assert sql(out, "SELECT DISTINCT offset, size FROM t_data") == [{"offset": 2048, "size": 2048}]


@pytest.mark.parametrize("kernel", quick_or_full(["leaves_tail", "leaves_padding"], 1))
@pytest.mark.parametrize("whole", quick_or_full([False, True], 1))
def test_bytes_that_nothing_wrote_raise_no_alarm(kernel, whole, recorded, extract, out):
    trace = recorded("faults", kernel)
    assert "unwritten:" in extract(trace, *(["--calls", "1.."] if whole else ["--call", launches(trace)[1]]))
    assert_match(out)
    assert_match(out, bed="rusticl")
    assert_caught(out)


@pytest.mark.parametrize("bed", quick_or_full(["pocl", "basic"], 1))
def test_the_launch_that_crashed(bed, trace, extract, out, tmp_path):
    assert record([program("planted"), "crash"], trace, bed=bed, status=None).status > 128
    launch = replay(trace, bed=bed)["first_difference"]["launch"]
    assert launch == launches(trace)[FAULTY]
    assert "Crash" in extract(trace, "--call", launch, bed=bed)
    assert len(launches(out)) == 1
    assert replay(out, bed=bed)["verdict"] == "crashed"
    cltape("export", out, "--format", "c", "-o", tmp_path / "c")
    run(["sh", "build.sh"], cwd=tmp_path / "c")
    assert (
        run(["sh", "-c", "ulimit -c 0; ./reproduce"], cwd=tmp_path / "c", bed=bed, status=None).status > 128
    )


def test_the_launch_that_hung(trace, extract, out):
    record([program("planted"), "hang"], trace, status=9)
    assert "Hang" in extract(trace, "--call", launches(trace)[FAULTY], "--timeout", 2)
    assert replay(out, "--timeout", 1)["verdict"] == "hung"


def test_it_says_what_it_holds_and_leaves_out_who_made_it_unless_asked(recorded, extract, out):
    trace = recorded("includes")
    (session,) = sql(trace, "SELECT command, host FROM session")
    text = extract(trace, "--call", scalar(trace, ANY_LAUNCH), "--no-anonymous")
    assert all(part in text for part in [session["command"], session["host"], "deep.h", "4 KiB of buffer"])
    assert sql(out, "SELECT command, host FROM session") == [session]
    assert b"cltape-includes" in out.read_bytes()

    text = extract(trace, "--call", scalar(trace, ANY_LAUNCH))
    assert sql(out, "SELECT command, host, pid FROM session") == [
        {"command": "includes", "host": None, "pid": None}
    ]
    for private in ["cltape-includes", str(BUILD)]:
        assert private not in text and private.encode() not in out.read_bytes()
    assert_match(out)
    assert_caught(out)


def test_an_odd_name_stays_text(recorded, tmp_path):
    trace, name = recorded("basic"), "-it's é `x`.cltape"
    text = cltape(
        "extract", trace, "--call", scalar(trace, ANY_LAUNCH), f"--output={name}", cwd=tmp_path
    ).stdout
    (command,) = re.findall(r"^    cltape (replay .*)", text, re.M)
    cltape(*shlex.split(command), cwd=tmp_path)


@pytest.mark.parametrize(
    "args, naming",
    [
        (["--call", 1], "call 1 is not a launch: it is clGetPlatformIDs"),
        (["--call", 99999], "not in the trace"),
        (["--call", "x"], "--call"),
        (["--calls", "1..2"], "no launch"),
        (["--calls", "99999.."], "no launch"),
        (["--calls", "9..3"], "--calls"),
        ([], "exactly one"),
        (["--call", 1, "--calls", "1..2"], "exactly one"),
        (["--calls", "1..", "--device", "absent"], "absent"),
        (["--against", "portable"], "no launch differs"),
    ],
)
def test_bad_input_leaves_nothing(args, naming, recorded, out):
    assert_refused("extract", recorded("basic"), *args, "-o", out, naming=naming, env={"TMPDIR": out.parent})
    assert list(out.parent.iterdir()) == []


@pytest.mark.parametrize(
    "name, options, naming",
    [("basic", ["no_data"], "no_data"), ("native_kernel", [], "could not be recorded")],
)
def test_what_was_not_recorded_is_refused(name, options, naming, recorded, out):
    assert_refused("extract", recorded(name, options=options), "--calls", "1..", "-o", out, naming=naming)
    assert list(out.parent.iterdir()) == []


def test_nothing_is_overwritten(trace, out):
    record([program("basic")], trace)
    out.write_text("mine")
    assert_refused("extract", trace, "--calls", "1..", "-o", out, naming="--force")
    assert_refused("extract", trace, "--calls", "1..", "-o", trace, "--force", naming="being read")
    assert out.read_text() == "mine"
    assert_match(trace)


@pytest.mark.full
def test_the_commands_of_the_page(tmp_path):
    page = (ROOT / "docs" / "bug-reports.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines()
    script = [
        re.sub(r"(.*?) +# exits with 1$", r"status=0; \1 || status=$?; test $status = 1", s) for s in lines
    ]
    (tmp_path / "app").symlink_to(program("planted"))
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "GOOD": "portable", "BAD": "rusticl"}
    run(["sh", "-exc", "\n".join(script)], bed="all", env=env, cwd=tmp_path)
    attached = run(["tar", "tf", tmp_path / "bug.tar.gz"]).stdout.split()
    assert "bug.cltape" in attached and any(name.endswith(".cl") for name in attached)
    assert [len(launches(tmp_path / f"{name}.cltape")) for name in ("bug", "last", "tail")] == [1, 1, 2]
