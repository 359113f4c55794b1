#pragma once

#include <stdio.h>

#include "analysis/compare/judgement.h"

/* Appends the report of a replay or a diff, for people. */
void judgement_text(struct buffer *out, const struct judgement *judgement);

/* Prints that report, or with `json` the one of judgement_json.h. */
void judgement_print(const struct judgement *judgement, FILE *out, bool json);
