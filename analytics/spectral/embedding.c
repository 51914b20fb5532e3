#include "analytics/spectral/embedding.h"

#include <math.h>
#include <string.h>

// A vertex with less than this share of its part's mean strength, and of every eigenvector's
// square, counts for so little in a residual that its entries are noise.
#define FAINT_SHARE 1e-5

// How far along a chain of faint vertices a row is passed on, at the least.
enum { FAINT_SWEEPS = 16 };

static void store_at_unit_length(const double *values, size_t count, float *row) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += values[i] * values[i];
    const double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t i = 0; i < count; i++)
        row[i] = (float)(values[i] * scale);
}

// Returns whether the vertex is faint, and then leaves its row at 0.
static bool embed_vertex(const SpectralGraph *graph, const Spectrum *spectrum, size_t part,
                         size_t place, const Matrix *points) {
    const Component *own = spectral_part(graph, part);
    const uint32_t vertex = graph->order[place];
    double values[COUNT_OF(spectrum->vectors)], squares = 0;
    memset(values, 0, points->dim * sizeof *values);
    for (size_t i = 0; i < spectrum->count; i++) {
        values[i] = spectrum->vectors[i].entries[vertex];
        squares += values[i] * values[i];
    }
    if (graph->normalised)
        values[spectrum->count + part] = 1 / sqrt(own->volume);
    const bool faint = graph->strengths[vertex] < FAINT_SHARE * own->volume / (double)own->count &&
                       spectral_mass(graph, vertex) * squares < FAINT_SHARE;
    if (faint)
        memset(values, 0, points->dim * sizeof *values);
    store_at_unit_length(values, points->dim, matrix_row(points, place));
    return faint;
}

// In an eigenvector, a vertex's entry is about the mean of its neighbours'.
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
    *points = (Matrix){.rows = graph->all.count,
                       .dim = spectrum->count + (graph->normalised ? spectral_parts(graph) : 0)};
    uint32_t *faint = NULL;
    size_t count = 0;
    TRY(WORKSPACE_ARRAY(workspace, points->values, points->rows * points->dim, error));
    TRY(WORKSPACE_ARRAY(workspace, faint, points->rows, error));
    for (size_t part = 0; part < spectral_parts(graph); part++) {
        const Component *own = spectral_part(graph, part);
        for (size_t place = own->first; place < own->first + own->count; place++)
            if (embed_vertex(graph, spectrum, part, place, points))
                faint[count++] = (uint32_t)place;
    }
    for (size_t sweep = 0; sweep < FAINT_SWEEPS; sweep++)
        for (size_t i = 0; i < count; i++)
            follow_neighbours(graph, faint[sweep % 2 ? count - 1 - i : i], points);
    return STATUS_OK;
}

Status embedding_cluster(const Job *job, const SpectralGraph *graph, const Spectrum *spectrum,
                         const Matrix *points, int32_t *labels, Error *error) {
    Device device = *job->device_graph->device;
    device.opencl = job->workspace->opencl;
    int32_t *found = NULL, used = 0;
    TRY(WORKSPACE_ARRAY(job->workspace, found, points->rows, error));
    for (size_t part = 0; part < spectral_parts(graph); part++) {
        const Component *own = spectral_part(graph, part);
        const Matrix rows = matrix_slice(points, own->first, own->count);
        size_t clusters = 1;
        for (size_t i = 0; i < spectrum->count; i++)
            clusters += spectrum->vectors[i].part == part;
        if (clusters > 1)
            TRY(job->device_graph->kmeans(&device, &rows, clusters,
                                          ((const SpectralParams *)job->params)->seed, found,
                                          error));
        for (size_t row = 0; row < own->count; row++)
            labels[graph->order[own->first + row]] = used + (clusters > 1 ? found[row] : 0);
        used += (int32_t)clusters;
    }
    return STATUS_OK;
}
