// The host's side of beam search on OpenCL. It uploads the queries a batch at a time, launches one
// work-group of kernels/opencl/beam_search.cl for each query, and puts the answers into their rows.
// Unless the device is a GPU, it first orders the queries by their leaves in an entry tree, so that
// consecutive queries meet the same nodes in the cache.
#include "indices/proximity/graph.h"

#include "indices/proximity/launch.h"
#include "indices/proximity/route.h"
#include "kernels/batch_sizes.h"
#include "kernels/opencl/batch.h"

// With the seen table and the kernel's own arrays, this stays within 32 KiB of local memory.
#define MOST_LOCAL_STATE (14 * KIB)
enum { LEAST_SEEN_SLOTS = 256, MOST_SEEN_SLOTS = 4096 };

typedef struct {
    const Graph *graph;
    const BeamSearch *walk;
    size_t capacity;
    size_t state_links; // two beams and the query
    ClRows queries;
    ClBuffer entries, spilled, best, evaluations;
    Route route;
    Vectors gathered;   // a batch's queries, if the route orders them
    Neighbours in_turn; // its answers, before they go to their rows
    uint32_t *counts;
} Search;

static bool spills(const Search *search) {
    return search->state_links * sizeof(Link) > MOST_LOCAL_STATE;
}

static size_t choose_capacity(const Search *search, size_t k) {
    const Graph *graph = search->graph;
    const BeamSearch *walk = search->walk;
    const ClSpace *space = &graph->nodes->frame->opencl;
    const size_t bytes = (walk->queries ? cl_row_bytes(space, walk->queries->element) : 0) +
                         (k + 1) * sizeof(Link) + walk->entries.width * sizeof(int32_t) +
                         (spills(search) ? search->state_links * sizeof(Link) : 0);
    const size_t measured = min_size(walk->max_steps, 2 * walk->beam_width) * graph->edges.width +
                            beam_search_landmarks(walk, graph) +
                            graph->forest.trees * MOST_LEAF_NODES;
    const size_t work = measured * (space->host->dim + walk->beam_width);
    return graph_launch_step(even_part(beam_search_queries(walk, graph),
                                       min_size(cl_items_that_fit(space->device, bytes, 2),
                                                divide_up(CL_BEAM_BATCH_BYTES, bytes))),
                             work);
}

static Status search_create(Search *search, size_t k, Error *error) {
    const ClSpace *space = &search->graph->nodes->frame->opencl;
    search->state_links = 2 * search->walk->beam_width + divide_up(space->host->dim, 2);
    const size_t capacity = search->capacity = choose_capacity(search, k);
    const Vectors queries = beam_search_vectors(search->walk, search->graph);
    if (search->walk->queries)
        TRY(cl_rows_create(space, queries.element, capacity, CL_ROWS_QUERIES, &search->queries,
                           error));
    Forest first_tree = search->graph->forest; // only for the order: the kernel descends them all
    first_tree.trees = min_size(first_tree.trees, 1);
    if (!cl_info(space->device)->is_gpu) // a GPU would wait for the host
        TRY(route_create(&first_tree, search->graph->nodes, search->walk->queries, &search->route,
                         error));
    if (search->route.by_leaf.members)
        TRY(vectors_create(capacity, space->host->dim, queries.element, &search->gathered, error));
    TRY(neighbours_create(capacity, k, &search->in_turn, error));
    TRY(cl_buffer_create(space->device, capacity * search->walk->entries.width * sizeof(int32_t),
                         &search->entries, error));
    if (spills(search))
        TRY(cl_buffer_create(space->device, capacity * search->state_links * sizeof(Link),
                             &search->spilled, error));
    TRY(cl_buffer_create(space->device, capacity * k * sizeof(Link), &search->best, error));
    TRY(cl_buffer_create(space->device, capacity * sizeof(uint32_t), &search->evaluations, error));
    return ALLOCATE(search->counts, capacity, error);
}

static void search_destroy(Search *search) {
    cl_rows_destroy(&search->queries);
    cl_buffer_destroy(&search->entries);
    cl_buffer_destroy(&search->spilled);
    cl_buffer_destroy(&search->best);
    cl_buffer_destroy(&search->evaluations);
    route_destroy(&search->route);
    vectors_destroy(&search->gathered);
    neighbours_destroy(&search->in_turn);
    free(search->counts);
}

