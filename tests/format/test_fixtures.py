"""Traces of every released format open, answer queries as they did, and replay."""

import re

import pytest
from support import ROOT, assert_caught, assert_match, cltape, column, quick_or_full, replay, scalar, sql
from support.fixtures import FIXTURES, unpack

# What an older trace must give unchanged of the views whose conclusions are drawn again.
FACTS = {
    "launch_args": ("launch_args", ["call_id", "idx", "name", "type", "memory"]),
    "copies": ("copies", ["call_id", "direction", "memory", "bytes", "duration_ns"]),
    "skipped_copies": ("skipped_copies WHERE kind = 'elided'", ["call_id", "memory", "bytes", "reason"]),
}

each_fixture = pytest.mark.parametrize("name", FIXTURES)
# Other tests replay what today's recorder writes.
QUICK = [name for name in FIXTURES if name.startswith("v1/")] + ["v2/killed", "v2/watched"]


def names(trace, kind):
    return column(trace, "SELECT name FROM sqlite_schema WHERE type = ?", kind)


@each_fixture
def test_opens_and_is_left_as_it_was(name, tmp_path):
    trace = unpack(name, tmp_path)
    before = trace.read_bytes()
    assert cltape("check", trace).stdout.startswith("ok")
    assert cltape("summary", trace, "--json").json()
    assert len(cltape("dump", trace).stdout.splitlines()) >= scalar(trace, "SELECT count(*) FROM calls") > 0
    assert trace.read_bytes() == before and list(tmp_path.iterdir()) == [trace]


@pytest.mark.parametrize("name", quick_or_full(FIXTURES, QUICK))
def test_todays_views_agree_with_those_in_the_file(name, tmp_path):
    trace = unpack(name, tmp_path)
    is_current = scalar(trace, "SELECT count(*) FROM t_session WHERE key = 'analysis_version'")
    for view in names(trace, "view"):
        columns = column(trace, "SELECT name FROM pragma_table_info(?)", view)
        if not is_current and view in FACTS:
            view, columns = FACTS[view]
        row = " || ',' || ".join(f'quote("{each}")' for each in columns)
        query = f"SELECT {row} AS row FROM {view} ORDER BY 1"
        assert cltape("query", trace, query, "--json").json() == sql(trace, query), view


@pytest.mark.parametrize("name", quick_or_full(FIXTURES, QUICK))
def test_replays(name, tmp_path):
    trace = unpack(name, tmp_path)
    if scalar(trace, "SELECT count(*) FROM gaps"):
        assert replay(trace)["verdict"] == "incomplete"
        return
    assert_match(trace)
    assert assert_caught(trace)["kernel"]


def test_the_current_format_has_fixtures_with_every_kind_of_record(recorded, tmp_path):
    fresh = recorded("basic")
    version = scalar(fresh, "SELECT format_version FROM session")
    traces = [unpack(name, tmp_path) for name in FIXTURES if name.startswith(f"v{version}/")]

    def found(query):
        return {value for trace in traces for value in column(trace, query)}

    for table in names(fresh, "table"):
        assert max(found(f"SELECT count(*) FROM {table}")) > 0, table
    roles = re.findall(r"^    DATA_\w+,", (ROOT / "core" / "api" / "record.h").read_text(), re.MULTILINE)
    assert found("SELECT role FROM t_data") == set(range(len(roles)))
    assert found("SELECT size = length(bytes) FROM t_chunk") == {0, 1}
    assert found("SELECT kind FROM memory") >= {"buffer", "sub_buffer", "image", "svm"}
    assert found("SELECT ended FROM session") == {"exit", "abrupt"}
    assert None in found("SELECT status FROM calls")
