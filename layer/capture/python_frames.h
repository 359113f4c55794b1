/* The calling thread's frames in CPython, if the program has one. It never waits for the interpreter's lock:
 * a thread that holds that may be waiting for this one. */
#pragma once

#include "layer/capture/frames.h"

void python_frames_take(struct frames *frames);

/* Whether an address lies in the interpreter. */
bool python_frames_holds(uint64_t address);
