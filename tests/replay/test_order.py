"""Commands that reached the driver in another order than that in which their calls were entered."""

import pytest
from support import LIBRARY, assert_caught, assert_match, cltape, column, program, run, scalar
from support.reports import edited


@pytest.fixture
def overtaken(once):
    def record_above_the_dawdler(path):
        preload = f"{LIBRARY} {program('dawdler.so')}"
        run([program("shared_queue")], env={"LD_PRELOAD": preload, "CLTAPE_OUTPUT": path})

    return once("overtaken.cltape", record_above_the_dawdler)


def test_replay_follows_the_driver(overtaken, tmp_path):
    assert_match(overtaken)
    assert_caught(overtaken)
    cltape("replay", edited(overtaken, tmp_path / "as-entered.cltape", "DELETE FROM t_overtaken"), status=1)


def test_the_order_outlasts_a_replay_on_a_device_with_no_timings(overtaken, trace):
    cltape("replay", overtaken, "-o", trace, bed="rusticl")
    assert_match(trace)


def test_extracts_keep_the_order(overtaken, tmp_path):
    launches = column(overtaken, "SELECT call_id FROM launches JOIN t_overtaken ON call = call_id")
    for number, choice in enumerate([("--calls", "1.."), ("--call", launches[0]), ("--call", launches[-1])]):
        out = tmp_path / f"{number}.cltape"
        cltape("extract", overtaken, *choice, "-o", out)
        assert_match(out)
        assert_caught(out)


def test_the_exported_program_keeps_the_order(overtaken, tmp_path):
    cltape("export", overtaken, "--format", "c", "-o", tmp_path / "c")
    assert "PASSED" in run(["sh", "-c", "sh build.sh && ./reproduce"], cwd=tmp_path / "c").stdout


def test_one_thread_overtakes_nothing(recorded):
    assert scalar(recorded("callbacks"), "SELECT count(*) FROM t_overtaken") == 0
