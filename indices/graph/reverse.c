#include "indices/graph/reverse.h"

#include "indices/graph/launch.h"

// Appends those of `offered` that are not there yet, while there is room. Returns the new count.
static size_t append_new(int32_t *edges, size_t count, size_t room, const int32_t *offered,
                         size_t offered_count) {
    for (size_t i = 0; i < offered_count && count < room; i++) {
        int known = 0;
        for (size_t j = 0; j < count; j++)
            known |= edges[j] == offered[i];
        edges[count] = offered[i];
        count += !known;
    }
    return count;
}

static void merge_node(const Edges *forward, const Edges *reverse, size_t incoming, size_t node,
                       Edges *merged) {
    int32_t *edges = edges_of(merged, node);
    const int32_t *own = edges_of(forward, node);
    const size_t width = merged->width, kept = divide_up(width, 2);
    memcpy(edges, own, kept * sizeof *edges);
    size_t count = append_new(edges, kept, width, edges_of(reverse, node), incoming);
    count = append_new(edges, count, width, own + kept, forward->width - kept);
    while (count < width)
        edges[count++] = (int32_t)node;
}

// One thread collects the reverse edges, so that their order is always the same.
static Status merge_on_cpu(const Edges *forward, Edges *merged, Error *error) {
    Edges reverse;
    uint32_t *counts = NULL;
    Status status;
    TRY_OR_DONE(edges_create(merged->nodes, merged->width / 2, &reverse, error));
    TRY_OR_DONE(ALLOCATE(counts, merged->nodes, error));
    for (size_t rank = 0; rank < forward->width; rank++) {
        for (size_t node = 0; node < forward->nodes; node++) {
            const size_t target = (size_t)edges_of(forward, node)[rank];
            if (counts[target] < reverse.width)
                edges_of(&reverse, target)[counts[target]++] = (int32_t)node;
        }
    }
#pragma omp parallel for
    for (size_t node = 0; node < merged->nodes; node++)
        merge_node(forward, &reverse, counts[node], node, merged);
done:
    edges_destroy(&reverse);
    free(counts);
    return status;
}

static Status merge_on_opencl(const Nodes *nodes, const Edges *forward, Edges *merged,
                              Error *error) {
    ClDevice *device = nodes->frame->device->opencl;
    const ClProgram program = graph_build_program(nodes);
    ClBuffer own = {0}, reverse = {0}, counts = {0}, result = {0};
    Status status;
    TRY_OR_DONE(cl_buffer_from(device, forward->targets, edges_bytes(forward), &own, error));
    TRY_OR_DONE(cl_buffer_create(device, edges_bytes(merged) / 2, &reverse, error));
    TRY_OR_DONE(cl_buffer_create(device, edges_bytes(merged), &result, error));
    TRY_OR_DONE(cl_buffer_create(device, nodes->count * sizeof(uint32_t), &counts, error));
    TRY_OR_DONE(cl_fill(&counts, 0, error));
    for (size_t rank = 0; rank < forward->width; rank++)
        TRY_OR_DONE(CL_LAUNCH(device, &program, "collect_reverse", nodes->count, error,
                              cl_buffer(&own), cl_number(nodes->count), cl_number(forward->width),
                              cl_number(rank), cl_buffer(&reverse), cl_buffer(&counts),
                              cl_number(merged->width / 2)));
    const size_t step = graph_launch_step(nodes->count, 2 * merged->width * merged->width);
    for (size_t first = 0; first < nodes->count; first += step) {
        const size_t end = min_size(first + step, nodes->count);
        TRY_OR_DONE(CL_LAUNCH(device, &program, "merge_reverse", end - first, error,
                              cl_buffer(&own), cl_number(first), cl_number(end),
                              cl_number(forward->width), cl_buffer(&reverse), cl_buffer(&counts),
                              cl_number(merged->width), cl_buffer(&result)));
    }
    TRY_OR_DONE(cl_read(&result, merged->targets, edges_bytes(merged), error));
done:
    cl_buffer_destroy(&own);
    cl_buffer_destroy(&reverse);
    cl_buffer_destroy(&counts);
    cl_buffer_destroy(&result);
    return status;
}

Status reverse_merge(const Nodes *nodes, const Edges *forward, size_t width, Edges *merged,
                     Error *error) {
    TRY(edges_create(nodes->count, width, merged, error));
    return nodes->frame->device->opencl ? merge_on_opencl(nodes, forward, merged, error)
                                        : merge_on_cpu(forward, merged, error);
}
