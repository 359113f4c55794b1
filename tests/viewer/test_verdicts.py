"""The verdicts and skipped copies that follow from the programs' sources."""

import re

import pytest
from support import cltape, column, example, record, sql
from support.reports import BYTES, CHUNK, PROGRAMS

UP, DOWN, WITHIN = "to_device", "from_device", "on_device"
SIZE, STEPS = 32, 6
RULES, BOARD, PLATE = 18, SIZE * SIZE, SIZE * SIZE * 4

# For each example: (direction, verdict, bytes) of every copy, in order.
EXAMPLES = {
    "life": [
        *[(UP, "needed", size) for size in (RULES, BOARD, BOARD)],
        *[
            *[(DOWN, "redundant", RULES), (DOWN, "redundant", BOARD), (DOWN, "needed", BOARD)],
            *[(UP, "redundant", size) for size in (RULES, BOARD, BOARD)],
        ]
        * STEPS,
    ][:-3],
    "life --tuned": [(UP, "needed", RULES), (UP, "needed", BOARD), (DOWN, "needed", BOARD)],
    "heat": [(UP, "needed", PLATE), *[(DOWN, "needed", PLATE), (UP, "round_trip", PLATE)] * STEPS][:-1],
    "heat --tuned": [(UP, "needed", PLATE), (DOWN, "needed", PLATE)],
}

# For each scene of programs/verdicts.c: its copies' verdicts, marked < from the device and = on it, and the
# reason of the last.
SCENES = {
    "read_only": ("needed redundant", r"same 4 KiB as call \d+; no launch could write buffer 1 since"),
    "const_parameter": ("needed redundant", r".*no launch could write buffer 1 since"),
    "written": ("needed needed", "buffer 1 was not known to hold these 4 KiB"),
    "read_twice": (
        "needed <needed <redundant <needed",
        "the host was not known to have these 4 KiB of buffer 1 .*",
    ),
    "read_over_another": ("needed <needed <needed <needed", "the host was not known to have .*"),
    "round_trip": ("needed <needed round_trip", r"call \d+ read these 4 KiB from buffer \d"),
    "duplicate": ("needed duplicate", r"buffer 1 has held the same 4 KiB since call \d+"),
    "other_context": ("needed needed", "buffer 2 was not known .*"),
    "partly": ("needed partly_redundant <needed", "the host was not known to have these 256 KiB .*"),
    "unused": ("unused unused unused", r"buffer 1 was released by call \d+ before anything could read it"),
    "used_through_alias": ("needed", "buffer 1 was not known .*"),
    "upload_after_fill": ("redundant", "same 4 KiB as .*"),
    "on_device": ("needed =needed =redundant =needed =redundant", "same 4 KiB as .* buffer 2 since"),
    "rectangle": ("needed redundant needed", "buffer 1 was not known to hold these 128 B"),
    "image": (
        "needed redundant <redundant",
        r"the host has had the same 4 KiB at this address since call \d+",
    ),
    "maps": ("needed redundant <needed", "the host was not known to have .*"),
    "svm": ("needed redundant", "same 4 KiB as .*"),
    "fine_svm": ("needed needed", "the host can read and change svm 1 with no call"),
}


def record_example(command, trace):
    name, *flags = command.split()
    record([example(name), *flags, "--size", SIZE, "--steps", STEPS], trace)


@pytest.mark.parametrize("command", EXAMPLES)
def test_example(trace, command):
    record_example(command, trace)
    copies = sql(trace, "SELECT direction, verdict, bytes FROM copies ORDER BY call_id")
    assert [tuple(copy.values()) for copy in copies] == EXAMPLES[command]
    report = cltape("copies", trace, "--json").json()
    wasted = sum(size for _, verdict, size in EXAMPLES[command] if verdict != "needed")
    assert report["wasted_bytes"] == sum(finding["wasted_bytes"] for finding in report["findings"]) == wasted
    assert (wasted == 0) == ("--tuned" in command)


@pytest.mark.parametrize("scene", SCENES)
def test_scene(trace, scene):
    record([PROGRAMS / "verdicts", scene], trace)
    verdicts, reason = SCENES[scene]
    copies = sql(trace, "SELECT * FROM copies ORDER BY call_id")
    signs = {UP: "", DOWN: "<", WITHIN: "="}
    assert " ".join(signs[copy["direction"]] + copy["verdict"] for copy in copies) == verdicts
    assert re.fullmatch(reason, copies[-1]["reason"])
    for copy in copies:
        wasted = {"needed": 0, "partly_redundant": 3 * CHUNK}.get(copy["verdict"], copy["bytes"])
        assert copy["wasted_bytes"] == wasted
    assert all(finding["advice"] for finding in cltape("copies", trace, "--json").json()["findings"])


def test_skipped_copies(trace):
    record([PROGRAMS / "verdicts", "skipped"], trace)
    launches = column(trace, "SELECT call_id FROM launches")
    rows = sql(trace, "SELECT * FROM skipped_copies ORDER BY call_id, arg_idx, kind")
    facts = r".*argument '(\w+)' \(access: (\w+)\), buffer \d \(state: (.*)\)"
    assert [
        (
            launches.index(row["call_id"]),
            row["kind"],
            row["memory"],
            *re.fullmatch(facts, row["reason"]).groups(),
        )
        for row in rows
    ] == [
        (0, "resident", 2, "out", "write", "new"),
        (1, "kept_on_device", 2, "in", "read", "changed on the device"),
        (1, "resident", 2, "in", "read", "changed on the device"),
        (1, "resident", 1, "out", "write", "uploaded earlier"),
        (2, "resident", 1, "out", "write", "changed on the device"),
    ]
    assert {row["bytes"] for row in rows} == {BYTES}


def test_tuned_heat_keeps_its_plates_on_the_device(trace):
    record_example("heat --tuned", trace)
    skipped = cltape("copies", trace, "--json").json()["skipped"]
    resident, kept = (
        sum(row["count"] for row in skipped if row["kind"] == kind) for kind in ("resident", "kept_on_device")
    )
    # Only one argument of the first launch was uploaded. Only the first launch has no earlier output, and
    # from the third on both arguments are one.
    assert (resident, kept) == (2 * STEPS - 1, 2 * STEPS - 3)
