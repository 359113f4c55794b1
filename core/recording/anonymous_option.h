/* The options --anonymous and --no-anonymous, of the commands that write a file to be sent. */
#pragma once

#include <argp.h>

/* An argp child whose input is a `bool *`, which it sets unless --no-anonymous comes last. */
extern const struct argp anonymous_argp;
