"""Each view of the page of `cltape view`, against its trace."""

import re

import pytest
from support import assert_refused, cltape, column, example, program, record, scalar, sql
from support.browser import nanoseconds, webdriver
from support.reports import PROGRAMS, edited, phases_trace

Keys = webdriver.Keys
VIEWS = ["Overview", "Timeline", "Kernels", "Memory", "Copies", "Programs", "Findings"]
HOSTILE = '</script><!--<img src=x onerror=alert(1)><b id=injected>&lt;"\\\x1b[2J'
SHOWN = HOSTILE.replace("\x1b", "\\x1b")
COUNT_COLOUR = """const canvas = document.querySelector("#canvas"), name = "--" + arguments[0];
    const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(name).trim().slice(1), 16);
    const data = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    let count = 0;
    for (let i = 0; i < data.length; i += 4)
        count += (data[i] << 16 | data[i + 1] << 8 | data[i + 2]) === wanted;
    return count;"""


def painted(browser, colour):
    return browser.driver.execute_script(COUNT_COLOUR, colour)


def visit_every_view(browser):
    texts = []
    for name in browser.texts("[role=tab]"):
        browser.click("[role=tab]", name)
        texts.append(browser.text("body"))
    return texts


def test_overview_agrees_with_the_trace(browser, view, ran):
    trace = ran("life")
    view(trace)
    assert browser.texts("[role=tab]") == VIEWS
    ended, errors, _, kernels, _, wasted = browser.texts(".tiles .card")
    assert "Normally" in ended and errors.startswith("Errors 0 ")
    launches, total = sql(trace, "SELECT count(*), sum(duration_ns) FROM launches")[0].values()
    assert f"{launches} launches" in kernels
    assert nanoseconds(kernels.removeprefix("In kernels")) == pytest.approx(total, rel=0.006)
    kibibytes = scalar(trace, "SELECT sum(wasted_bytes) / 1024.0 FROM copies")
    assert float(re.match(r"Wasted ([\d.]+) KiB", wasted)[1]) == pytest.approx(kibibytes, rel=0.006)

    costliest = cltape("copies", trace, "--json").json()["findings"][0]
    browser.click("#view tbody tr", costliest["reason"])
    assert browser.selected().startswith(f"#{costliest['first_call']} ")
    assert f"because {costliest['reason']}" in browser.text("#details")
    assert "▼" in [text for text, _, _ in browser.drawn_by("fillText", "f")]


def test_overview_of_a_crash(browser, view, trace):
    record([program("die"), "inside"], trace, status=139)
    view(trace)
    assert "Abruptly" in browser.text(".tiles") and "still in flight" in browser.text("#view")
    browser.click("#view tbody tr", "never returned")
    assert "clGetMemObjectInfo" in browser.selected() and "CL_MEM_SIZE" in browser.text("#details")
    assert browser.texts("#details .pill") == ["never returned"]


def test_errors_lead_to_their_calls(browser, view, recorded):
    trace = recorded("invalid_arguments")
    view(trace)
    failures = sql(trace, "SELECT id, function, status FROM calls WHERE status <> 'CL_SUCCESS'")
    assert f"Errors {len(failures)} " in browser.text(".tiles")
    browser.click("#view tbody tr", "{function}: {status}".format(**failures[0]))
    assert browser.selected() == "#{id} {function}".format(**failures[0])


def test_zoom_and_pan(browser, view, ran):
    view(ran("life"), at="view=timeline")
    whole = browser.visible_range()
    browser.press("www")
    start, length = browser.visible_range()
    assert length == pytest.approx(whole[1] / 1.6**3, rel=0.02)
    browser.press("dd")
    assert browser.visible_range()[0] == pytest.approx(start + length / 4, abs=length / 10)

    canvas = browser.find("#canvas")
    before = browser.visible_range()[0]
    browser.actions().drag_and_drop_by_offset(canvas, 400, 0).perform()
    assert browser.visible_range()[0] < before
    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(canvas)
    browser.actions().scroll_from_origin(origin, 0, -300).perform()
    browser.settle()
    assert browser.visible_range()[1] < length / 2
    browser.click("button", "Fit")
    assert browser.visible_range() == whole


