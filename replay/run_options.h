/* The options of every command that runs a trace: the device under test, and what to change on it. */
#pragma once

#include "replay/run/pass_settings.h"

#include <argp.h>

/* Its input is a struct pass_settings. */
extern const struct argp run_argp;

/* Sets `trace` from the command's one argument, and exits with a message at any other number of them. Returns
 * ARGP_ERR_UNKNOWN for other keys. */
error_t run_options_take_trace(struct pass_settings *settings, int key, const char *value,
                               const struct argp_state *state);

/* Opens the trace, checks the settings against it, and gives them a folder. NULL, with `error` set, on
 * failure. */
struct trace *run_options_open(struct pass_settings *settings, struct error *error);

/* With no --timeout, makes a wait a hang after `seconds` and a multiple of the longest recorded command. */
void run_options_limit_waits(struct pass_settings *settings, struct trace *trace, double seconds);
