/* verdicts SCENE: makes a few transfers whose verdicts tests/viewer/test_verdicts.py lists. */
#include "tests/viewer/programs/scenes.h"

static void resend_around_launch(cl_mem_flags flags, bool written) {
    cl_mem buffer = test_buffer(flags);
    scene_upload(buffer, 1);
    test_advance(buffer, written ? buffer : test_buffer(0));
    scene_upload(buffer, 1);
}

static void read_only(void) {
    resend_around_launch(CL_MEM_READ_ONLY, false);
}

static void const_parameter(void) {
    resend_around_launch(CL_MEM_READ_WRITE, false);
}

static void written(void) {
    resend_around_launch(CL_MEM_READ_WRITE, true);
}

static void read_twice(void) {
    cl_mem buffer = test_input(1);
    test_advance(buffer, buffer);
    cl_uint *result = scene_read(buffer, 1, 1);
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, result, NO_EVENTS));
    CL(clFinish(cl.queue));
    scene_read(buffer, 1, 1);
}

static void read_over_another(void) {
    cl_mem buffer = test_input(1);
    cl_uint *result = scene_read(buffer, 1, 0);
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, HALF, result + 1, NO_EVENTS));
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, result, NO_EVENTS));
}

static void round_trip(void) {
    cl_mem buffer = test_input(1);
    test_advance(buffer, buffer);
    CL(clEnqueueWriteBuffer(cl.queue, test_buffer(0), CL_TRUE, 0, BYTES, scene_read(buffer, 1, 1),
                            NO_EVENTS));
}

static void duplicate(void) {
    test_input(1);
    test_input(1);
}

static void other_context(void) {
    test_input(1);
    test_open();
    test_input(1);
}

static void partly(void) {
    scene_resend_chunks(1 << 2);
}

static void unused(void) {
    cl_mem buffer = test_input(1);
    scene_upload(buffer, 2);
    CL(clEnqueueFillBuffer(cl.queue, buffer, &(cl_uint){0}, sizeof(cl_uint), 0, BYTES, NO_EVENTS));
    scene_upload(buffer, 3);
    CL(clReleaseMemObject(buffer));
}

static void used_through_alias(void) {
    cl_mem buffer = test_input(1), half = scene_half(buffer, 1);
    CL(clReleaseMemObject(buffer));
    test_advance_on(cl.queue, half, half, COUNT / 2, NO_EVENTS);
    CL(clFinish(cl.queue));
    CL(clReleaseMemObject(half));
}

static void upload_after_fill(void) {
    static const cl_uint zeros[COUNT];
    cl_mem buffer = test_buffer(0);
    CL(clEnqueueFillBuffer(cl.queue, buffer, zeros, sizeof *zeros, 0, BYTES, NO_EVENTS));
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, zeros, NO_EVENTS));
}

static void on_device(void) {
    cl_mem from = test_input(1), to = test_buffer(0);
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            test_advance(from, from);
        CL(clEnqueueCopyBuffer(cl.queue, from, to, 0, 0, BYTES, NO_EVENTS));
    }
}

static void rectangle(void) {
    cl_mem buffer = test_buffer(0);
    const size_t zero[3] = {0}, region[] = {16, 8, 1}, pitches[] = {64, 64, 32};
    for (size_t i = 0; i < LENGTH(pitches); i++)
        CL(clEnqueueWriteBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, region, pitches[i], 0, 0, 0,
                                    scene_values(1), NO_EVENTS));
}

static void image(void) {
    test_require_images();
    const size_t zero[3] = {0}, region[] = {32, 32, 1};
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32};
    cl_uint *values = scene_values(1);
    cl_mem picture = MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, values);
    CL(clEnqueueWriteImage(cl.queue, picture, CL_TRUE, zero, region, 0, 0, values, NO_EVENTS));
    CL(clEnqueueReadImage(cl.queue, picture, CL_TRUE, zero, region, 0, 0, values, NO_EVENTS));
}

static void maps(void) {
    const cl_map_flags flags[] = {CL_MAP_WRITE_INVALIDATE_REGION, CL_MAP_WRITE, CL_MAP_READ};
    cl_mem buffer = test_buffer(0);
    for (size_t i = 0; i < LENGTH(flags); i++) {
        if (flags[i] == CL_MAP_READ)
            test_advance(buffer, buffer);
        cl_uint *mapped = MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, flags[i], 0, BYTES, NO_EVENTS);
        if (flags[i] != CL_MAP_READ)
            test_fill(mapped, COUNT, 1);
        CL(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS));
    }
}

static void svm(void) {
    test_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    void *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, BYTES, 0);
    for (int i = 0; i < 2; i++)
        CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared, scene_values(1), BYTES, NO_EVENTS));
}

static void fine_svm(void) {
    test_require_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    cl_uint *shared = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
    for (int i = 0; i < 2; i++) {
        CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, shared, scene_values(1), BYTES, NO_EVENTS));
        shared[3]++;
    }
}

static void skipped(void) {
    cl_mem first = test_input(1), second = test_buffer(0);
    test_advance(first, second);
    test_advance(second, first);
    scene_read(first, 1, 2);
    scene_upload(second, 2);
    test_advance(second, first);
}

int main(int argc, char **argv) {
    static const struct scene SCENES[] = {SCENE(read_only),
                                          SCENE(const_parameter),
                                          SCENE(written),
                                          SCENE(read_twice),
                                          SCENE(read_over_another),
                                          SCENE(round_trip),
                                          SCENE(duplicate),
                                          SCENE(other_context),
                                          SCENE(partly),
                                          SCENE(unused),
                                          SCENE(used_through_alias),
                                          SCENE(upload_after_fill),
                                          SCENE(on_device),
                                          SCENE(rectangle),
                                          SCENE(image),
                                          SCENE(maps),
                                          SCENE(svm),
                                          SCENE(fine_svm),
                                          SCENE(skipped)};
    return scenes_play(SCENES, LENGTH(SCENES), argc, argv);
}
