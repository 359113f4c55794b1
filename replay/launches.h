/* The syntax of --local-size. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* KERNEL=X[,Y[,Z]], or KERNEL=auto, which gives sizes[0] = 0. */
bool launches_parse_local_size(const char *text, size_t *name_length, size_t sizes[3]);
