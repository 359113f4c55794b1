"""export --format c: the program compiles clean, passes, and fails once its kernel is changed."""

import random
import re
import shutil
import sqlite3

import pytest
from support import (
    FULL,
    ROOT,
    assert_refused,
    cltape,
    column,
    example,
    first_able_bed,
    program,
    programs_in,
    quick_or_full,
    record,
    run,
    scalar,
    sql,
)
from support.real import PYTHON, REAL

EXAMPLES = sorted(source.stem for source in (ROOT / "kernels").glob("*.cl"))

FAULT = "#define FAULT\n"


def export(trace, folder):
    """Exports and compiles, with no warning. Gives the program."""
    cltape("export", trace, "--format", "c", "-o", folder)
    command = (folder / "build.sh").read_text().strip()
    assert "\n" not in command
    run(["sh", "-c", f"{command} -Wall -Wextra -Werror"], cwd=folder)
    return folder / "reproduce"


def change_kernels(reproduce):
    for file in reproduce.parent.glob("*.cl"):
        file.write_bytes(FAULT.encode() + file.read_bytes())


def spoil_kernel(reproduce, part):
    """For sources that know nothing of FAULT: the extract's kernel spoils its first buffer, and returns."""
    kernel = scalar(part, "SELECT kernel FROM launches")
    outputs = column(
        part,
        (
            "SELECT name FROM launch_args JOIN memory m ON m.id = memory"
            " WHERE kind <> 'image' AND access <> 'read' ORDER BY idx LIMIT 1"
        ),
    )
    body = "".join(f" *(__global uint *){name} = 0x7FC12345;" for name in outputs) + " return;"
    # In morphology.cl a macro makes the kernels, from its parameter `name`.
    head = re.compile(rf"\bvoid\s+({kernel}|name)\s*\([^{{;]*\{{".encode())
    for file in reproduce.parent.glob("*.cl"):
        file.write_bytes(head.sub(rb"\g<0>" + body.encode(), file.read_bytes()))


def assert_passes(*command, **how):
    result = run(command, **how)
    assert "PASSED" in result.stdout, str(result)
    return result.stdout


def assert_fails(*command, **how):
    result = run(command, status=1, **how)
    assert "results differ" in result.stdout, str(result)
    return result.stdout


def assert_passes_until_changed(trace, folder, **how):
    reproduce = export(trace, folder)
    assert_passes(reproduce, **how)
    change_kernels(reproduce)
    assert_fails(reproduce, **how)


def launches_of(trace):
    return sql(
        trace,
        (
            "SELECT kernel, global_size, local_size, idx, name, iif(memory, NULL, value) AS value"
            " FROM launches JOIN launch_args USING (call_id) ORDER BY call_id, idx"
        ),
    )


def assert_records_the_same(reproduce, trace, **how):
    again = reproduce.with_name("again.cltape")
    assert "PASSED" in record([reproduce], again, **how).stdout
    assert launches_of(again) == launches_of(trace)
    if column(trace, "SELECT count(DISTINCT thread) FROM calls") == [1]:  # diff pairs threads
        assert cltape("diff", trace, again, "--json").json()["compared"] > 0


def assert_extracts_pass_until_changed(trace):
    """Exports the first launch, the last and one at random."""
    launches = column(trace, "SELECT call_id FROM launches")
    for call in {launches[0], launches[-1], random.Random(len(launches)).choice(launches)}:
        part = trace.with_name(f"{call}.cltape")
        cltape("extract", trace, "--call", call, "-o", part, timeout=600)
        reproduce = export(part, trace.with_name(f"c{call}"))
        assert_records_the_same(reproduce, part, timeout=600)
        spoil_kernel(reproduce, part)
        assert_fails(reproduce, timeout=600)


@pytest.mark.parametrize("name", quick_or_full(EXAMPLES, ["heat", "image_rate"]))
def test_example(name, trace, tmp_path):
    record([example(name)], trace)
    reproduce = export(trace, tmp_path / "c")
    assert_records_the_same(reproduce, trace)
    change_kernels(reproduce)
    assert_fails(reproduce)


@pytest.mark.parametrize(
    "name",
    quick_or_full(
        programs_in("match"),
        ["arguments", "command_buffer", "image_kernel", "maps", "rectangles", "svm_list", "user_events"],
    ),
)
def test_program(name, trace, tmp_path):
    if name == "spirv":
        pytest.skip("its kernel has no source to change; see test_spirv")
    bed = first_able_bed(name)
    record([program(name)], trace, bed=bed)
    assert_passes_until_changed(trace, tmp_path / "c", bed=bed)


