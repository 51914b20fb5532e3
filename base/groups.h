// Items grouped by label, in CSR form.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

// Group g holds members[starts[g]] up to members[starts[g + 1]], in ascending order.
typedef struct {
    uint32_t *starts;
    int32_t *members;
    size_t count;
} Groups;

MUST_CHECK Status groups_create(size_t count, size_t most_items, Groups *groups, Error *error);
void groups_destroy(Groups *groups);

// Puts each item i below `items` into group labels[i], replacing what the groups held.
void groups_fill(Groups *groups, const int32_t *labels, size_t items);

static inline size_t group_size(const Groups *groups, size_t group) {
    return groups->starts[group + 1] - groups->starts[group];
}

static inline int32_t *group_members(const Groups *groups, size_t group) {
    return groups->members + groups->starts[group];
}
