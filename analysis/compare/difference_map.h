/* A coarse picture of where in a result the numbers differ. */
#pragma once

#include <stdint.h>

enum { MAP_LONGEST_SIDE = 128, MAP_LONGEST_LINE = 1024 };

/* The result is `height` rows of `width` elements, and a cell covers `side` of them each way. A result with
 * no shape is one row of bytes. */
struct difference_map {
    uint64_t element_size, width, height;
    uint64_t side, columns, rows;                        /* `side` is a power of two for one row */
    uint32_t cells[MAP_LONGEST_SIDE * MAP_LONGEST_SIDE]; /* how many numbers differ in each */
};

/* Empties the map. Unless `size` is `width` by `height` elements, the result has no shape. */
void difference_map_start(struct difference_map *map, uint64_t size, uint64_t width, uint64_t height);

static inline void difference_map_add(struct difference_map *map, uint64_t position, uint64_t count) {
    uint64_t element = position / map->element_size;
    uint32_t *cell =
        &map->cells[element / map->width / map->side * map->columns + element % map->width / map->side];
    *cell = count < UINT32_MAX - *cell ? *cell + count : UINT32_MAX;
}
