"""Replay on another implementation than the one that was recorded."""

import pytest
from support import (
    assert_caught,
    assert_match,
    assert_refused,
    cltape,
    program,
    quick_or_full,
    record,
    replay,
    run,
)


@pytest.mark.parametrize("device", ["rusticl", "OCLGRIND"])
@pytest.mark.parametrize(
    "name",
    quick_or_full(
        ["basic", "fill_copy", "maps", "compile_link", "includes", "image_kernel", "platforms"],
        ["maps", "image_kernel"],
    ),
)
def test_from_pocl(name, device, recorded):
    report = assert_match(recorded(name), "--device", device, bed="all")
    assert "pthread" not in str(report["device"])
    assert_caught(recorded(name), "--device", device, bed="all")


@pytest.mark.parametrize("bed", ["rusticl", "oclgrind"])
def test_to_pocl_when_the_recorded_device_is_absent(bed, trace):
    record([program("basic")], trace, bed=bed)
    assert "pthread" in str(assert_match(trace)["device"])


def test_the_recorded_device_is_preferred_and_named(recorded):
    result = cltape("replay", recorded("basic"), bed="all")
    assert "pthread" in result.stdout + result.stderr


@pytest.mark.parametrize("device", ["0:0", "cpu", "Portable"])
def test_ways_to_name_a_device(device, recorded):
    assert_match(recorded("basic"), "--device", device)


def test_devices_lists_every_implementation():
    for flags in ([], ["--json"]):
        listing = cltape("devices", *flags, bed="all")
        assert all(name in listing.stdout for name in ("pthread", "llvmpipe", "Oclgrind"))
    assert listing.json()


@pytest.mark.parametrize("name", ["sub_devices", "out_of_order"])
def test_a_missing_feature_is_adapted_to_and_listed(name, recorded):
    assert assert_match(recorded(name), bed="rusticl")["adaptations"]


def test_missing_svm_is_refused(recorded):
    assert "SVM" in cltape("replay", recorded("svm_coarse"), bed="rusticl", status=2).stderr


def test_a_binary_is_tied_to_the_source_it_was_built_from(recorded):
    assert_match(recorded("binary"), bed="rusticl")


def test_a_cached_binary_needs_force_source(tmp_path):
    command = [program("cached_binary"), tmp_path / "cache.bin"]
    plain = run(command)
    tied, free = tmp_path / "tied.cltape", tmp_path / "free.cltape"
    assert "--force-source" in record(command, tied).stderr
    assert_match(tied)
    assert "--force-source" in cltape("replay", tied, bed="rusticl", status=2).stderr

    assert record(command, free, options=["force_source"]).stdout == plain.stdout
    assert_match(free, bed="rusticl")
    assert_caught(free, bed="rusticl")


def test_a_program_that_insists_on_its_binary_gets_advice(tmp_path, trace):
    command = [program("cached_binary"), tmp_path / "cache.bin"]
    run(command)
    result = record([*command, "insist"], trace, options=["force_source"], status=None)
    assert result.status != 0 and "Empty its cache" in result.stderr


def test_no_device_at_all(recorded):
    assert_refused("replay", recorded("basic"), bed="none", naming="device")


def test_kernel_printf_goes_to_standard_error(recorded):
    result = cltape("replay", recorded("kernel_printf"), "--json")
    assert result.json()["verdict"] == "match"
    assert "work-item 7 speaks" in result.stderr


def test_a_build_that_now_fails_shows_the_log(recorded):
    result = cltape("replay", recorded("basic"), "--build-options=-Dget_global_id=planted+", status=2)
    assert "cannot build program 1" in result.stderr and "expected" in result.stderr


def test_launches_with_no_result_are_incomplete(recorded):
    report = replay(recorded("no_result"))
    assert (report["verdict"], report["compared"]) == ("incomplete", 0) and report["reasons"]


def test_a_trace_with_no_data_is_not_a_match(recorded):
    result = cltape("replay", recorded("basic", options=["no_data"]), status=None)
    assert result.status in (2, 3) and "data" in result.stdout + result.stderr, str(result)
