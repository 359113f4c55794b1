"""The man pages, the reference and the completions hold every command and option of --help."""

import os
import pty
import re
import select
import shutil

import pytest
from support import BUILD, ROOT, cltape, run, started, wait_until

MADE = BUILD / "packaging"


@pytest.fixture(scope="module")
def options():
    """The long options of each command."""
    commands = re.findall(r"^  (\w+) ", cltape("--help").stdout, re.MULTILINE)
    pattern = re.compile(r"^  (?:-., |    )(--[a-z-]+)", re.MULTILINE)
    return {command: set(pattern.findall(cltape(command, "--help").stdout)) for command in commands}


def man(page):
    result = run(
        ["man", "--warnings", "--local-file", MADE / "man1" / page], env={"MANWIDTH": 500, "LC_ALL": "C"}
    )
    assert result.stderr == ""
    return result.stdout


@pytest.mark.skipif(not shutil.which("man"), reason="needs the package man-db")
def test_man_pages(options):
    overview = man("cltape.1")
    for command, expected in options.items():
        assert f"cltape-{command}(1)" in overview
        assert (
            set(re.findall(r"^ +(?:-., )?(--[a-z-]+)", man(f"cltape-{command}.1"), re.MULTILINE)) == expected
        )


def test_the_reference_names_every_option(options):
    page = (ROOT / "docs/reference.md").read_text()
    assert set(re.findall(r"^\| `(\w+)", page, re.MULTILINE)) >= set(options)
    missing = set().union(*options.values()) - set(re.findall(r"`(--[a-z-]+)", page))
    assert missing <= {"--help", "--usage", "--version"}


def bash_offers(*words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _cltape cltape "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    return set(run(["bash", "-c", script, MADE / "cltape", "cltape", *words]).stdout.split())


def test_bash_completion(options):
    assert bash_offers("") == bash_offers("help", "") == set(options)
    for command, expected in options.items():
        assert bash_offers(command, "--") == expected
    assert (
        bash_offers("export", "--format", "pe")
        == bash_offers("export", "--format", "=", "pe")
        == {"perfetto"}
    )
    assert bash_offers("summary", "") == set()  # which leaves file names to bash


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs the package zsh")
def test_zsh_completion(tmp_path):
    (tmp_path / "only.cltape").touch()
    ours, theirs = pty.openpty()
    shown = bytearray()

    def type_until(keys, expected):
        def seen():
            shown.extend(os.read(ours, 65536) if select.select([ours], [], [], 0)[0] else b"")
            return expected.encode() in shown

        os.write(ours, keys.encode())
        wait_until(seen, repr(expected))

    how = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "cwd": tmp_path}
    with started(["zsh", "-f"], env={"MADE": MADE, "TERM": "vt100"}, **how):
        type_until('fpath=("$MADE" $fpath); autoload compinit; compinit -u -D; echo $((6*7))up\n', "42up")
        type_until('cltape() { echo "<$*>" }; cltape ready\n', "<ready>")
        type_until("cltape repl\t--iso\ton\t\n", "<replay --isolate only.cltape>")
        type_until("cltape export --form\tperf\t\n", "<export --format=perfetto>")
        type_until("cltape record --no-dev\t\n", "<record --no-device-timing>")
        os.write(ours, b"exit\n")
    os.close(ours)
    os.close(theirs)
