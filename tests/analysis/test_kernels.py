"""What --isolate and --repeat say of each kernel."""

from support import FAULT, assert_match, cltape, replay


def test_isolation_leaves_only_the_faulty_launch(recorded):
    trace = recorded("chain", 7, 100, options=["snapshots"])
    assert replay(trace, FAULT)["differing"] > 40
    report = replay(trace, FAULT, "--isolate")
    assert (report["differing"], report["differing_kernels"]) == (1, ["relay"])
    assert assert_match(trace, "--isolate")["differing_kernels"] == []


def test_isolation_raises_no_alarm_over_unwritten_bytes(scene):
    assert_match(scene("leaves_tail"), "--isolate", "--against", "portable")


def test_repeats_give_each_kernel_a_spread(recorded):
    trace = recorded("chain", 7, 100)
    (spread,) = assert_match(trace, "--repeat", 3)["timing_spread"]
    assert (spread["kernel"], spread["launches"]) == ("relay", 50)
    assert 0 < spread["min_ns"] <= spread["median_ns"] <= spread["max_ns"]
    assert "median" in cltape("replay", trace, "--repeat", 2).stdout
