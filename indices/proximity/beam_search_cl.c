// The host's side of beam search on OpenCL. Each device that holds the graph takes a share of the
// queries, and answers it a batch at a time. A GPU searches for one batch while the host decodes
// the last and uploads the next. For any other device, the host first orders the queries by their
// leaves in an entry tree, so that consecutive queries meet the same nodes in the cache.
#include "indices/proximity/graph.h"

#include "indices/proximity/beam_launch.h"
#include "indices/proximity/entry_leaves.h"
#include "kernels/batch_sizes.h"
#include "kernels/device_group.h"

// In the GPU shape a share is cut into about so many batches, as long as each fills the device.
enum { OVERLAPPED_BATCHES = 8, LEAST_BATCH = 2048, LEAST_UNIT_QUERIES = 16 };

typedef struct {
    BeamPlan plan;
    EntryLeaves order;
    Neighbours *found;
    uint64_t evaluations[CL_MOST_DEVICES];
} SharedSearch;

// One device's share: the queries at `count` positions of the order, from `first` on.
typedef struct {
    const SharedSearch *shared;
    size_t first, count, capacity;
    BeamBatch batches[CL_STREAMS];
    Vectors gathered[CL_STREAMS]; // a batch's queries, if they are sorted by leaf
    Edges entries;                // a batch's, in its order
    ClKey *keys;
    Neighbours ordered; // a batch's answers, if they are not in the order of their rows
    uint64_t evaluations;
} SearchShare;

static size_t choose_capacity(const SearchShare *share, const ClSpace *space, size_t streams) {
    const size_t bytes = streams * beam_batch_query_bytes(&share->shared->plan);
    const size_t filling =
        max_size(LEAST_BATCH, LEAST_UNIT_QUERIES * cl_info(space->device)->compute_units);
    const size_t batches =
        streams > 1 ? clamp_size(share->count / filling, 1, OVERLAPPED_BATCHES) : 1;
    return even_part(share->count, min_size(divide_up(share->count, batches),
                                            min_size(cl_items_that_fit(space->device, bytes, 2),
                                                     divide_up(CL_BEAM_BATCH_BYTES, bytes))));
}

static Status share_create(SearchShare *share, ResidentGraph graph, size_t streams, Error *error) {
    const BeamPlan *plan = &share->shared->plan;
    const BeamSearch *search = plan->search;
    const size_t capacity = share->capacity;
    const bool sorted = share->shared->order.by_leaf.members;
    for (size_t stream = 0; stream < streams; stream++) {
        TRY(beam_batch_create(plan, graph, capacity, &share->batches[stream], error));
        if (sorted)
            TRY(vectors_create(capacity, search->queries->dim, search->queries->element,
                               &share->gathered[stream], error));
    }
    if (sorted || !(search->queries || search->node_numbers))
        TRY(neighbours_create(capacity, plan->k, &share->ordered, error));
    TRY(edges_create(capacity, search->entries.width, &share->entries, error));
    return ALLOCATE(share->keys, capacity * beam_answer_keys(plan), error);
}

static void share_destroy(SearchShare *share) {
    for (size_t stream = 0; stream < CL_STREAMS; stream++) {
        beam_batch_destroy(&share->batches[stream]);
        vectors_destroy(&share->gathered[stream]);
    }
    neighbours_destroy(&share->ordered);
    edges_destroy(&share->entries);
    free(share->keys);
}

static size_t batch_start(const SearchShare *share, size_t batch) {
    return share->first + batch * share->capacity;
}

static Vectors batch_queries(const SearchShare *share, size_t batch, size_t stream) {
    const BeamPlan *plan = &share->shared->plan;
    const size_t count = min_size(share->capacity, share->count - batch * share->capacity);
    const Vectors all = beam_search_vectors(plan->search, plan->graph);
    return share->gathered[stream].values ? vectors_slice(&share->gathered[stream], 0, count)
                                          : vectors_slice(&all, batch_start(share, batch), count);
}

