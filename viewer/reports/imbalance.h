/* Compares the traces of one job, to show which rank the others wait for. A zeroed struct is empty. */
#pragma once

#include "viewer/reports/report.h"
#include "viewer/reports/totals.h"

struct imbalance {
    struct buffer ranks, spreads;
    struct table places; /* 1 + the index of each spread */
};

/* `path` must outlive the struct. */
void imbalance_add(struct imbalance *job, const char *path, struct trace *trace, const struct totals *totals);
void imbalance_report(const struct imbalance *job, struct report *report);
void imbalance_free(struct imbalance *job);
