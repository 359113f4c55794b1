"""Usage: count_results.py [EXIT-STATUS JUNIT-FILE]...

Prints "N passed, N failed[, N skipped]" for several test runners, and fails if any of them did.
A runner with no report counts as one test.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def count(status: int, report: Path) -> Counter[str]:
    if not report.is_file():
        return Counter(["failed" if status else "passed"])
    counts = Counter(outcome(case) for case in ElementTree.parse(report).iter("testcase"))
    if status and not counts["failed"]:
        counts["failed"] = 1
    return counts


total: Counter[str] = Counter()
for status_text, report_name in zip(sys.argv[1::2], sys.argv[2::2]):
    total += count(int(status_text), Path(report_name))
skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
sys.exit(1 if total["failed"] else 0)
