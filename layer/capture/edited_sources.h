/* The recording word `sources`: gives the driver edited sources in place of the program's. */
#pragma once

#include "layer/capture/invocation.h"

/* Before a program is made from `original`. Replaces the call's strings if the folder has an edited form. */
void edited_sources_replace(struct invocation *invocation, const struct buffer *original);

/* Programs keep binaries for their next run, which must not get the edits. So a query for them goes to a twin
 * that is built from the program's own source. */
hook edited_sources_before_query;

/* At exit: names the files that were not used. */
void edited_sources_report(void);

/* In a forked child. */
void edited_sources_forget(void);
