#include "analysis/accesses.h"
#include "analysis/lint/host_changes.h"
#include "analysis/lint/rules.h"
#include "schema/lookup.h"

enum { MOST_MET = 1024 };

/* An upload whose source the recording saw change. */
struct upload {
    struct origin origin;
    struct moment moment;
    bool has_run;
};

struct state {
    struct linting *lint;
    struct accesses *transfers; /* the non-blocking ones, by the host's addresses */
    struct host_changes changes;
    struct table uploads;
    bool has_told_of_sampling;
};

static void start(struct linting *lint, void *state) {
    struct state *s = state;
    s->lint = lint;
    s->transfers = message_allocate(sizeof *s->transfers);
    host_changes_load(&s->changes, lint->trace, HOST_CHANGED_SOURCE);
    BUFFER_EACH (const struct host_change_row, change, &s->changes.rows)
        linting_slot(&s->uploads, change->origin, sizeof(struct upload));
}

static void report_change(struct state *s, const struct host_change_row *change) {
    const struct upload *upload = table_get(&s->uploads, change->origin);
    if (!upload || !upload->has_run ||
        order_precedes(linting_order(s->lint), upload->moment, NULL) == ORDER_YES)
        return;
    struct finding *finding = linting_report(
        s->lint, &(struct occurrence){FINDING_HOST_MEMORY_IN_USE, SEVERITY_ERROR, upload->origin,
                                      .region = region_linear(change->memory, change->offset, change->bytes),
                                      .spoils_outputs = true});
    if (!finding)
        return;
    buffer_printf(&finding->message,
                  "The program changed or freed the source of %s before it could know that this non-blocking "
                  "upload had ended. "
                  "%s may get the old bytes or the new.",
                  linting_call_name(s->lint, finding->call).text,
                  linting_memory_name(s->lint, change->memory).text);
    buffer_printf(&finding->fix,
                  "Make call %" PRIu64 " blocking, or wait for its event before touching the array.",
                  finding->call);
}

static bool on_unordered(void *context, const struct access_entry *earlier,
                         const struct access_entry *later) {
    struct state *s = context;
    const struct queue *queue =
        earlier->queue == later->queue ? objects_queue(&s->lint->walk.walk.objects, later->queue) : NULL;
    if ((queue && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) ||
        !region_overlaps(&earlier->region, 0, &later->region, 0))
        return false;
    const struct turn *turn = s->lint->walk.turn;
    struct occurrence occurrence =
        linting_occurrence(FINDING_HOST_MEMORY_IN_USE, SEVERITY_ERROR, turn,
                           later->writes ? &turn->effects->source : &turn->effects->destination);
    occurrence.other = (struct origin){earlier->call, earlier->site, earlier->origin};
    occurrence.spoils_outputs = true;
    struct finding *finding = linting_report(s->lint, &occurrence);
    if (finding) {
        buffer_printf(&finding->message,
                      "Nothing makes %s, which %s host memory, wait for %s, which may still be %s it.",
                      linting_call_name(s->lint, later->call).text, later->writes ? "writes" : "reads",
                      linting_call_name(s->lint, earlier->call).text,
                      earlier->writes ? "writing" : "reading");
        buffer_printf(&finding->fix,
                      "Wait for the event of call %" PRIu64 " first, or give each transfer its own array.",
                      earlier->call);
    }
    return true;
}

static void add_transfer(struct state *s, const struct turn *turn, const struct effect *on_host,
                         uint64_t address) {
    struct region region = on_host->region;
    struct origin origin = linting_origin(turn);
    region.offset += address;
    struct access_entry entry = {{.start = region.offset, .end = region_end(&region)},
                                 region,
                                 origin.call,
                                 turn->command ? turn->command->queue : 0,
                                 .writes = on_host->access & ACCESS_WRITE,
                                 .origin = origin.key,
                                 .site = origin.site};
    if (address && entry.range.start < entry.range.end)
        accesses_add(
            s->transfers, entry,
            &(struct access_search){linting_order(s->lint), turn->command, on_unordered, s, MOST_MET});
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    struct state *s = state;
    const struct call *call = turn->call;
    const struct effects *effects = turn->effects;
    for (const struct host_change_row *change = NULL;
         turn->is_entered && s->changes.rows.size &&
         (change = host_changes_next(&s->changes, call->id, change));)
        report_change(s, change);
    if (!turn->runs ||
        (call->function->operation != OP_COPY && (turn->command || !effects->destination.memory)) ||
        (effects->source.memory && effects->destination.memory))
        return;
    struct upload *upload = turn->command ? table_get(&s->uploads, call->id) : NULL;
    if (upload)
        *upload = (struct upload){linting_origin(turn), turn->command->moment, true};
    bool returns_early = turn->command && !call_number(call, ROLE_BLOCKING);
    if (returns_early && !effects->source.memory && !s->has_told_of_sampling &&
        region_size(&effects->source.region) > HOST_CHECKED_BYTES) {
        s->has_told_of_sampling = true;
        if (host_changes_are_sampled(lint->trace, region_size(&effects->source.region)))
            remarks_add(&lint->findings->unchecked,
                        "host_memory_in_use: only 64 KiB of each large upload's source was checked; record "
                        "with --watch-host-memory",
                        0);
    }
    uint64_t source = 0, destination = 0;
    if (returns_early || s->transfers->count)
        lookup_host_addresses(lint->trace, call->id, &source, &destination);
    if (effects->source.access && !effects->source.memory)
        add_transfer(s, turn, &effects->source, source);
    if (effects->destination.access && !effects->destination.memory)
        add_transfer(s, turn, &effects->destination, destination);
}

static void end(struct linting *lint, void *state) {
    struct state *s = state;
    (void)lint;
    accesses_free(s->transfers);
    buffer_free(&s->changes.rows);
    table_free(&s->uploads, free);
}

const struct lint_rule host_memory_in_use_rule = {sizeof(struct state), true, start, take_turn, .end = end};
