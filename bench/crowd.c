/* crowd SHAPE COUNT: programs that keep COUNT of one thing at once, to show costs that grow faster than it.
 */
#include "bench/ocl.h"

#include <pthread.h>

enum { ITEMS = 32, BYTES = ITEMS * sizeof(cl_uint) };

static const char *SOURCE = "kernel void bump(global uint *data) { data[get_global_id(0)] += 1; }\n"
                            "kernel void chase(global ulong *node) {\n"
                            "  for (; node; node = (global ulong *)node[0]) node[1] += 1; }\n";

static size_t count;
static char *host;     /* BYTES for each */
static void **things;  /* a handle or pointer for each */
static cl_mem whole;   /* as large as `host` */
static cl_kernel bump; /* on `whole`, at first */

static void read_part(size_t i, cl_event *event) {
    OK(clEnqueueReadBuffer(queue, whole, CL_FALSE, i * BYTES, BYTES, host + i * BYTES, 0, NULL, event));
}

static cl_event hold_queue(void) {
    cl_event gate = clCreateUserEvent(context, &err);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    return gate;
}

static void use_and_release_each(void) {
    for (size_t i = 0; i < count; i++) {
        ARG(bump, 0, things[i]);
        launch(bump, ITEMS, NULL);
        OK(clEnqueueReadBuffer(queue, things[i], CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
    }
    for (size_t i = 0; i < count; i++)
        OK(clReleaseMemObject(things[i]));
}

static void buffers(void) {
    for (size_t i = 0; i < count; i++)
        things[i] = buffer(CL_MEM_COPY_HOST_PTR, BYTES, host + i * BYTES);
    use_and_release_each();
}

static void sub_buffers(void) {
    for (size_t i = 0; i < count; i++) {
        cl_buffer_region part = {i * BYTES, BYTES};
        things[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &err);
        OK(err);
    }
    use_and_release_each();
}

static void reads(void) {
    for (size_t i = 0; i < count; i++)
        read_part(i, NULL);
}

/* Each read overwrites the one before. */
static void rereads(void) {
    for (size_t i = 0; i < count; i++) {
        launch(bump, ITEMS, NULL);
        read_part(0, NULL);
    }
}

/* Each upload's source is still being filled by a read. */
static void relays(void) {
    for (size_t i = 0; i < count; i++) {
        launch(bump, ITEMS, NULL);
        read_part(0, NULL);
        OK(clEnqueueWriteBuffer(queue, whole, CL_FALSE, i * BYTES, BYTES, host, 0, NULL, NULL));
    }
}

/* Each launch waits for a user event of its own, and they are set from the last to the first. */
static void gates(void) {
    size_t items = ITEMS;
    for (size_t i = 0; i < count; i++) {
        things[i] = clCreateUserEvent(context, &err);
        OK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &items, NULL, 1, (cl_event *)&things[i], NULL));
    }
    for (size_t i = count; i-- > 0;)
        OK(clSetUserEventStatus(things[i], CL_COMPLETE));
}

/* Launches on fine-grained SVM, with no wait between them. */
static void shared(void) {
    OK(clSetKernelArgSVMPointer(
        bump, 0, memset(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0), 0, BYTES)));
    cl_event gate = hold_queue();
    for (size_t i = 0; i < count; i++)
        launch(bump, ITEMS, NULL);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void writes(void) {
    for (size_t i = count; i-- > 0;)
        OK(clEnqueueWriteBuffer(queue, whole, CL_FALSE, i * BYTES, BYTES, host + (count - 1 - i) * BYTES, 0,
                                NULL, NULL));
}

/* Each read is behind a launch and has an event, which the program waits for in turn. */
static void events(void) {
    for (size_t i = 0; i < count; i++) {
        launch(bump, ITEMS, NULL);
        read_part(i, (cl_event *)&things[i]);
    }
    for (size_t i = 0; i < count; i++) {
        OK(clWaitForEvents(1, (cl_event *)&things[i]));
        OK(clReleaseEvent(things[i]));
    }
}

