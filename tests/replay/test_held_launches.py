"""A launch behind a user event has the inputs of the moment at which it ran, not of its call."""

import numpy as np
from support import assert_caught, assert_match, assert_refused, cltape, column, run

FRESH, RESULT = 100, 301


def launches(trace):
    return column(trace, "SELECT call_id FROM launches")


def arrays(trace, folder):
    cltape("export", trace, "--format", "npy", "--call", launches(trace)[-1], "-o", folder)
    return {file.name: set(np.load(file)) for file in folder.iterdir() if file.name != "1_out.in.npy"}


def test_the_numpy_export(recorded, tmp_path):
    found = arrays(recorded("gated_extract"), tmp_path / "npy")
    assert found == {"0_in.in.npy": {FRESH}, "1_out.out.npy": {RESULT}}


def test_the_extract(recorded, trace, tmp_path):
    source = recorded("gated_extract")
    listing = cltape("extract", source, "--call", *launches(source), "-o", trace).stdout
    assert "4 KiB of buffer 1, recorded on" in listing and "4 KiB of buffer 2, recorded on" in listing
    assert arrays(trace, tmp_path / "npy") == {"0_in.in.npy": {FRESH}, "1_out.out.npy": {RESULT}}
    assert_match(trace)
    assert_caught(trace)


def test_an_input_that_a_replay_must_give(recorded, trace, tmp_path):
    source = recorded("gated_extract", "computed")
    listing = cltape("extract", source, "--call", launches(source)[0], "-o", trace).stdout
    assert "4 KiB of buffer 1, replayed on" in listing
    assert arrays(trace, tmp_path / "npy")["0_in.in.npy"] == {RESULT}
    assert_match(trace)


def test_a_range_runs_in_the_order_in_which_it_ran(recorded, trace, tmp_path):
    source = recorded("gated_extract", "between")
    cltape("extract", source, "--calls", f"{launches(source)[0]}..", "-o", trace)
    assert arrays(trace, tmp_path / "npy")["0_in.in.npy"] == {FRESH}
    assert_match(trace)


def test_a_range_that_another_call_wrote_into_is_refused(recorded, trace):
    source = recorded("gated_extract", "between")
    (upload,) = column(source, "SELECT id FROM calls WHERE function = 'clEnqueueWriteBuffer'")
    calls = "{}..{}".format(*launches(source))
    assert_refused("extract", source, "--calls", calls, "-o", trace, naming=f"call {upload} wrote buffer 1")


def test_a_launch_that_never_ran_is_refused(recorded, trace):
    source = recorded("gated_extract", "never")
    assert_refused("extract", source, "--call", *launches(source), "-o", trace, naming="did not run")


def test_the_c_export(recorded, tmp_path):
    cltape("export", recorded("gated_extract"), "--format", "c", "-o", tmp_path / "c")
    run(["sh", "-c", "sh build.sh && ./reproduce"], cwd=tmp_path / "c")
