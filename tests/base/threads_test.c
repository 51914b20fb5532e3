// Waiting threads give up their cores on a busy machine. Sleeps are counted, and nothing is timed.
#include "base/clock.h"
#include "base/memory.h"
#include "base/threads.h"
#include "tests/support/unit.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/resource.h>

enum { LOOPS = 50, MOST_ATTEMPTS = 100 };

#define GAP_MS 0.2 // well within the time that OpenMP spins for, if left alone

static atomic_bool finished;

static void *keep_a_core_busy(void *unused) {
    while (!finished) {
    }
    return unused;
}

// How often the second thread of a team sleeps, over short parallel loops with serial work between.
static long count_sleeps(void) {
    long sleeps[LOOPS + 1];
    for (size_t loop = 0; loop <= LOOPS; loop++) {
#pragma omp parallel
        if (omp_get_thread_num() == 1) {
            struct rusage usage;
            getrusage(RUSAGE_THREAD, &usage);
            sleeps[loop] = usage.ru_nvcsw;
        }
        for (const double start = clock_ms(); clock_ms() < start + GAP_MS;) {
        }
    }
    return sleeps[LOOPS] - sleeps[0];
}

TEST(waiting_threads_sleep_while_other_work_wants_their_cores) {
    const size_t cores = (size_t)omp_get_num_procs();
    pthread_t *others = NULL;
    assert_ok(ALLOCATE(others, cores, &failure));
    for (size_t i = 0; i < cores; i++)
        assert_int_equal(pthread_create(&others[i], NULL, keep_a_core_busy, NULL), 0);
    threads_use(2);
    // The first attempts pass while the monitor finds out.
    size_t attempts = 0, in_a_row = 0;
    while (in_a_row < 3 && attempts++ < MOST_ATTEMPTS)
        in_a_row = count_sleeps() >= LOOPS * 4 / 5 ? in_a_row + 1 : 0;
    threads_release();
    finished = true;
    for (size_t i = 0; i < cores; i++)
        pthread_join(others[i], NULL);
    free(others);
    assert_int_equal(in_a_row, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waiting_threads_sleep_while_other_work_wants_their_cores)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
