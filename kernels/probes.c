#include "kernels/probes.h"

#include "base/memory.h"

void probes_invert(const Probes *probes, const int32_t *queries, size_t count, size_t rank,
                   int32_t *wanted, Groups *visitors) {
    const uint32_t ranks = (uint32_t)(probes_pass_end(probes, rank) - rank);
    for (size_t slot = 0; slot < count; slot++)
        for (size_t i = 0; i < ranks; i++)
            wanted[slot * ranks + i] = probes->visited[queries[slot] * probes->width + rank + i];
    groups_fill(visitors, wanted, count * ranks);
    for (size_t i = 0; i < count * ranks; i++)
        visitors->members[i] /= (int32_t)ranks;
}

Status probes_order_queries(const Probes *probes, size_t count, Groups *by_first_list,
                            Error *error) {
    TRY(groups_create(probes->lists->count, count, by_first_list, error));
    int32_t *first_lists = NULL;
    TRY(ALLOCATE(first_lists, count, error));
    for (size_t query = 0; query < count; query++)
        first_lists[query] = probes->visited[query * probes->width];
    groups_fill(by_first_list, first_lists, count);
    free(first_lists);
    return STATUS_OK;
}
