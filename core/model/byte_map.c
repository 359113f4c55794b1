#include "core/model/byte_map.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/base/ranges.h"

struct node {
    struct range range; /* first, so that the node has its address */
    uint64_t origin, has_value;
    uint64_t value[];
};

/* Its nodes cover every offset. It is found under its storage + 1, since the host's is 0. */
struct storage {
    struct ranges nodes;
    size_t count;
};

static size_t node_size(const struct byte_map *map) {
    return sizeof(struct node) + (map->value_size + 7) / 8 * 8;
}

static struct node *node_at(const struct storage *spans, uint64_t at) {
    return spans ? (struct node *)ranges_next(&spans->nodes, at, at + 1, NULL) : NULL;
}

struct span byte_map_at(const struct byte_map *map, uint64_t storage, uint64_t at) {
    struct node *node = node_at(table_get(&map->storages, storage + 1), at);
    if (!node)
        return (struct span){.end = UINT64_MAX};
    return (struct span){node->range.start, node->range.end, node->origin,
                         node->has_value ? node->value : NULL};
}

struct span byte_map_within(const struct byte_map *map, uint64_t storage, uint64_t at, uint64_t end) {
    struct span span = at < end ? byte_map_at(map, storage, at) : (struct span){0};
    span.start = at;
    span.end = MIN(span.end, end);
    return span;
}

static void free_nodes(struct range *top) {
    for (struct range *next; top; top = next) {
        free_nodes(top->child[0]);
        next = top->child[1];
        free(top);
    }
}

static void free_storage(void *spans) {
    if (spans)
        free_nodes(((struct storage *)spans)->nodes.root);
    free(spans);
}

void byte_map_forget(struct byte_map *map, uint64_t storage) {
    free_storage(table_remove(&map->storages, storage + 1));
}

/* A node for [start, end) that is otherwise like `model`, or has no value. */
static bool add(const struct byte_map *map, struct storage *spans, const struct node *model, uint64_t start,
                uint64_t end) {
    struct node *node = calloc(1, node_size(map));
    if (!node)
        return false;
    if (model)
        memcpy(node, model, node_size(map));
    node->range = (struct range){.start = start, .end = end};
    ranges_add(&spans->nodes, &node->range);
    spans->count++;
    return true;
}

/* Makes the bytes [start, end) one node. */
static bool make_room(const struct byte_map *map, struct storage *spans, uint64_t start, uint64_t end) {
    bool kept = true;
    for (struct node *node; kept && (node = (struct node *)ranges_next(&spans->nodes, start, end, NULL));) {
        ranges_remove(&spans->nodes, &node->range);
        spans->count--;
        kept = (node->range.start >= start || add(map, spans, node, node->range.start, start)) &&
               (node->range.end <= end || add(map, spans, node, end, node->range.end));
        free(node);
    }
    return kept && add(map, spans, NULL, start, end);
}

void byte_map_put(struct byte_map *map, uint64_t storage, struct span span) {
    struct storage *spans = table_get(&map->storages, storage + 1);
    struct node *node = node_at(spans, span.start);
    if (span.start >= span.end ||
        (!span.value && (!node || (!node->has_value && node->range.end >= span.end))))
        return;
    uint64_t value[map->value_size / 8 + 1]; /* the caller's may lie in a node that is about to go */
    if (span.value)
        memcpy(value, span.value, map->value_size);
    if (!node || node->range.start != span.start || node->range.end != span.end) {
        bool exists = spans || ((spans = table_add(&map->storages, storage + 1, sizeof *spans)) &&
                                add(map, spans, NULL, 0, UINT64_MAX));
        node = exists && make_room(map, spans, span.start, span.end) ? node_at(spans, span.start) : NULL;
    }
    if (!node) {
        map->failed = true;
        byte_map_forget(map, storage);
        return;
    }
    node->origin = span.origin;
    if ((node->has_value = span.value != NULL))
        memcpy(node->value, value, map->value_size);
}

void byte_map_put_region(struct byte_map *map, const struct region *region, const void *value) {
    EACH_RUN (run, region)
        byte_map_put(map, region->memory,
                     (struct span){run.start, run.end, run.start - run.position, (void *)value});
}

/* All is gathered before any is put, since the two regions may overlap. */
void byte_map_copy(struct byte_map *map, const struct region *from, const struct region *to) {
    uint64_t size = region_size(to), row = region_is_linear(from) && region_is_linear(to) ? size : to->width;
    buffer_clear(&map->moved);
    for (uint64_t position = 0; position < size; position += row) {
        uint64_t start = region_locate(from, position), shift = region_locate(to, position) - start;
        EACH_SPAN (piece, map, from->memory, start, start + row) {
            struct node *node = buffer_extend(&map->moved, node_size(map));
            if (!node)
                break;
            node->range = (struct range){.start = piece.start + shift, .end = piece.end + shift};
            node->origin = piece.origin + shift;
            if ((node->has_value = piece.value != NULL))
                memcpy(node->value, piece.value, map->value_size);
        }
    }
    for (size_t at = 0; at < map->moved.size; at += node_size(map)) {
        struct node *node = (struct node *)(void *)(map->moved.data + at);
        byte_map_put(map, to->memory,
                     (struct span){node->range.start, node->range.end, node->origin,
                                   node->has_value ? node->value : NULL});
    }
    if (map->moved.failed) {
        map->failed = true;
        byte_map_forget(map, to->memory);
    }
}

size_t byte_map_count(const struct byte_map *map, uint64_t storage) {
    const struct storage *spans = table_get(&map->storages, storage + 1);
    return spans ? spans->count : 0;
}

void byte_map_free(struct byte_map *map) {
    table_free(&map->storages, free_storage);
    buffer_free(&map->moved);
}
