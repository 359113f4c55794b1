#pragma once

#include "analysis/compare/judgement.h"

/* Appends the report of a replay or a diff, for scripts. docs/comparing.md lists its keys. */
void judgement_json(struct buffer *out, const struct judgement *judgement);
