/* The driver's fault, which comes last: it needs a kernel that the sanitizer has cleared, and then either a
 * cure that must not matter, or two other implementations that agree. */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

#include "replay/run/driver_choice.h"

#include <fnmatch.h>
#include <stdlib.h>

#define UNOPTIMISED "-cl-opt-disable"
#define REPORT                                                                                        \
    "Report it to the driver's makers: `cltape explain -o DIR` writes the text, the extract and a C " \
    "program."

enum { MOST_PLATFORMS = 4, MOST_ULPS = 32 };

/* Its name, or NULL if there is no such device, or it is one of the two sides. */
static char *name_third(struct inquiry *inquiry, const char *device, const struct buffer *named) {
    struct pass_settings settings = pass_reference_settings(&inquiry->request.settings, device);
    struct pass pass;
    settings.runs_nothing = settings.quiet = true;
    bool is_new = pass_run(&settings, inquiry->trace, &pass, &(struct error){0}) &&
                  pass.report->ending == PASS_DONE && !strstr(buffer_text(named), pass.report->device);
    for (int side = 0; is_new && side < SIDES; side++) {
        const struct pass *own = trial_baseline(inquiry, side);
        is_new = own ? strcmp(own->report->device, pass.report->device) != 0 : !pass.report->same_device;
    }
    char *name = is_new ? message_copy(pass.report->device) : NULL;
    pass_free(&pass);
    buffer_free(&settings.devices);
    return name;
}

/* A third implementation runs what the tested side ran. Returns the side that it speaks against, or -1. */
static int ask_third(struct inquiry *inquiry, const char *device, const char *name) {
    const struct buffer *tested = &inquiry->request.settings.devices;
    struct trial trial;
    struct buffer change = {0};
    buffer_printf(&change, "test %s instead", name);
    trial_start(&trial, inquiry);
    trial.devices[TESTED] = device;
    trial_run(&trial, inquiry);
    bool is_against_reference = trial.outcome == EXPERIMENT_REMAINS && inquiry->against &&
                                !inquiry_has_failure(inquiry) &&
                                !changes_exist(&inquiry->request.settings.changes);
    bool is_against_tested = trial_end(&trial, inquiry, "third_opinion", buffer_text(&change));
    if (is_against_reference) {
        buffer_clear(&change);
        buffer_printf(&change, "take %s as the reference instead", name);
        trial_start(&trial, inquiry);
        trial.devices[REFERENCE] = device;
        trial.devices[TESTED] = tested->size ? *BUFFER_ITEMS(tested, char *) : NULL;
        trial_run(&trial, inquiry);
        is_against_reference = trial_end(&trial, inquiry, "third_opinion", buffer_text(&change));
    }
    buffer_free(&change);
    return is_against_tested ? TESTED : is_against_reference ? REFERENCE : -1;
}

/* Returns the side that all who have an opinion speak against, or -1. */
static int ask_others(struct inquiry *inquiry) {
    static const char *const PLATFORMS[MOST_PLATFORMS] = {"0:0", "1:0", "2:0", "3:0"};
    struct buffer named = {0};
    unsigned accused = 0;
    for (size_t i = 0; i <= MOST_PLATFORMS && trial_time_left(inquiry) > 0; i++) {
        const char *device = i < MOST_PLATFORMS ? PLATFORMS[i] : driver_choice_oclgrind();
        char *name = device ? name_third(inquiry, device, &named) : NULL;
        int side = name ? ask_third(inquiry, device, name) : -1;
        accused |= side < 0 ? 0 : 1u << side;
        buffer_puts(&named, name ? name : "");
        free(name);
    }
    buffer_free(&named);
    return accused == 1u << TESTED ? TESTED : accused == 1u << REFERENCE ? REFERENCE : -1;
}

static bool is_cured_alone(struct inquiry *inquiry, int side) {
    static const char *const option = UNOPTIMISED;
    struct trial trial;
    trial_start(&trial, inquiry);
    buffer_append(&trial.changes[side].build_options, &option, sizeof option);
    trial_run(&trial, inquiry);
    return trial_end(&trial, inquiry, NULL, NULL);
}

