"""PyOpenCL's scan, reduction and sort, checked against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.array
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.elementwise import ElementwiseKernel

ONE = "#ifdef FAULT\n#define ONE 2\n#else\n#define ONE 1\n#endif\n"

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
values = np.random.default_rng(1).integers(0, 1000, 256, dtype=np.int32)
on_device = pyopencl.array.to_device(queue, values)
ElementwiseKernel(queue.context, "int *x", "x[i] += ONE", preamble=ONE)(on_device)

sums = pyopencl.array.cumsum(on_device).get()
total = pyopencl.array.sum(on_device).get()
ordered = BitonicSort(queue.context)(on_device)[0].get()

assert (sums == np.cumsum(values + 1)).all() and total == sums[-1] and (ordered == np.sort(values + 1)).all()
print(total, ordered[::32])
