"""Every command in the README and in Getting started runs, and prints what is shown."""

import re

import pytest
from support import BUILD, ROOT, run

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# The test command would run this test again, so it is given one other test to run.
INSTEAD = {"scripts/test": "scripts/test -p no:cacheprovider tests/cli/test_main.py::test_version"}


def commands(page):
    """Each command, with the lines of output that a `console` block shows after it."""
    for language, body in BLOCK.findall((ROOT / page).read_text()):
        assert language in ("sh", "console"), f"this block would not be run:\n{body}"
        for text in (
            body.splitlines() if language == "sh" else re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]
        ):
            command, *shown = text.splitlines()
            yield command.partition("  #")[0].strip(), [line for line in shown if line not in ("", "...")]


def without_times(line):
    return re.sub(r"[\d.]+ (ns|us|ms|s)\b", "TIME", " ".join(line.split()))


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_every_command(page, tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    env = {"CLTAPE_BUILD": BUILD, "PYTEST_ADDOPTS": f"--basetemp='{tmp_path}/inner'"}
    outputs = {}
    for command, shown in commands(page):
        status = 1 if {"verdict:   differ", "Blame: the program"} & set(shown) else 0
        line = INSTEAD.get(command, command)
        result = run(["bash", "-c", line], cwd=tmp_path, env=env, status=status, timeout=900)
        outputs[command] = result.stdout
        printed = iter(map(without_times, result.stdout.splitlines()))
        assert all(without_times(line) in printed for line in shown), str(result)
    assert len(outputs) > 5
    if page == "README.md":
        assert re.findall(r"verdict: +(\w+)", outputs["scripts/demo"]) == ["match", "differ"]
        assert "Cause: out_of_bounds" in outputs["scripts/demo"]
        assert outputs["scripts/test"].endswith("\n1 passed, 0 failed\n")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in (ROOT / "README.md").read_text()


def test_the_list_of_extension_functions_is_current():
    generated = run(["python3", "-B", ROOT / "core/api/list_extensions.py", "/usr/include/CL"]).stdout
    page = (ROOT / "docs/extensions.md").read_text()

    def treatments(text):
        rows = [line.split(" | ") for line in text.splitlines() if line.startswith("| ")]
        return {name: row[2:] for row in rows for name in re.findall(r"`(cl\w+)`", row[1])}

    # Other headers declare other functions.
    now, listed = treatments(generated), treatments(page)
    assert {name: now[name] for name in listed if name in now} == {
        name: listed[name] for name in now if name in listed
    }
    assert {name for name, row in now.items() if row[0] == "replayed"} <= set(listed)
    assert (
        now["clCreateSemaphoreWithPropertiesKHR"][0] == "a gap"
        and now["clGetCommandBufferInfoKHR"][0] == "harmless"
    )
