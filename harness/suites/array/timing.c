// Times the work that a cell is compared with, such as a memcpy of the same bytes.
#include "harness/suites/array/array.h"

#include "base/memory.h"
#include "harness/run/measure.h"

#include <string.h>

#define LEAST_SAMPLE_MS 0.5
enum { SAMPLES = 3 };

Status array_time_ns(OperationFunction *function, void *state, const Device *device, double *ns,
                     Error *error) {
    const Method method = {.operations[OPERATION_CALL] = function};
    Trial trial = {&method, .device = device, .state = state};
    ADD_OPERATION(trial.cell, OPERATION_CALL, RUN_TIMED, .least_ms = LEAST_SAMPLE_MS);
    const Status status = measure(&trial, &trial.cell, (Sampling){.repeats = SAMPLES}, error);
    *ns = trial.cell.items->timing.median * 1e6 / (double)trial.cell.items->count;
    operations_destroy(&trial.cell);
    return status;
}

// The first part receives the copies of the others, in turn.
typedef struct {
    char *memory;
    size_t bytes, stride, parts, next;
} Copies;

static Status copy(Trial *trial, const Operation *operation, Error *error) {
    (void)error;
    static void *(*volatile const opaque_memcpy)(void *, const void *, size_t) = memcpy;
    Copies *copies = trial->state;
    for (size_t call = 0; call < operation->count; call++) {
        copies->next = copies->next + 1 < copies->parts ? copies->next + 1 : 1;
        opaque_memcpy(copies->memory, copies->memory + copies->next * copies->stride,
                      copies->bytes);
    }
    return STATUS_OK;
}

Status array_memcpy_ns(size_t bytes, size_t working_set, double *ns, Error *error) {
    Copies copies = {.bytes = divide_up(bytes, 2)};
    copies.stride = round_up(copies.bytes, CACHE_LINE);
    copies.parts = max_size((working_set + copies.bytes / 2) / copies.bytes, 2);
    TRY(ALLOCATE_ALIGNED(copies.memory, copies.parts * copies.stride, error));
    memset(copies.memory, 1, copies.parts * copies.stride);
    const Status status = array_time_ns(copy, &copies, &(Device){0}, ns, error);
    free(copies.memory);
    return status;
}
