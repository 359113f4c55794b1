/* The return addresses on the calling thread's stack. */
#pragma once

#include "layer/capture/frames.h"

/* From `site` outwards. */
void native_frames_take(struct frames *frames, uint64_t site);
