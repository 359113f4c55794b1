/* Issues a trace's calls from one thread, in the order in which the driver got them. A call that blocked
 * while others went on is issued without blocking, and waited for at the place where it returned. */
#pragma once

#include "driver/timing.h"
#include "replay/inventory.h"
#include "replay/pass.h"
#include "schema/call_payloads.h"
#include "schema/pointer_holders.h"
#include "schema/store.h"
#include "schema/walk.h"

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
            bool in_order_instead, gated; /* `gated`: may hold a command that waits for a user event */
        } as_queue;
        struct {
            cl_mem detached_from; /* the parent of a sub-buffer that has its own bytes here */
            uint64_t detached_at;
            char *seen; /* what a fine-grained allocation held when the replay last looked */
        } as_memory;
        struct {
            bool prebuilt;    /* from the source of the binaries that it was loaded from */
            struct hash text; /* of the source that it was made with */
        } as_program;
        struct {
            bool unset;
        } as_event;
    };
};

struct player {
    const struct pass_settings *settings;
    struct pass_report *report;
    const cl_icd_dispatch *cl;
    struct trace *trace, *isolate_from;
    struct store *results;
    struct walk walk;
    struct inventory inventory;
    int version; /* the lowest of the devices in use: 120 for OpenCL 1.2 */
    bool stopped, careful, has_detached;
    struct table live[OBJECT_COUNT]; /* struct live, by id */
    int unset_user_events;
    bool failed_user_event;
    struct pointer_holders pointer_holders;
    int64_t invoked, returned; /* when the driver had the current call, or 0 */

    struct call_payloads payloads;
    uint64_t scratch[256]; /* for the current call's arguments */

    /* Each belongs to one module. */
    struct flights *flights;
    struct relocations *relocations;
    struct buffer waits;
    struct table maps;
    int simulator_log;
    size_t fine_grained; /* how many such allocations are live */
};

/* The call being issued. Handlers may change `function`, `words` and `target`. */
struct issue {
    const struct call *call;
    const struct api_function *function;
    void *target;
    uint64_t words[API_MAX_PARAMETERS];
    uint64_t result;
    cl_int status;
    cl_event event; /* of a command, if it has one; released after the handler */
    bool needs_event;
    struct live *queue;
    size_t scratch_used;
    struct buffer allocations; /* void *, freed after the handler */
};

/* The whole of a pass, in the child. Fills the report. */
void player_run(const struct pass_settings *settings, const char *results, struct pass_report *report);

/* NULL if there is none. */
struct live *player_find(const struct player *player, enum api_object type, uint64_t id);
struct live *player_add(struct player *player, enum api_object type, uint64_t id, void *handle);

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

/* Checks the status of a wait. An error that is not about a failed dependency means that a kernel has
 * crashed. */
void player_check_wait(struct player *player, cl_int status);

/* Zeroed memory. The pass is refused, and its process ends, if there is none. */
void *player_alloc(struct player *player, size_t size);
