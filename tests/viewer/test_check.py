import os
import signal

import pytest
from support import (
    CLTAPE,
    assert_refused,
    cltape,
    program,
    quick_or_full,
    recording,
    run,
    scalar,
    sql,
    started,
    wait_until,
)
from support.reports import edited, phases_trace
from support.traces import holders

DAMAGE = {
    "UPDATE t_chunk SET bytes = zeroblob(length(bytes))": "checksum",
    "UPDATE t_chunk SET (bytes, checksum) = (SELECT bytes, checksum FROM t_chunk WHERE id = 1)": "checksum",
    "DELETE FROM t_data WHERE role = 2": "was closed with",
    "DELETE FROM t_chunk WHERE id = 2": "missing",
    "UPDATE t_data SET size = 1 << 40": "payload",
    "UPDATE t_data SET call = NULL WHERE rowid = 1": "payload",
    "UPDATE t_argset SET inputs = x'ffffffff' WHERE id = 5": "malformed",
    "UPDATE t_argset SET json = '{' WHERE id = 5": "JSON",
    "DELETE FROM t_argset WHERE id = 5": "malformed",
    "DROP TABLE t_gap": "t_gap",
    "ALTER TABLE t_mark ADD COLUMN more": "t_mark",
    "DROP VIEW launches": "launches",
}


def test_sound_trace(once):
    trace = phases_trace(once)
    calls = scalar(trace, "SELECT count(*) FROM calls")
    result = cltape("check", trace, "--recover")
    assert (result.stdout, result.stderr) == (f"ok: {calls} calls, 5 payloads, 20 KiB\n", "")


@pytest.mark.parametrize("script", DAMAGE)
def test_edited_rows(once, trace, script):
    assert_refused("check", edited(phases_trace(once), trace, script), naming=DAMAGE[script])


def test_damaged_pages(once, trace):
    whole = phases_trace(once).read_bytes()
    trace.write_bytes(whole[: len(whole) // 2])
    assert_refused("check", trace, naming=trace)
    size = scalar(phases_trace(once), "PRAGMA page_size")
    page = scalar(phases_trace(once), "SELECT rootpage FROM sqlite_schema WHERE name = 't_gap'")
    trace.write_bytes(whole[: (page - 1) * size] + b"\xff" * size + whole[page * size :])
    assert_refused("check", trace, naming=trace)


@pytest.mark.parametrize(
    "value",
    quick_or_full(
        ["NULL", "-1", "9223372036854775807", "1e308", "'text'", "x'ff00'"], ["NULL", "-1", "'text'"]
    ),
)
def test_reports_survive_any_value_in_any_column(once, trace, value):
    source = phases_trace(once)
    for table in ["session", "call", "timing", "copy", "memory", "kernel", "site", "bound", "mark"]:
        columns = sql(source, "SELECT name FROM pragma_table_info(?) WHERE NOT pk", f"t_{table}")
        refused = ("argset", "parameters")  # nonsense in these is reported as damage
        changes = ", ".join(f"{row['name']} = {value}" for row in columns if row["name"] not in refused)
        rows = "WHERE key <> 'payloads'" if table == "session" else ""
        edited(source, trace, f"UPDATE t_{table} SET {changes} {rows}")
        for command in (["summary", trace, source], ["copies", trace]):
            assert cltape(*command).stdout
            assert cltape(*command, "--json").json()


def test_recover_waits_for_the_writer_to_be_gone(trace):
    def hangs():
        return "clFinish" in cltape("summary", trace, status=None).stdout

    with started(recording([program("die"), "hang"], trace, way="preload")) as process:
        wait_until(hangs, "the hanging call to reach the trace")
        assert_refused("check", trace, "--recover", naming="still being recorded")
        (writer,) = holders(trace) - {process.pid}
        os.kill(writer, signal.SIGKILL)
        wait_until(lambda: writer not in holders(trace), "the writer to die")
    assert "--recover" in cltape("check", trace).stderr
    assert trace.with_name(trace.name + "-wal").stat().st_size
    assert cltape("check", trace, "--recover").stderr == ""
    assert hangs()
    assert list(trace.parent.iterdir()) == [trace]


@pytest.mark.parametrize("command", quick_or_full(["check", "diff"], 1))
def test_low_memory_is_not_damage(command, recorded):
    trace = recorded("large_transfer")
    arguments, complaints = [command, *[trace] * (1 + (command == "diff"))], []
    for limit in range(4 << 20, 1 << 30, 256 << 10):
        result = run(["prlimit", f"--as={limit}", CLTAPE, *arguments], status=None)
        if result.status == 0:
            break
        if result.status != 127 and "cltape" in result.stderr:  # the program could be loaded
            assert result.status == 2 and "memory" in result.stderr and "damage" not in result.stderr, str(
                result
            )
            complaints.append(result.stderr)
    assert complaints and result.status == 0


def test_with_a_new_sqlite(once):
    assert cltape("check", phases_trace(once), bed="new_sqlite").stdout.startswith("ok")


def test_an_unknown_function_is_a_newer_trace(once, trace):
    edited(
        phases_trace(once), trace, "UPDATE t_function SET name = 'clNovelty' WHERE name = 'clCreateBuffer'"
    )
    for command in "check", "replay", "dump":
        result = cltape(command, trace, status=2)
        assert "newer" in result.stderr and "damage" not in result.stderr


def test_a_truncated_download(once, trace):
    trace.write_bytes(phases_trace(once).read_bytes()[:50000])
    assert_refused("summary", trace, naming="is truncated: it has only")
