"""Each rule of `sanitize` names its mistake, and finds nothing in the mended twin."""

import pytest
from support import ROOT, assert_refused, bed, cltape, column, example, quick_or_full, record
from support.kernel_faults import FAULTS
from support.sources import record_source

EXAMPLES = sorted(path.stem for path in (ROOT / "kernels").glob("*.cl"))


@pytest.fixture(autouse=True)
def needs_oclgrind():
    bed("oclgrind")


def findings(trace, *arguments, status):
    return cltape("sanitize", trace, "--json", *arguments, status=status).json()["findings"]


@pytest.mark.parametrize(
    "name",
    quick_or_full(FAULTS, ["writes_past_end", "unset_local", "no_barrier"]),
)
def test_rule(tmp_path, name):
    fault = FAULTS[name]
    (finding,) = findings(fault.record(tmp_path / "wrong.cltape"), status=1)
    assert (finding["rule"], finding["kernel"]) == (fault.rule, "k")
    if name != "unwritten_buffer":
        assert (finding["source_line"], finding["source_text"][-4:]) == (7, "here")
    assert findings(fault.record(tmp_path / "right.cltape", fixed=True), status=0) == []


@pytest.mark.parametrize(
    "name, argument, offset",
    [
        ("writes_past_end", 1, 16384),
        ("reads_past_end", 0, None),
        ("unwritten_buffer", 0, None),
    ],
)
def test_on_the_device_alone(trace, name, argument, offset):
    (finding,) = findings(FAULTS[name].record(trace), "--no-oclgrind", status=1)
    assert (finding["rule"], finding["argument"], finding["offset"]) == (FAULTS[name].rule, argument, offset)


def test_a_write_before_the_start(trace):
    """Recorded with a harmless index, since the real one would damage the program's heap."""
    record_source(trace, "kernel void k(global int *out, int at) { out[at] = 1; }", "k:1:b0,00000000")
    (finding,) = findings(trace, "--set-arg", "k.at=-2", status=1)
    assert "before the start" in finding["message"] and "offset -8" in finding["message"]


def test_padding_and_partly_set_vectors_are_no_mistake(trace):
    source = """typedef struct { char c; float3 v; int n; } padded;
    kernel void k(global padded *a, global float3 *b, global float4 *c) {
        int i = get_global_id(0);
        padded p; p.c = 1; p.v = (float3)(1, 2, 3); p.n = i; a[i] = p;
        float3 v; v.x = 1; v.yz = (float2)(2, 3); b[i] = v;
        float4 w; w.x = 1; c[i].x = w.x;
    }"""
    assert findings(record_source(trace, source, "k:16:b0,b1,b2"), status=0) == []


ASKS_ABOUT_IMAGES = """kernel void k(read_only image2d_t a, read_only image2d_t b, global uint *out) {
    int x = get_global_id(0), scale[2];
    scale[0] = scale[SET] = 2;
    if (x < get_image_width(a) && x < get_image_height(b) && x < get_image_dim(a).y &&
        get_image_channel_order(a) == CLK_RGBA && get_image_channel_data_type(b) == CLK_UNSIGNED_INT8)
        out[x] = read_imageui(a, (int2)(x, 0)).x * scale[x & 1];
}"""


def test_what_a_kernel_asks_about_its_images_is_not_uninitialised(tmp_path):
    right = record_source(tmp_path / "right.cltape", ASKS_ABOUT_IMAGES, "k:64:i,i,b0", build="-DSET=1")
    report = cltape("sanitize", right, "--json").json()
    assert (report["findings"], report["unchecked"]) == ([], [])
    wrong = record_source(tmp_path / "wrong.cltape", ASKS_ABOUT_IMAGES, "k:64:i,i,b0", build="-DSET=0")
    assert [(each["rule"], each["source_line"]) for each in findings(wrong, status=1)] == [
        ("uninitialised", 6)
    ]


def test_uninitialised_values_are_unchecked_where_it_asks_about_unlike_images(trace):
    record_source(trace, ASKS_ABOUT_IMAGES, "k:64:i,i32,b0", build="-DSET=0")
    report = cltape("sanitize", trace, "--json").json()
    assert report["findings"] == [] and "uninitialised values cannot be" in str(report["unchecked"])


def test_only_the_chosen_launches(trace):
    record_source(
        trace,
        FAULTS["no_atomic"].source("racy") + "kernel void fine(global int *a) { a[0] = 1; }",
        "racy:64:b0,b1",
        "fine:1:b0",
    )
    racy, fine = column(trace, "SELECT call_id FROM launches")
    assert (
        findings(trace, "--kernel", "fine", status=0)
        == findings(trace, "--calls", f"{fine}..", status=0)
        == []
    )
    assert findings(trace, "--calls", racy, status=1)[0]["work_item"] in ([0], [1])
    assert_refused("sanitize", trace, "--kernel", "other", naming="choose no launch")


def test_the_guide_finds_the_first_bad_value_and_proves_the_fix(trace):
    record([example("wave"), "--steps", 200], trace, status=1)
    (nan,) = findings(trace, "--no-oclgrind", status=0)
    assert (nan["rule"], nan["severity"]) == ("first_nan", "warning")
    for flags, is_finite in ([["--before"], True], [[], False]):
        shown = cltape("show", trace, "--call", nan["call"], "--json", *flags).json()["objects"]
        assert (sum(each["nan"] + each["infinite"] for each in shown) == 0) == is_finite
    assert shown[3]["values"][0]["value"] > 1
    assert findings(trace, "--no-oclgrind", "--set-arg", "wave.dt=0.9", status=0) == []


@pytest.mark.parametrize("name", quick_or_full(EXAMPLES, ["binomial", "image_rate"]))
def test_the_examples_are_clean(trace, name):
    record([example(name)], trace)
    assert findings(trace, status=0) == []
