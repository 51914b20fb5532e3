// NN-Descent's steps on the CPU. A round has five parallel phases: every edge competes for a slot
// in the pool of one end and then of the other, the edges that won a slot stop being new, each pool
// is joined, and the links that entered a list are counted. kernels/opencl/descent.cl samples in
// the same way.
#include "indices/proximity/build/join_cpu.h"

// A pool's entry is a node XORed with the round's salt, with the OLD bit set unless its link is
// new. A slot keeps the least entry that it is offered, so new links win, and among them a random
// one.
#define OLD 0x80000000U
#define EMPTY UINT32_MAX
enum { TASK_NODES = 1024 };

typedef struct {
    NeighbourLists lists;
    _Atomic uint32_t *pools;
    size_t pool_size;
    Scratch scratch;
} State;

typedef struct {
    JoinScratch scratch;
    int32_t *members;
} JoinThread;

static JoinThread join_thread_in(Arena *arena, const State *state) {
    const size_t most = max_size(MOST_LEAF_NODES, 2 * state->lists.width + 1);
    const JoinScratch scratch = join_scratch_in(arena, &state->lists, most);
    return (JoinThread){scratch, arena_take(arena, state->pool_size + 1, sizeof(int32_t))};
}

static Status open_state(const VectorStore *nodes, size_t width, size_t pool_size, void **opened,
                         Error *error) {
    State *state = NULL;
    TRY(ALLOCATE(state, 1, error));
    *opened = state;
    *state = (State){.lists = {.nodes = nodes, .width = width}, .pool_size = pool_size};
    TRY(ALLOCATE_ALIGNED(state->lists.links, nodes->count * width, error));
    TRY(ALLOCATE(state->lists.locks, nodes->count, error));
    TRY(ALLOCATE_ALIGNED(state->pools, nodes->count * pool_size, error));
#pragma omp parallel for
    for (size_t node = 0; node < nodes->count; node++) {
        for (size_t i = 0; i < width; i++)
            lists_of(&state->lists, node)[i] = NO_LINK;
        for (size_t i = 0; i < pool_size; i++)
            atomic_init(&state->pools[node * pool_size + i], EMPTY);
    }
    Arena measured = {0};
    join_thread_in(&measured, state);
    return scratch_create(&measured, &state->scratch, error);
}

static Status join_parts(void *opened, const int32_t *order, size_t parts, Error *error) {
    (void)error;
    const State *state = opened;
    const size_t total = state->lists.nodes->count;
#pragma omp parallel
    {
        Arena arena = scratch_arena(&state->scratch);
        const JoinThread thread = join_thread_in(&arena, state);
#pragma omp for schedule(guided)
        for (size_t part = 0; part < parts; part++) {
            const size_t first = part_start(part, parts, total);
            const size_t count = part_start(part + 1, parts, total) - first;
            join(&thread.scratch, order + first, count, count);
        }
    }
    return STATUS_OK;
}

// An edge and its reverse hash to the same slot.
static size_t slot_of(const State *state, uint32_t node, uint32_t other, uint32_t salt) {
    const uint32_t mixed = (node + other + salt) * 0x9e3779b1U;
    return (size_t)((mixed ^ mixed >> 15) * 0x85ebca6bU) * state->pool_size >> 32;
}

static uint32_t peek(const _Atomic uint32_t *slot) {
    return atomic_load_explicit(slot, memory_order_relaxed);
}

static void compete(_Atomic uint32_t *slot, uint32_t entry) {
    uint32_t held = peek(slot);
    while (entry < held && !atomic_compare_exchange_weak_explicit(
                               slot, &held, entry, memory_order_relaxed, memory_order_relaxed)) {
    }
}

static uint32_t entry_of(Link link, uint32_t node, uint32_t salt) {
    return (link & LINK_NEW ? 0 : OLD) | (node ^ salt);
}

// No other thread touches a node's pool yet.
static void sample_forward(const State *state, uint32_t node, uint32_t salt) {
    const Link *list = lists_of(&state->lists, node);
    _Atomic uint32_t *pool = state->pools + node * state->pool_size;
    for (size_t i = 0; i < state->lists.width; i++) {
        const uint32_t other = (uint32_t)link_node(list[i]), entry = entry_of(list[i], other, salt);
        _Atomic uint32_t *slot = &pool[slot_of(state, node, other, salt)];
        const uint32_t held = peek(slot);
        atomic_store_explicit(slot, entry < held ? entry : held, memory_order_relaxed);
    }
}

