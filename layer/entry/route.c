#include "layer/entry/route.h"

#include "layer/capture/command_events.h"
#include "layer/capture/loader.h"
#include "layer/entry/extensions.h"
#include "layer/entry/real_dlsym.h"
#include "layer/entry/session.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>

/* The next step after the exported symbols, and after the layer's table. */
static cl_icd_dispatch loader, beneath;
static _Atomic bool loader_bound;

static void **slots(const cl_icd_dispatch *table) {
    return (void **)table;
}

/* Threads that race here store the same addresses. No lock: dlsym takes the dynamic linker's. */
static void bind_loader(void *library) {
    for (const struct api_function *function = api_functions; function < api_functions + API_COUNT;
         function++) {
        void *address = function->slot < 0 ? NULL : real_dlsym()(library, function->name);
        if (address && address != slots(&route_exports)[function->slot])
            __atomic_store_n(&slots(&loader)[function->slot], address, __ATOMIC_RELAXED);
    }
    dlerror();
    layer.cl = &loader;
    loader_bound = true;
}

/* The library that holds the address, kept loaded from now on. */
static void *library_of(const void *address) {
    Dl_info info;
    return dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *first_entry(void *library) {
    void *entry = library ? real_dlsym()(library, "clGetPlatformIDs") : NULL;
    return entry == (void *)route_exports.clGetPlatformIDs ? NULL : entry;
}

/* Finds what the caller would have reached without us. A privately loaded module has its own scope. */
static void find_loader(void *site) {
    void *next = first_entry(RTLD_NEXT), *entry = next ? next : first_entry(library_of(site));
    void *library = entry ? library_of(entry) : dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (next || library)
        bind_loader(next ? RTLD_NEXT : library);
}

static uint64_t refuse(const struct api_function *function, const uint64_t *words) {
    int at = api_position(function, ROLE_ERRCODE);
    cl_int status = function->id == API_clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR : CL_INVALID_OPERATION;
    if (at >= 0 && words[at])
        *(cl_int *)words[at] = status;
    return function->returns == RETURNS_STATUS ? (uint64_t)(int64_t)status : 0;
}

uint64_t route_exported(enum api_id id, uint64_t *words, void *site) {
    const struct api_function *function = &api_functions[id];
    if (!loader_bound)
        find_loader(site);
    void *target = __atomic_load_n(&slots(&loader)[function->slot], __ATOMIC_RELAXED);
    return target ? extensions_intercept(function, target, words, site) : refuse(function, words);
}

uint64_t route_layered(enum api_id id, uint64_t *words, void *site) {
    const struct api_function *function = &api_functions[id];
    void *target = slots(&beneath)[function->slot];
    return target ? extensions_intercept(function, target, words, site) : refuse(function, words);
}

void *route_symbol(void *library, const char *name) {
    const struct api_function *function = thread.inside ? NULL : api_find(name);
    void *address = real_dlsym()(library, name);
    /* A loader also asks its drivers for such names. */
    if (!address || !function || function->slot < 0 || !loader_holds(address))
        return address;
    if (!loader_bound)
        bind_loader(library_of(address));
    if (address == slots(&loader)[function->slot])
        return slots(&route_exports)[function->slot];
    return extensions_wrap(name, address);
}

LAYER_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                                   size_t *param_value_size_ret) {
    static const cl_layer_api_version VERSION = CL_LAYER_API_VERSION_100;
    static const char NAME[] = "cltape";
    size_t size = param_name == CL_LAYER_NAME ? sizeof NAME : sizeof VERSION;
    if ((param_name != CL_LAYER_NAME && param_name != CL_LAYER_API_VERSION) ||
        (param_value && param_value_size < size))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, param_name == CL_LAYER_NAME ? (const void *)NAME : &VERSION, size);
    if (param_value_size_ret)
        *param_value_size_ret = size;
    return CL_SUCCESS;
}

static cl_int init_layer(void *caller, cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                         cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    size_t known = sizeof beneath / sizeof(void *), count = num_entries < known ? num_entries : known;
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    /* There is one table beneath, so a second loader in the process goes without this layer. */
    if (beneath.clGetPlatformIDs) {
        if (!loader_bound && session_start())
            channel_gap(0, "the program has a second OpenCL loader, whose calls are not recorded; `cltape "
                           "record` reaches both");
        return CL_INVALID_VALUE;
    }
    /* For the same reason the first must stay, if the program closes it and opens it again. */
    library_of(caller);
    memcpy(&beneath, target_dispatch, count * sizeof(void *));
    if (!layer.cl)
        layer.cl = &beneath;
    *num_entries_ret = count;
    *layer_dispatch_ret = &route_layer;
    return CL_SUCCESS;
}

LAYER_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    return init_layer(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                      layer_dispatch_ret);
}

LAYER_EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                              cl_uint *num_entries_ret,
                                              const cl_icd_dispatch **layer_dispatch_ret,
                                              const cl_properties *properties) {
    if (properties && *properties)
        return CL_INVALID_PROPERTY;
    return init_layer(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                      layer_dispatch_ret);
}

/* The trace is closed at exit, which needs no loader. */
LAYER_EXPORT cl_int clDeinitLayer(void) {
    command_events_collect_last();
    return CL_SUCCESS;
}
