#include "analysis/compare/difference_map.h"

#include <string.h>
#include <sys/param.h>

void difference_map_start(struct difference_map *map, uint64_t size, uint64_t width, uint64_t height) {
    memset(map, 0, sizeof *map);
    if (width > 1 && height > 1 && width <= size / height && size % (width * height) == 0) {
        map->element_size = size / (width * height);
        map->width = width;
        map->height = height;
        map->side = 1 + (MAX(width, height) - 1) / MAP_LONGEST_SIDE;
    } else {
        map->element_size = map->height = 1;
        map->width = MAX(size, 1);
        for (map->side = 4; (map->width - 1) / map->side >= MAP_LONGEST_LINE;)
            map->side *= 2;
    }
    map->columns = 1 + (map->width - 1) / map->side;
    map->rows = 1 + (map->height - 1) / map->side;
}
