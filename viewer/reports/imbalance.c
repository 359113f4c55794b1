#include "viewer/reports/imbalance.h"

#include <stdlib.h>

struct rank {
    const char *path;
    char *ended;
    int64_t number; /* -1 outside an MPI job */
    struct group total;
};

/* One time, over the ranks that have it. */
struct spread {
    const char *measure, *slowest;
    char *kernel;
    uint64_t program;
    uint64_t ranks, least, most, sum;
};

static const struct report_table RANKS = {"ranks",
                                          "Ranks",
                                          false,
                                          0,
                                          {{"trace", "trace", UNIT_TEXT},
                                           {"rank", "rank", UNIT_COUNT},
                                           {"ended", "ended", UNIT_TEXT},
                                           {"wall_ns", "time", UNIT_TIME},
                                           {"launches", "launches", UNIT_COUNT},
                                           {"kernel_ns", "in kernels", UNIT_TIME},
                                           {"copy_ns", "in copies", UNIT_TIME},
                                           {"copied_bytes", "copied", UNIT_BYTES}}};

static const struct report_table SPREADS = {"imbalance",
                                            "Imbalance between ranks",
                                            false,
                                            40,
                                            {{"measure", "time", UNIT_TEXT},
                                             {"kernel", "kernel", UNIT_TEXT},
                                             {"program", "program", UNIT_COUNT},
                                             {"least_ns", "least", UNIT_TIME},
                                             {"mean_ns", "mean", UNIT_TIME},
                                             {"most_ns", "most", UNIT_TIME},
                                             {"over_mean_percent", "over the mean", UNIT_PERCENT},
                                             {"slowest", "slowest", UNIT_TEXT}}};

/* A rank that has no such time, as one with no device timings, does not count. */
static void add_time(struct imbalance *job, const char *path, const char *measure, const struct group *kernel,
                     uint64_t time) {
    if (!time)
        return;
    const char *name = kernel ? kernel->name : measure;
    uint64_t program = kernel ? kernel->program : 0;
    uint64_t key = (hash_bytes(name, strlen(name)).low + program) << 2 | (kernel ? 1 : 2);
    size_t place = (uintptr_t)table_get(&job->places, key);
    if (!place) {
        struct spread *added = buffer_extend(&job->spreads, sizeof *added);
        if (!added)
            return;
        *added = (struct spread){measure, path, kernel ? strdup(name) : NULL, program, .least = time};
        place = BUFFER_COUNT(&job->spreads, struct spread);
        table_put(&job->places, key, (void *)place);
    }
    struct spread *spread = &BUFFER_ITEMS(&job->spreads, struct spread)[place - 1];
    spread->ranks++;
    spread->sum += time;
    spread->least = time < spread->least ? time : spread->least;
    if (time > spread->most) {
        spread->most = time;
        spread->slowest = path;
    }
}

void imbalance_add(struct imbalance *job, const char *path, struct trace *trace,
                   const struct totals *totals) {
    struct rank *rank = buffer_extend(&job->ranks, sizeof *rank);
    if (rank)
        *rank =
            (struct rank){path, trace_text(trace, "ended"), trace_integer(trace, "rank", -1), totals->total};
    add_time(job, path, "wall", NULL, totals->total.wall_ns);
    add_time(job, path, "kernels", NULL, totals->total.kernel_ns);
    add_time(job, path, "copies", NULL, totals->total.copy_ns);
    struct group **kernels = totals_sorted(&totals->kernels, true);
    for (size_t i = 0; kernels[i]; i++)
        add_time(job, path, "kernel", kernels[i], kernels[i]->kernel_ns);
    free(kernels);
}

void imbalance_report(const struct imbalance *job, struct report *report) {
    size_t count = BUFFER_COUNT(&job->ranks, struct rank), timed = 0;
    report_begin_table(report, &RANKS);
    for (size_t i = 0; i < count; i++) {
        const struct rank *rank = &BUFFER_ITEMS(&job->ranks, struct rank)[i];
        timed += rank->total.kernel_ns || rank->total.copy_ns;
        report_row(report,
                   (struct value[]){value_text(rank->path),
                                    rank->number < 0 ? VALUE_OF_NULL : value_number(rank->number),
                                    value_text(rank->ended), value_number(rank->total.wall_ns),
                                    value_number(rank->total.launches), value_id(rank->total.kernel_ns),
                                    value_id(rank->total.copy_ns), value_number(rank->total.bytes)});
    }
    report_end_table(report);

    report_begin_table(report, &SPREADS);
    for (size_t i = 0; count && i < BUFFER_COUNT(&job->spreads, struct spread); i++) {
        const struct spread *spread = &BUFFER_ITEMS(&job->spreads, struct spread)[i];
        /* A timed rank that never launches a kernel spends no time in it. */
        uint64_t ranks = spread->kernel ? timed : spread->ranks;
        if (!ranks || spread->sum < spread->most)
            continue;
        double over_mean = (double)spread->most * (double)ranks / (double)spread->sum - 1;
        report_row(report, (struct value[]){value_text(spread->measure), value_text(spread->kernel),
                                            value_id(spread->program),
                                            value_number(spread->ranks < ranks ? 0 : spread->least),
                                            value_number(spread->sum / ranks), value_number(spread->most),
                                            value_number((uint64_t)(100 * over_mean + 0.5)),
                                            value_text(spread->slowest)});
    }
    report_end_table(report);
}

void imbalance_free(struct imbalance *job) {
    for (size_t i = 0; i < BUFFER_COUNT(&job->ranks, struct rank); i++)
        free(BUFFER_ITEMS(&job->ranks, struct rank)[i].ended);
    for (size_t i = 0; i < BUFFER_COUNT(&job->spreads, struct spread); i++)
        free(BUFFER_ITEMS(&job->spreads, struct spread)[i].kernel);
    buffer_free(&job->ranks);
    buffer_free(&job->spreads);
    table_free(&job->places, NULL);
}
