/* Clang's C interface does not name operators. But only a place in memory has an address space in its type,
 * and a place that is read is wrapped in a conversion. So an operator whose left operand is still a place
 * assigns to it. */
#include "analysis/source/lowering.h"

#include "analysis/source/builtins.h"
#include "analysis/source/types.h"
#include "core/base/hash.h"
#include "core/base/message.h"
#include "core/model/rounding.h"

#include <stdlib.h>

struct declaration {
    CXCursor definition;
    bool is_relaxed;
};

struct lowering {
    const struct functions *functions;
    struct function *function;
    struct table variables;
    uint32_t guard;
    bool is_relaxed;
};

/* What an expression stands for. */
struct operand {
    enum { VALUE, VARIABLE, PART, MEMORY } kind; /* PART: of a variable */
    uint32_t node;                               /* for MEMORY, that of the pointer */
    CXType type;
    bool is_array_parameter; /* a variable that is a pointer, though its type says array */
};

static struct operand lower(struct lowering *l, CXCursor cursor);

static uint32_t new_node(struct lowering *l) {
    return l->function->nodes++;
}

static void add(struct lowering *l, enum step_kind kind, uint32_t to, uint32_t from, uint32_t detail) {
    if (from || (kind != STEP_COPY && kind != STEP_DERIVE && kind != STEP_ESCAPE))
        buffer_append(&l->function->steps, &(struct step){kind, to, from, detail, .guard = l->guard},
                      sizeof(struct step));
}

static uint32_t pointer_to(struct lowering *l, enum source target) {
    uint32_t node = new_node(l);
    add(l, STEP_POINT, node, NODE_NONE, target);
    return node;
}

/* A value of an array's type is a pointer: see syntax_pointee(). */
static bool is_pointer(CXType type) {
    return syntax_leads_to_memory(type) || syntax_is_array(type);
}

static struct operand value_of(uint32_t node, CXType type) {
    return (struct operand){VALUE, node, .type = type};
}

/* Makes a value that came out of memory, or out of a struct, a pointer that was not followed. */
static uint32_t unpacked(struct lowering *l, uint32_t node, CXType type) {
    if (!syntax_leads_to_memory(type))
        return node;
    enum space space = syntax_pointee_space(type);
    return pointer_to(l, space == SPACE_PRIVATE || space == SPACE_LOCAL ? SOURCE_SCRATCH : SOURCE_STORED);
}

static uint32_t address_of(struct lowering *l, struct operand place) {
    if (place.kind == MEMORY || place.kind == VALUE)
        return place.node;
    uint32_t pointer = pointer_to(l, SOURCE_SCRATCH);
    add(l, STEP_LOAD, place.node, pointer, 0);
    add(l, STEP_STORE, pointer, place.node, 0);
    if (place.kind == VARIABLE && (syntax_leads_to_memory(place.type) || place.is_array_parameter)) {
        add(l, STEP_ESCAPE, NODE_NONE, place.node, 0);
        add(l, STEP_POINT, place.node, NODE_NONE, SOURCE_STORED);
    }
    return pointer;
}

static uint32_t load(struct lowering *l, struct operand place) {
    if (place.kind == VALUE || place.is_array_parameter)
        return place.node;
    if (syntax_is_array(place.type))
        return address_of(l, place);
    if (place.kind != MEMORY)
        return place.kind == PART ? unpacked(l, place.node, place.type) : place.node;
    uint32_t loaded = new_node(l);
    add(l, STEP_LOAD, loaded, place.node, types_element(place.type).type);
    if (syntax_holds_pointer(place.type))
        add(l, STEP_UNPACK, NODE_NONE, place.node, 0);
    return unpacked(l, loaded, place.type);
}

static void store(struct lowering *l, struct operand place, uint32_t value) {
    if (place.kind == MEMORY)
        add(l, STEP_STORE, place.node, value, types_element(place.type).type);
    else
        add(l, place.kind == VARIABLE ? STEP_COPY : STEP_DERIVE, place.node, value, 0);
    if (place.kind != VARIABLE && is_pointer(place.type))
        add(l, STEP_ESCAPE, NODE_NONE, value, 0);
}

static uint32_t lower_value(struct lowering *l, CXCursor cursor) {
    return load(l, lower(l, cursor));
}

/* Lets an operand go into a result of this type. */
static void feed(struct lowering *l, uint32_t result, CXType type, struct operand operand) {
    add(l, is_pointer(type) && is_pointer(operand.type) ? STEP_COPY : STEP_DERIVE, result, load(l, operand),
        0);
}

