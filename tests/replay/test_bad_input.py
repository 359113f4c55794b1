"""Bad input gets one clear line and exit status 2."""

import contextlib
import shutil
import sqlite3

import pytest
from support import assert_match, assert_refused, cltape, scalar

READERS = [["replay"], ["summary"], ["dump"], ["query", "SELECT 1"]]


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def newer(path, good):
    shutil.copy(good, path)
    execute(path, f"PRAGMA user_version = {scalar(good, 'PRAGMA user_version') + 1}")


MAKERS = {
    "missing": lambda path, good: None,
    "empty": lambda path, good: path.touch(),
    "folder": lambda path, good: path.mkdir(),
    "text": lambda path, good: path.write_text("These are notes, not a trace.\n" * 100),
    "foreign": lambda path, good: execute(path, "CREATE TABLE notes(text)"),
    "truncated": lambda path, good: path.write_bytes(good.read_bytes()[:200]),
    "newer": newer,
}


@pytest.mark.parametrize("reader", READERS, ids=lambda words: words[0])
@pytest.mark.parametrize("kind", MAKERS)
def test_unreadable_trace(kind, reader, trace, recorded):
    MAKERS[kind](trace, recorded("basic"))
    before = trace.read_bytes() if trace.is_file() else None
    assert_refused(reader[0], trace, *reader[1:], naming=trace.name)
    assert (trace.read_bytes() if trace.is_file() else None) == before


@pytest.mark.parametrize("device", ["abacus", "7:0", "0:7", "gpu"])
def test_unknown_device(device, recorded):
    assert_refused("replay", recorded("basic"), "--device", device, naming=device)


@pytest.mark.parametrize("query, naming", [("SELEC 1", "SELEC"), ("SELECT * FROM absent", "absent")])
def test_bad_sql(query, naming, recorded):
    assert_refused("query", recorded("basic"), query, naming=naming)


@pytest.mark.parametrize("flags", [["--no-such-flag"], ["--repeat", "many"], ["--timeout", "-1"]])
def test_bad_usage(flags, recorded):
    assert flags[0] in cltape("replay", recorded("basic"), *flags, status=2).stderr


def test_the_trace_is_all_that_replay_needs(tmp_path, recorded):
    folder = tmp_path / "déjà vu #1?"
    folder.mkdir()
    trace = folder / "a 'b'.cltape"
    shutil.copy(recorded("includes"), trace)
    before = trace.read_bytes()
    assert_match(trace, cwd=folder)
    assert list(folder.iterdir()) == [trace] and trace.read_bytes() == before
