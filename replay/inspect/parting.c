#include "replay/inspect/parting.h"

#include <float.h>
#include <math.h>

/* Names are compared without their indices, which have points of their own. */
static bool is_same_name(const char *a, const char *b) {
    while (*a && *a == *b) {
        for (const char **at = &a; at && **at == '['; at = at == &a ? &b : NULL)
            for (int depth = 0; (*at)[1] && (depth += (**at == '[') - (**at == ']'));)
                ++*at;
        a++, b++;
    }
    return *a == *b;
}

static bool is_alike(const struct watch_point *a, const struct watch_point *b) {
    return a->kind == b->kind && (a->kind == POINT_INDEX || is_same_name(a->name, b->name));
}

static bool has_twin(const struct watch_point *point, const struct logged_source *other) {
    BUFFER_EACH (const struct watch_point, each, &other->points)
        if (each->line == point->line && each->file == point->file && each->build == point->build &&
            is_alike(each, point))
            return true;
    return false;
}

static bool is_equal(const struct logged_value *a, const struct logged_value *b) {
    struct element x = a->point->element, y = b->point->element;
    bool same = x.lanes == y.lanes;
    for (uint32_t lane = 0; same && lane < x.lanes; lane++) {
        const unsigned char *p = a->bytes + lane * element_size(x), *q = b->bytes + lane * element_size(y);
        double u = element_value(x, p), v = element_value(y, q);
        same = (x.type == y.type ? !memcmp(p, q, element_size(x)) : u == v) || (isnan(u) && isnan(v));
    }
    return same;
}

static bool adds_nothing(const struct logged_value *value) {
    return value && value->point->kind == POINT_INDEX &&
           element_value(value->point->element, value->bytes) == 0;
}

/* Moves past operands, which only explain. NULL at the end. */
static const struct logged_value *next(const struct value_log *log, size_t *at) {
    const struct logged_value *values = BUFFER_ITEMS(&log->values, struct logged_value);
    size_t count = BUFFER_COUNT(&log->values, struct logged_value);
    while (*at < count && values[*at].point->kind == POINT_OPERAND)
        ++*at;
    return *at < count ? &values[*at] : NULL;
}

static bool is_denormal(struct element element, double value) {
    return value != 0 && fabs(value) < (element.type == ELEMENT_DOUBLE  ? DBL_MIN
                                        : element.type == ELEMENT_FLOAT ? FLT_MIN
                                                                        : 0x1p-14);
}

static void measure(struct watched_parting *parting, const struct logged_value *a,
                    const struct logged_value *b) {
    struct element element = a->point->element;
    bool is_float = element_is_float(element) && element.type == b->point->element.type &&
                    element.lanes == b->point->element.lanes;
    parting->distance = is_float ? 0 : UINT64_MAX;
    parting->is_flushed = is_float;
    for (size_t at = 0; is_float && at < element.lanes * element_size(element); at += element_size(element)) {
        uint64_t distance = element_distance(element, a->bytes + at, b->bytes + at);
        double x = element_value(element, a->bytes + at), y = element_value(element, b->bytes + at);
        parting->distance = distance > parting->distance ? distance : parting->distance;
        parting->is_flushed &=
            !distance || (is_denormal(element, x) && y == 0) || (is_denormal(element, y) && x == 0);
    }
    parting->is_flushed &= parting->distance > 0;
}

/* The operands come last to first. */
static void compare_operands(const struct value_log *logs[SIDES], struct watched_parting *parting) {
    size_t at[SIDES] = {parting->at[REFERENCE], parting->at[TESTED]};
    const struct logged_value *a, *b;
    while ((a = watched_operand(&logs[REFERENCE]->values, parting->at[REFERENCE], &at[REFERENCE])) &&
           (b = watched_operand(&logs[TESTED]->values, parting->at[TESTED], &at[TESTED]))) {
        if (a->point->kind != POINT_OPERAND || !is_alike(a->point, b->point) || is_equal(a, b))
            continue;
        parting->reads_local |= a->point->place == PLACE_LOCAL;
        parting->reads_global |= a->point->place == PLACE_GLOBAL;
        measure(parting, a, b);
    }
}

bool parting_find(const struct logged_source *sources[SIDES], const struct value_log *logs[SIDES],
                  struct watched_parting *parting) {
    size_t *at = parting->at;
    struct watched_parting skipped = {0}; /* the last branch that only one side's source has */
    for (*parting = (struct watched_parting){.distance = UINT64_MAX};;) {
        const struct logged_value *values[] = {next(logs[REFERENCE], &at[REFERENCE]),
                                               next(logs[TESTED], &at[TESTED])};
        if ((!values[REFERENCE] && (!values[TESTED] || logs[REFERENCE]->is_cut)) ||
            (!values[TESTED] && logs[TESTED]->is_cut))
            return false;
        bool is_pair =
            values[REFERENCE] && values[TESTED] && is_alike(values[REFERENCE]->point, values[TESTED]->point);
        bool is_own[SIDES] = {false};
        for (int side = 0; side < SIDES; side++)
            is_own[side] = values[side] && !(is_pair && values[0]->point->line == values[1]->point->line) &&
                           !has_twin(values[side]->point, sources[!side]);
        is_pair &= is_own[REFERENCE] == is_own[TESTED] ||
                   (values[TESTED] && values[TESTED]->point->kind == POINT_ASSIGNMENT);

        if (is_pair && is_equal(values[REFERENCE], values[TESTED])) {
            at[REFERENCE]++, at[TESTED]++;
            continue;
        }
        if (!is_pair && (adds_nothing(values[REFERENCE]) || adds_nothing(values[TESTED]))) {
            at[adds_nothing(values[TESTED]) ? TESTED : REFERENCE]++;
            continue;
        }
        int side = is_own[TESTED] || (!is_own[REFERENCE] && values[TESTED]) ? TESTED : REFERENCE;
        if (!values[side])
            return false;
        parting->side = is_pair ? TESTED : side;
        parting->has_value[side] = true;
        parting->has_value[!side] = is_pair;
        if (is_pair) {
            measure(parting, values[REFERENCE], values[TESTED]);
            compare_operands(logs, parting);
            return true;
        }
        if (!is_own[side] || values[side]->point->kind == POINT_ASSIGNMENT) {
            *parting = !is_own[side] && skipped.has_value[skipped.side] ? skipped : *parting;
            return true;
        }
        skipped = values[side]->point->kind == POINT_BRANCH ? *parting : skipped;
        at[side]++;
    }
}
