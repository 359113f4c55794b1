"""The page shows lint's findings, and opens at what `sanitize`, `explain` and `watch` have found."""

import pytest
from support import FAULT, cltape, column, example, record, scalar
from support.browser import chromium
from support.sources import record_source


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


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
    assert browser.complaints() == []


@pytest.mark.parametrize("command", ["sanitize", "explain", "watch"])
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
    assert browser.complaints() == []
