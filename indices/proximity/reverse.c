#include "indices/proximity/reverse.h"

#include "base/lock.h"
#include "indices/proximity/build/kernels.h"

// Appends the target unless it is there already, and returns the new count.
static size_t append_new(int32_t *edges, size_t count, int32_t target) {
    int known = 0;
    for (size_t i = 0; i < count; i++)
        known |= edges[i] == target;
    edges[count] = target;
    return count + !known;
}

// Each node's best incoming edges: a link holds the edge's rank, and where it comes from.
typedef struct {
    Link *links;
    SpinLock *locks;
    size_t width;
} Incoming;

static void offer_edges(const Edges *forward, size_t node, const Incoming *incoming) {
    const int32_t *targets = edges_of(forward, node);
    for (size_t rank = 0; rank < forward->width; rank++)
        __builtin_prefetch(incoming->links + targets[rank] * incoming->width, 1);
    for (size_t rank = 0; rank < forward->width; rank++) {
        lock_take(&incoming->locks[targets[rank]]);
        links_insert(incoming->links + targets[rank] * incoming->width, incoming->width,
                     link_create((float)rank, (int32_t)node), 0);
        lock_release(&incoming->locks[targets[rank]]);
    }
}

static void merge_node(const Edges *forward, const Incoming *incoming, size_t node, Edges *merged) {
    int32_t *edges = edges_of(merged, node);
    const int32_t *own = edges_of(forward, node);
    const Link *links = incoming->links + node * incoming->width;
    const size_t width = merged->width;
    size_t count = divide_up(width, 2);
    memcpy(edges, own, count * sizeof *edges);
    for (size_t i = 0; i < incoming->width && links[i] != NO_LINK; i++)
        count = append_new(edges, count, link_node(links[i]));
    for (size_t i = divide_up(width, 2); i < forward->width && count < width; i++)
        count = append_new(edges, count, own[i]);
    while (count < width)
        edges[count++] = (int32_t)node;
}

static Status merge_on_cpu(const Edges *forward, Edges *merged, Error *error) {
    Incoming incoming = {.width = merged->width / 2};
    Status status;
    TRY_OR_DONE(ALLOCATE_ALIGNED(incoming.links, merged->nodes * incoming.width, error));
    TRY_OR_DONE(ALLOCATE(incoming.locks, merged->nodes, error));
#pragma omp parallel
    {
#pragma omp for
        for (size_t i = 0; i < merged->nodes * incoming.width; i++)
            incoming.links[i] = NO_LINK;
#pragma omp for
        for (size_t node = 0; node < (incoming.width ? merged->nodes : 0); node++)
            offer_edges(forward, node, &incoming);
#pragma omp for
        for (size_t node = 0; node < merged->nodes; node++)
            merge_node(forward, &incoming, node, merged);
    }
done:
    free(incoming.links);
    free(incoming.locks);
    return status;
}

static Status merge_on_opencl(const VectorStore *nodes, const Edges *forward, Edges *merged,
                              Error *error) {
    const BuildKernels kernels = build_kernels_for_edges(nodes);
    ClDevice *device = kernels.device;
    const ClArgument own = cl_buffer(&forward->resident), count = cl_number(nodes->count);
    const ClArgument most_reverse = cl_number(merged->width / 2);
    const BuildPass merging = {"merge_reverse", nodes->count,
                               .item_work = 8 * merged->width * merged->width};
    ClBuffer reverse = {0}, counts = {0};
    Status status;
    TRY_OR_DONE(cl_buffer_create(device, nodes->count * (merged->width / 2) * sizeof(uint32_t),
                                 &reverse, error));
    TRY_OR_DONE(cl_buffer_create(device, nodes->count * sizeof(uint32_t), &counts, error));
    TRY_OR_DONE(cl_fill(&reverse, UINT32_MAX, error));
    TRY_OR_DONE(cl_fill(&counts, 0, error));
    for (size_t rank = 0; rank < forward->width; rank++) {
        TRY_OR_DONE(CL_LAUNCH(device, &kernels.program, "collect_reverse", nodes->count, error, own,
                              count, cl_number(forward->width), cl_number(rank), cl_buffer(&counts),
                              cl_buffer(&reverse), most_reverse));
        TRY_OR_DONE(CL_LAUNCH(device, &kernels.program, "count_reverse", nodes->count, error, count,
                              cl_buffer(&counts), cl_buffer(&reverse), most_reverse));
    }
    TRY_OR_DONE(BUILD_PASS_RUN(&kernels, merging, error, own, cl_number(forward->width),
                               cl_buffer(&reverse), cl_buffer(&counts), cl_number(merged->width),
                               cl_buffer(&merged->resident)));
done:
    cl_buffer_destroy(&reverse);
    cl_buffer_destroy(&counts);
    return status;
}

Status reverse_merge(const VectorStore *nodes, const Edges *forward, size_t width, Edges *merged,
                     Error *error) {
    ClDevice *device = nodes->frame->device->opencl;
    TRY(edges_create_on(device, nodes->count, width, merged, error));
    return device ? merge_on_opencl(nodes, forward, merged, error)
                  : merge_on_cpu(forward, merged, error);
}
