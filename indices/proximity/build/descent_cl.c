// NN-Descent's steps on OpenCL. The lists stay on the device; a round sends back one counter.
#include "indices/proximity/build/descent.h"

#include "indices/proximity/launch.h"

typedef struct {
    const VectorStore *nodes;
    ClDevice *device;
    ClProgram program;
    size_t width, pool_size;
    ClBuffer lists, order, pools, pool_counts, proposed, proposed_distances, changes;
} State;

// Mirrors LISTS_PARAMETERS in join.cl.
#define LISTS_ARGUMENTS(state)                                                                     \
    CL_NODES_ARGUMENTS((state)->nodes), cl_buffer(&(state)->lists), cl_number((state)->width),     \
        cl_buffer(&(state)->proposed), cl_buffer(&(state)->proposed_distances)

static Status open_state(const VectorStore *nodes, size_t width, size_t pool_size, void **opened,
                         Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    ClDevice *device = nodes->frame->device->opencl;
    *state = (State){.nodes = nodes,
                     .device = device,
                     .program = graph_build_program(nodes),
                     .width = width,
                     .pool_size = pool_size};
    const size_t word_each = nodes->count * sizeof(uint32_t);
    TRY(cl_buffer_create(device, nodes->count * width * sizeof(Link), &state->lists, error));
    TRY(cl_buffer_create(device, word_each, &state->order, error));
    TRY(cl_buffer_create(device, word_each * pool_size, &state->pools, error));
    TRY(cl_buffer_create(device, word_each * 2, &state->pool_counts, error));
    TRY(cl_buffer_create(device, word_each * width, &state->proposed, error));
    TRY(cl_buffer_create(device, word_each * width, &state->proposed_distances, error));
    TRY(cl_buffer_create(device, sizeof(uint32_t), &state->changes, error));
    TRY(cl_fill(&state->lists, UINT32_MAX, error));
    return cl_fill(&state->proposed, UINT32_MAX, error);
}

// How many of `count` work-groups go in one launch, if each measures `pairs` pairs.
static size_t joins_per_launch(const State *state, size_t count, size_t pairs) {
    return graph_launch_step(count, pairs * (state->nodes->frame->space.dim + state->width));
}

static Status join_parts(void *opened, const int32_t *order, size_t parts, Error *error) {
    const State *state = opened;
    const size_t group = graph_build_group(state->nodes), total = state->nodes->count;
    TRY(cl_write(&state->order, 0, order, total * sizeof *order, error));
    const size_t members = divide_up(total, parts), tiles_each = divide_up(members, CL_GRAPH_TILE);
    const size_t groups = parts * tiles_each;
    const size_t step = joins_per_launch(state, groups, members * CL_GRAPH_TILE);
    for (size_t first = 0; first < groups; first += step)
        TRY(CL_LAUNCH_GROUPS(state->device, &state->program, "join_parts",
                             min_size(step, groups - first) * group, group, error,
                             LISTS_ARGUMENTS(state), cl_buffer(&state->order), cl_number(parts),
                             cl_number(first), cl_number(tiles_each)));
    return STATUS_OK;
}

static Status sample_pools(const State *state, const char *kernel, uint32_t salt, Error *error) {
    return CL_LAUNCH(state->device, &state->program, kernel, state->nodes->count, error,
                     LISTS_ARGUMENTS(state), cl_buffer(&state->pools), cl_number(state->pool_size),
                     cl_buffer(&state->pool_counts), cl_number(salt));
}

static Status run_round(void *opened, uint32_t salt, size_t *changes, Error *error) {
    const State *state = opened;
    const size_t group = graph_build_group(state->nodes), count = state->nodes->count;
    TRY(cl_fill(&state->pools, UINT32_MAX, error));
    TRY(cl_fill(&state->changes, 0, error));
    TRY(sample_pools(state, "fill_pools", salt, error));
    TRY(sample_pools(state, "compact_pools", salt, error));
    size_t step = joins_per_launch(state, count, state->pool_size * state->pool_size);
    for (size_t first = 0; first < count; first += step)
        TRY(CL_LAUNCH_GROUPS(
            state->device, &state->program, "join_pools", min_size(step, count - first) * group,
            group, error, LISTS_ARGUMENTS(state), cl_buffer(&state->pools),
            cl_number(state->pool_size), cl_buffer(&state->pool_counts), cl_number(first)));
    step = graph_launch_step(count, state->width * state->width);
    for (size_t first = 0; first < count; first += step) {
        const size_t end = min_size(first + step, count);
        TRY(CL_LAUNCH(state->device, &state->program, "merge_proposals", end - first, error,
                      LISTS_ARGUMENTS(state), cl_number(first), cl_number(end),
                      cl_buffer(&state->changes)));
    }
    uint32_t fresh = 0;
    TRY(cl_read(&state->changes, &fresh, sizeof fresh, error));
    *changes = fresh;
    return STATUS_OK;
}

// The buffer of proposals has the size of the result, and is free by now.
static Status read_lists(void *opened, Edges *lists, Error *error) {
    const State *state = opened;
    TRY(edges_create(state->nodes->count, state->width, lists, error));
    TRY(CL_LAUNCH(state->device, &state->program, "list_nodes", lists->nodes, error,
                  LISTS_ARGUMENTS(state)));
    return cl_read(&state->proposed, lists->targets, edges_bytes(lists), error);
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    cl_buffer_destroy(&state->lists);
    cl_buffer_destroy(&state->order);
    cl_buffer_destroy(&state->pools);
    cl_buffer_destroy(&state->pool_counts);
    cl_buffer_destroy(&state->proposed);
    cl_buffer_destroy(&state->proposed_distances);
    cl_buffer_destroy(&state->changes);
    free(state);
}

const DescentSteps descent_cl_steps = {open_state, join_parts, run_round, read_lists, close_state};
