#include "analysis/source/types.h"

#include "core/model/source_facts.h"

#include <inttypes.h>
#include <stdlib.h>

struct element types_element(CXType type) {
    static const enum element_type SCALARS[] = {
        [CXType_Bool] = ELEMENT_UCHAR,    [CXType_Char_U] = ELEMENT_UCHAR, [CXType_UChar] = ELEMENT_UCHAR,
        [CXType_Char_S] = ELEMENT_CHAR,   [CXType_SChar] = ELEMENT_CHAR,   [CXType_Short] = ELEMENT_SHORT,
        [CXType_UShort] = ELEMENT_USHORT, [CXType_Int] = ELEMENT_INT,      [CXType_UInt] = ELEMENT_UINT,
        [CXType_Long] = ELEMENT_LONG,     [CXType_ULong] = ELEMENT_ULONG,  [CXType_Half] = ELEMENT_HALF,
        [CXType_Float16] = ELEMENT_HALF,  [CXType_Float] = ELEMENT_FLOAT,  [CXType_Double] = ELEMENT_DOUBLE,
        [CXType_Pointer] = ELEMENT_ULONG};
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Enum)
        return types_element(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    if (type.kind == CXType_Atomic)
        return types_element(clang_Type_getValueType(type));
    struct element element = {type.kind < COUNT_OF(SCALARS) ? SCALARS[type.kind] : ELEMENT_BYTES, .lanes = 1};
    if ((type.kind == CXType_ExtVector || type.kind == CXType_Vector) && clang_getNumElements(type) <= 16)
        element = (struct element){types_element(clang_getElementType(type)).type,
                                   .lanes = clang_getNumElements(type)};
    return element;
}

void types_print(struct buffer *out, CXType type) {
    if (type.kind == CXType_Pointer || syntax_is_array(type)) {
        types_print(out, syntax_pointee(type));
        if (type.kind == CXType_ConstantArray)
            buffer_printf(out, "[%lld]", clang_getArraySize(type));
        else
            buffer_puts(out, "*");
    } else if (types_element(type).type != ELEMENT_BYTES) {
        element_print_type(out, types_element(type));
    } else {
        /* A declaration's own type has no qualifiers. Of another, the last word is the name. */
        char *name = syntax_text(clang_getTypeSpelling(
            type.kind == CXType_Record ? syntax_type(clang_getTypeDeclaration(type)) : type));
        if (type.kind == CXType_Record)
            buffer_puts(out, !strchr(name, '(') ? name : syntax_is_union(type) ? "union" : "struct");
        else
            buffer_puts(out, type.kind == CXType_Pipe ? "pipe"
                             : strrchr(name, ' ')     ? strrchr(name, ' ') + 1
                                                      : name);
        free(name);
    }
}

static uint64_t put_type(struct types *types, enum type_kind kind, const char *name, uint64_t size,
                         struct element element, uint64_t item) {
    VALUES_ROW(types->out, value_number(FACT_TYPE), value_number(kind), value_text(name), value_number(size),
               value_number(element.type), value_number(element.lanes), value_number(item));
    return ++types->count;
}

uint64_t types_add_number(struct types *types, struct element element) {
    return put_type(types, TYPE_NUMBER, element_name(element), element_size(element), element, 0);
}

/* A struct's rows must follow those of its fields' types. */
struct fields {
    struct types *types;
    struct buffer rows;
};

static enum CXVisitorResult add_field(CXCursor field, CXClientData data) {
    struct fields *fields = data;
    uint64_t type = types_add(fields->types, syntax_type(field));
    char *name = syntax_text(clang_getCursorSpelling(field));
    if (type)
        VALUES_ROW(&fields->rows, value_number(FACT_FIELD), value_text(strchr(name, '(') ? "" : name),
                   value_number(clang_Cursor_getOffsetOfField(field) / 8), value_number(type));
    else /* an array with no end, which the bytes after the struct belong to */
        fields->rows.failed = true;
    free(name);
    return CXVisit_Continue;
}

uint64_t types_add(struct types *types, CXType type) {
    uint64_t key = (uintptr_t)type.data[0], number = (uintptr_t)table_get(&types->numbers, key);
    long long size = type.kind == CXType_Void ? 0 : clang_Type_getSizeOf(type);
    if (number || size <= 0)
        return number;
    struct fields fields = {.types = types};
    struct buffer name = {0};
    uint64_t item = syntax_is_array(type) ? types_add(types, syntax_pointee(type)) : 0;
    if (type.kind == CXType_Record && !syntax_is_union(type))
        clang_Type_visitFields(type, add_field, &fields);
    types_print(&name, type);
    bool is_struct = fields.rows.size && !fields.rows.failed;
    number = put_type(types,
                      item        ? TYPE_ARRAY
                      : is_struct ? TYPE_STRUCT
                                  : TYPE_NUMBER,
                      buffer_text(&name), size, types_element(type), item);
    buffer_append(types->out, fields.rows.data, is_struct ? fields.rows.size : 0);
    table_put(&types->numbers, key, (void *)(uintptr_t)number);
    buffer_free(&fields.rows);
    buffer_free(&name);
    return number;
}
