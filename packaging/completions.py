"""Usage: completions.py CLTAPE BASH-FILE ZSH-FILE

Writes the shells' completions from the --help of each command.
"""

import re
import shlex
import sys
from pathlib import Path

from help_text import Command, Option, read_commands

PATHS = {"TRACE", "FILE.html", "PATH", "DIR"}

BASH = """\
# shellcheck shell=bash
_cltape() {
    local word=$2 previous=$3 words="" formats=""
    case $COMP_CWORD:${COMP_WORDS[1]} in
    1:* | 2:help) words="@COMMANDS@" ;;
@CASES@
    esac
    # Bash splits --format=dot into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $previous == --format ]] && words=$formats
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "${word#=}")
}
complete -o default -F _cltape cltape
"""

ZSH = """\
#compdef cltape
local -a commands=(@COMMANDS@)
if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command commands
    return
fi
shift words
((CURRENT--))
case $words[1] in
@CASES@
esac
"""


def bash_case(command: Command) -> str:
    options = " ".join(option.long for option in command.options)
    formats = " ".join(command.formats())
    return f'    *:{command.name}) formats="{formats}"; [[ $word == -* ]] && words="{options}" ;;'


def zsh_specs(command: Command, option: Option) -> list[str]:
    text = re.sub(r"[][:\\]", r"\\\g<0>", option.text)
    actions = {"FORMAT": f"({' '.join(command.formats())})", **dict.fromkeys(PATHS, "_files")}
    value = f":value:{actions.get(option.value, ' ')}" if option.value else ""
    names = [(option.long, "="), (option.short, "+")]
    return [f"*{name}{joint if value else ''}[{text}]{value}" for name, joint in names if name]


def zsh_case(command: Command) -> str:
    specs = [spec for option in command.options for spec in zsh_specs(command, option)]
    rest = "*::program:_normal" if "PROGRAM" in command.usage else "*:trace:_files"
    return f"{command.name}) _arguments -S {shlex.join([*specs, rest])} ;;"


def main(program: str, bash: str, zsh: str) -> None:
    commands = read_commands(program)
    names = " ".join(command.name for command in commands)
    described = shlex.join(f"{command.name}:{command.purpose}" for command in commands)
    for path, template, listing, case in ((bash, BASH, names, bash_case), (zsh, ZSH, described, zsh_case)):
        cases = "\n".join(map(case, commands))
        Path(path).write_text(template.replace("@COMMANDS@", listing).replace("@CASES@", cases))


if __name__ == "__main__":
    main(*sys.argv[1:])
