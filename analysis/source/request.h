/* What `cltape-source` is asked to parse (enum request_row in core/model/source_facts.h). */
#pragma once

#include "core/api/value.h"
#include "core/model/source_facts.h"

struct request_file {
    char *path; /* in a folder that exists only for Clang */
    struct value text;
    bool is_numbered; /* an embedded header is not */
    uint64_t number;
};

/* One compilation. A linked program has several. */
struct request_unit {
    uint64_t build, added_lines;
    char *options;
    struct buffer files; /* struct request_file, the source first */
};

struct request_device {
    int version;
    char *macros; /* with a blank before and after each */
};

struct request {
    struct buffer units, devices;
    enum request_row task; /* beside the facts, if `kernel` is set */
    char *kernel;
};

#define REQUEST_FOLDER "/trace"

/* The request points into `rows`, and lives as long as the process. False if it is malformed. */
bool request_read(struct request *request, struct value rows);

bool request_device_defines(const struct request_device *device, const char *macro);
