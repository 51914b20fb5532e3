// Each part is solved alone, since the eigenvectors of two like components would mix otherwise. The
// largest is asked for every vector. Another is asked for a few, and for more while all of those
// are among the lowest so far.
#include "analytics/spectral/spectrum.h"

#include "analytics/spectral/lobpcg.h"

#include <math.h>
#include <string.h>

enum { FIRST_ASKED = 2, MORE_ASKED = 4 };

// Numbers the part's vertices by their places, so that neighbours lie near each other in memory.
static Status pose_laplacian(Workspace *workspace, const SpectralGraph *graph,
                             const Component *part, Laplacian *matrix, Error *error) {
    const Csr *csr = &graph->csr;
    const uint32_t *vertices = graph->order + part->first;
    size_t arcs = 0;
    for (size_t row = 0; row < part->count; row++)
        arcs += csr_degree(csr, vertices[row]);
    TRY(laplacian_create(workspace, part->count, arcs, matrix, error));
    Csr *own = &matrix->graph;
    for (size_t row = 0; row < part->count; row++) {
        const uint32_t from = vertices[row];
        double strength = 0;
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
            if (csr_weight(csr, arc) == 0)
                continue;
            own->targets[own->arcs] = graph->places[csr->targets[arc]] - (uint32_t)part->first;
            strength += own->weights[own->arcs++] = csr_weight(csr, arc);
        }
        own->offsets[row + 1] = own->arcs;
        matrix->diagonal[row] = (Diagonal){(float)strength, (float)spectral_mass(graph, from),
                                           (float)spectral_potential(graph, from)};
    }
    return STATUS_OK;
}

// On vectors that sum to 0, the strengths d in d dᵀ / 2m may be counted from their mean. That
// leaves little of the term on an even graph, which suits a preconditioner that knows nothing of
// it.
static Status pose_rank_one(Workspace *workspace, const SpectralGraph *graph, const float **vector,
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

// Whether a part's vector of this rank, counted from 0, is among the lowest with those before it.
static bool is_low_enough(const Spectrum *spectrum, const Eigenpairs *pairs, size_t rank) {
    return pairs->values[rank] < spectrum->vectors[spectrum->count - 1 - rank].value;
}

static void keep_lowest(const SpectralGraph *graph, size_t part, const Eigenpairs *pairs,
                        size_t count, Spectrum *spectrum) {
    const uint32_t *vertices = graph->order + spectral_part(graph, part)->first;
    for (size_t rank = 0; rank < count && is_low_enough(spectrum, pairs, rank); rank++) {
        Eigenvector *vector = &spectrum->vectors[spectrum->count - 1 - rank];
        *vector = (Eigenvector){pairs->values[rank], part, vector->entries};
        memset(vector->entries, 0, graph->csr.vertices * sizeof *vector->entries);
        for (size_t row = 0; row < pairs->vectors.rows; row++)
            vector->entries[vertices[row]] = matrix_row(&pairs->vectors, row)[rank];
    }
    spectrum_sort(spectrum);
}

// Asks a part for `*asked` vectors, and sets that to how many to ask for next, or to 0.
static Status ask_part(const Job *job, const SpectralGraph *graph, size_t part, size_t *asked,
                       Spectrum *spectrum, Error *error) {
    const SpectralParams *params = job->params;
    const size_t most = min_size(spectrum->count, spectral_part(graph, part)->count - 1);
    EigenProblem problem = {.wanted = min_size(*asked, most),
                            .max_residual = params->max_residual,
                            .max_iters = params->max_iters,
                            .seed = params->seed};
    Eigenpairs pairs;
    TRY(pose_laplacian(job->workspace, graph, spectral_part(graph, part), &problem.matrix, error));
    if (!graph->normalised)
        TRY(pose_rank_one(job->workspace, graph, &problem.rank_one, error));
    TRY(lobpcg_solve(job->workspace, &problem, &pairs, error));
    spectrum->iterations += pairs.iterations;
    spectrum->arcs += pairs.iterations * problem.wanted * problem.matrix.graph.arcs;
    const bool has_more =
        problem.wanted < most && is_low_enough(spectrum, &pairs, problem.wanted - 1);
    *asked = has_more ? MORE_ASKED * problem.wanted : 0;
    if (!has_more)
        keep_lowest(graph, part, &pairs, problem.wanted, spectrum);
    return STATUS_OK;
}

Status spectrum_find(const Job *job, const SpectralGraph *graph, size_t count, float *storage,
                     Spectrum *spectrum, Error *error) {
    *spectrum = (Spectrum){.count = count};
    for (size_t i = 0; i < count; i++) {
        spectrum->vectors[i].value = INFINITY;
        spectrum->vectors[i].entries = storage + i * graph->csr.vertices;
    }
    Footprint peak = {0};
    for (size_t part = 0; part < spectral_parts(graph); part++) {
        for (size_t asked = part == 0 ? count : FIRST_ASKED; asked > 0;) {
            Workspace workspace = {.opencl = job->workspace->opencl};
            const Status status =
                ask_part(&(Job){job->device_graph, job->params, &workspace, job->answer}, graph,
                         part, &asked, spectrum, error);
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
