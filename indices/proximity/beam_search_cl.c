// The host's side of beam search on OpenCL. It uploads the queries a batch at a time, launches one
// work-group of kernels/opencl/beam_search.cl for each query, and puts the answers into their rows.
// Unless the device is a GPU, it first orders the queries by their leaves in an entry tree, so that
// consecutive queries meet the same nodes in the cache.
#include "indices/proximity/graph.h"

#include "indices/proximity/entry_leaves.h"
#include "indices/proximity/launch.h"
#include "kernels/batch_sizes.h"
#include "kernels/opencl/batch.h"

// With the seen table and the kernel's own arrays, this stays within 32 KiB of local memory.
#define MOST_LOCAL_STATE (14 * KIB)
enum { LEAST_SEEN_SLOTS = 256, MOST_SEEN_SLOTS = 4096 };

typedef struct {
    const Graph *graph;
    const BeamSearch *search;
    size_t capacity;
    size_t beam_links; // two beams and the query
    ClRows queries;
    ClBuffer entries, spilled, best, evaluations;
    EntryLeaves entry_leaves;
    Vectors gathered;   // a batch's queries, if they are sorted by leaf
    Neighbours ordered; // its answers, before they go to their rows
    uint32_t *counts;
} DeviceSearch;

static bool spills(const DeviceSearch *state) {
    return state->beam_links * sizeof(Link) > MOST_LOCAL_STATE;
}

static size_t choose_capacity(const DeviceSearch *state, size_t k) {
    const Graph *graph = state->graph;
    const BeamSearch *search = state->search;
    const ClSpace *space = &graph->nodes->frame->opencl;
    const size_t bytes = (search->queries ? cl_row_bytes(space, search->queries->element) : 0) +
                         (k + 1) * sizeof(Link) + search->entries.width * sizeof(int32_t) +
                         (spills(state) ? state->beam_links * sizeof(Link) : 0);
    const size_t measured =
        min_size(search->max_steps, 2 * search->beam_width) * graph->edges.width +
        beam_search_landmarks(search, graph) + graph->forest.trees * MOST_LEAF_NODES;
    const size_t work = measured * (space->host->dim + search->beam_width);
    return graph_launch_step(even_part(beam_search_queries(search, graph),
                                       min_size(cl_items_that_fit(space->device, bytes, 2),
                                                divide_up(CL_BEAM_BATCH_BYTES, bytes))),
                             work);
}

static Status device_search_create(DeviceSearch *state, size_t k, Error *error) {
    const ClSpace *space = &state->graph->nodes->frame->opencl;
    state->beam_links = 2 * state->search->beam_width + divide_up(space->host->dim, 2);
    const size_t capacity = state->capacity = choose_capacity(state, k);
    const Vectors queries = beam_search_vectors(state->search, state->graph);
    if (state->search->queries)
        TRY(cl_rows_create(space, queries.element, capacity, CL_ROWS_QUERIES, &state->queries,
                           error));
    Forest first_tree = state->graph->forest; // only for the order: the kernel descends them all
    first_tree.trees = min_size(first_tree.trees, 1);
    if (!cl_info(space->device)->is_gpu) // a GPU would wait for the host
        TRY(entry_leaves_create(&first_tree, state->graph->nodes, state->search->queries,
                                &state->entry_leaves, error));
    if (state->entry_leaves.by_leaf.members)
        TRY(vectors_create(capacity, space->host->dim, queries.element, &state->gathered, error));
    TRY(neighbours_create(capacity, k, &state->ordered, error));
    TRY(cl_buffer_create(space->device, capacity * state->search->entries.width * sizeof(int32_t),
                         &state->entries, error));
    if (spills(state))
        TRY(cl_buffer_create(space->device, capacity * state->beam_links * sizeof(Link),
                             &state->spilled, error));
    TRY(cl_buffer_create(space->device, capacity * k * sizeof(Link), &state->best, error));
    TRY(cl_buffer_create(space->device, capacity * sizeof(uint32_t), &state->evaluations, error));
    return ALLOCATE(state->counts, capacity, error);
}

static void device_search_destroy(DeviceSearch *state) {
    cl_rows_destroy(&state->queries);
    cl_buffer_destroy(&state->entries);
    cl_buffer_destroy(&state->spilled);
    cl_buffer_destroy(&state->best);
    cl_buffer_destroy(&state->evaluations);
    entry_leaves_destroy(&state->entry_leaves);
    vectors_destroy(&state->gathered);
    neighbours_destroy(&state->ordered);
    free(state->counts);
}

