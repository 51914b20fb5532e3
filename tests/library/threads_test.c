// What anngrid.h promises to threads, on both devices. Only the main thread may assert.
#include "tests/library/support.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 6, N = 600, DIM = 8, QUERIES = 40, K = 5 };

static Input input;
static atomic_int faults;

typedef struct Job Job;

struct Job {
    const char *type;
    const char *const *options;
    const anngrid_index *shared;
    Neighbours expected;
    void (*work)(Job *job, size_t thread);
    pthread_barrier_t start;
    atomic_size_t started;
};

static void expect(bool claim) {
    if (!claim)
        fprintf(stderr, "a thread's claim is false; its last error: %s\n", anngrid_error());
    faults += !claim;
}

static void *run_thread(void *argument) {
    Job *job = argument;
    pthread_barrier_wait(&job->start);
    job->work(job, job->started++);
    return NULL;
}

static void run_together(Job *job) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&job->start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_thread, job), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&job->start);
    assert_int_equal(atomic_exchange(&faults, 0), 0);
}

// Each thread asks other queries, so that launches which mix their arguments give wrong answers.
static void expect_answers(const Job *job, const anngrid_index *index, size_t thread) {
    const size_t first = thread * QUERIES / THREADS;
    const Matrix queries = matrix_slice(&input.queries, first, QUERIES);
    int32_t ids[QUERIES * K];
    expect(anngrid_index_search(index, public_vectors(&queries), K,
                                OPTIONS(thread % 2 ? "threads=1" : "threads=3"), ids,
                                NULL) == ANNGRID_OK &&
           memcmp(ids, job->expected.ids + first * K, queries.rows * K * sizeof *ids) == 0);
}

static void search_and_save(Job *job, size_t thread) {
    for (size_t round = 0; round < ROUNDS; round++)
        expect_answers(job, job->shared, thread);
    anngrid_index *loaded = NULL;
    expect(anngrid_index_save(job->shared, "shared.index") == ANNGRID_OK &&
           anngrid_index_load("shared.index", job->options, &loaded) == ANNGRID_OK);
    expect_answers(job, loaded, thread);
    anngrid_index_free(loaded);
}

static void check_shared(const char *type, const char *const *options) {
    anngrid_index *index = build(type, &input, options);
    Job job = {type, options, index, search(index, &input, NULL), .work = search_and_save};
    run_together(&job);
    neighbours_destroy(&job.expected);
    anngrid_index_free(index);
}

TEST(threads_share_an_index_and_a_path) {
    for (const IndexType *const *type = index_types; *type; type++) {
        check_shared((*type)->name, OPTIONS("device=cpu"));
        check_shared((*type)->name, OPTIONS("device=opencl"));
    }
    check_shared("exhaustive", OPTIONS("device=opencl", "device_memory_mb=0.04")); // it streams
    check_shared("exhaustive", OPTIONS("device=opencl", "kernel=clblast"));
    check_shared("ivf", OPTIONS("device=opencl:0,1"));
}

static void build_and_search(Job *job, size_t thread) {
    anngrid_index *index = NULL;
    expect(anngrid_index_build(job->type, public_vectors(&input.base), job->options, &index) ==
           ANNGRID_OK);
    expect_answers(job, index, thread);
    anngrid_index_free(index);
}

static void on_signal(int number) {
    (void)number;
}

// It comes first, so that the threads also race to start the driver.
TEST(threads_build_their_own_and_leave_the_signal_handlers) {
    static const int signals[] = {SIGINT, SIGUSR1, SIGFPE};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signal(signals[i], on_signal);
    anngrid_index *exact = build("exhaustive", &input, NULL);
    Neighbours truth = search(exact, &input, NULL);
    const Job jobs[] = {
        {.type = "ivf", .options = OPTIONS("device=opencl", "nlist=6", "nprobe=6")},
        {.type = "cagra", .options = OPTIONS("device=opencl", "beam_width=600")},
        {.type = "ivf", .options = OPTIONS("nlist=6", "nprobe=6", "threads=2")},
        {.type = "cagra", .options = OPTIONS("beam_width=600")},
    };
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        run_together(&(Job){jobs[i].type, jobs[i].options, NULL, truth, .work = build_and_search});
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        assert_true(signal(signals[i], SIG_DFL) == on_signal);
    neighbours_destroy(&truth);
    anngrid_index_free(exact);
}

TEST(the_threads_may_be_openmps) {
    for (const IndexType *const *type = index_types; *type; type++) {
        anngrid_index *index = build((*type)->name, &input, NULL);
        Job job = {.type = (*type)->name,
                   .options = OPTIONS("threads=1"),
                   .expected = search(index, &input, NULL)};
#pragma omp parallel for num_threads(THREADS)
        for (size_t thread = 0; thread < THREADS; thread++)
            build_and_search(&job, thread);
        assert_int_equal(atomic_exchange(&faults, 0), 0);
        neighbours_destroy(&job.expected);
        anngrid_index_free(index);
    }
}

static void fail_in_own_way(Job *job, size_t thread) {
    char path[32];
    snprintf(path, sizeof path, "absent-%zu.index", thread);
    anngrid_index *index = NULL;
    expect(!*anngrid_error() && anngrid_index_load(path, NULL, &index) == ANNGRID_BAD_INPUT);
    pthread_barrier_wait(&job->start);
    expect(strstr(anngrid_error(), path));
}

TEST(each_thread_has_its_own_error) {
    run_together(&(Job){.work = fail_in_own_way});
}

int main(void) {
    setenv("POCL_DEVICES", "pthread pthread", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_build_their_own_and_leave_the_signal_handlers),
        cmocka_unit_test(threads_share_an_index_and_a_path),
        cmocka_unit_test(the_threads_may_be_openmps),
        cmocka_unit_test(each_thread_has_its_own_error),
    };
    input = input_clustered(6, N, DIM, QUERIES, K);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    input_destroy(&input);
    return failures;
}
