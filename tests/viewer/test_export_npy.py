"""export --format npy, read back with NumPy."""

import re

import numpy as np
import pytest
from support import assert_refused, cltape, column, example, record


def export(trace, call, folder):
    cltape("export", trace, "--format", "npy", "--call", call, "-o", folder)
    return {file.name.removesuffix(".npy"): np.load(file) for file in folder.iterdir()}


def launches(trace):
    return column(trace, "SELECT call_id FROM launches")


def calls(trace, function):
    return column(trace, "SELECT id FROM calls WHERE function = ?", function)


def test_a_launch_from_its_uploads_and_a_later_read(trace, tmp_path):
    record([example("vector_add")], trace)
    arrays = export(trace, *launches(trace), tmp_path / "launch")
    assert sorted(arrays) == ["0_a.in", "1_b.in", "2_sum.out"]
    assert {(array.dtype.name, array.shape) for array in arrays.values()} == {("int32", (4096,))}
    assert arrays["0_a.in"].any() and (arrays["0_a.in"] + arrays["1_b.in"] == arrays["2_sum.out"]).all()

    upload = export(trace, calls(trace, "clEnqueueWriteBuffer")[0], tmp_path / "upload")
    read = export(trace, *calls(trace, "clEnqueueReadBuffer"), tmp_path / "read")
    assert np.array_equal(upload["a"], arrays["0_a.in"]) and np.array_equal(read["sum"], arrays["2_sum.out"])


def test_missing_contents_come_from_a_replay(recorded, tmp_path):
    chain = recorded("chain", 7, 100)
    call = launches(chain)[20]
    assert_refused(
        "export",
        chain,
        "--format",
        "npy",
        "--call",
        call,
        "-o",
        tmp_path / "npy",
        naming="no OpenCL device",
        bed="none",
    )
    assert list(tmp_path.iterdir()) == []

    arrays = export(chain, call, tmp_path / "npy")
    assert (arrays["0_in.in"] * np.uint32(3) + 1 == arrays["1_out.out"]).all()
    assert sorted(arrays) == ["0_in.in", "1_out.out", "2_planted.value"]


@pytest.mark.parametrize("name", ["fill_copy", "rectangles", "sub_buffers", "svm_coarse", "svm_fine", "maps"])
def test_inputs_are_followed_through_transfers(name, recorded, tmp_path):
    trace = recorded(name, options=["snapshots"])
    for call in launches(trace):
        arrays = export(trace, call, tmp_path / str(call))
        source, result = arrays["0_in.in"][:256], arrays["1_out.out"][:256]
        assert source.any() and (source * np.uint32(3) + 1 == result).all()


def test_images_and_rectangles_have_their_shape(recorded, tmp_path):
    trace = recorded("image_kernel")
    arrays = export(trace, *launches(trace), tmp_path / "images")
    source, result = arrays["0_in.in"], arrays["1_out.out"]
    assert (source.shape, result.shape, result.dtype) == ((2, 8, 64, 4), (16, 64, 4), np.uint8)
    assert (source.view(np.uint32).ravel() * np.uint32(3) + 1 == result.view(np.uint32).ravel()).all()

    trace = recorded("rectangles")
    (copied,) = export(trace, *calls(trace, "clEnqueueCopyBufferRect"), tmp_path / "copy").values()
    assert (copied.shape, copied.dtype) == ((4, 4, 64), np.uint32)


def test_vectors_have_an_axis(trace, tmp_path):
    record([example("nbody")], trace, options=["snapshots"])
    arrays = export(trace, launches(trace)[1], tmp_path / "npy")
    buffers = [array for name, array in arrays.items() if not name.endswith(".value")]
    assert {(array.dtype.name, array.shape[1:]) for array in buffers} == {("float32", (4,))}


def test_unwritten_bytes_are_named(recorded, tmp_path):
    trace = recorded("nan_from_unwritten", options=["snapshots"])
    result = cltape("export", trace, "--format", "npy", "--call", launches(trace)[0], "-o", tmp_path / "npy")
    assert re.search(r"\.in\.npy has zeros for \d+ bytes that nothing had written", result.stderr)


@pytest.mark.parametrize(
    "options, call, cause",
    [
        ([], [], "needs --call"),
        ([], ["--call", 1], "reads and writes no memory"),
        ([], ["--call", 99999], "no call 99999"),
        (["no_data"], ["--call", 1], "no_data"),
    ],
)
def test_refusals_leave_nothing(options, call, cause, recorded, tmp_path):
    trace = recorded("basic", options=options)
    assert_refused("export", trace, "--format", "npy", *call, "-o", tmp_path / "npy", naming=cause)
    assert list(tmp_path.iterdir()) == []
