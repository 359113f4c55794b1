"""Turns files into NUL-terminated C arrays: schema/views.sql becomes `const char views_sql[]`.

usage: embed.py OUTPUT.c FILE...
"""

import re
import sys
from pathlib import Path


def array(path: Path) -> str:
    name = re.sub(r"\W", "_", path.name)
    items = "".join(f"'\\x{byte:02x}'," for byte in path.read_bytes())
    return f"const char {name}[] = {{{items}0}};\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(array(Path(name)) for name in sys.argv[2:]), encoding="ascii")
