#include "judge/tolerance.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The default rule. Below `smallest`, numbers are subnormal, and a device may flush them to zero. */
static const struct {
    double relative, smallest;
} DEFAULTS[] = {
    [ELEMENT_HALF] = {4e-3, 0x1p-14}, [ELEMENT_FLOAT] = {1e-4, FLT_MIN}, [ELEMENT_DOUBLE] = {1e-10, DBL_MIN}};

struct rule tolerance_rule(const struct tolerance *asked, bool same_device) {
    if (asked->has_ulp || asked->has_rtol || asked->has_atol)
        return (struct rule){RULE_GIVEN, asked};
    return (struct rule){asked->exact || same_device ? RULE_EXACT : RULE_DEFAULT, asked};
}

void tolerance_describe(struct buffer *out, struct rule rule) {
    const struct tolerance *asked = rule.asked;
    if (rule.kind == RULE_EXACT)
        buffer_puts(out, asked->exact ? "exact" : "exact (same device and driver)");
    if (rule.kind == RULE_DEFAULT)
        buffer_printf(out, "default for another device (relative %g for float, %g for double, %g for half)",
                      DEFAULTS[ELEMENT_FLOAT].relative, DEFAULTS[ELEMENT_DOUBLE].relative,
                      DEFAULTS[ELEMENT_HALF].relative);
    if (asked->has_ulp)
        buffer_printf(out, "%" PRIu64 " ULP", asked->ulp);
    if (asked->has_rtol)
        buffer_printf(out, "%srtol %g", asked->has_ulp ? " or " : "", asked->rtol);
    if (asked->has_atol)
        buffer_printf(out, "%satol %g", asked->has_ulp || asked->has_rtol ? " or " : "", asked->atol);
}

bool tolerance_applies(struct rule rule, struct element element) {
    return rule.kind != RULE_EXACT && (element_is_float(element) || element.normalized);
}

bool tolerance_passes(struct rule rule, struct element element, const void *reference, const void *tested,
                      double typical) {
    const struct tolerance *asked = rule.asked;
    if (!memcmp(reference, tested, element_size(element)))
        return true;
    if (!element_is_float(element))
        return tolerance_applies(rule, element) &&
               element_distance(element, reference, tested) <= (asked->has_ulp ? asked->ulp : 1);
    double x = element_value(element, reference), y = element_value(element, tested), error = fabs(x - y);
    if (rule.kind == RULE_EXACT || !isfinite(x) || !isfinite(y))
        return isnan(x) && isnan(y);
    if (rule.kind == RULE_DEFAULT)
        return error <= DEFAULTS[element.type].relative * (fabs(x) > typical ? fabs(x) : typical) ||
               error < DEFAULTS[element.type].smallest;
    return x == y || (asked->has_rtol && error <= asked->rtol * fabs(x)) ||
           (asked->has_atol && error <= asked->atol) ||
           (asked->has_ulp && element_distance(element, reference, tested) <= asked->ulp);
}

/* Counts numbers by their binary exponent. */
struct magnitudes {
    uint32_t total, counts[DBL_MAX_EXP - DBL_MIN_EXP + 1];
};

/* Rounded down to a power of two; 0 if there are no numbers. */
static double median(const struct magnitudes *magnitudes) {
    uint32_t seen = 0;
    for (int i = 0; magnitudes->total; i++)
        if (2 * (seen += magnitudes->counts[i]) >= magnitudes->total)
            return ldexp(1, i + DBL_MIN_EXP - 1);
    return 0;
}

/* A pair that differs by rounding alone was surely computed. An identical pair may be a sentinel such as
 * 1e30, so those vouch for a magnitude of 1 at most. */
double tolerance_typical(struct element element, const void *reference, const void *tested, size_t count) {
    struct magnitudes rounded = {0}, identical = {0};
    size_t size = element_size(element);
    for (size_t at = 0; at < count * size; at += size) {
        double x = element_value(element, (const char *)reference + at),
               y = element_value(element, (const char *)tested + at);
        if (!isnormal(x) || !(fabs(x - y) <= DEFAULTS[element.type].relative * fabs(x)))
            continue;
        struct magnitudes *magnitudes = x == y ? &identical : &rounded;
        magnitudes->counts[ilogb(x) - DBL_MIN_EXP + 1]++;
        magnitudes->total++;
    }
    return fmax(median(&rounded), fmin(median(&identical), 1));
}

static bool is_number(const char *text, uint64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    return !strcmp(text, digits);
}

const struct element *tolerance_type_of_memory(const struct tolerance *asked, const struct memory *memory) {
    const struct type_override *types = BUFFER_ITEMS(&asked->types, struct type_override);
    for (size_t i = BUFFER_COUNT(&asked->types, struct type_override); i--;)
        if (is_number(types[i].target, memory->id) || is_number(types[i].target, memory->root))
            return &types[i].element;
    return NULL;
}

const struct element *tolerance_type_of_argument(const struct tolerance *asked, const char *kernel,
                                                 const char *name, uint64_t index) {
    const struct type_override *types = BUFFER_ITEMS(&asked->types, struct type_override);
    for (size_t i = BUFFER_COUNT(&asked->types, struct type_override); i--;) {
        size_t length = strlen(kernel);
        if (strncmp(types[i].target, kernel, length) != 0 || types[i].target[length] != '.')
            continue;
        const char *argument = types[i].target + length + 1;
        if (is_number(argument, index) || (name && !strcmp(argument, name)))
            return &types[i].element;
    }
    return NULL;
}
