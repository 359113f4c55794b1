"""What a kernel reads and writes is taken from its source, and is never less than what it does."""

import random

import numpy as np
import pytest
from support import assert_match, cltape, column, count, quick_or_full, replay, scalar
from support.sources import access_of, record_source

START = (0.5 + np.arange(4096) / 256).astype(np.float32)
HELPERS = """
typedef struct { global float *p; int n; } view;
#define SET(x, v) ((x) = (v))
#define TWICE(x) ((x) + (x))
global float *at(global float *p, int i) { return p + i; }
float get(global float *p) { return *p; }
void put(global float *p, float v) { *p = v; }
void put_array(global float p[], float v) { p++; p[-1] = v; }
float get_array(global float p[]) { return p[0] + *(p + 1); }
void put_view(view *v, float x) { v->p[v->n] = x; }
void advance(global float **p) { ++*p; }
"""

# A statement over `a`, `b` and `c`, and the access to each: r, w, b for both, or - for none.
STATEMENTS = {
    "b[i] = a[i];": "rw-",
    "b[i] += a[i];": "rb-",
    "b[i]++; --*c;": "-bb",
    "SET(b[i], TWICE(a[i]));": "rw-",
    "*(b + i) = -*(a + i) + !*c;": "rwr",
    "i[b] = i[a];": "rw-",
    "put(at(b, i), get(at(a, i)));": "rw-",
    "put_array(b + i, get_array(a));": "rw-",
    "put(&b[i], sizeof c[0] + *&a[i]);": "rw-",
    "global float *p = i & 1 ? b : c; p[i] = a[i];": "rww",
    "global float *p = a; p = p + 1; float x = *p++; b[i] = x;": "rw-",
    "vstore4(vload4(i, a), i, b);": "rw-",
    "((global float4 *)b)[i].wzyx = ((global float4 *)a)[i].wzyx + 1;": "rw-",
    "((global float4 *)b)[i].y = ((global float4 *)a)[i].lo.x;": "rw-",
    "atomic_inc((global int *)b);": "-b-",
    "c[i] = fract(a[i], b + i);": "rww",
    "*(global float *)((global char *)b + 4 * i) = a[i];": "rw-",
    "if (c) b[i] = c == a;": "-w-",
    "float v[2] = {a[i], a[i + 1]}; b[i] = v[i & 1];": "rw-",
    "b[i] = ({ float x = a[i]; x * x; });": "rw-",
    "view v = {b, i}; put_view(&v, a[i]);": "rw-",
    "global float *all[2] = {b, c}; all[i & 1][i] = a[i];": "rww",
    "global float *p = b; advance(&p); p[i] = a[i];": "rw-",
    "*(global float *)((size_t)b + 4 * i) = a[i];": "bww",
    "union { ulong n; global float *p; } u; u.n = (ulong)b; u.p[i] = 1;": "www",
    "local float l[4]; event_t e = async_work_group_copy(l, a, 4, 0); wait_group_events(1, &e);"
    " e = async_work_group_copy(b, l, 4, 0); wait_group_events(1, &e);": ("rw-"),
}
NAMES = {"r": "read", "w": "write", "b": "both", "-": "none"}


def kernels(bodies):
    head = (
        "kernel void k{}(global float *a, global float *b, global float *c) {{ int i = get_global_id(0); {}"
        " }}\n"
    )
    return HELPERS + "".join(head.format(n, body) for n, body in enumerate(bodies))


@pytest.mark.parametrize("language", quick_or_full(["-cl-std=CL1.2", "-cl-std=CL3.0"], 1))
def test_each_way_to_use_a_pointer(trace, language):
    steps = [f"k{n}:64:b0,b1,b2" for n in range(len(STATEMENTS))]
    found = access_of(record_source(trace, kernels(STATEMENTS), *steps, build=language))
    assert dict(zip(STATEMENTS, (found[f"k{n}"] for n in range(len(STATEMENTS))))) == {
        statement: [NAMES[letter] for letter in letters] for statement, letters in STATEMENTS.items()
    }


def random_pointer(rng, names, depth=0):
    name = rng.choice(names)
    inner = random_pointer(rng, names, depth + 1) if depth < 2 else name
    return rng.choice(
        [name, name, f"({inner} + 1)", f"at({inner}, 2)", f"&({inner})[1]", f"(i & 1 ? {inner} : {name})"]
        + [f"((global float *)(global char *){inner})", f"(i, {inner})", f"((view){{{inner}, 0}}).p"]
        + [f"((global float *)(size_t){inner})"] * (rng.random() < 0.2)
    )


