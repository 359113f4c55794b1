"""Ordinary variety in paths, sources, locales and the environment; and what a trace keeps private."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from support import (
    BUILD,
    LIBRARY,
    assert_caught,
    assert_match,
    cltape,
    column,
    example,
    program,
    record,
    record_unchanged,
    run,
    scalar,
)

BOM, LATIN_1 = b"\xef\xbb\xbf", b"/* d\xe9j\xe0 vu */\r\n"
FROM_FILE = program("from_file")
KERNEL = b"""#include "st\xc3\xa9p.h"\r
kernel void saved(global const uint *in, global uint *out) {\r
    size_t i = get_global_id(0);\r
    out[i] = NEXT(in[i], i);\r
}\r
"""
HEADER = b"""#ifndef FAULT\r
#define FAULT 0\r
#endif\r
#define NEXT(v, i) \\\r
    ((v) * 3 + 1 + FAULT)\r
"""


@pytest.mark.parametrize("way", ["record", "preload"])
def test_spaces_accents_and_colons_in_every_path(way, tmp_path):
    folder = tmp_path / "12:30 à l'école"
    folder.mkdir()
    trace = folder / "run: é.cltape"
    record([shutil.copy(program("includes"), folder / "my: prógram")], trace, way=way, env={"TMPDIR": folder})
    assert_match(trace, "-o", folder / "again: é.cltape", env={"TMPDIR": folder}, cwd=folder)
    cltape("diff", trace.name, "again: é.cltape", cwd=folder)
    cltape("view", trace.name, "-o", "page: é.html", cwd=folder)
    assert len(list(folder.iterdir())) == 4


@pytest.mark.parametrize("start", [b"", BOM, LATIN_1], ids=["crlf", "bom", "latin-1"])
def test_sources_as_editors_save_them(start, trace):
    source, header = trace.with_name("kernel.cl"), trace.with_name("stép.h")
    source.write_bytes(start + KERNEL)
    header.write_bytes(start + HEADER)
    record_unchanged([FROM_FILE, source], trace, cwd=trace.parent)
    header.unlink()
    assert scalar(trace, "SELECT CAST(source AS BLOB) FROM programs") == start + KERNEL
    assert scalar(trace, "SELECT CAST(source AS BLOB) FROM includes") == start + HEADER
    assert_match(trace)
    assert assert_caught(trace)["kernel"] == "saved"
    (row,) = cltape("query", trace, "SELECT source FROM programs", "--json").json()
    assert ("déjà vu" in row["source"]) == (start == LATIN_1) and "NEXT" in row["source"]


def test_a_read_only_folder(recorded, tmp_path):
    folder = tmp_path / "locked"
    folder.mkdir()
    trace = Path(shutil.copy(recorded("includes"), folder))
    trace.chmod(0o400)
    folder.chmod(0o500)
    # With no capabilities, root is bound by permissions too.
    bound = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    run([*bound, "touch", folder / "probe"], status=1)
    for command in ("summary", "dump", "copies", "check", "replay"):
        assert run([*bound, BUILD / "cltape", command, trace.name], cwd=folder).stdout
    assert run([*bound, "sqlite3", trace, "SELECT kernel FROM launches"]).stdout == "included\n"
    assert (
        "Permission denied" in run([*bound, BUILD / "cltape", "record", "true"], cwd=folder, status=2).stderr
    )


@pytest.fixture
def german(once):
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("needs the package locales")
    made = once("de_DE.UTF-8", lambda path: run(["localedef", "-i", "de_DE", "-f", "UTF-8", path]))
    env = {"LOCPATH": made.parent, "LC_ALL": made.name}
    assert run(["printf", "%.1f", "1"], env=env).stdout == "1,0"
    return env


def test_a_decimal_comma_in_the_users_locale(german, trace):
    record([example("black_scholes")], trace, env=german)
    assert "0.25" in json.dumps(assert_match(trace, "--rtol", "0.25", env=german)["tolerance"])
    assert_caught(trace, env=german)
    assert cltape("summary", trace, "--json", env=german).json() == cltape("summary", trace, "--json").json()
    assert cltape("query", trace, "SELECT 1.5 AS x", "--csv", env=german).stdout.split() == ["x", "1.5"]


def test_a_decimal_comma_in_the_recorded_program(german, trace):
    source = trace.with_name("kernel.cl")
    source.write_bytes(HEADER + KERNEL.partition(b"\n")[2])
    result = record_unchanged([FROM_FILE, source], trace, env=german, options=["max_size=0.5G", "trace"])
    assert "a half is 0,5" in result.stdout
    assert f"max_size={1 << 29}" in scalar(trace, "SELECT options FROM session")
    assert_match(trace)


def test_a_build_that_only_the_trace_can_complete(trace, tmp_path):
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers" / "stép.h").write_bytes(HEADER)
    (tmp_path / "saved.cl").write_bytes(KERNEL)
    if record([FROM_FILE, "saved.cl", '-I"headers"'], trace, cwd=tmp_path, status=None).status == 0:
        pytest.skip("this PoCL follows a folder in quotes")
    assert "included files come from the trace" in cltape("replay", trace, status=3).stdout


def test_opencl_layers_that_is_already_set(trace):
    other = program("other_tool.so")
    script = 'echo "$OPENCL_LAYERS"; exec "$0"'
    result = record(["sh", "-c", script, program("basic")], trace, env={"OPENCL_LAYERS": other})
    assert result.stdout.splitlines()[0] == f"{other}:{LIBRARY}"
    assert column(trace, "SELECT kernel FROM launches") == ["advance"]
    assert_match(trace)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("way", ["record", "preload"])
def test_a_trace_is_its_owners_alone(way, trace):
    record([program("basic")], trace, way=way, umask=0)
    assert mode(trace) == 0o600
    trace.chmod(0o666)
    record([program("basic")], trace, way=way, options=["force"], umask=0)
    assert mode(trace) == 0o600


def test_a_derived_trace_is_its_owners_alone(recorded, trace):
    source = recorded("basic")
    cltape("replay", source, "-o", trace, umask=0)
    launch = scalar(source, "SELECT call_id FROM launches")
    cltape("extract", source, "--call", launch, "-o", trace.with_name("part"), umask=0)
    assert mode(trace) == mode(trace.with_name("part")) == 0o600


def test_only_opencl_variables_are_stored(trace):
    record([program("basic")], trace, env={"API_TOKEN": "not-for-the-trace", "POCL_AFFINITY": "0"})
    assert b"not-for-the-trace" not in trace.read_bytes()
    stored = scalar(trace, "SELECT value FROM t_session WHERE key = 'environment'").splitlines()
    assert "POCL_AFFINITY=0" in stored and not [line for line in stored if line.startswith(("HOME", "PATH"))]
