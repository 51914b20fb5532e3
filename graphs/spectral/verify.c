// Our vectors must be orthonormal eigenvectors, by the definition and in float64. Another program
// gives only labels, which are scored.
#include "graphs/spectral/spectral.h"

#include <math.h>

#define ROUNDING 1e-4 // of float32, over many restarts

typedef struct {
    Csr graph;
    bool normalised;
    double *strengths, total;
    double norm; // no less than the matrix's
} Definition;

static double entry(const Definition *matrix, size_t from, size_t arc) {
    const double weight = csr_weight(&matrix->graph, arc);
    const double strengths =
        matrix->strengths[from] * matrix->strengths[matrix->graph.targets[arc]];
    return matrix->normalised && weight > 0 ? weight / sqrt(strengths) : weight;
}

static double residual_of(const Definition *matrix, const float *vector) {
    const Csr *graph = &matrix->graph;
    double along = 0, squares = 0, value = 0;
    for (size_t i = 0; !matrix->normalised && matrix->total > 0 && i < graph->vertices; i++)
        along += matrix->strengths[i] * vector[i] / matrix->total;
#pragma omp parallel for reduction(+ : squares, value)
    for (size_t from = 0; from < graph->vertices; from++) {
        double product = -matrix->strengths[from] * along;
        for (size_t arc = graph->offsets[from]; arc < graph->offsets[from + 1]; arc++)
            product += entry(matrix, from, arc) * vector[graph->targets[arc]];
        squares += product * product;
        value += product * vector[from];
    }
    double length = 0;
    for (size_t i = 0; i < graph->vertices; i++)
        length += (double)vector[i] * vector[i];
    return sqrt(fabs(squares - value * value / length)) / matrix->norm;
}

static Status check_orthonormal(const GraphAnswer *answer, size_t vector, Error *error) {
    for (size_t other = 0; other <= vector; other++) {
        const float *a = answer->vectors + vector * answer->count;
        const float *b = answer->vectors + other * answer->count;
        double dot = 0;
        for (size_t i = 0; i < answer->count; i++)
            dot += (double)a[i] * b[i];
        if (!(fabs(dot - (other == vector)) <= 10 * ROUNDING))
            return FAIL(error, STATUS_WRONG, "eigenvectors %zu and %zu have the product %.3g",
                        other, vector, dot);
    }
    return STATUS_OK;
}

static Status check_vectors(const Job *job, const Csr *graph, Error *error) {
    const SpectralParams *params = job->params;
    GraphAnswer *answer = job->answer;
    Definition matrix = {*graph, params->variant == SPECTRAL_BALANCED_CUT, .norm = 1};
    TRY(WORKSPACE_ARRAY(job->workspace, matrix.strengths, graph->vertices, error));
    matrix.total = affinity_strengths(graph, matrix.strengths);
    for (size_t vertex = 0; !matrix.normalised && vertex < graph->vertices; vertex++)
        matrix.norm = fmax(matrix.norm, matrix.strengths[vertex]);
    double worst = 0;
    for (size_t vector = 0; vector < answer->vector_count; vector++) {
        TRY(check_orthonormal(answer, vector, error));
        worst = fmax(worst, residual_of(&matrix, answer->vectors + vector * answer->count));
    }
    answer_note(answer, "residual", worst);
    if (worst > params->max_residual + ROUNDING)
        return FAIL(error, STATUS_WRONG, "an eigenvector's residual is %.3g, and max_residual %.3g",
                    worst, params->max_residual);
    return STATUS_OK;
}

Status spectral_verify(const Job *job, Error *error) {
    const SpectralParams *params = job->params;
    Csr graph;
    double unit;
    TRY(affinity_graph(job, params->weights, &graph, &unit, error));
    TRY(partition_score(job, &graph, unit, 1, error));
    const double found = answer_finding(job->answer, "communities");
    if (found > (double)params->clusters)
        return FAIL(error, STATUS_WRONG, "it found %.0f clusters, and was asked for %zu", found,
                    params->clusters);
    return job->answer->vectors ? check_vectors(job, &graph, error) : STATUS_OK;
}
