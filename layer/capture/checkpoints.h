/* The layer's part of keep_last: stores what each live object holds, when the writer asks for it. */
#pragma once

/* At the end of each call. */
void checkpoints_take_if_due(void);

void checkpoints_forget(void);
