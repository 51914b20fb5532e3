// The spectral embedding, in which each vertex is a point on the unit sphere, and the k-means that
// clusters it.
#include "analytics/spectral/embedding.h"

#include <math.h>
#include <string.h>

// A vertex is negligible if it has less than this fraction both of its subgraph's mean strength and
// of the eigenvectors' squared length. It hardly affects a residual, so its entries are noise, and
// it takes its neighbours' instead.
#define NEGLIGIBLE_SHARE 1e-5

// Rows are passed on at least this far along a chain of negligible vertices.
enum { NEGLIGIBLE_SWEEPS = 16 };

static void store_at_unit_length(const double *values, size_t count, float *row) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += values[i] * values[i];
    const double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t i = 0; i < count; i++)
        row[i] = (float)(values[i] * scale);
}

// Writes a vertex's row of the embedding. A negligible vertex gets zeros, and true is returned.
static bool embed_vertex(const SpectralGraph *graph, const Spectrum *spectrum, size_t subgraph,
                         size_t place, const Matrix *points) {
    const Component *own = spectral_subgraph(graph, subgraph);
    const uint32_t vertex = graph->order[place];
    double values[COUNT_OF(spectrum->vectors)], squares = 0;
    memset(values, 0, points->dim * sizeof *values);
    for (size_t i = 0; i < spectrum->count; i++) {
        values[i] = spectrum->vectors[i].entries[vertex];
        squares += values[i] * values[i];
    }
    if (graph->normalised)
        values[spectrum->count + subgraph] = 1 / sqrt(own->volume);
    const bool negligible =
        graph->strengths[vertex] < NEGLIGIBLE_SHARE * own->volume / (double)own->count &&
        spectral_mass(graph, vertex) * squares < NEGLIGIBLE_SHARE;
    if (negligible)
        memset(values, 0, points->dim * sizeof *values);
    store_at_unit_length(values, points->dim, matrix_row(points, place));
    return negligible;
}

// Gives a vertex the direction of the weighted mean of its neighbours' rows, which is about what
// exact eigenvectors would give it.
static void follow_neighbours(const SpectralGraph *graph, size_t place, const Matrix *points) {
    const Csr *csr = &graph->csr;
    const uint32_t from = graph->order[place];
    double sums[MOST_CLUSTERS + MOST_EXTRA_VECTORS];
    memset(sums, 0, points->dim * sizeof *sums);
    for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++)
        for (size_t i = 0; csr_weight(csr, arc) > 0 && i < points->dim; i++)
            sums[i] += (double)csr_weight(csr, arc) *
                       matrix_row(points, graph->places[csr->targets[arc]])[i];
    store_at_unit_length(sums, points->dim, matrix_row(points, place));
}

Status embedding_create(Workspace *workspace, const SpectralGraph *graph, const Spectrum *spectrum,
                        Matrix *points, Error *error) {
    *points =
        (Matrix){.rows = graph->all.count,
                 .dim = spectrum->count + (graph->normalised ? spectral_subgraphs(graph) : 0)};
    uint32_t *negligible = NULL;
    size_t count = 0;
    TRY(WORKSPACE_ARRAY(workspace, points->values, points->rows * points->dim, error));
    TRY(WORKSPACE_ARRAY(workspace, negligible, points->rows, error));
    for (size_t subgraph = 0; subgraph < spectral_subgraphs(graph); subgraph++) {
        const Component *own = spectral_subgraph(graph, subgraph);
        for (size_t place = own->first; place < own->first + own->count; place++)
            if (embed_vertex(graph, spectrum, subgraph, place, points))
                negligible[count++] = (uint32_t)place;
    }
    for (size_t sweep = 0; sweep < NEGLIGIBLE_SWEEPS; sweep++)
        for (size_t i = 0; i < count; i++)
            follow_neighbours(graph, negligible[sweep % 2 ? count - 1 - i : i], points);
    return STATUS_OK;
}

Status embedding_cluster(const GraphJob *job, const SpectralGraph *graph, const Spectrum *spectrum,
                         const Matrix *points, int32_t *labels, Error *error) {
    Device device = *job->graph->device;
    device.opencl = job->workspace->opencl;
    int32_t *found = NULL, used = 0;
    TRY(WORKSPACE_ARRAY(job->workspace, found, points->rows, error));
    for (size_t subgraph = 0; subgraph < spectral_subgraphs(graph); subgraph++) {
        const Component *own = spectral_subgraph(graph, subgraph);
        const Matrix rows = matrix_slice(points, own->first, own->count);
        size_t clusters = 1;
        for (size_t i = 0; i < spectrum->count; i++)
            clusters += spectrum->vectors[i].subgraph == subgraph;
        if (clusters > 1)
            TRY(job->graph->kmeans(&device, &rows, clusters,
                                   ((const SpectralParams *)job->params)->seed, found, error));
        for (size_t row = 0; row < own->count; row++)
            labels[graph->order[own->first + row]] = used + (clusters > 1 ? found[row] : 0);
        used += (int32_t)clusters;
    }
    return STATUS_OK;
}
