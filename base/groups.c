#include "base/groups.h"

#include "base/memory.h"
#include "base/prefix_sums.h"

#include <string.h>

Status groups_create(size_t count, size_t most_items, Groups *groups, Error *error) {
    *groups = (Groups){.count = count};
    TRY(ALLOCATE(groups->starts, count + 1, error));
    return ALLOCATE(groups->members, most_items, error);
}

void groups_destroy(Groups *groups) {
    free(groups->starts);
    free(groups->members);
    *groups = (Groups){0};
}

// A counting sort. The prefix sums of the counts are the groups' ends, and filling each group
// backwards turns its end into its start.
void groups_fill(Groups *groups, const int32_t *labels, size_t items) {
    uint32_t *starts = groups->starts;
    memset(starts, 0, (groups->count + 1) * sizeof *starts);
    for (size_t item = 0; item < items; item++)
        starts[labels[item]]++;
    prefix_sums_32(starts, groups->count + 1, starts);
    for (size_t item = items; item-- > 0;)
        groups->members[--starts[labels[item]]] = (int32_t)item;
}
