#include "layer/writer/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>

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

/* The innermost function, which may have been inlined. */
static const char *function_at(Dwarf_Die *unit, Dwarf_Addr address) {
    const char *name = NULL;
    Dwarf_Die *scopes = NULL;
    Dwarf_Attribute attribute;
    for (int i = 0, count = dwarf_getscopes(unit, address, &scopes); !name && i < count; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_subprogram && dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        name = dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &attribute));
        name = name ? name : dwarf_diename(&scopes[i]);
    }
    free(scopes);
    return name;
}

static void find_line(struct debug_info *info, Dwarf_Die *unit, Dwarf_Addr address,
                      struct source_place *place) {
    Dwarf_Attribute attribute;
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *file = dwarf_linesrc(line, NULL, NULL),
               *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    int number = 0;
    if (!file || dwarf_lineno(line, &number) != 0 || number <= 0)
        return;
    if (*file != '/' && folder && asprintf(&info->file, "%s/%s", folder, file) < 0)
        info->file = NULL;
    place->file = info->file ? info->file : file;
    place->line = number;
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
    if (unit) {
        place.function = function_at(unit, address - bias);
        find_line(info, unit, address - bias, &place);
    }
    place.function = place.function ? place.function : dwfl_module_addrname(info->module, address);
    if (place.function && place.function[0] == '_' &&
        (info->function = __cxa_demangle(place.function, NULL, NULL, NULL)))
        place.function = info->function;
    return place;
}

const struct debug_info_reader debug_info_reader = {open_module, close_module, find};
