/* phases [NAME]: works in named regions, the second of which is NAME, and leaves an error and leaks behind.
 * Rank R of an MPI job launches 2 * (R + 1) times. */
#include "layer/cltape.h"
#include "tests/viewer/programs/scenes.h"

int main(int argc, char **argv) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    test_open();
    void (*found)(const char *) = (void (*)(const char *))dlsym(RTLD_DEFAULT, "cltape_mark");
    if (found)
        found("load");
    cl_mem in = test_buffer(CL_MEM_READ_ONLY), out = test_buffer(0);
    scene_upload(in, 1);
    for (long i = 0; i < 2 * (1 + (rank ? strtol(rank, NULL, 10) : 0)); i++) {
        cltape_mark(argc > 1 ? argv[1] : "solve");
        scene_upload(in, 1);
        test_advance(in, out);
    }
    cltape_mark("finish");
    scene_upload(in, 1);
    scene_read(out, 1, 1);
    cltape_mark("");

    CHECK(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 1, BYTES, scene_values(1), NO_EVENTS) ==
          CL_INVALID_VALUE);
    cl_event leaked, released;
    CL(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &leaked));
    CL(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &released));
    CL(clRetainEvent(leaked));
    CL(clReleaseEvent(leaked));
    CL(clReleaseEvent(released));
    CL(clReleaseMemObject(in));
    test_close();
    return 0;
}
