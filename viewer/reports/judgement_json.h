#pragma once

#include "analysis/compare/judgement.h"

/* Appends the report of a replay or a diff, for scripts. docs/comparison-rules.md lists its keys. */
void judgement_json(struct buffer *text, const struct judgement *judgement);
