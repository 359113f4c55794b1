"""Results are compared, named and exported by the types that the source gives them."""

import random
import struct

import numpy as np
import pytest
from support import (
    assert_caught,
    assert_match,
    bed,
    cltape,
    column,
    count,
    program,
    record,
    replay,
    run,
    scalar,
)
from support.sources import record_source

WAVE = """typedef float real;
kernel void wave(global const real *x, global real *y) {
    size_t i = get_global_id(0);
    y[i] = exp(x[i]) + sin(x[i]) * x[i];
#ifdef FAULT
    y[i] *= 1.001f;
#endif
}"""

BODIES = """typedef struct { char kind; float3 velocity; struct { short a[3]; float b; } inner; } body;
typedef struct { int steps; float2 scale; } settings;

kernel void move(global body *bodies, settings s) {
    size_t i = get_global_id(0);
    body b = {i, (float3)(exp(i / 64.0f), sin(i * s.scale.x) + 2, 3), {{1, 2, s.steps}, 0.5f}};
#ifdef PADDING
    ((private char *)&b)[1] = PADDING;
#endif
#ifdef FAULT
    b.velocity.y += i == 17;
#endif
    bodies[i] = b;
}"""
MOVE = "move:256:b0," + struct.pack("i4x2f", 7, 0.25, 2).hex().upper()


def on_rusticl(trace, *args):
    return replay(trace, "--device", "llvmpipe", *args, bed="all")


def test_a_typedef(trace):
    record_source(trace, WAVE, "wave:1024:b0,b1")
    assert column(trace, "SELECT resolved_type FROM launch_args") == ["float*"] * 2
    report = on_rusticl(trace)
    assert (report["verdict"], report["within_tolerance"]) == ("match", 1)
    assert on_rusticl(trace, "--build-options=-DFAULT")["first_difference"]["type"] == "float"


def test_bytes_that_are_cast_to_floats(trace):
    record_source(
        trace,
        WAVE.replace("global real *y)", "global uchar *out)").replace("y[i]", "((global real *)out)[i]"),
        "wave:1024:b0,b1",
    )
    assert on_rusticl(trace)["verdict"] == "match"
    assert on_rusticl(trace, "--build-options=-DFAULT")["verdict"] == "differ"


def test_a_typedef_of_a_sampler(trace):
    record([program("typedef_sampler")], trace, bed="rusticl")
    assert_match(trace, bed="rusticl")
    assert_caught(trace, bed="rusticl")


def test_a_struct_is_compared_by_field(trace):
    record_source(trace, BODIES, MOVE)
    assert on_rusticl(trace)["verdict"] == "match"
    assert replay(trace, "--build-options=-DPADDING=9")["verdict"] == "match"
    first = on_rusticl(trace, "--build-options=-DFAULT")["first_difference"]
    assert (first["place"], first["type"], first["count"]) == ("bodies[17].velocity.y", "float3", 1)
    assert (first["kernel_file"], first["kernel_line"]) == ("program1.cl", 4)
    text = cltape("replay", trace, "--build-options=-DFAULT", status=1).stdout
    assert "at program1.cl:4" in text and "read as body" in text and "bodies[17].velocity.y" in text


def test_padding_that_a_kernel_reaches_through_a_cast_is_compared(trace):
    record_source(
        trace,
        BODIES.replace("bodies[i] = b;", "bodies[i].kind = 1; ((global char *)&bodies[i])[1] = N;"),
        MOVE,
        build="-DN=1",
    )
    assert replay(trace, "--drop-build-option=-DN", "--build-options=-DN=2")["verdict"] == "differ"


@pytest.mark.parametrize(
    "edit, device, status",
    [("", "rusticl", 0), ("#define FAULT\n", "rusticl", 1), ("#define PADDING 9\n", "pocl", 0)],
)
def test_the_c_export_compares_by_field(trace, tmp_path, edit, device, status):
    record_source(trace, BODIES, MOVE)
    cltape("export", trace, "--format", "c", "-o", tmp_path / "c")
    source = tmp_path / "c" / "program1.cl"
    source.write_text(edit + source.read_text())
    run(["sh", "build.sh"], cwd=tmp_path / "c")
    run([tmp_path / "c" / "reproduce"], cwd=tmp_path / "c", status=status, bed=device)


