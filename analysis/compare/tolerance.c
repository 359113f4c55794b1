#include "analysis/compare/tolerance.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/settings_file.h"

struct rule tolerance_rule(const struct tolerance *asked, bool same_device) {
    if (asked->has_ulp || asked->has_rtol || asked->has_atol)
        return (struct rule){RULE_GIVEN, asked};
    return (struct rule){
        asked->exact || (same_device && !asked->is_for_other_device) ? RULE_EXACT : RULE_DEFAULT, asked};
}

void tolerance_describe(struct buffer *out, struct rule rule) {
    const struct tolerance *asked = rule.asked;
    if (rule.kind == RULE_EXACT)
        buffer_puts(out, asked->exact ? "exact" : "exact (same device and driver)");
    if (rule.kind == RULE_DEFAULT)
        buffer_printf(out, "default for another device (relative %g for float, %g for double, %g for half)",
                      rounding_relative(sizeof(cl_float)), rounding_relative(sizeof(cl_double)),
                      rounding_relative(sizeof(cl_half)));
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

static bool is_within(const struct tolerance *asked, struct element element, const void *reference,
                      const void *tested) {
    if (!element_is_float(element))
        return element_distance(element, reference, tested) <= (asked->has_ulp ? asked->ulp : 1);
    double x = element_value(element, reference), y = element_value(element, tested), error = fabs(x - y);
    if (!isfinite(x) || !isfinite(y))
        return isnan(x) && isnan(y);
    return x == y || (asked->has_rtol && error <= asked->rtol * fabs(x)) ||
           (asked->has_atol && error <= asked->atol) ||
           (asked->has_ulp && element_distance(element, reference, tested) <= asked->ulp);
}

enum closeness tolerance_judge(struct rule rule, struct element element, const void *reference,
                               const void *tested, const struct rounding_noise *noise) {
    if (!memcmp(reference, tested, element_size(element)) ||
        (element.packing && !element_distance(element, reference, tested)))
        return CLOSE;
    if (rule.kind == RULE_DEFAULT && element_is_float(element))
        return rounding_judge(noise, reference, tested, element_size(element));
    return tolerance_applies(rule, element) && is_within(rule.asked, element, reference, tested) ? CLOSE
                                                                                                 : FAR;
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
    const struct element *found = NULL;
    if (!asked->file)
        return NULL;
    BUFFER_EACH (const struct kernel_settings, section, &asked->file->kernels)
        BUFFER_EACH (const struct type_override, type, &section->tolerance.types)
            if (!fnmatch(section->pattern, kernel, FNM_EXTMATCH) &&
                (is_number(type->target, index) || (name && !fnmatch(type->target, name, FNM_EXTMATCH))))
                found = &type->element;
    return found;
}
