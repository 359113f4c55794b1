/* The interfaces are tables of functions whose positions the specifications fix, so no JDK is needed to build
 * this. */
#include "layer/capture/java_frames.h"

#include "layer/transport/channel.h"

#include <stdatomic.h>

enum { JNI_1_2 = 0x10002, JVMTI_1_2 = 0x30010200, SOURCE_FILES = 1 << 11, LINE_NUMBERS = 1 << 12 };
enum {
    VM_GET_ENV = 6,
    JNI_DELETE_LOCAL_REF = 23,
    TOOL_DEALLOCATE = 46,
    TOOL_GET_CLASS_SIGNATURE = 47,
    TOOL_GET_SOURCE_FILE_NAME = 49,
    TOOL_GET_METHOD_NAME = 63,
    TOOL_GET_METHOD_DECLARING_CLASS = 64,
    TOOL_GET_LINE_NUMBER_TABLE = 69,
    TOOL_GET_STACK_TRACE = 103,
    TOOL_ADD_CAPABILITIES = 141
};

#define JAVA(interface, position, ...) ((int (*)(void *, __VA_ARGS__))(*(void ***)(interface))[position])

struct java_frame {
    void *method;
    int64_t location;
};

struct java_line {
    int64_t start;
    int32_t number;
};

static uint64_t line_of(void *tool, const struct java_frame *frame) {
    struct java_line *lines = NULL, best = {-1, 0};
    int32_t count = 0;
    if (JAVA(tool, TOOL_GET_LINE_NUMBER_TABLE, void *, int32_t *, struct java_line **)(tool, frame->method,
                                                                                       &count, &lines))
        return 0;
    for (int32_t i = 0; i < count; i++)
        best = lines[i].start <= frame->location && lines[i].start > best.start ? lines[i] : best;
    JAVA(tool, TOOL_DEALLOCATE, void *)(tool, lines);
    return best.number;
}

/* The class "Lapp/Grid;" gives the function "app.Grid.step" and the file "app/Grid.java". */
static void describe(void *tool, void *jni, const struct java_frame *frame, uint64_t id) {
    char *method = NULL, *signature = NULL, *source = NULL;
    void *class = NULL;
    struct buffer function = {0}, file = {0};
    JAVA(tool, TOOL_GET_METHOD_NAME, void *, char **, char **, char **)
    (tool, frame->method, &method, NULL, NULL);
    if (!JAVA(tool, TOOL_GET_METHOD_DECLARING_CLASS, void *, void **)(tool, frame->method, &class)) {
        JAVA(tool, TOOL_GET_CLASS_SIGNATURE, void *, char **, char **)(tool, class, &signature, NULL);
        JAVA(tool, TOOL_GET_SOURCE_FILE_NAME, void *, char **)(tool, class, &source);
        JAVA(jni, JNI_DELETE_LOCAL_REF, void *)(jni, class);
    }
    const char *name = signature && *signature ? signature + 1 : "", *slash = strrchr(name, '/');
    buffer_printf(&function, "%.*s.%s", (int)strcspn(name, ";"), name, method ? method : "?");
    for (char *at = function.data; at && (at = strchr(at, '/'));)
        *at = '.';
    if (source)
        buffer_printf(&file, "%.*s%s", slash ? (int)(slash - name + 1) : 0, name, source);
    CHANNEL_NOTE(NOTE_PLACE, value_number(id), value_of_buffer(&function), value_of_buffer(&file),
                 value_number(line_of(tool, frame)));
    char *texts[] = {method, signature, source};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        JAVA(tool, TOOL_DEALLOCATE, void *)(tool, texts[i]);
    buffer_free(&function);
    buffer_free(&file);
}

void java_frames_take(struct frames *frames) {
    static void *_Atomic list_machines, *_Atomic shared_tool;
    static _Atomic uint64_t loads;
    void *machine = NULL, *jni = NULL, *tool = shared_tool;
    int32_t count = 0;
    frames->count = 0;
    if (!frames_find_symbol("JNI_GetCreatedJavaVMs", &list_machines, &loads) ||
        ((int (*)(void **, int32_t, int32_t *))list_machines)(&machine, 1, &count) || !count ||
        JAVA(machine, VM_GET_ENV, void **, int32_t)(machine, &jni, JNI_1_2))
        return;
    if (!tool && !JAVA(machine, VM_GET_ENV, void **, int32_t)(machine, &tool, JVMTI_1_2)) {
        JAVA(tool, TOOL_ADD_CAPABILITIES, const uint32_t *)(tool, (uint32_t[4]){SOURCE_FILES | LINE_NUMBERS});
        shared_tool = tool;
    }
    struct java_frame found[MOST_FRAMES];
    if (!tool || JAVA(tool, TOOL_GET_STACK_TRACE, void *, int32_t, int32_t, struct java_frame *,
                      int32_t *)(tool, NULL, 0, MOST_FRAMES, found, &count))
        return;
    for (bool is_new; frames->count < (size_t)count; frames->count++) {
        frames->sites[frames->count] = frames_id(&found[frames->count], sizeof *found, &is_new);
        if (is_new)
            describe(tool, jni, &found[frames->count], frames->sites[frames->count]);
    }
}
