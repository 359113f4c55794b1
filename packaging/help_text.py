"""Reads the commands and options of a built cltape from its --help."""

import os
import re
import subprocess
from dataclasses import dataclass, field

OPTION = re.compile(r" +(?:(-.), )?(--[a-z-]+)(?:=(\S+))? +(.+)")
LISTED = re.compile(r"  ([a-z]+) +(.+)")


@dataclass
class Option:
    short: str | None
    long: str
    value: str | None
    text: str


@dataclass
class Command:
    name: str
    purpose: str
    usage: str = ""
    description: list[str] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # the lines after the options

    def formats(self) -> list[str]:
        """The values of --format, which the notes list."""
        return [match[1] for match in map(LISTED.fullmatch, self.notes) if match]


def ask(program: str, *words: str) -> list[str]:
    one_line_each = {"LC_ALL": "C", "ARGP_HELP_FMT": "rmargin=2000,opt-doc-col=60,no-dup-args-note"}
    return subprocess.check_output([program, *words], env=os.environ | one_line_each, text=True).splitlines()


def read_command(program: str, name: str, purpose: str) -> Command:
    usage, *lines = ask(program, name, "--help")
    found = [(at, match) for at, match in enumerate(map(OPTION.fullmatch, lines)) if match]
    return Command(
        name,
        purpose,
        usage.removeprefix("Usage: "),
        [line for line in lines[: found[0][0]] if line and not line.startswith(" ")],
        [Option(*match.groups()) for _, match in found],
        lines[found[-1][0] + 1 :],
    )


def read_commands(program: str) -> list[Command]:
    listed = map(LISTED.fullmatch, ask(program, "--help"))
    return [read_command(program, match[1], match[2]) for match in listed if match]
