/* The freedoms that OpenCL gives floating-point arithmetic. Each experiment takes one away from both sides.
 */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#define NO_CONTRACTION "#pragma OPENCL FP_CONTRACT OFF\n#undef mad\n#define mad(a, b, c) ((a) * (b) + (c))\n"
#define EXACT_DIVISION "-cl-fp32-correctly-rounded-divide-sqrt"
#define NO_DENORMALS "-cl-denorms-are-zero"
#define TOLERATE                                                                                           \
    "Both results are right. Compare with a tolerance (--rtol), or make the kernel less sensitive to the " \
    "last bit."

/* Those that need not be correctly rounded. */
#define UNARY_FUNCTIONS                                                                                  \
    "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 " \
    "expm1 lgamma log log2 log10 log1p normalize rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma"
#define BINARY_FUNCTIONS "atan2 atan2pi hypot pow powr"

/* The most that the specification lets two results of a built-in function be apart. */
enum { MOST_ULPS = 32 };

static const char *const RELAXED[] = {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations",
                                      "-cl-finite-math-only", "-cl-no-signed-zeros", "-cl-mad-enable"};

static bool has_option(const struct inquiry *inquiry, const char *option) {
    struct database *database = &inquiry->trace->database;
    BUFFER_EACH (char *, given, &inquiry->request.settings.changes.build_options)
        if (strstr(*given, option))
            return true;
    return database_integer(
        database,
        DATABASE_SQL(database, "SELECT 1 FROM programs WHERE instr(options, ?) AND (NOT ?2 OR id = ?2)",
                     value_text(option), value_number(inquiry->is_lone ? inquiry->lone.build : 0)),
        0);
}

/* By the text of the sources that the experiments build. */
static bool calls_any(const struct inquiry *inquiry, const char *names) {
    struct database *database = inquiry->is_lone ? &inquiry->lone.trace->database : &inquiry->trace->database;
    bool found = inquiry->request.settings.changes.sources;
    for (const char *name = names; *name && !found; name += strcspn(name, " "), name += *name == ' ')
        found = database_integer(
            database,
            DATABASE_SQL(database,
                         "SELECT 1 FROM (SELECT source FROM programs UNION ALL SELECT options FROM programs "
                         "UNION ALL SELECT source FROM includes) WHERE instr(source, ?)",
                         value_bytes(name, strcspn(name, " "))),
            0);
    return found;
}

static void remove_option(struct trial *trial, const char *option) {
    for (int side = 0; side < SIDES; side++)
        buffer_append(&trial->changes[side].banned_options, &option, sizeof option);
}

static void remove_relaxed(struct trial *trial) {
    for (size_t i = 0; i < COUNT_OF(RELAXED); i++)
        remove_option(trial, RELAXED[i]);
}

static void redefine(struct buffer *out, const char *names, const char *prefix, const char *definition) {
    for (const char *name = names; *name; name += strcspn(name, " "), name += *name == ' ') {
        int length = (int)strcspn(name, " ");
        buffer_printf(out, "#undef %s%.*s\n#define %s%.*s", prefix, length, name, prefix, length, name);
        buffer_printf(out, definition ? "%s\n" : "%s %.*s\n", definition ? definition : "", length, name);
    }
}

/* With `for_all`, the functions that need not be correctly rounded give way to arithmetic that must be. */
static const char *replacements(bool with_contraction, bool for_all) {
    static struct buffer texts[2][2];
    struct buffer *text = &texts[with_contraction][for_all];
    if (text->size)
        return text->data;
    buffer_puts(text, with_contraction ? "" : NO_CONTRACTION);
    for (int half = 0; half < 2; half++) {
        redefine(text, "cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan",
                 half ? "half_" : "native_", NULL);
        redefine(text, "divide", half ? "half_" : "native_", "(a, b) ((a) / (b))");
        redefine(text, "recip", half ? "half_" : "native_", "(a) (1.0f / (a))");
    }
    redefine(text, "distance length normalize", "fast_", NULL);
    if (for_all) {
        redefine(text, UNARY_FUNCTIONS, "", "(a) ((a) * 0.5f)");
        redefine(text, BINARY_FUNCTIONS, "", "(a, b) ((a) * (b))");
    }
    return text->data;
}

