"""A trace that is packed to be sent, and one that arrives in an archive."""

import bz2
import getpass
import gzip
import io
import lzma
import socket
import subprocess
import tarfile
import zipfile

import pytest
from support import assert_caught, assert_match, assert_refused, cltape, example, program, record, run


@pytest.fixture
def plain(once):
    return once("plain-heat", lambda path: record([example("heat")], path)).read_bytes()


def zipped(*members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, member in enumerate([b"a note", *members]):
            archive.writestr(f"../földer/{number}", member)
    return out.getvalue()


def tarred(member):
    out, entry = io.BytesIO(), tarfile.TarInfo("t.cltape")
    entry.size = len(member)
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(member))
    return out.getvalue()


def zstd(member):
    return subprocess.run(["zstd", "-c"], input=member, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    "ending, pack",
    [
        ("gz", gzip.compress),
        ("xz", lzma.compress),
        ("bz2", bz2.compress),
        ("zst", zstd),
        ("zip", zipped),
        ("tar.gz", tarred),
    ],
)
def test_a_trace_in_an_archive(plain, tmp_path, ending, pack):
    path = tmp_path / f"t.cltape.{ending}"
    path.write_bytes(pack(plain))
    assert cltape("summary", path, "--json").json()["launches"] == 10
    assert_caught(path)
    assert cltape("replay", tmp_path, "--json").json()["verdict"] == "match"


@pytest.mark.parametrize(
    "words, pack",
    [
        ("truncated", lambda trace: gzip.compress(trace)[:9000]),
        ("truncated", lambda trace: zipped(trace)[:9000]),
        ("it is empty", lambda trace: b""),
        ("several traces", lambda trace: zipped(trace, trace)),
        ("no cltape trace", lambda trace: zipped()),
        ("more than the limit", lambda trace: gzip.compress(trace) + gzip.compress(bytes(1 << 24)) * 24),
    ],
)
def test_a_bad_archive(plain, tmp_path, words, pack):
    (tmp_path / "t.zip").write_bytes(pack(plain))
    (tmp_path / "scratch").mkdir()
    assert_refused("summary", tmp_path / "t.zip", naming=words, env={"TMPDIR": tmp_path / "scratch"})
    assert list((tmp_path / "scratch").iterdir()) == []


def test_a_packed_trace_is_anonymous_and_judges_alike(trace, tmp_path):
    record([example("heat"), "--steps", "0000011"], trace)
    before = trace.read_bytes()
    assert "command line:" in cltape("pack", trace, "-o", tmp_path / "packed").stdout
    assert_match(tmp_path / "packed")
    assert_caught(tmp_path / "packed")
    packed = (tmp_path / "packed").read_bytes()
    assert trace.read_bytes() == before and len(packed) <= len(before)
    for secret in (
        "0000011",
        str(example("heat").parent),
        f"host{socket.gethostname()}",
        f"/{getpass.getuser()}/",
    ):
        assert secret.encode() not in packed
    assert_refused("pack", trace, "-o", trace, "--force", naming=trace.name)


def test_uploads_that_nothing_sees_are_left_out(trace, tmp_path):
    record([program("unused_uploads")], trace)
    cltape("pack", trace, "-o", tmp_path / "packed")
    for text, stays in [
        (b"wholly covered", False),
        (b"never given", False),
        (b"half covered", True),
        (b"copied on", True),
    ]:
        assert text in trace.read_bytes()
        assert (text in (tmp_path / "packed").read_bytes()) == stays, text
    assert_match(tmp_path / "packed")
    assert_caught(tmp_path / "packed")


def test_a_program_that_launches_nothing_is_left_out(trace, tmp_path):
    record([program("unused_program")], trace)
    cltape("pack", trace, "-o", tmp_path / "packed")
    assert (
        b"#error broken" in trace.read_bytes() and b"#error broken" not in (tmp_path / "packed").read_bytes()
    )
    assert_match(tmp_path / "packed", "--all-builds")
    cltape("export", tmp_path / "packed", "--format", "c", "-o", tmp_path / "c")
    run(["sh", "build.sh"], cwd=tmp_path / "c")
