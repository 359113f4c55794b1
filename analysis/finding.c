#include "analysis/finding.h"

#include "core/base/message.h"

#include <stdlib.h>

enum { MOST_FINDINGS = 10000 };

static const struct {
    const char *name, *summary;
} RULES[FINDING_RULE_COUNT] = {
    [FINDING_UNORDERED_ACCESS] =
        {"unordered_access",
         "Two commands use the same bytes, one of them writing, and nothing orders them."},
    [FINDING_HOST_MEMORY_IN_USE] =
        {"host_memory_in_use",
         "Host memory is changed or reused while a non-blocking transfer may still need it."},
    [FINDING_READ_NOT_AWAITED] = {"read_not_awaited",
                                  "The program never learns that a non-blocking read has ended."},
    [FINDING_HOST_POINTER_UNSYNCED] = {"host_pointer_unsynced",
                                       "CL_MEM_USE_HOST_PTR memory is changed with no map or transfer."},
    [FINDING_STALE_INPUT] = {"stale_input",
                             "A kernel reads an object whose host copy has changed since it was uploaded."},
    [FINDING_UNREAD_RESULT] = {"unread_result", "Launches write an object that nothing then reads."},
    [FINDING_USED_WHILE_MAPPED] = {"used_while_mapped", "A command uses bytes that a map forbids it to use."},
    [FINDING_NEVER_WRITTEN] = {"never_written", "A command reads bytes that nothing can have written."},
    [FINDING_ACCESS_FLAG] = {"access_flag",
                             "A kernel writes CL_MEM_READ_ONLY memory, or reads CL_MEM_WRITE_ONLY memory."},
    [FINDING_ARGUMENT_MISMATCH] = {"argument_mismatch", "An argument does not fit its parameter."},
    [FINDING_RELEASED_TOO_EARLY] = {"released_too_early", "An object is used outside its lifetime."},
    [FINDING_MISSING_FLUSH] = {"missing_flush", "The program waits for a command that was never flushed."},
    [FINDING_FAILED_CALL] = {"failed_call", "The program goes on after a failed enqueue or argument."},
    [FINDING_LEAK] = {"leak", "An object is never released."},
    [FINDING_OUT_OF_BOUNDS] = {"out_of_bounds", "A kernel reads or writes outside an object or an array."},
    [FINDING_UNINITIALISED] = {"uninitialised", "A kernel uses a value that nothing wrote."},
    [FINDING_DATA_RACE] =
        {"data_race", "Work-items touch the same bytes, one of them writing, with no barrier or atomic."},
    [FINDING_BARRIER_DIVERGENCE] = {"barrier_divergence", "Not all of a work-group reach a barrier."},
    [FINDING_MISALIGNED] = {"misaligned", "A kernel accesses a value at an address that its type forbids."},
    [FINDING_UNDEFINED_IMAGE_ACCESS] =
        {"undefined_image_access",
         "A kernel uses an image in a way that its sampler or format leaves undefined."},
    [FINDING_FIRST_NAN] = {"first_nan",
                           "A launch is the first to make a NaN or an infinity from finite inputs."}};

const char *finding_rule_name(enum finding_rule rule) {
    return RULES[rule].name;
}

const char *finding_rule_summary(enum finding_rule rule) {
    return RULES[rule].summary;
}

const char *severity_name(enum severity severity) {
    return (const char *[]){"error", "warning", "note"}[severity];
}

struct finding *findings_get(const struct findings *findings, uint64_t key) {
    return table_get(&findings->by_key, key | 1);
}

struct finding *findings_add(struct findings *findings, uint64_t key, const struct finding *finding) {
    if (findings->by_key.count >= (size_t)MOST_FINDINGS * (1 + (finding->severity == SEVERITY_ERROR))) {
        remarks_add(&findings->unchecked, "there are too many findings to list", 0);
        return NULL;
    }
    struct finding *added = table_add(&findings->by_key, key | 1, sizeof *added);
    buffer_append(&findings->items, &added, sizeof(struct finding *));
    if (!added || findings->items.failed)
        message_out_of_memory();
    *added = *finding;
    added->count = 1;
    return added;
}

void finding_set_line(struct finding *finding, const struct source_line *line) {
    if (!line->number || finding->source_line)
        return;
    finding->source_line = line->number;
    finding->source_file = message_copy(line->file);
    finding->source_text = message_copy(line->text);
}

static void locate(struct call_place *place, struct trace *trace) {
    if (place->module || place->file)
        return;
    sqlite3_stmt *row =
        DATABASE_SQL(&trace->database, "SELECT file, function, module, line FROM sites WHERE site = ?",
                     value_number(place->site));
    if (!database_step(&trace->database, row))
        return;
    place->file = message_copy((const char *)sqlite3_column_text(row, 0));
    place->function = message_copy((const char *)sqlite3_column_text(row, 1));
    place->module = message_copy((const char *)sqlite3_column_text(row, 2));
    place->line = sqlite3_column_int64(row, 3);
}

static int in_order(const void *first, const void *second) {
    const struct finding *a = *(struct finding *const *)first, *b = *(struct finding *const *)second;
    int errors = (b->severity == SEVERITY_ERROR) - (a->severity == SEVERITY_ERROR);
    if (errors || a->call != b->call)
        return errors ? errors : a->call < b->call ? -1 : 1;
    return a->other_call != b->other_call ? (a->other_call < b->other_call ? 1 : -1)
                                          : (int)a->rule - (int)b->rule;
}

void findings_finish(struct findings *findings, struct trace *trace) {
    EACH_FINDING (item, findings) {
        locate(&(*item)->place, trace);
        locate(&(*item)->other_place, trace);
    }
    if (findings->items.size)
        qsort(findings->items.data, BUFFER_COUNT(&findings->items, struct finding *),
              sizeof(struct finding *), in_order);
}

size_t findings_count(const struct findings *findings, enum severity severity) {
    size_t count = 0;
    EACH_FINDING (item, findings)
        count += (*item)->severity == severity;
    return count;
}

static void free_place(struct call_place *place) {
    free(place->file);
    free(place->function);
    free(place->module);
}

static void free_finding(void *item) {
    struct finding *finding = item;
    free_place(&finding->place);
    free_place(&finding->other_place);
    free(finding->kernel);
    free(finding->source_text);
    free(finding->source_file);
    buffer_free(&finding->message);
    buffer_free(&finding->fix);
    free(finding);
}

void findings_free(struct findings *findings) {
    table_free(&findings->by_key, free_finding);
    buffer_free(&findings->items);
    remarks_free(&findings->unchecked);
    remarks_free(&findings->waived);
}
