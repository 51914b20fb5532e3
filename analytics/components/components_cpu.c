// A forest that threads share without locks. A parent is never higher than its child.
#include "analytics/components/components.h"

enum { SHARE = 4096, AHEAD = 16 };

static inline uint32_t parent_of(const uint32_t *parents, uint32_t vertex) {
    return __atomic_load_n(&parents[vertex], __ATOMIC_RELAXED);
}

// Halves the path on the way.
static inline uint32_t root_of(uint32_t *parents, uint32_t vertex) {
    for (;;) {
        const uint32_t parent = parent_of(parents, vertex), above = parent_of(parents, parent);
        if (parent == above)
            return parent;
        __atomic_store_n(&parents[vertex], above, __ATOMIC_RELAXED);
        vertex = above;
    }
}

static inline void join(uint32_t *parents, uint32_t a, uint32_t b) {
    for (;;) {
        a = root_of(parents, a);
        b = root_of(parents, b);
        uint32_t high = a > b ? a : b;
        if (a == b || __atomic_compare_exchange_n(&parents[high], &high, a < b ? a : b, true,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

// Returns how many arcs those were.
static inline size_t join_row(uint32_t *parents, const Csr *csr, size_t vertex, size_t from,
                              size_t up_to) {
    const size_t end = min_size(up_to, csr_degree(csr, vertex));
    const uint32_t *targets = csr->targets + csr->offsets[vertex];
    for (size_t i = from; i < end; i++)
        join(parents, (uint32_t)vertex, targets[i]);
    return end - min_size(from, end);
}

// Only a vertex's own thread writes it here, so that no halving can undo a root.
static void flatten(uint32_t *parents, size_t vertices) {
#pragma omp parallel for schedule(dynamic, SHARE)
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t root = parent_of(parents, parents[vertex]);
        while (root != parent_of(parents, root))
            root = parent_of(parents, root);
        __atomic_store_n(&parents[vertex], root, __ATOMIC_RELAXED);
    }
}

static void join_first_arcs(uint32_t *parents, const Csr *out, GraphAnswer *answer) {
    size_t work = 0;
#pragma omp parallel for schedule(static) reduction(+ : work)
    for (size_t vertex = 0; vertex < out->vertices; vertex++) {
        __builtin_prefetch(out->targets + out->offsets[min_size(vertex + AHEAD, out->vertices)]);
        work += join_row(parents, out, vertex, 0, FIRST_ARCS);
    }
    answer->work += work;
    answer->rounds++;
}

static void join_the_rest(uint32_t *parents, const Network *network, uint32_t largest,
                          GraphAnswer *answer) {
    size_t work = 0;
#pragma omp parallel for schedule(dynamic, SHARE) reduction(+ : work)
    for (size_t vertex = 0; vertex < network->out.vertices; vertex++) {
        if (parent_of(parents, (uint32_t)vertex) == largest)
            continue;
        work += join_row(parents, &network->out, vertex, FIRST_ARCS, SIZE_MAX);
        if (network->out.directed)
            work += join_row(parents, &network->in, vertex, 0, SIZE_MAX);
    }
    answer->work += work;
    answer->rounds++;
}

Status components_on_cpu(const Job *job, Error *error) {
    (void)error;
    const size_t vertices = job->answer->count;
    uint32_t *parents = (uint32_t *)job->answer->wholes, sample[COMPONENT_SAMPLE];
#pragma omp parallel for schedule(static)
    for (size_t vertex = 0; vertex < vertices; vertex++)
        parents[vertex] = (uint32_t)vertex;
    join_first_arcs(parents, &job->device_graph->network.out, job->answer);
    flatten(parents, vertices);
    for (size_t place = 0; place < COMPONENT_SAMPLE; place++)
        sample[place] = parents[sampled_vertex(place, vertices)];
    join_the_rest(parents, &job->device_graph->network, commonest_label(sample), job->answer);
    flatten(parents, vertices);
    return STATUS_OK;
}