static Status submit(void *context, size_t number, size_t stream, Error *error) {
    SearchShare *share = context;
    const BeamSearch *search = share->shared->plan.search;
    const EntryLeaves *order = &share->shared->order;
    BeamBatch *batch = &share->batches[stream];
    const size_t first = batch_start(share, number);
    const Vectors asked = batch_queries(share, number, stream);
    if (order->by_leaf.members)
        vectors_fill(&asked, search->queries, order->by_leaf.members + first);
    for (size_t i = 0; search->entries.width > 0 && i < asked.rows; i++)
        memcpy(edges_of(&share->entries, i),
               edges_of(&search->entries, entry_leaves_query_at(order, first + i)),
               search->entries.width * sizeof(int32_t));
    TRY(beam_batch_upload(batch, &asked, share->entries.targets, error));
    return beam_batch_launch(batch, first, asked.rows, error);
}

static Status collect(void *context, size_t number, size_t stream, Error *error) {
    SearchShare *share = context;
    const SharedSearch *shared = share->shared;
    const Graph *graph = shared->plan.graph;
    const size_t first = batch_start(share, number);
    const Vectors asked = batch_queries(share, number, stream);
    TRY(beam_batch_read(&share->batches[stream], asked.rows, share->keys, &share->evaluations,
                        error));
    Neighbours rows = share->ordered.ids ? neighbours_slice(&share->ordered, 0, asked.rows)
                                         : neighbours_slice(shared->found, first, asked.rows);
    TRY(cl_decode_neighbours(&graph->nodes->frame->space, share->keys, asked, &rows, error));
    for (size_t i = 0; share->ordered.ids && i < asked.rows; i++) {
        const Neighbours row = neighbours_slice(&rows, i, 1);
        const size_t query = entry_leaves_query_at(&shared->order, first + i);
        neighbours_place(shared->found, beam_search_row(shared->plan.search, graph, query), &row);
    }
    return STATUS_OK;
}

static Status search_on_member(void *context, size_t member, Error *error) {
    SharedSearch *shared = context;
    const Graph *graph = shared->plan.graph;
    const Device *device = graph->nodes->frame->device;
    const size_t total = beam_search_queries(shared->plan.search, graph);
    SearchShare share = {.shared = shared, .first = device_share_start(device, member, total)};
    share.count =
        (graph->copies ? device_share_start(device, member + 1, total) : total) - share.first;
    if (share.count == 0)
        return STATUS_OK;
    const ResidentGraph copy = graph_on_member(graph, member);
    const size_t most_streams = copy.space->shape == SCAN_SHAPE_GPU ? CL_STREAMS : 1;
    share.capacity = choose_capacity(&share, copy.space, most_streams);
    const size_t batches = divide_up(share.count, share.capacity);
    const ClPipeline pipeline = {batches, min_size(batches, most_streams), submit, collect, &share};
    Status status = share_create(&share, copy, pipeline.streams, error);
    if (status == STATUS_OK)
        status = cl_pipeline_run(copy.space->device, &pipeline, error);
    shared->evaluations[member] = share.evaluations;
    share_destroy(&share);
    return status;
}

Status graph_search_cl(const Graph *graph, const BeamSearch *search, Neighbours *found,
                       uint64_t *evaluations, Error *error) {
    const Device *device = graph->nodes->frame->device;
    SharedSearch shared = {.plan = beam_plan(graph, search, found->k), .found = found};
    Forest first_tree = graph->forest; // only for the order: the kernel descends them all
    first_tree.trees = min_size(first_tree.trees, 1);
    Status status;
    if (!cl_info(device->opencl)->is_gpu) // a GPU would wait for the host
        TRY_OR_DONE(entry_leaves_create(&first_tree, graph->nodes, search->queries, NULL,
                                        &shared.order, error));
    TRY_OR_DONE(graph->copies ? device_run_members(device, search_on_member, &shared, error)
                              : search_on_member(&shared, 0, error));
    for (size_t member = 0; member <= graph->copy_count; member++)
        *evaluations += shared.evaluations[member];
done:
    entry_leaves_destroy(&shared.order);
    return status;
}