static bool by_contraction(struct inquiry *inquiry) {
    struct trial trial;
    trial_start(&trial, inquiry);
    trial_add_prelude(&trial, NO_CONTRACTION);
    trial_run(&trial, inquiry);
    return trial_end(&trial, inquiry, "contraction_off", "#pragma OPENCL FP_CONTRACT OFF") &&
           inquiry_conclude(inquiry, "contraction", BLAME_NOBODY,
                            "Put `#pragma OPENCL FP_CONTRACT OFF` in the kernel, or write fma() where you "
                            "want it, or compare with a tolerance.",
                            "One side fuses a multiplication and an addition, and rounds once where the "
                            "other rounds twice. OpenCL allows both.");
}

static bool by_relaxed_math(struct inquiry *inquiry) {
    struct buffer options = {0}, change = {0};
    for (size_t i = 0; i < COUNT_OF(RELAXED); i++)
        if (has_option(inquiry, RELAXED[i]))
            buffer_printf(&options, "%s%s", options.size ? " " : "", RELAXED[i]);
    struct trial trial;
    trial_start(&trial, inquiry);
    remove_relaxed(&trial);
    if (options.size)
        trial_run(&trial, inquiry);
    else
        trial.note = "there is none";
    buffer_printf(&change, "build without %s",
                  options.size ? options.data : "any option that relaxes the maths");
    bool found = trial_end(&trial, inquiry, "relaxed_math_off", change.data) &&
                 inquiry_conclude(inquiry, "relaxed_math", BLAME_NOBODY, change.data,
                                  "The build option %s lets a compiler change results, and assume that there "
                                  "is no NaN or infinity. The two use that freedom in different ways.",
                                  options.data);
    if (found) {
        *inquiry->explanation.fix.data = 'B';
        buffer_puts(&inquiry->explanation.fix, ", or do not rely on what it gives up.");
    }
    buffer_free(&options);
    buffer_free(&change);
    return found;
}

/* The option is only a hint. Where a device passes it over, the values themselves can still tell. */
static bool by_denormals(struct inquiry *inquiry) {
    bool is_on = has_option(inquiry, NO_DENORMALS), found = false;
    for (int turns_on = !is_on; turns_on < 2 && !found; turns_on++) {
        struct trial trial;
        trial_start(&trial, inquiry);
        (turns_on ? trial_add_option : remove_option)(&trial, NO_DENORMALS);
        if (!trial_run(&trial, inquiry) && trial.outcome == EXPERIMENT_REMAINS &&
            !trial.has_changed[REFERENCE] && !trial.has_changed[TESTED]) {
            trial.outcome = EXPERIMENT_NOT_RUN;
            trial.note = "it had no effect, and is only a hint";
        }
        found =
            trial_end(&trial, inquiry, "denormals", turns_on ? NO_DENORMALS : "build without " NO_DENORMALS);
    }
    const struct deviation *deviation = &inquiry->difference->deviation;
    const struct sample *sample = deviation->samples;
    bool is_tiny = deviation->count && sample->element.type == ELEMENT_FLOAT &&
                   deviation->max_absolute < FLT_MIN &&
                   (element_value(sample->element, sample->reference) == 0 ||
                    element_value(sample->element, sample->tested) == 0);
    if (!found && (found = is_tiny))
        trial_list(inquiry, "denormals", "take denormal results as zero", EXPERIMENT_REMOVES, NULL);
    return found &&
           inquiry_conclude(
               inquiry, "denormals", BLAME_NOBODY,
               "Scale the values away from the smallest floats, or check CL_FP_DENORM of the device.",
               "One side flushes denormal numbers to zero, and the other keeps them. OpenCL allows both.");
}

static bool by_division(struct inquiry *inquiry) {
    struct trial trial;
    trial_start(&trial, inquiry);
    trial_add_option(&trial, EXACT_DIVISION);
    trial_run(&trial, inquiry);
    return trial_end(&trial, inquiry, "correct_rounding", EXACT_DIVISION) &&
           inquiry_conclude(inquiry, "rounding", BLAME_NOBODY,
                            "Build with " EXACT_DIVISION ", or compare with a tolerance.",
                            "Division and sqrt need not be correctly rounded in OpenCL, and the two sides "
                            "round them differently.");
}

