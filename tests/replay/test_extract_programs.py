"""Launches of the examples, the test programs and real programs extract, and their extracts replay."""

import random

import pytest
from support import FAULT, FULL, ROOT, assert_caught, assert_match, cltape, column, example, program
from support import programs_in, record, replay
from support.real import FOREIGN_FAULT, REAL

EXAMPLES = sorted(source.stem for source in (ROOT / "kernels").glob("*.cl"))
# One of each kind of object, argument, program and order. The full run takes every program.
QUICK = """arguments binary clone_kernel compile_link contexts host_access image_kernel image_maps
image_of_buffer maps out_of_order rectangles sub_buffers sub_devices svm_buffer svm_fine_list svm_fine_nodes
svm_list use_host_ptr user_events""".split()
BEDS = {
    "image2d_of_buffer": "oclgrind",
    "usm": "intel",
    "usm_list": "intel",
    "pipes": "intel",
    "spirv": "pocl7",
}


def extracts(trace, *choices, **how):
    """Extracts each choice, sees that it matches, and gives its file."""
    for number, choice in enumerate(choices):
        out = trace.with_name(f"extract{number}.cltape")
        cltape("extract", trace, *choice, "-o", out, **how)
        assert_match(out, **how)
        yield out


def sample(trace, *more):
    """The first launch, the last, and one at random."""
    launches = column(trace, "SELECT call_id FROM launches")
    chosen = {launches[0], launches[-1], random.Random(len(launches)).choice(launches), *more}
    return [["--call", call] for call in sorted(chosen)]


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, trace):
    record([example(name)], trace)
    # The fault is in one kernel, and with threads the order of launches varies.
    of_each_kernel = column(trace, "SELECT min(call_id) FROM launches GROUP BY kernel")
    verdicts = [replay(out, FAULT)["verdict"] for out in extracts(trace, *sample(trace, *of_each_kernel))]
    assert "differ" in verdicts


@pytest.mark.parametrize("name", programs_in("match") if FULL else QUICK)
def test_program(name, trace):
    bed = BEDS.get(name, "pocl")
    record([program(name)], trace, bed=bed)
    last = [] if name == "pipes" else sample(trace)[-1:]
    whole, *_ = extracts(trace, ["--calls", "1.."], *last, bed=bed)
    assert_caught(whole, bed=bed)


@pytest.mark.parametrize("seed", range(12 if FULL else 2))
def test_ranges_of_random_calls(seed, trace):
    record([program("random"), seed], trace)
    commands = column(trace, "SELECT call_id FROM launches")
    ranges = [sorted(random.Random(seed + i).sample(commands, 2)) for i in range(3)]
    assert len(list(extracts(trace, *[["--calls", f"{a}..{b}"] for a, b in ranges], *sample(trace)))) > 3


@pytest.mark.parametrize(
    "name",
    [
        "ffmpeg",
        "pyopencl",
        "opencv",
        "clblast",
        "clpeak_latency",
        pytest.param("hashcat", marks=pytest.mark.full),
    ],
)
def test_real_program(name, trace):
    real = REAL[name]
    record(real.command, trace, **real.how(trace.parent))
    files = list(extracts(trace, *sample(trace), timeout=600))
    assert any(replay(out, FOREIGN_FAULT, timeout=600)["verdict"] != "match" for out in files)
