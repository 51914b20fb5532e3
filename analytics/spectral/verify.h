// The checks of eigenvectors that spectral clustering's verifier uses.
#pragma once

#include "analytics/spectral/spectrum.h"

// Solves the job's eigenproblem again, on the CPU and from another seed. Each eigenvalue is
// recomputed from its vector in float64, so it is an upper bound on the true eigenvalue of that
// rank even if the solver is faulty.
MUST_CHECK Status spectral_solve_again(const GraphJob *job, const SpectralGraph *graph,
                                       size_t count, double max_residual, Spectrum *spectrum,
                                       Error *error);

// Returns STATUS_WRONG unless the answer's vectors are the lowest eigenvectors. Fills `spectrum`
// with them and their eigenvalues.
MUST_CHECK Status spectral_verify_vectors(const GraphJob *job, const SpectralGraph *graph,
                                          Spectrum *spectrum, Error *error);
