"""The tarball works in a root that has only glibc 2.28 and an OpenCL implementation."""

import os
import shutil
from pathlib import Path

import pytest
from support import ROOT, bed, run

# Binds each folder at its own path in the new root, and runs the rest of the arguments there.
ENTER = """root=$1; shift
while [ "$1" != -- ]; do mkdir -p "$root$1" && mount --rbind "$1" "$root$1" || exit 2; shift; done; shift
exec chroot "$root" "$@" """


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_it_records_replays_and_views_on_glibc_2_28(tmp_path):
    bed("pocl7")
    pocl = Path(os.environ["CLTAPE_TEST_BEDS"]) / "pocl7"
    tools = Path(os.environ.get("CLTAPE_TARBALL_TOOLS", tmp_path / "tools"))
    root, home = tmp_path / "root", tmp_path / "root" / "my home"
    run([ROOT / "scripts" / "tarball", tmp_path], env={"CLTAPE_TARBALL_TOOLS": tools}, timeout=1800)
    shutil.copytree(tools / "x86_64-conda-linux-gnu" / "sysroot" / "lib64", root / "lib64", symlinks=True)
    assert (root / "lib64" / "libc-2.28.so").is_file()
    for folder in (home, root / "tmp", root / "var" / "tmp"):
        folder.mkdir(parents=True)
    run(["tar", "-xf", *tmp_path.glob("*.tar.xz")], cwd=home)
    (cltape,) = home.glob("cltape-*/bin/cltape")
    programs = ROOT / "tests" / "programs"
    run(
        [
            tools / "bin" / "x86_64-conda-linux-gnu-gcc",
            "-g",
            "-D_GNU_SOURCE",
            "-DCL_TARGET_OPENCL_VERSION=300",
            "-DCL_USE_DEPRECATED_OPENCL_1_2_APIS",
            "-I",
            ROOT,
            "-I",
            tools / "include",
            programs / "match" / "basic.c",
            programs / "common.c",
            pocl / "lib" / "libOpenCL.so.1",
            "-pthread",
            "-o",
            home / "app",
        ]
    )
    (root / "lib64" / "libOpenCL.so.1").symlink_to(pocl / "lib" / "libOpenCL.so.1")
    (root / "usr" / "bin").mkdir(parents=True)
    (root / "usr" / "bin" / "ld").symlink_to(tools / "bin" / "x86_64-conda-linux-gnu-ld")  # for PoCL
    env = {"OCL_ICD_VENDORS": f"{pocl}/etc/OpenCL/vendors/", "XDG_CACHE_HOME": "/tmp", "TMPDIR": "/tmp"}

    def inside(*words, status=0):
        enter = ["unshare", "-rm", "sh", "-c", ENTER, "sh", root, pocl, tools, "/proc", "/dev", "/sys", "--"]
        return run([*enter, Path("/") / cltape.relative_to(root), *words], env=env, status=status).stdout

    trace = "/my home/app.cltape"
    inside("record", "-o", trace, "/my home/app")
    assert "verdict:   match" in inside("replay", trace)
    assert "kernel advance" in inside("replay", trace, "--build-options=-DFAULT", status=1)
    assert "common.c" in inside("query", trace, "SELECT file FROM sites")
    assert "write" in inside("query", trace, "SELECT access FROM launch_args")
    inside("view", trace, "-o", "/my home/app.html")
    assert "</html>" in (home / "app.html").read_text()
