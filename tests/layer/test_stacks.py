"""With `stacks`, a call is reported at the user's own line, through any library or runtime."""

import shutil
from pathlib import Path

import pytest
from support import cltape, column, program, record, record_unchanged, run, scalar, sql
from support.real import PYTHON, REAL

THREADS = """import threading
import numpy as np
import pyopencl as cl

context = cl.create_some_context(False)
sums = {}

def wärme(n):
    queue, data = cl.CommandQueue(context), np.arange(1024, dtype=np.int32) + n
    buffer = cl.Buffer(context, 0, data.nbytes)
    for _ in range(20):
        cl.enqueue_copy(queue, buffer, data)
    cl.enqueue_copy(queue, data, buffer)
    sums[n] = int(data.sum())

threads = [threading.Thread(target=wärme, args=[n]) for n in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sorted(sums.items()))
"""

WRAPPED = """#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
namespace app {
[[gnu::noinline]] void send(cl::CommandQueue &queue, cl::Buffer &buffer, int *data) {
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, 4096, data);
    queue.finish();
}
}
int main() {
    static int data[1024];
    cl::CommandQueue queue = cl::CommandQueue::getDefault();
    cl::Buffer buffer(CL_MEM_READ_WRITE, sizeof data);
    for (int i = 0; i < 2; i++)
        app::send(queue, buffer, data);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, 4096, data);
}
"""


def wasted_upload(trace):
    sites = cltape("copies", trace, "--json").json()["by_site"]
    (site,) = [site for site in sites if (site["verdict"], site["direction"]) == ("redundant", "to_device")]
    return site


def test_c_frames_are_stored_once_for_each_stack(trace):
    record_unchanged([program("chain"), 50, 100], trace, options=["stacks"])
    launch = column(trace, "SELECT call_id FROM launches")[-1]
    frames = sql(
        trace, "SELECT function, file, language FROM stacks WHERE call_id = ? ORDER BY depth", launch
    )
    assert "main" in [frame["function"] for frame in frames] and {frame["language"] for frame in frames} == {
        "native"
    }
    assert scalar(trace, "SELECT count(DISTINCT site) FROM calls JOIN launches ON id = call_id") < 3


def test_two_callers_of_one_function_have_two_stacks(trace):
    record([program("mistakes"), "staging"], trace, options=["stacks"])
    lines = (
        "SELECT DISTINCT group_concat(line) FROM stacks JOIN calls ON id = call_id WHERE calls.function ="
        " 'clCreateKernel' GROUP BY call_id"
    )
    assert len(column(trace, lines)) == 2


def test_python_with_threads(trace, tmp_path):
    how = REAL["pyopencl"].how(tmp_path)
    script = tmp_path / "my ünit.py"
    script.write_text(THREADS)
    assert (
        record([PYTHON, script], trace, options=["stacks"], **how).stdout
        == run([PYTHON, script], **how).stdout
    )
    site = wasted_upload(trace)
    assert (site["file"], site["line"], site["site"]) == (str(script), 12, "wärme, my ünit.py:12")
    cltape("replay", trace, "-o", tmp_path / "sent.cltape")
    assert str(tmp_path).encode() not in (tmp_path / "sent.cltape").read_bytes()


@pytest.mark.skipif(
    not (shutil.which("c++") and Path("/usr/include/CL/opencl.hpp").exists()),
    reason="needs C++ and opencl.hpp",
)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cpp_through_a_header_library(trace, tmp_path, level):
    (tmp_path / "app.cpp").write_text(WRAPPED)
    run(["c++", "-g", level, "app.cpp", "-lOpenCL"], cwd=tmp_path)
    record([tmp_path / "a.out"], trace, options=["stacks"])
    assert wasted_upload(trace)["site"] == "app::send(cl::CommandQueue&, cl::Buffer&, int*), app.cpp:5"
