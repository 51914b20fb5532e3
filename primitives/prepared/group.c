// The primitive `group` on OpenCL: the counting sort by which k-means groups its rows.
#include "primitives/primitive.h"

#include "base/memory.h"
#include "kernels/opencl/group.h"

#include <string.h>

typedef struct {
    ClGroups groups;
    ClBuffer keys, members;
    size_t count;
} Grouping;

static Status prepare(const Device *device, const PrimitiveCall *call, void **state, Error *error) {
    Grouping *grouping = NULL;
    TRY(ALLOCATE(grouping, 1, error));
    *state = grouping;
    grouping->count = call->x.count;
    TRY(cl_groups_create(device->opencl, device->params.shape, call->bound, &grouping->groups,
                         error));
    TRY(cl_buffer_create(device->opencl, array_bytes(&call->x), &grouping->members, error));
    uint64_t *keys = NULL;
    TRY(ALLOCATE_ALIGNED(keys, grouping->count, error));
    for (size_t i = 0; i < grouping->count; i++)
        keys[i] = ((const uint32_t *)call->x.values)[i];
    const Status status = cl_buffer_from(device->opencl, keys, grouping->count * sizeof *keys,
                                         &grouping->keys, error);
    free(keys);
    return status;
}

static Status run(void *state, Error *error) {
    const Grouping *grouping = state;
    return cl_groups_fill(&grouping->groups, &grouping->keys, grouping->count, &grouping->members,
                          error);
}

static Status fetch(void *state, const Array *out, Error *error) {
    const Grouping *grouping = state;
    uint32_t *values = out->values;
    memcpy(values + grouping->count, grouping->groups.starts,
           (grouping->groups.count + 1) * sizeof *values);
    return cl_read(&grouping->members, values, grouping->count * sizeof *values, error);
}

static void release(void *state) {
    Grouping *grouping = state;
    cl_groups_destroy(&grouping->groups);
    cl_buffer_destroy(&grouping->keys);
    cl_buffer_destroy(&grouping->members);
    free(grouping);
}

const PreparedRoutine group_on_opencl = {prepare, run, fetch, release};