static uint32_t new_guard(struct lowering *l, uint32_t condition) {
    uint32_t guard = new_node(l);
    add(l, STEP_GUARD, guard, condition, 0);
    return guard;
}

/* For code that is not understood: it may read and write through a pointer, and keep it. */
static void give_away(struct lowering *l, uint32_t pointer, uint32_t data) {
    uint32_t outer = l->guard;
    l->guard = new_guard(l, NODE_NONE);
    add(l, STEP_LOAD, data, pointer, 0);
    add(l, STEP_STORE, pointer, data, 0);
    add(l, STEP_ESCAPE, NODE_NONE, pointer, 0);
    l->guard = outer;
}

static struct operand lower_unknown(struct lowering *l, CXType type, const CXCursor *children, size_t count) {
    uint32_t result = new_node(l);
    for (size_t i = 0; i < count; i++) {
        struct operand operand = lower(l, children[i]);
        uint32_t value = load(l, operand);
        add(l, STEP_DERIVE, result, value, 0);
        if (is_pointer(operand.type))
            give_away(l, value, result);
        if (operand.kind != VALUE)
            give_away(l, address_of(l, operand), result);
    }
    if (syntax_space(type))
        return (struct operand){MEMORY, pointer_to(l, SOURCE_STORED), .type = type};
    return value_of(unpacked(l, result, type), type);
}

static struct operand lower_unseen(struct lowering *l, CXType type, const CXCursor *children, size_t count) {
    l->function->uses |= USES_UNSEEN_CODE;
    give_away(l, pointer_to(l, SOURCE_STORED), new_node(l));
    return lower_unknown(l, type, children, count);
}

static struct operand lower_variable(struct lowering *l, CXCursor declaration) {
    CXType type = syntax_type(declaration);
    bool is_parameter = declaration.kind == CXCursor_ParmDecl;
    enum space space = is_parameter ? SPACE_PRIVATE : syntax_space(type);
    if (!is_parameter && declaration.kind != CXCursor_VarDecl)
        return value_of(NODE_NONE, type);
    l->function->uses |= space == SPACE_LOCAL    ? USES_LOCAL_MEMORY
                         : space == SPACE_GLOBAL ? USES_PROGRAM_VARIABLES
                                                 : 0;
    l->function->forges |= (syntax_is_union(type) || space == SPACE_GLOBAL) && syntax_holds_pointer(type);
    if (space != SPACE_PRIVATE && space != SPACE_NONE)
        return (struct operand){MEMORY, pointer_to(l, SOURCE_SCRATCH), .type = type};
    uint64_t key = clang_hashCursor(declaration) + (uint64_t)1;
    if (!table_get(&l->variables, key) && !table_put(&l->variables, key, (void *)(uintptr_t)new_node(l)))
        message_out_of_memory();
    return (struct operand){VARIABLE, (uintptr_t)table_get(&l->variables, key), type,
                            is_parameter && syntax_is_array(type)};
}

/* A member, an item or some lanes of `whole`, or of what it points to. */
static struct operand part_of(struct lowering *l, struct operand whole, CXType type) {
    bool points = is_pointer(whole.type);
    CXType owner = points ? syntax_pointee(whole.type) : whole.type;
    l->function->forges |= syntax_is_union(owner) && syntax_holds_pointer(owner);
    if (points || whole.kind == MEMORY)
        return (struct operand){MEMORY, points ? load(l, whole) : whole.node, .type = type};
    return (struct operand){PART, whole.node ? whole.node : new_node(l), .type = type};
}

static bool is_same_record(CXType a, CXType b) {
    return a.kind == b.kind && clang_equalCursors(clang_getTypeDeclaration(a), clang_getTypeDeclaration(b));
}

static struct operand lower_conversion(struct lowering *l, CXType type, CXCursor child) {
    struct operand from = lower(l, child);
    uint32_t node = load(l, from);
    if (is_pointer(from.type) && is_pointer(type)) {
        CXType before = syntax_pointee(from.type), after = syntax_pointee(type);
        if ((before.kind == CXType_Record || after.kind == CXType_Record) && !is_same_record(before, after))
            add(l, STEP_RECAST, NODE_NONE, node, 0);
        if (syntax_holds_pointer(before) || syntax_holds_pointer(after))
            l->function->forges |=
                before.kind != after.kind || (before.kind == CXType_Record && !is_same_record(before, after));
    } else if (is_pointer(from.type)) {
        add(l, STEP_ESCAPE, NODE_NONE,
            type.kind == CXType_Bool || type.kind == CXType_Void ? NODE_NONE : node, 0);
        node = NODE_NONE;
    } else if (type.kind == CXType_Pointer && from.type.kind != CXType_FunctionProto &&
               !syntax_is_zero(child)) {
        l->function->forges = true;
        node = pointer_to(l, SOURCE_STORED);
    }
    return value_of(node, type);
}

