#include "analysis/source/points.h"

#include "analysis/source/edits.h"
#include "analysis/source/lowering.h"
#include "analysis/source/syntax.h"
#include "analysis/source/types.h"
#include "core/model/watch_points.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_NAME = 72, MOST_MEMBERS = 32 };

/* What holds for a part of the tree, and all below it. */
struct context {
    struct points *points;
    const struct request_unit *unit;
    bool logs;
    uint64_t statement;
    enum point_place place; /* of the memory that is being assigned to, within its address */
};

/* A cursor with its text, which is NULL if that cannot be edited. */
struct node {
    CXCursor cursor;
    CXType type;
    const struct request_file *file;
    const char *text;
    unsigned start, end, line;
};

static void visit(struct context c, CXCursor cursor);

static struct node node_of(const struct context *c, CXCursor cursor) {
    struct extent_in_file extent = syntax_extent(cursor);
    const struct request_file *file = extent.file ? translation_find_file(c->unit, extent.file) : NULL;
    bool is_there = file && file->is_numbered && extent.end <= value_size(&file->text);
    return (struct node){cursor,       syntax_type(cursor), file,       is_there ? file->text.bytes : NULL,
                         extent.start, extent.end,          extent.line};
}

/* With single blanks. */
static void put_text(struct buffer *out, const struct node *node) {
    for (unsigned at = node->start; node->text && at < node->end; at++) {
        bool is_blank = isspace((unsigned char)node->text[at]),
             follows_gap = !out->size || strchr(" ([", out->data[out->size - 1]);
        if (!is_blank && strchr(")],", node->text[at]) && out->size && out->data[out->size - 1] == ' ')
            out->size--;
        if (!is_blank || !follows_gap)
            buffer_append(out, is_blank ? " " : node->text + at, 1);
    }
}

static bool is_number(CXType type) {
    return type.kind == CXType_Bool || (type.kind != CXType_Pointer && type.kind != CXType_Atomic &&
                                        types_element(type).type != ELEMENT_BYTES);
}

static enum point_place place_of(enum space space) {
    return space == SPACE_LOCAL                            ? PLACE_LOCAL
           : space == SPACE_PRIVATE || space == SPACE_NONE ? PLACE_PRIVATE
                                                           : PLACE_GLOBAL;
}

static uint64_t add_point(const struct context *c, const struct node *at, CXType type,
                          struct watch_point point) {
    point.is_truth |= type.kind == CXType_Bool;
    struct element element = point.is_truth ? element_from_name("int") : types_element(type);
    VALUES_ROW(c->points->rows, value_number(WATCH_POINT), value_number(point.kind),
               value_number(point.place), value_number(c->unit->build), value_number(at->file->number),
               value_number(at->line - (at->file->number ? 0 : c->unit->added_lines)),
               value_number(c->statement), value_bytes(point.name, strnlen(point.name, LONGEST_NAME)),
               value_number(element.type), value_number(element.lanes), value_number(point.is_truth),
               value_number(point.step));
    return c->points->count++;
}

/* Logs an expression as a value of `type`, and lets `inside` go on into it. A point with no name gets that of
 * `named`. */
static void wrap(struct context c, const struct node *node, CXType type, struct watch_point point,
                 const struct node *named, void (*inside)(struct context, CXCursor)) {
    bool is_logged = c.logs && node->text && (is_number(type) || point.is_truth);
    if (is_logged) {
        struct buffer name = {0};
        if (named)
            put_text(&name, named);
        point.name = named ? (char *)buffer_text(&name) : point.name;
        edits_add(c.points->edits, node->file, node->start, 0, " cltape_%" PRIu64 "((",
                  add_point(&c, named && named->text ? named : node, type, point));
        buffer_free(&name);
    }
    inside(c, node->cursor);
    if (is_logged)
        edits_add(c.points->edits, node->file, node->end, 0, "))");
}

static void wrap_value(struct context c, CXCursor cursor, struct watch_point point) {
    struct node node = node_of(&c, cursor);
    wrap(c, &node, node.type, point, point.name ? NULL : &node, visit);
}

static void visit_children(struct context c, CXCursor cursor) {
    struct buffer children = {0};
    syntax_children(cursor, &children);
    BUFFER_EACH (CXCursor, child, &children)
        visit(c, *child);
    buffer_free(&children);
}

/* ---- Structs and arrays, which are logged number by number after the statement */

struct members {
    const struct context *c;
    const struct node *at;
    bool is_expression; /* they follow commas, and are no statements */
    struct buffer path;
    enum point_place place;
    size_t count;
};

static void log_members(struct members *m, CXType type);

