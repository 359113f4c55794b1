"""Bytes that nothing wrote raise no alarm, and hide nothing."""

from pathlib import Path

import pytest
from support import assert_match, cltape, replay
from support.beds import OCLGRIND

BUILD_ID = b"\3\0\0\0GNU\0"  # the type and the owner of that ELF note
FILLED = ["fill_new_memory"]
TAIL = 10000 * 4
WAYS = [(FILLED, []), ([], ["--against", "portable"])]


def moved(element, by):
    return f"--build-options=-DAT={element} -DBY={by}"


@pytest.mark.parametrize("options, flags", WAYS)
def test_a_tail_is_left_out_even_if_it_is_written_here(options, flags, scene):
    trace = scene("leaves_tail", options=options)
    assert assert_match(trace, *flags)["unwritten_bytes"] >= TAIL
    assert assert_match(trace, *flags, moved(0, 8))["unwritten_bytes"] >= TAIL


@pytest.mark.parametrize("flipped, verdict", [(0, "match"), (1, "incomplete")])
def test_another_build_of_a_driver_is_another_driver(flipped, verdict, scene, tmp_path):
    trace, library = scene("leaves_tail", bed="oclgrind"), bytearray(Path(OCLGRIND).read_bytes())
    library[library.index(BUILD_ID) + len(BUILD_ID)] ^= flipped
    (tmp_path / "driver.so").write_bytes(library)
    (tmp_path / "driver.icd").write_text(f"{tmp_path}/driver.so\n")
    assert replay(trace, env={"OCL_ICD_VENDORS": f"{tmp_path}/"})["verdict"] == verdict


def test_a_result_that_leftovers_spoiled_only_in_the_recording(scene):
    """No fill is zero, so the first result is the same with each of them."""
    trace = scene("tests_leftovers", "reads_start_first", bed="oclgrind")
    found = replay(trace, bed="oclgrind")["first_difference"]
    assert (found["cause"], found["count"]) == ("depends_on_unwritten", 16)


@pytest.mark.parametrize("options, flags", WAYS)
def test_skipped_items_are_counted(options, flags, scene):
    found = replay(scene("leaves_tail", options=options), *flags, moved(0, -8))["first_difference"]
    assert (found["cause"], found["element"], found["count"]) == ("not_written", 29992, 8)


def test_a_plain_recording_tells_only_on_its_own_device(scene):
    trace = scene("leaves_tail")
    assert assert_match(trace)["unwritten_bytes"] == TAIL
    for report in (replay(trace, bed="rusticl"), replay(trace, moved(0, -8))):
        (reason,) = report["reasons"]
        assert report["verdict"] == "incomplete" and "--against" in reason and "fill_new_memory" in reason


@pytest.mark.parametrize("options, flags", [*WAYS, ([], [])])
def test_a_float_sum_into_unwritten_memory(options, flags, scene):
    found = replay(scene("accumulates", options=options), *flags)["first_difference"]
    assert (found["cause"], found["kernel"]) == ("depends_on_unwritten", "accumulates")


@pytest.mark.parametrize("options, flags", [*WAYS, ([], [])])
def test_a_result_of_unwritten_bytes_is_no_result(options, flags, scene):
    report = replay(scene("writes_nothing", options=options), *flags)
    assert (report["verdict"], report["compared"]) == ("incomplete", 0)


@pytest.mark.parametrize("kernel", ["writes_fill", "writes_fill_byte"])
def test_written_bytes_that_equal_the_fill_hide_nothing(kernel, scene):
    trace = scene(kernel, options=FILLED)
    assert assert_match(trace)["unwritten_bytes"] == 0
    assert replay(trace, moved(9, 1))["verdict"] == "incomplete"
    assert replay(trace, moved(9, 1), "--against", "portable")["verdict"] == "differ"


def test_two_filled_recordings(scene):
    whole, skipping = (scene("leaves_tail", moved=(0, by), options=FILLED) for by in (0, -8))
    report = cltape("diff", skipping, whole, "--json").json()
    assert report["unwritten_bytes"] == TAIL + 8 * 4
    found = cltape("diff", whole, skipping, "--json", status=1).json()["first_difference"]
    assert (found["cause"], found["count"]) == ("not_written", 8)
    cltape("diff", *(scene("writes_fill", moved=(0, by), options=FILLED) for by in (0, 1)), status=3)