static Status launch(const DeviceSearch *state, size_t first, size_t count, size_t k,
                     Error *error) {
    const Graph *graph = state->graph;
    const BeamSearch *search = state->search;
    const VectorStore *nodes = graph->nodes;
    const ClRows *queries = search->queries ? &state->queries : &nodes->resident;
    const ClProgram program = graph_search_program(nodes, queries->element, spills(state));
    const size_t group = graph_search_group(nodes);
    const size_t slots = power_of_two_above(
        clamp_size(2 * search->beam_width * graph->edges.width, LEAST_SEEN_SLOTS, MOST_SEEN_SLOTS));
    return CL_LAUNCH_GROUPS(
        nodes->frame->device->opencl, &program, "beam_search", count * group, group, error,
        CL_NODES_ARGUMENTS(nodes), cl_buffer(search->node_numbers ? NULL : &nodes->resident.ids),
        cl_buffer(&graph->opencl.edges), cl_number(graph->edges.width),
        cl_buffer(&graph->opencl.nearest), cl_number(graph->nearest.width),
        cl_buffer(&graph->opencl.splits), cl_buffer(&graph->opencl.orders),
        cl_number(graph->forest.trees), cl_number(graph->forest.leaves),
        cl_buffer(&graph->opencl.landmarks), cl_number(beam_search_landmarks(search, graph)),
        cl_buffer(&state->entries), cl_number(search->entries.width), CL_ROWS_ARGUMENTS(queries),
        cl_number(search->queries ? 0 : first), cl_number(!search->queries),
        cl_number(search->beam_width), cl_number(search->entry_points),
        cl_number(search->max_steps), cl_number(k), cl_real(nodes->slack),
        spills(state) ? cl_buffer(&state->spilled) : cl_local(state->beam_links * sizeof(Link)),
        cl_number(state->beam_links), cl_local(slots * sizeof(uint32_t)), cl_number(slots),
        cl_buffer(&state->best), cl_buffer(&state->evaluations));
}

static Status upload_entries(const DeviceSearch *state, size_t first, size_t count, Error *error) {
    const Edges *entries = &state->search->entries;
    Edges ordered;
    TRY(edges_create(count, entries->width, &ordered, error));
    for (size_t position = 0; position < count; position++)
        memcpy(edges_of(&ordered, position),
               edges_of(entries, entry_leaves_query_at(&state->entry_leaves, first + position)),
               entries->width * sizeof *entries->targets);
    const Status status =
        cl_write(&state->entries, 0, ordered.targets, edges_bytes(&ordered), error);
    edges_destroy(&ordered);
    return status;
}

static Status search_batch(DeviceSearch *state, size_t first, Neighbours *found, Error *error) {
    const BeamSearch *search = state->search;
    const ClSpace *space = &state->graph->nodes->frame->opencl;
    const size_t count =
        min_size(state->capacity, beam_search_queries(search, state->graph) - first);
    const Vectors all = beam_search_vectors(search, state->graph);
    Vectors asked = vectors_slice(&all, first, count);
    if (state->gathered.values) {
        asked = vectors_slice(&state->gathered, 0, count);
        vectors_fill(&asked, search->queries, state->entry_leaves.by_leaf.members + first);
    }
    if (search->queries)
        TRY(cl_rows_upload(space, &asked, NULL, 0, count, &state->queries, error));
    if (search->entries.width > 0)
        TRY(upload_entries(state, first, count, error));
    TRY(launch(state, first, count, found->k, error));
    Neighbours rows = neighbours_slice(&state->ordered, 0, count);
    TRY(cl_read_neighbours(space->host, &state->best, asked, &rows, error));
    for (size_t position = first; position < first + count; position++) {
        const Neighbours row = neighbours_slice(&rows, position - first, 1);
        neighbours_place(found,
                         beam_search_row(search, state->graph,
                                         entry_leaves_query_at(&state->entry_leaves, position)),
                         &row);
    }
    memset(state->counts, 0, state->capacity * sizeof *state->counts);
    return cl_read(&state->evaluations, state->counts, count * sizeof *state->counts, error);
}

Status graph_search_cl(const Graph *graph, const BeamSearch *search, Neighbours *found,
                       uint64_t *evaluations, Error *error) {
    DeviceSearch state = {.graph = graph, .search = search};
    Status status;
    TRY_OR_DONE(device_search_create(&state, found->k, error));
    for (size_t first = 0; first < beam_search_queries(search, graph); first += state.capacity) {
        TRY_OR_DONE(search_batch(&state, first, found, error));
        for (size_t i = 0; i < state.capacity; i++)
            *evaluations += state.counts[i];
    }
done:
    device_search_destroy(&state);
    return status;
}
