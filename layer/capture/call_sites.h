/* The places in the program that make calls. */
#pragma once

#include <stdint.h>

/* The address in the program behind a wrapper's return address. The trace learns of its module the first
 * time. */
uint64_t call_sites_note(void *return_address);

/* Tells the writer of another address on the stack. */
void call_sites_describe(uint64_t address);

void call_sites_forget(void);
