#include "analysis/activity.h"
#include "core/model/byte_map.h"
#include "viewer/export/export.h"

#include <inttypes.h>
#include <stdlib.h>

/* An edge names this many objects. */
enum { MAX_NAMED = 3 };

struct node {
    char *name;
    enum activity_kind kind;
    uint64_t count, bytes, wasted;
    double nanoseconds;
};

struct edge {
    size_t from, to, named;
    uint64_t count, last_call;
    struct {
        uint64_t id;
        enum memory_kind kind;
    } objects[MAX_NAMED + 1];
};

struct graph {
    struct activity activity;
    struct buffer nodes, edges, key;
    struct table node_numbers, edge_numbers; /* 1 + the index */
    struct byte_map writers;                 /* size_t: the node that last wrote each byte */
};

/* The index of the item with this key, which is added, zeroed, if it is new. SIZE_MAX if out of memory. */
static size_t find_or_add(struct table *numbers, uint64_t key, struct buffer *items, size_t size) {
    uintptr_t number = (uintptr_t)table_get(numbers, key);
    if (!number && buffer_extend(items, size))
        table_put(numbers, key, (void *)(number = items->size / size));
    return number - 1;
}

static size_t count_in_node(struct graph *graph) {
    static const char *const NAMES[ACTIVITY_KIND_COUNT] = {
        [ACTIVITY_TO_DEVICE] = "from the host", [ACTIVITY_FROM_DEVICE] = "to the host"};
    const struct activity *activity = &graph->activity;
    const char *name = NAMES[activity->kind] ? NAMES[activity->kind] : activity->name;
    buffer_clear(&graph->key);
    buffer_printf(&graph->key, "%d %" PRIu64 " %s", activity->kind,
                  activity->kernel ? activity->kernel->build : 0, name);
    size_t index = find_or_add(&graph->node_numbers, hash_bytes(graph->key.data, graph->key.size).low | 1,
                               &graph->nodes, sizeof(struct node));
    if (index == SIZE_MAX)
        return index;
    struct node *node = &BUFFER_ITEMS(&graph->nodes, struct node)[index];
    if (!node->count++)
        node->name = strdup(name);
    node->kind = activity->kind;
    node->bytes += activity->copy.bytes;
    node->wasted += activity->copy.wasted;
    node->nanoseconds += (double)(activity->finished - activity->started);
    return index;
}

static void count_in_edge(struct graph *graph, size_t from, size_t to, const struct memory *memory) {
    size_t index = find_or_add(&graph->edge_numbers, (uint64_t)(from + 1) << 32 | to, &graph->edges,
                               sizeof(struct edge));
    if (index == SIZE_MAX)
        return;
    struct edge *edge = &BUFFER_ITEMS(&graph->edges, struct edge)[index];
    edge->from = from;
    edge->to = to;
    edge->count += edge->last_call != graph->activity.walk.call.id;
    edge->last_call = graph->activity.walk.call.id;
    for (size_t i = 0; i < edge->named; i++)
        if (edge->objects[i].id == memory->id)
            return;
    if (edge->named <= MAX_NAMED) {
        edge->objects[edge->named].id = memory->id;
        edge->objects[edge->named++].kind = memory->kind;
    }
}

static void note_read(struct graph *graph, const struct effect *effect, size_t node) {
    EACH_RUN (run, &effect->region) {
        EACH_SPAN (span, &graph->writers, effect->region.memory, run.start, run.end)
            if (span.value)
                count_in_edge(graph, *(size_t *)span.value, node, effect->memory);
    }
}

static void follow(struct graph *graph) {
    const struct effects *effects = &graph->activity.effects;
    size_t node = effects->list.size || effects->kernel ? count_in_node(graph) : SIZE_MAX;
    if (node == SIZE_MAX)
        return;
    EACH_EFFECT (effect, effects)
        if (effect->access & ACCESS_READ)
            note_read(graph, effect, node);
    EACH_EFFECT (effect, effects)
        if (effect->access & ACCESS_WRITE)
            byte_map_put_region(&graph->writers, &effect->region, &node);
}

/* Inside a quoted label, where Graphviz also reads backslash escapes and HTML entities. */
static void write_text(FILE *out, const char *text) {
    struct buffer plain = {0};
    text_plain(&plain, text, strlen(text), false);
    for (const char *at = buffer_text(&plain); *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at, out);
        if (*at == '&')
            fputs("amp;", out);
    }
    buffer_free(&plain);
}

static void write_node(FILE *out, size_t index, const struct node *node) {
    bool launch = node->kind == ACTIVITY_LAUNCH;
    fprintf(out, "  n%zu [label=\"", index);
    write_text(out, node->name ? node->name : "");
    fprintf(out, "\\n%" PRIu64 " %s", node->count,
            launch ? (node->count == 1 ? "launch" : "launches") : (node->count == 1 ? "call" : "calls"));
    if (node->bytes)
        fprintf(out, ", %s", text_size(node->bytes).text);
    if (node->nanoseconds > 0)
        fprintf(out, ", %s", text_duration(node->nanoseconds).text);
    if (node->wasted)
        fprintf(out, "\\n%s wasted", text_size(node->wasted).text);
    fprintf(out, "\"%s];\n", launch ? "" : ", shape=ellipse, fillcolor=\"#fbe6c2\"");
}

static void write_edge(FILE *out, const struct edge *edge) {
    fprintf(out, "  n%zu -> n%zu [label=\"", edge->from, edge->to);
    for (size_t i = 0; i < edge->named; i++)
        fprintf(out, "%s%s", i ? "\\n" : "",
                i < MAX_NAMED ? memory_name(edge->objects[i].kind, edge->objects[i].id).text : "and others");
    if (edge->count > 1)
        fprintf(out, "\\n%" PRIu64 " times", edge->count);
    fputs("\"];\n", out);
}

bool export_dot(struct trace *trace, FILE *out, struct error *error) {
    struct graph graph = {.writers.value_size = sizeof(size_t)};
    for (activity_start(&graph.activity, trace); activity_next(&graph.activity);)
        follow(&graph);
    activity_end(&graph.activity);
    if (graph.nodes.failed || graph.edges.failed || graph.writers.failed)
        error_set(&trace->database.error, "%s: out of memory", trace->database.path);

    fputs("digraph flow {\n"
          "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#d3e6f8\", fontname=\"sans-serif\"];\n"
          "  edge [fontname=\"sans-serif\", fontsize=10];\n",
          out);
    for (size_t i = 0; i < BUFFER_COUNT(&graph.nodes, struct node); i++) {
        write_node(out, i, &BUFFER_ITEMS(&graph.nodes, struct node)[i]);
        free(BUFFER_ITEMS(&graph.nodes, struct node)[i].name);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&graph.edges, struct edge); i++)
        write_edge(out, &BUFFER_ITEMS(&graph.edges, struct edge)[i]);
    fputs("}\n", out);

    buffer_free(&graph.nodes);
    buffer_free(&graph.edges);
    buffer_free(&graph.key);
    table_free(&graph.node_numbers, NULL);
    table_free(&graph.edge_numbers, NULL);
    byte_map_free(&graph.writers);
    return trace_ok(trace, error);
}
