// Spectral clustering divides a graph into a given number of clusters. It finds a few eigenvectors
// of a matrix of the graph (spectrum.c), makes each vertex a point from its entries in them, scaled
// to unit length (embedding.c), and groups the points by k-means, as in Ng, Jordan and Weiss, "On
// Spectral Clustering", 2001. Unlike Louvain's method it lets the user choose the number of
// clusters, but its time and memory grow with that number.
//
// Let A be the adjacency matrix, d the vertices' strengths, which sum to 2m, D their diagonal
// matrix, and L = D - A the Laplacian. Both variants take the lowest eigenvectors of K x = λ M x:
// - balanced_cut seeks a low normalised cut. It has K = L and M = D, which gives the eigenvalues of
//   the normalised Laplacian.
// - modularity needs the highest eigenvectors of the modularity matrix A - d dᵀ / 2m. Let h be the
//   highest strength, M = h I and P = M - D. Then they are the lowest eigenvectors for
//   K = L + P + d dᵀ / 2m.
#include "analytics/spectral/spectral.h"

#include "analytics/spectral/embedding.h"
#include "analytics/spectral/lobpcg.h"

#include <string.h>

static Status cluster_by_vectors(const GraphJob *job, const SpectralGraph *graph, size_t count,
                                 Error *error) {
    GraphAnswer *answer = job->answer;
    Spectrum spectrum;
    Matrix points;
    TRY(ALLOCATE(answer->vectors, count * answer->count, error));
    answer->vector_count = count;
    TRY(spectrum_find(job, graph, count, answer->vectors, &spectrum, error));
    answer->rounds = spectrum.iterations;
    answer->work = spectrum.arcs;
    TRY(embedding_create(job->workspace, graph, &spectrum, &points, error));
    return embedding_cluster(job, graph, &spectrum, &points, answer->integers, error);
}

// Clusters made of whole components cut no edge, but their modularity may still be worse than that
// of the eigenvectors' clusters. This keeps the better labels.
static Status consider_components(const GraphJob *job, const SpectralGraph *graph, Error *error) {
    GraphAnswer *answer = job->answer;
    int32_t *labels = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, labels, answer->count, error));
    memset(labels, 0, answer->count * sizeof *labels);
    spectral_group_components(graph, ((const SpectralParams *)job->params)->clusters, labels);
    if (!answer->vectors || spectral_cost(graph, labels) <= spectral_cost(graph, answer->integers))
        memcpy(answer->integers, labels, answer->count * sizeof *labels);
    return STATUS_OK;
}

// Isolated vertices first fill any empty clusters, and the rest join the largest cluster.
static void label_isolated(const SpectralGraph *graph, size_t clusters, int32_t *labels) {
    size_t sizes[MOST_CLUSTERS] = {0}, largest = 0, used = min_size(graph->all.count, clusters);
    for (size_t place = 0; place < graph->all.count; place++)
        sizes[labels[graph->order[place]]]++;
    for (size_t cluster = 0; cluster < clusters; cluster++)
        largest = sizes[cluster] > sizes[largest] ? cluster : largest;
    for (size_t vertex = 0; vertex < graph->csr.vertices; vertex++)
        if (graph->places[vertex] == NO_VERTEX)
            labels[vertex] = (int32_t)(used < clusters ? used++ : largest);
}

static Status run(const GraphJob *job, Error *error) {
    const size_t clusters = ((const SpectralParams *)job->params)->clusters;
    int32_t *labels = job->answer->integers;
    SpectralGraph graph;
    TRY(spectral_graph_create(job, &graph, error));
    const size_t vectors = spectral_vectors(&graph, clusters);
    if (vectors > 0)
        TRY(cluster_by_vectors(job, &graph, vectors, error));
    if (graph.component_count >= clusters)
        TRY(consider_components(job, &graph, error));
    for (size_t place = 0; graph.all.count <= clusters && place < graph.all.count; place++)
        labels[graph.order[place]] = (int32_t)place;
    label_isolated(&graph, clusters, labels);
    return partition_sort_by_size(job, error);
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
    return (LOBPCG_BLOCKS * lobpcg_width(clusters) + 3 * clusters) * vertices * sizeof(float);
}

static const Param entries[] = {
    {PARAM(SpectralParams, variant, PARAM_CHOICE, STAGE_BUILD), .label = "",
     .choices = (const char *const[]){"balanced_cut", "modularity", NULL},
     .help = "balanced_cut uses the eigenvectors of the normalised Laplacian; modularity uses "
             "those of the modularity matrix"},
    {CLUSTERS_PARAM(SpectralParams), .label = "c"},
    {AFFINITY_PARAM(SpectralParams)},
    {PARAM(SpectralParams, max_residual, PARAM_REAL, STAGE_BUILD), .least = 1e-5, .most = 1,
     .fallback.number = 1e-4,
     .help = "Stop when each eigenvector's residual is at most this share of its eigenvalue"},
    {PARAM(SpectralParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 1e6,
     .fallback.number = 10000, .help = "Fail after this many iterations of the eigensolver"},
    {SEED_PARAM(SpectralParams)},
};

const Algorithm spectral_algorithm = {
    .name = "spectral",
    .label = "Spectral",
    .help = "Spectral clustering: a given number of clusters, found by k-means on eigenvectors. "
            "They are numbered from 0, the largest first.",
    .value_name = "community",
    .values = VALUES_INTEGER,
    .params = &(const ParamTable)PARAM_TABLE(SpectralParams, entries),
    .needs = {.undirected = true},
    .finds_communities = true,
    .vertex_bytes = 96,
    .arc_bytes = 32,
    .extra_bytes = column_bytes,
    .check = check,
    .run = run,
    .verify = spectral_verify,
};
