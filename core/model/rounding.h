/* Tells the rounding of two devices from a fault: the default tolerance of docs/comparison-rules.md.
 *
 * Every exported C program gets a copy of this module, so it needs nothing but the C library. */
#ifndef ROUNDING_H
#define ROUNDING_H

#include <stdbool.h>
#include <stddef.h>

enum closeness {
    CLOSE,
    DOUBTFUL, /* rounding could have done this, and so could a fault */
    FAR
};

/* The error that a float of 2, 4 or 8 bytes may have, as a part of its own magnitude. */
double rounding_relative(size_t size);

double rounding_value(const void *bytes, size_t size);

/* A value of the reference, and the tested run's in the same place. */
struct rounding_pair {
    double reference, tested;
};

/* What the values of one stretch of a result show of the rounding in it. Each bound is an absolute error. */
struct rounding_noise {
    double blurred;  /* passes in a value that keeps its leading digit */
    double lost;     /* passes in any value */
    double doubtful; /* cannot be called a fault */
    bool underflows; /* values fade into the subnormal range */
    double relative; /* passes as a part of any value's magnitude */
};

/* Bits: the functions that a result comes from have the wider errors that OpenCL allows `half_` and `native_`
 * functions and relaxed maths. */
enum roughness {
    ROUGH = 1,
    ROUGH_NEAR_ZERO = 2 /* a sine's error does not shrink with its value */
};

/* Either of two devices may be 8192 ULP off. */
#define ROUGH_RELATIVE 2e-3

/* `pairs` come in the order of memory, and are left in another. */
struct rounding_noise rounding_survey(struct rounding_pair *pairs, size_t count, size_t size,
                                      unsigned roughness);

/* The pixel formats whose channels share one integer. */
enum packing { PACKED_NOT, PACKED_565, PACKED_555, PACKED_101010, PACKED_101010_2 };

/* Gives a pixel's channels, red first, and returns how many it has. */
int rounding_unpack(enum packing packing, const void *pixel, unsigned channels[4]);

/* The most that a channel differs by. Bits that belong to none do not count. */
unsigned rounding_packed_distance(enum packing packing, const void *a, const void *b);

/* With zeroed noise, CLOSE is final. Any other answer needs the survey of the value's stretch. */
enum closeness rounding_judge(const struct rounding_noise *noise, const void *reference, const void *tested,
                              size_t size);

#endif
