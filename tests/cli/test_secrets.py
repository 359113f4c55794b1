"""Files that are made to be sent hold no secrets."""

import shutil
import subprocess

import pytest
from support import assert_match, cltape, column, program, recording, run, scalar

MARKER = "hunter2"
COMMANDS = {
    "extract": ["extract", "--calls", "1.."],
    "view": ["view"],
    "pack": ["pack"],
    "replay": ["replay"],
    **{name: ["export", "--format", name] for name in ["perfetto", "dot", "sources", "c"]},
}


def making(name, trace, output):
    first, *rest = COMMANDS[name]
    return [first, trace, *rest, "-o", output]


def unpacked(file):
    """The file's bytes, followed by those of its compressed chunks if it is a trace."""
    content = file.read_bytes()
    if not content.startswith(b"SQLite"):
        return content
    frames = b"".join(column(file, "SELECT bytes FROM t_chunk WHERE length(bytes) < size"))
    return content + (frames and subprocess.check_output(["zstd", "-dc"], input=frames))


def contents(path):
    files = sorted(each for each in [path, *path.rglob("*")] if each.is_file())
    return b"".join(file.name.encode() + unpacked(file) for file in files)


@pytest.fixture
def secretive(once):
    """A trace with the marker in its arguments, environment, host name and folders."""

    def make(trace):
        home = trace.with_name(f"home-{MARKER}")
        home.mkdir(exist_ok=True)
        (home / "k.h").write_text("#define K 1\n")
        command = [shutil.copy(program("option_names_file"), home), f"--password={MARKER}"]
        if run(["unshare", "-ru", "true"], status=None).status:
            pytest.skip("needs user namespaces, to set a host name")
        named = ["unshare", "-ru", "sh", "-c", f'hostname {MARKER} && exec "$@"', "sh"]
        options = f"-I {home} -include k.h"
        env = {"HOME": home, "POCL_NOTE": MARKER, "OPTIONS": options, "USER": MARKER}
        run([*named, *recording(command, home / "t.cltape")], cwd=home, env=env, bed="rusticl")
        (home / "t.cltape").rename(trace)

    return once("secretive.cltape", make)


@pytest.mark.parametrize("name", COMMANDS)
def test_no_secret_leaves_by_default(name, secretive, tmp_path):
    assert scalar(secretive, "SELECT host FROM session") == MARKER
    result = cltape(*making(name, secretive, tmp_path / "out"), bed="rusticl")
    assert MARKER.encode() not in contents(tmp_path / "out") + result.stdout.encode()


@pytest.mark.parametrize("name", ["extract", "view", "replay", "perfetto"])
def test_the_program_is_named_and_the_rest_can_be_asked_for(name, secretive, tmp_path):
    cltape(*making(name, secretive, tmp_path / "plain"), bed="rusticl")
    assert b"option_names_file" in contents(tmp_path / "plain")
    cltape(*making(name, secretive, tmp_path / "whole"), "--no-anonymous", bed="rusticl")
    assert f"--password={MARKER}".encode() in contents(tmp_path / "whole")


@pytest.mark.parametrize("choice", ["--call", "--calls"])
def test_an_extract_has_no_heap_leftovers(choice, recorded, trace, tmp_path):
    whole = recorded("heap_leftovers")
    launch = scalar(whole, "SELECT call_id FROM launches")
    cltape("extract", whole, choice, launch if choice == "--call" else "1..", "-o", trace)
    assert MARKER.encode() in contents(whole)
    assert MARKER.encode() not in contents(trace)
    assert_match(trace)
