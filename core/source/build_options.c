#include "core/source/build_options.h"

enum value_form { NO_VALUE, JOINED, APART, JOINED_OR_APART };

/* Drivers hand most options on to Clang. Where one name starts another, the longer comes first. */
static const struct {
    const char *name;
    enum value_form form;
    enum build_option_kind kind;
} KNOWN[] = {
    {"-D", JOINED_OR_APART, BUILD_OPTION_DEFINE},
    {"-I", JOINED_OR_APART, BUILD_OPTION_FOLDER},
    {"-isystem", JOINED_OR_APART, BUILD_OPTION_FOLDER},
    {"-iquote", JOINED_OR_APART, BUILD_OPTION_FOLDER},
    {"-idirafter", JOINED_OR_APART, BUILD_OPTION_FOLDER},
    {"--include-directory=", JOINED, BUILD_OPTION_FOLDER},
    {"-include-pch", APART, BUILD_OPTION_OTHER_FILE},
    {"-include", JOINED_OR_APART, BUILD_OPTION_INCLUDE},
    {"--include=", JOINED, BUILD_OPTION_INCLUDE},
    {"-o", APART, BUILD_OPTION_OUTPUT},
    {"-s", APART, BUILD_OPTION_OUTPUT}, /* Intel: where a debugger finds the source */
    {"-dependency-file", APART, BUILD_OPTION_OUTPUT},
    {"-dependency-dot", APART, BUILD_OPTION_OUTPUT},
    {"-header-include-file", APART, BUILD_OPTION_OUTPUT},
    {"-diagnostic-log-file", APART, BUILD_OPTION_OUTPUT},
    {"-serialize-diagnostic-file", APART, BUILD_OPTION_OUTPUT},
    {"--serialize-diagnostics", APART, BUILD_OPTION_OUTPUT},
    {"-opt-record-file", APART, BUILD_OPTION_OUTPUT},
    {"-stats-file=", JOINED, BUILD_OPTION_OUTPUT},
    {"-foptimization-record-file=", JOINED, BUILD_OPTION_OUTPUT},
    {"-ftime-trace", JOINED, BUILD_OPTION_OUTPUT},
    {"-save-temps", JOINED, BUILD_OPTION_OUTPUT},
    {"-dump-opt-", JOINED, BUILD_OPTION_OUTPUT},
    {"-MD", NO_VALUE, BUILD_OPTION_OUTPUT},
    {"-MMD", NO_VALUE, BUILD_OPTION_OUTPUT},
    {"-MP", NO_VALUE, BUILD_OPTION_OUTPUT},
    {"-MF", JOINED_OR_APART, BUILD_OPTION_OUTPUT},
    {"-MJ", JOINED_OR_APART, BUILD_OPTION_OUTPUT},
    {"-MQ", JOINED_OR_APART, BUILD_OPTION_OUTPUT},
    {"-MT", JOINED_OR_APART, BUILD_OPTION_OUTPUT},
    {"-imacros", JOINED_OR_APART, BUILD_OPTION_OTHER_FILE},
    {"-mlink-builtin-bitcode", APART, BUILD_OPTION_OTHER_FILE},
    {"-mlink-bitcode-file", APART, BUILD_OPTION_OTHER_FILE},
    {"-ivfsoverlay", APART, BUILD_OPTION_OTHER_FILE},
    {"-load", APART, BUILD_OPTION_OTHER_FILE},
    {"--config", JOINED_OR_APART, BUILD_OPTION_OTHER_FILE},
    {"-fplugin=", JOINED, BUILD_OPTION_OTHER_FILE},
    {"-fpass-plugin=", JOINED, BUILD_OPTION_OTHER_FILE},
    {"@", JOINED, BUILD_OPTION_OTHER_FILE},
};

/* Appends the next word without its quotes, and returns where the rest starts. */
static const char *append_word(const char *at, struct buffer *word) {
    static const char BLANKS[] = " \t\r\n";
    at += strspn(at, BLANKS);
    for (bool quoted = false; *at && (quoted || !strchr(BLANKS, *at)); at++) {
        if (*at == '"')
            quoted = !quoted;
        else
            buffer_append(word, at, 1);
    }
    return at;
}

bool build_options_next(const char **options, struct build_option *option) {
    if (!*options || !(*options)[strspn(*options, " \t\r\n")])
        return false;
    buffer_clear(&option->word);
    option->text = *options;
    *options = append_word(*options, &option->word);
    /* Any other name of a file, having no slash, can only mean one in the compiler's working folder. */
    option->kind = strchr(buffer_text(&option->word), '/') ? BUILD_OPTION_OTHER_FILE : BUILD_OPTION_PLAIN;
    option->value_at = 0;
    for (size_t i = 0; !option->value_at && i < COUNT_OF(KNOWN); i++) {
        size_t length = strlen(KNOWN[i].name);
        bool bare = option->word.size == length;
        if (strncmp(buffer_text(&option->word), KNOWN[i].name, length) != 0 ||
            !(bare || (KNOWN[i].form & JOINED)))
            continue;
        option->kind = KNOWN[i].kind;
        option->value_at = length;
        if (bare && (KNOWN[i].form & APART))
            *options = append_word(*options, &option->word);
    }
    option->size = *options - option->text;
    return true;
}
