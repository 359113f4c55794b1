/* Replays many traces, each in a process of its own, so that one's crash or hang does not stop the others. */
#pragma once

#include "replay/suite/one_trace.h"

/* Appends a struct suite_entry for a file, or for each *.cltape in a folder and below it, by name. */
bool many_traces_list(struct buffer *entries, const char *path, const char *output_folder,
                      struct error *error);

/* `request->output` is a folder. With `prints`, it prints each entry's line as soon as those before it have
 * theirs. */
void many_traces_replay(const struct replay_request *request, struct buffer *entries, size_t jobs,
                        bool prints);
