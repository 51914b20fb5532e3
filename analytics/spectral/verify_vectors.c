// Verifies eigenvectors. They must be orthonormal and have small residuals, computed by the
// definition in float64. A residual cannot show that they are the lowest eigenvectors, and says
// little where eigenvalues are as small as float32's rounding. So their eigenvalues must also be as
// low as those of a second solve.
#include "analytics/spectral/verify.h"

#include "analytics/spectral/lobpcg.h"

#include <math.h>

#define MOST_OVERLAP 1e-3

// The solver measures a residual through its preconditioner, which shrinks it by at most this
// factor.
#define RESIDUAL_SLACK 4

// An eigenvalue may exceed the second solve's by a fraction of this many times max_residual.
#define VALUE_SLACK 10

// An eigenvalue's error is about the square of its residual, so the second solve can be rough.
#define SECOND_RESIDUAL 0.01

// Another seed may take longer, so it gets this many times max_iters.
enum { SECOND_ITERATION_FACTOR = 10 };

// xᵀ M y, where a `y` that is NULL is all ones.
static double inner_product(const SpectralGraph *graph, const Component *subgraph, const float *x,
                            const float *y) {
    double sum = 0;
    for (size_t place = subgraph->first; place < subgraph->first + subgraph->count; place++) {
        const uint32_t vertex = graph->order[place];
        sum += spectral_mass(graph, vertex) * x[vertex] * (y ? y[vertex] : 1);
    }
    return sum;
}

// Sets the vector's eigenvalue to its Rayleigh quotient xᵀ K x / xᵀ M x. Returns rᵀ M⁻¹ r for its
// residual r, with x at unit length.
static double measure(const SpectralGraph *graph, Eigenvector *vector) {
    const Csr *csr = &graph->csr;
    const float *x = vector->entries;
    double along = 0, energy = 0, squares = 0, mass = 0;
    for (size_t place = 0; !graph->normalised && place < graph->all.count; place++)
        along += graph->strengths[graph->order[place]] * x[graph->order[place]] / graph->all.volume;
#pragma omp parallel for reduction(+ : energy, squares, mass)
    for (size_t from = 0; from < csr->vertices; from++) {
        if (graph->places[from] == NO_VERTEX)
            continue;
        double product = spectral_potential(graph, from) * x[from] + graph->strengths[from] * along;
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++)
            product += csr_weight(csr, arc) * ((double)x[from] - x[csr->targets[arc]]);
        energy += product * x[from];
        squares += product * product / spectral_mass(graph, from);
        mass += spectral_mass(graph, from) * x[from] * x[from];
    }
    vector->value = fabs(energy / mass);
    return fabs(squares / mass - vector->value * vector->value);
}

Status spectral_solve_again(const GraphJob *job, const SpectralGraph *graph, size_t count,
                            double max_residual, Spectrum *spectrum, Error *error) {
    SpectralParams params = *(const SpectralParams *)job->params;
    params.max_residual = max_residual;
    params.max_iters *= SECOND_ITERATION_FACTOR;
    params.seed++;
    float *storage = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, storage, count * graph->csr.vertices, error));
    TRY(spectrum_find(&(GraphJob){job->graph, &params, job->workspace, job->answer}, graph, count,
                      storage, spectrum, error));
    for (size_t i = 0; i < count; i++)
        measure(graph, &spectrum->vectors[i]);
    spectrum_sort(spectrum);
    return STATUS_OK;
}

// A vector must have unit length within one subgraph, and be orthogonal there to the constant
// vector and to the earlier vectors.
static Status check_orthonormal(const SpectralGraph *graph, Spectrum *spectrum, size_t number,
                                Error *error) {
    Eigenvector *vector = &spectrum->vectors[number];
    const float *x = vector->entries;
    while (vector->subgraph + 1 < spectral_subgraphs(graph) &&
           inner_product(graph, spectral_subgraph(graph, vector->subgraph), x, x) == 0)
        vector->subgraph++;
    const Component *subgraph = spectral_subgraph(graph, vector->subgraph);
    const double mass =
        graph->normalised ? subgraph->volume : graph->highest_strength * (double)subgraph->count;
    if (!(fabs(inner_product(graph, subgraph, x, NULL)) <= MOST_OVERLAP * sqrt(mass)))
        return FAIL(error, STATUS_WRONG, "eigenvector %zu is not orthogonal to the constant one",
                    number);
    for (size_t other = 0; other <= number; other++) {
        const double product = inner_product(graph, subgraph, x, spectrum->vectors[other].entries);
        if (!(fabs(product - (other == number)) <= MOST_OVERLAP))
            return FAIL(error, STATUS_WRONG, "eigenvectors %zu and %zu have the product %.3g",
                        other, number, product);
    }
    return STATUS_OK;
}

static Status check_residuals(const GraphJob *job, const SpectralGraph *graph, Spectrum *spectrum,
                              Error *error) {
    const double most = ((const SpectralParams *)job->params)->max_residual;
    double worst = 0;
    for (size_t i = 0; i < spectrum->count; i++) {
        Eigenvector *vector = &spectrum->vectors[i];
        const double residual = sqrt(measure(graph, vector));
        const double allowed =
            RESIDUAL_SLACK * sqrt(most * most * vector->value + lobpcg_rounding(spectrum->count));
        if (!(residual <= allowed))
            return FAIL(
                error, STATUS_WRONG,
                "eigenvector %zu has the residual %.3g, and its eigenvalue %.3g allows %.3g", i,
                residual, vector->value, allowed);
        worst = fmax(worst, residual);
    }
    answer_set_stat(job->answer, "residual", worst);
    return STATUS_OK;
}

static Status check_lowest(const GraphJob *job, const SpectralGraph *graph,
                           const Spectrum *spectrum, Error *error) {
    const double most = ((const SpectralParams *)job->params)->max_residual;
    const double rounding = RESIDUAL_SLACK * lobpcg_rounding(spectrum->count);
    Spectrum second;
    TRY(spectral_solve_again(job, graph, spectrum->count, SECOND_RESIDUAL, &second, error));
    for (size_t i = 0; i < spectrum->count; i++) {
        const double value = spectrum->vectors[i].value, lower = second.vectors[i].value;
        if (value > lower * (1 + VALUE_SLACK * most) + sqrt(rounding * (lower + rounding)))
            return FAIL(error, STATUS_WRONG,
                        "it missed a lower eigenvector: its eigenvalue of rank %zu is %.4g, and a "
                        "second solve found %.4g",
                        i + 1, value, lower);
    }
    return STATUS_OK;
}

Status spectral_verify_vectors(const GraphJob *job, const SpectralGraph *graph, Spectrum *spectrum,
                               Error *error) {
    const GraphAnswer *answer = job->answer;
    const size_t count = spectral_vectors(graph, ((const SpectralParams *)job->params)->clusters);
    if (answer->vector_count != count)
        return FAIL(error, STATUS_WRONG, "it has %zu eigenvectors, and its clusters take %zu",
                    answer->vector_count, count);
    *spectrum = (Spectrum){.count = count};
    for (size_t i = 0; i < count; i++) {
        spectrum->vectors[i].entries = answer->vectors + i * answer->count;
        TRY(check_orthonormal(graph, spectrum, i, error));
    }
    TRY(check_residuals(job, graph, spectrum, error));
    spectrum_sort(spectrum);
    return check_lowest(job, graph, spectrum, error);
}