def test_spirv(trace, tmp_path):
    record([program("spirv")], trace, bed="pocl7")
    assert_passes(export(trace, tmp_path / "c"), bed="pocl7")


@pytest.mark.parametrize("seed", range(12 if FULL else 2))
def test_random_calls(seed, recorded, tmp_path):
    assert_passes_until_changed(recorded("random", seed), tmp_path / "c")


@pytest.mark.parametrize("name", ["host_access", "image_kernel", "svm_coarse"])
def test_snapshots_are_compared(name, recorded, tmp_path):
    trace = recorded(name, options=["snapshots"])
    results = cltape("replay", trace, "--json").json()["compared"]
    assert f" {results} of {results} " in assert_passes(export(trace, tmp_path / "c"))


@pytest.mark.parametrize("name", quick_or_full(EXAMPLES, ["heat"]))
def test_extracts_of_example(name, trace):
    record([example(name)], trace)
    assert_extracts_pass_until_changed(trace)


@pytest.mark.full
@pytest.mark.parametrize("name", [name for name in REAL if name != "clpeak_transfer"])
def test_real_program(name, trace, tmp_path):
    record(REAL[name].command, trace, **REAL[name].how(tmp_path))
    run([export(trace, tmp_path / "whole")], timeout=600, status=3 if name == "clpeak_latency" else 0)
    assert_extracts_pass_until_changed(trace)


def test_the_device_is_chosen_by_part_of_a_name(trace, tmp_path):
    record([example("black_scholes")], trace)
    reproduce = export(trace, tmp_path / "a folder é")
    assert "Portable" in assert_passes(reproduce, bed="all")
    assert "rusticl" in assert_passes(reproduce, "RUSTI", bed="all")  # its floats differ by rounding
    assert "llvmpipe" in assert_passes(reproduce, "llvmPipe", bed="all")
    assert "'nowhere'" in run([reproduce, "nowhere"], status=2).stderr
    change_kernels(reproduce)
    assert_fails(reproduce, "rusticl", bed="all")


@pytest.mark.parametrize("options, elsewhere", [([], 3), (["fill_new_memory"], 0)])
@pytest.mark.parametrize("kernel", quick_or_full(["leaves_tail", "leaves_padding"], 1))
def test_no_alarm_for_bytes_that_nothing_wrote(kernel, options, elsewhere, recorded, tmp_path):
    reproduce = export(recorded("faults", kernel, options=options), tmp_path / "c")
    assert_passes(reproduce)
    run([reproduce], bed="rusticl", status=elsewhere)
    cltape("replay", recorded("faults", kernel, options=options), bed="rusticl", status=elsewhere)
    change_kernels(reproduce)
    assert_fails(reproduce)


def test_skipped_work_items_are_in_doubt_where_the_trace_cannot_tell(recorded, tmp_path):
    trace = recorded("faults", "skips_items")
    reproduce = export(trace, tmp_path / "c")
    change_kernels(reproduce)
    assert "never written here" in run([reproduce], status=3).stdout
    cltape("replay", trace, "--build-options=-DFAULT", status=3)


def test_skipped_work_items_fail(recorded, tmp_path):
    reproduce = export(recorded("faults", "skips_items", options=["fill_new_memory"]), tmp_path / "c")
    change_kernels(reproduce)
    assert "element 1000 (offset 4000) is 4193909241 (never written)" in assert_fails(reproduce)


def test_edits_with_crlf_and_a_bom_and_a_build_error(recorded, tmp_path):
    reproduce = export(recorded("basic"), tmp_path / "c")
    (file,) = reproduce.parent.glob("*.cl")
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert_passes(reproduce)
    file.write_text("kernel void advance(void) { no_such_name = 1; }")
    assert "no_such_name" in run([reproduce], status=1).stderr


def test_variables_are_named_after_arguments(trace, tmp_path):
    record([example("vector_add")], trace)
    main = export(trace, tmp_path / "c").with_name("main.c").read_text()
    assert "static cl_mem sum_3;" in main and "&sum_3)); /* sum */" in main


