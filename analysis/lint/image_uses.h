/* The rule undefined_image_access: checks how each launch reads and writes its images against their formats
 * and samplers. It needs no device. */
#pragma once

#include "analysis/finding.h"
#include "analysis/launch_filter.h"
#include "analysis/plan/source_lines.h"

void image_uses_check(struct findings *findings, struct source_lines *lines,
                      const struct launch_filter *filter);
