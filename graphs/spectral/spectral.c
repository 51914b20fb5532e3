#include "graphs/spectral/spectral.h"

#include "graphs/spectral/lanczos.h"

#include <math.h>

// The modularity matrix is divided by the highest strength, so that it makes no vector longer.
static Status pose(const Job *job, const Csr *graph, double *strengths, EigenProblem *problem,
                   Error *error) {
    const SpectralParams *params = job->params;
    const bool normalised = params->variant == SPECTRAL_BALANCED_CUT;
    const double total = affinity_strengths(graph, strengths);
    double highest = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        highest = fmax(highest, strengths[vertex]);
    *problem = (EigenProblem){
        *graph,      NULL, spectral_dimensions(params), params->max_residual, params->max_iters,
        params->seed};
    TRY(WORKSPACE_ARRAY(job->workspace, problem->matrix.weights, graph->arcs, error));
#pragma omp parallel for
    for (size_t from = 0; from < graph->vertices; from++) {
        for (size_t arc = graph->offsets[from]; arc < graph->offsets[from + 1]; arc++) {
            const double divisor =
                normalised ? sqrt(strengths[from] * strengths[graph->targets[arc]]) : highest;
            problem->matrix.weights[arc] =
                divisor > 0 ? (float)(csr_weight(graph, arc) / divisor) : 0;
        }
    }
    if (normalised || total == 0)
        return STATUS_OK;
    float *less = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, less, graph->vertices, error));
    for (size_t vertex = 0; vertex < graph->vertices; vertex++)
        less[vertex] = (float)(strengths[vertex] / sqrt(total * highest));
    problem->less = less;
    return STATUS_OK;
}

// A lone vertex's row is only noise, so it stays at the origin.
static void embed(const GraphAnswer *answer, const double *strengths, const Matrix *points) {
#pragma omp parallel for
    for (size_t vertex = 0; vertex < points->rows; vertex++) {
        const float *values = answer->vectors + vertex;
        double squares = 0;
        for (size_t i = 0; i < points->dim; i++)
            squares += (double)values[i * points->rows] * values[i * points->rows];
        const double scale = squares > 0 && strengths[vertex] > 0 ? 1 / sqrt(squares) : 0;
        for (size_t i = 0; i < points->dim; i++)
            matrix_row(points, vertex)[i] = (float)(values[i * points->rows] * scale);
    }
}

static Status run(const Job *job, Error *error) {
    const SpectralParams *params = job->params;
    const Site *site = job->site;
    Csr graph;
    EigenProblem problem;
    double *strengths = NULL;
    TRY(affinity_graph(job, params->weights, &graph, &(double){0}, error));
    TRY(WORKSPACE_ARRAY(job->workspace, strengths, graph.vertices, error));
    TRY(pose(job, &graph, strengths, &problem, error));
    TRY(lanczos_solve(job, &problem, error));
    Matrix points = {.rows = graph.vertices, .dim = problem.wanted};
    TRY(WORKSPACE_ARRAY(job->workspace, points.values, points.rows * points.dim, error));
    embed(job->answer, strengths, &points);
    TRY(site->kmeans(site->device, &points, params->clusters, params->seed, job->answer->wholes,
                     error));
    return partition_order(job, error);
}

static Status check(const void *given, size_t vertices, bool on_opencl, Error *error) {
    (void)on_opencl;
    const size_t clusters = ((const SpectralParams *)given)->clusters;
    if (clusters > vertices)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "clusters %zu is more than the graph's %zu vertices; lower it", clusters,
                    vertices);
    return STATUS_OK;
}

static size_t column_bytes(const void *given, size_t vertices) {
    const size_t clusters = ((const SpectralParams *)given)->clusters;
    return (lanczos_columns(clusters, vertices) + 3 * clusters) * vertices * sizeof(float);
}

static const Param entries[] = {
    {PARAM(SpectralParams, variant, PARAM_CHOICE, STAGE_BUILD), .label = "",
     .choices = (const char *const[]){"balanced_cut", "modularity", NULL},
     .help = "Whose eigenvectors: the normalised Laplacian's, or the modularity matrix's"},
    {CLUSTERS_PARAM(SpectralParams), .label = "c"},
    {AFFINITY_PARAM(SpectralParams)},
    {PARAM(SpectralParams, max_residual, PARAM_REAL, STAGE_BUILD), .least = 1e-5, .most = 1,
     .fallback.number = 1e-4,
     .help = "Stop when each eigenvector's residual is this share of the matrix's norm"},
    {PARAM(SpectralParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 1e6,
     .fallback.number = 1000, .help = "Fail after this many products for each eigenvector"},
    {SEED_PARAM(SpectralParams)},
};

const Algorithm spectral_algorithm = {
    .name = "spectral",
    .label = "Spectral",
    .help = "A given number of clusters, by k-means on eigenvectors. They are numbered from 0, the "
            "largest first.",
    .value_name = "community",
    .values = VALUES_WHOLE,
    .params = &(const ParamTable)PARAM_TABLE(SpectralParams, entries),
    .reads = {.undirected = true},
    .finds_communities = true,
    .vertex_bytes = 96,
    .arc_bytes = 32,
    .more_bytes = column_bytes,
    .check = check,
    .run = run,
    .verify = spectral_verify,
};
