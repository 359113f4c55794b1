/* Which objects an extract needs: those that its commands use, and those that they are made from. */
#pragma once

#include "schema/trace.h"

/* A zeroed struct is empty. */
struct needs {
    struct table objects[OBJECT_COUNT];
};

/* Takes each call that succeeded, to learn what each object is made from. */
void needs_observe(struct needs *needs, struct trace *trace, const struct call *call);

void needs_add(struct needs *needs, enum api_object type, uint64_t id);
bool needs_has(const struct needs *needs, enum api_object type, uint64_t id);
void needs_free(struct needs *needs);
