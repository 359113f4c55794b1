"""Makes one HTML file of a page, its style sheet and its JavaScript modules.

usage: bundle.py OUTPUT.html PAGE.html

The modules are joined into one, so their top-level names must differ and imports may not rename.
"""

import base64
import hashlib
import re
import sys
from pathlib import Path

IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
SCRIPT = re.compile(r'<script type="module" src="(\w+\.js)"></script>')
STYLE = re.compile(r'<link rel="stylesheet" href="(\w+\.css)">')


def joined(module: Path, seen: set[Path]) -> str:
    """The module's text after that of the modules it imports, leaving out those in `seen`."""
    if module in seen:
        return ""
    seen.add(module)
    text = module.read_text(encoding="utf-8")
    return "".join(joined(module.with_name(name), seen) for name in IMPORT.findall(text)) + IMPORT.sub(
        "", text
    )


def bundle(page: Path) -> str:
    html = page.read_text(encoding="utf-8")
    script = joined(page.with_name(SCRIPT.findall(html)[0]), set())
    style = page.with_name(STYLE.findall(html)[0]).read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    html = html.replace("script-src 'self'", f"script-src 'sha256-{digest}'")
    html = STYLE.sub(lambda _: f"<style>\n{style}</style>", html)
    return SCRIPT.sub(lambda _: f'<script type="module">{script}</script>', html)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(bundle(Path(sys.argv[2])), encoding="utf-8")
