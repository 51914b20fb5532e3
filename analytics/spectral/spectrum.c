// Finds the lowest eigenvectors of a graph with several independent subgraphs (see graph.h). Each
// subgraph is solved alone, because the eigenvectors of two similar components would otherwise mix.
// The largest is solved for the full number of vectors. Each other one is solved for a few, and
// again for more as long as all of those are among the lowest found so far.
#include "analytics/spectral/spectrum.h"

#include "analytics/spectral/lobpcg.h"

#include <math.h>
#include <string.h>

enum { FIRST_WANTED = 2, WANTED_GROWTH = 4 };

// Numbers the subgraph's vertices in breadth-first order, so that neighbours are close in memory.
static Status build_laplacian(Workspace *workspace, const SpectralGraph *graph,
                              const Component *subgraph, Laplacian *matrix, Error *error) {
    const Csr *csr = &graph->csr;
    const uint32_t *vertices = graph->order + subgraph->first;
    size_t arcs = 0;
    for (size_t row = 0; row < subgraph->count; row++)
        arcs += csr_degree(csr, vertices[row]);
    TRY(laplacian_create(workspace, subgraph->count, arcs, matrix, error));
    Csr *own = &matrix->graph;
    for (size_t row = 0; row < subgraph->count; row++) {
        const uint32_t from = vertices[row];
        double strength = 0;
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
            if (csr_weight(csr, arc) == 0)
                continue;
            own->targets[own->arcs] = graph->places[csr->targets[arc]] - (uint32_t)subgraph->first;
            strength += own->weights[own->arcs++] = csr_weight(csr, arc);
        }
        own->offsets[row + 1] = own->arcs;
        matrix->diagonal[row] = (Diagonal){(float)strength, (float)spectral_mass(graph, from),
                                           (float)spectral_potential(graph, from)};
    }
    return STATUS_OK;
}

// Makes the vector of the term d dᵀ / 2m. On vectors that sum to 0, subtracting the mean from d
// changes nothing. It makes the term small when strengths are about equal, which helps because the
// preconditioner ignores the term.
static Status build_rank_one(Workspace *workspace, const SpectralGraph *graph, const float **vector,
                             Error *error) {
    const Component *all = &graph->all;
    float *values = NULL;
    TRY(WORKSPACE_ARRAY(workspace, values, all->count, error));
    for (size_t row = 0; row < all->count; row++)
        values[row] =
            (float)((graph->strengths[graph->order[row]] - all->volume / (double)all->count) /
                    sqrt(all->volume));
    *vector = values;
    return STATUS_OK;
}

static int compare_values(const void *left, const void *right) {
    const Eigenvector *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->entries > b->entries) - (a->entries < b->entries);
}

void spectrum_sort(Spectrum *spectrum) {
    qsort(spectrum->vectors, spectrum->count, sizeof *spectrum->vectors, compare_values);
}

// Whether a subgraph's eigenvector number `rank`, counted from 0, belongs in the spectrum once the
// subgraph's lower ones have been put there.
static bool is_low_enough(const Spectrum *spectrum, const Eigenpairs *pairs, size_t rank) {
    return pairs->values[rank] < spectrum->vectors[spectrum->count - 1 - rank].value;
}

static void keep_lowest(const SpectralGraph *graph, size_t subgraph, const Eigenpairs *pairs,
                        size_t count, Spectrum *spectrum) {
    const uint32_t *vertices = graph->order + spectral_subgraph(graph, subgraph)->first;
    for (size_t rank = 0; rank < count && is_low_enough(spectrum, pairs, rank); rank++) {
        Eigenvector *vector = &spectrum->vectors[spectrum->count - 1 - rank];
        *vector = (Eigenvector){pairs->values[rank], subgraph, vector->entries};
        memset(vector->entries, 0, graph->csr.vertices * sizeof *vector->entries);
        for (size_t row = 0; row < pairs->vectors.rows; row++)
            vector->entries[vertices[row]] = matrix_row(&pairs->vectors, row)[rank];
    }
    spectrum_sort(spectrum);
}

// Solves a subgraph for `*wanted` eigenvectors. Then sets `*wanted` to the number to try next, or
// to 0 if that was enough.
static Status solve_subgraph(const GraphJob *job, const SpectralGraph *graph, size_t subgraph,
                             size_t *wanted, Spectrum *spectrum, Error *error) {
    const SpectralParams *params = job->params;
    const size_t most = min_size(spectrum->count, spectral_subgraph(graph, subgraph)->count - 1);
    EigenProblem problem = {.wanted = min_size(*wanted, most),
                            .max_residual = params->max_residual,
                            .max_iters = params->max_iters,
                            .seed = params->seed};
    Eigenpairs pairs;
    TRY(build_laplacian(job->workspace, graph, spectral_subgraph(graph, subgraph), &problem.matrix,
                        error));
    if (!graph->normalised)
        TRY(build_rank_one(job->workspace, graph, &problem.rank_one, error));
    TRY(lobpcg_solve(job->workspace, &problem, &pairs, error));
    spectrum->iterations += pairs.iterations;
    spectrum->arcs += pairs.iterations * problem.wanted * problem.matrix.graph.arcs;
    const bool has_more =
        problem.wanted < most && is_low_enough(spectrum, &pairs, problem.wanted - 1);
    *wanted = has_more ? WANTED_GROWTH * problem.wanted : 0;
    if (!has_more)
        keep_lowest(graph, subgraph, &pairs, problem.wanted, spectrum);
    return STATUS_OK;
}

Status spectrum_find(const GraphJob *job, const SpectralGraph *graph, size_t count, float *storage,
                     Spectrum *spectrum, Error *error) {
    *spectrum = (Spectrum){.count = count};
    for (size_t i = 0; i < count; i++) {
        spectrum->vectors[i].value = INFINITY;
        spectrum->vectors[i].entries = storage + i * graph->csr.vertices;
    }
    Footprint peak = {0};
    for (size_t subgraph = 0; subgraph < spectral_subgraphs(graph); subgraph++) {
        for (size_t wanted = subgraph == 0 ? count : FIRST_WANTED; wanted > 0;) {
            Workspace workspace = {.opencl = job->workspace->opencl};
            const Status status =
                solve_subgraph(&(GraphJob){job->graph, job->params, &workspace, job->answer}, graph,
                               subgraph, &wanted, spectrum, error);
            peak = (Footprint){max_size(peak.host, workspace.bytes.host),
                               max_size(peak.device, workspace.bytes.device)};
            workspace_destroy(&workspace);
            TRY(status);
        }
    }
    job->workspace->bytes.host += peak.host;
    job->workspace->bytes.device += peak.device;
    return STATUS_OK;
}
