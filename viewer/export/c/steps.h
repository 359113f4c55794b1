/* Finds the lines of C for each step of a plan. */
#pragma once

#include "viewer/export/c/main_file.h"

void steps_write(struct main_file *file, const struct step *step);