def test_search(browser, view, ran):
    trace = ran("heat")
    view(trace)
    wasted = column(trace, "SELECT call_id FROM copies WHERE verdict = 'round_trip'")
    browser.press("/", "Round Trip")
    assert browser.text("#matches") == f"{len(wasted)} matches"
    browser.press(Keys.ENTER, Keys.ENTER)
    assert browser.text("#matches") == f"2 of {len(wasted)}" and browser.selected().startswith(
        f"#{wasted[1]} "
    )
    browser.press(Keys.TAB, "pp")
    assert browser.selected().startswith(f"#{wasted[-1]} ")

    for query, count in [("#3", 1), ("no such thing", 0)]:
        browser.find("#search").clear()
        browser.press("/", query)
        assert browser.text("#matches").startswith(f"{count} match")


def test_select_a_launch_by_pointer_and_keys(browser, view, ran):
    trace = ran("heat")
    launch = column(trace, "SELECT call_id FROM launches")[3]
    view(trace, at=f"view=timeline&call={launch}")
    browser.press("f", Keys.ESCAPE)
    assert not browser.find("#details").is_displayed()
    canvas = browser.find("#canvas")
    for y in range(240, 40, -10):
        browser.actions().move_to_element_with_offset(canvas, 70, y - canvas.size["height"] // 2).perform()
        if browser.find("#tip").text.startswith(f"#{launch} heat"):
            break
    browser.actions().click().perform()
    assert browser.selected() == f"#{launch} heat"

    details = browser.text("#details")
    for argument in sql(trace, "SELECT name, type, value FROM launch_args WHERE call_id = ?", launch):
        assert "{name} {type} {value}".format(**argument) in details
    assert "next[i] = here + diffusion" in details and browser.texts("#details mark") == ["heat"]
    took = scalar(trace, "SELECT duration_ns FROM launches WHERE call_id = ?", launch)
    assert nanoseconds(details.partition("running ")[2].replace(",", "")) == pytest.approx(took, rel=0.006)

    browser.press(Keys.RIGHT)
    following = scalar(trace, "SELECT min(call_id) FROM enqueues WHERE call_id > ?", launch)
    assert browser.selected().startswith(f"#{following} ")
    browser.press(Keys.LEFT)
    assert browser.selected() == f"#{launch} heat"


def test_dependencies(browser, view, recorded):
    trace = recorded("out_of_order")
    root, left, right, _ = column(trace, "SELECT call_id FROM launches")
    marker = scalar(trace, "SELECT call_id FROM enqueues WHERE function GLOB '*Marker*'")
    view(trace, at=f"view=timeline&call={marker}")
    assert f"waits for #{left} advance #{right} advance" in browser.text("#details")
    assert len(browser.drawn_by("bezierCurveTo", "f")) == 4  # from its call and two launches, and to a third
    browser.click("#details button", f"#{left} ")
    assert f"waits for #{root} advance awaited by #{marker} " in browser.text("#details")
    assert f"data from #{root} advance" in browser.text("#details")


def test_lanes_group_sub_devices(browser, view, ran):
    trace = ran("fission")
    view(trace)
    labels = {text.partition(":")[0]: (x, y) for text, x, y in browser.drawn_by("fillText", "2")}
    parts = sql(
        trace,
        "SELECT DISTINCT queue, device, parent_id FROM enqueues JOIN devices ON id = device WHERE parent_id",
    )
    assert len(parts) > 1
    for part in parts:
        nested = ["Device {parent_id}", "Sub-device {device}", "queue {queue}"]
        (x0, y0), (x1, y1), (x2, y2) = [labels[name.format(**part)] for name in nested]
        assert x0 < x1 < x2 and y0 < y1 < y2


def test_elided_copies_are_marked(browser, view, ran):
    trace = ran("life", options=["minimize_copies"])
    copy = sql(trace, "SELECT call_id, reason FROM skipped_copies WHERE kind = 'elided'")[0]
    view(trace, at=f"view=timeline&call={copy['call_id']}")
    assert "left out" in browser.texts("#details .pill") and copy["reason"] in browser.text("#details")
    assert "◆" in [text for text, _, _ in browser.drawn_by("fillText", "f")]


def test_sort_and_object_history(browser, view, ran):
    trace = ran("morphology")
    view(trace, at="view=kernels")
    names = column(trace, "SELECT DISTINCT kernel FROM launches ORDER BY 1")
    browser.click("th button", "kernel")
    ascending = browser.texts("#view td:first-child")
    assert ascending == sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
    browser.press(Keys.ENTER)
    assert browser.texts("#view td:first-child") == ascending[::-1]

    view(trace := ran("heat"), at="view=memory")
    browser.click("th button", "created by")
    newest = sql(trace, "SELECT * FROM memory ORDER BY created_by DESC")[0]
    browser.find("#view tbody tr").send_keys(Keys.ENTER)
    assert browser.selected() == f"buffer {newest['id']}"
    uses = (
        "SELECT call_id FROM launch_args WHERE memory = ?1 UNION SELECT call_id FROM copies WHERE memory = ?1"
    )
    history = {newest["created_by"], *column(trace, uses, newest["id"]), newest["released_by"]} - {None}
    assert browser.texts("#details td:first-child") == [str(call) for call in sorted(history)]
    assert "64 × 64 float" in browser.text("#details figcaption")


def test_previews_show_the_contents(browser, view, ran, recorded):
    view(ran("life"), at="view=memory")
    pixels = browser.pixels("figure canvas.grid")
    assert len(pixels) == 64 * 64
    assert len(set(pixels)) == 2  # dead and alive

    view(recorded("image_kernel"), at="view=memory")
    assert ["64 × 16 uchar4" in caption for caption in browser.texts("figcaption")] == [True, True]
    pixels = browser.pixels("figure canvas.grid")
    assert any(red != green != blue for red, green, blue, _ in pixels)  # in colour


def test_themes_and_help(browser, view, ran):
    view(ran("life"), at="view=timeline")
    light = browser.find("body").value_of_css_property("background-color")
    browser.press("t")
    assert browser.find("body").value_of_css_property("background-color") != light
    assert painted(browser, "surface") > 100000
    browser.press("?")
    assert browser.find("#help").is_displayed()


def test_differences(browser, view, ran):
    good = ran("vector_add", options=["snapshots"])
    bad = ran("vector_add", "--fault", options=["snapshots"], status=1)
    view(good, bad)
    assert browser.texts("[role=tab]") == ["Differences", *VIEWS]
    first = cltape("diff", good, bad, "--json", status=1).json()["first_difference"]
    shown = browser.text("#view")
    assert "Verdict Differ" in shown and f"#{first['launch']} vector_add, the first whose" in shown
    assert f"1,000 0 {first['reference']} {first['tested']}" in shown
    assert re.search(r"vector_add 1 1 1 [\d.]+ \S+ [\d.]+ \S+ [\d.]+×", shown)
    cells = browser.pixels(".map")
    assert [i for i, cell in enumerate(cells) if cell != cells[0]] == [1000 * len(cells) // 4096]
    browser.click("#view button", f"#{first['launch']} ")
    assert browser.selected() == f"#{first['launch']} vector_add"

    view(good, good)
    assert "Verdict Match" in browser.text("#view") and not browser.texts(".map")
    view(good, ran("heat"))
    assert "The traces part" in browser.text("#view") and "Verdict Match" not in browser.text("#view")


def test_ranks(browser, view, tmp_path):
    traces = [tmp_path / f"run-{rank}.cltape" for rank in range(2)]
    for rank, trace in enumerate(traces):
        record([PROGRAMS / "phases"], trace, env={"OMPI_COMM_WORLD_RANK": rank})
    view(*traces)
    assert browser.texts("[role=tab]") == ["Ranks", *VIEWS]
    report = cltape("summary", *traces, "--json").json()
    (spread,) = [row for row in report["imbalance"] if row["measure"] == "kernels"]
    tile = browser.texts(".tiles .card")[1]
    assert float(re.search(r"\+<?([\d.]+)%", tile)[1]) == pytest.approx(spread["over_mean_percent"], abs=1)
    assert spread["slowest"].replace(f"{tmp_path}/", "") in tile
    browser.click("#view tbody tr", "rank 1")
    assert f"{report['ranks'][1]['launches']} launches" in browser.text(".tiles")
    visit_every_view(browser)


def test_200000_launches_fit_whole(browser, view, trace):
    record([example("vector_add"), "--size", 16, "--steps", 200000], trace)
    assert view(trace).stat().st_size < 15e6
    assert not browser.find("#summarised").is_displayed()
    browser.press("/", "clEnqueueNDRangeKernel")
    assert browser.text("#matches") == "200,000 matches"


# How many calls fit depends on the digits of their times. Late ones can have more than the page planned for.
@pytest.mark.parametrize("late_wait", [0, 10**12])
def test_a_trace_past_its_share_is_summarised(browser, view, ran, tmp_path, late_wait):
    small = ran("vector_add")
    script = f"UPDATE t_timing SET start_wait = start_wait + {late_wait} WHERE call > 10000"
    large = edited(ran("vector_add", "--size", 16, "--steps", 20000), tmp_path / "large.cltape", script)
    view(large, *[small] * 63, at="view=overview")
    summarised = int(
        re.search(r"has ([\d,]+) calls summarised", browser.text("#summarised"))[1].replace(",", "")
    )
    assert "20,000 launches" in browser.text(".tiles")
    calls = [scalar(each, "SELECT count(*) FROM calls") for each in (large, small)]
    browser.press("/", "cl")
    assert browser.text("#matches") == f"{calls[0] - summarised + 63 * calls[1]:,} matches"
    last = scalar(large, "SELECT max(id) FROM calls")
    browser.find("#search").clear()
    browser.press("/", f"#{last}", Keys.ENTER)
    assert browser.selected().startswith(f"#{last} cl")
    assert "no room" not in browser.text("#details")


def test_markup_stays_text(browser, view, once, tmp_path):
    script = f"""
        UPDATE t_session SET value = '{HOSTILE}' WHERE key IN ('command', 'host');
        UPDATE t_source SET text = '{HOSTILE} source';
        UPDATE t_build SET log = '{HOSTILE} log', options = '{HOSTILE} options';
        UPDATE t_kernel SET name = '{HOSTILE}';
        UPDATE t_parameter SET name = '{HOSTILE} name';
        UPDATE t_device_info SET value = '{HOSTILE}' WHERE name = 'CL_DEVICE_NAME';
        UPDATE t_memory SET kind = '{HOSTILE}';
        UPDATE t_copy SET reason = '{HOSTILE}';
        INSERT INTO t_gap VALUES (1, '{HOSTILE}');"""
    hostile = edited(phases_trace(once), tmp_path / "<img src=x> é.cltape", script)
    for traces in [hostile], [hostile, hostile], [hostile] * 3:
        page = view(*traces, "--no-anonymous")
        assert b"\x1b" not in page.read_bytes()
        assert all(SHOWN in text for text in visit_every_view(browser))
        assert not browser.texts("img, #injected")
    view(
        hostile,
        "--no-anonymous",
        at=f"view=timeline&call={scalar(hostile, 'SELECT min(call_id) FROM launches')}",
    )
    assert all(f"{SHOWN} {part}" in browser.text("#details") for part in ("source", "log", "options", "name"))
    assert browser.driver.title.endswith("<img src=x> é.cltape · cltape") and not browser.texts(
        "img, #injected"
    )


@pytest.mark.parametrize(
    "script",
    [
        "DELETE FROM t_call; DELETE FROM t_session",
        "DELETE FROM t_timing; DELETE FROM t_device; DELETE FROM t_memory; DELETE FROM t_build",
        "UPDATE t_call SET start = random(), duration = random(), thread = random() % 4;"
        "UPDATE t_timing SET queued = random(), duration = random()",
        "UPDATE t_memory SET bytes = 'x', kind = NULL, flags = x'ff00', width = 9e999, created_by = 'y';"
        "UPDATE t_device SET parent = id; UPDATE t_build SET log = 7, call = 'z' || id;"
        "UPDATE t_copy SET bytes = -1, wasted = 1e300, verdict = 5; UPDATE t_kernel SET name = NULL",
    ],
    ids=["empty", "sparse", "times", "types"],
)
def test_absurd_traces_still_show(browser, view, once, trace, script):
    view(edited(phases_trace(once), trace, script))
    assert len(visit_every_view(browser)) == len(VIEWS)
    browser.press("2", "ww", Keys.RIGHT, Keys.DOWN, "f", "0")


def test_the_page_may_load_nothing(browser, view, ran, tmp_path):
    (tmp_path / "beside.js").write_text("window.loaded = true")
    view(ran("life"))
    browser.driver.execute_async_script(
        "const [done] = arguments, script = document.createElement('script');"
        "document.body.append(Object.assign(script, {src: 'beside.js', onload: done, onerror: () => done()}))"
    )
    assert not browser.driver.execute_script("return window.loaded")
    assert any("Content Security Policy" in text for text in browser.complaints())


def test_refusals(once, tmp_path):
    trace, page = phases_trace(once), tmp_path / "page.html"
    assert_refused("view", trace, naming="-o")
    assert_refused("view", "-o", page, naming="a trace")
    assert_refused("view", trace, tmp_path / "absent", "-o", page, naming="absent")
    assert_refused("view", trace, "-o", trace, "--force", naming="the trace being read")
    assert not list(tmp_path.iterdir())
    page.write_text("mine")
    assert_refused("view", trace, "-o", page, naming="--force")
    assert page.read_text() == "mine"
