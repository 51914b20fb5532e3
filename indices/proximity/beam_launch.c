#include "indices/proximity/beam_launch.h"

enum { TILE = 32, MOST_GROUP = 256 };

// With the table of seen nodes and the kernel's own arrays, this stays within 32 KiB of local
// memory.
#define MOST_LOCAL_STATE (14 * KIB)
enum { STATE_UNIT = 4 * sizeof(float) };
enum { LEAST_SEEN_WORDS = 256, MOST_SEEN_WORDS = 4096, EDGES_PER_SEEN_WORD = 4 };

// So few queries leave most of a GPU idle, unless each gets several groups. Each group misses the
// nodes that only the others' parts lead to. With these sizes the groups together still find more
// true neighbours than one group would, and each takes about half as many steps.
enum { FEW_QUERIES = 32, PARTS = 8, BEAM_GROWTH = 2 };
enum { LEAST_COMMON_PLACES = 16, LEAST_BEAM_PER_COMMON_PLACE = 4, MOST_BEAM_PER_COMMON_PLACE = 6 };

// A launch gives each compute unit a multiple of this many queries.
enum { UNIT_QUERIES = 8 };

static bool has_gpu_shape(const Graph *graph) {
    return graph->nodes->frame->opencl.shape == SCAN_SHAPE_GPU;
}

BeamPlan beam_plan(const Graph *graph, const BeamSearch *search, size_t k) {
    const size_t width = search->beam_width;
    const size_t common =
        max_size(max_size(k, LEAST_COMMON_PLACES), width / MOST_BEAM_PER_COMMON_PLACE);
    const bool divides = has_gpu_shape(graph) && search->queries &&
                         search->queries->rows <= FEW_QUERIES &&
                         width >= LEAST_BEAM_PER_COMMON_PLACE * common;
    if (!divides)
        return (BeamPlan){graph, search, k, 1, width, width};
    return (BeamPlan){graph, search, k, PARTS, BEAM_GROWTH * width, common};
}

// The query and the beam of one group.
static size_t state_bytes(const BeamPlan *plan) {
    return round_up(plan->graph->nodes->frame->space.dim * sizeof(float), STATE_UNIT) +
           round_up(plan->beam_width * sizeof(Link), STATE_UNIT);
}

static bool spills(const BeamPlan *plan) {
    return state_bytes(plan) > MOST_LOCAL_STATE;
}

// A GPU's table keeps two nodes in a word and has fewer collisions, and a small one leaves room for
// more groups. But it has only 16 bits for each, so a large graph needs many buckets.
static size_t seen_bits(const BeamPlan *plan) {
    const Graph *graph = plan->graph;
    const size_t edges = plan->beam_width * graph->edges.width;
    const size_t for_gpu =
        max_size(edges / EDGES_PER_SEEN_WORD, 2 * divide_up(graph->nodes->count, UINT16_MAX));
    const size_t words =
        clamp_size(has_gpu_shape(graph) ? for_gpu : 2 * edges, LEAST_SEEN_WORDS, MOST_SEEN_WORDS);
    return (size_t)__builtin_ctzll(power_of_two_above(words));
}

size_t beam_batch_query_bytes(const BeamPlan *plan) {
    const BeamSearch *search = plan->search;
    const ClSpace *space = &plan->graph->nodes->frame->opencl;
    return (search->queries ? cl_row_bytes(space, search->queries->element) : 0) +
           search->entries.width * sizeof(int32_t) + beam_answer_keys(plan) * sizeof(ClKey) +
           (spills(plan) ? plan->parts * state_bytes(plan) : 0);
}

Status beam_batch_create(const BeamPlan *plan, ResidentGraph graph, size_t capacity,
                         BeamBatch *batch, Error *error) {
    const BeamSearch *search = plan->search;
    ClDevice *device = graph.space->device;
    *batch = (BeamBatch){.plan = plan, .graph = graph};
    if (search->queries)
        TRY(cl_rows_create(graph.space, search->queries->element, capacity, CL_ROWS_QUERIES,
                           &batch->queries, error));
    else if (search->entries.width > 0)
        TRY(cl_buffer_create(device, capacity * search->entries.width * sizeof(int32_t),
                             &batch->entries, error));
    if (spills(plan))
        TRY(cl_buffer_create(device, capacity * plan->parts * state_bytes(plan), &batch->spilled,
                             error));
    return cl_buffer_create(device, capacity * beam_answer_keys(plan) * sizeof(ClKey),
                            &batch->answers, error);
}

void beam_batch_destroy(BeamBatch *batch) {
    cl_rows_destroy(&batch->queries);
    cl_buffer_destroy(&batch->entries);
    cl_buffer_destroy(&batch->spilled);
    cl_buffer_destroy(&batch->answers);
}

Status beam_batch_upload(BeamBatch *batch, const Vectors *queries, const int32_t *entries,
                         Error *error) {
    const BeamSearch *search = batch->plan->search;
    const size_t bytes = queries->rows * search->entries.width * sizeof *entries;
    if (!search->queries)
        return bytes > 0 ? cl_write(&batch->entries, 0, entries, bytes, error) : STATUS_OK;
    const ClAttachment attached[CL_MOST_ATTACHMENTS] = {{{entries, bytes}, &batch->entries_at}};
    return cl_rows_upload_queries(batch->graph.space, queries, 0, queries->rows, attached,
                                  &batch->queries, error);
}

static size_t work_group_size(const BeamBatch *batch) {
    const size_t tuned = cl_tuning(batch->graph.space->device)->beam_group;
    return has_gpu_shape(batch->plan->graph)
               ? power_of_two_above(clamp_size(tuned, TILE, MOST_GROUP))
               : 1;
}

