/* The state of a pass inside its child process: the live objects, and what the pass tells its parent. */
#pragma once

#include "core/device/command_buffers.h"
#include "core/device/timing.h"
#include "replay/run/inventory.h"
#include "replay/run/pass_report.h"
#include "replay/run/pass_settings.h"
#include "schema/pointer_holders.h"
#include "schema/store.h"

#include <stdio.h>

/* One of the recorded program's objects, as it is here. */
struct live {
    void *handle;
    int64_t references;
    struct live *context, *device; /* where that makes sense; they are never freed */
    union {
        struct {
            const struct present *root;
            struct device_clock clock;
        } as_device;
        struct {
            cl_command_queue own; /* for our own commands */
        } as_context;
        struct {
            bool in_order_instead, may_be_held; /* the second: a command in it may wait for a user event */
        } as_queue;
        struct {
            cl_mem unaligned_parent; /* the parent of a sub-buffer that has its own bytes here */
            uint64_t unaligned_offset;
            uint64_t device_address; /* of cl_ext_buffer_device_address */
            cl_mem guarded;          /* the larger buffer that it lies in, between its guard zones */
            bool is_guard_unsure;    /* a launch that was not checked may have written them */
            uint64_t searched,
                non_finite; /* an object within it or 0, and how many NaNs and infinities that holds */
            char *seen;     /* what a fine-grained allocation held when the replay last looked */
        } as_memory;
        struct {
            bool prebuilt;    /* from the source of the binaries that it was loaded from */
            struct hash text; /* of the source that it was made with */
        } as_program;
        struct {
            struct command_buffer_support support;
            struct table sync_points; /* by 1 + the recorded one: 1 + this driver's */
            struct table launches;    /* by the call that recorded each: its handle for updates */
        } as_command_buffer;
    };
};

struct player {
    const struct pass_settings *settings;
    struct pass_report *report;
    const cl_icd_dispatch *cl;
    struct trace *trace, *isolate_from, *earlier;
    struct store *results;
    struct plan plan;
    struct inventory inventory;
    int version; /* the lowest of the devices in use: 120 for OpenCL 1.2 */
    bool stopped, careful, has_unaligned_buffers;
    struct table live[OBJECT_COUNT]; /* struct live, by id */

    bool failed_user_event;
    struct pointer_holders pointer_holders;
    int64_t invoked, returned; /* when the driver had the current call, or 0 */

    uint64_t scratch[256]; /* for the current call's arguments */

    /* Each belongs to one module. */
    struct pending_commands *pending;
    struct relocations *relocations;

    struct {
        cl_event gate, first;
        struct moment moment;
        char *before; /* the second command */
    } reversal;
    struct {
        cl_mem buffer;
        struct live *context;
    } log;
    struct buffer looks, searched;
    uint64_t stray_kernels[64]; /* of the report's stray writes */
    struct {
        int from;
        FILE *to;
    } printed;
    struct table maps;
    int simulator_log;
};

/* NULL if there is none. */
struct live *player_find(const struct player *player, enum api_object type, uint64_t id);
struct live *player_add(struct player *player, enum api_object type, uint64_t id, void *handle);

/* An in-order queue of the context, for our own commands. */
cl_command_queue player_own_queue(struct live *context);

#define PLAYER_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

/* Notes for the report. Repeats are dropped. */
void player_adapted(struct player *player, const char *format, ...) PLAYER_FORMAT(2);
void player_incomplete(struct player *player, const char *format, ...) PLAYER_FORMAT(2);
void player_failed(struct player *player, enum cause cause, uint64_t call, cl_int status, const char *format,
                   ...) PLAYER_FORMAT(5);

/* These end the pass after the current call: with results up to `last_call`, or because the job cannot be
 * done. */
void player_stop(struct player *player, uint64_t last_call);
void player_refuse(struct player *player, const char *format, ...) PLAYER_FORMAT(2);

/* Ends it before the current call, as incomplete. `why` goes on from the call's name. */
void player_give_up(struct player *player, const char *why);

/* False, after refusing the pass, if an in-order queue that stands in for an out-of-order one could be stuck.
 */
bool player_may_wait(struct player *player);
void player_wait(struct player *player, cl_event event);

/* Checks the status of a wait. An error that is not about a failed dependency means that a kernel has
 * crashed. */
void player_check_wait(struct player *player, cl_int status);

/* Zeroed memory. The pass is refused, and its process ends, if there is none. */
void *player_alloc(struct player *player, size_t size);
