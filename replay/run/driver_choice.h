/* A device that is given as icd:PATH or icd:PATH:D, where PATH is a driver's library or an .icd file. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Before a process's first OpenCL call: has the loader load the drivers that `devices` name in that way, and
 * no others. Each such text is replaced by its D, or by the driver's first device. It writes in `folder`. */
bool driver_choice_apply(struct buffer *devices, const char *folder, struct error *error);

/* Oclgrind as such a device, or NULL if it is not installed. */
const char *driver_choice_oclgrind(void);
