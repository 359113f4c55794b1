"""Usage: man_pages.py CLTAPE OVERVIEW FOLDER

Writes a man page for each command from its --help, and cltape.1 from OVERVIEW and the list of commands.
"""

import sys
from pathlib import Path

from help_text import Command, Option, ask, read_commands


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("`", "\\(ga")


def option_entry(option: Option) -> str:
    names = ", ".join(f"\\fB{roff(name)}\\fR" for name in (option.short, option.long) if name)
    value = f"=\\fI{roff(option.value)}\\fR" if option.value else ""
    return f".TP\n{names}{value}\n{roff(option.text)}"


def command_page(command: Command, version: str) -> str:
    lines = [
        f'.TH CLTAPE-{command.name.upper()} 1 "" "{version}"',
        ".SH NAME",
        f"cltape-{command.name} \\- {roff(command.purpose)}",
        ".SH SYNOPSIS",
        roff(command.usage),
        ".SH DESCRIPTION",
        *map(roff, command.description),
        ".SH OPTIONS",
        *map(option_entry, command.options),
        *([".SH NOTES"] if any(command.notes) else []),
        *(f"{roff(line)}\n.br" for line in command.notes if line),
        ".SH SEE ALSO",
        ".BR cltape (1)",
    ]
    return "\n".join(lines) + "\n"


def main(program: str, overview: str, folder: str) -> None:
    (version,) = ask(program, "--version")
    commands = read_commands(program)
    listing = "\n".join(f".TP\n.BR cltape\\-{each.name} (1)\n{roff(each.purpose)}" for each in commands)
    pages = {f"cltape-{each.name}.1": command_page(each, version) for each in commands}
    pages["cltape.1"] = (
        Path(overview).read_text().replace("@VERSION@", version).replace("@COMMANDS@", listing)
    )
    Path(folder).mkdir(exist_ok=True)
    for name, text in pages.items():
        Path(folder, name).write_text(text)
    Path(folder).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
