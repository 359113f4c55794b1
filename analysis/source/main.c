/* cltape-source: reads a request on its standard input, and writes what Clang shows of the kernels to its
 * standard output. It is a process of its own because drivers bring their own LLVM, and because a source may
 * be hostile. */
#include "analysis/source/image_calls.h"
#include "analysis/source/kernels.h"
#include "analysis/source/logging.h"
#include "analysis/source/saturation.h"
#include "analysis/source/translation.h"
#include "core/base/message.h"
#include "core/source/redact.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_SECONDS = 20, MOST_COMPILER_MACROS = 12 };
#define MOST_BYTES ((rlim_t)2 << 30)

struct job {
    struct request request;
    struct conditionals conditionals;
    struct buffer rows;
    bool **is_read; /* for each file of each unit */
};

static bool is_relaxed(const struct request_unit *unit) {
    return strstr(unit->options, "-cl-fast-relaxed-math") ||
           strstr(unit->options, "-cl-unsafe-math-optimizations");
}

/* Adds what one reading shows, unless a unit does not parse. */
static bool read_once(struct job *job, const struct reading *reading, struct error *error) {
    const struct request_unit *units = BUFFER_ITEMS(&job->request.units, struct request_unit);
    size_t count = BUFFER_COUNT(&job->request.units, struct request_unit), parsed = 0;
    CXTranslationUnit *translations = message_allocate(count * sizeof(CXTranslationUnit));
    struct kernels kernels = {.types.out = &job->rows, .vary_by_device = job->conditionals.vary};
    while (parsed < count &&
           (translations[parsed] = translation_parse(&units[parsed], &job->conditionals, reading, error))) {
        functions_declare(&kernels.functions, translations[parsed], is_relaxed(&units[parsed]));
        parsed++;
    }
    VALUES_ROW(&job->rows, value_number(FACT_READING));
    for (size_t i = 0; parsed == count && i < count; i++) {
        kernels_describe(&kernels, &units[i], translations[i]);
        translation_mark_read(translations[i], &units[i], job->is_read[i]);
    }
    for (size_t i = 0; i < parsed; i++)
        clang_disposeTranslationUnit(translations[i]);
    functions_free(&kernels.functions);
    table_free(&kernels.types.numbers, NULL);
    free(translations);
    return parsed == count;
}

static bool asks_for(const struct job *job, enum macro_kind kind) {
    const struct macro *macro;
    for (size_t cursor = 0; (macro = table_next(&job->conditionals.macros, &cursor));)
        if (macro->kind == kind && macro->decides)
            return true;
    return false;
}

/* With no -cl-std, the specification has compilers take OpenCL C 1.2, but some take the newest that the
 * device has. */
static bool read_in_some_language(struct job *job, struct reading reading, struct error *error) {
    bool is_named = translation_language(BUFFER_ITEMS(&job->request.units, struct request_unit));
    reading.language = 120;
    bool parses = read_once(job, &reading, error);
    reading.language = reading.device->version >= 300 ? 300 : 200;
    if (!is_named && reading.device->version >= 200 && (!parses || asks_for(job, MACRO_FEATURE)))
        parses |= read_once(job, &reading, &(struct error){0});
    return parses;
}

/* A branch that a compiler's own macro opens may be the one that was compiled, so each such macro gets a
 * reading. */
static bool read_for_device(struct job *job, const struct request_device *device, struct error *error) {
    bool parses = read_in_some_language(job, (struct reading){.device = device}, error);
    const struct macro *macro;
    for (size_t cursor = 0, count = 0; parses && (macro = table_next(&job->conditionals.macros, &cursor));) {
        if (macro->kind != MACRO_COMPILER || !macro->decides || macro->is_defined)
            continue;
        parses = ++count <= MOST_COMPILER_MACROS
                     ? read_in_some_language(job, (struct reading){device, .raised = macro}, error)
                     : error_set(error, "it asks for more than %d macros that only a compiler knows",
                                 MOST_COMPILER_MACROS);
    }
    return parses;
}

static void put_unread(struct job *job) {
    bool **is_read = job->is_read;
    BUFFER_EACH (const struct request_unit, unit, &job->request.units) {
        conditionals_spread_reads(&job->conditionals, unit, *is_read);
        const bool *item = *is_read++;
        BUFFER_EACH (const struct request_file, file, &unit->files)
            if (!*item++ && file->is_numbered)
                VALUES_ROW(&job->rows, value_number(FACT_UNREAD), value_number(unit->build),
                           value_number(file->number));
    }
}

static void do_task(struct job *job) {
    __typeof__(&logging_rewrite) task = job->request.task == REQUEST_WATCH      ? logging_rewrite
                                        : job->request.task == REQUEST_SATURATE ? saturation_rewrite
                                                                                : image_calls_find;
    struct reading reading = {BUFFER_ITEMS(&job->request.devices, struct request_device), .language = 120};
    struct error error = {0};
    if (!read_once(job, &reading, &(struct error){0}))
        reading.language = reading.device->version >= 300 ? 300 : 200;
    buffer_clear(&job->rows);
    VALUES_ROW(&job->rows, VALUE_OF_NULL);
    if (task(&job->request, &job->conditionals, reading, &job->rows, &error))
        return;
    buffer_clear(&job->rows);
    VALUES_ROW(&job->rows, value_text(error.text));
}

static void find_facts(struct job *job) {
    struct error error = {0};
    bool parses = true;
    BUFFER_EACH (const struct request_device, device, &job->request.devices) {
        error = parses ? (struct error){0} : error;
        if (parses && (job->conditionals.vary || (const char *)device == job->request.devices.data))
            parses = read_for_device(job, device, &error);
    }
    if (parses) {
        put_unread(job);
        return;
    }
    static struct buffer problem;
    buffer_clear(&job->rows);
    redact_message(&problem, error.text); /* it may be sent on with the trace */
    VALUES_ROW(&job->rows, value_number(FACT_PROBLEM), value_text(buffer_text(&problem)));
}

int main(void) {
    static struct job job;
    static struct buffer input;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_BYTES, MOST_BYTES});
    alarm(MOST_SECONDS);
    if (isatty(STDIN_FILENO) || !buffer_read(&input, STDIN_FILENO, VALUE_MAX_COUNT) ||
        !request_read(&job.request, value_of_buffer(&input)))
        return message_fail("cltape-source is started by cltape, and takes its requests only");
    bool **is_read = job.is_read =
        message_allocate(BUFFER_COUNT(&job.request.units, struct request_unit) * sizeof *is_read);
    BUFFER_EACH (const struct request_unit, unit, &job.request.units)
        *is_read++ = message_allocate(BUFFER_COUNT(&unit->files, struct request_file) + 1);
    conditionals_find(&job.conditionals, &job.request);
    if (job.request.kernel)
        do_task(&job);
    else
        find_facts(&job);
    /* Not exit(), which would spend time on taking LLVM apart. */
    _exit(job.rows.failed || fwrite(job.rows.data, 1, job.rows.size, stdout) != job.rows.size ||
                  fflush(stdout)
              ? EXIT_TROUBLE
              : 0);
}
