"""`watch` shows a work-item's values beside their lines, and finds the line at which two sides part."""

import json
import random
import re

import pytest
from support import ROOT, assert_refused, cltape, column, count, example, quick_or_full, record
from support.sources import record_source

SOURCE = """#define SQUARE(x) ((x) * (x))
#define ADD_TO(sum, value) do { sum += SQUARE(value); } while (0)
typedef struct { float mass; int2 cell; } body;
float twice(float v) {
    return 2 * v;
}
int none(void) { return 1; }
kernel void other(global float *a) { a[0] = twice(a[1]); }
kernel void k(global const float *in, global float *out, local float *shared) {
    const int N = 2;
    int i = get_global_id(0), l = get_local_id(0);
    float sum = 0, spare[N];
    for (int j = 0; j < N; j++)
        ADD_TO(sum,
               in[i + j]);
    float4 v = (float4)(sum, 1, 2, 3);
    v.yz = v.zw;
    body b = {twice(v.y), (int2)(i, l)};
    shared[l] = b.mass + sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    float neighbour = shared[l ^ none()];
    global float *to = out + i;
    if (i > 2)
        *to = neighbour;
    else
        vstore2(v.xy, i, out + 256);
}
"""
KERNELS = sorted(path.stem for path in (ROOT / "kernels").glob("*.cl"))
ASSIGNMENT = re.compile(r"^\s+(?!for|//|/\*)[^(=]*[^=!<>] [-+*]?= ([^,{}=]*);")


def watch(trace, *arguments, status=0, index=0, **how):
    launch = column(trace, "SELECT call_id FROM launches")[index]
    return cltape("watch", trace, "--call", launch, "--json", *arguments, status=status, **how).json()


def middle(trace):
    sizes = json.loads(column(trace, "SELECT global_size FROM launches")[-1])
    return ["--item", ",".join(str(size // 2) for size in sizes)]


@pytest.fixture
def sample(once):
    return once("watched", lambda path: record_source(path, SOURCE, "k:64/8:b0,b1,l32"))


def edited_sources(trace, folder, old, new):
    cltape("export", trace, "--format", "sources", "-o", folder)
    (path,) = folder.glob("*.cl")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return ["--sources", folder]


def test_each_step_in_order(sample):
    report = watch(sample, "--item", 4)
    x = [0.5 + n / 256 for n in range(8)]
    total, neighbour = x[4] ** 2 + x[5] ** 2, 4 + x[5] ** 2 + x[6] ** 2
    expected = [
        (10, "N", 2),
        (11, "i", 4),
        (11, "l", 4),
        (12, "sum", 0),
        (13, "j", 0),
        (13, "for", True),
        (14, "sum", x[4] ** 2),
        (13, "j", 1),
        (13, "for", True),
        (14, "sum", total),
        (13, "j", 2),
        (13, "for", False),
        (16, "v", [total, 1, 2, 3]),
        (17, "v.yz", [2, 3]),
        (18, "twice(v)", 2),
        (5, "return", 4),
        (18, "b.mass", 4),
        (18, "b.cell", [4, 4]),
        (19, "shared[l]", 4 + total),
        (7, "return", 1),
        (21, "neighbour", neighbour),
        (23, "if", True),
        (24, "*to", neighbour),
    ]
    assert [(s["source_line"], s["name"], pytest.approx(s["value"])) for s in report["steps"]] == expected
    assert report["steps"][-1]["source_text"] == "*to = neighbour;"
    assert (report["notes"], report["cut"]) == ([], False)


def test_the_same_on_both_sides(sample):
    report = watch(sample, "--against", "cpu")
    assert (report["first_difference"], report["outputs_differ"]) == (None, False)


@pytest.mark.parametrize(
    "old, new, line, item",
    quick_or_full(
        [
            ("return 2 * v", "return 3 * v", 5, 3),
            ("j < N", "j < 1", 13, 0),
            ("out + i;", "out + i + (i == 9);", 22, 9),
            ("v.yz = v.zw;", "", 17, 0),
            ("    if (i > 2)", "    if (i == 7) neighbour = 0;\n    if (i > 2)", 23, 7),
            ("shared[l] = b.mass", "shared[l] = (i == 21) + b.mass", 21, 20),
        ],
        1,
    ),
)
def test_the_first_line_that_parts(sample, tmp_path, old, new, line, item):
    change = edited_sources(sample, tmp_path / "sources", old, new)
    first = watch(sample, "--against", "cpu", *change, status=1)["first_difference"]
    assert (first["source_line"], first["work_item"]) == (line, [item])
    assert ("another work-item stored it" in (first["message"] or "")) == (line == 21)


def test_operands_of_each_side(sample, tmp_path):
    change = edited_sources(sample, tmp_path / "sources", "2 * v", "3 * v")
    first = watch(sample, "--against", "cpu", *change, status=1)["first_difference"]
    assert (first["reference"], first["tested"], first["tested_operands"]) == (4, 6, {"v": 2})


def test_a_long_log_is_cut(trace):
    source = (
        "kernel void k(global int *a) { int s = 0; for (int i = 0; i < 100000; i++) s ^= i * a[1]; a[0] ="
        " s; }"
    )
    report = watch(record_source(trace, source, "k:1:b0"))
    assert report["cut"] and 1000 < len(report["steps"]) < 100000


@pytest.mark.full
def test_a_difference_that_logging_hides(trace):
    """The tested side is wrong only in a source that has not been rewritten."""
    source = """#if defined FAULT && !defined CLTAPE_START
constant int VALUE = 2;
#else
constant int VALUE = 1;
#endif
kernel void k(global int *a) { a[0] = VALUE; }"""
    report = watch(
        record_source(trace, source, "k:1:b0"), "--against", "cpu", "--build-options=-DFAULT", status=3
    )
    assert report["first_difference"] is None and "changes the result" in report["notes"][0]


def test_refusals(sample):
    launch = column(sample, "SELECT call_id FROM launches")[0]
    assert_refused("watch", sample, "--call", launch, "--item", 64, naming="0 to 63")
    assert_refused("watch", sample, "--call", 1, naming="is not a launch")


@pytest.mark.parametrize("bed", quick_or_full(["pocl", "rusticl"], 1))
@pytest.mark.parametrize("name", KERNELS[: count(1, len(KERNELS))])
def test_logging_leaves_the_examples_alone(trace, name, bed):
    record([example(name)], trace)
    report = watch(trace, index=-1, bed=bed)
    assert report["steps"] and report["notes"] == []


@pytest.mark.full
@pytest.mark.parametrize("seed", range(count(1, 100)))
def test_a_planted_fault(once, tmp_path, seed):
    choose = random.Random(seed)
    name = choose.choice(KERNELS)
    trace = once(f"plain-{name}", lambda path: record([example(name)], path))
    lines = [(s["source_line"], s["source_text"]) for s in watch(trace, *middle(trace), index=-1)["steps"]]
    line, text = choose.choice(sorted({each for each in lines if ASSIGNMENT.match(" " + each[1])}))
    cltape("export", trace, "--format", "sources", "-o", tmp_path / "sources")
    for path in (tmp_path / "sources").glob("*.cl"):
        source = path.read_text().splitlines()
        value = ASSIGNMENT.match(source[line - 1])
        source[line - 1] = f"{value.string[:value.start(1)]}({value[1]}) - 1{value.string[value.end(1):]}"
        path.write_text("\n".join(source))
    first = watch(trace, "--against", "cpu", "--sources", tmp_path / "sources", index=-1, status=1)[
        "first_difference"
    ]
    assert first["source_line"] == line or "local memory" in first["message"], text
