"""Launches of the examples, the test programs and real programs extract, and their extracts replay."""

import random

import pytest
from support import FAULT, ROOT, assert_caught, assert_match, cltape, column, example, program
from support import first_able_bed, programs_in, quick_or_full, record, replay
from support.real import FOREIGN_FAULT, REAL

EXAMPLES = sorted(source.stem for source in (ROOT / "kernels").glob("*.cl"))
MATCHING = programs_in("match")
# A range that starts or ends at any other launch may be refused, which test_held_launches.py shows.
WHILE_NO_USER_EVENT_IS_UNSET = """
    SELECT call_id FROM launches WHERE (
        SELECT total(function = 'clCreateUserEvent') = total(function = 'clSetUserEventStatus')
        FROM calls WHERE id < call_id)"""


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


@pytest.mark.parametrize("name", quick_or_full(EXAMPLES, ["heat"]))
def test_example(name, trace):
    record([example(name)], trace)
    # The fault is in one kernel, and with threads the order of launches varies.
    of_each_kernel = column(trace, "SELECT min(call_id) FROM launches GROUP BY kernel")
    choices = sample(trace, *of_each_kernel)
    verdicts = [replay(out, FAULT)["verdict"] for out in extracts(trace, *choices)]
    assert "differ" in verdicts


@pytest.mark.parametrize("name", quick_or_full(MATCHING, ["image_kernel", "sub_buffers", "svm_list"]))
def test_one_launch(name, trace):
    bed = first_able_bed(name)
    record([program(name)], trace, bed=bed)
    if name == "pipes":
        pytest.skip("what a pipe holds cannot be read, so only the whole range extracts")
    # The last launch of `deprecated` is a task, which the fault does not reach.
    (one,) = extracts(trace, sample(trace)[0 if name == "deprecated" else -1], bed=bed)
    assert_caught(one, bed=bed)


@pytest.mark.parametrize("name", quick_or_full(MATCHING, ["fill_copy", "user_events"]))
def test_whole_range(name, trace):
    bed = first_able_bed(name)
    record([program(name)], trace, bed=bed)
    (whole,) = extracts(trace, ["--calls", "1.."], bed=bed)
    assert_caught(whole, bed=bed)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(12))
def test_ranges_of_random_calls(seed, trace):
    record([program("random"), seed], trace)
    commands = column(trace, WHILE_NO_USER_EVENT_IS_UNSET)
    ranges = [sorted(random.Random(seed + i).sample(commands, 2)) for i in range(3)]
    for out in extracts(trace, *[["--calls", f"{a}..{b}"] for a, b in ranges], *sample(trace)):
        assert_caught(out)


@pytest.mark.parametrize(
    "name", quick_or_full([name for name in REAL if name != "clpeak_transfer"], ["ffmpeg"])
)
def test_real_program(name, trace):
    real = REAL[name]
    record(real.command, trace, **real.how(trace.parent))
    files = list(extracts(trace, *sample(trace), timeout=600))
    assert "differ" in [replay(out, FOREIGN_FAULT, timeout=600)["verdict"] for out in files]