static enum CXVisitorResult log_field(CXCursor field, CXClientData data) {
    struct members *m = data;
    char *name = syntax_text(clang_getCursorSpelling(field));
    size_t size = m->path.size;
    buffer_printf(&m->path, "%s%s", *name ? "." : "", name);
    log_members(m, syntax_type(field));
    m->path.data[m->path.size = size] = 0;
    free(name);
    return syntax_is_union(syntax_type(clang_getCursorSemanticParent(field))) ? CXVisit_Break
                                                                              : CXVisit_Continue;
}

static void log_members(struct members *m, CXType type) {
    size_t size = m->path.size;
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, log_field, m);
    for (long long i = 0;
         type.kind == CXType_ConstantArray && i < clang_getArraySize(type) && i < MOST_MEMBERS; i++) {
        buffer_printf(&m->path, "[%lld]", i);
        log_members(m, syntax_pointee(type));
        m->path.data[m->path.size = size] = 0;
    }
    if (is_number(type) && m->count++ < MOST_MEMBERS)
        edits_add(m->c->points->edits, m->at->file, m->at->end, 0, "%s(void)cltape_%" PRIu64 "((%s))%s",
                  m->is_expression ? ", " : " ",
                  add_point(m->c, m->at, type,
                            (struct watch_point){POINT_ASSIGNMENT, m->place, .name = m->path.data}),
                  m->path.data, m->is_expression ? "" : ";");
}

