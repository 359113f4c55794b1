/* Oclgrind reports invalid accesses and races in a log. Each report is tied to the launch that was running.
 */
#pragma once

#include "replay/run/player.h"

/* Before any driver is loaded. */
void simulator_prepare(struct player *player);

/* Passes on what is new in the log, and blames the last launch for it. */
void simulator_check(struct player *player);

/* Oclgrind knows only those bytes of an object to be initialised that the host's last write had. So this
 * writes all of them again. */
void simulator_before_launch(struct player *player);

/* In the pass's folder. */
#define SIMULATOR_LOG "oclgrind.log"
