"""What a kernel depends on decides whether replay may adapt it, and how much rounding it allows."""

import pytest
from support import cltape, column, replay
from support.sources import record_source

USES = {
    "out[0] = get_global_size(0);": "",
    "local int l[2]; l[0] = 1; out[0] = l[0];": "local_memory",
    "barrier(CLK_GLOBAL_MEM_FENCE);": "barriers",
    "out[0] = group();": "local_ids",
    "atomic_inc(out);": "atomics",
    'if (!out) printf("none");': "printf",
    "out[0] = native_sqrt((float)out[1]);": "rough_math",
    "out[0] = sin((float)out[1]);": "",
}


def test_what_each_kernel_uses(trace):
    source = "int group(void) { return get_group_id(0); }\n"
    source += "".join(f"kernel void k{n}(global int *out) {{ {body} }}\n" for n, body in enumerate(USES))
    record_source(trace, source, *(f"k{n}:1:b0" for n in range(len(USES))))
    assert column(trace, "SELECT uses FROM kernels ORDER BY name") == list(USES.values())
    assert column(trace, "SELECT file || ':' || line FROM launches") == [
        f"program1.cl:{n + 2}" for n in range(len(USES))
    ]


COUNT = """#ifndef FAULT
#define FAULT 0
#endif
kernel void count(global int *out) {{ out[get_global_id(0)] = {}(0) + FAULT; }}"""


def test_a_work_group_that_is_too_large_is_adapted(trace):
    record_source(trace, COUNT.format("get_global_id"), "count:4096/4096:b0")
    report = replay(trace, "--device", "llvmpipe", bed="all")
    assert report["verdict"] == "match"
    assert "work-group size of count" in report["adaptations"][0]
    assert replay(trace, "--device", "llvmpipe", "--build-options=-DFAULT", bed="all")["verdict"] == "differ"


def test_a_work_group_that_the_kernel_depends_on_is_not(trace):
    record_source(trace, COUNT.format("get_local_id"), "count:4096/4096:b0")
    assert (
        "does not support this work-group size"
        in cltape("replay", trace, "--device", "llvmpipe", bed="all", status=2).stderr
    )


ROUGH = """#ifndef A
#define A 1
#endif
#ifndef B
#define B 1
#endif
kernel void both(global const float *x, global float *a, global float *b) {
    size_t i = get_global_id(0);
    a[i] = FUNCTION(x[i]) * A;
    b[i] = x[i] * B;
}
kernel void scale(global const float *in, global float *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)]; }"""


@pytest.mark.parametrize(
    "build, change, verdict",
    [
        ("-DFUNCTION=half_exp", "-DA=1.0009f", "match"),
        ("-DFUNCTION=native_exp", "-DA=1.0009f", "match"),
        ("-DFUNCTION=exp -cl-fast-relaxed-math", "-DA=1.0009f", "match"),
        ("-DFUNCTION=half_exp", "-DA=1.01f", "differ"),
        ("-DFUNCTION=half_exp", "-DB=1.0009f", "differ"),
        ("-DFUNCTION=exp", "-DA=1.0009f", "differ"),
    ],
)
def test_the_tolerance_is_wider_only_where_rough_functions_reach(trace, build, change, verdict):
    record_source(trace, ROUGH, "both:1024:b0,b1,b2", "scale:1024:b1,b3", build=build)
    report = replay(trace, "--device", "llvmpipe", f"--build-options={change}", bed="all")
    assert report["verdict"] == verdict
    assert ("half_ or native_" in report["tolerance"]) == (build != "-DFUNCTION=exp")


def test_half_exp_on_intel(trace):
    record_source(trace, ROUGH, "both:4096:b0,b1,b2", build="-DFUNCTION=half_exp")
    assert replay(trace, "--device", "intel", bed="intel")["verdict"] == "match"
    assert replay(trace, "--device", "intel", "--rtol", "1e-4", bed="intel")["verdict"] == "differ"
