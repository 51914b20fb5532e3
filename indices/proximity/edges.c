#include "indices/proximity/edges.h"

#include <string.h>

Status edges_create(size_t nodes, size_t width, Edges *edges, Error *error) {
    *edges = (Edges){.nodes = nodes, .width = width};
    return ALLOCATE_ALIGNED(edges->targets, nodes * width, error);
}

void edges_destroy(Edges *edges) {
    free(edges->targets);
    *edges = (Edges){0};
}

Status edges_first(const Edges *edges, size_t width, Edges *first, Error *error) {
    TRY(edges_create(edges->nodes, width, first, error));
#pragma omp parallel for
    for (size_t node = 0; node < edges->nodes; node++)
        memcpy(edges_of(first, node), edges_of(edges, node), width * sizeof(int32_t));
    return STATUS_OK;
}

Status edges_renumber(Edges *edges, const int32_t *new_numbers, Error *error) {
    if (edges->nodes == 0)
        return STATUS_OK;
    Edges renumbered;
    TRY(edges_create(edges->nodes, edges->width, &renumbered, error));
#pragma omp parallel for
    for (size_t node = 0; node < edges->nodes; node++)
        for (size_t i = 0; i < edges->width; i++)
            edges_of(&renumbered, new_numbers[node])[i] = new_numbers[edges_of(edges, node)[i]];
    edges_destroy(edges);
    *edges = renumbered;
    return STATUS_OK;
}
