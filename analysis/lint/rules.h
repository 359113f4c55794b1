/* The rules of lint. docs/lint.md says what each is about. */
#pragma once

#include "analysis/lint/linting.h"

extern const struct lint_rule unordered_access_rule, host_memory_in_use_rule, read_not_awaited_rule,
    host_pointer_unsynced_rule, stale_input_rule, unread_result_rule, used_while_mapped_rule,
    never_written_rule, access_flag_rule, argument_mismatch_rule, released_too_early_rule, missing_flush_rule,
    failed_call_rule, leak_rule;
