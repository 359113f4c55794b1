/* The words of CLTAPE, and the words of build options. Input: the text. */
#include "core/options.h"
#include "core/includes.h"
#include "tests/fuzz/fuzz.h"

static void reject(const char *word, size_t length) {
    struct options untouched = {0};
    REQUIRE(length && !options_apply(&untouched, word, length));
    REQUIRE(!untouched.flags && !untouched.max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct options options = {0};
    char *text = strndup((const char *)data, size);
    options_apply(&options, (const char *)data, size);
    options_parse(&options, text, reject);
    REQUIRE(!options.max_size == !(options.flags & OPTION_MAX_SIZE) && options.max_size <= INT64_MAX);

    struct buffer word = {0};
    for (const char *at = text, *rest; (rest = includes_next_option(at, &word)); at = rest)
        REQUIRE(rest > at && word.size <= (size_t)(rest - at));
    buffer_free(&word);
    free(text);
    return 0;
}
