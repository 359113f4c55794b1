/* Reaches the writer of a program that is being recorded, through its ring. The program notices nothing. */
#pragma once

#include "core/base/error.h"
#include "core/recording/ring.h"

/* The ring of this process, or of the one recorded process among its descendants. NULL, with `error` set, if
 * there is none or several. */
struct ring *running_writer_find(int pid, struct error *error);

/* Returns once the trace holds all that the program had done before. */
bool running_writer_catch_up(struct ring *ring, struct error *error);
