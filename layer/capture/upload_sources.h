/* Notices a program that changes the source of a non-blocking upload too early. It is checked once, at the
 * first moment at which the program could learn that the upload has ended. Any thread may call. */
#pragma once

#include "layer/capture/invocation.h"

/* After the upload was enqueued, with an event. */
void upload_sources_watch(const struct invocation *invocation, const struct data *data, const char *source,
                          uint64_t size);

/* A command will change or take away this memory, which is no fault of the host's. */
void upload_sources_excuse(const char *start, uint64_t size);

void upload_sources_forget(void);
