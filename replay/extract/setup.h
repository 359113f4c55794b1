/* The calls of an extract that make its objects, and set its kernels' arguments. */
#pragma once

#include "replay/extract/selection.h"
#include "schema/emit.h"

/* The session, and the devices as `devices` describes them. */
void setup_session(struct emitter *emitter, const struct selection *selection, struct trace *devices,
                   bool hangs);

/* Repeats the walk's current call if it makes, builds or retires something that the selection needs. Memory
 * is made with no contents and no limits on the host's access. */
void setup_call(struct emitter *emitter, const struct selection *selection, const struct walk *walk);

/* Makes the queue, in order, unless it is there. */
void setup_queue(struct emitter *emitter, const struct selection *selection, uint64_t id);

/* Gives the new trace's kernel the arguments that the recorded one has. */
void setup_arguments(struct emitter *emitter, const struct kernel *recorded);

/* Releases the object, if the new trace has it. */
void setup_release(struct emitter *emitter, const struct memory *memory);
