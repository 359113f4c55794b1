/* The checks under Oclgrind: one launch of each kernel and shape, cut out with its inputs. */
#include "replay/sanitize/sanitizer.h"

#include "core/base/hash.h"
#include "core/device/timing.h"
#include "replay/inspect/lone_launch.h"
#include "replay/run/driver_choice.h"
#include "replay/run/simulator.h"
#include "replay/sanitize/fake_images.h"
#include "replay/sanitize/oclgrind_log.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WHOLE_ITEMS = 4096, MOST_SHAPES = 4, MOST_VARIANTS = 2, SECONDS = 4 };

/* One mistake brings on others: a stray read gives an uninitialised value, say. So only the first of these is
 * reported. */
static const enum finding_rule BY_PRECEDENCE[] = {FINDING_BARRIER_DIVERGENCE, FINDING_OUT_OF_BOUNDS,
                                                  FINDING_MISALIGNED, FINDING_DATA_RACE,
                                                  FINDING_UNINITIALISED};

/* Copying such a value does no harm yet, and padding is copied all the time. */
static bool is_mere_copy(const struct oclgrind_report *report) {
    return report->rule == FINDING_UNINITIALISED &&
           (strstr(report->heading, "written to local") || strstr(report->instruction, "memcpy") ||
            (strstr(report->heading, "written to") && strstr(report->instruction, "async_work_group")));
}

static const char *fix_for(enum finding_rule rule) {
    switch (rule) {
    case FINDING_BARRIER_DIVERGENCE:
        return "Let every work-item of a group reach the barrier: put the test around the work, and do not "
               "return before it.";
    case FINDING_OUT_OF_BOUNDS:
        return "Check the index against the size of the object or the array.";
    case FINDING_MISALIGNED:
        return "Align the address for the type, or use vload and vstore.";
    case FINDING_DATA_RACE:
        return "Put a barrier between the two accesses, or use atomics. Work-items need not run in step.";
    default:
        return "Give the variable or the array a value before it is used.";
    }
}

static void print_item(char *out, size_t room, const uint64_t *item, uint32_t dimensions) {
    int length = 0;
    for (uint32_t i = 0; i == 0 || (i < dimensions && i < 3); i++)
        length += snprintf(out + length, room - length, "%s%" PRIu64, i ? ", " : "[", item[i]);
    snprintf(out + length, room - length, "]");
}

/* The device's checks know the argument, and Oclgrind the line. */
static struct finding *find_unplaced(const struct sanitizer *s, const struct lone_launch *lone,
                                     const struct oclgrind_report *report) {
    EACH_FINDING (item, s->findings)
        if ((*item)->rule == report->rule && (*item)->call == lone->recorded_call && !(*item)->source_line &&
            strstr(report->heading, "global") &&
            !strstr(report->heading, "write") == !strstr(buffer_text(&(*item)->message), " writes "))
            return *item;
    return NULL;
}

static void add_finding(struct sanitizer *s, const struct lone_launch *lone,
                        const struct oclgrind_report *report) {
    EACH_FINDING (item, s->findings)
        if ((*item)->rule == report->rule && (*item)->source_line == report->line && report->line &&
            (*item)->kernel && !strcmp((*item)->kernel, lone->kernel))
            return;
    struct finding *finding = find_unplaced(s, lone, report);
    if (!finding &&
        !(finding = sanitizer_report(s, report->rule, SEVERITY_ERROR, lone->recorded_call, ~report->line)))
        return;
    const struct kernel_facts *facts = lookup_kernel_facts(s->trace, lone->recorded_call);
    struct source_line line = source_lines_get(&s->lines,
                                               report->build ? report->build
                                               : facts       ? facts->build
                                                             : lone->build,
                                               report->file, report->line);
    finding_set_line(finding, &line);
    if (report->has_item)
        print_item(finding->work_item, sizeof finding->work_item, report->item, lone->dimensions);
    if (finding->message.size)
        return;

    const char *address = strstr(report->heading, " address 0x");
    buffer_printf(&finding->message, "Oclgrind reports in %s: %.*s", lone->kernel,
                  address ? (int)(address - report->heading) : INT16_MAX, report->heading);
    if (report->has_other) {
        char other[sizeof finding->work_item];
        print_item(other, sizeof other, report->other_item, lone->dimensions);
        buffer_printf(&finding->message, ", with work-item %s at line %" PRIu64, other, report->other_line);
    }
    buffer_puts(&finding->message, ".");
    buffer_puts(&finding->fix, fix_for(report->rule));
}

/* One run under Oclgrind. */
struct attempt {
    bool is_sampled, is_optimised;
    const char *fake_images; /* with these, it looks only for uninitialised values */
    bool needs_fake_images;  /* it found some, which may be Oclgrind's own */
    size_t mistakes;
    struct error trouble; /* what Oclgrind could not do */
};

