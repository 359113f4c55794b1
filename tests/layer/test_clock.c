#include "layer/capture/clock.h"
#include "tests/core/unit.h"

_Thread_local struct thread thread;

/* What a stretch of ticks can last, on the slowest counter that is trusted. */
enum { MOST_ERROR_NS = 2 << 16, USUAL_ERROR_NS = 2000, SPAN_NS = 100000000 };

/* Returns whether most readings were close, as they are not if it stands still within a stretch. */
static bool follows_the_real_clock(void) {
    int64_t balance = 0;
    for (int64_t last = 0, end = timing_now() + SPAN_NS; last < end;) {
        int64_t before = timing_now(), now = clock_now(), after = timing_now();
        assert_in_range(now, before - MOST_ERROR_NS, after + MOST_ERROR_NS);
        assert_true(now >= last);
        last = now;
        balance += now >= before - USUAL_ERROR_NS && now <= after + USUAL_ERROR_NS ? 1 : -1;
    }
    return balance > 0;
}

TEST(stays_near_the_real_clock_and_never_goes_back) {
    assert_true(follows_the_real_clock());
}

TEST(recovers_from_a_counter_that_jumps) {
    for (int64_t jump = -(1LL << 40); jump <= 1LL << 40; jump += 1LL << 41) {
        thread.clock.ticks += jump;
        thread.clock.rate_ticks += jump;
        assert_true(follows_the_real_clock());
    }
}

int main(void) {
    return RUN(CASE(stays_near_the_real_clock_and_never_goes_back), CASE(recovers_from_a_counter_that_jumps));
}
