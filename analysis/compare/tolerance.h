/* When two numbers count as the same. docs/comparison-rules.md states these rules for users. */
#pragma once

#include "analysis/compare/request.h"
#include "core/model/rounding.h"

enum rule_kind { RULE_EXACT, RULE_DEFAULT, RULE_GIVEN };

struct rule {
    enum rule_kind kind;
    const struct tolerance *asked;
};

struct rule tolerance_rule(const struct tolerance *asked, bool same_device);

/* For the report: "exact (same device and driver)", "4 ULP or atol 1e-06". */
void tolerance_describe(struct buffer *out, struct rule rule);

/* Whether a difference in one lane of this type may ever pass. */
bool tolerance_applies(struct rule rule, struct element element);

/* Compares one lane. Only the default rule uses `noise`, as rounding_judge() does. */
enum closeness tolerance_judge(struct rule rule, struct element element, const void *reference,
                               const void *tested, const struct rounding_noise *noise);

/* The type that --type gives to a memory object or to a kernel's argument, or NULL. */
const struct element *tolerance_type_of_memory(const struct tolerance *asked, const struct memory *memory);
const struct element *tolerance_type_of_argument(const struct tolerance *asked, const char *kernel,
                                                 const char *name, uint64_t index);
