#!/usr/bin/env python3
"""Usage: embed.py KERNEL.cl OUT.c. Writes a C file that defines example_source as the kernel's text."""

import sys
from pathlib import Path

source, output = map(Path, sys.argv[1:])
characters = ",".join(f"'\\{byte:o}'" for byte in source.read_bytes())
output.write_text(f"const char example_source[] = {{{characters}, 0}};\n")
