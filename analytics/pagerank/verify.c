// Verifies PageRank with the reference iteration. A fixed number of iterations is repeated in full.
// Converged ranks must stay within the tolerance when they are iterated once more.
#include "analytics/pagerank/pagerank.h"
#include "analytics/pagerank/reference.h"

static long double push(const void *graph, const double *ranks, double *next) {
    const Csr *out = graph;
    long double pushed = 0;
    for (size_t from = 0; from < out->vertices; from++) {
        double total = csr_loop_strength(out, from);
        for (size_t arc = out->offsets[from]; arc < out->offsets[from + 1]; arc++)
            total += csr_weight(out, arc);
        if (total == 0)
            continue;
        pushed += ranks[from];
        const double share = ranks[from] / total;
        next[from] += share * csr_loop_strength(out, from);
        for (size_t arc = out->offsets[from]; arc < out->offsets[from + 1]; arc++)
            next[out->targets[arc]] += share * csr_weight(out, arc);
    }
    return pushed;
}

Status pagerank_verify(const GraphJob *job, Error *error) {
    const PagerankParams *params = job->params;
    const Csr out = pagerank_graph(job);
    const ReferencePagerank reference = {out.vertices, out.arcs, params->damping, push, &out};
    return params->iterations
               ? pagerank_check_iterations(job, &reference, params->iterations, error)
               : pagerank_check_residual(job, &reference, pagerank_most_change(params), error);
}
