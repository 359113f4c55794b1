#include "core/base/text.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

static locale_t utf8;

static void load_utf8(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* The length of a printable character past ASCII, or 0. The process may have any locale of its own. */
static size_t character_length(const char *at, size_t left) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    wchar_t code = 0;
    locale_t own = uselocale(utf8);
    size_t length = mbrtowc(&code, at, left, &(mbstate_t){0});
    uselocale(own);
    return length <= left && code >= 0xA0 && code <= 0x10FFFF ? length : 0;
}

size_t text_printable(const char *bytes, size_t size, const char *special) {
    size_t at = 0, step = 1;
    for (; at < size && step; at += step)
        step = (uint8_t)bytes[at] >= 0x80
                   ? character_length(bytes + at, size - at)
                   : bytes[at] >= ' ' && bytes[at] != 0x7F && !strchr(special, bytes[at]);
    return at;
}

void text_plain(struct buffer *out, const char *bytes, size_t size, bool lines) {
    for (size_t at = 0; at < size; at++) {
        size_t run = text_printable(bytes + at, size - at, "");
        buffer_append(out, bytes + at, run);
        if ((at += run) == size)
            break;
        if (lines && (bytes[at] == '\n' || bytes[at] == '\t'))
            buffer_append(out, bytes + at, 1);
        else if (!(lines && bytes[at] == '\r' && at + 1 < size && bytes[at + 1] == '\n'))
            buffer_printf(out, "\\x%02x", (uint8_t)bytes[at]);
    }
}

void text_shell(struct buffer *out, const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./";
    const char *quote = *word && !word[strspn(word, PLAIN)] ? "" : "'";
    buffer_puts(out, quote);
    for (; *word; word++)
        buffer_append(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_puts(out, quote);
}

void text_hex(struct buffer *out, const void *bytes, size_t size) {
    char *room = buffer_extend(out, size * 2);
    for (size_t i = 0; room && i < size; i++) {
        room[2 * i] = "0123456789abcdef"[((const uint8_t *)bytes)[i] >> 4];
        room[2 * i + 1] = "0123456789abcdef"[((const uint8_t *)bytes)[i] & 15];
    }
}

void text_number(struct buffer *out, uint64_t number) {
    buffer_printf(out, "%llu", (unsigned long long)number);
}

/* Three significant digits or so, printed as integers: the recorded program may have set a locale. */
static struct text_short scaled(double amount, double step, const char *const *units) {
    while (amount >= step && units[1]) {
        amount /= step;
        units++;
    }
    unsigned long long hundredths =
        amount > 0 && amount < 1e17 ? (unsigned long long)(amount * 100 + 0.5) : 0;
    unsigned long long tenths = hundredths ? (unsigned long long)(amount * 10 + 0.5) : 0;
    struct text_short result;
    if (amount < 10 && hundredths % 10)
        snprintf(result.text, sizeof result.text, "%llu.%02llu %s", hundredths / 100, hundredths % 100,
                 *units);
    else if (amount < 100 && tenths % 10)
        snprintf(result.text, sizeof result.text, "%llu.%llu %s", tenths / 10, tenths % 10, *units);
    else
        snprintf(result.text, sizeof result.text, "%llu %s",
                 hundredths ? (unsigned long long)(amount + 0.5) : 0, *units);
    return result;
}

struct text_short text_size(uint64_t bytes) {
    return scaled((double)bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct text_short text_duration(double nanoseconds) {
    return scaled(nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

/* sigabbrev_np() needs glibc 2.32. */
struct text_short text_signal(int number) {
#define NAMED(signal) [signal] = #signal
    static const char *const NAMES[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP), NAMED(SIGABRT),
        NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2),
        NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
    const char *name = number > 0 && (size_t)number < COUNT_OF(NAMES) ? NAMES[number] : NULL;
    struct text_short text;
    if (name)
        snprintf(text.text, sizeof text.text, "%s", name);
    else
        snprintf(text.text, sizeof text.text, "signal %d", number);
    return text;
}
