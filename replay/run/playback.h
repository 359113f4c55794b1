/* Runs the steps of a trace's plan on this machine's devices, from one thread. */
#pragma once

#include "replay/run/pass_report.h"
#include "replay/run/pass_settings.h"

/* The whole of a pass, in the child. Fills the report, and the scratch file at `results`. */
void playback_run(const struct pass_settings *settings, const char *results, struct pass_report *report);
