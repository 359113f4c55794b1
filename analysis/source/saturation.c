#include "analysis/source/saturation.h"

#include "analysis/source/edits.h"
#include "analysis/source/expansion.h"
#include "analysis/source/syntax.h"
#include "analysis/source/types.h"

#include <stdlib.h>

struct search {
    const struct request_unit *unit;
    struct buffer edits;
};

static bool is_integer(CXType type) {
    struct element element = types_element(type);
    return type.kind != CXType_Bool && type.kind != CXType_Pointer && element.type != ELEMENT_BYTES &&
           !element_is_float(element);
}

/* Gives the value that the cursor turns into an integer, and any rounding mode that it names. */
static CXCursor converted_by(CXCursor cursor, char mode[8]) {
    CXCursor value = clang_getNullCursor();
    if (cursor.kind == CXCursor_CallExpr) {
        char *name = syntax_text(clang_getCursorSpelling(cursor));
        if (!strncmp(name, "convert_", strlen("convert_")) && !strstr(name, "_sat"))
            value = clang_Cursor_getArgument(cursor, 0);
        if (strstr(name, "_rt"))
            strncat(mode, strstr(name, "_rt"), strlen("_rte"));
        free(name);
    } else if (cursor.kind == CXCursor_CStyleCastExpr || cursor.kind == CXCursor_UnexposedExpr) {
        struct buffer children = {0};
        syntax_children(cursor, &children);
        CXCursor *child = BUFFER_ITEMS(&children, CXCursor);
        /* as_int() is unexposed too, and has text beyond that of its operand. */
        if (children.size == sizeof *child && (cursor.kind == CXCursor_CStyleCastExpr ||
                                               syntax_extent(*child).start == syntax_extent(cursor).start))
            value = *child;
        buffer_free(&children);
    }
    return value;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct search *search = data;
    if (parent.kind == CXCursor_TranslationUnit && cursor.kind != CXCursor_FunctionDecl)
        return CXChildVisit_Continue;
    char mode[8] = "";
    CXCursor value = is_integer(syntax_type(cursor)) ? converted_by(cursor, mode) : clang_getNullCursor();
    struct element from = types_element(syntax_type(value)), to = types_element(syntax_type(cursor));
    struct extent_in_file extent = element_is_float(from) && !syntax_is_constant(value)
                                       ? syntax_extent(value)
                                       : (struct extent_in_file){0};
    const struct request_file *file = extent.file ? translation_find_file(search->unit, extent.file) : NULL;
    struct buffer type = {0};
    element_print_type(&type, (struct element){to.type, .lanes = from.lanes});
    if (file)
        edits_add(&search->edits, file, extent.start, 0, " convert_%s_sat%s((", buffer_text(&type), mode);
    clang_visitChildren(cursor, visit, search);
    if (file)
        edits_add(&search->edits, file, extent.end, 0, "))");
    buffer_free(&type);
    return CXChildVisit_Continue;
}

bool saturation_rewrite(struct request *request, const struct conditionals *conditionals,
                        struct reading reading, struct buffer *rows, struct error *error) {
    BUFFER_EACH (struct request_unit, unit, &request->units) {
        struct search search = {.unit = unit};
        CXTranslationUnit translation = expansion_apply(unit, conditionals, reading, error)
                                            ? translation_parse(unit, conditionals, &reading, error)
                                            : NULL;
        if (!translation)
            return false;
        clang_visitChildren(clang_getTranslationUnitCursor(translation), visit, &search);
        if (!search.edits.size)
            continue;
        edits_apply(&search.edits, unit);
        edits_put_files(unit, rows);
    }
    return true;
}
