// Calls that are too short for the clock, and the floor under them.
#include "harness/suites/array/array.h"

#include "base/clock.h"
#include "base/memory.h"
#include "harness/run/measure.h"

#include <math.h>
#include <string.h>

#define LEAST_SIDE_MS 0.5
enum { SIDE_SAMPLES = 3, MOST_GROWTH = 16 };

// The first call is not believed, as it may wait for pages or a compiler.
Status array_calibrate(Caller *call, void *state, double least_ms, size_t *calls, Error *error) {
    *calls = 1;
    TRY(call(state, 1, error));
    for (;;) {
        const double start = clock_ms();
        TRY(call(state, *calls, error));
        const double ms = clock_ms() - start;
        if (ms >= least_ms)
            return STATUS_OK;
        *calls = (size_t)ceil((double)*calls * fmin(1.2 * least_ms / ms, MOST_GROWTH));
    }
}

typedef struct {
    Caller *call;
    void *state;
    size_t calls;
} Batch;

static Status call_batch(void *state, Error *error) {
    const Batch *batch = state;
    return batch->call(batch->state, batch->calls, error);
}

Status array_time_ns(Caller *call, void *state, const Device *device, double *ns, Error *error) {
    Batch batch = {call, state, 0};
    TRY(array_calibrate(call, state, LEAST_SIDE_MS, &batch.calls, error));
    Timing timing;
    const Status status = measure(&(Measured){call_batch, NULL, &batch}, device,
                                  (Effort){.repeats = SIDE_SAMPLES}, &timing, error);
    *ns = timing.median * 1e6 / (double)batch.calls;
    free(timing.samples);
    return status;
}

// The first part receives the copies of the others, in turn.
typedef struct {
    char *memory;
    size_t bytes, stride, parts, next;
} Copies;

static Status copy(void *state, size_t calls, Error *error) {
    (void)error;
    static void *(*volatile const unseen)(void *, const void *, size_t) = memcpy;
    Copies *copies = state;
    for (size_t call = 0; call < calls; call++) {
        copies->next = copies->next + 1 < copies->parts ? copies->next + 1 : 1;
        unseen(copies->memory, copies->memory + copies->next * copies->stride, copies->bytes);
    }
    return STATUS_OK;
}

Status array_floor_ns(size_t bytes, size_t working_set, double *ns, Error *error) {
    Copies copies = {.bytes = divide_up(bytes, 2)};
    copies.stride = round_up(copies.bytes, CACHE_LINE);
    copies.parts = max_size((working_set + copies.bytes / 2) / copies.bytes, 2);
    TRY(ALLOCATE_ALIGNED(copies.memory, copies.parts * copies.stride, error));
    memset(copies.memory, 1, copies.parts * copies.stride);
    const Status status = array_time_ns(copy, &copies, &(Device){0}, ns, error);
    free(copies.memory);
    return status;
}
