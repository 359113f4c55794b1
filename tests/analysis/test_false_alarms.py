"""What is sound is not called wrong, and what is wrong is not blamed on the innocent."""

import re

import pytest
from support import assert_caught, assert_match, assert_refused, cltape, over, program, record
from support import record_unchanged, replay, scalar


@pytest.mark.parametrize(
    "name, bed",
    [
        ("read_feeds_write", "pocl"),
        ("profiling_poll", "pocl"),
        ("image_array_pitch", "pocl"),
        ("image_array_pitch", "rusticl"),
        ("image_array_pitch", "oclgrind"),
        ("numbers_like_pointers", "pocl"),
        ("harmless_query", "intel"),
    ],
)
def test_a_sound_program_matches(name, bed, trace):
    record_unchanged([program(name)], trace, bed=bed)
    assert_match(trace, bed=bed)


def test_a_blocking_write_that_returns_before_it_ends(trace):
    record_unchanged([program("early_blocking_write")], trace, bed="intel")
    assert_match(trace, bed="intel")
    assert_caught(trace, bed="intel")
    assert "host_pointer_unsynced" not in cltape("lint", trace).stdout


@pytest.mark.parametrize("offset, rules", [(1024, []), (256, ["never_written"])])
def test_an_image_lies_in_its_buffer_at_its_slice_pitch(offset, rules, trace):
    record([program("slices_of_buffer"), offset], trace, bed="oclgrind")
    findings = cltape("lint", trace, "--json", status=None).json()["findings"]
    assert [each["rule"] for each in findings if each["rule"] == "never_written"] == rules


@pytest.mark.full
def test_a_source_over_the_limit_is_not_called_a_binary(trace):
    said = record([program("huge_source")], trace).stderr
    report = replay(trace)
    assert report["verdict"] == "incomplete" and "the source has 256 MiB" in report["reasons"][0]
    assert "binar" not in said + str(report["reasons"])


def test_a_header_that_has_include_finds(trace, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "cfg.h").write_text("#define K 7\n")
    record([program("has_include")], trace, cwd=tmp_path)
    record([program("has_include")], tmp_path / "without.cltape")
    assert_match(trace)
    assert_match(tmp_path / "without.cltape", cwd=tmp_path)
    assert cltape("diff", trace, tmp_path / "without.cltape", "--json", status=1).json()["differing"] == 1


def test_the_host_writes_beside_a_running_kernel(recorded):
    report = replay(recorded("host_writes_other_half"))
    assert report["verdict"] == "incomplete" and "the host may have written" in report["reasons"][0]


def test_threads_whose_order_no_times_tell(trace):
    # Whether the calls overlap is up to the scheduler, unless the way to the driver is slow.
    record(over("dawdler", program("threads_no_times")), trace, bed="rusticl")
    report = replay(trace, bed="rusticl")
    assert report["verdict"] == "incomplete" and "order" in " ".join(report["reasons"])
    assert scalar(trace, "SELECT count(duration_ns) FROM launches") == 0


def test_a_kernel_that_no_longer_reads_unwritten_memory(recorded, tmp_path):
    trace, against = recorded("fixed_uninitialised"), ["--against", "portable"]
    assert replay(trace, *against)["first_difference"]["cause"] == "depends_on_unwritten"
    cltape("export", trace, "--format", "sources", "-o", tmp_path / "src")
    file = tmp_path / "src" / "program1.cl"
    file.write_text(file.read_text().replace("+=", "="))
    report = replay(trace, *against, "--sources", file.parent)
    assert report["verdict"] == "incomplete" and "reference" in " ".join(report["reasons"])


def test_an_extract_does_not_start_a_program_scope_variable_anew(recorded, trace):
    whole = recorded("program_scope_variable")
    last = scalar(whole, "SELECT max(call_id) FROM launches")
    assert_refused("extract", whole, "--call", last, "-o", trace, naming="program-scope variable")
    cltape("extract", whole, "--calls", f"1..{last}", "-o", trace)
    assert_match(trace)


def test_the_fill_is_no_part_of_an_extracts_error(recorded, trace):
    devices = ["--device", "llvmpipe", "--against", "portable"]
    text = cltape("extract", recorded("extract_error_norm"), *devices, "-o", trace, bed="all").stdout
    assert re.search(r"relative L2 error\D*0\.5\b", text) and "256 of 256" in text


def test_a_local_size_that_does_not_divide(recorded):
    assert_refused("replay", recorded("basic"), "--local-size", "advance=7", naming="7 does not divide")


def test_a_probe_does_not_hide_a_wrong_result(recorded):
    report = replay(recorded("probe_hides_difference"), "--build-options=-DSKEW=1", bed="rusticl")
    assert report["first_difference"]["kernel"] == "count"


def test_a_race_is_found_with_no_repeat_asked_for(trace):
    two_threads = {"POCL_PTHREAD_MIN_THREADS": 2}
    record([program("faults"), "races"], trace, env=two_threads)
    assert replay(trace, env=two_threads)["first_difference"]["cause"] == "varies"


OTHER_DEVICE = {"POCL_DEVICES": "basic"}


@pytest.mark.parametrize("env", [{}, OTHER_DEVICE], ids=["same", "other"])
@pytest.mark.parametrize("scene", ["numbers", "follows"])
def test_numbers_are_told_from_pointers(scene, env, recorded):
    trace = recorded("look_alikes", scene)
    assert replay(trace, env=env)["verdict"] == "match"
    assert replay(trace, "--build-options=-DFAULT", env=env)["first_difference"]["kernel"] == "hash"


def test_a_number_among_pointers_is_no_fault_of_another_device(recorded):
    report = replay(recorded("look_alikes", "numbers", "follows"), env=OTHER_DEVICE)
    assert report["verdict"] == "incomplete" and "a number for a pointer" in report["reasons"][0]
