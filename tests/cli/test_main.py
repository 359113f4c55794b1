"""The command table, and what holds for every command that reads a trace."""

import os
import re
import shutil
import signal

import pytest
from support import CLTAPE, assert_refused, cltape, run
from support.reports import phases_trace

READERS = [["summary"], ["dump"], ["copies"], ["check"], ["query", "SELECT * FROM calls"]]
each_reader = pytest.mark.parametrize("reader", READERS, ids=lambda words: words[0])


def reading(reader, trace):
    return [reader[0], trace, *reader[1:]]


def test_every_listed_command_has_help():
    commands = re.findall(r"^  (\w+) ", cltape("--help").stdout, re.MULTILINE)
    assert {"record", "replay", "devices", *(reader[0] for reader in READERS)} <= set(commands)
    for command in commands:
        assert f"Usage: cltape {command}" in cltape("help", command).stdout


def test_version():
    assert re.fullmatch(r"cltape \d+\.\d+\.\d+\n", cltape("--version").stdout)


def test_no_command_is_a_usage_error():
    assert "Usage: cltape COMMAND" in cltape(status=2).stderr


@pytest.mark.parametrize("typed, hint", [("sumary", "'summary'"), ("qeury", "'query'"), ("zzzzzz", "--help")])
def test_mistyped_command(typed, hint):
    assert_refused(typed, naming=hint)


def test_works_without_opencl_and_without_the_replay_program(tmp_path, once):
    assert "OpenCL" not in run(["ldd", CLTAPE]).stdout
    alone = shutil.copy(CLTAPE, tmp_path)
    assert "advance" in run([alone, "summary", phases_trace(once)]).stdout
    assert "cltape-replay" in run([alone, "devices"], status=2).stderr


@each_reader
def test_bad_input(reader, tmp_path):
    (tmp_path / "notes").write_text("not a trace\n" * 100)
    assert_refused(reader[0], naming="usage")
    assert_refused(*reading(reader, tmp_path / "absent"), naming="No such file")
    assert_refused(*reading(reader, tmp_path / "notes"), naming="not a cltape trace")


@each_reader
def test_odd_name_and_nothing_left_beside_it(reader, tmp_path, once):
    trace = tmp_path / "file:café 100%?.cltape"
    shutil.copy(phases_trace(once), trace)
    assert cltape(*reading(reader, trace.name), cwd=tmp_path).stdout
    assert list(tmp_path.iterdir()) == [trace]
    assert trace.read_bytes() == phases_trace(once).read_bytes()


@each_reader
def test_closed_pipe_ends_quietly(reader, once):
    ours, theirs = os.pipe()
    os.close(ours)
    result = cltape(*reading(reader, phases_trace(once)), stdout=theirs, restore_signals=False, status=None)
    os.close(theirs)
    assert (result.status, result.stderr) == (128 + signal.SIGPIPE, "")


@each_reader
def test_full_disk_is_an_error(reader, once):
    with open("/dev/full", "w") as full:
        assert_refused(*reading(reader, phases_trace(once)), stdout=full, naming="No space left")
