/* What the user changes in a replay's kernels: their sources, build options, work-group sizes and arguments.
 */
#pragma once

#include "core/model/objects.h"
#include "schema/sources.h"
#include "schema/trace.h"

struct changes {
    struct buffer build_options, dropped_options, local_sizes; /* const char *, as the user wrote them */
    struct buffer arguments;                                   /* struct argument_change */
    const char *sources;                                       /* an absolute path, or NULL */
    struct buffer
        banned_options;  /* const char *: taken out of the recorded options and the added ones alike */
    const char *prelude; /* lines to put before each source, or NULL */
};

/* A change that names nothing in the trace would be ignored, and the replay would seem to say more than it
 * does. */
bool changes_check(const struct changes *changes, struct trace *trace, struct error *error);

static inline bool changes_affect_builds(const struct changes *changes) {
    return changes->build_options.size || changes->dropped_options.size || changes->sources ||
           changes->prelude || changes->banned_options.size;
}

static inline bool changes_exist(const struct changes *changes) {
    return changes_affect_builds(changes) || changes->local_sizes.size || changes->arguments.size;
}

/* A copy with lists of its own, which can grow. The texts are shared. */
struct changes changes_copy(const struct changes *changes);
void changes_free(struct changes *changes);

/* Gives a file the text of the one with its name in the --sources folder. Returns whether that is another
 * text. */
bool changes_edit_file(const struct changes *changes, struct source_file *file, struct error *error);

/* sources_options(), with the changes. `dropped` gets the options that the user dropped. */
bool changes_options(const struct changes *changes, const struct sources *sources, const char *recorded,
                     struct buffer *out, struct buffer *dropped, struct error *error);

/* For the parser: `changes` must outlive it. */
struct source_change changes_of_source(const struct changes *changes);

/* From here on, what this reader knows of a kernel holds for the changed one too. `changes` must outlive it.
 */
void changes_widen_facts(const struct changes *changes, struct trace *trace);

/* Gives a launch the --local-size of its kernel, and returns that as it was written, or NULL. The call then
 * points to `sizes`. */
const char *changes_apply_local_size(const struct changes *changes, const struct objects *objects,
                                     struct call *call, uint64_t sizes[3]);
