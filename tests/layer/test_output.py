"""Where the trace goes, what is never overwritten, and the recording options."""

import subprocess

import pytest
from support import (
    CLTAPE,
    LIBRARY,
    assert_match,
    assert_refused,
    cltape,
    column,
    program,
    quick_or_full,
    record,
    record_unchanged,
    recording,
    run,
    scalar,
    started,
    warnings,
)


def test_the_default_name(tmp_path):
    cltape("record", program("basic"), cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["basic.cltape"]


def test_the_default_name_with_no_launcher(tmp_path):
    run([program("basic")], env={"LD_PRELOAD": LIBRARY}, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["basic.cltape"]


@pytest.mark.parametrize("way", ["record", "preload"])
def test_a_name_with_spaces_and_accents(way, tmp_path):
    trace = tmp_path / "déjà vu, 'twice'.cltape"
    record([program("basic")], trace, way=way)
    assert_match(trace)


def test_an_unwritable_output_stops_record_before_the_program_starts(tmp_path):
    trace = tmp_path / "absent" / "t.cltape"
    assert_refused("record", "-o", trace, "--", "touch", tmp_path / "ran", naming=trace.parent)
    assert list(tmp_path.iterdir()) == []


def test_an_unwritable_output_is_one_warning_with_no_launcher(tmp_path):
    trace = tmp_path / "absent" / "t.cltape"
    (warning,) = warnings(record_unchanged([program("basic")], trace, way="preload").stderr)
    assert str(trace.parent) in warning


def test_an_existing_file_is_kept(trace):
    trace.write_text("precious")
    assert_refused("record", "-o", trace, "--", program("basic"), naming="--force")
    record_unchanged([program("basic")], trace, way="preload")
    assert trace.read_text() == "precious"


@pytest.mark.parametrize("way", ["record", "preload"])
def test_force_overwrites(way, trace):
    trace.write_text("stale")
    record([program("basic")], trace, way=way, options=["force"])
    assert list(trace.parent.iterdir()) == [trace]
    assert_match(trace)


def test_a_program_that_cannot_start(trace):
    result = record([trace.parent / "absent"], trace, status=None)
    assert result.status in (2, 127) and "absent" in result.stderr
    assert list(trace.parent.iterdir()) == []


def test_record_passes_on_arguments_and_exit_status(trace):
    script = '"$0" >/dev/null; printf "%s|" "$@"; exit 42'
    result = run(
        [CLTAPE, "record", "-o", trace, "sh", "-c", script, program("basic"), "--force", "a b"], status=42
    )
    assert result.stdout == "--force|a b|"


def test_an_unknown_word_is_named_and_recording_goes_on(trace):
    result = record([program("basic")], trace, way="preload", options=["No_Device_Timing", "sparkle"])
    (warning,) = warnings(result.stderr)
    assert "sparkle" in warning
    assert set(column(trace, "SELECT duration_ns FROM enqueues")) == {None}
    assert_match(trace)


def test_the_library_is_silent(trace):
    assert record([program("basic")], trace, way="preload").stderr == ""


@pytest.mark.parametrize("option", ["snapshots", "fill_new_memory", "no_device_timing", "minimize_copies"])
@pytest.mark.parametrize(
    "name", quick_or_full(["user_events", "host_access", "use_host_ptr", "nothing_added", "image_maps"], 2)
)
def test_options_do_not_disturb(name, option, trace):
    record_unchanged([program(name)], trace, options=[option])
    assert option in scalar(trace, "SELECT options FROM session")
    assert_match(trace)


def test_force_keeps_the_old_trace_until_the_new_one_is_finished(trace):
    record([program("basic")], trace)
    old = trace.read_bytes()
    command = recording([program("chatter"), 5], trace, options=["force"])
    with started(command, stdin=subprocess.PIPE) as process:
        process.stdout.readline()
        assert trace.read_bytes() == old
        process.communicate(timeout=60)
    assert list(trace.parent.iterdir()) == [trace]
    assert assert_match(trace)["compared"] == 20


def test_force_never_takes_a_live_trace(trace):
    with started(recording([program("chatter"), 5], trace), stdin=subprocess.PIPE) as process:
        process.stdout.readline()
        assert "still" in record([program("basic")], trace, options=["force"], status=2).stderr
        assert "still" in record([program("basic")], trace, way="preload", options=["force"]).stderr
        process.communicate(timeout=60)
    assert assert_match(trace)["compared"] == 20