static void take_log(struct sanitizer *s, const struct lone_launch *lone, struct attempt *attempt) {
    struct error *trouble = &attempt->trouble;
    struct buffer path = {0}, log = {0}, reports = {0};
    struct oclgrind_report next;
    buffer_printf(&path, "%s/" SIMULATOR_LOG, s->settings.folder);
    buffer_read_file(&log, buffer_text(&path));
    for (char *rest = log.data; !error_is_set(trouble) && oclgrind_log_next(&rest, &next);) {
        if (next.rule == FINDING_RULE_COUNT)
            error_set(trouble, "%s", next.heading);
        else if (next.rule == FINDING_UNINITIALISED && !attempt->fake_images &&
                 fake_images_are_needed(lone->trace))
            attempt->needs_fake_images = true;
        else if (!is_mere_copy(&next) && (!attempt->fake_images || next.rule == FINDING_UNINITIALISED))
            buffer_append(&reports, &next, sizeof next);
    }
    for (size_t i = 0; !attempt->mistakes && i < COUNT_OF(BY_PRECEDENCE); i++) {
        BUFFER_EACH (const struct oclgrind_report, report, &reports)
            if (report->rule == BY_PRECEDENCE[i] &&
                (!attempt->mistakes++ || report->rule != FINDING_UNINITIALISED))
                add_finding(s, lone, report);
    }
    buffer_free(&path);
    buffer_free(&log);
    buffer_free(&reports);
}

/* Unoptimised code keeps every access, at its own line. */
static void simulate(struct sanitizer *s, const struct lone_launch *lone, struct attempt *attempt) {
    struct pass_settings settings = lone_launch_settings(lone, &s->settings);
    struct pass pass;
    struct error failure = {0};
    settings.devices = (struct buffer){0};
    buffer_append(&settings.devices, &(const char *){driver_choice_oclgrind()}, sizeof(char *));
    settings.changes.prelude = attempt->fake_images;
    if (!attempt->is_optimised)
        buffer_append(&settings.changes.build_options, &(const char *){"-cl-opt-disable"}, sizeof(char *));
    settings.simulation = attempt->is_sampled ? SIMULATION_SAMPLED : SIMULATION_CHECKED;
    settings.timeout = SECONDS;
    bool ran = pass_run(&settings, lone->trace, &pass, &failure);
    if (ran)
        take_log(s, lone, attempt);
    if (!ran || pass.report->ending != PASS_DONE || pass.report->last_call)
        error_set(&attempt->trouble, "%s",
                  !ran                               ? failure.text
                  : pass.report->ending == PASS_HUNG ? "it takes too long there"
                                                     : pass_stop_reason(pass.report));
    pass_free(&pass);
    buffer_free(&settings.devices);
    changes_free(&settings.changes);
}

static void simulate_with_fake_images(struct sanitizer *s, const struct lone_launch *lone,
                                      struct attempt *attempt) {
    char *prelude = fake_images_prelude(lone->trace);
    struct attempt faked = {attempt->is_sampled, attempt->is_optimised, .fake_images = prelude};
    if (prelude)
        simulate(s, lone, &faked);
    attempt->mistakes = faked.mistakes;
    if (!prelude || error_is_set(&faked.trouble))
        error_set(&attempt->trouble, "uninitialised values cannot be followed past its use of images");
    free(prelude);
}

static struct attempt simulate_somehow(struct sanitizer *s, const struct lone_launch *lone) {
    struct attempt attempt = {.is_sampled =
                                  lone->global[0] * lone->global[1] * lone->global[2] > MOST_WHOLE_ITEMS};
    simulate(s, lone, &attempt);
    bool is_slow = strstr(attempt.trouble.text, "too long");
    if (!attempt.mistakes && error_is_set(&attempt.trouble) && !(is_slow && attempt.is_sampled)) {
        attempt = (struct attempt){attempt.is_sampled || is_slow, .is_optimised = !is_slow};
        simulate(s, lone, &attempt);
    }
    if (!attempt.mistakes && attempt.needs_fake_images && !error_is_set(&attempt.trouble))
        simulate_with_fake_images(s, lone, &attempt);
    return attempt;
}

