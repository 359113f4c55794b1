#include "layer/writer/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct debug_info {
    Dwfl *session;
    Dwfl_Module *module;
    char *function, *file;
};

static void close_module(struct debug_info *info) {
    if (!info)
        return;
    dwfl_end(info->session);
    free(info->function);
    free(info->file);
    free(info);
}

static struct debug_info *open_module(const char *path) {
    static const Dwfl_Callbacks CALLBACKS = {.find_debuginfo = dwfl_standard_find_debuginfo};
    unsetenv("DEBUGINFOD_URLS"); /* recording never uses the network */
    struct debug_info *info = path ? calloc(1, sizeof *info) : NULL;
    if (info && (info->session = dwfl_begin(&CALLBACKS)) &&
        (info->module = dwfl_report_elf(info->session, path, path, -1, 0, true)) &&
        dwfl_report_end(info->session, NULL, NULL) == 0)
        return info;
    close_module(info);
    return NULL;
}

static const char *name_of(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(function);
}

static bool is_library_header(const char *file) {
    return file && (!strncmp(file, "/usr/include/", strlen("/usr/include/")) || strstr(file, "/include/CL/"));
}

/* Moves a place out of an inlined function, to the line that called it. */
static void leave_inlined(Dwarf_Die *unit, Dwarf_Die *inlined, struct source_place *place) {
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file = 0, line = 0;
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file);
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    *place = (struct source_place){
        NULL, dwarf_getsrcfiles(unit, &files, NULL) ? NULL : dwarf_filesrc(files, file, NULL, NULL), line};
}

/* The innermost function, but for those of a library's header, such as opencl.hpp, that were inlined. */
static void find_function(Dwarf_Die *unit, Dwarf_Addr address, struct source_place *place) {
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    int count = dwarf_getscopes(unit, address, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    for (int i = 0; !place->function && i < count; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_inlined_subroutine && is_library_header(place->file))
            leave_inlined(unit, &scopes[i], place);
        else if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram)
            place->function = name_of(&scopes[i]);
    }
    free(innermost);
    free(scopes);
}

static struct source_place find_in_unit(struct debug_info *info, Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Attribute attribute;
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    int number = 0;
    dwarf_lineno(line, &number);
    struct source_place place = {NULL, dwarf_linesrc(line, NULL, NULL), number};
    find_function(unit, address, &place);
    if (!place.file || !place.line)
        return (struct source_place){.function = place.function};
    if (*place.file != '/' && folder && asprintf(&info->file, "%s/%s", folder, place.file) < 0)
        info->file = NULL;
    place.file = info->file ? info->file : place.file;
    return place;
}

/* Each unit is asked, since Clang writes no index of their addresses. */
static struct source_place find(struct debug_info *info, uint64_t address) {
    struct source_place place = {0};
    Dwarf_Die *unit = NULL;
    Dwarf_Addr bias = 0;
    free(info->function);
    free(info->file);
    info->function = info->file = NULL;
    while ((unit = dwfl_module_nextcu(info->module, unit, &bias)) && dwarf_haspc(unit, address - bias) != 1)
        continue;
    if (unit)
        place = find_in_unit(info, unit, address - bias);
    place.function = place.function ? place.function : dwfl_module_addrname(info->module, address);
    if (place.function && place.function[0] == '_' &&
        (info->function = __cxa_demangle(place.function, NULL, NULL, NULL)))
        place.function = info->function;
    return place;
}

const struct debug_info_reader debug_info_reader = {open_module, close_module, find};
