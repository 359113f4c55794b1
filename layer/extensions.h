/* Wraps the function pointers that a program looks up, which would bypass the layer. */
#pragma once

/* A function that records its calls and forwards them to `target`. For a name that the API description lacks,
 * a call is recorded as a gap. */
void *extensions_wrap(const char *name, void *target);