/* An implicit conversion, or some lanes of a vector. */
static struct operand lower_wrapped(struct lowering *l, CXType type, CXCursor child) {
    CXType inner = syntax_type(child);
    bool through_pointer = is_pointer(inner) && syntax_pointee(inner).kind == CXType_ExtVector &&
                           !is_pointer(type) && type.kind != CXType_Bool;
    if (through_pointer || (inner.kind == CXType_ExtVector && syntax_space(type)))
        return part_of(l, lower(l, child), type);
    return lower_conversion(l, type, child);
}

static struct operand lower_unary(struct lowering *l, CXType type, CXCursor child) {
    struct operand operand = lower(l, child);
    if (operand.kind == VALUE && is_pointer(operand.type) && syntax_space(type) &&
        !clang_equalTypes(type, operand.type))
        return (struct operand){MEMORY, operand.node, .type = type};
    if (operand.kind == VALUE)
        return value_of(is_pointer(operand.type) && !is_pointer(type) ? NODE_NONE : operand.node, type);
    if (type.kind == CXType_Pointer && clang_equalTypes(syntax_pointee(type), operand.type)) {
        if (operand.is_array_parameter)
            give_away(l, operand.node, new_node(l));
        return value_of(address_of(l, operand), type);
    }
    if (syntax_space(type) && !operand.is_array_parameter) /* __extension__ */
        return operand;
    uint32_t value = load(l, operand); /* ++ or -- */
    store(l, operand, value);
    return value_of(value, type);
}

static struct operand lower_binary(struct lowering *l, CXType type, const CXCursor *children,
                                   bool is_compound) {
    struct operand left = lower(l, children[0]), right = lower(l, children[1]);
    uint32_t result = new_node(l);
    feed(l, result, type, right);
    if (left.kind == VALUE || is_compound)
        feed(l, result, type, left);
    if (left.kind != VALUE)
        store(l, left, result);
    return value_of(result, type);
}

/* The first child is a condition, on which the others depend. */
static struct operand lower_branches(struct lowering *l, CXType type, const CXCursor *children,
                                     size_t count) {
    uint32_t outer = l->guard, result = new_node(l);
    l->guard = new_guard(l, lower_value(l, children[0]));
    for (size_t i = 1; i < count; i++)
        feed(l, result, type, lower(l, children[i]));
    l->guard = outer;
    return value_of(result, type);
}

static struct operand lower_list(struct lowering *l, CXType type, const CXCursor *children, size_t count) {
    uint32_t result = new_node(l);
    for (size_t i = 0; i < count; i++) {
        struct operand item = lower(l, children[i]);
        uint32_t value = load(l, item);
        add(l, syntax_leads_to_memory(type) ? STEP_COPY : STEP_DERIVE, result, value, 0);
        add(l, STEP_ESCAPE, NODE_NONE, is_pointer(item.type) ? value : NODE_NONE, 0);
    }
    return value_of(result, type);
}

static void apply_builtin(struct lowering *l, const struct builtin *builtin, uint32_t result, CXType type,
                          const struct buffer *arguments) {
    unsigned roughness = builtin->only_if_relaxed && !l->is_relaxed ? 0 : builtin->roughness;
    if (builtin->only_if_relaxed && types_element(type).type == ELEMENT_DOUBLE)
        roughness = 0;
    l->function->uses |= builtin->uses | (roughness ? USES_ROUGH_MATH : 0);
    if (roughness & ROUGH)
        add(l, STEP_TAINT, result, NODE_NONE, SOURCE_ROUGH);
    if (roughness & ROUGH_NEAR_ZERO)
        add(l, STEP_TAINT, result, NODE_NONE, SOURCE_ROUGH_NEAR_ZERO);
    if (builtin->tells_work_item)
        add(l, STEP_TAINT, result, NODE_NONE, SOURCE_WORK_ITEM);
    BUFFER_EACH (const struct operand, argument, arguments) {
        enum access access = (const char *)argument == arguments->data ? builtin->first : builtin->others;
        if (!is_pointer(argument->type))
            access = 0;
        enum element_type element =
            access ? types_element(syntax_pointee(argument->type)).type : ELEMENT_BYTES;
        feed(l, result, type, *argument);
        if (access & ACCESS_READ)
            add(l, STEP_LOAD, result, argument->node, element);
        if (access & ACCESS_WRITE)
            add(l, STEP_STORE, argument->node, result, element);
        l->function->forges |= access && syntax_holds_pointer(syntax_pointee(argument->type));
    }
}

