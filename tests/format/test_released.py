"""Traces of the released version go through every command, from a folder that cannot be written, and get
today's verdicts on their copies."""

import lzma

import pytest
from support import CLTAPE, assert_match, cltape, column, quick_or_full, run, scalar
from support.fixtures import FIXTURES, FOLDER, unpack

# Mounts the folder read-only, which holds for root too.
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
WASTED = "SELECT sum(wasted_bytes) AS wasted FROM copies WHERE direction LIKE '{}'"


@pytest.mark.parametrize("name", quick_or_full(["v1/marks", "v1/sub_buffers", "v1/image_kernel"], 1))
def test_every_command_from_a_read_only_folder(name, tmp_path):
    assert name in FIXTURES
    folder = tmp_path / "read-only"
    folder.mkdir()
    trace = unpack(name, folder)
    inside = ["unshare", "-rm", "sh", "-c", READ_ONLY, folder]
    if run([*inside, "true"], status=None).status:
        pytest.skip("needs user namespaces, to mount a folder read-only")
    run([*inside, "touch", folder / "new"], status=1)

    launch = column(trace, "SELECT call_id FROM launches")[0]
    read = column(trace, "SELECT call_id FROM copies WHERE direction = 'from_device'")[0]
    for command, *arguments in [
        ["check"],
        ["summary"],
        ["dump"],
        ["copies"],
        ["query", "SELECT * FROM copies, launch_args"],
        ["query", trace, "SELECT * FROM skipped_copies"],
        ["diff", trace],
        ["view", "-o", "page"],
        *(["export", "--format", kind, "-o", kind] for kind in ("perfetto", "dot", "sources", "c")),
        ["export", "--format", "npy", "--call", read, "-o", "npy"],
        ["extract", "--call", launch, "-o", "extract"],
        ["replay", "-o", "replayed"],
    ]:
        run([*inside, CLTAPE, command, trace, *arguments], cwd=tmp_path)
    assert_match(tmp_path / "extract")
    assert_match(tmp_path / "replayed")


@pytest.mark.parametrize(
    "name, direction",
    [("host_changed_its_copy", "%"), ("round_trip_gone", "%"), ("staged_host_pointer", "to_device")],
)
def test_a_wrong_verdict_in_the_file_is_corrected(name, direction, trace):
    """tests/format/misjudged/ has the released version's traces of programs in tests/programs/cases/."""
    recorded = lzma.decompress((FOLDER / "misjudged" / f"{name}.cltape.xz").read_bytes())
    trace.write_bytes(recorded)
    assert scalar(trace, "SELECT format_version FROM session") == 1
    assert scalar(trace, WASTED.format(direction)) > 0
    assert cltape("query", trace, WASTED.format(direction), "--json").json() == [{"wasted": 0}]
    findings = cltape("copies", trace, "--json").json()["findings"]
    assert [finding for finding in findings if direction in ("%", finding["direction"])] == []
    assert trace.read_bytes() == recorded