/* The reads are all behind one user event, and the program asks about each before it sets that. */
static void held(void) {
    cl_event gate = hold_queue();
    for (size_t i = 0; i < count; i++) {
        cl_int status;
        read_part(i, (cl_event *)&things[i]);
        OK(clGetEventInfo(things[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(count, (cl_event *)things));
}

static void CL_CALLBACK release_event(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    clReleaseEvent(event);
}

/* All are registered before the first one runs. */
static void callbacks(void) {
    cl_event gate = hold_queue();
    for (size_t i = 0; i < count; i++) {
        cl_event event;
        launch(bump, ITEMS, NULL);
        read_part(i, &event);
        OK(clSetEventCallback(event, CL_COMPLETE, release_event, NULL));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void maps(void) {
    for (size_t i = 0; i < count; i++) {
        things[i] = clEnqueueMapBuffer(queue, whole, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, i * BYTES, BYTES,
                                       0, NULL, NULL, &err);
        OK(err);
    }
    OK(clFinish(queue));
    for (size_t i = 0; i < count; i++) {
        ++*(char *)things[i];
        OK(clEnqueueUnmapMemObject(queue, whole, things[i], 0, NULL, NULL));
    }
}

static void kernels(void) {
    cl_program program;
    OK(clGetKernelInfo(bump, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    for (size_t i = 0; i < count; i++) {
        cl_kernel kernel = clCreateKernel(program, "bump", &err);
        ARG(kernel, 0, whole);
        launch(kernel, ITEMS, NULL);
    }
}

static void *launch_and_finish(void *unused) {
    launch(bump, ITEMS, NULL);
    OK(clFinish(queue));
    return unused;
}

static void threads(void) {
    for (size_t i = 0; i < count; i++) {
        pthread_t thread;
        OK(pthread_create(&thread, NULL, launch_and_finish, NULL));
        OK(pthread_join(thread, NULL));
    }
}

/* A linked list in fine-grained SVM, with an allocation for each node. */
static void nodes(void) {
    cl_kernel chase = build(SOURCE, "", "chase");
    for (size_t i = 0; i < count; i++) {
        things[i] = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
        OK(!things[i]);
        *(void **)memset(things[i], 0, BYTES) = i ? things[i - 1] : NULL;
    }
    OK(clSetKernelArgSVMPointer(chase, 0, things[count - 1]));
    launch(chase, 1, NULL);
    OK(clFinish(queue));
    for (size_t i = 0; i < count; i++)
        clSVMFree(context, things[i]);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } SHAPES[] = {{"buffers", buffers}, {"sub_buffers", sub_buffers}, {"reads", reads},
                  {"rereads", rereads}, {"relays", relays},           {"gates", gates},
                  {"shared", shared},   {"writes", writes},           {"events", events},
                  {"held", held},       {"callbacks", callbacks},     {"maps", maps},
                  {"kernels", kernels}, {"threads", threads},         {"nodes", nodes}};
    size_t shape = 0, shapes = sizeof SHAPES / sizeof *SHAPES;
    while (argc == 3 && shape < shapes && strcmp(argv[1], SHAPES[shape].name) != 0)
        shape++;
    if (argc != 3 || shape == shapes)
        return 64;
    count = number(argv[2]);
    host = malloc(count * BYTES);
    things = calloc(count, sizeof *things);
    noise(host, count * BYTES, 1);
    open_device(0);
    bump = build(SOURCE, "", "bump");
    whole = buffer(CL_MEM_COPY_HOST_PTR, count * BYTES, host);
    ARG(bump, 0, whole);
    launch(bump, ITEMS, NULL);
    SHAPES[shape].run();
    OK(clFinish(queue));
    OK(clEnqueueReadBuffer(queue, whole, CL_TRUE, 0, count * BYTES, host, 0, NULL, NULL));
}
