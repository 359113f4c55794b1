"""A folder of traces is a regression suite."""

import lzma
import shutil
import xml.etree.ElementTree as xml

import pytest
from support import FAULT, assert_refused, cltape, example, program, record, replay
from support.beds import POCL
from support.fixtures import FOLDER
from support.kernel_faults import FAULTS
from support.sources import record_source

ODD_NAME = 'a <b> & "c" é\x01.cltape'
CHAIN = """#ifndef SKEW
#define SKEW 0
#endif
kernel void first(global float *a) { a[get_global_id(0)] *= 1 + SKEW * 0.001f; }
kernel void second(global float *a, global float *b) { b[get_global_id(0)] = a[get_global_id(0)]; }
kernel void say(global float *a) { printf("%d is %d\\n", (int)get_global_id(0), SKEW > 1); }
kernel void spin(global float *a) { for (int i = 0; i < 1 + SKEW * 3000000; i++) a[9] = a[1] * a[9] * 0; }
"""
SKEW = "--build-options=-DSKEW=1"


@pytest.fixture
def folder(once, tmp_path):
    folder = tmp_path / "traces"
    (folder / "more").mkdir(parents=True)
    for name, path in ("heat", ODD_NAME), ("life", "more/life.cltape"):
        shutil.copy(once(f"plain-{name}", lambda trace: record([example(name)], trace)), folder / path)
    return folder


@pytest.fixture
def chain(once, trace):
    return shutil.copy(
        once("chain", lambda path: record_source(path, CHAIN, "first:64:b0", "second:64:b0,b1")), trace
    )


def settings(beside, text):
    (beside / "cltape.ini").write_text(text, newline="")


def test_a_line_each_and_the_worst_status(folder, tmp_path):
    assert cltape("replay", folder, "--jobs", 2).stdout.count("match      ") == 2
    (folder / "broken.cltape").write_text("no trace")
    report = cltape("replay", folder, FAULT, "--json", "--junit", tmp_path / "out.xml", status=2).json()
    assert [each["verdict"] for each in report["traces"]] == ["differ", "error", "differ"]
    cases = list(xml.parse(tmp_path / "out.xml").iter("testcase"))
    assert [case[0].tag for case in cases] == ["failure", "error", "failure"]
    assert cases[0].get("name").endswith(ODD_NAME.replace("\x01", "\\x01"))


def test_a_crash_does_not_stop_the_others(folder):
    record_source(
        folder / "a.cltape",
        "kernel void k(global int *a) {\n#ifdef CRASH\na = 0;\n#endif\na[1] = 1; }",
        "k:1:b0",
    )
    report = cltape(
        "replay", folder, "--build-options=-DCRASH -cl-opt-disable", "--rtol", 1e-4, "--json", status=1
    ).json()
    assert (report["verdict"], [each["verdict"] for each in report["traces"]]) == (
        "crashed",
        ["match", "crashed", "match"],
    )


def test_a_new_baseline_in_place(folder):
    cltape("replay", folder, FAULT, "-o", folder, status=2)
    cltape("replay", folder, FAULT, "-o", folder, "--force", status=1)
    assert sorted(path.name for path in folder.rglob("*")) == [ODD_NAME, "life.cltape", "more"]
    cltape("replay", folder)
    cltape("replay", folder / "more", "--drop-build-option=-DFAULT", status=1)


def test_a_driver_by_its_file(folder):
    cltape("replay", folder, "--device", f"icd:{POCL}", "--against", f"icd:{POCL}:cpu", bed="none")
    assert_refused("replay", folder / ODD_NAME, "--device", "icd:/no/such.so", naming="No such file")


def test_waivers_are_counted_and_hide_nothing_else(folder):
    settings(
        folder,
        (
            "[waive leaks]\ntrace = a *\nkernel = heat\nreason = It leaks.\n[waive gone]\ntrace ="
            " fft*\nreason = Old.\n"
        ),
    )
    shutil.move(folder / "more" / "life.cltape", folder)
    report = cltape("replay", folder, FAULT, "--json", status=1).json()
    assert [(each["verdict"], each["waived"] > 0) for each in report["traces"]] == [
        ("match", True),
        ("differ", False),
    ]
    assert len(report["unused_waivers"]) == 1 and "gone" in report["unused_waivers"][0]
    assert "leaks: It leaks." in cltape("replay", folder / ODD_NAME, FAULT).stdout


