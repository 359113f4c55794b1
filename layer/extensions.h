/* Wraps the function pointers that a program looks up, which would bypass the layer. */
#pragma once

/* A function that records its calls and forwards them to `target`. For a name that the API description lacks,
 * a call is recorded by name, and as a gap unless it is harmless. */
void *extensions_wrap(const char *name, void *target);

/* In a forked child. Wrapped functions stay so. */
void extensions_forget(void);
