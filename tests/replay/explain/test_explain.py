"""`explain` gives each cause for a program that has it, and blames nobody without an experiment."""

import random

import pytest
from support import BUILD, bed, cltape, column, count, example, quick_or_full, record, run
from support.kernel_faults import FAULTS
from support.sources import record_source

KERNEL = (
    "kernel void k(global float *in, global float *out) {{\nint i = get_global_id(0); float x ="
    " in[i];\n{}\n}}\n"
)
INNOCENT = (
    "kernel void copy(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)] +"
    " 1; }\n"
)
MAGIC = KERNEL.format("out[i] = x + 0x1234;") + INNOCENT
BOTH = {"bed": "all"}

# Cause: the statement, the options, the launch, the reference, and the mended statement.
CAUSES = {
    "contraction": (
        "float y = x / 3;\nout[i] = (y * y - fabs(y * y)) * 1e9f;",
        "",
        "64/16",
        "llvmpipe",
        "out[i] = x * 2;",
    ),
    "relaxed_math": (
        "float u = (x - x) / fabs(x - in[i % 64]); out[i] = u != u ? 0 : 1;",
        "-cl-fast-relaxed-math",
        "64/16",
        "llvmpipe",
        "out[i] = x;",
    ),
    "rounding": (
        "float s = sin(x) * 4000000; out[i] = s - floor(s);",
        "",
        "64/16",
        "llvmpipe",
        "out[i] = sin(x);",
    ),
    "conversion_overflow": (
        "out[i] = (int)(x * 1e12f);",
        "",
        "64/16",
        "oclgrind",
        "out[i] = convert_int_sat(x * 1e12f);",
    ),
    "work_group_size": ("out[i] = x + get_local_id(0);", "", "64", "oclgrind", "out[i] = x + i;"),
    "order_of_atomics": (
        (
            "atomic_xchg(out + atomic_inc((global uint *)out + 4095) % 128, x);\natomic_xchg(out +"
            " atomic_inc((global uint *)out + 4095) % 128, -x);"
        ),
        "",
        "64/16",
        "llvmpipe",
        "out[i] = x;",
    ),
}


@pytest.fixture(autouse=True)
def needs_oclgrind():
    bed("oclgrind")


def explain(trace, *arguments, status=1, **how):
    return cltape("explain", trace, "--json", *arguments, status=status, **how).json()


def outcomes(report):
    return {experiment["name"]: experiment["outcome"] for experiment in report["experiments"]}


def miscompiled(text, bed="all"):
    return {
        "env": {"LD_PRELOAD": BUILD / "tests" / "programs" / "miscompiler.so", "MISCOMPILE_AS": text},
        "bed": bed,
    }


@pytest.mark.parametrize("cause", quick_or_full(list(CAUSES), ["conversion_overflow"]))
def test_cause(tmp_path, cause):
    wrong, options, launch, reference, right = CAUSES[cause]
    sides, bed = ["--device", "portable", "--against", reference], (
        "simulated" if reference == "oclgrind" else "all"
    )
    trace = record_source(tmp_path / "a.cltape", KERNEL.format(wrong), f"k:{launch}:b0,b1", build=options)
    report = explain(trace, *sides, bed=bed)
    assert (report["cause"], report["kernel"]) == (cause, "k")
    assert report["blame"] == ("program" if cause in ("conversion_overflow", "work_group_size") else "nobody")
    assert cause == "order_of_atomics" or report["source_line"] == 3 + wrong.count("\n")
    twin = record_source(tmp_path / "b.cltape", KERNEL.format(right), f"k:{launch}:b0,b1", build=options)
    assert explain(twin, *sides, status=0, bed=bed)["cause"] is None


@pytest.mark.full
def test_denormals(trace):
    record_source(
        trace, KERNEL.format("out[i] = x * 1e-30f * in[0] * 1e-10f * (in[0] * 1e30f);"), "k:64:b0,b1"
    )
    assert explain(trace, "--build-options=-cl-denorms-are-zero")["cause"] == "denormals"


@pytest.mark.full
def test_the_size_of_sub_groups(tmp_path):
    sides, how = ["--device", "portable", "--against", "Intel(R) OpenCL"], {"bed": "modern"}
    wrong, right = "sub_group_reduce_add(1)", "sub_group_reduce_add(1) / get_sub_group_size()"
    for name, value in (("wrong", wrong), ("right", right)):
        source = KERNEL.format(f"out[i] = x + {value};")
        record_source(tmp_path / name, source, "k:128/128:b0,b1", build="-cl-std=CL3.0", **how)
    report = explain(tmp_path / "wrong", *sides, **how)
    assert (report["cause"], report["blame"], outcomes(report)["sub_group_size"]) == (
        "work_group_size",
        "program",
        "removes",
    )
    assert "sub-groups" in report["message"]
    cltape("replay", tmp_path / "right", *sides, **how)


def test_a_mistake_that_does_not_show(trace):
    report = explain(FAULTS["early_return"].record(trace))
    assert (report["verdict"], report["cause"], report["blame"], report["source_line"]) == (
        "match",
        "barrier_divergence",
        "program",
        7,
    )


