"""A trace's build options neither read nor write the replaying machine's files."""

from support import assert_match, column, program, record, replay
from support.reports import edited


def test_a_forced_include_is_stored(trace, tmp_path):
    header = tmp_path / "k.h"
    header.write_text("#define K 1\n")
    record([program("option_names_file")], trace, bed="rusticl", env={"OPTIONS": f"-include {header}"})
    assert column(trace, "SELECT source FROM includes") == ["#define K 1\n"]
    header.write_text("#define K 2\n")
    assert_match(trace, bed="rusticl")
    changed = edited(trace, tmp_path / "changed.cltape", "UPDATE t_file SET text = '#define K 2'")
    assert replay(changed, bed="rusticl")["verdict"] == "differ"


def test_an_option_that_writes_a_file_is_left_out(trace, tmp_path):
    notes = tmp_path / "out.d"
    options = {"OPTIONS": f"-DK=1 -dependency-file {notes} -MT x"}
    record([program("option_names_file")], trace, bed="oclgrind", env=options)
    notes.write_text("notes")
    assert_match(trace, bed="oclgrind")
    assert notes.read_text() == "notes"


def test_an_option_that_reads_a_file_which_the_trace_lacks(trace, tmp_path):
    header = tmp_path / "k.h"
    header.write_text("#define OTHER 1\n")
    record([program("option_names_file")], trace, bed="rusticl", env={"OPTIONS": f"-DK=1 -imacros {header}"})
    report = replay(trace, bed="rusticl")
    assert report["verdict"] == "incomplete" and "-imacros" in report["reasons"][0]
    assert_match(trace, f"--drop-build-option=-imacros {header}", bed="rusticl")
