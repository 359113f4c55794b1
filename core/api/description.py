"""Parses opencl.api into functions, parameters and bit fields."""

import re
from dataclasses import dataclass, field

OBJECTS = {
    "cl_platform_id": "platform",
    "cl_device_id": "device",
    "cl_context": "context",
    "cl_command_queue": "queue",
    "cl_mem": "memory",
    "cl_sampler": "sampler",
    "cl_program": "program",
    "cl_kernel": "kernel",
    "cl_event": "event",
    "cl_command_buffer_khr": "command_buffer",
}
# A handle with no role of its own takes its object's name as one.
DEFAULT_ROLES = {"platform", "device", "context", "queue", "program", "kernel", "command_buffer"}
WIDE_NUMBERS = {"size_t", "cl_ulong"}
NARROW_NUMBERS = {"cl_uint", "cl_int", "cl_bool", "cl_GLenum", "cl_GLint", "cl_GLuint"}
KINDS = set(
    "enum sizes strings bytes color properties partition format image_desc pointer pointers mapping "
    "argument exec_info sync_points callback opaque new_event status info".split()
)


@dataclass
class Parameter:
    name: str
    ctype: str
    kind: str
    object: str = "none"
    role: str = ""
    length: str = ""
    bits: str = ""
    width: int = 8


@dataclass
class Function:
    name: str
    operation: str
    result: str
    flags: list[str]
    parameters: list[Parameter] = field(default_factory=list)


@dataclass
class Trial:
    extension: str
    patterns: list[str]
    implementations: str


@dataclass
class Description:
    functions: list[Function] = field(default_factory=list)
    bits: dict[str, list[str]] = field(default_factory=dict)
    harmless: list[str] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)


def _infer_kind(ctype: str, bits: dict[str, list[str]]) -> str:
    pointee = ctype.removeprefix("const ").removesuffix("*")
    is_number = pointee in WIDE_NUMBERS | NARROW_NUMBERS or pointee in bits
    if ctype in OBJECTS:
        return "handle"
    if ctype in bits:
        return "bits"
    if ctype == "const char*":
        return "string"
    if pointee in OBJECTS:
        return "handles" if ctype.startswith("const ") else "new_handles"
    if is_number and ctype == pointee:
        return "signed" if ctype in ("cl_int", "cl_GLint") else "number"
    if is_number and not ctype.startswith("const "):
        return "new_number"
    return "opaque"


def _parse_parameter(words: list[str], bits: dict[str, list[str]]) -> Parameter:
    name, *rest = words
    role = rest.pop()[1:] if rest[-1].startswith("@") else ""
    length = rest.pop()[1:-1] if rest[-1].startswith("[") else ""
    kind = rest.pop() if rest[-1] in KINDS else ""
    ctype = " ".join(rest)
    pointee = ctype.removeprefix("const ").removesuffix("*")
    parameter = Parameter(name, ctype, kind or _infer_kind(ctype, bits), role=role, length=length)
    parameter.object = OBJECTS.get(pointee, "none")
    parameter.bits = pointee if pointee in bits else ""
    parameter.width = 4 if pointee in NARROW_NUMBERS else 8
    if not role and parameter.kind == "handle" and parameter.object in DEFAULT_ROLES:
        parameter.role = parameter.object
    return parameter


def parse(text: str) -> Description:
    """Each block is an unindented line and the indented lines below it."""
    description = Description()
    groups: dict[str, list[Parameter]] = {}
    for block in re.split(r"\n(?=\S)", re.sub(r"#.*", "", text).strip()):
        head, *body = [line.split() for line in block.splitlines() if line.strip()]
        if head[0] == "harmless":
            description.harmless += block.split()[1:]
            continue
        if head[0] == "tried":
            description.trials.append(
                Trial(head[1], head[2:], " ".join(word for line in body for word in line))
            )
            continue
        if head[0] == "bits":
            description.bits[head[1]] = block.split()[2:]
            continue
        parameters: list[Parameter] = []
        for words in body:
            if words[0].startswith("+"):
                parameters += groups[words[0][1:]]
            else:
                parameters.append(_parse_parameter(words, description.bits))
        if head[0] == "group":
            groups[head[1]] = parameters
            continue
        name, operation, *flags = head
        result = "cl_int"
        if flags[:1] == ["->"]:
            _, result, *flags = flags
        if name.startswith("clEnqueue"):
            flags.append("command")
        description.functions.append(Function(name, operation, result, flags, parameters))
    return description