void simulated_checks_add(struct sanitizer *s, uint64_t launch) {
    struct lone_launch lone = {0};
    struct attempt attempt = {0};
    const struct error *trouble = &attempt.trouble;
    if (s->no_oclgrind || !driver_choice_oclgrind() || table_get(&s->tried, launch) ||
        !table_put(&s->tried, launch, s))
        return;
    if (s->deadline && 1e-9 * (double)timing_now() > s->deadline) {
        remarks_add(&s->findings->unchecked, "not run under Oclgrind, for lack of time", launch);
        return;
    }
    if (lone_launch_cut(&lone, s->trace, launch, s->inputs ? s->inputs : &s->settings, false,
                        &attempt.trouble))
        attempt = simulate_somehow(s, &lone);
    if (!attempt.mistakes && error_is_set(trouble))
        remarks_printf(&s->findings->unchecked, "launch %" PRIu64 "%s%s under Oclgrind: %.*s", launch,
                       lone.kernel ? " of " : "", lone.kernel ? lone.kernel : "",
                       (int)strcspn(trouble->text, "\n"), trouble->text);
    else if (!attempt.mistakes)
        table_put(&s->clean, launch, s);
    if (attempt.is_sampled && !error_is_set(trouble))
        remarks_add(&s->findings->unchecked, "Oclgrind ran only the first and the last work-group", launch);
    lone_launch_free(&lone);
}

/* Returns how many keys have come under `parent` so far, or 0 if this one has come before. */
static uintptr_t count_new(struct table *seen, const struct buffer *key, size_t parent) {
    uint64_t own = hash_bytes(key->data, key->size).low | 1, above = hash_bytes(key->data, parent).high | 1;
    if (table_get(seen, own))
        return 0;
    table_put(seen, own, seen);
    table_put(seen, above, (char *)table_get(seen, above) + 1);
    return (uintptr_t)table_get(seen, above);
}

/* A shape is the sizes of the launch and of its objects. Its variants differ in integer arguments, which are
 * often sizes too. */
static bool is_worth_simulating(struct table *seen, const struct walk *walk, const struct kernel *kernel) {
    struct buffer key = {0};
    buffer_printf(&key, "%" PRIu64 " %s ", kernel->build, kernel->name);
    size_t of_kernel = key.size;
    values_encode(&key, call_input(&walk->call, ROLE_GLOBAL_SIZE), 1);
    values_encode(&key, call_input(&walk->call, ROLE_LOCAL_SIZE), 1);
    for (const struct argument *argument = kernel->arguments; argument < kernel->arguments + kernel->count;
         argument++) {
        const struct memory *memory = objects_memory(&walk->objects, argument_memory(argument));
        buffer_append(&key, memory ? &memory->size : &argument->size, sizeof(uint64_t));
    }
    size_t of_shape = key.size;
    uintptr_t shapes = count_new(seen, &key, of_kernel);
    buffer_puts(&key, ":");
    for (const struct argument *argument = kernel->arguments; argument < kernel->arguments + kernel->count;
         argument++)
        if (argument->kind == ARGUMENT_BYTES && !element_is_float(argument_element(argument)))
            buffer_append(&key, argument->bytes.data, argument->bytes.size);
    bool is_new = count_new(seen, &key, of_shape);
    key.size = of_kernel;
    buffer_printf(&key, "variant %" PRIu64, walk->call.id);
    bool is_worth =
        shapes ? shapes <= MOST_SHAPES : is_new && count_new(seen, &key, of_kernel + 1) <= MOST_VARIANTS;
    buffer_free(&key);
    return is_worth;
}

void simulated_checks_run(struct sanitizer *s) {
    if (s->no_oclgrind || !driver_choice_oclgrind()) {
        remarks_printf(&s->findings->unchecked,
                       "races, barriers, alignment, and local and private memory: %s",
                       s->no_oclgrind ? "those need Oclgrind" : "install the package oclgrind");
        return;
    }
    struct walk walk;
    struct table seen = {0};
    struct buffer chosen = {0};
    uint64_t others = 0;
    buffer_append(&chosen, s->suspects.data, s->suspects.size);
    for (walk_start(&walk, s->trace, 0); !s->simulates_only_suspects && walk_next(&walk);) {
        const struct kernel *kernel = objects_launched(&walk.objects, &walk.call);
        if (kernel && launch_filter_takes(&s->launches, kernel->name, walk.call.id) &&
            is_worth_simulating(&seen, &walk, kernel))
            buffer_append(&chosen, &walk.call.id, sizeof walk.call.id);
        else
            others += kernel && launch_filter_takes(&s->launches, kernel->name, walk.call.id);
    }
    walk_end(&walk);
    BUFFER_EACH (const uint64_t, launch, &chosen)
        simulated_checks_add(s, *launch);
    if (others)
        remarks_printf(&s->findings->unchecked,
                       "Oclgrind ran %zu launches, and left out %" PRIu64
                       " more of the same kernels; --calls chooses others",
                       s->tried.count, others);
    table_free(&seen, NULL);
    buffer_free(&chosen);
}