static Status launch(const Search *search, size_t first, size_t count, size_t k, Error *error) {
    const Graph *graph = search->graph;
    const BeamSearch *walk = search->walk;
    const VectorStore *nodes = graph->nodes;
    const ClRows *queries = walk->queries ? &search->queries : &nodes->resident;
    const ClProgram program = graph_search_program(nodes, queries->element, spills(search));
    const size_t group = graph_search_group(nodes);
    const size_t slots = power_of_two_above(
        clamp_size(2 * walk->beam_width * graph->edges.width, LEAST_SEEN_SLOTS, MOST_SEEN_SLOTS));
    return CL_LAUNCH_GROUPS(
        nodes->frame->device->opencl, &program, "beam_search", count * group, group, error,
        CL_NODES_ARGUMENTS(nodes), cl_buffer(walk->node_numbers ? NULL : &nodes->resident.ids),
        cl_buffer(&graph->opencl.edges), cl_number(graph->edges.width),
        cl_buffer(&graph->opencl.nearest), cl_number(graph->nearest.width),
        cl_buffer(&graph->opencl.splits), cl_buffer(&graph->opencl.orders),
        cl_number(graph->forest.trees), cl_number(graph->forest.leaves),
        cl_buffer(&graph->opencl.landmarks), cl_number(beam_search_landmarks(walk, graph)),
        cl_buffer(&search->entries), cl_number(walk->entries.width), CL_ROWS_ARGUMENTS(queries),
        cl_number(walk->queries ? 0 : first), cl_number(!walk->queries),
        cl_number(walk->beam_width), cl_number(walk->entry_points), cl_number(walk->max_steps),
        cl_number(k), cl_real(nodes->slack),
        spills(search) ? cl_buffer(&search->spilled) : cl_local(search->state_links * sizeof(Link)),
        cl_number(search->state_links), cl_local(slots * sizeof(uint32_t)), cl_number(slots),
        cl_buffer(&search->best), cl_buffer(&search->evaluations));
}

static Status upload_entries(const Search *search, size_t first, size_t count, Error *error) {
    const Edges *entries = &search->walk->entries;
    Edges in_turn;
    TRY(edges_create(count, entries->width, &in_turn, error));
    for (size_t turn = 0; turn < count; turn++)
        memcpy(edges_of(&in_turn, turn),
               edges_of(entries, route_query(&search->route, first + turn)),
               entries->width * sizeof *entries->targets);
    const Status status =
        cl_write(&search->entries, 0, in_turn.targets, edges_bytes(&in_turn), error);
    edges_destroy(&in_turn);
    return status;
}

static Status search_batch(Search *search, size_t first, Neighbours *found, Error *error) {
    const BeamSearch *walk = search->walk;
    const ClSpace *space = &search->graph->nodes->frame->opencl;
    const size_t count =
        min_size(search->capacity, beam_search_queries(walk, search->graph) - first);
    const Vectors all = beam_search_vectors(walk, search->graph);
    Vectors asked = vectors_slice(&all, first, count);
    if (search->gathered.values) {
        asked = vectors_slice(&search->gathered, 0, count);
        vectors_fill(&asked, walk->queries, search->route.by_leaf.members + first);
    }
    if (walk->queries)
        TRY(cl_rows_upload(space, &asked, NULL, 0, count, &search->queries, error));
    if (walk->entries.width > 0)
        TRY(upload_entries(search, first, count, error));
    TRY(launch(search, first, count, found->k, error));
    Neighbours rows = neighbours_slice(&search->in_turn, 0, count);
    TRY(cl_read_neighbours(space->host, &search->best, asked, &rows, error));
    for (size_t turn = first; turn < first + count; turn++) {
        const Neighbours row = neighbours_slice(&rows, turn - first, 1);
        neighbours_place(
            found, beam_search_row(walk, search->graph, route_query(&search->route, turn)), &row);
    }
    memset(search->counts, 0, search->capacity * sizeof *search->counts);
    return cl_read(&search->evaluations, search->counts, count * sizeof *search->counts, error);
}

Status graph_search_cl(const Graph *graph, const BeamSearch *walk, Neighbours *found,
                       uint64_t *evaluations, Error *error) {
    Search search = {.graph = graph, .walk = walk};
    Status status;
    TRY_OR_DONE(search_create(&search, found->k, error));
    for (size_t first = 0; first < beam_search_queries(walk, graph); first += search.capacity) {
        TRY_OR_DONE(search_batch(&search, first, found, error));
        for (size_t i = 0; i < search.capacity; i++)
            *evaluations += search.counts[i];
    }
done:
    search_destroy(&search);
    return status;
}