@pytest.mark.full
def test_a_mistake_that_does_not_reach_the_difference_is_not_its_cause(trace):
    source = FAULTS["odd_address"].source("odd") + KERNEL.format("#ifdef FAULT\nx = 0;\n#endif\nout[i] = x;")
    record_source(trace, source, "odd:64:b2,b3", "k:64:b0,b1")
    report = explain(trace, "--build-options=-DFAULT")
    assert (report["cause"], report["blame"], report["kernel"], report["source_text"]) == (
        "unknown",
        "unknown",
        "k",
        "x = 0;",
    )
    assert "removes" not in outcomes(report).values()


@pytest.mark.parametrize("reference", quick_or_full(["recording", "llvmpipe"], ["recording"]))
def test_a_miscompiled_kernel(trace, tmp_path, reference):
    against = [] if reference == "recording" else ["--against", reference]
    record_source(trace, MAGIC, "k:64:b0,b1", "copy:64:b1,b1")
    how = miscompiled("7", "all" if against else "pocl")
    report = explain(trace, "--device", "portable", *against, "-o", tmp_path / "report", **how)
    assert (report["cause"], report["blame"], report["kernel"], report["source_line"]) == (
        "compiler",
        "driver",
        "k",
        3,
    )
    assert outcomes(report)["optimisation_off"] == "removes"
    assert "Cause: compiler" in (tmp_path / "report" / "report.md").read_text()
    assert str(tmp_path) not in (tmp_path / "report" / "report.md").read_text()
    cltape("replay", tmp_path / "report" / "extract.cltape")
    cltape("replay", tmp_path / "report" / "extract.cltape", "--device", "portable", status=1, **how)
    run(["sh", "build.sh"], cwd=tmp_path / "report" / "reproducer")


@pytest.mark.full
@pytest.mark.parametrize("text, verdict", [("(__builtin_trap(),0)", "crashed"), ("@", "differ")])
def test_a_compiler_that_crashes_or_refuses(trace, text, verdict):
    record_source(trace, KERNEL.format("out[i] = x + 0x1234;"), "k:64:b0,b1")
    report = explain(trace, "--device", "portable", "--against", "llvmpipe", **miscompiled(text))
    assert (report["verdict"], report["cause"], report["kernel"]) == (verdict, "compiler", "k")


@pytest.mark.full
def test_a_compiler_that_makes_an_endless_loop(trace):
    record_source(
        trace, KERNEL.format("for (volatile int n = 0; n != 0x1234; n += 4)\nout[i] = x;"), "k:64:b0,b1"
    )
    report = explain(
        trace, "--device", "portable", "--against", "llvmpipe", "--timeout", 2, **miscompiled("1")
    )
    assert (report["verdict"], report["cause"], report["kernel"]) == ("hung", "compiler", "k")
    assert "hangs in" in report["message"]


@pytest.mark.parametrize("sides", [["portable", "oclgrind"], ["oclgrind", "portable"]])
@pytest.mark.full
def test_a_compiler_that_loses_a_kernel_is_the_one_named(trace, sides):
    names = "#define JOIN(a, b) a##b\n#define NAME(a, b) JOIN(a, b)\n"
    record_source(trace, names + "kernel void NAME(k, 0x1234)(global int *a) { *a = 1; }", "k0x1234:1:b0")
    report = explain(trace, "--device", sides[0], "--against", sides[1], **miscompiled("7", "simulated"))
    assert "(Portable Computing Language) may be at fault" in report["message"], report


def test_the_time_limit(trace):
    record([example("heat")], trace)
    report = explain(trace, "--build-options=-DFAULT", "--time-limit", 0.001)
    assert (report["cause"], set(outcomes(report).values())) == ("unknown", {"not_run"})


@pytest.mark.parametrize("seed", range(count(1, 100)))
def test_one_fault_among_50_launches(trace, seed):
    choose = random.Random(seed)
    name = choose.choice([*FAULTS, *CAUSES, "compiler"])
    sides, how, options = [], BOTH, ""
    if name in FAULTS:
        cause, source, launch = FAULTS[name].rule, FAULTS[name].source(), FAULTS[name].launch
    elif name in CAUSES:
        statement, options, size, reference, _ = CAUSES[name]
        cause, source, launch = name, KERNEL.format(statement), f"{size}:b0,b1"
        sides = ["--device", "portable", "--against", reference]
    else:
        cause, source, launch, how = name, KERNEL.format("out[i] = x + 0x1234;"), "64:b0,b1", miscompiled("7")
    source += "".join(INNOCENT.replace("copy", f"copy{n}") for n in range(3))
    steps = [
        f"copy{choose.randrange(3)}:64:b{choose.choice([1, 3, 4])},b{choose.choice([3, 4, 5])}"
        for _ in range(49)
    ]
    place = choose.randrange(50)
    record_source(trace, source, *steps[:place], f"k:{launch}", *steps[place:], build=options)
    report = explain(trace, *sides, **how)
    assert (report["cause"], report["launch"]) == (
        cause,
        column(trace, "SELECT call_id FROM launches")[place],
    )
