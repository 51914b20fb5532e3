#include "kernels/peak.h"

#include "base/clock.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define COPY_BYTES (256 * MIB)
#define CPU_ROUNDS ((size_t)1 << 17)
#define MOST_ROUNDS ((size_t)1 << 24)
#define LOOP_FACTOR 0.75F

// Long enough to hide the cost of a launch, and far below the time at which a driver gives up.
#define CL_TRY_MS 10.0

enum { TRIES = 25, CPU_TURNS = 64, CL_CHAINS = 12, CL_GROUP = 256, CL_UPLOAD_TRIES = 5 };

static void keep_best(double *best, double amount, double start_ms) {
    *best = fmax(*best, amount / ((clock_ms() - start_ms) * 1e6));
}

static Status measure_cpu(const Device *device, Peak *peak, Error *error) {
    char *memory = NULL;
    TRY(ALLOCATE_ALIGNED(memory, 2 * COPY_BYTES, error));
    memset(memory, 1, 2 * COPY_BYTES);
    for (size_t attempt = 0; attempt < TRIES; attempt++) {
        double operations = 0, start = clock_ms();
// In small turns, so that a slower core does not hold the others back.
#pragma omp parallel for schedule(dynamic) reduction(+ : operations)
        for (size_t turn = 0; turn < CPU_TURNS * device->threads; turn++)
            operations += device->cpu.multiply_add_loop(CPU_ROUNDS, &(float){0});
        keep_best(&peak->gflops, operations, start);

        const size_t share = COPY_BYTES / device->threads;
        start = clock_ms();
#pragma omp parallel for
        for (size_t thread = 0; thread < device->threads; thread++)
            memcpy(memory + COPY_BYTES + thread * share, memory + thread * share, share);
        keep_best(&peak->gigabytes, 2.0 * (double)(share * device->threads), start);
    }
    free(memory);
    return STATUS_OK;
}

// A GPU wants many narrow work-items, and a CPU a few wide ones.
typedef struct {
    ClDevice *device;
    ClProgram program;
    size_t lanes, bytes;
    float *ones; // on the host; `from` starts as a copy
    ClBuffer from, to;
} Loops;

static Status upload(const Loops *loops, Error *error) {
    TRY(cl_write(&loops->from, 0, loops->ones, loops->bytes, error));
    return cl_wait(loops->device, error);
}

static Status loops_create(ClDevice *device, size_t bytes, Loops *loops, Error *error) {
    static const char *const files[] = {"peak.cl", NULL};
    const size_t lanes = cl_info(device)->is_gpu ? 4 : 8,
                 group_bytes = CL_GROUP * lanes * sizeof(float);
    bytes = min_size(divide_up(bytes, group_bytes), cl_items_that_fit(device, group_bytes, 4)) *
            group_bytes;
    *loops = (Loops){.device = device, .program.files = files, .lanes = lanes, .bytes = bytes};
    snprintf(loops->program.options, sizeof loops->program.options,
             "-D Lanes=float%zu -D PEAK_CHAINS=%d", lanes, CL_CHAINS);
    TRY(cl_buffer_create(device, bytes, &loops->from, error));
    TRY(cl_buffer_create(device, bytes, &loops->to, error));
    TRY(ALLOCATE(loops->ones, bytes / sizeof(float), error));
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        loops->ones[i] = 1;
    return upload(loops, error);
}

static void loops_destroy(Loops *loops) {
    free(loops->ones);
    cl_buffer_destroy(&loops->from);
    cl_buffer_destroy(&loops->to);
}

static size_t vector_count(const Loops *loops) {
    return loops->bytes / (loops->lanes * sizeof(float));
}

// Enough to fill every compute unit several times over.
static size_t busy_items(const Loops *loops) {
    const ClDeviceInfo *info = cl_info(loops->device);
    return min_size(info->compute_units * (info->is_gpu ? 8192 : 256), vector_count(loops));
}

typedef Status Loop(const Loops *loops, size_t rounds, Error *error);

static Status multiply_add_loop(const Loops *loops, size_t rounds, Error *error) {
    TRY(CL_LAUNCH_GROUPS(loops->device, &loops->program, "multiply_add", busy_items(loops),
                         cl_info(loops->device)->is_gpu ? CL_GROUP : 1, error, cl_number(rounds),
                         cl_real(LOOP_FACTOR), cl_buffer(&loops->from)));
    return cl_wait(loops->device, error);
}

static Status stream(const Loops *loops, size_t rounds, Error *error) {
    for (size_t round = 0; round < rounds; round++)
        TRY(CL_LAUNCH_GROUPS(loops->device, &loops->program, "stream", vector_count(loops),
                             CL_GROUP, error, cl_buffer(&loops->from), cl_buffer(&loops->to)));
    return cl_wait(loops->device, error);
}

// Doubles the rounds whenever a try is too short, and then does not count it among the TRIES.
static Status time_loop(const Loops *loops, Loop *loop, double round_amount, double *best,
                        Error *error) {
    for (size_t rounds = 1, tries = 0; tries < TRIES;) {
        const double start = clock_ms();
        TRY(loop(loops, rounds, error));
        keep_best(best, round_amount * (double)rounds, start);
        if (clock_ms() - start < CL_TRY_MS && rounds < MOST_ROUNDS)
            rounds *= 2;
        else
            tries++;
    }
    return STATUS_OK;
}

static Status time_loops(const Loops *loops, Peak *peak, Error *error) {
    for (size_t attempt = 0; attempt < CL_UPLOAD_TRIES; attempt++) {
        const double start = clock_ms();
        TRY(upload(loops, error));
        keep_best(&peak->uploaded, (double)loops->bytes, start);
    }
    TRY(time_loop(loops, stream, 2.0 * (double)loops->bytes, &peak->gigabytes, error));
    return time_loop(loops, multiply_add_loop,
                     2.0 * CL_CHAINS * (double)(loops->lanes * busy_items(loops)), &peak->gflops,
                     error);
}

Status peak_measure(const Device *device, Peak *peak, Error *error) {
    *peak = (Peak){0};
    if (!device->opencl)
        return measure_cpu(device, peak, error);
    Loops loops;
    Status status = loops_create(device->opencl, COPY_BYTES, &loops, error);
    if (status == STATUS_OK)
        status = time_loops(&loops, peak, error);
    loops_destroy(&loops);
    return status;
}

// Three rounds of these factors are exact in float32.
Status peak_verify(ClDevice *device, Error *error) {
    enum { ROUNDS = 3 };
    double expected = 0;
    for (size_t chain = 0; chain < CL_CHAINS; chain++) {
        double value = 1 + (double)chain;
        for (size_t round = 0; round < ROUNDS; round++)
            value = value * LOOP_FACTOR + LOOP_FACTOR;
        expected += value;
    }
    float results[CL_GROUP];
    Loops loops;
    Status status;
    TRY_OR_DONE(loops_create(device, sizeof results, &loops, error));
    TRY_OR_DONE(multiply_add_loop(&loops, ROUNDS, error));
    TRY_OR_DONE(stream(&loops, 1, error));
    TRY_OR_DONE(cl_read(&loops.to, results, sizeof results, error));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i] != expected)
            status = FAIL(error, STATUS_WRONG, "computed %g instead of %g", results[i], expected);
done:
    loops_destroy(&loops);
    return status;
}
