#include "analysis/lint/rules.h"

/* The type of the parameter that takes an object, as far as its name is the same for all of them. */
static const char *type_for(const struct memory *memory) {
    static const char *const IMAGES[] = {"image2d_", "image3d_",       "image2d_array_",
                                         "image1d_", "image1d_array_", "image1d_buffer_"};
    uint32_t index = memory->image_type - CL_MEM_OBJECT_IMAGE2D;
    return memory->kind == MEMORY_IMAGE && index < COUNT_OF(IMAGES) ? IMAGES[index] : NULL;
}

static bool fits_memory(const struct parameter_facts *parameter, const struct memory *memory) {
    const char *name = parameter->type_name, *image = type_for(memory);
    bool takes_image = !strncmp(name, "image", strlen("image")) && !strchr(name, '*');
    if (memory->kind == MEMORY_INTEROP || memory->kind == MEMORY_PIPE)
        return true;
    if (!image || !takes_image)
        return !image && !takes_image;
    return !strncmp(name, image, strlen(image)) &&
           strncmp(name + strlen(image), "array", strlen("array")) != 0 &&
           strncmp(name + strlen(image), "buffer", strlen("buffer")) != 0;
}

static void check_argument(struct linting *lint, const struct turn *turn) {
    const struct call *call = turn->call;
    const struct value *value = call_input(call, ROLE_VALUE);
    const struct kernel *kernel = objects_kernel(&lint->walk.walk.objects, call_number(call, ROLE_KERNEL));
    uint64_t index = call_number(call, ROLE_INDEX), size = call_number(call, ROLE_SIZE);
    const struct parameter_facts *parameter =
        kernel && index < kernel->count ? kernel->arguments[index].facts : NULL;
    const struct memory *memory = value_item(value, 0) == OBJECT_MEMORY
                                      ? objects_memory(&lint->walk.walk.objects, value_item(value, 1))
                                      : NULL;
    if (!parameter)
        return;
    uint64_t wanted = parameter->flags & PARAMETER_BY_VALUE ? (parameter->type ? parameter->type->size : size)
                      : parameter->address == CL_KERNEL_ARG_ADDRESS_LOCAL || value->tag == VALUE_NULL
                          ? size
                          : sizeof(void *);
    if (size == wanted && (!memory || fits_memory(parameter, memory)))
        return;
    struct occurrence occurrence = linting_occurrence(FINDING_ARGUMENT_MISMATCH, SEVERITY_ERROR, turn, NULL);
    occurrence.kernel = kernel;
    occurrence.has_argument = true;
    occurrence.spoils_outputs = true;
    occurrence.argument = index;
    occurrence.kind = hash_bytes(kernel->name, strlen(kernel->name)).low + index;
    occurrence.region = memory ? region_linear(memory->id, 0, memory->size) : (struct region){0};
    struct finding *finding = linting_report(lint, &occurrence);
    if (finding && size != wanted) {
        buffer_printf(&finding->message,
                      "Call %" PRIu64 " passes %" PRIu64 " bytes for %s of %s, whose type %s has %" PRIu64
                      ". A strict driver refuses that, and a lenient one reads garbage.",
                      call->id, size, linting_argument_name(kernel, index).text, kernel->name,
                      parameter->type_name, wanted);
        buffer_puts(&finding->fix,
                    "Give the host's type the kernel's layout: use the cl_ types, with the same padding.");
    } else if (finding) {
        buffer_printf(&finding->message, "Call %" PRIu64 " passes %s%s%s for %s of %s, whose type is %s.",
                      call->id, linting_memory_name(lint, memory->id).text, memory->image_type ? ", a " : "",
                      memory->image_type && api_constant_name(memory->image_type)
                          ? api_constant_name(memory->image_type)
                          : "",
                      linting_argument_name(kernel, index).text, kernel->name, parameter->type_name);
        buffer_puts(&finding->fix, "Pass an object of the parameter's kind.");
    }
}

static bool is_restricted(const struct effect *effect) {
    return effect->argument->facts && (effect->argument->facts->flags & PARAMETER_RESTRICT);
}

/* `restrict` is broken only if the same bytes are reached both ways, which the trace cannot tell. */
static void check_pair(struct linting *lint, const struct turn *turn, const struct effect *a,
                       const struct effect *b) {
    const struct kernel *kernel = turn->effects->kernel;
    bool has_image = a->memory->kind == MEMORY_IMAGE || b->memory->kind == MEMORY_IMAGE;
    bool are_unlike = a->memory == b->memory
                          ? a->argument->access != b->argument->access
                          : a->access && b->access && ((a->access | b->access) & ACCESS_WRITE);
    bool is_forbidden = has_image ? are_unlike
                                  : (is_restricted(a) || is_restricted(b)) && a->access && b->access &&
                                        ((a->access | b->access) & ACCESS_WRITE);
    if (!is_forbidden || !region_overlaps(&a->region, 0, &b->region, 0))
        return;
    bool is_sure = has_image && a->memory == b->memory;
    if (a->argument->offset != b->argument->offset) /* two parts of one allocation */
        return;
    struct occurrence occurrence =
        linting_occurrence(FINDING_ARGUMENT_MISMATCH, is_sure ? SEVERITY_ERROR : SEVERITY_WARNING, turn, b);
    occurrence.spoils_outputs = true;
    struct finding *finding = linting_report(lint, &occurrence);
    if (!finding)
        return;
    buffer_printf(
        &finding->message, "%s is both %s and %s of %s. %s", linting_memory_name(lint, b->memory->id).text,
        linting_argument_name(kernel, a->index).text, linting_argument_name(kernel, b->index).text,
        linting_call_name(lint, finding->call).text,
        has_image
            ? "OpenCL leaves it undefined to read and write an image through two parameters."
            : "`restrict` promises that they never reach the same bytes, and the compiler may rely on it.");
    buffer_puts(&finding->fix,
                has_image ? "Write to a second image." : "Pass two objects, or take `restrict` away.");
}

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    (void)state;
    if (turn->call->function->id == API_clSetKernelArg)
        check_argument(lint, turn);
    if (!turn->runs || !turn->effects->kernel)
        return;
    EACH_EFFECT (b, turn->effects)
        for (const struct effect *a = BUFFER_ITEMS(&turn->effects->list, struct effect); b->argument && a < b;
             a++)
            if (a->argument && a->region.memory == b->region.memory)
                check_pair(lint, turn, a, b);
}

const struct lint_rule argument_mismatch_rule = {.takes_all_calls = true, .turn = take_turn};
