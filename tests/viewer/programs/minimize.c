/* minimize SCENE: uploads the same bytes again, and checks what minimize_copies could have broken. */
#include "tests/viewer/programs/scenes.h"

static cl_int state_of(cl_event event) {
    return INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

static void resend(void) {
    cl_mem in = test_buffer(CL_MEM_READ_ONLY), out = test_buffer(0);
    for (int i = 0; i < 3; i++) {
        scene_upload(in, 1);
        test_advance(in, out);
        scene_read(out, 1, 1);
    }
}

static void middle_changed(void) {
    scene_resend_chunks(1 << 2);
}

static void ends_changed(void) {
    scene_resend_chunks(1 << 0 | 1 << 3);
}

static void event(void) {
    cl.queue = MAKE(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = test_input(1);
    cl_event done;
    sem_t called;
    CHECK(sem_init(&called, 0, 0) == 0);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, scene_values(1), 0, NULL, &done));
    CL(clSetEventCallback(done, CL_COMPLETE, test_post, &called));
    CL(clWaitForEvents(1, &done));
    CHECK(sem_wait(&called) == 0);
    CHECK(INFO(cl_command_type, clGetEventInfo, done, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_WRITE_BUFFER);
    CHECK(INFO(cl_command_queue, clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE) == cl.queue);
    CHECK(INFO(cl_ulong, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_START) <=
          INFO(cl_ulong, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END));
    scene_read(buffer, 1, 0);
}

/* Starts a launch that takes some milliseconds, and gives its event. */
static cl_event start_slow_work(cl_command_queue queue) {
    cl_mem large = MAKE(clCreateBuffer, cl.context, 0, BYTES << 12, NULL);
    cl_event work;
    test_advance_on(queue, large, large, COUNT << 12, 0, NULL, &work);
    CL(clFlush(queue));
    return work;
}

static void blocks(void) {
    cl_mem buffer = test_input(1);
    cl_event work = start_slow_work(cl.queue);
    scene_upload(buffer, 1);
    CHECK(state_of(work) == CL_COMPLETE);
    scene_read(buffer, 1, 0);
}

static void waits(void) {
    cl_mem buffer = test_input(1);
    cl_event work = start_slow_work(MAKE(clCreateCommandQueue, cl.context, cl.device, 0)), done;
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, scene_values(1), 1, &work, &done));
    CL(clWaitForEvents(1, &done));
    CHECK(state_of(work) == CL_COMPLETE);
    scene_read(buffer, 1, 0);
}

static void errors(void) {
    cl_mem buffer = test_input(1);
    const cl_uint *values = scene_values(1);
    cl_mem sealed = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, BYTES,
                         scene_values(1));
    cl_context other = MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    cl_command_queue foreign = MAKE(clCreateCommandQueue, other, cl.device, 0);
    test_show("no access", clEnqueueWriteBuffer(cl.queue, sealed, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_show("other context", clEnqueueWriteBuffer(foreign, buffer, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_show("no queue", clEnqueueWriteBuffer(NULL, buffer, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_show("wait list", clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, values, 1, NULL, NULL));
    test_show("too far", clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 4, BYTES, values, NO_EVENTS));
    test_show("no data", clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, NULL, NO_EVENTS));
    scene_read(buffer, 1, 0);
}

/* Changes the buffer through a parameter that says const. */
static void launch_liar(cl_mem buffer) {
    cl_program program = test_build("kernel void liar(global const uint *in) {\n"
                                    "    size_t i = get_global_id(0);\n"
                                    "    ((global uint *)in)[i] = STEP(in[i], i);\n"
                                    "}\n",
                                    "");
    cl_kernel kernel = MAKE(clCreateKernel, program, "liar");
    CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
}

static void expect_restored(cl_mem buffer) {
    scene_upload(buffer, 1);
    scene_read(buffer, 1, 0);
}

static void const_cast_away(void) {
    cl_mem buffer = test_input(1);
    launch_liar(buffer);
    expect_restored(buffer);
}

static void const_then_copied(void) {
    cl_mem from = test_input(1), to = test_input(1);
    launch_liar(from);
    CL(clEnqueueCopyBuffer(cl.queue, from, to, 0, 0, BYTES, NO_EVENTS));
    expect_restored(to);
}

static void alias_written(void) {
    cl_mem buffer = test_input(1), half = scene_half(buffer, 1);
    test_advance_on(cl.queue, half, half, COUNT / 2, NO_EVENTS);
    expect_restored(buffer);
}

static void filled(void) {
    cl_mem buffer = test_input(1);
    CL(clEnqueueFillBuffer(cl.queue, buffer, &(cl_uint){7}, sizeof(cl_uint), HALF, 4, NO_EVENTS));
    expect_restored(buffer);
}

static void mapped(void) {
    cl_mem buffer = test_input(1);
    cl_uint *values = MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, NO_EVENTS);
    values[9]++;
    CL(clEnqueueUnmapMemObject(cl.queue, buffer, values, NO_EVENTS));
    expect_restored(buffer);
}

static void host_pointer(void) {
    static _Alignas(4096) cl_uint values[COUNT];
    test_fill(values, COUNT, 1);
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, BYTES, values);
    values[9]++;
    expect_restored(buffer);
}

/* The upload is enqueued first, and runs last. */
static void overtaken(void) {
    cl_mem buffer = test_input(1);
    cl_command_queue other = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, scene_values(1), 1, &gate, NULL));
    test_advance_on(other, buffer, buffer, COUNT, NO_EVENTS);
    CL(clFinish(other));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    scene_read(buffer, 1, 0);
}

/* The launch is enqueued before an upload, and runs after it. */
static void held_back(void) {
    cl_mem buffer = test_buffer(0);
    cl_command_queue other = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    test_advance_on(other, buffer, buffer, COUNT, 1, &gate, NULL);
    scene_upload(buffer, 1);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(other));
    expect_restored(buffer);
}

int main(int argc, char **argv) {
    static const struct scene SCENES[] = {
        SCENE(resend),        SCENE(middle_changed),  SCENE(ends_changed),
        SCENE(event),         SCENE(blocks),          SCENE(waits),
        SCENE(errors),        SCENE(const_cast_away), SCENE(const_then_copied),
        SCENE(alias_written), SCENE(filled),          SCENE(mapped),
        SCENE(host_pointer),  SCENE(overtaken),       SCENE(held_back)};
    return scenes_play(SCENES, LENGTH(SCENES), argc, argv);
}
