// NN-Descent's steps on OpenCL. The lists stay on the device; a round sends back one counter.
#include "indices/proximity/build/descent.h"

#include "indices/proximity/build/kernels.h"
#include "indices/proximity/build/tree_cl.h"

typedef struct {
    const VectorStore *nodes;
    BuildKernels kernels;
    size_t width, pool_size, rounds;
    ClBuffer lists, order, pools, proposals, changes;
    ClTree tree; // only in the GPU shape
} State;

// These mirror LISTS_PARAMETERS in lists.cl and POOL_PARAMETERS in descent.cl.
#define LISTS_ARGUMENTS(state)                                                                     \
    CL_NODES_ARGUMENTS((state)->nodes), cl_buffer(&(state)->lists), cl_number((state)->width),     \
        cl_buffer(&(state)->proposals)
#define POOL_ARGUMENTS(state, salt)                                                                \
    cl_buffer(&(state)->pools), cl_number((state)->pool_size), cl_number(salt)

static Status open_state(const VectorStore *nodes, size_t width, size_t pool_size, void **opened,
                         Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){nodes, build_kernels_for_rows(nodes), .width = width, .pool_size = pool_size};
    ClDevice *device = state->kernels.device;
    const size_t word_each = nodes->count * sizeof(uint32_t);
    TRY(cl_buffer_create(device, nodes->count * width * sizeof(Link), &state->lists, error));
    TRY(cl_buffer_create(device, word_each, &state->order, error));
    TRY(cl_buffer_create(device, word_each * pool_size, &state->pools, error));
    TRY(cl_buffer_create(device, word_each * width, &state->proposals, error));
    TRY(cl_buffer_create(device, sizeof(uint32_t), &state->changes, error));
    TRY(cl_fill(&state->lists, UINT32_MAX, error));
    TRY(cl_fill(&state->pools, UINT32_MAX, error));
    return cl_fill(&state->proposals, UINT32_MAX, error);
}

// Of measuring one pair and offering it to a list.
static size_t pair_work(const State *state) {
    return state->nodes->frame->space.dim + state->width;
}

static Status join_ordered(const State *state, const ClBuffer *order, size_t parts, Error *error) {
    const size_t members = divide_up(state->nodes->count, parts), tile = state->kernels.tile;
    const size_t tiles_each = divide_up(members, tile);
    const BuildPass pass = {"join_parts", parts * tiles_each, members * tile * pair_work(state),
                            .group_each = true};
    return BUILD_PASS_RUN(&state->kernels, pass, error, LISTS_ARGUMENTS(state), cl_buffer(order),
                          cl_number(parts), cl_number(tiles_each));
}

static Status join_parts(void *opened, const int32_t *order, size_t parts, Error *error) {
    const State *state = opened;
    TRY(cl_write(&state->order, 0, order, state->nodes->count * sizeof *order, error));
    return join_ordered(state, &state->order, parts, error);
}

Status descent_cl_join_tree(void *opened, Random random, Forest *kept, size_t number,
                            Error *error) {
    State *state = opened;
    ClTree *tree = &state->tree;
    if (!tree->nodes)
        TRY(cl_tree_create(state->nodes, tree, error));
    TRY(cl_tree_grow(tree, random, error));
    if (kept)
        TRY(cl_tree_read(tree, kept, number, error));
    return join_ordered(state, &tree->order, tree->leaves, error);
}

#define LAUNCH_ON_LISTS(state, kernel, error, ...)                                                 \
    CL_LAUNCH((state)->kernels.device, &(state)->kernels.program, kernel,                          \
              (state)->nodes->count *(state)->kernels.list_lanes, error, __VA_ARGS__)

// Only in the first round are all links new. Launches that were sized by a later one would be far
// too long for the next build.
static Status run_round(void *opened, uint32_t salt, size_t *changes, Error *error) {
    State *state = opened;
    const size_t count = state->nodes->count, pairs = state->pool_size * state->pool_size;
    const bool is_light = state->rounds++ > 0;
    const BuildPass joining = {"join_pools", count, pairs * pair_work(state), true, is_light};
    const BuildPass merging = {"merge_proposals", count, 8 * state->width * pair_work(state), false,
                               is_light};
    TRY(cl_fill(&state->changes, 0, error));
    TRY(LAUNCH_ON_LISTS(state, "fill_pools", error, LISTS_ARGUMENTS(state),
                        POOL_ARGUMENTS(state, salt)));
    TRY(LAUNCH_ON_LISTS(state, "age_links", error, LISTS_ARGUMENTS(state),
                        POOL_ARGUMENTS(state, salt)));
    TRY(BUILD_PASS_RUN(&state->kernels, joining, error, LISTS_ARGUMENTS(state),
                       POOL_ARGUMENTS(state, salt)));
    TRY(BUILD_PASS_RUN(&state->kernels, merging, error, LISTS_ARGUMENTS(state),
                       cl_buffer(&state->changes)));
    uint32_t fresh = 0;
    TRY(cl_read(&state->changes, &fresh, sizeof fresh, error));
    *changes = fresh;
    return STATUS_OK;
}

// The buffer of proposals has the size of the result, and is free by now.
static Status read_lists(void *opened, Edges *lists, Error *error) {
    State *state = opened;
    TRY(LAUNCH_ON_LISTS(state, "list_nodes", error, LISTS_ARGUMENTS(state)));
    *lists = (Edges){NULL, state->nodes->count, state->width, state->proposals};
    state->proposals = (ClBuffer){0};
    return STATUS_OK;
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    cl_buffer_destroy(&state->lists);
    cl_buffer_destroy(&state->order);
    cl_buffer_destroy(&state->pools);
    cl_buffer_destroy(&state->proposals);
    cl_buffer_destroy(&state->changes);
    cl_tree_destroy(&state->tree);
    free(state);
}

const DescentSteps descent_cl_steps = {open_state, join_parts, run_round, read_lists, close_state};
