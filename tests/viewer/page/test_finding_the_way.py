"""The page keeps the user's place, with the pointer and by keyboard, in both browsers."""

import pytest
from support import cltape, column, scalar, sql
from support.browser import firefox, nanoseconds, webdriver
from support.reports import edited

Keys = webdriver.Keys
FOCUSED = "return document.activeElement.id || document.activeElement.tagName"


def test_back_undoes_a_link_but_not_each_step(browser, view, ran):
    trace = ran("heat")
    launch = column(trace, "SELECT call_id FROM launches")[3]
    view(trace, at=f"view=timeline&call={launch}")
    browser.click("#details button", "buffer 1")
    assert browser.selected() == "buffer 1" and browser.run(FOCUSED) == "details"
    browser.click("#details tbody tr", "clCreateBuffer")
    browser.find("#canvas").send_keys(Keys.RIGHT, Keys.RIGHT)
    browser.back()
    assert browser.selected() == "buffer 1"
    browser.back()
    assert browser.selected() == f"#{launch} heat"


def test_sorting_and_scrolling_are_kept(browser, view, recorded):
    view(recorded("reads_in_flight"), at="view=memory")
    browser.click("th button", "created by")
    rows = browser.texts("#view tbody tr")
    browser.run("document.querySelector('#view').scrollTop = 300")
    browser.press("2")
    browser.back()
    assert browser.texts("#view tbody tr") == rows and rows[0].startswith("buffer 120")
    assert browser.find("#view").get_property("scrollTop") == 300


def test_escape_ends_the_search_and_gives_the_focus_back(browser, view, ran):
    view(ran("heat"))
    browser.press("/", "round trip", Keys.ESCAPE, "n")
    assert browser.text("#matches") == browser.selected() == "" and browser.run(FOCUSED) == "canvas"

    browser.press("3")
    browser.find("#view tbody tr").send_keys(Keys.ENTER)
    browser.find("#details .heading button").send_keys(Keys.ESCAPE)
    assert not browser.find("#details").is_displayed() and browser.run(FOCUSED) == "TR"


def test_a_search_finds_every_call_that_names_the_object(browser, view, recorded):
    trace = recorded("sub_buffers")
    family = "(SELECT id FROM memory WHERE 1 IN (id, parent_id))"
    naming = f"""SELECT call_id FROM launch_args WHERE memory IN {family}
        UNION SELECT c.id FROM calls c, json_tree(args) WHERE atom IN {family}
        AND (key GLOB '*buffer' OR key IN ('memobj', 'memory')
            OR key = 'result' AND function GLOB 'clCreate*Buffer')"""
    view(trace)
    browser.press("/", "Buffer  1")
    assert browser.text("#matches") == f"{len(column(trace, naming))} matches"


def test_arrows_lead_forwards_too(browser, view, ran):
    trace = ran("heat")
    launch = scalar(trace, "SELECT min(call_id) FROM launches")
    read = scalar(trace, "SELECT min(call_id) FROM copies WHERE direction = 'from_device'")
    view(trace, at=f"view=timeline&call={launch}")
    assert f"data to #{read} clEnqueueReadBuffer" in browser.text("#details")
    links = browser.text("#details").partition("data from")[2].partition("Arguments")[0].count("#")
    assert len(browser.drawn_by("bezierCurveTo", "f")) == 1 + links


def test_going_to_a_call_zooms_out_too(browser, view, ran):
    trace = ran("heat")
    short = scalar(
        trace, "SELECT id FROM calls WHERE function = 'clSetKernelArg' ORDER BY end_ns - start_ns LIMIT 1"
    )
    build = sql(trace, "SELECT id, end_ns - start_ns AS took FROM calls WHERE function = 'clBuildProgram'")[0]
    view(trace, at=f"view=timeline&call={short}")
    assert browser.visible_range()[1] < build["took"]
    browser.press("/", f"#{build['id']}", Keys.ENTER)
    assert browser.visible_range()[1] >= build["took"]


def test_times_tell_neighbours_apart(browser, view, ran):
    trace = ran("heat")
    start = scalar(trace, "SELECT start_ns FROM session")
    call = sql(trace, "SELECT id, start_ns FROM calls WHERE function = 'clSetKernelArg'")[1]
    view(trace, at=f"view=timeline&call={call['id']}")
    shown = browser.text("#details").partition("called at ")[2].replace(",", "")
    assert round(nanoseconds(shown)) == call["start_ns"] - start


def test_a_small_window_keeps_its_lanes(browser, view, ran, tmp_path):
    trace = edited(ran("fission"), tmp_path / "t.cltape", "UPDATE t_build SET log = hex(zeroblob(300))")
    browser.resize(1280, 720)
    try:
        view(trace, at=f"view=timeline&call={scalar(trace, 'SELECT min(call_id) FROM launches')}")
        lanes, log, splitter = (browser.find(name) for name in ("#lanes", ".log", "#splitter"))
        assert lanes.get_property("scrollHeight") <= lanes.get_property("clientHeight")
        assert log.get_property("scrollWidth") <= log.get_property("clientWidth")
        width = browser.find("#details").size["width"]
        browser.actions().drag_and_drop_by_offset(splitter, -100, 0).perform()
        assert browser.find("#details").size["width"] == pytest.approx(width + 100, abs=5)
        splitter.send_keys(Keys.RIGHT)
        assert browser.find("#details").size["width"] == pytest.approx(width + 68, abs=5)
    finally:
        browser.resize(1400, 900)


def walk_by_keyboard(browser, trace, page):
    browser.open(page)
    launches = column(trace, "SELECT call_id FROM launches")
    assert f"{len(launches)} launches" in browser.text(".tiles")
    browser.press("/", "clEnqueueNDRangeKernel", Keys.ENTER, Keys.ENTER)
    assert browser.selected() == f"#{launches[1]} heat" and browser.texts("#details mark") == ["heat"]
    browser.press(Keys.ESCAPE, Keys.RIGHT)
    following = scalar(trace, "SELECT min(call_id) FROM enqueues WHERE call_id > ?", launches[1])
    assert browser.selected().startswith(f"#{following} ")
    length = browser.visible_range()[1]
    browser.press("s")
    assert browser.visible_range()[1] > length
    assert "queue 1" in [text for text, _, _ in browser.drawn_by("fillText", "0")]

    browser.press(Keys.ESCAPE, "4")
    while browser.run(FOCUSED) != "TR":
        browser.press(Keys.TAB)
    browser.press(Keys.DOWN, Keys.ENTER)
    assert browser.selected() == "buffer 2" and "64 × 64 float" in browser.text("#details figcaption")
    for key, words in [("5", "round trip"), ("6", "next[i] = here"), ("7", "Findings")]:
        browser.press(key)
        assert words in browser.text("#view")
    browser.back()
    assert browser.text("[aria-selected=true]") == "Programs"


def test_the_main_path_in_chromium(browser, view, ran):
    walk_by_keyboard(browser, ran("heat"), view(ran("heat")))


def test_the_main_path_in_firefox(ran, tmp_path):
    good, bad = ran("heat", options=["snapshots"]), ran("heat", "--fault", options=["snapshots"], status=1)
    cltape("view", ran("heat"), "-o", tmp_path / "one.html")
    cltape("view", good, bad, "-o", tmp_path / "two.html")
    with firefox() as browser:
        walk_by_keyboard(browser, ran("heat"), tmp_path / "one.html")
        browser.open(tmp_path / "two.html")
        assert "Verdict Differ" in browser.text("#view") and len(set(browser.pixels(".map"))) > 1
