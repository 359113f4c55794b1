"""A large object on a CPU device starts filled without being touched, and is judged like any other."""

import pytest
from support import assert_caught, assert_match, program, quick_or_full, record, replay


@pytest.mark.parametrize("bed", quick_or_full(["pocl", "rusticl", "pocl7", "intel"], ["pocl"]))
def test_a_little_of_each_is_used(recorded, bed):
    assert_match(recorded("large_objects"), bed=bed)
    assert_caught(recorded("large_objects"), bed=bed)


def test_a_read_of_its_unwritten_end(trace):
    record([program("large_objects"), "stray"], trace)
    assert replay(trace)["first_difference"]["cause"] == "depends_on_unwritten"
