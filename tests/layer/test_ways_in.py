"""However a program reaches OpenCL, and however recording is started, each call is recorded once."""

import re
import shutil

import pytest
from support import (
    LIBRARY,
    ROOT,
    WAYS,
    assert_match,
    column,
    program,
    quick_or_full,
    record,
    record_unchanged,
    round_trip,
    run,
)

DLOPEN_CALLS = """
    clGetPlatformIDs clGetDeviceIDs clCreateContext clCreateCommandQueue clCreateProgramWithSource
    clBuildProgram clCreateKernel clCreateBuffer clSetKernelArg clSetKernelArg clEnqueueNDRangeKernel
    clEnqueueReadBuffer
""".split()
BASIC_CALLS = """
    clGetPlatformIDs clGetDeviceIDs clGetPlatformInfo clCreateContext clCreateCommandQueue
    clCreateProgramWithSource clBuildProgram clCreateKernel clCreateBuffer clCreateBuffer clEnqueueWriteBuffer
    clSetKernelArg clSetKernelArg clEnqueueNDRangeKernel clEnqueueReadBuffer clReleaseMemObject
    clReleaseMemObject clReleaseKernel clFinish clReleaseCommandQueue clReleaseProgram clReleaseContext
""".split()


def functions(trace):
    return column(trace, "SELECT function FROM calls ORDER BY id")


def reach(route, bed):
    """The command that reaches OpenCL by that route, and the calls that it makes."""
    if route == "full_path":
        loader = re.search(r"libOpenCL\S* => (\S+)", run(["ldd", program("basic")], bed=bed).stdout)[1]
        return [program("dlopen"), loader], DLOPEN_CALLS
    return {
        "linked": ([program("basic")], BASIC_CALLS),
        "soname": ([program("dlopen"), "libOpenCL.so.1"], DLOPEN_CALLS),
        "module": ([program("private_module"), program("module.so")], BASIC_CALLS),
    }[route]


@pytest.mark.parametrize(
    "route", quick_or_full(["linked", "soname", "full_path", "module"], ["linked", "full_path"])
)
@pytest.mark.parametrize(
    "bed, way", [("pocl", way) for way in WAYS] + [("no_layers", way) for way in WAYS if way != "layer"]
)
def test_each_call_is_recorded_once(route, bed, way, trace):
    command, calls = reach(route, bed)
    record_unchanged(command, trace, way=way, bed=bed)
    assert list(trace.parent.iterdir()) == [trace]
    assert functions(trace) == calls
    assert_match(trace, bed=bed)


@pytest.mark.parametrize("way", WAYS)
def test_extension_functions_are_recorded_once(way, trace):
    record_unchanged([program("deprecated")], trace, way=way)
    assert functions(trace).count("clRetainDeviceEXT") == 1


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_a_jvm_with_a_jni_library(trace):
    round_trip(["java", ROOT / "tests" / "programs" / "ways" / "Jni.java", program("module.so")], trace)
    assert functions(trace) == BASIC_CALLS


@pytest.mark.parametrize("first", [True, False])
def test_beside_another_preloaded_tool(first, trace):
    tool = program("other_tool.so")
    alone = run([program("basic")], env={"LD_PRELOAD": tool})
    preload = f"{tool} {LIBRARY}" if first else f"{LIBRARY} {tool}"
    together = run([program("basic")], env={"LD_PRELOAD": preload, "CLTAPE_OUTPUT": trace})
    assert together.stdout == alone.stdout
    assert functions(trace) == BASIC_CALLS


def test_named_twice_as_a_layer(trace):
    run([program("basic")], env={"OPENCL_LAYERS": f"{LIBRARY}:{LIBRARY}", "CLTAPE_OUTPUT": trace})
    assert functions(trace) == BASIC_CALLS


def test_started_as_the_newest_khronos_loader_does(trace):
    run([program("newest_loader"), LIBRARY], env={"CLTAPE_OUTPUT": trace})
    assert functions(trace) == ["clGetDeviceIDs", "clCreateContext", "clReleaseContext"]


def test_record_keeps_the_users_own_preload(trace):
    result = record([program("basic")], trace, env={"LD_PRELOAD": program("other_tool.so")})
    assert "the other tool sees clFinish" in result.stdout


def test_exports():
    listing = run(["nm", "--dynamic", "--defined-only", LIBRARY]).stdout
    symbols = [line.split() for line in listing.splitlines()]
    names = {name.split("@")[0] for _, kind, name in symbols if kind != "A"}
    assert {name for name in names if not re.match("cl[A-Z]", name)} == {"dlsym", "cltape_mark"}
    assert {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"} <= names


def test_sqlite_and_opencl_are_not_brought_into_the_process():
    assert not re.search("sqlite|OpenCL", run(["ldd", LIBRARY]).stdout)


def test_nothing_happens_in_a_process_that_never_calls_opencl(trace):
    probe = ["sh", "-c", "ls /proc/$$/fd; ls /proc/$$/task | wc -l"]
    assert record_unchanged(probe, trace, way="preload").stderr == ""
    assert list(trace.parent.iterdir()) == []


def test_record_says_when_nothing_was_recorded(trace):
    assert "OpenCL" in record(["true"], trace).stderr
