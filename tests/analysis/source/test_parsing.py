"""The helper reads the branch that the device compiled, sees only the trace, and may be absent."""

import os
import shutil

import pytest
from support import BUILD, assert_match, cltape, column, program, quick_or_full, run, scalar, sql
from support.reports import edited
from support.sources import FORGET, access_of, record_source

COPY = "kernel void copy(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }\n"


@pytest.mark.parametrize("device, expected", [("pocl", "double*"), ("rusticl", "float*")])
def test_the_devices_macros(trace, device, expected):
    source = (
        "#if defined cl_khr_fp64 && __OPENCL_VERSION__ >= 120\ntypedef double real;\n#else\ntypedef float"
        " real;\n#endif\n"
    )
    record_source(trace, source + "kernel void k(global real *v) { v[0] = 1; }", "k:1:b0", bed=device)
    assert scalar(trace, "SELECT resolved_type FROM launch_args") == expected


def test_a_branch_that_only_the_compiler_decides_counts(trace):
    source = (
        "kernel void k(global int *a, global int *b) {\n#ifdef __SOME_COMPILER__\na[0] = 1;\n#else\nb[0] ="
        " a[0];\n#endif\n}"
    )
    assert access_of(record_source(trace, source, "k:1:b0,b1")) == {"k": ["both", "write"]}


def test_a_linked_program_with_embedded_headers(recorded):
    trace = recorded("compile_link")
    assert set(column(trace, "SELECT problem FROM kernels")) == {None}
    assert {tuple(access) for access in access_of(trace).values()} == {("read", "write")}


def test_a_kernel_in_a_header(trace, tmp_path):
    (tmp_path / "copy.h").write_text("\n\n" + COPY)
    record_source(trace, '#include "copy.h"\n', "copy:4:b0,b1", build="-I .")
    assert sql(trace, "SELECT file, line FROM launches") == [{"file": "./copy.h", "line": 3}]


@pytest.mark.parametrize(
    "condition, is_sent",
    quick_or_full(
        [
            ("#ifndef __OPENCL_VERSION__", False),
            ("#if 0", False),
            ("#ifdef cl_khr_fp16\n#endif\n#ifdef __cplusplus", False),
            ("#ifdef cl_amd_media_ops", True),
            ("#ifdef cl_amd_media_ops\n#define AMD\n#endif\n#ifdef AMD", True),
            ("#if __OPENCL_VERSION__ < 120", True),
            ("#if 1", True),
        ],
        1,
    ),
)
def test_a_header_that_no_compiler_reads_is_not_sent_on(trace, tmp_path, condition, is_sent):
    (tmp_path / "private.h").write_text('#define LICENCE_KEY "hunter2"\n')
    record_source(trace, f'{condition}\n#include "private.h"\n#endif\n{COPY}', "copy:4:b0,b1", build="-I .")
    cltape(
        "extract", trace, "--call", scalar(trace, "SELECT call_id FROM launches"), "-o", tmp_path / "x.cltape"
    )
    cltape("replay", trace, "-o", tmp_path / "r.cltape")
    cltape("export", trace, "--format", "sources", "-o", tmp_path / "sources")
    assert_match(tmp_path / "x.cltape")
    for sent in (tmp_path / "x.cltape", tmp_path / "r.cltape", *(tmp_path / "sources").glob("*.h")):
        assert (b"hunter2" in sent.read_bytes()) == is_sent, sent


def test_a_source_cannot_read_this_machines_files(trace, tmp_path):
    os.mkfifo(tmp_path / "waits.h")
    (tmp_path / "secret.h").write_text("#error hunter2\n")
    record_source(trace, COPY, "copy:4:b0,b1")
    for name in ("secret.h", "waits.h"):
        for path in (tmp_path / name, f"../{tmp_path}/{name}", name):
            change = (
                f"UPDATE t_source SET text = '#define F \"{path}\"' || char(10) || '#include F'; {FORGET}"
            )
            hostile = edited(trace, tmp_path / "hostile.cltape", change)
            result = cltape("query", hostile, "SELECT problem FROM kernels", cwd=tmp_path, timeout=10)
            assert "not found" in result.stdout and "hunter2" not in result.stdout + result.stderr


def test_a_source_that_does_not_parse_gets_the_worst_case(trace, tmp_path):
    record_source(trace, COPY.replace("global int *in", "global const int *in"), "copy:4:b0,b1")
    broken = edited(trace, tmp_path / "broken.cltape", f"UPDATE t_source SET text = text || '}}'; {FORGET}")
    result = cltape("query", broken, "SELECT access FROM launch_args", "--json")
    assert result.json() == [{"access": "both"}] * 2
    assert "program 1 could not be parsed (program1.cl:2" in result.stderr


@pytest.fixture
def without_helper(tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("cltape", "cltape-replay", "cltape-writer", "libcltape.so"):
        shutil.copy(BUILD / name, folder)
    return folder / "cltape"


def test_every_command_works_without_the_helper(trace, tmp_path, without_helper):
    (tmp_path / "copy.cl").write_text(COPY.replace("];", "] + FAULT;"))
    run(
        [without_helper, "record", "-o", trace, program("launches"), "copy.cl", "-DFAULT=0", "copy:4:b0,b1"],
        cwd=tmp_path,
    )
    launch = scalar(trace, "SELECT call_id FROM launches")
    assert access_of(trace) == {"copy": ["both", "both"]}
    assert "cltape-source is missing" in run([without_helper, "copies", trace]).stderr
    for command, *arguments in [
        ["check"], ["summary"], ["dump"], ["diff", trace], ["replay"], ["view", "-o", "page"],
        ["export", "--format", "c", "-o", "c"], ["extract", "--call", launch, "-o", "extract"],
    ]:  # fmt: skip
        run([without_helper, command, trace, *arguments], cwd=tmp_path)
    run([without_helper, "replay", trace, "--build-options=-DFAULT"], status=1)
    assert cltape("query", trace, "SELECT access FROM launch_args", "--json").json() == [
        {"access": "read"},
        {"access": "write"},
    ]


def test_a_reader_without_the_helper_has_what_was_stored(trace, tmp_path, without_helper):
    record_source(
        trace, "typedef float real; kernel void k(global real *v, real x) { v[0] = x; }", "k:1:b0,0000003F"
    )
    run(
        [
            without_helper,
            "extract",
            trace,
            "--call",
            scalar(trace, "SELECT call_id FROM launches"),
            "-o",
            tmp_path / "x",
        ]
    )
    for each in (trace, tmp_path / "x"):
        result = run([without_helper, "dump", each])
        assert "arg_value=0.5" in result.stdout and not result.stderr
