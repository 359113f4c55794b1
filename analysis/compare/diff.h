/* Compares two traces: replays of one trace, a recording and its replay, or two recordings of one program.
 * */
#pragma once

#include "analysis/compare/judgement.h"

enum diff_pairing { DIFF_BY_COMMANDS, DIFF_BY_LAUNCHES /* see launch_diff.h */ };

/* Aligns the calls of `b` with those of the reference `a`, then compares results, status codes and times
 * into a new judgement. False, with `error` set, if a file is damaged or a --type names nothing in `a`. */
bool diff_compare(struct judgement *judgement, struct trace *a, struct trace *b, enum diff_pairing pairing,
                  const struct tolerance *tolerance, struct error *error);
