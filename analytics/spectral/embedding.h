// From eigenvectors to clusters: each vertex becomes a point, and k-means groups the points.
#pragma once

#include "analytics/spectral/spectrum.h"

// Makes a row for each place in the graph's order: the vertex's entries in the eigenvectors, at
// unit length. Under balanced_cut those include each component's constant vector.
MUST_CHECK Status embedding_create(Workspace *workspace, const SpectralGraph *graph,
                                   const Spectrum *spectrum, Matrix *points, Error *error);

// Divides each part into one more cluster than it has vectors, and labels its vertices. K-means
// runs on the device of the job's workspace.
MUST_CHECK Status embedding_cluster(const Job *job, const SpectralGraph *graph,
                                    const Spectrum *spectrum, const Matrix *points, int32_t *labels,
                                    Error *error);
