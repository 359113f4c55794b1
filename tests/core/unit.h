/* What the unit tests share. */
#pragma once

#include "core/base/buffer.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN(...) cmocka_run_group_tests(((const struct CMUnitTest[]){__VA_ARGS__}), NULL, NULL)
#define CASE cmocka_unit_test

/* Checks a buffer's text, and frees it. */
#define assert_text(buffer, expected)                       \
    do {                                                    \
        assert_string_equal(buffer_text(buffer), expected); \
        buffer_free(buffer);                                \
    } while (0)
