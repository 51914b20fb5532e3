#include "kernels/peak.h"

#include "base/clock.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define COPY_BYTES (256 * MIB)
#define CPU_ROUNDS ((size_t)1 << 17)
#define LOOP_FACTOR 0.75F

enum { TRIES = 25, CPU_TURNS = 64, CL_CHAINS = 12, CL_GROUP = 64 };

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
    ClBuffer from, to;
} Loops;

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
    char *zeros = NULL;
    TRY(ALLOCATE(zeros, bytes, error));
    const Status status = cl_write(&loops->from, 0, zeros, bytes, error);
    free(zeros);
    return status;
}

static void loops_destroy(Loops *loops) {
    cl_buffer_destroy(&loops->from);
    cl_buffer_destroy(&loops->to);
}

static size_t vector_count(const Loops *loops) {
    return loops->bytes / (loops->lanes * sizeof(float));
}

static Status multiply_add_loop(const Loops *loops, size_t items, size_t rounds, Error *error) {
    TRY(CL_LAUNCH_GROUPS(loops->device, &loops->program, "multiply_add", items,
                         cl_info(loops->device)->is_gpu ? CL_GROUP : 1, error, cl_number(rounds),
                         cl_real(LOOP_FACTOR), cl_buffer(&loops->from)));
    return cl_wait(loops->device, error);
}

static Status stream(const Loops *loops, Error *error) {
    TRY(CL_LAUNCH_GROUPS(loops->device, &loops->program, "stream", vector_count(loops), CL_GROUP,
                         error, cl_buffer(&loops->from), cl_buffer(&loops->to)));
    return cl_wait(loops->device, error);
}

static Status time_loops(const Loops *loops, Peak *peak, Error *error) {
    const ClDeviceInfo *info = cl_info(loops->device);
    const size_t items =
        min_size(info->compute_units * (info->is_gpu ? 4096 : 256), vector_count(loops));
    const size_t rounds = info->is_gpu ? 8192 : 65536;
    for (size_t attempt = 0; attempt < TRIES; attempt++) {
        double start = clock_ms();
        TRY(multiply_add_loop(loops, items, rounds, error));
        keep_best(&peak->gflops, 2.0 * CL_CHAINS * (double)(loops->lanes * items * rounds), start);
        start = clock_ms();
        TRY(stream(loops, error));
        keep_best(&peak->gigabytes, 2.0 * (double)loops->bytes, start);
    }
    return STATUS_OK;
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
        double value = (double)chain;
        for (size_t round = 0; round < ROUNDS; round++)
            value = value * LOOP_FACTOR + LOOP_FACTOR;
        expected += value;
    }
    float results[CL_GROUP];
    Loops loops;
    Status status;
    TRY_OR_DONE(loops_create(device, sizeof results, &loops, error));
    TRY_OR_DONE(multiply_add_loop(&loops, vector_count(&loops), ROUNDS, error));
    TRY_OR_DONE(stream(&loops, error));
    TRY_OR_DONE(cl_read(&loops.to, results, sizeof results, error));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i] != expected)
            status = FAIL(error, STATUS_WRONG, "computed %g instead of %g", results[i], expected);
done:
    loops_destroy(&loops);
    return status;
}