static struct operand lower_call(struct lowering *l, CXCursor call, CXType type, const CXCursor *children,
                                 size_t count) {
    CXCursor callee = clang_getCursorReferenced(call);
    uint64_t key = callee.kind == CXCursor_FunctionDecl ? functions_key(callee) : 0;
    const struct declaration *declared = table_get(&l->functions->declared, key);
    char *name = syntax_text(clang_getCursorSpelling(callee));
    const struct builtin *builtin = builtins_find(name);
    free(name);
    if (!key ||
        (declared ? clang_Cursor_isNull(declared->definition) : (builtin->uses & USES_UNSEEN_CODE) != 0)) {
        l->function->forges = true;
        return lower_unseen(l, type, children + 1, count - 1);
    }
    uint32_t result = new_node(l);
    struct buffer arguments = {0};
    for (size_t i = 1; i < count; i++) {
        struct operand argument = value_of(lower_value(l, children[i]), syntax_type(children[i]));
        buffer_append(&arguments, &argument, sizeof argument);
    }
    if (arguments.failed)
        message_out_of_memory();
    for (size_t i = 0; declared && i + 1 < count; i++)
        add(l, STEP_ARGUMENT, NODE_NONE, BUFFER_ITEMS(&arguments, struct operand)[i].node, i);
    if (declared)
        buffer_append(&l->function->steps,
                      &(struct step){STEP_CALL, result, .guard = l->guard, .callee = key},
                      sizeof(struct step));
    else
        apply_builtin(l, builtin, result, type, &arguments);
    buffer_free(&arguments);
    return value_of(result, type);
}

static struct operand lower_subscript(struct lowering *l, CXType type, const CXCursor *children) {
    bool is_reversed = is_pointer(syntax_type(children[1]));
    lower_value(l, children[!is_reversed]);
    return part_of(l, lower(l, children[is_reversed]), type);
}

/* Gives the last child, as a statement in an expression needs. */
static struct operand lower_sequence(struct lowering *l, CXType type, const CXCursor *children,
                                     size_t count) {
    struct operand last = value_of(NODE_NONE, type);
    for (size_t i = 0; i < count; i++)
        last = lower(l, children[i]);
    return value_of(load(l, last), last.type);
}

/* A literal struct or array is a variable with no name. */
static struct operand lower_literal(struct lowering *l, CXType type, const CXCursor *children, size_t count) {
    struct operand value = lower_sequence(l, type, children, count);
    if (type.kind == CXType_ExtVector && !syntax_space(type))
        return value;
    struct operand variable = {VARIABLE, new_node(l), .type = type};
    store(l, variable, value.node);
    return variable;
}

static struct operand lower_children(struct lowering *l, CXCursor cursor, const CXCursor *children,
                                     size_t count) {
    CXType type = syntax_type(cursor);
    switch (count ? cursor.kind : CXCursor_NullStmt) {
    case CXCursor_ParenExpr:
        return lower(l, children[0]);
    case CXCursor_CStyleCastExpr:
        return lower_conversion(l, type, children[count - 1]);
    case CXCursor_UnexposedExpr:
        return count == 1 ? lower_wrapped(l, type, children[0]) : lower_unknown(l, type, children, count);
    case CXCursor_MemberRefExpr:
        return part_of(l, lower(l, children[0]), type);
    case CXCursor_ArraySubscriptExpr:
        return count == 2 ? lower_subscript(l, type, children) : lower_unknown(l, type, children, count);
    case CXCursor_UnaryOperator:
        return lower_unary(l, type, children[0]);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return count == 2 ? lower_binary(l, type, children, cursor.kind != CXCursor_BinaryOperator)
                          : lower_unknown(l, type, children, count);
    case CXCursor_ConditionalOperator:
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
        return lower_branches(l, type, children, count);
    case CXCursor_CallExpr:
        return lower_call(l, cursor, type, children, count);
    case CXCursor_InitListExpr:
        return lower_list(l, type, children, count);
    case CXCursor_CompoundLiteralExpr:
        return lower_literal(l, type, children, count);
    case CXCursor_VarDecl:
        store(l, lower_variable(l, cursor), lower_sequence(l, type, children, count).node);
        return value_of(NODE_NONE, type);
    case CXCursor_ReturnStmt:
        add(l, STEP_COPY, NODE_RESULT, lower_value(l, children[0]), 0);
        return value_of(NODE_NONE, type);
    default:
        return clang_isStatement(cursor.kind) || cursor.kind == CXCursor_StmtExpr || !count
                   ? lower_sequence(l, type, children, count)
                   : lower_unknown(l, type, children, count);
    }
}

