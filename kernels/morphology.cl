#ifdef FAULT
#define LAST(centre, n) min(centre + 1, n - 2) /* never looks at the last row or column */
#else
#define LAST(centre, n) min(centre + 1, n - 1)
#endif

/* Defines a kernel that picks one value from the 3 by 3 window around each pixel. */
#define WINDOW_KERNEL(name, type, pick)                                         \
    __kernel void name(__global const type *in, __global type *out) {           \
        int n = get_global_size(0), x = get_global_id(0), y = get_global_id(1); \
        type value = in[y * n + x];                                             \
        for (int j = max(y - 1, 0); j <= LAST(y, n); j++)                       \
            for (int i = max(x - 1, 0); i <= LAST(x, n); i++)                   \
                value = pick(value, in[j * n + i]);                             \
        out[y * n + x] = value;                                                 \
    }

WINDOW_KERNEL(erode_8, uchar, min)
WINDOW_KERNEL(dilate_8, uchar, max)
WINDOW_KERNEL(erode_16, ushort, min)
WINDOW_KERNEL(dilate_16, ushort, max)