// The slots are all read first, so that their loads from memory overlap.
static void sample_reverse(const State *state, uint32_t node, uint32_t salt) {
    enum { CHUNK = 32 };
    const Link *list = lists_of(&state->lists, node);
    for (size_t first = 0; first < state->lists.width; first += CHUNK) {
        _Atomic uint32_t *slots[CHUNK];
        uint32_t entries[CHUNK];
        size_t count = 0;
        for (size_t i = first; i < min_size(first + CHUNK, state->lists.width); i++) {
            const uint32_t other = (uint32_t)link_node(list[i]);
            slots[count] =
                &state->pools[other * state->pool_size + slot_of(state, node, other, salt)];
            entries[count] = entry_of(list[i], node, salt);
            count += entries[count] < peek(slots[count]);
        }
        for (size_t i = 0; i < count; i++)
            compete(slots[i], entries[i]); // NOLINT(clang-analyzer-core.*): both were written
    }
}

static void age_links(const State *state, uint32_t node, uint32_t salt) {
    Link *list = lists_of(&state->lists, node);
    const _Atomic uint32_t *pool = state->pools + node * state->pool_size;
    for (size_t i = 0; i < state->lists.width; i++) {
        const uint32_t other = (uint32_t)link_node(list[i]);
        const bool sampled = peek(&pool[slot_of(state, node, other, salt)]) == (other ^ salt);
        list[i] &= ~(Link)(LINK_FRESH | (sampled ? LINK_NEW : 0));
    }
}

// Leaves the pool empty.
static void join_pool(const State *state, const JoinThread *thread, size_t node, uint32_t salt) {
    _Atomic uint32_t *pool = state->pools + node * state->pool_size;
    size_t new_count = 0;
    for (size_t i = 0; i < state->pool_size; i++) {
        const uint32_t entry = peek(&pool[i]);
        thread->members[new_count] = (int32_t)(entry ^ salt);
        new_count += entry < OLD;
    }
    size_t count = new_count;
    for (size_t i = 0; i < state->pool_size; i++) {
        const uint32_t entry = peek(&pool[i]);
        thread->members[count] = (int32_t)(entry ^ salt ^ OLD);
        count += (entry >= OLD) & (entry != EMPTY);
        atomic_store_explicit(&pool[i], EMPTY, memory_order_relaxed);
    }
    if (new_count > 0)
        join(&thread->scratch, thread->members, count, new_count);
}

static Status run_round(void *opened, uint32_t salt, size_t *changes, Error *error) {
    (void)error;
    const State *state = opened;
    const size_t count = state->lists.nodes->count;
    size_t fresh = 0;
#pragma omp parallel
    {
        Arena arena = scratch_arena(&state->scratch);
        const JoinThread thread = join_thread_in(&arena, state);
#pragma omp for
        for (size_t node = 0; node < count; node++)
            sample_forward(state, (uint32_t)node, salt);
#pragma omp for
        for (size_t node = 0; node < count; node++)
            sample_reverse(state, (uint32_t)node, salt);
#pragma omp for
        for (size_t node = 0; node < count; node++)
            age_links(state, (uint32_t)node, salt);
#pragma omp for schedule(guided, TASK_NODES)
        for (size_t node = 0; node < count; node++)
            join_pool(state, &thread, node, salt);
#pragma omp for reduction(+ : fresh)
        for (size_t i = 0; i < count * state->lists.width; i++)
            fresh += (state->lists.links[i] & LINK_FRESH) != 0;
    }
    *changes = fresh;
    return STATUS_OK;
}

static Status read_lists(void *opened, Edges *lists, Error *error) {
    State *state = opened;
    free(state->pools); // makes room
    state->pools = NULL;
    TRY(edges_create(state->lists.nodes->count, state->lists.width, lists, error));
#pragma omp parallel for
    for (size_t i = 0; i < lists->nodes * lists->width; i++)
        lists->targets[i] = link_node(state->lists.links[i]);
    return STATUS_OK;
}

static void close_state(void *opened) {
    State *state = opened;
    if (!state)
        return;
    free(state->lists.links);
    free(state->lists.locks);
    free(state->pools);
    free(state->scratch.bytes);
    free(state);
}

const DescentSteps descent_cpu_steps = {open_state, join_parts, run_round, read_lists, close_state};
