/* How work-items are grouped, where the program leaves that to the device. */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

#include "replay/run/driver_choice.h"

#include <inttypes.h>

/* The largest power of two up to `most` that divides a size. */
static uint64_t divisor(uint64_t size, uint64_t most) {
    while (size % most)
        most /= 2;
    return most;
}

/* Sets a size on both sides of a trial. The text must outlive it. */
typedef void size_setter(struct trial *trial, const char *text);

static void set_local_size(struct trial *trial, const char *rule) {
    for (int side = 0; side < SIDES; side++)
        buffer_append(&trial->changes[side].local_sizes, &rule, sizeof rule);
}

static void run_with_size(struct trial *trial, struct inquiry *inquiry, size_setter *set, const char *text,
                          const char *device) {
    trial_start(trial, inquiry);
    trial->devices[TESTED] = device;
    set(trial, text);
    trial_run(trial, inquiry);
}

/* A size that only cures one compiler shows nothing against the program. So the reference's result has to
 * change with it too, or for a recording Oclgrind's. */
static bool depends_on_size(struct inquiry *inquiry, size_setter *set, const char *one, const char *other) {
    struct trial trials[2];
    int side = inquiry->against ? REFERENCE : TESTED;
    for (int i = 0; i < 2; i++)
        run_with_size(&trials[i], inquiry, set, i ? other : one,
                      inquiry->against ? NULL : driver_choice_oclgrind());
    const struct pass *a = checked_replay_pass(&trials[0].replay, side),
                      *b = checked_replay_pass(&trials[1].replay, side);
    bool depends =
        a && b && a->results && b->results && (!pass_same_results(a, b) || trials[0].has_changed[REFERENCE]);
    for (int i = 0; i < 2; i++)
        trial_end(&trials[i], inquiry, NULL, NULL);
    return depends;
}

bool by_work_groups(struct inquiry *inquiry) {
    static const uint64_t SIZES[] = {16, 1, 64, 256, 32, 128, 8, 512, 1024, 2048, 4096};
    static char rules[COUNT_OF(SIZES)][256];
    struct database *database = &inquiry->trace->database;
    sqlite3_stmt *row = DATABASE_SQL(
        database, "SELECT kernel, global_size ->> 0, local_size ISNULL FROM launches WHERE call_id = ?",
        value_number(inquiry->explanation.launch));
    if (inquiry->failed_build || !database_step(database, row))
        return false;
    bool is_free = sqlite3_column_int(row, 2) || inquiry->request.settings.changes.local_sizes.size,
         uses_groups = inquiry_kernel_uses(inquiry, USES_WORK_GROUP);
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        snprintf(rules[i], sizeof rules[i], "%s=%" PRIu64, sqlite3_column_text(row, 0),
                 divisor(sqlite3_column_int64(row, 1), SIZES[i]));
    if (!is_free || !uses_groups) {
        trial_list(inquiry, "work_group_size", "another work-group size", EXPERIMENT_NOT_RUN,
                   uses_groups ? "the program fixes it" : "the kernel cannot tell its size");
        return false;
    }
    /* Against a recording, only the size that its device chose can agree. */
    for (size_t i = 0, count = inquiry->against ? 2 : COUNT_OF(SIZES); i < count; i++) {
        struct trial trial;
        char change[sizeof rules[i] + 32];
        snprintf(change, sizeof change, "--local-size %.255s", rules[i]);
        run_with_size(&trial, inquiry, set_local_size, rules[i], NULL);
        if (trial_end(&trial, inquiry,
                      trial.outcome == EXPERIMENT_REMOVES || i + 1 == count ? "work_group_size" : NULL,
                      change))
            return depends_on_size(inquiry, set_local_size, rules[0], rules[1]) &&
                   inquiry_conclude(inquiry, "work_group_size", BLAME_PROGRAM,
                                    "Pass a local size to the launch, and state it with "
                                    "reqd_work_group_size; or let the kernel work with any.",
                                    "The kernel's result depends on the size of its work-groups, which the "
                                    "two sides choose differently.");
    }
    return false;
}

/* OpenCL's only way to choose it is Intel's attribute, which other compilers take too, or pass over. */
#define SUB_GROUPS_OF(size)                                                                     \
    {                                                                                           \
        "sub-groups of " #size,                                                                 \
            "#define __kernel __attribute__((intel_reqd_sub_group_size(" #size "))) __kernel\n" \
            "#define kernel __kernel\n"                                                         \
    }

static bool fixes_sub_groups(struct inquiry *inquiry) {
    struct database *database = &inquiry->trace->database;
    return database_integer(database,
                            DATABASE_SQL(database,
                                         "SELECT 1 FROM programs WHERE id = (SELECT program FROM launches "
                                         "WHERE call_id = ?) AND instr(source, 'reqd_sub_group_size')",
                                         value_number(inquiry->explanation.launch)),
                            0);
}

bool by_sub_groups(struct inquiry *inquiry) {
    static const struct {
        const char *change, *prelude;
    } SIZES[] = {SUB_GROUPS_OF(8), SUB_GROUPS_OF(16), SUB_GROUPS_OF(32), SUB_GROUPS_OF(4), SUB_GROUPS_OF(64)};
    if (inquiry->failed_build || !inquiry->facts || !(inquiry->facts->uses & USES_SUB_GROUPS))
        return false;
    if (fixes_sub_groups(inquiry)) {
        trial_list(inquiry, "sub_group_size", "another sub-group size", EXPERIMENT_NOT_RUN,
                   "the program fixes it");
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        struct trial trial;
        run_with_size(&trial, inquiry, trial_add_prelude, SIZES[i].prelude, NULL);
        if (trial_end(&trial, inquiry, "sub_group_size", SIZES[i].change))
            return inquiry->against &&
                   depends_on_size(inquiry, trial_add_prelude, SIZES[0].prelude, SIZES[1].prelude) &&
                   inquiry_conclude(inquiry, "work_group_size", BLAME_PROGRAM,
                                    "Let the kernel work with any value of get_sub_group_size(), or state "
                                    "the size with intel_reqd_sub_group_size where the device has that.",
                                    "The kernel's result depends on the size of its sub-groups, which the "
                                    "two sides choose differently.");
    }
    return false;
}
