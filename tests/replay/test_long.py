"""A trace long enough to be read ahead on another thread is replayed to its last call."""

import contextlib
import shutil
import sqlite3

import pytest
from support import assert_caught, assert_match, assert_refused, example, record, scalar

LAUNCHES = 70000


@pytest.fixture
def long(once):
    command = [example("vector_add"), "--size", 1024, "--steps", LAUNCHES]
    return once("long.cltape", lambda path: record(command, path))


def test_its_last_result_is_compared(long):
    assert scalar(long, "SELECT count(*) FROM launches") == LAUNCHES
    assert assert_match(long.name, cwd=long.parent)["compared"] == 1
    assert assert_caught(long)["call"] > LAUNCHES


def test_damage_late_in_it_is_refused(long, trace):
    shutil.copy(long, trace)
    with contextlib.closing(sqlite3.connect(trace)) as database:
        size, page = database.execute(
            "SELECT pgsize, pageno FROM dbstat WHERE name = 't_call' AND pagetype = 'leaf'"
            " ORDER BY path DESC LIMIT 1 OFFSET 5"
        ).fetchone()
    with open(trace, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert_refused("replay", trace, naming="malformed")
