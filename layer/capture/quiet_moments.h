/* Makes a moment at which no command is under way and no other thread is inside a call. Only keep_last uses
 * it. Every wait here has a time limit, so it needs nothing from the program in order to end. */
#pragma once

#include <stdbool.h>

/* Around each call that the program makes. The first waits while another thread has its quiet moment. */
void quiet_moments_enter(void);
void quiet_moments_leave(void);

/* From inside a call, outside any callback. If it returns true, quiet_moments_end() must follow. */
bool quiet_moments_begin(void);
void quiet_moments_end(void);

/* Whether a callback has made a call since. It may be holding up one of the driver's threads. */
bool quiet_moments_hold_callback(void);

void quiet_moments_forget(void);