static ClProgram program_of(const BeamBatch *batch, ElementType queries) {
    static const char *const files[][8] = {{"elements.cl", "space.cl", "top_k.cl", "graph.cl",
                                            "beam.cl", "beam_cpu.cl", "beam_search.cl", NULL},
                                           {"elements.cl", "space.cl", "top_k.cl", "graph.cl",
                                            "beam.cl", "beam_gpu.cl", "beam_search.cl", NULL}};
    const Space *space = batch->graph.space->host;
    const bool gpu = has_gpu_shape(batch->plan->graph);
    return cl_space_program(space, (ClElements){batch->graph.rows->element, queries}, files[gpu],
                            "-D TILE=%d -D GROUP=%zu -D SPILL=%d -D ALIGNED=%d", TILE,
                            work_group_size(batch), spills(batch->plan),
                            gpu && cl_rows_are_aligned(space));
}

// About the most that one query costs, in multiply-adds.
static size_t query_work(const BeamPlan *plan) {
    const Graph *graph = plan->graph;
    const size_t measured =
        min_size(plan->search->max_steps, 2 * plan->beam_width) * graph->edges.width +
        beam_search_landmarks(plan->search, graph) + graph->forest.trees * MOST_LEAF_NODES +
        plan->search->entry_points;
    return plan->parts * measured * (graph->nodes->frame->space.dim + plan->beam_width);
}

// Searches for `step` queries from `first` on, of the batch's `count`.
static Status launch(const BeamBatch *batch, size_t first_node, size_t first, size_t step,
                     size_t count, Error *error) {
    const BeamPlan *plan = batch->plan;
    const Graph *graph = plan->graph;
    const BeamSearch *search = plan->search;
    const VectorStore *nodes = graph->nodes;
    const GraphBuffers *buffers = batch->graph.buffers;
    const ClRows *rows = batch->graph.rows, *queries = search->queries ? &batch->queries : rows;
    const ClProgram program = program_of(batch, queries->element);
    const size_t group = work_group_size(batch);
    return CL_LAUNCH_SIZED(
        batch->graph.space->device, &program, "beam_search", step * plan->parts * group, group,
        step * query_work(plan), error, CL_ROWS_ARGUMENTS(rows), cl_number(nodes->count),
        cl_number(nodes->frame->space.dim), cl_real(nodes->factors[0]),
        cl_buffer(search->node_numbers ? NULL : &rows->ids), cl_buffer(&buffers->edges),
        cl_number(graph->edges.width), cl_buffer(&buffers->nearest),
        cl_number(graph->nearest.width), cl_buffer(&buffers->splits), cl_buffer(&buffers->orders),
        cl_number(graph->forest.trees), cl_number(graph->forest.leaves),
        cl_buffer(&buffers->landmarks), cl_number(beam_search_landmarks(search, graph)),
        cl_buffer(search->queries ? &queries->values : &batch->entries),
        cl_number(batch->entries_at), cl_number(search->entries.width), CL_ROWS_ARGUMENTS(queries),
        cl_number(search->queries ? UINT32_MAX : first_node), cl_number(first), cl_number(count),
        cl_number(plan->parts), cl_number(plan->common_places), cl_number(plan->beam_width),
        cl_number(search->entry_points), cl_number(search->max_steps), cl_number(plan->k),
        cl_real(nodes->slack),
        spills(plan) ? cl_buffer(&batch->spilled) : cl_local(state_bytes(plan)),
        cl_number(state_bytes(plan) / STATE_UNIT), cl_local(sizeof(uint32_t) << seen_bits(plan)),
        cl_number(seen_bits(plan)), cl_buffer(&batch->answers));
}

Status beam_batch_launch(const BeamBatch *batch, size_t first_node, size_t count, Error *error) {
    for (size_t first = 0, step; first < count; first += step) {
        step = even_part(count - first, cl_launch_step(batch->graph.space->device, "beam_search",
                                                       query_work(batch->plan), UNIT_QUERIES));
        TRY(launch(batch, first_node, first, step, count, error));
    }
    return STATUS_OK;
}

// Merges a query's PARTS sorted lists of k keys into `joined`, which may not overlap them. A node
// that several groups found has the same key in each.
static void join_parts(const ClKey *lists, size_t k, ClKey *joined) {
    size_t taken[PARTS] = {0};
    for (size_t i = 0; i < k; i++) {
        joined[i] = UINT64_MAX;
        for (size_t part = 0; part < PARTS; part++)
            if (lists[part * k + taken[part]] < joined[i])
                joined[i] = lists[part * k + taken[part]];
        for (size_t part = 0; part < PARTS; part++)
            taken[part] += lists[part * k + taken[part]] == joined[i];
    }
}

Status beam_batch_read(const BeamBatch *batch, size_t count, ClKey *keys, uint64_t *evaluations,
                       Error *error) {
    const size_t k = batch->plan->k, parts = batch->plan->parts, groups = count * parts;
    TRY(cl_read(&batch->answers, keys, count * beam_answer_keys(batch->plan) * sizeof *keys,
                error));
    for (size_t group = 0; group < groups; group++)
        *evaluations += keys[groups * k + group];
    if (parts == 1)
        return STATUS_OK;
    ClKey *joined = NULL;
    TRY(ALLOCATE(joined, k, error));
    for (size_t query = 0; query < count; query++) {
        join_parts(keys + query * parts * k, k, joined);
        memcpy(keys + query * k, joined, k * sizeof *keys);
    }
    free(joined);
    return STATUS_OK;
}
