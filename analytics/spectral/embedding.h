// From eigenvectors to clusters: each vertex becomes a point, and k-means groups the points.
#pragma once

#include "analytics/spectral/spectrum.h"

// Makes a row for each vertex, in the order of SpectralGraph.order: its entries in the
// eigenvectors, scaled to unit length. Under balanced_cut, each component's constant eigenvector is
// included.
MUST_CHECK Status embedding_create(Workspace *workspace, const SpectralGraph *graph,
                                   const Spectrum *spectrum, Matrix *points, Error *error);

// Labels the vertices by k-means on each subgraph's rows, with one cluster more than the subgraph
// has eigenvectors in `spectrum`. K-means runs on the device of the job's workspace.
MUST_CHECK Status embedding_cluster(const GraphJob *job, const SpectralGraph *graph,
                                    const Spectrum *spectrum, const Matrix *points, int32_t *labels,
                                    Error *error);
