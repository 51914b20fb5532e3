#include "indices/proximity/edges.h"

#include "kernels/opencl/permute.h"

#include <string.h>

Status edges_create_on(ClDevice *device, size_t nodes, size_t width, Edges *edges, Error *error) {
    *edges = (Edges){.nodes = nodes, .width = width};
    return device ? cl_buffer_create(device, edges_bytes(edges), &edges->resident, error)
                  : ALLOCATE_ALIGNED(edges->targets, nodes * width, error);
}

void edges_destroy(Edges *edges) {
    free(edges->targets);
    cl_buffer_destroy(&edges->resident);
    *edges = (Edges){0};
}

Status edges_move_to(ClDevice *device, Edges *edges, Error *error) {
    if (!device)
        return STATUS_OK;
    ClBuffer resident;
    const Status status = edges_hand_over(device, edges, &resident, error);
    free(edges->targets);
    *edges = (Edges){NULL, edges->nodes, edges->width, resident};
    return status;
}

Status edges_download(Edges *edges, Error *error) {
    if (edges->targets)
        return STATUS_OK;
    const size_t count = edges->nodes * edges->width, page = 4 * KIB / sizeof *edges->targets;
    TRY(ALLOCATE_ALIGNED(edges->targets, count, error));
#pragma omp parallel for // or the driver's one thread would take all the page faults
    for (size_t i = 0; i < count; i += page)
        edges->targets[i] = 0;
    return cl_read(&edges->resident, edges->targets, edges_bytes(edges), error);
}

Status edges_hand_over(ClDevice *device, Edges *edges, ClBuffer *buffer, Error *error) {
    if (edges->resident.device != device)
        return cl_buffer_from(device, edges->targets, edges_bytes(edges), buffer, error);
    *buffer = edges->resident;
    edges->resident = (ClBuffer){0};
    return STATUS_OK;
}

Status edges_first(const Edges *edges, size_t width, Edges *first, Error *error) {
    TRY(edges_create_on(edges->resident.device, edges->nodes, width, first, error));
    if (edges->resident.handle)
        return cl_copy_edges(&edges->resident, edges->width, edges->nodes, NULL, &first->resident,
                             width, error);
#pragma omp parallel for
    for (size_t node = 0; node < edges->nodes; node++)
        memcpy(edges_of(first, node), edges_of(edges, node), width * sizeof(int32_t));
    return STATUS_OK;
}

static void renumber_on_host(const Edges *edges, const int32_t *new_numbers, Edges *renumbered) {
#pragma omp parallel for
    for (size_t node = 0; node < edges->nodes; node++)
        for (size_t i = 0; i < edges->width; i++)
            edges_of(renumbered, new_numbers[node])[i] = new_numbers[edges_of(edges, node)[i]];
}

Status edges_renumber(Edges *edges, const int32_t *new_numbers, Error *error) {
    if (edges->nodes == 0)
        return STATUS_OK;
    ClDevice *device = edges->resident.device;
    Edges renumbered;
    ClBuffer numbers = {0};
    Status status;
    TRY_OR_DONE(edges_create_on(device, edges->nodes, edges->width, &renumbered, error));
    if (device) {
        TRY_OR_DONE(cl_buffer_from(device, new_numbers, edges->nodes * sizeof *new_numbers,
                                   &numbers, error));
        TRY_OR_DONE(cl_copy_edges(&edges->resident, edges->width, edges->nodes, &numbers,
                                  &renumbered.resident, edges->width, error));
    } else {
        renumber_on_host(edges, new_numbers, &renumbered);
    }
    SWAP(*edges, renumbered);
done:
    cl_buffer_destroy(&numbers);
    edges_destroy(&renumbered);
    return status;
}
