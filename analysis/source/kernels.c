#include "analysis/source/kernels.h"

#include "analysis/source/reach.h"
#include "analysis/source/translation.h"
#include "core/base/message.h"

#include <CL/cl.h>
#include <stdlib.h>

struct visit {
    struct kernels *kernels;
    const struct request_unit *unit;
};

/* Clang's C interface shows the `kernel` keyword only in the printed declaration. A function that passes for
 * one by its name does no harm. */
static bool is_kernel(CXCursor cursor) {
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor) ||
        clang_getCursorResultType(cursor).kind != CXType_Void)
        return false;
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    char *printed = syntax_text(clang_getCursorPrettyPrinted(cursor, policy));
    bool found = strstr(printed, "kernel");
    clang_PrintingPolicy_dispose(policy);
    free(printed);
    return found;
}

static CXType parameter_type(CXCursor kernel, uint32_t index) {
    return clang_getCanonicalType(clang_getArgType(syntax_type(kernel), index));
}

static uint32_t address_of(CXType type) {
    if (!syntax_leads_to_memory(type))
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    enum space space = type.kind == CXType_Pointer ? syntax_pointee_space(type) : SPACE_GLOBAL;
    return space == SPACE_LOCAL      ? CL_KERNEL_ARG_ADDRESS_LOCAL
           : space == SPACE_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                     : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

static bool is_value(CXType type) {
    return !syntax_leads_to_memory(type) &&
           (type.kind == CXType_Record || types_element(type).type != ELEMENT_BYTES);
}

/* Many kernels take bytes, add an offset, and cast the pointer. If all that goes through it is of one
 * floating-point type, that is its type. */
static uint64_t type_behind(struct types *types, CXType pointer, const struct reached *reached) {
    CXType declared = syntax_pointee(pointer);
    unsigned used = reached->stored_types ? reached->stored_types : reached->loaded_types;
    for (enum element_type type = ELEMENT_HALF; type <= ELEMENT_DOUBLE; type++)
        if (used == 1u << type && (declared.kind == CXType_Void ||
                                   (declared.kind != CXType_Record && clang_Type_getSizeOf(declared) == 1)))
            return types_add_number(types, (struct element){type, .lanes = 1});
    return types_add(types, declared);
}

static void put_parameter(struct types *types, struct buffer *rows, CXCursor kernel, uint32_t index,
                          struct reached reached) {
    CXCursor parameter = clang_Cursor_getArgument(kernel, index);
    CXType type = parameter_type(kernel, index);
    char *name = syntax_text(clang_getCursorSpelling(parameter));
    struct buffer type_name = {0};
    types_print(&type_name, type);
    if (type.kind == CXType_Pipe)
        reached.possible = ACCESS_BOTH;
    uint64_t number = type.kind == CXType_Pointer ? type_behind(types, type, &reached)
                      : is_value(type)            ? types_add(types, type)
                                                  : 0;
    unsigned flags = (clang_isRestrictQualifiedType(syntax_type(parameter)) ? PARAMETER_RESTRICT : 0) |
                     (reached.is_recast ? PARAMETER_RECAST : 0) | (is_value(type) ? PARAMETER_BY_VALUE : 0);
    VALUES_ROW(rows, value_number(FACT_PARAMETER), value_text(name), value_of_buffer(&type_name),
               value_number(number), value_number(address_of(type)), value_number(flags),
               value_number(reached.possible), value_number(reached.seen), value_number(reached.roughness),
               value_number(reached.fed_by));
    buffer_free(&type_name);
    free(name);
}

static enum CXChildVisitResult describe(CXCursor cursor, CXCursor parent, CXClientData data) {
    const struct visit *visit = data;
    struct kernels *kernels = visit->kernels;
    const struct function *function =
        is_kernel(cursor) ? functions_lower(&kernels->functions, functions_key(cursor)) : NULL;
    (void)parent;
    if (!function)
        return CXChildVisit_Continue;
    struct reached *parameters = message_allocate((function->parameters + 1) * sizeof *parameters);
    bool has_pointers = false;
    unsigned uses = 0;
    for (uint32_t i = 0; i < function->parameters; i++) {
        CXType type = parameter_type(cursor, i);
        parameters[i].leads_to_scratch = address_of(type) == CL_KERNEL_ARG_ADDRESS_LOCAL;
        parameters[i].leads_to_memory = syntax_leads_to_memory(type) && !parameters[i].leads_to_scratch;
        uses |= parameters[i].leads_to_scratch ? USES_LOCAL_MEMORY : 0;
        has_pointers |= is_value(type) && syntax_holds_pointer(type);
    }
    uses |= reach_find(&kernels->functions, function, parameters, has_pointers);

    struct buffer rows = {0};
    char *name = syntax_text(clang_getCursorSpelling(cursor));
    uint64_t file, line;
    translation_locate(cursor, visit->unit, &file, &line);
    VALUES_ROW(&rows, value_number(FACT_KERNEL), value_text(name), value_number(visit->unit->build),
               value_number(file), value_number(line), value_number(uses),
               value_number(kernels->vary_by_device), value_number(function->parameters));
    for (uint32_t i = 0; i < function->parameters; i++)
        put_parameter(&kernels->types, &rows, cursor, i, parameters[i]);
    buffer_append(kernels->types.out, rows.data, rows.size);
    kernels->types.out->failed |= rows.failed;
    buffer_free(&rows);
    free(name);
    free(parameters);
    return CXChildVisit_Continue;
}

void kernels_describe(struct kernels *kernels, const struct request_unit *unit,
                      CXTranslationUnit translation) {
    clang_visitChildren(clang_getTranslationUnitCursor(translation), describe,
                        &(struct visit){kernels, unit});
}
