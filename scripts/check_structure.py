"""Holds the source against the table of folders in docs/architecture.md.

Usage: check_structure.py [ROOT]

Prints each include that the table does not allow, each circle between folders or between modules, and each
name of a table outside schema/. A module is a .c file with its header. Tests may do as they like.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

Graph = dict[str, set[str]]

NOT_PRODUCT = ("tests", "bench", "kernels", "docs", "build", ".")
GENERATED = {"core/api_ids.h": "core/api/api_ids.h"}


def read_folders(root: Path) -> Graph:
    """For each folder of the table, all that it may use, directly or through others."""
    rows = re.findall(
        r"^\| `([\w/]+/)` \|[^|]*\|([^|]*)\|$", (root / "docs/architecture.md").read_text(), re.M
    )
    allowed = {folder: set(re.findall(r"`([\w/]+/)`", uses)) for folder, uses in rows}
    for folder in graphlib.TopologicalSorter(allowed).static_order():
        allowed[folder] |= {folder}.union(*(allowed[used] for used in allowed[folder]))
    return allowed


def read_sources(root: Path) -> dict[str, str]:
    folders = [path for path in root.iterdir() if path.is_dir() and not path.name.startswith(NOT_PRODUCT)]
    return {
        path.relative_to(root).as_posix(): path.read_text()
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".c", ".h", ".js", ".py", ".sql")
    }


def find_includes(sources: dict[str, str]) -> Graph:
    includes: Graph = {}
    for name, text in sources.items():
        if name.endswith((".c", ".h")):
            beside = PurePosixPath(name).parent
            included = re.findall(r'^\s*#\s*include\s*"([^"]+)"', text, re.M)
            # The runtime of an exported program names its files with no folder.
            includes[name] = {
                GENERATED.get(path, path if "/" in path else str(beside / path)) for path in included
            }
    return includes


def forbidden_includes(includes: Graph, allowed: Graph) -> Iterator[str]:
    def row_of(name: str) -> str:
        return max((folder for folder in allowed if name.startswith(folder)), key=len, default="")

    for name, included in includes.items():
        if not row_of(name):
            yield f"{name}: its folder is not in the table of docs/architecture.md"
            continue
        for path in sorted(included):
            if ".." in path or row_of(path) not in allowed[row_of(name)]:
                yield f"{name}: includes {path}, which {row_of(name)} may not use"


def circles(includes: Graph, kind: str, group_of: Callable[[PurePosixPath], PurePosixPath]) -> Iterator[str]:
    graph: Graph = defaultdict(set)
    for name, included in includes.items():
        group = str(group_of(PurePosixPath(name)))
        graph[group] |= {str(group_of(PurePosixPath(path))) for path in included} - {group}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield f"a circle between {kind}: {' -> '.join(reversed(error.args[1]))}"


def misplaced_tables(sources: dict[str, str]) -> Iterator[str]:
    definitions = "".join(text for name, text in sources.items() if re.fullmatch(r"schema/\w+\.sql", name))
    tables = "|".join(re.findall(r"CREATE \w+ (t_\w+)", definitions))
    for name, text in sources.items():
        if not name.startswith("schema/"):
            for table in sorted(set(re.findall(rf"\b(?:{tables})\b", text))):
                yield f"{name}: names the table {table}, which only schema/ may do"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    sources = read_sources(root)
    includes = find_includes(sources)
    faults = [
        *forbidden_includes(includes, read_folders(root)),
        *circles(includes, "folders", lambda path: path.parent),
        *circles(includes, "modules", lambda path: path.with_suffix("")),
        *misplaced_tables(sources),
    ]
    print(*faults, sep="\n", end="\n" if faults else "")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
