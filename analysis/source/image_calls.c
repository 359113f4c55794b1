#include "analysis/source/image_calls.h"

#include "analysis/source/syntax.h"
#include "analysis/source/types.h"
#include "core/base/message.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MOST_CALLS_FOLLOWED = 4096, DEEPEST = 32 };

/* What an image or a sampler is. Either may be NULL. */
struct origin {
    struct value parameter, bits;
};

/* One call of a function of the source. */
struct frame {
    const struct request *request;
    const struct request_unit *unit;
    struct buffer *rows;
    size_t *followed;
    CXCursor function;
    struct origin *parameters;
    int depth;
};

static struct origin origin_of(const struct frame *frame, CXCursor cursor, int depth) {
    CXEvalResult result =
        syntax_type(cursor).kind == CXType_OCLSampler ? NULL : clang_Cursor_Evaluate(cursor);
    struct origin origin = {.bits = result && clang_EvalResult_getKind(result) == CXEval_Int
                                        ? value_number(clang_EvalResult_getAsInt(result))
                                        : VALUE_OF_NULL};
    if (result)
        clang_EvalResult_dispose(result);
    if (origin.bits.tag || depth > DEEPEST)
        return origin;
    if (cursor.kind == CXCursor_DeclRefExpr) {
        CXCursor declared = clang_getCursorReferenced(cursor),
                 initial = clang_Cursor_getVarDeclInitializer(declared);
        for (int i = 0; i < clang_Cursor_getNumArguments(frame->function); i++)
            if (clang_equalCursors(declared, clang_Cursor_getArgument(frame->function, i)))
                return frame->parameters[i];
        return clang_Cursor_isNull(initial) ? origin : origin_of(frame, initial, depth + 1);
    }
    struct buffer children = {0};
    syntax_children(cursor, &children);
    if (children.size == sizeof(CXCursor) && cursor.kind != CXCursor_CallExpr)
        origin = origin_of(frame, *BUFFER_ITEMS(&children, CXCursor), depth + 1);
    buffer_free(&children);
    return origin;
}

static void put_call(const struct frame *frame, CXCursor call, const char *name) {
    CXCursor second = clang_Cursor_getArgument(call, 1);
    bool has_sampler = syntax_type(second).kind == CXType_OCLSampler;
    struct origin sampler = has_sampler ? origin_of(frame, second, 0) : (struct origin){0};
    uint64_t file, line;
    translation_locate(call, frame->unit, &file, &line);
    VALUES_ROW(frame->rows, value_text(name),
               origin_of(frame, clang_Cursor_getArgument(call, 0), 0).parameter, sampler.parameter,
               sampler.bits,
               value_number(!element_is_float(
                   types_element(syntax_type(clang_Cursor_getArgument(call, 1 + has_sampler))))),
               value_number(frame->unit->build), value_number(file), value_number(line));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

/* With a null `call`, the function is the kernel. */
static void enter(const struct frame *caller, CXCursor function, CXCursor call) {
    struct frame frame = *caller;
    int count = clang_Cursor_getNumArguments(function);
    frame.function = function;
    frame.parameters = message_allocate((count + 1) * sizeof *frame.parameters);
    for (int i = 0; i < count; i++)
        frame.parameters[i] = clang_Cursor_isNull(call)
                                  ? (struct origin){.parameter = value_number(i)}
                                  : origin_of(caller, clang_Cursor_getArgument(call, i), 0);
    if (++frame.depth < DEEPEST && ++*frame.followed < MOST_CALLS_FOLLOWED)
        clang_visitChildren(function, visit, &frame);
    free(frame.parameters);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    const struct frame *frame = data;
    char *name = syntax_text(clang_getCursorSpelling(cursor));
    CXCursor callee = cursor.kind == CXCursor_CallExpr
                          ? clang_getCursorDefinition(clang_getCursorReferenced(cursor))
                          : clang_getNullCursor();
    if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
        !strcmp(name, frame->request->kernel))
        enter(frame, cursor, clang_getNullCursor());
    else if (callee.kind == CXCursor_FunctionDecl)
        enter(frame, callee, cursor);
    else if (cursor.kind == CXCursor_CallExpr &&
             !fnmatch("@(read|write)_image@(f|h|i|ui)", name, FNM_EXTMATCH))
        put_call(frame, cursor, name);
    free(name);
    return parent.kind == CXCursor_TranslationUnit ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

bool image_calls_find(struct request *request, const struct conditionals *conditionals,
                      struct reading reading, struct buffer *rows, struct error *error) {
    BUFFER_EACH (const struct request_unit, unit, &request->units) {
        CXTranslationUnit translation = translation_parse(unit, conditionals, &reading, error);
        if (!translation)
            return false;
        clang_visitChildren(clang_getTranslationUnitCursor(translation), visit,
                            &(struct frame){request, unit, rows, .followed = &(size_t){0}});
    }
    return true;
}
