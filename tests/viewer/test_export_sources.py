"""export --format sources, and trying a change with replay --sources."""

import shutil
import sqlite3

import pytest
from support import assert_match, assert_refused, cltape, quick_or_full, replay


def export(trace, folder):
    cltape("export", trace, "--format", "sources", "-o", folder)
    return sorted(folder.iterdir())


def only_file_with(text, files):
    (file,) = [file for file in files if text in file.read_text()]
    return file


@pytest.mark.parametrize(
    "name, place",
    quick_or_full(
        [
            ("basic", "kernel void"),
            ("binary", "kernel void"),
            ("includes", "#define FROM_A"),
            ("compile_link", "return STEP"),
        ],
        2,
    ),
)
def test_an_edit_shows_in_the_replay(name, place, recorded, tmp_path):
    trace, folder = recorded(name), tmp_path / "my sources é"
    file = only_file_with(place, export(trace, folder))
    assert not any("--sources" in line for line in assert_match(trace, "--sources", folder)["adaptations"])

    file.write_text(file.read_text().replace("STEP(v, i)\n", "0\n").replace(" STEP(v, i);", " 0;"))
    file.write_text("#define FAULT\n" + file.read_text())
    report = replay(trace, "--sources", folder)
    assert report["verdict"] == "differ"
    assert f"{file.name} is taken from --sources" in report["adaptations"]


def test_a_header_that_was_never_built_is_there(recorded, tmp_path):
    trace = recorded("compile_link")
    header = only_file_with("uint further(uint v, uint i);", export(trace, tmp_path / "src"))
    header.write_text("#define further(v, i) 0\n")
    assert replay(trace, "--sources", tmp_path / "src")["verdict"] == "differ"


def test_a_build_error_shows_the_log(recorded, tmp_path):
    trace = recorded("basic")
    (file,) = export(trace, tmp_path / "src")
    file.write_text(file.read_text() + "\nkernel void broken(void) { no_such_name = 1; }\n")
    result = cltape("replay", trace, "--sources", tmp_path / "src", status=2)
    assert "cannot build program" in result.stderr
    assert "no_such_name" in result.stderr.split("cannot build program")[1]


@pytest.mark.parametrize("name", ["basic", "includes"])
def test_files_saved_with_crlf_and_a_bom(name, recorded, tmp_path):
    trace = recorded(name)
    for file in export(trace, tmp_path / "src"):
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert_match(trace, "--sources", tmp_path / "src")


def test_edits_are_never_overwritten(recorded, tmp_path):
    trace, folder = recorded("basic"), tmp_path / "src"
    (file,) = export(trace, folder)
    file.write_text("my fix")
    assert_refused("export", trace, "--format", "sources", "-o", folder, "--force", naming="not empty")
    assert file.read_text() == "my fix" and list(tmp_path.iterdir()) == [folder]


def test_a_trace_of_binaries_alone_is_refused(recorded, trace, tmp_path):
    shutil.copy(recorded("binary"), trace)
    with sqlite3.connect(trace) as database:
        database.execute("DELETE FROM t_source")
    assert_refused("export", trace, "--format", "sources", "-o", tmp_path / "src", naming="--force-source")
    assert list(tmp_path.iterdir()) == [trace]
