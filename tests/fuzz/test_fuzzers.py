"""A short run of each fuzzer from a fixed seed; ten minutes each with CLTAPE_TEST_FULL=1."""

import pytest
from fuzz.seeds import write_seeds
from support import FULL, run
from support.fixtures import FIXTURES, unpack
from support.sanitized import sanitized

RUNS = {"records": 3000, "payloads": 20000, "options": 100000, "includes": 10000}

# Large allocations fail, as they would under a memory limit, and that must be survived too.
ENV = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=32"}


@pytest.mark.parametrize("name", RUNS)
def test_fuzzer(name, tmp_path):
    write_seeds(tmp_path, [unpack(fixture, tmp_path) for fixture in FIXTURES])
    length = ["-max_total_time=600"] if FULL else ["-seed=1", f"-runs={RUNS[name]}"]
    command = [sanitized(f"tests/fuzz/fuzz_{name}"), *length, "-timeout=10", "-rss_limit_mb=1024", name]
    assert "DONE" in run(command, cwd=tmp_path, env=ENV, timeout=900).stderr
