#include "clustering/model/members.h"

#include "base/memory.h"

#include <string.h>

Status members_create(size_t clusters, const int32_t *labels, size_t count, Members *members,
                      Error *error) {
    *members = (Members){0};
    TRY(ALLOCATE(members->first, clusters, error));
    TRY(ALLOCATE(members->last, clusters, error));
    TRY(ALLOCATE(members->sizes, clusters, error));
    for (size_t cluster = 0; cluster < clusters; cluster++)
        members->first[cluster] = NO_NEIGHBOUR;
    TRY(members_reserve(members, count, error));
    members_append(members, labels, count);
    return STATUS_OK;
}

void members_destroy(Members *members) {
    free(members->labels);
    free(members->next);
    free(members->first);
    free(members->last);
    free(members->sizes);
    *members = (Members){0};
}

static Status grow(int32_t **array, size_t count, size_t capacity, Error *error) {
    int32_t *grown = NULL;
    TRY(ALLOCATE(grown, capacity, error));
    if (count > 0)
        memcpy(grown, *array, count * sizeof *grown);
    free(*array);
    *array = grown;
    return STATUS_OK;
}

Status members_reserve(Members *members, size_t more, Error *error) {
    if (members->count + more <= members->capacity)
        return STATUS_OK;
    const size_t capacity = max_size(members->count + more, 2 * members->capacity);
    TRY(grow(&members->next, members->count, capacity, error));
    TRY(grow(&members->labels, members->count, capacity, error));
    members->capacity = capacity;
    return STATUS_OK;
}

void members_append(Members *members, const int32_t *labels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const int32_t id = (int32_t)members->count++, cluster = labels[i];
        members->labels[id] = cluster;
        members->next[id] = NO_NEIGHBOUR;
        if (members->sizes[cluster]++ == 0)
            members->first[cluster] = id;
        else
            members->next[members->last[cluster]] = id;
        members->last[cluster] = id;
    }
}
