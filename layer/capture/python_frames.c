#include "layer/capture/python_frames.h"

#include "layer/transport/channel.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A function of the interpreter's, which it is sure to have. */
#define PYTHON(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name))

static void *_Atomic this_thread_state;

static void add(struct frames *frames, const char *function, const char *file, uint64_t line) {
    struct buffer key = {0};
    bool is_new;
    buffer_printf(&key, "%s\n%s\n%llu", function, file, (unsigned long long)line);
    uint64_t id = frames->sites[frames->count++] = frames_id(buffer_text(&key), key.size, &is_new);
    if (is_new)
        CHANNEL_NOTE(NOTE_PLACE, value_number(id), value_text(function), value_text(file),
                     value_number(line));
    buffer_free(&key);
}

/* Turns \xe9, \u20ac and \U0001f600 into UTF-8, in place. The C library's way depends on the program's
 * locale. */
static char *unescape(char *text) {
    char *to = text;
    for (const char *at = text; *at;) {
        int digits = *at != '\\' ? 0 : at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        if (!digits || strspn(at + 2, "0123456789abcdef") < (size_t)digits) {
            *to++ = *at++;
            continue;
        }
        char number[9] = {0};
        unsigned long code = strtoul(memcpy(number, at + 2, digits), NULL, 16);
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        for (*to++ = (char)(more ? 0xFF80 >> more | code >> 6 * more : code); more--;)
            *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
        at += 2 + digits;
    }
    *to = 0;
    return text;
}

/* This is what Python's handler for crashes uses: it needs no lock, and changes nothing. A line is: File
 * "a.py", line 3 in f */
static void take_from_dump(struct frames *frames, void (*dump)(int, void *), void *state) {
    static const char START[] = "  File \"", MIDDLE[] = "\", line ";
    struct buffer text = {0};
    int fd = memfd_create("stack", MFD_CLOEXEC);
    if (fd < 0)
        return;
    dump(fd, state);
    lseek(fd, 0, SEEK_SET);
    buffer_read(&text, fd, SIZE_MAX);
    close(fd);
    for (char *rest = text.data, *line; frames->count < MOST_FRAMES && (line = strsep(&rest, "\n"));) {
        char *middle = strncmp(line, START, strlen(START)) ? NULL : strstr(line, MIDDLE),
             *name = middle ? strstr(middle, " in ") : NULL;
        if (!name)
            continue;
        *middle = 0;
        add(frames, unescape(name + strlen(" in ")), unescape(line + strlen(START)),
            strtoull(middle + strlen(MIDDLE), NULL, 10));
    }
    buffer_free(&text);
}

static void add_frame_object(struct frames *frames, void *frame) {
    void *code = PYTHON(void *, PyFrame_GetCode, void *)(frame);
    void *names[] = {PYTHON(void *, PyObject_GetAttrString, void *, const char *)(code, "co_name"),
                     PYTHON(void *, PyObject_GetAttrString, void *, const char *)(code, "co_filename")};
    const char *function = names[0] ? PYTHON(const char *, PyUnicode_AsUTF8, void *)(names[0]) : NULL;
    const char *file = names[1] ? PYTHON(const char *, PyUnicode_AsUTF8, void *)(names[1]) : NULL;
    add(frames, function ? function : "?", file ? file : "?",
        PYTHON(int, PyFrame_GetLineNumber, void *)(frame));
    PYTHON(void, Py_DecRef, void *)(names[0]);
    PYTHON(void, Py_DecRef, void *)(names[1]);
    PYTHON(void, Py_DecRef, void *)(code);
}

/* Python 3.13 and later keep that function to themselves. Their frames can be had only with the lock: if this
 * thread holds it, or is the only one. */
static void take_from_objects(struct frames *frames, void *state) {
    void *interpreter = PYTHON(void *, PyThreadState_GetInterpreter, void *)(state);
    bool is_alone = PYTHON(void *, PyInterpreterState_ThreadHead, void *)(interpreter) == state &&
                    !PYTHON(void *, PyThreadState_Next, void *)(state);
    if (!is_alone && !PYTHON(int, PyGILState_Check, void)())
        return;
    int held = PYTHON(int, PyGILState_Ensure, void)();
    void *exception = PYTHON(void *, PyErr_GetRaisedException, void)();
    for (void *frame = PYTHON(void *, PyThreadState_GetFrame, void *)(state), *back; frame; frame = back) {
        add_frame_object(frames, frame);
        back = frames->count < MOST_FRAMES ? PYTHON(void *, PyFrame_GetBack, void *)(frame) : NULL;
        PYTHON(void, Py_DecRef, void *)(frame);
    }
    PYTHON(void, PyErr_SetRaisedException, void *)(exception);
    PYTHON(void, PyGILState_Release, int)(held);
}

void python_frames_take(struct frames *frames) {
    static _Atomic uint64_t loads[3];
    static void *_Atomic dump, *_Atomic since_3_12;
    frames->count = 0;
    if (!frames_find_symbol("PyGILState_GetThisThreadState", &this_thread_state, &loads[0]) ||
        !PYTHON(int, Py_IsInitialized, void)())
        return;
    void *state = ((void *(*)(void))this_thread_state)();
    if (state && frames_find_symbol("_Py_DumpTraceback", &dump, &loads[1]))
        take_from_dump(frames, (void (*)(int, void *))dump, state);
    else if (state && frames_find_symbol("PyErr_GetRaisedException", &since_3_12, &loads[2]))
        take_from_objects(frames, state);
}

bool python_frames_holds(uint64_t address) {
    Dl_info ours, theirs;
    return this_thread_state && dladdr(this_thread_state, &ours) && dladdr((void *)address, &theirs) &&
           ours.dli_fbase == theirs.dli_fbase;
}
