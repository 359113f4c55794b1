"""Writes the C that follows from opencl.api.

usage: generate.py DESCRIPTION OUTPUT_FOLDER COMPILER...
"""

import re
import subprocess
import sys
from pathlib import Path

from description import OBJECTS, Description, Function, Parameter, parse

BANNER = "/* Generated from core/api/opencl.api. */\n"


def header_constants(compiler: list[str]) -> dict[int, str]:
    """The error codes and enumerations of the OpenCL headers, whose values are unique but for aliases."""
    macros = subprocess.run(
        [*compiler, "-dM", "-E", "-DCL_TARGET_OPENCL_VERSION=300", "-x", "c", "-"],
        input="#include <CL/opencl.h>\n",
        text=True,
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    found = re.findall(r"^#define (CL_\w+) (-\d+|0x[0-9A-Fa-f]+)$", macros, re.MULTILINE)
    constants = {0: "CL_SUCCESS"}
    for name, text in sorted(found, key=lambda macro: (len(macro[0]), macro[0])):
        value = int(text, 0)
        if (value < 0 and "_EXP" not in name and not name.startswith("CL_BUILD_")) or 0x900 <= value < 0x5000:
            constants.setdefault(value, name)
    constants[-11] = "CL_BUILD_PROGRAM_FAILURE"
    return constants


def ids_header(api: Description) -> str:
    roles = sorted({p.role for f in api.functions for p in f.parameters if p.role} | {"subject"})
    lines = ["#pragma once", "enum api_id {"]
    lines += [f"    API_{f.name}," for f in api.functions]
    lines += ["    API_COUNT", "};", "enum api_role {", "    ROLE_NONE,"]
    lines += [f"    ROLE_{role.upper()}," for role in roles]
    lines += ["    ROLE_COUNT", "};"]
    lines += [f"extern const struct api_constant api_bits_{name}[];" for name in api.bits]
    return "\n".join(lines)


def parameter_row(function: Function, p: Parameter) -> str:
    names = [other.name for other in function.parameters]
    length_at = names.index(p.length) if p.length and not p.length.isdigit() else -1
    fixed = int(p.length) if p.length.isdigit() else 0
    bits = f"api_bits_{p.bits}" if p.bits else "NULL"
    return (
        f'    {{"{p.name}", "{p.ctype}", {bits}, KIND_{p.kind.upper()}, OBJECT_{p.object.upper()}, '
        f"ROLE_{p.role.upper() or 'NONE'}, {length_at}, {fixed}, {p.width}}},"
    )


def invoker(f: Function) -> str:
    types = ", ".join(p.ctype for p in f.parameters) or "void"
    arguments = ", ".join(f"({p.ctype})(uintptr_t)a[{i}]" for i, p in enumerate(f.parameters))
    call = f"(({f.result} (*)({types}))target)({arguments})"
    body = f"{call}; return 0;" if f.result == "void" else f"return (uint64_t)(intptr_t){call};"
    return f"static uint64_t invoke_{f.name}(void *target, const uint64_t *a) {{ (void)a; {body} }}"


def function_row(f: Function) -> str:
    flags = " | ".join(f"API_{flag.upper()}" for flag in f.flags) or "0"
    roles = "".join(f"[ROLE_{p.role.upper()}] = {i + 1}, " for i, p in enumerate(f.parameters) if p.role)
    if f.parameters and f.parameters[0].kind == "handle":
        roles += "[ROLE_SUBJECT] = 1, "
    returns = {"cl_int": "STATUS", "void": "NOTHING", "void*": "POINTER"}.get(f.result, "HANDLE")
    slot = "-1" if "unlisted" in f.flags else f"offsetof(cl_icd_dispatch, {f.name}) / sizeof(void *)"
    parameters = f"parameters_{f.name}" if f.parameters else "NULL"
    return (
        f'    {{"{f.name}", {parameters}, invoke_{f.name}, API_{f.name}, OP_{f.operation.upper()}, {flags}, '
        f"RETURNS_{returns}, OBJECT_{OBJECTS.get(f.result, 'none').upper()}, {slot}, {len(f.parameters)}, "
        f"{{{roles or '0'}}}}},"
    )


def tables(api: Description, constants: dict[int, str]) -> str:
    lines = ['#include "core/api/api.h"', "const struct api_constant api_constants[] = {"]
    lines += [f'    {{{value}, "{name}"}},' for value, name in sorted(constants.items())]
    lines += ["};", f"const size_t api_constant_count = {len(constants)};"]
    harmless = "".join(f'"{pattern}", ' for pattern in api.harmless)
    lines.append(f"const char *const api_harmless[] = {{{harmless}NULL}};")
    for group, names in api.bits.items():
        rows = "".join(f'{{{name}, "{name}"}}, ' for name in names)
        lines.append(f"const struct api_constant api_bits_{group}[] = {{{rows}{{0, NULL}}}};")
    for f in api.functions:
        if f.parameters:
            lines.append(f"static const struct api_parameter parameters_{f.name}[] = {{")
            lines += [parameter_row(f, p) for p in f.parameters] + ["};"]
        lines.append(invoker(f))
    lines.append("const struct api_function api_functions[API_COUNT] = {")
    return "\n".join(lines + [function_row(f) for f in api.functions] + ["};"])


def wrapper(f: Function, head: str, route: str) -> str:
    signature = ", ".join(f"{p.ctype} {p.name}" for p in f.parameters) or "void"
    words = ", ".join(f"(uint64_t)(uintptr_t){p.name}" for p in f.parameters) or "0"
    give = "" if f.result == "void" else f"return ({f.result})(uintptr_t)"
    return (
        f"{head}({signature}) {{\n    uint64_t a[] = {{{words}}};\n"
        f"    {give}{route}(API_{f.name}, a, __builtin_return_address(0));\n}}"
    )


def wrappers(api: Description) -> str:
    """The compiler checks each signature against the headers: twice declared, and stored in the table."""
    listed = [f for f in api.functions if "unlisted" not in f.flags]
    lines = ['#include "layer/entry/route.h"']
    for f in listed:
        lines.append(wrapper(f, f"LAYER_EXPORT {f.result} {f.name}", "route_exported"))
        lines.append(wrapper(f, f"static {f.result} layered_{f.name}", "route_layered"))
    for table, prefix in (("route_exports", ""), ("route_layer", "layered_")):
        lines.append(f"const cl_icd_dispatch {table} = {{")
        lines += [f"    .{f.name} = {prefix}{f.name}," for f in listed] + ["};"]
    return "\n".join(lines)


def main() -> None:
    api = parse(Path(sys.argv[1]).read_text(encoding="utf-8"))
    outputs = {
        "api_ids.h": ids_header(api),
        "api_tables.c": tables(api, header_constants(sys.argv[3:])),
        "api_wrappers.c": wrappers(api),
    }
    for name, text in outputs.items():
        (Path(sys.argv[2]) / name).write_text(BANNER + text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
