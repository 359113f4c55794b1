"""Kernels with one mistake each, which -DFIXED mends. The line that a check is to name ends in `here`."""

from dataclasses import dataclass
from pathlib import Path

from .sources import record_source


@dataclass(frozen=True)
class KernelFault:
    rule: str
    wrong: str
    right: str
    launch: str = "64/16:b0,b1"
    head: str = ""
    parameters: str = "global int *in, global int *out"

    def source(self, name: str = "k") -> str:
        start = f"kernel void {name}({self.parameters}) {{\nint i = get_global_id(0), l = get_local_id(0);"
        return f"{start}\n{self.head}\n#ifdef FIXED\n{self.right}\n#else\n{self.wrong} // here\n#endif\n}}\n"

    def record(self, trace: Path, fixed: bool = False) -> Path:
        return record_source(trace, self.source(), f"k:{self.launch}", build="-DFIXED" * fixed)


IMAGE = "read_only image2d_t from, sampler_t given, global int *out"
SAMPLER = "const sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, linear = CLK_FILTER_LINEAR;"
PIXEL = "out[i] = read_imageui(from, nearest, (float2)(l, 1)).x;"

FAULTS = {
    "writes_past_end": KernelFault("out_of_bounds", "out[i + 4033] = in[i];", "out[i + 4032] = in[i];"),
    "reads_past_end": KernelFault("out_of_bounds", "out[i] = in[i + 4033];", "out[i] = in[i + 4032];"),
    "private_array": KernelFault(
        "out_of_bounds", "out[i] = p[l % 5];", "out[i] = p[l % 4];", head="int p[4] = {1, 2, 3, in[i]};"
    ),
    "unset_counter": KernelFault(
        "uninitialised", "for (int k; k < 4; k++) out[i]++;", "for (int k = 0; k < 4; k++) out[i]++;"
    ),
    "unset_local": KernelFault(
        "uninitialised",
        "out[i] = tile[l + 16];",
        "out[i] = tile[l];",
        head="local int tile[32]; tile[l] = i;",
    ),
    "unwritten_buffer": KernelFault(
        "uninitialised", "out[i] = in[i + 64] / 3;", "out[i] = in[i] / 3;", "64/16:u2,b1", "in[i] = i;"
    ),
    "no_barrier": KernelFault(
        "data_race",
        "out[i] = tile[l ^ 1];",
        "barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[l ^ 1];",
        head="local int tile[16]; tile[l] = i;",
    ),
    "no_atomic": KernelFault("data_race", "out[0] += i;", "atomic_add(out, i);"),
    "early_return": KernelFault(
        "barrier_divergence",
        "if (i < 60) barrier(CLK_LOCAL_MEM_FENCE);",
        "barrier(CLK_LOCAL_MEM_FENCE);",
        head="out[i] = i;",
    ),
    "odd_address": KernelFault(
        "misaligned",
        "out[i] = *(global int *)((global char *)in + 1);",
        "out[i] = vload4(0, (global char *)in + 1).x;",
    ),
    "linear_on_integers": KernelFault(
        "undefined_image_access", PIXEL.replace("nearest", "linear"), PIXEL, "64/16:i,s,b1", SAMPLER, IMAGE
    ),
    "linear_argument": KernelFault(
        "undefined_image_access", PIXEL.replace("nearest", "given"), PIXEL, "64/16:i,s,b1", SAMPLER, IMAGE
    ),
    "floats_from_integers": KernelFault(
        "undefined_image_access", PIXEL.replace("imageui", "imagef"), PIXEL, "64/16:i,s,b1", SAMPLER, IMAGE
    ),
}