/* Where both results change, or one side had none, only a change to one side at a time tells. */
static int find_cured_side(struct inquiry *inquiry, const struct trial *both) {
    if (inquiry->failed_build || !inquiry->against)
        return TESTED;
    if (both->has_changed[TESTED] != both->has_changed[REFERENCE] &&
        inquiry->difference->cause == CAUSE_VALUE)
        return both->has_changed[TESTED] ? TESTED : REFERENCE;
    bool tested = is_cured_alone(inquiry, TESTED), reference = is_cured_alone(inquiry, REFERENCE);
    return tested == reference ? -1 : tested ? TESTED : REFERENCE;
}

/* Returns the one side that it cures, or -1. */
static int turn_optimisation_off(struct inquiry *inquiry) {
    struct trial trial;
    trial_start(&trial, inquiry);
    trial_add_option(&trial, UNOPTIMISED);
    int side = trial_run(&trial, inquiry) ? find_cured_side(inquiry, &trial) : -1;
    trial_end(&trial, inquiry, "optimisation_off", UNOPTIMISED);
    return side;
}

/* Why the driver cannot be blamed, whatever the experiments show; or NULL. */
static const char *find_doubt(struct inquiry *inquiry) {
    uint64_t launch = inquiry->explanation.launch;
    if (launch && !inquiry->failed_build)
        simulated_checks_add(&inquiry->sanitizer, launch);
    findings_finish(&inquiry->explanation.traced.findings, inquiry->trace);
    if (inquiry->failed_build && !fnmatch("*@(fp64|fp16|extension|requires|implicit "
                                          "declaration|undeclared|not support|unsupported|_OPTIONS)*",
                                          inquiry->failed_build->message, FNM_EXTMATCH | FNM_CASEFOLD))
        return "its log points to something that the device need not have";
    if (!table_get(&inquiry->sanitizer.clean, launch))
        return "Oclgrind has not cleared the launch";
    if (inquiry->facts && (inquiry->facts->uses & (USES_SUB_GROUPS | USES_UNSEEN_CODE)))
        return "the kernel may depend on the size of a sub-group, or has code that cannot be checked";
    if (inquiry->facts && inquiry->facts->varies_by_device && !changes_exist(&inquiry->cure))
        return "the source has an #if that each device decides for itself";
    const struct watched_parting *parting = inquiry_parting(inquiry);
    return parting && (parting->distance <= MOST_ULPS || parting->is_flushed)
               ? "the values first part by no more than rounding does"
               : NULL;
}

bool by_compiler(struct inquiry *inquiry) {
    changes_free(&inquiry->cure);
    inquiry->cure = (struct changes){0};
    int cured = turn_optimisation_off(inquiry);
    inquiry_locate_by_cure(inquiry);
    int outvoted = ask_others(inquiry), side = outvoted >= 0 ? outvoted : cured;
    bool is_order_free =
        inquiry->facts && (inquiry->facts->uses & USES_ATOMICS) && cured < 0 && !inquiry_has_failure(inquiry);
    if (side < 0 || is_order_free)
        return false;
    const struct pass *pass = trial_baseline(inquiry, side);
    const char *doubt = find_doubt(inquiry), *device = pass ? pass->report->device : "the recorded device";
    const char *evidence =
        cured < 0      ? "two other implementations agree against it"
        : outvoted < 0 ? "it is right with optimisation off"
                       : "it is right with optimisation off, and two other implementations agree against it";
    if (doubt)
        return inquiry_conclude(inquiry, "unknown", BLAME_UNKNOWN,
                                "Check the kernel by hand, starting with `cltape watch --against`.",
                                "%s may be at fault: %s. But that is not shown, since %s.", device, evidence,
                                doubt);
    return inquiry_conclude(inquiry, "compiler", BLAME_DRIVER,
                            cured >= 0 ? REPORT " Until then, build with " UNOPTIMISED "." : REPORT,
                            "%s %s a kernel in which the sanitizer finds nothing: %s.", device,
                            inquiry->failed_build                             ? "cannot build"
                            : inquiry->explanation.verdict == VERDICT_HUNG    ? "hangs in"
                            : inquiry->explanation.verdict == VERDICT_CRASHED ? "crashes in"
                                                                              : "gives a wrong result for",
                            evidence);
}