static struct operand lower(struct lowering *l, CXCursor cursor) {
    if (cursor.kind == CXCursor_DeclRefExpr)
        return lower_variable(l, clang_getCursorReferenced(cursor));
    if (cursor.kind == CXCursor_UnaryExpr) /* sizeof, which runs nothing */
        return value_of(NODE_NONE, syntax_type(cursor));
    struct buffer children = {0};
    syntax_children(cursor, &children);
    const CXCursor *items = BUFFER_ITEMS(&children, CXCursor);
    size_t count = BUFFER_COUNT(&children, CXCursor);
    l->function->forges |= cursor.kind == CXCursor_BlockExpr;
    struct operand operand = cursor.kind == CXCursor_AsmStmt || cursor.kind == CXCursor_BlockExpr
                                 ? lower_unseen(l, syntax_type(cursor), items, count)
                                 : lower_children(l, cursor, items, count);
    buffer_free(&children);
    return operand;
}

uint64_t functions_key(CXCursor function) {
    char *name = syntax_text(clang_getCursorUSR(function));
    uint64_t key = hash_bytes(name, strlen(name)).low;
    free(name);
    if (clang_getCursorLinkage(function) != CXLinkage_External)
        key ^= (uintptr_t)clang_Cursor_getTranslationUnit(function);
    return key | 1;
}

struct declaring {
    struct functions *functions;
    bool is_relaxed;
};

static enum CXChildVisitResult declare(CXCursor cursor, CXCursor parent, CXClientData data) {
    const struct declaring *declaring = data;
    struct table *declared = &declaring->functions->declared;
    (void)parent;
    if (cursor.kind != CXCursor_FunctionDecl)
        return CXChildVisit_Continue;
    char *name = syntax_text(clang_getCursorSpelling(cursor));
    bool is_builtin = !strcmp(name, "printf"); /* which Clang's header declares */
    free(name);
    uint64_t key = functions_key(cursor);
    struct declaration *known = table_get(declared, key);
    if (is_builtin || (known && !clang_isCursorDefinition(cursor)))
        return CXChildVisit_Continue;
    if (!known && !(known = table_add(declared, key, sizeof *known)))
        message_out_of_memory();
    *known = (struct declaration){clang_isCursorDefinition(cursor) ? cursor : clang_getNullCursor(),
                                  declaring->is_relaxed};
    return CXChildVisit_Continue;
}

void functions_declare(struct functions *functions, CXTranslationUnit translation, bool is_relaxed) {
    clang_visitChildren(clang_getTranslationUnitCursor(translation), declare,
                        &(struct declaring){functions, is_relaxed});
}

const struct function *functions_lower(struct functions *functions, uint64_t key) {
    const struct declaration *declared = table_get(&functions->declared, key);
    struct function *function = table_get(&functions->lowered, key);
    if (function || !declared || clang_Cursor_isNull(declared->definition))
        return function;
    if (!(function = table_add(&functions->lowered, key, sizeof *function)))
        message_out_of_memory();
    struct lowering l = {functions, function, .guard = NODE_ENTRY, .is_relaxed = declared->is_relaxed};
    function->parameters = clang_Cursor_getNumArguments(declared->definition);
    function->nodes = NODE_PARAMETERS + function->parameters;
    for (uint32_t i = 0; i < function->parameters; i++)
        add(&l, STEP_COPY, lower_variable(&l, clang_Cursor_getArgument(declared->definition, i)).node,
            NODE_PARAMETERS + i, 0);
    struct buffer body = {0};
    syntax_children(declared->definition, &body);
    lower_sequence(&l, syntax_type(declared->definition), BUFFER_ITEMS(&body, CXCursor),
                   BUFFER_COUNT(&body, CXCursor));
    if (function->steps.failed)
        message_out_of_memory();
    buffer_free(&body);
    table_free(&l.variables, NULL);
    return function;
}

static void free_function(void *function) {
    buffer_free(&((struct function *)function)->steps);
    free(function);
}

void functions_free(struct functions *functions) {
    table_free(&functions->declared, free);
    table_free(&functions->lowered, free_function);
}
