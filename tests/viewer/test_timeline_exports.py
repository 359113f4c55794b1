"""export --format perfetto and --format dot."""

import json
import shutil
from collections import defaultdict
from xml.etree import ElementTree

import pytest
from support import assert_refused, cltape, column, example, program, record, run, scalar, sql
from support.reports import edited, phases_trace

HOSTILE = '"]; x -> y <b>&lt;\\N\x1b[2J'


def exported(trace, tmp_path, format_name):
    path = tmp_path / f"out.{format_name}"
    cltape("export", trace, "--format", format_name, "-o", path)
    return path


def events_of(trace, tmp_path):
    return json.loads(exported(trace, tmp_path, "perfetto").read_text())["traceEvents"]


def commands_in(events):
    return {event["args"]["call"]: event for event in events if event["ph"] == "X" and event["cat"] != "call"}


def place(event):
    return event["pid"], event["tid"], event["ts"]


def drawn(trace, tmp_path):
    """The lines of text that Graphviz draws: for nodes by name, and for edges by their nodes' names."""
    if not shutil.which("dot"):
        pytest.skip("needs the package graphviz")
    picture = ElementTree.fromstring(run(["dot", "-Tsvg", exported(trace, tmp_path, "dot")]).stdout)
    nodes, edges = [
        {
            group.findtext("{*}title"): [text.text for text in group.findall("{*}text")]
            for group in picture.findall(f".//*[@class='{kind}']")
        }
        for kind in ("node", "edge")
    ]
    by_name = {tuple(nodes[end][0] for end in title.split("->")): lines for title, lines in edges.items()}
    return {lines[0]: lines[1:] for lines in nodes.values()}, by_name


def test_perfetto_has_every_call_and_command(recorded, tmp_path):
    trace = recorded("out_of_order")
    events = events_of(trace, tmp_path)
    calls = {event["args"]["call"]: event["name"] for event in events if event["cat"] == "call"}
    assert calls == {row["id"]: row["function"] for row in sql(trace, "SELECT id, function FROM calls")}
    commands = commands_in(events)
    times = {call: round(event["dur"] * 1000) for call, event in commands.items()}
    assert times == {row["call_id"]: row["duration_ns"] or 0 for row in sql(trace, "SELECT * FROM enqueues")}
    launch = scalar(trace, "SELECT min(call_id) FROM launches")
    arguments = sql(trace, "SELECT name, value FROM launch_args WHERE call_id = ?", launch)
    assert commands[launch]["args"]["kernel_arguments"] == {row["name"]: row["value"] for row in arguments}

    tracks = defaultdict(list)
    for event in commands.values():
        tracks[event["pid"], event["tid"]].append((event["ts"], event["ts"] + event["dur"] - 0.0005))
    assert all(a[1] <= b[0] for spans in tracks.values() for a, b in zip(spans, spans[1:]))
    assert set(tracks) <= {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}


@pytest.mark.parametrize("name", ["out_of_order", "callbacks", "shared_queue", "command_buffer"])
def test_perfetto_keeps_the_rules_of_its_format(recorded, tmp_path, name):
    """Slices on one track nest, and each flow has two ends of one name and category, both inside slices."""
    events = events_of(recorded(name), tmp_path)
    assert {event["ph"] for event in events} <= set("XMCsfi")
    slices, flows = defaultdict(list), defaultdict(list)
    for event in events:
        assert isinstance(event["pid"], int) and isinstance(event["tid"], int) and event["name"]
        if event["ph"] == "X":
            start = round(event["ts"] * 1000)
            slices[event["pid"], event["tid"]].append((start, start + round(event["dur"] * 1000)))
        elif event["ph"] in "sf":
            flows[event["id"], event["cat"], event["name"]].append(event)
    for spans in slices.values():
        ends = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            ends = [open_end for open_end in ends if open_end > start]
            assert all(end <= open_end for open_end in ends)
            ends.append(end)
    assert flows
    for pair in flows.values():
        assert [event["ph"] for event in pair] == ["s", "f"] and pair[1]["bp"] == "e"
        for event in pair:
            assert any(
                start <= round(event["ts"] * 1000) <= end for start, end in slices[event["pid"], event["tid"]]
            )


def test_perfetto_flows_follow_wait_lists(recorded, tmp_path):
    trace = recorded("out_of_order")
    events = events_of(trace, tmp_path)
    commands = commands_in(events)
    starts = {event["id"]: place(event) for event in events if event["ph"] == "s"}
    flows = [(event["name"], starts[event["id"]], place(event)) for event in events if event["ph"] == "f"]
    waits = sql(trace, "SELECT c.id, value FROM calls c, json_each(args, '$.event_wait_list') WHERE value")
    assert len(waits) == 6
    assert [flow[1:] for flow in flows if flow[0] == "wait"] == [
        (place(commands[wait["value"]]), place(commands[wait["id"]])) for wait in waits
    ]
    assert [flow[2] for flow in flows if flow[0] == "enqueue"] == [
        place(event) for event in commands.values()
    ]


def test_perfetto_counts_memory(trace, tmp_path):
    record([example("vector_add"), "--size", 1000], trace)
    counts = [event["args"]["bytes"] for event in events_of(trace, tmp_path) if event["ph"] == "C"]
    assert counts == [4000, 8000, 12000, 8000, 4000, 0]


def test_perfetto_leaves_open_a_call_that_never_returned(trace, tmp_path):
    record([program("die"), "inside"], trace, status=139)
    assert [event["name"] for event in events_of(trace, tmp_path) if event["ph"] == "B"] == [
        "clGetMemObjectInfo"
    ]


def test_dot_folds_a_loop(recorded, tmp_path):
    nodes, edges = drawn(recorded("chain", 99, 0), tmp_path)
    assert set(nodes) == {"from the host", "relay", "to the host"} and nodes["relay"][0].startswith(
        "50 launches"
    )
    assert edges["relay", "relay"] == ["buffer 2", "buffer 1", "49 times"]
    assert edges["relay", "to the host"] == ["buffer 1"]
    assert set(edges) == {("from the host", "relay"), ("relay", "relay"), ("relay", "to the host")}


def test_dot_follows_data_between_kernels(trace, tmp_path):
    record([example("dct")], trace)
    nodes, edges = drawn(trace, tmp_path)
    first, second = column(trace, "SELECT kernel FROM launches GROUP BY 1 ORDER BY min(call_id) LIMIT 2")
    assert (first, second) in edges and ("from the host", first) in edges
    assert set(column(trace, "SELECT kernel FROM launches")) < set(nodes)


def test_names_stay_text(once, trace, tmp_path):
    edited(phases_trace(once), trace, f"UPDATE t_kernel SET name = '{HOSTILE}'")
    assert HOSTILE in {event["name"] for event in events_of(trace, tmp_path)}
    assert HOSTILE.replace("\x1b", "\\x1b") in drawn(trace, tmp_path)[0]


def test_refusals(once, tmp_path):
    trace, path = phases_trace(once), tmp_path / "out"
    assert_refused("export", trace, "-o", path, naming="--format")
    assert_refused("export", trace, "--format", "pdf", "-o", path, naming="perfetto")
    assert_refused("export", trace, "--format", "dot", naming="-o")
    assert_refused("export", trace, "--format", "dot", "--call", 3, "-o", path, naming="--call")
    assert not list(tmp_path.iterdir())
    path.write_text("mine")
    assert_refused("export", trace, "--format", "dot", "-o", path, naming="--force")
    cltape("export", trace, "--format", "dot", "-o", path, "--force")
    assert path.read_text().startswith("digraph")
