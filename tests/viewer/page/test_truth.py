"""What the page shows could be read in no false way."""

import re
import struct

import pytest
from support import cltape, column, program, record, scalar, sql
from support.browser import nanoseconds
from support.reports import PROGRAMS, edited
from support.sources import record_source

MAGENTA = (255, 0, 255, 255)


def test_the_map_has_the_shape_of_the_launch(browser, view, trace, tmp_path):
    other = tmp_path / "other.cltape"
    record([program("pictures"), "plain"], trace)
    record([program("pictures"), "spotted"], other)
    view(trace, other)
    canvas = browser.find(".map")
    assert (canvas.get_property("width"), canvas.get_property("height")) == (100, 60)
    cells = browser.pixels(".map")
    assert [divmod(i, 100) for i, cell in enumerate(cells) if cell != cells[0]] == [(5, 70)]
    size = canvas.size
    browser.actions().move_to_element_with_offset(
        canvas, round(size["width"] * (70.5 / 100 - 0.5)), round(size["height"] * (5.5 / 60 - 0.5))
    ).perform()
    assert browser.text(".pointed") == "x 280 to 283, y 20 to 23: 1 number differs"


def test_last_contents_of_a_comparison_are_labelled(browser, view, ran):
    good, bad = ran("heat", options=["snapshots"]), ran("heat", "--fault", options=["snapshots"], status=1)
    view(good, bad, at="view=memory")
    last = sql(good, "SELECT memory, max(call) AS call FROM t_data WHERE memory GROUP BY memory")
    found = [
        re.match(r"([AB]): buffer (\d+) .*? #(\d+)", text).groups() for text in browser.texts("figcaption")
    ]
    assert found == [(side, str(row["memory"]), str(row["call"])) for row in last for side in "AB"]


def test_previews_lose_nothing_silently(browser, view, trace):
    record([program("pictures"), "hostile"], trace)
    view(trace, at="view=memory&memory=1")
    highest = struct.unpack("f", struct.pack("f", 1234567.9))[0]
    low, high = re.search(r"400 × 240 float, (\S+) to (\S+),", browser.text("#details figcaption")).groups()
    assert (float(low), struct.unpack("f", struct.pack("f", float(high)))[0]) == (0, highest)
    assert "1 NaN or infinity" in browser.text("#details figcaption")
    pixels = browser.pixels("#details canvas")
    assert pixels.count(MAGENTA) == 1 and len(set(pixels)) == 3

    view(trace, at="view=memory&memory=2")
    assert set(browser.pixels("#details canvas")) == {(255, 255, 255, 255)}


def test_more_previews_are_offered(browser, view, ran):
    trace = ran("heat")
    count = scalar(trace, "SELECT count(*) FROM t_data WHERE memory = 1")
    view(trace, at="view=memory&memory=1")
    assert len(browser.texts("#details figure")) == 6 < count
    while len(browser.texts("#details figure")) < count:
        browser.click("#details .previews + button", f"Show more of the {count}")
    assert not browser.find("#details .previews + button").is_displayed()


def test_rounded_numbers_have_their_exact_ones(browser, view, ran):
    trace = ran("life")
    view(trace, at="view=kernels")
    total = scalar(trace, "SELECT sum(duration_ns) FROM launches")
    assert browser.find("#view td:nth-child(6)").get_attribute("title") == f"{total:,} ns"


def test_waste_costs_no_more_than_all_copies(browser, view, trace):
    record([program("pictures"), "copied"], trace)
    view(trace)
    *_, copies, wasted = browser.texts(".tiles .card")
    assert 0 < nanoseconds(wasted.partition("costing ")[2]) <= nanoseconds(copies.removeprefix("In copies"))


def test_a_share_is_of_all_kernels(browser, view, ran):
    trace = ran("morphology")
    view(trace, at="view=kernels")
    widths = browser.run(
        "return [...document.querySelectorAll('.share i')].map((i) => parseFloat(i.style.width))"
    )
    times = column(trace, "SELECT sum(duration_ns) FROM launches GROUP BY kernel, program ORDER BY 1 DESC")
    assert widths == pytest.approx([100 * time / sum(times) for time in times], abs=0.01)


def test_a_rank_with_no_timings_is_left_out(browser, view, tmp_path):
    traces = [tmp_path / f"{rank}.cltape" for rank in range(2)]
    for rank, options in enumerate([[], ["no_device_timing"]]):
        record([PROGRAMS / "phases"], traces[rank], options=options, env={"OMPI_COMM_WORLD_RANK": rank})
    spreads = cltape("summary", *traces, "--json").json()["imbalance"]
    assert {row["over_mean_percent"] for row in spreads if row["measure"] != "wall"} == {0}
    view(*traces)
    assert "+0%" in browser.texts(".tiles .card")[1] and "lack of device timings: rank 1" in browser.text(
        "#view"
    )


def test_the_source_opens_at_the_variant_that_was_compiled(browser, view, trace):
    source = (
        "#ifdef FAST\nkernel void k(global int *a) { a[0] = 1; }\n#else\nkernel void k(global int *b) { b[0]"
        " = 2; }\n#endif"
    )
    record_source(trace, source, "k:1:b0")
    view(trace, at="view=kernels&kernel=k")
    before = browser.run(
        "const range = new Range(), mark = document.querySelector('mark');"
        "range.setStart(mark.parentNode, 0); range.setEndBefore(mark); return range.toString()"
    )
    assert before.endswith("#else\nkernel void ")


def test_a_kernel_keeps_its_program(browser, view, recorded):
    trace = recorded("two_programs")
    view(trace, at="view=kernels")
    for row in sql(trace, "SELECT DISTINCT kernel, program FROM launches"):
        browser.click("#view tbody tr", "{kernel} {program} ".format(**row))
        browser.driver.refresh()
        assert f"Source of program {row['program']}" in browser.text("#details")


def test_null_arguments_and_near_sites(browser, view, ran, tmp_path):
    trace = edited(ran("heat"), tmp_path / "t.cltape", "UPDATE t_site SET file = NULL, line = NULL")
    launch = scalar(trace, "SELECT min(call_id) FROM launches")
    view(trace, at=f"view=timeline&call={launch}")
    function = scalar(
        trace, "SELECT s.function FROM calls c JOIN sites s USING (site) WHERE c.id = ?", launch
    )
    assert "global_work_offset NULL" in browser.text("#details")
    assert f"call site near {function}, heat+0x" in browser.text("#details")


def test_a_killed_run_names_its_signal_and_last_call(browser, view, trace):
    record([program("die"), "inside"], trace, status=139)
    view(trace)
    last = sql(trace, "SELECT id, function FROM calls ORDER BY id DESC LIMIT 1")[0]
    assert "(SIGSEGV) last call: #{id} {function}".format(**last) in browser.text(".tiles")


def test_copies_have_their_call_sites(browser, view, ran):
    trace = ran("life")
    view(trace, at="view=copies")
    for row in cltape("copies", trace, "--json").json()["by_site"]:
        assert row["site"] in browser.text("#view")
