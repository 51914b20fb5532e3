// Afforest on the CPU. Threads share one union-find forest without locks. A parent's number is
// never higher than its child's, so no cycle can form, and each root is the lowest vertex of its
// tree.
#include "analytics/components/components.h"

enum { CHUNK = 4096, PREFETCH_AHEAD = 16 };

static inline uint32_t parent_of(const uint32_t *parents, uint32_t vertex) {
    return __atomic_load_n(&parents[vertex], __ATOMIC_RELAXED);
}

// Finds the root, with path halving.
static inline uint32_t root_of(uint32_t *parents, uint32_t vertex) {
    for (;;) {
        const uint32_t parent = parent_of(parents, vertex), above = parent_of(parents, parent);
        if (parent == above)
            return parent;
        __atomic_store_n(&parents[vertex], above, __ATOMIC_RELAXED);
        vertex = above;
    }
}

static inline void unite(uint32_t *parents, uint32_t a, uint32_t b) {
    for (;;) {
        a = root_of(parents, a);
        b = root_of(parents, b);
        uint32_t high = a > b ? a : b;
        if (a == b || __atomic_compare_exchange_n(&parents[high], &high, a < b ? a : b, true,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

// Unites a vertex with its neighbours from position `from` up to `up_to`. Returns how many.
static inline size_t unite_row(uint32_t *parents, const Csr *csr, size_t vertex, size_t from,
                               size_t up_to) {
    const size_t end = min_size(up_to, csr_degree(csr, vertex));
    const uint32_t *targets = csr->targets + csr->offsets[vertex];
    for (size_t i = from; i < end; i++)
        unite(parents, (uint32_t)vertex, targets[i]);
    return end - min_size(from, end);
}

// Points every vertex straight at its root. There is no path halving here, because one thread's
// halving could overwrite the root that another has just stored.
static void compress(uint32_t *parents, size_t vertices) {
#pragma omp parallel for schedule(dynamic, CHUNK)
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t root = parent_of(parents, parents[vertex]);
        while (root != parent_of(parents, root))
            root = parent_of(parents, root);
        __atomic_store_n(&parents[vertex], root, __ATOMIC_RELAXED);
    }
}

static void unite_first_arcs(uint32_t *parents, const Csr *out, GraphAnswer *answer) {
    size_t work = 0;
#pragma omp parallel for schedule(static) reduction(+ : work)
    for (size_t vertex = 0; vertex < out->vertices; vertex++) {
        __builtin_prefetch(out->targets +
                           out->offsets[min_size(vertex + PREFETCH_AHEAD, out->vertices)]);
        work += unite_row(parents, out, vertex, 0, FIRST_ARCS);
    }
    answer->work += work;
    answer->rounds++;
}

static void unite_other_arcs(uint32_t *parents, const Network *network, uint32_t largest,
                             GraphAnswer *answer) {
    size_t work = 0;
#pragma omp parallel for schedule(dynamic, CHUNK) reduction(+ : work)
    for (size_t vertex = 0; vertex < network->out.vertices; vertex++) {
        if (parent_of(parents, (uint32_t)vertex) == largest)
            continue;
        work += unite_row(parents, &network->out, vertex, FIRST_ARCS, SIZE_MAX);
        if (network->out.directed)
            work += unite_row(parents, &network->in, vertex, 0, SIZE_MAX);
    }
    answer->work += work;
    answer->rounds++;
}

Status components_on_cpu(const GraphJob *job, Error *error) {
    (void)error;
    const size_t vertices = job->answer->count;
    uint32_t *parents = (uint32_t *)job->answer->integers, sample[COMPONENT_SAMPLE];
#pragma omp parallel for schedule(static)
    for (size_t vertex = 0; vertex < vertices; vertex++)
        parents[vertex] = (uint32_t)vertex;
    unite_first_arcs(parents, &job->graph->network.out, job->answer);
    compress(parents, vertices);
    for (size_t place = 0; place < COMPONENT_SAMPLE; place++)
        sample[place] = parents[sampled_vertex(place, vertices)];
    unite_other_arcs(parents, &job->graph->network, commonest_label(sample), job->answer);
    compress(parents, vertices);
    return STATUS_OK;
}
