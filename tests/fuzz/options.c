/* The words of CLTAPE, and the words of build options. Input: the text. */
#include "core/recording/options.h"
#include "core/source/build_options.h"
#include "core/source/redact.h"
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

    struct build_option option = {0};
    struct buffer redacted = {0};
    for (const char *rest = text; build_options_next(&rest, &option);)
        REQUIRE(option.size && option.word.size <= option.size && option.value_at <= option.word.size);
    redact_options(&redacted, text);
    redact_command(&redacted, text);
    redact_message(&redacted, text);
    redact_source(&redacted, text);
    build_option_free(&option);
    buffer_free(&redacted);
    free(text);
    return 0;
}
