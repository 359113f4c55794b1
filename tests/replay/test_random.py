"""Programs made up from a seed by tests/programs/special/random.c."""

import pytest
from support import assert_caught, assert_match, count, program, record_unchanged


@pytest.mark.parametrize("seed", range(count(quick=4, full=1000)))
def test_seed(seed, trace):
    record_unchanged([program("random"), seed], trace)
    assert_match(trace)
    assert_caught(trace)
    trace.unlink()
