#include "analysis/source/logging.h"

#include "analysis/source/edits.h"
#include "analysis/source/expansion.h"
#include "analysis/source/lowering.h"
#include "analysis/source/points.h"
#include "analysis/source/syntax.h"
#include "core/base/hash.h"
#include "core/base/message.h"

#include <stdlib.h>

struct program {
    const char *kernel;
    struct request_unit *unit; /* that is being visited */
    struct table functions;    /* struct rewritten_function, by the key of each */
    struct table places;       /* by that of a declaration: how often it was met */
    struct buffer edits;
    struct points points;
    struct rewritten_function *watched;
};

static struct request_file *file_of(const struct program *program, struct extent_in_file extent) {
    struct request_file *file = extent.file ? translation_find_file(program->unit, extent.file) : NULL;
    return file && file->is_numbered ? file : NULL;
}

static uint64_t key_of_place(const struct request_file *file, struct extent_in_file extent) {
    return hash_bytes((uint64_t[]){(uintptr_t)file, extent.start, extent.end}, 3 * sizeof(uint64_t)).low | 1;
}

static enum CXChildVisitResult declare(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct program *program = data;
    struct extent_in_file extent = syntax_extent(cursor);
    const struct request_file *file = cursor.kind == CXCursor_FunctionDecl ? file_of(program, extent) : NULL;
    (void)parent;
    if (!file)
        return CXChildVisit_Continue;
    uint64_t place = key_of_place(file, extent);
    table_put(&program->places, place, (char *)table_get(&program->places, place) + 1);
    if (!clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;

    struct rewritten_function *function = message_allocate(sizeof *function);
    char *name = syntax_text(clang_getCursorSpelling(cursor));
    function->definition = cursor;
    table_put(&program->functions, functions_key(cursor), function);
    program->watched = strcmp(name, program->kernel) ? program->watched : function;
    free(name);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult reach(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct program *program = data;
    CXCursor callee = cursor.kind == CXCursor_CallExpr ? clang_getCursorReferenced(cursor) : cursor;
    struct rewritten_function *function =
        callee.kind == CXCursor_FunctionDecl ? table_get(&program->functions, functions_key(callee)) : NULL;
    (void)parent;
    if (function && !function->is_reached) {
        function->is_reached = true;
        clang_visitChildren(function->definition, reach, program);
    }
    return CXChildVisit_Recurse;
}

static void add_parameter(struct program *program, const struct request_file *file, CXCursor function) {
    static const char PARAMETER[] = "__global uint *cltape_log";
    int count = clang_Cursor_getNumArguments(function);
    if (count > 0) {
        edits_add(&program->edits, file, syntax_extent(clang_Cursor_getArgument(function, count - 1)).end, 0,
                  ", %s", PARAMETER);
        return;
    }
    unsigned name;
    clang_getFileLocation(clang_getCursorLocation(function), NULL, NULL, NULL, &name);
    const char *text = file->text.bytes, *open = strchr(text + name, '(');
    if (open)
        edits_add(&program->edits, file, open + 1 - text, strcspn(open + 1, ")"), "%s", PARAMETER);
}

static enum CXChildVisitResult rewrite(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct program *program = data;
    struct extent_in_file extent = syntax_extent(cursor);
    const struct request_file *file = cursor.kind == CXCursor_FunctionDecl ? file_of(program, extent) : NULL;
    const struct rewritten_function *function =
        file ? table_get(&program->functions, functions_key(cursor)) : NULL;
    (void)parent;
    /* Text that is included twice can have other types each time, so it is edited once, and logs nothing. */
    uintptr_t times = function ? (uintptr_t)table_remove(&program->places, key_of_place(file, extent)) : 0;
    if (!times)
        return CXChildVisit_Continue;
    add_parameter(program, file, cursor);

    struct buffer children = {0};
    syntax_children(cursor, &children);
    BUFFER_EACH (CXCursor, body, &children) {
        if (body->kind != CXCursor_CompoundStmt)
            continue;
        if (function == program->watched)
            edits_add(&program->edits, file, syntax_extent(*body).start + 1, 0, " CLTAPE_START ");
        points_find(&program->points, program->unit, *body, function->is_reached && times == 1);
    }
    buffer_free(&children);
    return CXChildVisit_Continue;
}

bool logging_rewrite(struct request *request, const struct conditionals *conditionals, struct reading reading,
                     struct buffer *rows, struct error *error) {
    struct program program = {.kernel = request->kernel};
    struct buffer translations = {0};
    program.points = (struct points){&program.functions, &program.edits, .rows = rows};
    BUFFER_EACH (struct request_unit, unit, &request->units) {
        CXTranslationUnit translation = expansion_apply(unit, conditionals, reading, error)
                                            ? translation_parse(unit, conditionals, &reading, error)
                                            : NULL;
        if (!translation)
            return false;
        buffer_append(&translations, &(CXCursor[]){clang_getTranslationUnitCursor(translation)},
                      sizeof(CXCursor));
        program.unit = unit;
        clang_visitChildren(clang_getTranslationUnitCursor(translation), declare, &program);
    }
    if (!program.watched)
        return error_set(error, "its source does not define it");
    reach(program.watched->definition, program.watched->definition, &program);

    program.unit = BUFFER_ITEMS(&request->units, struct request_unit);
    BUFFER_EACH (CXCursor, top, &translations) {
        clang_visitChildren(*top, rewrite, &program);
        edits_apply(&program.edits, program.unit);
        edits_put_files(program.unit++, rows);
    }
    return true;
}
