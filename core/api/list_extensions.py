"""Prints docs/extensions.md: what cltape does with each extension function of opencl.api and of the headers.

usage: list_extensions.py HEADER_FOLDER
"""

import re
import sys
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from description import Description, parse

HEAD = """# Extension functions

This page lists every extension function that cltape describes or that the OpenCL headers declare for Linux.
It is generated: `python3 core/api/list_extensions.py /usr/include/CL > docs/extensions.md`.

- A **replayed** function is recorded with its arguments, and its effect is made again.
- A **harmless** one only asks or hints, so a replay loses nothing without it.
- A **gap** is passed on to the driver unharmed, but a replay stops before it and says `incomplete`.

| Extension | Functions | They are | Tried on |
|---|---|---|---|"""
HEADERS = ("cl_ext.h", "cl_gl.h", "cl_egl.h", "cl_va_api_media_sharing_intel.h")
NAME_OR_FUNCTION = re.compile(
    r"^(?:#define|[/ ]?\*+) +(cl_[a-zA-Z]+_\w+)\b(?: +1| extension.*| *\*?)$|^(cl[A-Z]\w+) ?\(", re.MULTILINE
)
SUFFIX = re.compile(r"[A-Z]{3,}$")


def declared(folder: Path) -> dict[str, str]:
    """Each function, with the extension that was last named before it."""
    found = {}
    for header in filter(Path.exists, map(folder.joinpath, HEADERS)):
        extension = ""
        for name, function in NAME_OR_FUNCTION.findall(header.read_text(encoding="utf-8")):
            extension = name or extension
            if SUFFIX.search(function):
                found[function] = extension
    return found


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def row_of(api: Description, name: str, extension: str) -> tuple[str, str, str]:
    function = next((function for function in api.functions if function.name == name), None)
    trial = next((trial for trial in api.trials if matches(name, trial.patterns)), None)
    if not function:
        return extension, "harmless" if matches(name, api.harmless) else "a gap", ""
    if "interop" in function.flags:
        return extension, "a gap", ""
    if trial:
        return trial.extension, "replayed", trial.implementations
    if function.operation == "query":
        return extension, "harmless", ""
    sys.exit(f"opencl.api does not say where {name} was tried")


def main() -> None:
    api = parse(Path(__file__).with_name("opencl.api").read_text(encoding="utf-8"))
    functions = {function.name: "" for function in api.functions if "extension" in function.flags}
    rows = defaultdict(list)
    for name, extension in sorted((functions | declared(Path(sys.argv[1]))).items()):
        rows[row_of(api, name, extension)].append(f"`{name}`")
    print(HEAD)
    for (extension, treatment, implementations), names in sorted(rows.items()):
        print(f"| {extension} | {', '.join(names)} | {treatment} | {implementations} |")


if __name__ == "__main__":
    main()
