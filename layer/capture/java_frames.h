/* The calling thread's frames in a Java virtual machine, if the program has one, through the JVM Tool
 * Interface. */
#pragma once

#include "layer/capture/frames.h"

void java_frames_take(struct frames *frames);
