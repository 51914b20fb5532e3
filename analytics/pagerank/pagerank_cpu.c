#include "analytics/pagerank/pagerank.h"

#include <math.h>

// Sums are taken by blocks, so that they do not depend on the threads.
enum { BLOCK = 1 << 13 };

typedef struct {
    double change, dangling;
} Totals;

typedef struct {
    Product product;
    size_t vertices;
    double damping, dangling;
    double *ranks, *inverses, *shares, *sums;
    Totals *blocks;
    Csr out;
    uint32_t *looped; // the vertices that have a self-loop
    size_t looped_count;
} Walk;

static Totals update_block(const Walk *walk, size_t first, double base, double damping) {
    const size_t end = min_size(first + BLOCK, walk->vertices);
    double change = 0, dangling = 0;
#pragma omp simd reduction(+ : change, dangling)
    for (size_t vertex = first; vertex < end; vertex++) {
        const double rank = base + damping * walk->sums[vertex];
        change += fabs(rank - walk->ranks[vertex]);
        dangling += rank * (walk->inverses[vertex] == 0 ? 1.0 : 0.0);
        walk->ranks[vertex] = rank;
        walk->shares[vertex] = rank * walk->inverses[vertex];
    }
    return (Totals){change, dangling};
}

// Returns the change.
static double update(Walk *walk, double damping) {
    const double base = (1 - damping + damping * walk->dangling) / (double)walk->vertices;
    const size_t blocks = divide_up(walk->vertices, BLOCK);
#pragma omp parallel for if (blocks > 1)
    for (size_t block = 0; block < blocks; block++)
        walk->blocks[block] = update_block(walk, block * BLOCK, base, damping);
    double change = walk->dangling = 0;
    for (size_t block = 0; block < blocks; block++) {
        change += walk->blocks[block].change;
        walk->dangling += walk->blocks[block].dangling;
    }
    return change;
}

static Status step(void *state, double *change, Error *error) {
    (void)error;
    Walk *walk = state;
    product_apply(&walk->product, walk->shares, walk->sums);
    for (size_t i = 0; i < walk->looped_count; i++) {
        const size_t vertex = walk->looped[i];
        walk->sums[vertex] += csr_loop_strength(&walk->out, vertex) * walk->shares[vertex];
    }
    *change = update(walk, walk->damping);
    return STATUS_OK;
}

static Status list_loops(const Job *job, Walk *walk, Error *error) {
    walk->out = pagerank_graph(job);
    TRY(WORKSPACE_ARRAY(job->workspace, walk->looped, walk->vertices, error));
    for (size_t vertex = 0; vertex < walk->vertices; vertex++)
        if (csr_has_loop(&walk->out, vertex))
            walk->looped[walk->looped_count++] = (uint32_t)vertex;
    return STATUS_OK;
}

Status pagerank_on_cpu(const Job *job, Error *error) {
    const PagerankParams *params = job->params;
    Csr in = job->device_graph->network.in;
    in.weights = pagerank_is_weighted(job) ? in.weights : NULL;
    Walk walk = {.vertices = in.vertices, .damping = params->damping, .ranks = job->answer->reals};
    TRY(product_create(job->workspace, &in, params->variant, &walk.product, error));
    if (job->device_graph->network.out.loops)
        TRY(list_loops(job, &walk, error));
    TRY(pagerank_inverse_totals(job, &walk.inverses, error));
    TRY(WORKSPACE_ARRAY(job->workspace, walk.shares, in.vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, walk.sums, in.vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, walk.blocks, divide_up(in.vertices, BLOCK), error));
#pragma omp parallel for
    for (size_t vertex = 0; vertex < in.vertices; vertex++)
        walk.ranks[vertex] = walk.sums[vertex] = 0;
    update(&walk, 0); // with no damping, the ranks are even
    return pagerank_iterate(job, step, &walk, error);
}
