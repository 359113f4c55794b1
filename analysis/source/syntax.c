#include "analysis/source/syntax.h"

#include "core/base/message.h"

char *syntax_text(CXString string) {
    char *copy = message_copy(clang_getCString(string) ? clang_getCString(string) : "");
    clang_disposeString(string);
    return copy;
}

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData children) {
    (void)parent;
    if (clang_isExpression(child.kind) || clang_isStatement(child.kind) || child.kind == CXCursor_VarDecl)
        buffer_append(children, &child, sizeof child);
    return CXChildVisit_Continue;
}

void syntax_children(CXCursor cursor, struct buffer *children) {
    clang_visitChildren(cursor, add_child, children);
    if (children->failed)
        message_out_of_memory();
}

CXType syntax_type(CXCursor cursor) {
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

enum space syntax_space(CXType type) {
    return type.kind == CXType_Invalid ? SPACE_NONE : clang_getAddressSpace(type);
}

bool syntax_is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

CXType syntax_pointee(CXType type) {
    return clang_getCanonicalType(syntax_is_array(type) ? clang_getArrayElementType(type)
                                                        : clang_getPointeeType(type));
}

enum space syntax_pointee_space(CXType type) {
    return syntax_space(syntax_is_array(type) ? type : syntax_pointee(type));
}

bool syntax_is_image(CXType type) {
    return type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLImage3dRW;
}

bool syntax_leads_to_memory(CXType type) {
    return type.kind == CXType_Pointer || type.kind == CXType_Pipe || syntax_is_image(type);
}

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData found) {
    return (*(bool *)found = syntax_holds_pointer(syntax_type(field))) ? CXVisit_Break : CXVisit_Continue;
}

bool syntax_holds_pointer(CXType type) {
    bool found = type.kind == CXType_Pointer;
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, find_pointer, &found);
    return found || (syntax_is_array(type) && syntax_holds_pointer(syntax_pointee(type)));
}

bool syntax_is_union(CXType type) {
    return type.kind == CXType_Record && clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl;
}

bool syntax_is_zero(CXCursor expression) {
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    bool is_zero =
        result && clang_EvalResult_getKind(result) == CXEval_Int && !clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_zero;
}

bool syntax_is_constant(CXCursor expression) {
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (result)
        clang_EvalResult_dispose(result);
    return result;
}

struct extent_in_file syntax_extent(CXCursor cursor) {
    struct extent_in_file extent;
    CXFile last;
    CXSourceRange range = clang_getCursorExtent(cursor);
    clang_getFileLocation(clang_getRangeStart(range), &extent.file, &extent.line, NULL, &extent.start);
    clang_getFileLocation(clang_getRangeEnd(range), &last, NULL, NULL, &extent.end);
    return last && clang_File_isEqual(extent.file, last) && extent.end > extent.start
               ? extent
               : (struct extent_in_file){0};
}
