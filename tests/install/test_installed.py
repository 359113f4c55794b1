"""Once installed, with no checkout or build folder, cltape works for a user who is not root."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support import BUILD, ROOT, run
from support.beds import POCL
from support.real import FOREIGN_FAULT, REAL

UNPRIVILEGED = "setpriv --reuid=65534 --regid=65534 --clear-groups".split() if os.geteuid() == 0 else []
needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


@pytest.fixture
def top():
    """A folder that any user may enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def assert_works(prefix, top):
    home = top / "home"
    home.mkdir()
    home.chmod(0o777)
    env = REAL["ffmpeg"].how(home)["env"] | {"POCL_CACHE_DIR": home / "pocl", "OCL_ICD_VENDORS": POCL}

    def cltape(*words, status=0):
        return run([*UNPRIVILEGED, prefix / "bin" / "cltape", *words], env=env, cwd=home, status=status)

    cltape("record", *REAL["ffmpeg"].command)
    assert (home / "ffmpeg.cltape").stat().st_uid != 0
    assert "match" in cltape("replay", "ffmpeg.cltape").stdout
    assert "First difference" in cltape("replay", "ffmpeg.cltape", FOREIGN_FAULT, status=1).stdout
    assert "sobel" in cltape("summary", "ffmpeg.cltape").stdout
    cltape("view", "ffmpeg.cltape", "-o", "page.html")
    assert "</html>" in (home / "page.html").read_text()
    assert list(prefix.glob("share/man/man1/cltape-record.1*"))
    assert (prefix / "share/bash-completion/completions/cltape").is_file()
    assert list(prefix.glob("share/zsh/*/_cltape")) and (prefix / "include/cltape.h").is_file()


def install_from(source, prefix):
    run(["meson", "setup", "build", f"--prefix={prefix}", "-Dtests=false"], cwd=source)
    run(["meson", "install", "-C", "build"], cwd=source, timeout=900)
    shutil.rmtree(source)


def clone(folder):
    run(["git", "clone", ROOT.as_uri(), folder])
    return folder


def test_an_installed_tree_can_move_to_any_prefix(top):
    run(["meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", top / "stage"])
    (program,) = (top / "stage").rglob("bin/cltape")
    assert_works(program.parents[1].rename(top / "my tools: déjà vu"), top)


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs the package dpkg-dev")
def test_from_the_deb(top):
    run([ROOT / "scripts" / "deb", top], timeout=900)
    (package,) = top.glob("cltape_*.deb")
    assert "libsqlite3" in run(["dpkg-deb", "--field", package, "Depends"]).stdout
    run(["dpkg-deb", "--extract", package, top / "root"])
    assert_works(top / "root" / "usr", top)


@pytest.mark.full
@needs_git
def test_from_a_clone(top):
    install_from(clone(top / "the checkout"), top / "a prefix")
    assert_works(top / "a prefix", top)


@pytest.mark.full
@needs_git
def test_from_the_packed_sources(top):
    checkout = clone(top / "checkout")
    run(["meson", "setup", "build", "-Dtests=false"], cwd=checkout)
    run(["meson", "dist", "-C", "build", "--no-tests"], cwd=checkout)
    (tarball,) = checkout.glob("build/meson-dist/cltape-*.tar.xz")
    run(["tar", "-xf", tarball], cwd=top)
    shutil.rmtree(checkout)
    (source,) = top.glob("cltape-*")
    install_from(source, top / "prefix")
    assert_works(top / "prefix", top)