def test_scalars_keep_their_bits(trace, tmp_path):
    script = """if True:
        import numpy as np, pyopencl as cl
        queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
        source = '''kernel void k(global ulong *M_PI_, float f, double d, long l, ulong u) {
            vstore4((ulong4)(as_uint(f), as_ulong(d), l, u), 0, M_PI_); }'''
        kernel = cl.Program(queue.context, source).build(cache_dir=False).k
        out, host = cl.Buffer(queue.context, 0, 32), np.empty(4, np.uint64)
        for real, whole in zip([-0.0, np.nan, np.inf, 1e-45, 1 / 3, 3e38], [-2**63, -1, 2**63 - 1, 0, 7, 1]):
            kernel(queue, (1,), None, out, np.float32(real), np.float64(real), np.int64(whole),
                   np.uint64(whole % 2**64))
            cl.enqueue_copy(queue, host, out)"""
    record([PYTHON, "-c", script], trace, **REAL["pyopencl"].how(tmp_path))
    assert " 6 of 6 " in assert_passes(export(trace, tmp_path / "c"))


@pytest.mark.parametrize(
    "name, column_name", [("arguments", "t_kernel SET name"), ("includes", "t_file SET path")]
)
def test_text_from_the_trace_stays_text(name, column_name, recorded, trace, tmp_path):
    text = '*/ "); #error é ??/ \\\n $(touch made) `touch made` %s /*'
    shutil.copy(recorded(name), trace)
    with sqlite3.connect(trace) as database:
        database.execute("UPDATE t_parameter SET name = ?", [text])
        database.execute(f"UPDATE {column_name} = ?", [f"../{text}"])
        database.execute("UPDATE t_device_info SET value = ? WHERE name LIKE '%_NAME'", [text])
    assert_passes(export(trace, tmp_path / "c"))
    assert list(tmp_path.rglob("made")) == []


def test_a_binary_with_no_source_is_tied_to_its_platform(trace, tmp_path):
    command = [program("cached_binary"), tmp_path / "cache"]
    run(command)
    record(command, trace)
    assert "--force-source" in cltape("export", trace, "--format", "c", "-o", tmp_path / "first").stderr
    reproduce = export(trace, tmp_path / "c")
    assert_passes(reproduce)
    assert "another platform" in run([reproduce], bed="rusticl", status=2).stderr


@pytest.mark.parametrize(
    "name, options, damage, cause",
    [
        ("basic", ["no_data"], "", "no_data"),
        ("native_kernel", [], "", "could not be recorded"),
        ("basic", [], "DELETE FROM t_chunk", "damaged"),
        ("basic", [], "DELETE FROM t_data; DELETE FROM t_session WHERE key = 'payloads'", "lacks the bytes"),
        ("basic", [], "DELETE FROM t_source", "lacks the source"),
    ],
)
def test_refusals_leave_nothing(name, options, damage, cause, recorded, trace, tmp_path):
    shutil.copy(recorded(name, options=options), trace)
    with sqlite3.connect(trace) as database:
        database.executescript(damage)
    assert_refused("export", trace, "--format", "c", "-o", tmp_path / "c", naming=cause)
    assert list(tmp_path.iterdir()) == [trace]


@pytest.mark.parametrize("options", [[], ["max_size=4M"]])
def test_a_trace_with_a_gap_does_not_pass(options, recorded, tmp_path):
    trace = recorded("c_export_gap", options=options)
    cltape("replay", trace, status=3)
    assert "INCOMPLETE" in run([export(trace, tmp_path / "c")], status=3).stdout


def test_a_half_written_result_does_not_pass(recorded, tmp_path):
    trace = recorded("c_export_half_written")
    reproduce = export(trace, tmp_path / "c")
    assert_passes(reproduce)
    cltape("replay", trace, bed="rusticl", status=3)
    assert "INCOMPLETE" in run([reproduce], bed="rusticl", status=3).stdout


def test_a_cancelled_read_that_the_driver_calls_complete(trace, tmp_path):
    record([program("failed_event")], trace, bed="intel")
    reproduce = export(trace, tmp_path / "c")
    assert_passes(reproduce, bed="intel")
    change_kernels(reproduce)
    assert_fails(reproduce, bed="intel")


def test_the_tolerance_is_replays(recorded, tmp_path):
    reproduce = export(recorded("one_large_value"), tmp_path / "c")
    assert_passes(reproduce, bed="rusticl")
    change_kernels(reproduce)
    assert_fails(reproduce, bed="rusticl")
