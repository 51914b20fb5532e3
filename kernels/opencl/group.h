// Items grouped by label on the device, as base/groups.h does on the host.
#pragma once

#include "kernels/opencl/space.h"

typedef struct {
    size_t count;     // of groups
    uint32_t *starts; // on the host, as in Groups
    ScanShape shape;
    size_t chunks;
    ClBuffer places, bounds;
} ClGroups;

// Takes a share of the device memory that is left. It goes to cl_groups_destroy() even on failure.
MUST_CHECK Status cl_groups_create(ClDevice *device, ScanShape shape, size_t count,
                                   ClGroups *groups, Error *error);
void cl_groups_destroy(ClGroups *groups);

// An item's label is the lower half of its 64-bit key. There is at least one item.
MUST_CHECK Status cl_groups_fill(const ClGroups *groups, const ClBuffer *keys, size_t items,
                                 const ClBuffer *members, Error *error);
