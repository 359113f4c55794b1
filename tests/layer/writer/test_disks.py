"""Recording onto disks that lose power, share no memory, or fill up."""

import collections
import random
import shlex
import shutil
import time

import pytest
from support import BUILD, LIBRARY, assert_match, cltape, count, program, record, recording, replay, run
from support import scalar, started, wait_until_closed, warnings
from support.mounts import small_disk

VFS = BUILD / "tests" / "layer" / "writer" / "test_vfs.so"
SECTOR = 4096


def watched(command, trace, tools, **variables):
    """The command line that records with the test VFS in the writer, which inherits no LD_PRELOAD."""
    tools.mkdir()
    shutil.copy(LIBRARY, tools)
    writer = tools / "cltape-writer"
    writer.write_text(
        f'#!/bin/sh\nexec env {shlex.join([f"LD_PRELOAD={VFS}", f"{BUILD}/cltape-writer"])} "$@"'
    )
    writer.chmod(0o700)
    settings = {"LD_PRELOAD": tools / LIBRARY.name, "CLTAPE_OUTPUT": trace, **variables}
    return ["env", *(f"{name}={value}" for name, value in settings.items()), *command]


def read_events(log):
    with open(log, "rb") as file:
        while line := file.readline():
            kind, offset, size, name = line.decode().split()
            yield kind, name, int(offset), file.read(int(size))


def cut_power(events, folder, survivors):
    """Writes the files as the events leave them. `survivors` picks the unsynced changes that are kept."""
    files, unsynced = collections.defaultdict(bytearray), collections.defaultdict(list)

    def apply(name, changes):
        for offset, data in changes:
            files[name].extend(bytes(max(0, offset - len(files[name]))))
            files[name][offset : offset + len(data) if data else None] = data

    for kind, name, offset, data in events:
        if kind == "sync":
            apply(name, unsynced.pop(name, []))
        else:
            cuts = sorted({offset, *range(-(-offset // SECTOR) * SECTOR, offset + len(data), SECTOR)})
            ends = [*cuts[1:], offset + len(data)]
            unsynced[name] += [(a, data[a - offset : b - offset]) for a, b in zip(cuts, ends)]
    for name, changes in unsynced.items():
        apply(name, survivors(changes))
    folder.mkdir()
    for name, contents in files.items():
        if contents:
            (folder / name).write_bytes(contents)
    return folder / "t.cltape"


@pytest.fixture
def events_of(once):
    def make(name, log):
        trace = log.with_name("t.cltape")
        command = {"chatter": [program("chatter"), 300], "fills_disk": [program("fills_disk")]}[name]
        run(watched(command, trace, log.with_name("tools"), VFS_LOG=log), cwd=log.parent)
        wait_until_closed(trace)

    return lambda name: list(read_events(once(f"events-{name}", lambda log: make(name, log))))


@pytest.mark.parametrize("seed", range(count(quick=12, full=200)))
def test_a_power_cut_at_a_random_moment(seed, events_of, tmp_path):
    chance = random.Random(seed)
    events = events_of("chatter" if seed % 4 else "fills_disk")
    # Half of the cuts come just before a sync, when the most is at stake.
    syncs = [at for at, event in enumerate(events) if event[0] == "sync" and at > 1] or [len(events)]
    moment = chance.choice(syncs if chance.random() < 0.5 else range(2, len(events) + 1))
    share = chance.choice([0.1, 0.5, 0.9, 0.99])

    def survivors(changes):
        return chance.sample(changes, round(share * len(changes)))

    trace = cut_power(events[:moment], tmp_path / "disk", survivors)
    assert cltape("check", trace).stdout.startswith("ok")
    shutil.rmtree(trace.parent)


def test_a_power_cut_loses_only_the_last_seconds(trace, tmp_path):
    log = tmp_path / "log"
    with started(watched([program("die"), "hang"], trace, tmp_path / "tools", VFS_LOG=log)) as process:
        process.stdout.readline()
        time.sleep(3)
        events = list(read_events(log))
    left = cut_power(events, tmp_path / "disk", lambda changes: [])
    assert cltape("query", left, "SELECT count(*) AS n FROM launches", "--json").json() == [{"n": 2}]
    assert replay(left, "--timeout", 1)["verdict"] != "match"


def test_with_no_shared_memory(trace, tmp_path):
    result = run(watched([program("basic")], trace, tmp_path / "tools", VFS_NO_SHARING=1))
    assert warnings(result.stderr) == []
    wait_until_closed(trace)
    assert_match(trace, "-o", tmp_path / "new.cltape", env={"LD_PRELOAD": VFS, "VFS_NO_SHARING": 1})
    assert_match(tmp_path / "new.cltape")


def test_the_program_keeps_room_on_the_disk(tmp_path):
    trace = tmp_path / "t.cltape"
    with small_disk(tmp_path, "32M") as disk:
        result = disk.run(recording([program("fills_disk")], trace))
        assert "disk" in result.stderr
        assert (disk.seen / "result.bin").stat().st_size == 1 << 20
        shutil.copy(disk.seen / trace.name, trace)
    assert scalar(trace, "SELECT count(*) FROM copies") > 4
    assert replay(trace)["verdict"] == "incomplete"


@pytest.mark.parametrize("free", ["64K", "304K", "312K", "320K", "880K"])
def test_a_nearly_full_disk_gets_no_trace(free, tmp_path):
    with small_disk(tmp_path, free) as disk:
        result = disk.run(recording([program("basic")], tmp_path / "t.cltape"))
        assert "nearly full" in result.stderr
        assert list(disk.seen.iterdir()) == []


def test_a_small_trace_fits_a_small_disk(trace):
    with small_disk(trace.parent, "2M") as disk:
        disk.run(recording([program("basic")], trace))
        shutil.copy(disk.seen / trace.name, trace)
    assert_match(trace)


@pytest.mark.parametrize("suffix", ["-journal", "-wal", "-shm"])
def test_a_file_with_the_name_of_a_log_is_kept(suffix, tmp_path):
    mine = tmp_path / f"run{suffix}"
    mine.write_text("mine")
    assert mine.name in record([program("basic")], tmp_path / "run", status=2).stderr
    assert mine.name in record([program("basic")], tmp_path / "run", way="preload").stderr
    assert mine.read_text() == "mine"
