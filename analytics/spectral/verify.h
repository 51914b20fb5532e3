// The two halves of spectral clustering's verifier. Each gives STATUS_WRONG for what it refutes.
#pragma once

#include "analytics/spectral/spectrum.h"

// Solves the job's problem again, on the CPU and from another seed. Each value is worked out from
// its vector in float64, so whatever the solver did, the true eigenvalue of that rank is no higher.
MUST_CHECK Status spectral_solve_again(const Job *job, const SpectralGraph *graph, size_t count,
                                       double max_residual, Spectrum *spectrum, Error *error);

// The answer's vectors must be the lowest eigenvectors. Describes them in `spectrum`.
MUST_CHECK Status spectral_verify_vectors(const Job *job, const SpectralGraph *graph,
                                          Spectrum *spectrum, Error *error);
