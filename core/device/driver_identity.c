#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "driver_identity.h"

#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool has_build_id(const char *notes, const ElfW(Phdr) * segment) {
    size_t spare = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_filesz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        if (note->n_type == NT_GNU_BUILD_ID)
            return true;
        at = (((at + sizeof *note + note->n_namesz + spare) & ~spare) + note->n_descsz + spare) & ~spare;
    }
    return false;
}

struct search {
    uintptr_t address;
    uint64_t hash;
};

/* The linker's build id stands for the library. Without one, its code and constants do. */
static int hash_module(struct dl_phdr_info *module, size_t size, void *context) {
    struct search *search = context;
    const ElfW(Phdr) *first = module->dlpi_phdr, *end = first + module->dlpi_phnum, *id = NULL;
    bool holds = false;
    struct stat file = {0};
    (void)size;
    for (const ElfW(Phdr) *segment = first; segment < end; segment++) {
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        holds |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
        id = segment->p_type == PT_NOTE && has_build_id((const char *)start, segment) ? segment : id;
    }
    if (!holds)
        return 0;
    stat(module->dlpi_name, &file);
    search->hash = mix(1, &file.st_size, sizeof file.st_size);
    for (const ElfW(Phdr) *segment = first; segment < end; segment++)
        if (id ? segment == id : segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
            search->hash =
                mix(search->hash, (const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_filesz);
    return 1;
}

uint64_t driver_identity_build(const void *device) {
    enum { GET_DEVICE_INFO = 3 }; /* in the dispatch table, at which every object of such a driver starts */
    struct search search = {(*(const uintptr_t *const *)device)[GET_DEVICE_INFO], 0};
    dl_iterate_phdr(hash_module, &search);
    return search.hash;
}

/* Whether the text fits one of the patterns, which have spaces between them. */
static bool fits(const char *patterns, const char *text) {
    char pattern[48];
    for (int length; sscanf(patterns, "%47s%n", pattern, &length) == 1; patterns += length)
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    return false;
}

uint64_t driver_identity_variable(const char *platform, const char *entry) {
    static const struct {
        const char *platform, *variables;
    } DRIVERS[] = {
        {"Portable*", "POCL_*"},
        {"rusticl Clover",
         "RUSTICL_* CLOVER_* CLC_* LP_* GALLIVM_* GALLIUM_* MESA_* NIR_* AMD_DEBUG=* INTEL_DEBUG=*"},
        {"Oclgrind", "OCLGRIND_*"},
        {"Intel*", "CL_CONFIG_* IGC_* NEO* VOLCANO_* Override*"},
        {"NVIDIA*", "CUDA_FORCE_* CUDA_DISABLE_* CUDA_LAUNCH_* __NV_* __CL_*"},
        {"AMD*", "AMD_OCL_* AMD_COMGR_* GPU_* HSA_* ROC_*"}};
    /* These choose devices, or say where to cache and what to log. */
    static const char HARMLESS[] =
        "*CACHE* POCL_DEVICES=* POCL_DEBUG* POCL_VERBOSE=* POCL_TRACING* POCL_LEAVE_* RUSTICL_ENABLE=*"
        " OCLGRIND_LOG=* GPU_DEVICE_ORDINAL=*";
    char name[128];
    bool is_known = false, is_its_own = false, is_any_drivers = false;
    snprintf(name, sizeof name, "%.*s=", (int)strcspn(entry, "="), entry);
    for (size_t i = 0; i < sizeof DRIVERS / sizeof *DRIVERS; i++) {
        is_known |= fits(DRIVERS[i].platform, platform);
        is_any_drivers |= fits(DRIVERS[i].variables, name);
        is_its_own |= fits(DRIVERS[i].platform, platform) && fits(DRIVERS[i].variables, name);
    }
    return (is_known ? is_its_own : is_any_drivers) && !fits(HARMLESS, name) ? mix(1, entry, strlen(entry))
                                                                             : 0;
}

uint64_t driver_identity_variables(const char *platform) {
    uint64_t sum = 0;
    for (char **entry = environ; entry && *entry; entry++)
        sum += driver_identity_variable(platform, *entry);
    return sum;
}
