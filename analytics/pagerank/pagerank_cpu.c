// An iteration of PageRank on the CPU, in float64.
#include "analytics/pagerank/pagerank.h"

#include <math.h>

// Totals are summed in blocks of fixed size, so that they do not depend on the number of threads.
enum { BLOCK = 1 << 13 };

typedef struct {
    double change, dangling;
} Totals;

typedef struct {
    Spmv spmv;
    size_t vertices;
    double damping, dangling;
    double *ranks, *inverses, *contributions, *sums;
    Totals *blocks;
    Csr out;
    uint32_t *looped; // the vertices that have a self-loop
    size_t looped_count;
} Pagerank;

static Totals update_block(const Pagerank *pagerank, size_t first, double base, double damping) {
    const size_t end = min_size(first + BLOCK, pagerank->vertices);
    double change = 0, dangling = 0;
#pragma omp simd reduction(+ : change, dangling)
    for (size_t vertex = first; vertex < end; vertex++) {
        const double rank = base + damping * pagerank->sums[vertex];
        change += fabs(rank - pagerank->ranks[vertex]);
        dangling += rank * (pagerank->inverses[vertex] == 0 ? 1.0 : 0.0);
        pagerank->ranks[vertex] = rank;
        pagerank->contributions[vertex] = rank * pagerank->inverses[vertex];
    }
    return (Totals){change, dangling};
}

// Computes the new ranks from `sums`, and returns their total change.
static double update(Pagerank *pagerank, double damping) {
    const double base = (1 - damping + damping * pagerank->dangling) / (double)pagerank->vertices;
    const size_t blocks = divide_up(pagerank->vertices, BLOCK);
#pragma omp parallel for if (blocks > 1)
    for (size_t block = 0; block < blocks; block++)
        pagerank->blocks[block] = update_block(pagerank, block * BLOCK, base, damping);
    double change = pagerank->dangling = 0;
    for (size_t block = 0; block < blocks; block++) {
        change += pagerank->blocks[block].change;
        pagerank->dangling += pagerank->blocks[block].dangling;
    }
    return change;
}

static Status step(void *state, double *change, Error *error) {
    (void)error;
    Pagerank *pagerank = state;
    spmv_apply(&pagerank->spmv, pagerank->contributions, pagerank->sums);
    for (size_t i = 0; i < pagerank->looped_count; i++) {
        const size_t vertex = pagerank->looped[i];
        pagerank->sums[vertex] +=
            csr_loop_strength(&pagerank->out, vertex) * pagerank->contributions[vertex];
    }
    *change = update(pagerank, pagerank->damping);
    return STATUS_OK;
}

static Status list_loops(const GraphJob *job, Pagerank *pagerank, Error *error) {
    pagerank->out = pagerank_graph(job);
    TRY(WORKSPACE_ARRAY(job->workspace, pagerank->looped, pagerank->vertices, error));
    for (size_t vertex = 0; vertex < pagerank->vertices; vertex++)
        if (csr_has_loop(&pagerank->out, vertex))
            pagerank->looped[pagerank->looped_count++] = (uint32_t)vertex;
    return STATUS_OK;
}

Status pagerank_on_cpu(const GraphJob *job, Error *error) {
    const PagerankParams *params = job->params;
    Csr in = job->graph->network.in;
    in.weights = pagerank_is_weighted(job) ? in.weights : NULL;
    Pagerank pagerank = {
        .vertices = in.vertices, .damping = params->damping, .ranks = job->answer->reals};
    TRY(spmv_create(job->workspace, &in, params->variant, &pagerank.spmv, error));
    if (job->graph->network.out.loops)
        TRY(list_loops(job, &pagerank, error));
    TRY(pagerank_inverse_totals(job, &pagerank.inverses, error));
    TRY(WORKSPACE_ARRAY(job->workspace, pagerank.contributions, in.vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, pagerank.sums, in.vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, pagerank.blocks, divide_up(in.vertices, BLOCK), error));
#pragma omp parallel for
    for (size_t vertex = 0; vertex < in.vertices; vertex++)
        pagerank.ranks[vertex] = pagerank.sums[vertex] = 0;
    update(&pagerank, 0); // a damping of 0 makes all ranks equal
    return pagerank_iterate(job, step, &pagerank, error);
}