static bool by_native_functions(struct inquiry *inquiry) {
    struct trial trial;
    trial_start(&trial, inquiry);
    trial_add_prelude(&trial, replacements(true, false));
    if (inquiry_kernel_uses(inquiry, USES_ROUGH_MATH))
        trial_run(&trial, inquiry);
    else
        trial.note = "the kernel calls none";
    return trial_end(&trial, inquiry, "native_replaced",
                     "replace the native_, half_ and fast_ functions by the full ones") &&
           inquiry_conclude(
               inquiry, "rounding", BLAME_NOBODY,
               "Call the functions without native_ or half_ where the digits matter.",
               "The kernel calls native_ or half_ functions, whose accuracy is the device's own choice.");
}

/* Replacing functions changes all later values, and so could hide a fault. It counts only if the values first
 * part by no more than rounding. */
static bool by_all_together(struct inquiry *inquiry, bool replaces_all) {
    struct trial trial;
    trial_start(&trial, inquiry);
    trial_add_prelude(&trial, replacements(false, replaces_all));
    remove_relaxed(&trial);
    if (replaces_all && !calls_any(inquiry, UNARY_FUNCTIONS " " BINARY_FUNCTIONS)) {
        trial.note = "the source names none";
    } else if (inquiry->against || !replaces_all) {
        trial_add_option(&trial, EXACT_DIVISION);
        if (!trial_run(&trial, inquiry) &&
            trial.outcome == EXPERIMENT_NOT_RUN) { /* not every device takes that option */
            checked_replay_free(&trial.replay);
            remove_option(&trial, EXACT_DIVISION);
            trial_run(&trial, inquiry);
        }
    } else {
        trial.note = "it needs a second device";
    }
    if (!replaces_all)
        return trial_end(&trial, inquiry, "strict_arithmetic", "all of those together") &&
               inquiry_conclude(inquiry, "rounding", BLAME_NOBODY, TOLERATE,
                                "The two sides round differently in more than one way that OpenCL allows.");
    if (!trial_end(&trial, inquiry, "functions_replaced",
                   "replace sin, exp and their like by exact arithmetic"))
        return false;
    const struct watched_parting *parting = inquiry_parting(inquiry);
    return (inquiry->is_inherited ||
            (parting && (parting->distance <= MOST_ULPS ||
                         (inquiry->facts && (inquiry->facts->uses & USES_ROUGH_MATH))))) &&
           inquiry_conclude(inquiry, "rounding", BLAME_NOBODY, TOLERATE,
                            "A built-in function gives results that differ in their last bits, as OpenCL "
                            "allows, and the kernel enlarges that.");
}

/* Only where the user has asked for less than the usual tolerance. */
static bool by_tolerance(struct inquiry *inquiry) {
    struct tolerance *tolerance = &inquiry->request.tolerance, asked = *tolerance;
    if (!asked.exact && !asked.has_ulp && !asked.has_rtol && !asked.has_atol)
        return false;
    struct trial trial;
    *tolerance = (struct tolerance){.types = asked.types};
    trial_start(&trial, inquiry);
    trial_run(&trial, inquiry);
    *tolerance = asked;
    return trial_end(&trial, inquiry, "usual_tolerance", "compare under the default tolerance") &&
           inquiry_conclude(inquiry, "rounding", BLAME_NOBODY, TOLERATE,
                            "The results differ by no more than rounding does between devices.");
}

static bool by_earlier_rounding(struct inquiry *inquiry) {
    const struct judgement *judgement =
        inquiry->located.judgement ? inquiry->located.judgement : inquiry->replay.judgement;
    return inquiry->is_inherited && inquiry->difference->cause == CAUSE_VALUE && judgement->outcome.inexact &&
           inquiry_conclude(inquiry, "rounding", BLAME_NOBODY, TOLERATE,
                            "With the same inputs, launch %" PRIu64
                            " agrees. It enlarges the rounding differences of earlier launches.",
                            inquiry->explanation.launch);
}

bool by_arithmetic(struct inquiry *inquiry) {
    if (inquiry_has_failure(inquiry))
        return !inquiry->failed_build && by_relaxed_math(inquiry);
    if (inquiry->is_lone && !calls_any(inquiry, "float double half . read_image")) {
        trial_list(inquiry, "strict_arithmetic", "take away the freedoms of floating-point arithmetic",
                   EXPERIMENT_NOT_RUN, "the source has none");
        return false;
    }
    return by_contraction(inquiry) || by_relaxed_math(inquiry) || by_denormals(inquiry) ||
           by_division(inquiry) || by_native_functions(inquiry) || by_all_together(inquiry, false) ||
           by_tolerance(inquiry) || by_earlier_rounding(inquiry) || by_all_together(inquiry, true);
}
