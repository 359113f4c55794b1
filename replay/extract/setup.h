/* The calls of an extract that make its objects, and set its kernels' arguments. */
#pragma once

#include "replay/extract/emit.h"
#include "replay/extract/script.h"

/* The session and the devices. */
void setup_session(struct emitter *emitter, const struct script *script);

/* Repeats the walk's current call if it makes, builds or retires something that the plan needs. Memory is
 * made with no contents and no limits on the host's access. */
void setup_call(struct emitter *emitter, const struct script *script, const struct walk *walk);

/* Makes the queue, in order, unless it is there. */
void setup_queue(struct emitter *emitter, const struct plan *plan, uint64_t id);

/* Gives the new trace's kernel the arguments that the recorded one has. */
void setup_arguments(struct emitter *emitter, const struct kernel *recorded);

/* Releases the object, if the new trace has it. */
void setup_release(struct emitter *emitter, const struct memory *memory);