def random_body(rng):
    names, lines = ["a", "b", "c"], []
    for n in range(rng.randint(1, 4)):
        pointer, value = random_pointer(rng, names), f"get({random_pointer(rng, names)}) + 100"
        lines.append(
            rng.choice(
                [f"global float *p{n} = {pointer};"] * 3
                + [f"({pointer})[i] = {value};", f"SET(*({pointer}), {value});", f"({pointer})[i]++;"]
                + [
                    f"put({pointer}, {value});",
                    f"put_array({pointer}, {value});",
                    f"vstore2({value}, i, {pointer});",
                ]
                + [
                    f"{{ view v = {{{pointer}, i}}; put_view(&v, {value}); }}",
                    f"atomic_inc((global int *){pointer});",
                ]
                + [f"{names[-1]} = {pointer};", f"advance(&{names[-1]});", f"modf({value}, {pointer});"]
            )
        )
        names += [f"p{n}"] * lines[-1].startswith("global")
    return " ".join(lines)


@pytest.mark.parametrize("seed", range(count(3, 100)))
def test_no_written_parameter_of_a_random_kernel_is_called_read_only(trace, seed):
    rng = random.Random(seed)
    bodies = [random_body(rng) for _ in range(5)]
    steps = [f"k{n}:8:b{3 * n},b{3 * n + 1},b{3 * n + 2}" for n in range(5)]
    found = access_of(record_source(trace, kernels(bodies), *steps))
    assert column(trace, "SELECT problem FROM kernels") == [None] * 5
    changed = [n for n in range(15) if (trace.parent / f"buffer{n}.bin").read_bytes() != START.tobytes()]
    assert changed
    for n in changed:
        assert found[f"k{n // 3}"][n % 3] in ("write", "both"), bodies[n // 3]


CONST_CAST = """
#ifndef STEP
#define STEP 1
#endif
kernel void bump(global const int *n) { atomic_add((global int *)n + get_global_id(0), STEP); }
kernel void show(global const int *n, global int *out) { out[get_global_id(0)] = n[get_global_id(0)]; }
"""


def test_a_write_through_const(trace, tmp_path):
    record_source(trace, CONST_CAST, *["bump:4096:b0", "show:4096:b0,b1", ">0"] * 2)
    assert (
        column(trace, "SELECT verdict FROM copies WHERE memory = 1 AND direction = 'to_device'")[1]
        != "redundant"
    )
    show = column(trace, "SELECT call_id FROM launches")[1]
    cltape("extract", trace, "--call", show, "-o", tmp_path / "x.cltape")
    assert_match(tmp_path / "x.cltape")
    cltape("replay", trace, "--snapshots", "-o", tmp_path / "s.cltape")
    cltape("export", tmp_path / "s.cltape", "--format", "npy", "--call", show, "-o", tmp_path / "arrays")
    assert (np.load(tmp_path / "arrays" / "0_n.in.npy") == START.view(np.int32) + 1).all()
    report = replay(trace, "--against", "portable", "--build-options=-DSTEP=2")
    assert report["first_difference"]["kernel"] == "bump"


COPY = """kernel void copy(global int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
#ifdef FAULT
    in[0] = 0;
#endif
}"""


def test_an_input_with_no_const_needs_no_upload_and_no_snapshot(trace):
    record_source(trace, COPY, "copy:4096:b0,b1", ">0", "copy:4096:b0,b1", options=["snapshots"])
    assert (
        column(trace, "SELECT verdict FROM copies WHERE memory = 1 AND direction = 'to_device'")[1]
        == "redundant"
    )
    assert column(trace, "SELECT DISTINCT idx FROM t_data WHERE role = 5") == [1]


def test_a_changed_kernel_is_blamed_for_what_only_it_writes(trace):
    record_source(trace, COPY, "copy:1:b0,b1")
    first = replay(trace, "--build-options=-DFAULT")["first_difference"]
    assert (first["kernel"], first["argument_name"]) == ("copy", "in")


@pytest.mark.parametrize("options, verdict", [(["snapshots"], "redundant"), ([], "needed")])
def test_a_snapshot_shows_an_object_unchanged(trace, options, verdict):
    source = "kernel void clip(global float *v) { if (v[get_global_id(0)] < 0) v[get_global_id(0)] = 0; }"
    record_source(trace, source, "clip:4096:b0", ">0", "clip:4096:b0", options=[*options, "minimize_copies"])
    assert column(trace, "SELECT verdict FROM copies WHERE direction = 'to_device'")[1] == verdict
    assert scalar(trace, "SELECT count(*) FROM skipped_copies WHERE kind = 'elided'") == 0
