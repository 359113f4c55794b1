/* Moving a device's times to the host's clock, for clocks and stamps that no CPU driver gives. */
#include "core/device/timing.h"
#include "tests/core/unit.h"

#include <stdlib.h>

static const int64_t US = 1000, MS = 1000000, SECOND = 1000000000;

/* An event is the device's time at which its command was queued. Each later stamp is a microsecond on. */
static cl_int CL_API_CALL get_stamp(cl_event event, cl_profiling_info name, size_t size, void *value,
                                    size_t *size_out) {
    (void)size, (void)size_out;
    *(cl_ulong *)value = (uintptr_t)event + (name - CL_PROFILING_COMMAND_QUEUED) * US;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_status(cl_event event, cl_event_info name, size_t size, void *value,
                                     size_t *size_out) {
    (void)event, (void)name, (void)size, (void)size_out;
    *(cl_int *)value = CL_COMPLETE;
    return CL_SUCCESS;
}

/* How far off the result is for a call of 10 us whose command is queued `delay` after its entry, on a device
 * whose clock is `ahead`. */
static int64_t error_of(struct device_clock *clock, int64_t entered, int64_t delay, int64_t ahead) {
    static const cl_icd_dispatch CL = {.clGetEventInfo = get_status, .clGetEventProfilingInfo = get_stamp};
    struct timed_command command = {(cl_event)(entered + delay + ahead), 1, entered, entered + 10 * US};
    struct timing timing;
    assert_true(timing_read(&CL, &command, clock, &timing));
    return llabs(timing.queued - (entered + delay));
}

TEST(a_command_that_is_stamped_late_does_not_move_the_clock) {
    struct device_clock clock = {0};
    int64_t start = timing_now() - SECOND;
    assert_int_equal(error_of(&clock, start, US, 77 * SECOND), US);
    for (int i = 1; i <= 1000; i++)
        assert_in_range(error_of(&clock, start + i * US, 9 * MS, 77 * SECOND), 0, 2 * US);
}

TEST(drift_is_followed_either_way) {
    for (int sign = -1; sign <= 1; sign += 2) {
        struct device_clock clock = {0};
        int64_t start = timing_now() - SECOND;
        for (int64_t passed = 0; passed < SECOND / 2; passed += 20 * US)
            assert_in_range(error_of(&clock, start + passed, 5 * US, SECOND + sign * passed / 5000), 0,
                            5 * US);
    }
}

TEST(no_command_ends_in_the_future_after_a_jump) {
    struct device_clock clock = {0};
    int64_t start = timing_now() - MS;
    error_of(&clock, start, US, SECOND);
    int64_t error = error_of(&clock, start + 20 * US, US, 1000 * SECOND);
    assert_in_range(error, 0, timing_now() - start);
}

int main(void) {
    return RUN(CASE(a_command_that_is_stamped_late_does_not_move_the_clock),
               CASE(drift_is_followed_either_way), CASE(no_command_ends_in_the_future_after_a_jump));
}
