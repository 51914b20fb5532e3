// Each item's cluster, and each cluster's items. A cluster's items are a linked list and not
// Groups, so that adding an item takes constant time.
#pragma once

#include "base/neighbours.h"

typedef struct {
    int32_t *labels, *next; // by item; each list ascends, and ends with NO_NEIGHBOUR
    size_t count, capacity;
    int32_t *first, *last; // by cluster
    size_t *sizes;
} Members;

MUST_CHECK Status members_create(size_t clusters, const int32_t *labels, size_t count,
                                 Members *members, Error *error);
void members_destroy(Members *members);

// Makes room for `more` items, after which appending them cannot fail.
// A failure leaves the labels where they are.
MUST_CHECK Status members_reserve(Members *members, size_t more, Error *error);
void members_append(Members *members, const int32_t *labels, size_t count);

#define FOR_MEMBERS(id, members, cluster)                                                          \
    for (int32_t id = (members)->first[cluster]; (id) != NO_NEIGHBOUR; (id) = (members)->next[id])
