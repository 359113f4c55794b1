"""Several traces as one job."""

import os
import re
import shutil

import pytest
from support import CLTAPE, assert_caught, assert_match, assert_refused, cltape, run
from support.reports import PROGRAMS, phases_trace

LAUNCHES_BY_RANK = "SELECT rank, count(*) AS n FROM launches JOIN session USING (trace) GROUP BY 1 ORDER BY 1"


def test_four_ranks_under_mpirun(tmp_path):
    if not shutil.which("mpirun"):
        pytest.skip("needs the package openmpi-bin")
    launcher = "mpirun -n 4 --oversubscribe --allow-run-as-root --mca plm_rsh_agent false".split()
    run([*launcher, CLTAPE, "record", "-o", "run-%r.cltape", PROGRAMS / "phases"], cwd=tmp_path)
    traces = sorted(tmp_path.iterdir())
    assert [trace.name for trace in traces] == [f"run-{rank}.cltape" for rank in range(4)]
    rows = cltape("query", *traces, LAUNCHES_BY_RANK, "--json").json()
    assert rows == [{"rank": rank, "n": 2 * (rank + 1)} for rank in range(4)]

    report = cltape("summary", *traces, "--json").json()
    assert [(rank["rank"], rank["launches"]) for rank in report["ranks"]] == [(0, 2), (1, 4), (2, 6), (3, 8)]
    times = [summary["kernel_ns"] for summary in report["traces"]]
    (spread,) = [row for row in report["imbalance"] if row["kernel"] == "advance"]
    assert (spread["least_ns"], spread["mean_ns"], spread["most_ns"]) == (
        min(times),
        sum(times) // 4,
        max(times),
    )
    assert spread["over_mean_percent"] == pytest.approx(400 * max(times) / sum(times) - 100, abs=0.51)
    assert spread["slowest"] == str(traces[times.index(max(times))])
    assert re.search(r"Imbalance between ranks\n(.*\n)+.*advance.*%", cltape("summary", *traces).stdout)

    for trace in traces:
        assert_match(trace)
    assert_caught(traces[3])


def test_500_traces_with_few_file_descriptors(once, tmp_path):
    names = [f"run-{n}.cltape" for n in range(500)]
    for name in names:
        os.link(phases_trace(once), tmp_path / name)
    limited = ["prlimit", "--nofile=64", CLTAPE]
    query = "SELECT count(DISTINCT trace) AS traces, count(*) AS n"
    query += " FROM launches JOIN enqueues USING (trace, call_id)"
    assert run([*limited, "query", *names, query, "--json"], cwd=tmp_path).json() == [
        {"traces": 500, "n": 1000}
    ]
    report = run([*limited, "summary", *names, "--json"], cwd=tmp_path).json()
    assert [rank["trace"] for rank in report["ranks"]] == names
    assert {row["over_mean_percent"] for row in report["imbalance"]} == {0}


def test_one_bad_trace_is_named(once, tmp_path):
    traces = [phases_trace(once), tmp_path / "absent.cltape"]
    assert_refused("summary", *traces, naming="absent.cltape")
    assert_refused("query", *traces, "SELECT 1", naming="absent.cltape")
