"""The test command never counts a failure as a pass, and the set-up names what it cannot install."""

import shutil
import sys

import pytest
from support import ROOT, run

REPORT = "<testsuite><testcase/><testcase><skipped/></testcase><testcase>{}</testcase></testsuite>"


@pytest.mark.parametrize(
    "lint, runner, last_case, line",
    [
        (0, 0, "", "3 passed, 0 failed, 1 skipped"),
        (1, 0, "", "2 passed, 1 failed, 1 skipped"),
        (0, 1, "<failure/>", "2 passed, 1 failed, 1 skipped"),
        (0, 3, "", "3 passed, 1 failed, 1 skipped"),
    ],
)
def test_the_closing_line(lint, runner, last_case, line, tmp_path):
    (tmp_path / "report").write_text(REPORT.format(last_case))
    command = [sys.executable, ROOT / "scripts" / "count_results.py", lint, "", runner, tmp_path / "report"]
    assert run(command, status=int(bool(lint or runner))).stdout == f"{line}\n"


def test_set_up_with_no_apt_names_the_packages(tmp_path):
    result = run([shutil.which("bash"), ROOT / "scripts" / "setup"], env={"PATH": tmp_path})
    assert "nothing is installed" in result.stdout and "libsqlite3-dev" in result.stdout