static enum CXChildVisitResult find_side_effect(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    *(bool *)found = cursor.kind == CXCursor_CompoundAssignOperator ||
                     (cursor.kind == CXCursor_CallExpr && clang_Cursor_getNumArguments(cursor) != 1) ||
                     (cursor.kind == CXCursor_CallExpr &&
                      !clang_Cursor_isNull(clang_getCursorDefinition(clang_getCursorReferenced(cursor))));
    return *(bool *)found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* The target's text is evaluated again, so it must do nothing. */
static void log_assigned_struct(const struct context *c, const struct node *assignment,
                                const struct node *target) {
    struct members members = {c, assignment, true, .place = place_of(syntax_space(target->type))};
    bool has_effect = false;
    clang_visitChildren(target->cursor, find_side_effect, &has_effect);
    bool is_unary = target->cursor.kind == CXCursor_UnaryOperator;
    buffer_puts(&members.path, is_unary ? "(" : "");
    put_text(&members.path, target);
    buffer_puts(&members.path, is_unary ? ")" : "");
    if (c->logs && !has_effect && members.path.size &&
        fnmatch("*@(++|--|=|//|/\\*|atom)*", members.path.data, FNM_EXTMATCH))
        log_members(&members, target->type);
    buffer_free(&members.path);
}

/* ---- Expressions */

static bool is_between(const struct node *left, const struct node *right, const char *operator) {
    if (!left->text || left->file != right->file)
        return false;
    const char *at = left->text + left->end + strspn(left->text + left->end, " \t\r\n\\");
    return !strncmp(at, operator, strlen(operator)) && at[strlen(operator)] != '=';
}

static void visit_target(struct context c, CXCursor target) {
    c.place = place_of(syntax_space(syntax_type(target)));
    visit(c, target);
}

static void visit_binary_operands(struct context c, CXCursor cursor) {
    struct buffer children = {0};
    syntax_children(cursor, &children);
    bool moves_pointer =
        syntax_type(cursor).kind == CXType_Pointer || cursor.kind == CXCursor_ArraySubscriptExpr;
    BUFFER_EACH (CXCursor, child, &children) {
        CXType type = syntax_type(*child);
        if (moves_pointer && is_number(type) && types_element(type).lanes == 1)
            wrap_value(c, *child, (struct watch_point){POINT_INDEX, .place = c.place});
        else if (cursor.kind != CXCursor_ArraySubscriptExpr && syntax_space(type) != SPACE_NONE)
            visit_target(c, *child);
        else
            visit(c, *child);
    }
    buffer_free(&children);
}

static void visit_binary(struct context c, const struct node *node, const CXCursor *children,
                         bool is_statement) {
    struct node left = node_of(&c, children[0]), right = node_of(&c, children[1]);
    if (node->cursor.kind != CXCursor_CompoundAssignOperator && !is_between(&left, &right, "=")) {
        visit_binary_operands(c, node->cursor);
        return;
    }
    wrap(c, node, node->type,
         (struct watch_point){POINT_ASSIGNMENT, .place = place_of(syntax_space(left.type))}, &left,
         visit_binary_operands);
    if (is_statement && node->text && node->type.kind == CXType_Record)
        log_assigned_struct(&c, node, &left);
}

static void visit_unary(struct context c, const struct node *node, CXCursor child) {
    struct node operand = node_of(&c, child);
    bool is_postfix = operand.start == node->start;
    const char *sign = node->text && node->end - node->start > 2
                           ? node->text + (is_postfix ? node->end - 2 : node->start)
                           : "";
    if (strncmp(sign, "++", 2) != 0 && strncmp(sign, "--", 2) != 0)
        visit(c, child);
    else
        wrap(c, node, node->type,
             (struct watch_point){POINT_ASSIGNMENT, place_of(syntax_space(operand.type)),
                                  .step = !is_postfix    ? 0
                                          : *sign == '+' ? 1
                                                         : -1},
             &operand, visit_children);
}

static void visit_arguments(struct context c, CXCursor call) {
    CXCursor callee = clang_getCursorReferenced(call);
    const struct rewritten_function *function =
        callee.kind == CXCursor_FunctionDecl ? table_get(c.points->functions, functions_key(callee)) : NULL;
    char *called = syntax_text(clang_getCursorSpelling(call));
    bool stores = !function && !fnmatch("@(vstore|write_image|atom)*", called, FNM_EXTMATCH);
    int count = clang_Cursor_getNumArguments(call);
    enum point_place place = PLACE_GLOBAL;
    for (int i = 0; i < count; i++)
        if (syntax_type(clang_Cursor_getArgument(call, i)).kind == CXType_Pointer)
            place = place_of(syntax_pointee_space(syntax_type(clang_Cursor_getArgument(call, i))));

    for (int i = 0; i < count; i++) {
        CXCursor argument = clang_Cursor_getArgument(call, i);
        char *parameter =
            function ? syntax_text(clang_getCursorSpelling(clang_Cursor_getArgument(function->definition, i)))
                     : NULL;
        struct buffer name = {0};
        if (function)
            buffer_printf(&name, "%s(%s)", called, parameter);
        else
            buffer_printf(&name, "%s(argument %d)", called, i);
        if (function || (stores && syntax_type(argument).kind != CXType_Enum))
            wrap_value(
                c, argument,
                (struct watch_point){POINT_ASSIGNMENT, function ? PLACE_PRIVATE : place, .name = name.data});
        else
            visit(c, argument);
        buffer_free(&name);
        free(parameter);
    }
    struct node node = node_of(&c, call);
    if (function && node.text)
        edits_add(c.points->edits, node.file, node.end - 1, 0, "%scltape_log", count ? ", " : "");
    free(called);
}

static void visit_call(struct context c, const struct node *node) {
    CXCursor last = clang_Cursor_getArgument(node->cursor, clang_Cursor_getNumArguments(node->cursor) - 1);
    bool loads = syntax_type(last).kind == CXType_Pointer;
    struct watch_point point = {
        POINT_OPERAND, .place = loads ? place_of(syntax_pointee_space(syntax_type(last))) : PLACE_PRIVATE};
    if (syntax_is_constant(node->cursor))
        visit_arguments(c, node->cursor);
    else
        wrap(c, node, node->type, point, node, visit_arguments);
}

/* Clang shows neither the reading of a place nor a vector's lanes by a name. The first has no text of its
 * own. */
static void visit_unexposed(struct context c, const struct node *node, CXCursor child) {
    struct node place = node_of(&c, child);
    bool is_read = syntax_space(place.type) != SPACE_NONE && syntax_space(node->type) == SPACE_NONE &&
                   place.start == node->start && place.end == node->end;
    if (is_read && !syntax_is_constant(node->cursor))
        wrap(c, node, node->type,
             (struct watch_point){POINT_OPERAND, .place = place_of(syntax_space(place.type))}, node,
             visit_children);
    else
        visit(c, child);
}

/* ---- Statements */

static void visit_statement(struct context c, CXCursor cursor, bool is_in_block);

static void visit_condition(struct context c, CXCursor cursor, const char *keyword) {
    if (types_element(syntax_type(cursor)).lanes > 1 || (*keyword != 'i' && syntax_is_constant(cursor)))
        visit(c, cursor);
    else
        wrap_value(c, cursor,
                   (struct watch_point){POINT_BRANCH, .name = (char *)keyword, .is_truth = *keyword != 's'});
}

static void visit_variable(struct context c, CXCursor variable, const struct node *after) {
    CXCursor initial = clang_Cursor_getVarDeclInitializer(variable);
    if (clang_Cursor_isNull(initial) || clang_Cursor_hasVarDeclGlobalStorage(variable) == 1)
        return;
    CXType type = syntax_type(variable);
    struct node value = node_of(&c, initial), named = node_of(&c, variable);
    clang_getFileLocation(clang_getCursorLocation(variable), NULL, &named.line, NULL, &named.start);
    char *name = syntax_text(clang_getCursorSpelling(variable));
    named.end = named.start + strlen(name);

    /* A constant may be the size of an array, and must stay one. */
    bool is_constant = clang_isConstQualifiedType(type) && syntax_is_constant(initial);
    bool has_braces = value.text && value.text[value.start] == '{';
    if (is_number(type) && !is_constant && !has_braces) {
        wrap(c, &value, type, (struct watch_point){.kind = POINT_ASSIGNMENT}, &named, visit);
    } else {
        visit(c, initial);
        struct members members = {&c, .at = after};
        buffer_puts(&members.path, name);
        if (after && after->text && c.logs)
            log_members(&members, type);
        buffer_free(&members.path);
    }
    free(name);
}

/* Clang leaves out the parts that a `for` lacks. Its condition stands between two semicolons. */
static bool is_loop_condition(const struct node *node) {
    unsigned before = node->start;
    while (node->text && before && isspace((unsigned char)node->text[before - 1]))
        before--;
    return node->text && before && node->text[before - 1] == ';' && is_between(node, node, ";");
}

static const char *keyword_of_condition(const struct context *c, CXCursor statement, const CXCursor *children,
                                        size_t index) {
    struct node child = node_of(c, children[index]);
    switch (statement.kind) {
    case CXCursor_IfStmt:
        return index ? NULL : "if";
    case CXCursor_WhileStmt:
        return index ? NULL : "while";
    case CXCursor_DoStmt:
        return index ? "while" : NULL;
    case CXCursor_SwitchStmt:
        return index ? NULL : "switch";
    case CXCursor_ForStmt:
        return clang_isExpression(child.cursor.kind) && is_loop_condition(&child) ? "for" : NULL;
    default:
        return NULL;
    }
}

static void visit_statement(struct context c, CXCursor cursor, bool is_in_block) {
    struct node node = node_of(&c, cursor);
    struct buffer list = {0};
    syntax_children(cursor, &list);
    const CXCursor *children = BUFFER_ITEMS(&list, CXCursor);
    size_t count = BUFFER_COUNT(&list, CXCursor);
    c.statement = ++c.points->statements;
    if (cursor.kind == CXCursor_BinaryOperator && count == 2)
        visit_binary(c, &node, children, true);
    else if (clang_isExpression(cursor.kind))
        visit(c, cursor);

    for (size_t i = 0; i < count && !clang_isExpression(cursor.kind) && cursor.kind != CXCursor_AsmStmt;
         i++) {
        const char *keyword = keyword_of_condition(&c, cursor, children, i);
        c.statement = ++c.points->statements;
        if (keyword)
            visit_condition(c, children[i], keyword);
        else if (children[i].kind == CXCursor_VarDecl)
            visit_variable(c, children[i], is_in_block ? &node : NULL);
        else if (cursor.kind == CXCursor_ReturnStmt)
            wrap_value(c, children[i], (struct watch_point){POINT_ASSIGNMENT, .name = "return"});
        else if (cursor.kind != CXCursor_CaseStmt || i + 1 == count)
            visit_statement(c, children[i], cursor.kind == CXCursor_CompoundStmt);
    }
    buffer_free(&list);
}

static void visit(struct context c, CXCursor cursor) {
    struct node node = node_of(&c, cursor);
    struct buffer list = {0};
    syntax_children(cursor, &list);
    const CXCursor *children = BUFFER_ITEMS(&list, CXCursor);
    size_t count = BUFFER_COUNT(&list, CXCursor);
    enum CXCursorKind kind = cursor.kind;
    c.logs &= kind != CXCursor_UnaryExpr && kind != CXCursor_BlockExpr; /* sizeof evaluates nothing */

    if (clang_isStatement(kind)) {
        visit_statement(c, cursor, false);
    } else if ((kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator) && count == 2) {
        visit_binary(c, &node, children, false);
    } else if (kind == CXCursor_ArraySubscriptExpr) {
        visit_binary_operands(c, cursor);
    } else if (kind == CXCursor_UnaryOperator && count == 1) {
        visit_unary(c, &node, children[0]);
    } else if (kind == CXCursor_CallExpr) {
        visit_call(c, &node);
    } else if (kind == CXCursor_UnexposedExpr && count == 1) {
        visit_unexposed(c, &node, children[0]);
    } else if (kind == CXCursor_ConditionalOperator && count == 3) {
        visit_condition(c, children[0], "?");
        visit(c, children[1]);
        visit(c, children[2]);
    } else {
        visit_children(c, cursor);
    }
    buffer_free(&list);
}

void points_find(struct points *points, const struct request_unit *unit, CXCursor body, bool logs) {
    visit_statement((struct context){points, unit, .logs = logs}, body, false);
}
