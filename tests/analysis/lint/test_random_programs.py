"""Lint raises no error on a correct program, and names the pair whose wait is missing."""

import pytest
from support import cltape, column, count, program, record


@pytest.mark.parametrize("seed", range(count(6, 1000)))
def test_a_missing_wait(tmp_path, seed):
    correct, faulty = tmp_path / "correct.cltape", tmp_path / "faulty.cltape"
    waits = int(record([program("dependences"), seed], correct).stdout)
    assert {f["rule"] for f in cltape("lint", correct, "--json").json()["findings"]} <= {
        "leak",
        "unread_result",
    }

    earlier, later, _ = map(int, record([program("dependences"), seed, seed % waits], faulty).stdout.split())
    calls = column(faulty, "SELECT call_id FROM enqueues ORDER BY 1")
    found = cltape("lint", faulty, "--json", status=None).json()["findings"]
    assert (calls[earlier], calls[later]) in [
        (f["other_call"], f["call"]) for f in found if f["rule"] == "unordered_access"
    ]


@pytest.mark.parametrize("seed", range(count(3, 1000)))
def test_threads_sub_buffers_callbacks_and_user_events(trace, seed):
    record([program("random"), seed], trace)
    cltape("lint", trace)
