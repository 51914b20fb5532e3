// The primitive `offsets` on OpenCL: the graph algorithms' prefix sums. They work in place, so a
// repeated run sums the previous sums, which takes the same time.
#include "primitives/primitive.h"

#include "base/memory.h"
#include "kernels/opencl/prefix.h"

typedef struct {
    ClBuffer values, scratch;
    size_t count;
} Offsets;

static Status prepare(const Device *device, const PrimitiveCall *call, void **state, Error *error) {
    Offsets *offsets = NULL;
    TRY(ALLOCATE(offsets, 1, error));
    *state = offsets;
    offsets->count = call->x.count;
    TRY(cl_buffer_create(device->opencl, array_bytes(&call->x) + sizeof(uint64_t), &offsets->values,
                         error));
    TRY(cl_write(&offsets->values, 0, call->x.values, array_bytes(&call->x), error));
    return cl_buffer_create(device->opencl, cl_prefix_scratch_bytes(offsets->count),
                            &offsets->scratch, error);
}

static Status run(void *state, Error *error) {
    const Offsets *offsets = state;
    return cl_prefix_sums(&offsets->values, offsets->count, &offsets->scratch, error);
}

static Status fetch(void *state, const Array *out, Error *error) {
    return cl_read_at(&((Offsets *)state)->values, sizeof(uint64_t), out->values, array_bytes(out),
                      error);
}

static void release(void *state) {
    Offsets *offsets = state;
    cl_buffer_destroy(&offsets->values);
    cl_buffer_destroy(&offsets->scratch);
    free(offsets);
}

const PreparedRoutine offsets_on_opencl = {prepare, run, fetch, release};
