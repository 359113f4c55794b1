"""The page shows lint's findings, and opens at what `sanitize`, `explain` and `watch` have found."""

import pytest
from support import FAULT, cltape, column, example, program, quick_or_full, record, scalar, sql
from support.browser import nanoseconds
from support.sources import record_source


@pytest.fixture
def wave(once):
    return once("plain-wave", lambda path: record([example("wave")], path))


def test_lint_and_the_account_of_time(browser, trace, tmp_path):
    record_source(trace, "kernel void k(global int *a, global int *b) { b[0] = a[0]; }", "k:1:u0,b1")
    finding = cltape("lint", trace, "--json", status=None).json()["findings"][0]
    cltape("view", trace, "-o", tmp_path / "page.html")
    browser.open(tmp_path / "page.html")
    assert "waiting on the device" in browser.text("#view")
    browser.click("#tabs button", "Findings")
    assert finding["rule"] in browser.text("#view") and finding["message"] in browser.text("#view")
    browser.click("#view button", f"#{finding['call']}")
    assert scalar(trace, "SELECT kernel FROM launches") in browser.text("#details")


@pytest.mark.parametrize("command", quick_or_full(["sanitize", "explain", "watch"], 1))
def test_opened_at_the_line(browser, wave, tmp_path, command):
    own = (
        ["--call", column(wave, "SELECT call_id FROM launches")[0], "--against", "cpu"]
        if command == "watch"
        else []
    )
    report = cltape(command, wave, FAULT, *own, "--html", tmp_path / "page.html", "--json", status=1).json()
    browser.open(tmp_path / "page.html")
    assert "height[i + 2]" in browser.text("#view .source mark")
    if command == "watch":
        first = report["first_difference"]
        assert f"reference {first['reference']}" in browser.text(
            "#view"
        ) and f"tested {first['tested']}" in browser.text("#view")
    else:
        assert "out_of_bounds" in browser.text("#view")
    assert str(wave.parent) not in (tmp_path / "page.html").read_text()


def test_both_commands_of_an_unordered_pair_are_marked(browser, view, trace):
    record([program("command_buffer")], trace, env={"COMMAND_BUFFER": "racy"})
    finding = cltape("lint", trace, "--json", status=1).json()["findings"][0]
    view(trace, at=f"view=timeline&call={finding['call']}")
    assert finding["message"] in browser.text("#details")
    assert len(browser.drawn_by("strokeRect", "0")) == 3  # its call, its command and the other command
    assert "!" in [drawn[0] for drawn in browser.drawn_by("fillText", "0")]
    browser.click("#details .card button", f"#{finding['other_call']}")
    assert browser.selected().startswith(f"#{finding['other_call']} ")


def test_a_history_has_fields_and_stale_launches(browser, view, ran):
    trace = ran("heat", "--edits", "--tuned", "--forget", 2, options=["watch_host_memory"], status=1)
    stale = sql(trace, "SELECT call_id, memory FROM skipped_copies WHERE need = 'needed'")
    memory = stale[0]["memory"]
    view(trace, at=f"view=memory&memory={memory}")
    marked = [int(row.split()[0]) for row in browser.texts("#details tbody tr") if "stale input" in row]
    assert marked == [row["call_id"] for row in stale if row["memory"] == memory]

    trace = ran("mandelbrot")
    launch, memory = sql(trace, "SELECT call_id, memory FROM launch_args WHERE type GLOB 'view_t*'")[
        0
    ].values()
    first = cltape("show", trace, "--call", launch, "--before", "--memory", memory, "--json").json()
    view(trace, at=f"view=memory&memory={memory}")
    fields = first["objects"][0]["values"][0]["value"]
    assert f"first_colour={fields['first_colour']}}}" in browser.texts("#details figcaption code")[0]
    assert all(f"{field}=" in browser.text("#details tbody") for field in fields)


def test_a_call_shows_its_stack(browser, view, ran):
    trace = ran("heat", options=["stacks"])
    launch = scalar(trace, "SELECT min(call_id) FROM launches")
    view(trace, at=f"view=timeline&call={launch}")
    stack = browser.text("#details").partition("Call stack")[2]
    frames = sql(
        trace, "SELECT function, line FROM stacks WHERE call_id = ? AND file GLOB '*kernels/*'", launch
    )
    assert len(frames) > 1
    for frame in frames:
        assert frame["function"] in stack and f":{frame['line']} " in stack


def test_the_overview_accounts_for_the_time(browser, view, ran):
    trace = ran("life")
    summary = cltape("summary", trace, "--json").json()
    view(trace)
    entries = dict(text.rpartition(": ")[::2] for text in browser.texts("#view .legend li"))
    for row in summary["time_account"]:
        assert nanoseconds(entries[row["text"]]) == pytest.approx(row["ns"], rel=0.006)
    assert "idle" not in entries
    browser.click("#view tbody tr", summary["idle"][0]["function"])
    assert browser.selected().startswith(f"#{summary['idle'][0]['call']} ")
