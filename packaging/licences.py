"""Copies the licences of the libraries that the tarball carries, and lists the packages that they came from.

usage: licences.py CONDA_PREFIX LIBRARIES OUTPUT_FOLDER
"""

import json
import shutil
import sys
from pathlib import Path


def main() -> None:
    prefix, libraries, output = map(Path, sys.argv[1:])
    carried = {f"lib/{library.name}" for library in libraries.iterdir()}
    output.mkdir()
    lines = ["The libraries in lib/cltape are conda-forge's builds of these packages:", ""]
    for record in sorted((prefix / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        if carried.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']} ({package['build']}): {package['license']}")
        texts = Path(package["extracted_package_dir"]) / "info" / "licenses"
        if texts.is_dir():
            shutil.copytree(texts, output / package["name"])
    (output / "README").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