def test_what_a_waived_kernel_hands_on(chain):
    settings(chain.parent, "[waive skew]\nkernel = first\nreason = Known.\n")
    assert replay(chain, "--against", "cpu", SKEW)["verdict"] == "match"
    settings(chain.parent, "[waive skew]\nkernel = first\ndevice = *other*\nreason = Known.\n")
    assert replay(chain, "--against", "cpu", SKEW)["verdict"] == "differ"


def test_a_waived_finding(trace):
    FAULTS["writes_past_end"].record(trace)
    settings(trace.parent, "[waive known]\nrule = out_of_bounds\nreason = Harmless.\n")
    report = cltape("sanitize", trace, "--no-oclgrind", "--json").json()
    assert (report["findings"], report["waived"]) == ([], 1)


@pytest.mark.parametrize(
    "text", ["[kernel *]\nrtol = 1e-2\n", "\ufeff[Kernel *]\r\n  RTOL = 1e-2 ; loose\r\n  Type = a=float\r\n"]
)
def test_a_tolerance_by_kernel(chain, text):
    settings(chain.parent, text)
    assert replay(chain, SKEW)["verdict"] == "match"
    assert replay(chain, SKEW, "--exact")["verdict"] == "differ"
    settings(chain.parent, text.replace("*", "first"))
    assert replay(chain, SKEW)["first_difference"]["kernel"] == "second"


@pytest.mark.parametrize(
    "text, words",
    [
        ("[kernel a]\n\nrtol = 0,5\n", "line 3: rtol has a decimal comma"),
        ("[kernel a]\nrtl = 1\n", "line 2: [kernel] takes"),
        ("\n[waive a]\nkernel = k\n", "line 2: the waiver a needs a reason"),
        ("[kernel a]\nrtol\n", "line 2: expected"),
        ("[options]\nbuild = -DX\n", "line 1: a key belongs"),
    ],
)
def test_a_mistake_in_the_settings(chain, text, words):
    settings(chain.parent, text)
    assert_refused("replay", chain, naming=words)


@pytest.mark.parametrize("against", [[], ["--against", "cpu"]])
def test_new_and_inherited_differences(chain, against):
    listed = replay(chain, SKEW, "--all", *against)["differences"]
    assert {(each["kernel"], each["inherited"]) for each in listed} == {("first", False), ("second", True)}


def test_printed_lines(trace):
    record_source(trace, CHAIN, "say:64/1:b0")
    assert replay(trace, "--against", "cpu", SKEW)["verdict"] == "match"
    first = replay(trace, "--against", "cpu", "--build-options=-DSKEW=2")["first_difference"]
    assert (first["cause"], first["kernel"]) == ("printf", "say") and '"0 is 1"' in first["message"]


def test_a_slower_kernel(trace):
    """Millions of times the work, so that no machine's noise can decide it."""
    record_source(trace, CHAIN, "spin:1:b0")
    assert (
        replay(trace, "--repeat", 2, "--max-slowdown", 5, "--against", "cpu", SKEW)["first_difference"][
            "cause"
        ]
        == "slower"
    )
    assert replay(trace, "--repeat", 2, "--max-slowdown", 1e6, SKEW)["verdict"] == "match"


def test_only_what_is_used_is_built(trace):
    record([program("unused_program")], trace)
    assert replay(trace, "--build-options=-DBROKEN")["unbuilt_programs"] == 1
    assert (
        "cannot build" in cltape("replay", trace, "--build-options=-DBROKEN", "--all-builds", status=2).stderr
    )


def test_the_released_traces(tmp_path):
    for name in "arguments", "compile_link", "image_kernel", "maps", "sub_buffers":
        (tmp_path / f"{name}.cltape").write_bytes(
            lzma.decompress((FOLDER / "v1" / f"{name}.cltape.xz").read_bytes())
        )
    assert cltape("replay", tmp_path, "--jobs", 2, "--json").json()["verdict"] == "match"
    assert {
        each["verdict"]
        for each in cltape("replay", tmp_path, "--jobs", 2, FAULT, "--json", status=1).json()["traces"]
    } == {"differ"}
