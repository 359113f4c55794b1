/* cltape devices */
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "replay/commands.h"
#include "replay/run/inventory.h"

#include <argp.h>
#include <string.h>

static const char *type_name(cl_device_type type) {
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "other";
}

static void print_json(struct buffer *out, const struct present *present) {
    struct json json = json_compact(out);
    char id[32];
    snprintf(id, sizeof id, "%u:%u", present->platform_index, present->device_index);
    json_open(json, NULL, '{');
    json_text(json, "id", id);
    json_text(json, "name", present->name);
    json_text(json, "platform", present->platform_name);
    json_text(json, "type", type_name(present->type));
    json_text(json, "driver", present->driver);
    json_text(json, "version", present->version);
    json_close(json, '}');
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
