"""The recording word `sources` builds a program's kernels from an exported folder."""

from support import ROOT, cltape, example, program, record, run, scalar
from support.real import PYTHON, REAL

CACHING = """import pathlib, sys, numpy as np, pyopencl as cl
cache = pathlib.Path(sys.argv[1])
context = cl.create_some_context(False)
queue, data = cl.CommandQueue(context), np.zeros(1, np.int32)
buffer = cl.Buffer(context, 0, 4)
source = "kernel void k(global int *a) { a[0] = 1; }"
if cache.exists():
    program = cl.Program(context, context.devices, [cache.read_bytes()]).build()
else:
    program = cl.Program(context, source).build()
    cache.write_bytes(program.binaries[0])
program.k(queue, (1,), None, buffer)
cl.enqueue_copy(queue, data, buffer)
print(data[0])
"""


def export(trace, folder):
    cltape("export", trace, "--format", "sources", "-o", folder)
    return folder


def test_an_edit_reaches_the_program(trace, tmp_path):
    record([example("heat")], trace)
    folder = export(trace, tmp_path / "my sources, ü")
    log = record([example("heat")], tmp_path / "same.cltape", options=[f"sources={folder}"]).stderr
    assert "which is unchanged" in log

    source = folder / "program1.cl"
    source.write_text("\ufeff#define FAULT\r\n" + source.read_text())
    (folder / "stray.cl").write_text("")
    log = record(
        [example("heat")], tmp_path / "edited.cltape", options=[f"sources={folder}"], status=1
    ).stderr
    assert "using program1.cl" in log and "stray.cl matched nothing" in log
    assert scalar(tmp_path / "edited.cltape", "SELECT source FROM programs").startswith("#define FAULT")
    cltape("replay", tmp_path / "edited.cltape")

    log = record([example("life")], tmp_path / "other.cltape", options=[f"sources={folder}"]).stderr
    assert "program1.cl matched nothing" in log


def test_a_file_by_itself_is_known_by_its_kernels(trace, tmp_path):
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources" / "program7.cl").write_text(
        "#define FAULT\n" + (ROOT / "kernels" / "heat.cl").read_text()
    )
    words = [f"sources={tmp_path / 'sources'}"]
    assert (
        "using program7.cl" in record([example("heat")], trace, way="preload", options=words, status=1).stderr
    )
    assert "matched nothing" in record([example("life")], tmp_path / "life.cltape", options=words).stderr


def test_an_edited_header(trace, tmp_path):
    (tmp_path / "value.h").write_text("#define VALUE 1\n")
    (tmp_path / "k.cl").write_text('#include "value.h"\nkernel void k(global char *a) { a[0] = VALUE; }')
    command = [program("launches"), "k.cl", "-I .", "k:1:b0"]
    record(command, trace, cwd=tmp_path)
    (header,) = export(trace, tmp_path / "sources").glob("*.h")
    header.write_text("#define VALUE 2\n")
    record(command, tmp_path / "edited.cltape", cwd=tmp_path, options=["sources=sources"])
    assert (tmp_path / "buffer0.bin").read_bytes()[0] == 2


def test_the_programs_cache_keeps_its_own_kernel(trace, tmp_path):
    how = REAL["pyopencl"].how(tmp_path)
    (tmp_path / "cached.py").write_text(CACHING)
    command = [PYTHON, tmp_path / "cached.py"]
    record([*command, tmp_path / "first.bin"], trace, **how)
    source = export(trace, tmp_path / "sources") / "program1.cl"
    source.write_text(source.read_text().replace("= 1", "= 2"))
    command.append(tmp_path / "second.bin")
    assert (
        record(command, tmp_path / "edited.cltape", options=[f"sources={source.parent}"], **how).stdout
        == "2\n"
    )
    assert run(command, **how).stdout == "1\n"
