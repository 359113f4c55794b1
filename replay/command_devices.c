/* cltape devices */
#include "core/text.h"
#include "replay/commands.h"
#include "replay/inventory.h"
#include "tool/message.h"

#include <argp.h>
#include <string.h>

static const char *type_name(cl_device_type type) {
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "other";
}

static void print_json(struct buffer *out, const struct present *present) {
    const char *fields[][2] = {{"name", present->name},
                               {"platform", present->platform_name},
                               {"type", type_name(present->type)},
                               {"driver", present->driver},
                               {"version", present->version}};
    buffer_printf(out, "{\"id\":\"%u:%u\"", present->platform_index, present->device_index);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        buffer_printf(out, ",\"%s\":", fields[i][0]);
        text_json(out, fields[i][1], strlen(fields[i][1]));
    }
    buffer_puts(out, "}");
}

static error_t parse(int key, char *value, struct argp_state *state) {
    (void)value;
    *(bool *)state->input |= key == 'j';
    return key == 'j' ? 0 : ARGP_ERR_UNKNOWN;
}

int command_devices(int argc, char **argv) {
    static const struct argp_option FLAGS[] = {{"json", 'j', NULL, 0, "print an array of objects", 0}, {0}};
    static const struct argp ARGP = {
        .options = FLAGS, .parser = parse, .doc = "List the OpenCL devices, as --device names them."};
    bool json = false;
    argp_parse(&ARGP, argc, argv, 0, NULL, &json);
    struct inventory inventory;
    struct buffer out = {0};
    inventory_take(&inventory);
    for (const struct present *present = inventory.devices; present < inventory.devices + inventory.count;
         present++) {
        if (json) {
            buffer_puts(&out, out.size ? ",\n " : "");
            print_json(&out, present);
        } else {
            buffer_printf(&out, "%u:%u  %-5s %s (%s, driver %s)\n", present->platform_index,
                          present->device_index, type_name(present->type), present->name,
                          present->platform_name, present->driver);
        }
    }
    printf(json ? "[%s]\n" : "%s", buffer_text(&out));
    if (!inventory.count)
        message_note("no OpenCL device is installed; the package pocl-opencl-icd gives one on the CPU");
    buffer_free(&out);
    inventory_free(&inventory);
    return EXIT_MATCH;
}
