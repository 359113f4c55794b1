/* Oclgrind reports invalid accesses and races in a log. Each report is tied to the launch that was running.
 */
#pragma once

#include "replay/run/player.h"

/* Before any driver is loaded. */
void simulator_prepare(struct player *player);

/* Passes on what is new in the log, and blames the last launch for it. */
void simulator_check(struct player *player);

/* In the pass's folder. */
#define SIMULATOR_LOG "oclgrind.log"
