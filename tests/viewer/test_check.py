import os
import signal

import pytest
from support import assert_refused, cltape, program, recording, scalar, sql, started, wait_until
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


@pytest.mark.parametrize("value", ["NULL", "-1", "9223372036854775807", "1e308", "'text'", "x'ff00'"])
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