def test_values_are_shown_by_field(trace, tmp_path):
    record_source(trace, BODIES, MOVE)
    shown = "{steps=7, scale=(0.25, 2)}"
    assert scalar(trace, "SELECT value FROM launch_args WHERE name = 's'") == shown
    call = scalar(trace, "SELECT max(id) FROM calls WHERE function = 'clSetKernelArg'")
    assert f"arg_value={shown}" in cltape("dump", trace, "--calls", call).stdout


def test_the_numpy_export_has_fields(trace, tmp_path):
    record_source(
        trace,
        BODIES.replace("float b; } inner;", "float b; } inner; long4 more[0 + 1];").replace("long4", "long2"),
        MOVE,
    )
    cltape(
        "export",
        trace,
        "--format",
        "npy",
        "--call",
        scalar(trace, "SELECT call_id FROM launches"),
        "-o",
        tmp_path / "n",
    )
    bodies, settings = np.load(tmp_path / "n" / "0_bodies.out.npy"), np.load(tmp_path / "n" / "1_s.value.npy")
    assert bodies.shape == (256,)
    assert (bodies["kind"][17], bodies["velocity"][17][2], list(bodies["inner"]["a"][17])) == (
        17,
        3,
        [1, 2, 7],
    )
    assert (settings["steps"][0], list(settings["scale"][0])) == (7, [0.25, 2])


SCALARS = ["char", "uchar", "short", "int", "uint", "long", "float"]


def random_struct(rng, name, earlier):
    """Its text, and the path and the cast of one number in each field."""
    fields, paths = [], []
    for n in range(rng.randint(1, 5)):
        scalar_type, lanes, items = (
            rng.choice(SCALARS),
            rng.choice(["", "", 2, 3, 4, 8]),
            rng.choice([0, 0, 3]),
        )
        kind, inner = f"{scalar_type}{lanes}", [""]
        if earlier and rng.random() < 0.3:
            kind, inner = rng.choice(earlier)
        elif rng.random() < 0.1:
            kind = "enum colour"
        aligned = " __attribute__((aligned(32)))" * (rng.random() < 0.1)
        fields.append(f"{kind} f{n}{f'[{items}]' * bool(items)}{aligned};")
        paths += [f".f{n}{'[0]' * bool(items)}{path}" for path in inner]
    packed = " __attribute__((packed))" * (rng.random() < 0.2)
    return f"typedef struct{packed} {{ {' '.join(fields)} }} {name};\n", paths


def offset_in(dtype, path):
    offset = 0
    for name in path.replace("[0]", "").split(".")[1:]:
        dtype, at = dtype.base.fields[name][:2]
        offset += at
    return offset


@pytest.mark.parametrize("device", ["pocl", "rusticl"])
@pytest.mark.parametrize("seed", range(count(2, 100)))
def test_the_offsets_of_a_random_struct_are_the_devices(trace, tmp_path, device, seed):
    bed(device)
    rng, source, types = random.Random(seed), "enum colour { RED, GREEN };\n", []
    for name in ("s0", "s1", "s2"):
        text, paths = random_struct(rng, name, types)
        source += text
        types.append((name, paths))
    lines = [f"out[{n}] = (global char *)&p[0]{path} - (global char *)p;" for n, path in enumerate(paths)]
    source += (
        f"kernel void k(global s2 *p, global int *out) {{ {' '.join(lines)} out[{len(paths)}] = sizeof *p;"
        " out[4000] = *(global char *)p; }"
    )
    record_source(trace, source, "k:1:b0,b1", bed=device)
    computed = list(np.fromfile(tmp_path / "buffer1.bin", np.int32)[: len(paths) + 1])
    cltape(
        "export",
        trace,
        "--format",
        "npy",
        "--call",
        scalar(trace, "SELECT call_id FROM launches"),
        "-o",
        tmp_path / "n",
    )
    dtype = np.load(tmp_path / "n" / "0_p.in.npy").dtype
    assert [offset_in(dtype, path) for path in paths] + [dtype.itemsize] == computed, source


@pytest.mark.parametrize("fault, verdict", [("-DGREEN=1", "match"), ("-DGREEN=3", "differ")])
def test_packed_pixels_are_compared_by_channel(trace, fault, verdict):
    record([program("packed_pixels")], trace, bed="oclgrind")
    report = replay(trace, f"--build-options={fault}", "--ulp", 1, bed="oclgrind")
    assert report["verdict"] == verdict
    if verdict == "differ":
        assert (report["first_difference"]["reference"], report["first_difference"]["tested"]) == (
            "(3, 20, 5)",
            "(3, 23, 5)",
        )
