// Verifies spectral clusters. No simple test proves labels right, so they are compared with two
// baselines: clusters of whole components, and a second k-means on the eigenvectors. Our own answer
// includes its eigenvectors, which are verified, and each label must agree with them. Another
// program gives only labels, so the verifier computes the eigenvectors itself.
#include "analytics/spectral/verify.h"

#include "analytics/spectral/embedding.h"

#include <math.h>
#include <string.h>

// Correct methods differ in where they cut. So labels are wrong only if they are worse than the
// baseline by both of these factors: in the variant's objective, and in the embedding's inertia.
#define MOST_COST 1.25
#define MOST_INERTIA 1.4

// Eigenvalues within this factor of the last one that is needed could each have taken its place.
#define TIED_VALUES 1.25

// K-means stops before its centroids are exactly the means, so another cluster's mean may be nearer
// to a row than its own by this much. Rows have unit length.
#define MEAN_SLACK 0.1

typedef struct {
    const SpectralGraph *graph;
    Matrix points;
    size_t clusters;
    double *means; // a row for each cluster, from the last call of find_means()
} Embedding;

static void find_means(const Embedding *embedding, const int32_t *labels) {
    const Matrix *points = &embedding->points;
    size_t sizes[MOST_CLUSTERS] = {0};
    memset(embedding->means, 0, embedding->clusters * points->dim * sizeof *embedding->means);
    for (size_t place = 0; place < points->rows; place++) {
        const size_t label = (size_t)labels[embedding->graph->order[place]];
        sizes[label]++;
        for (size_t i = 0; i < points->dim; i++)
            embedding->means[label * points->dim + i] += matrix_row(points, place)[i];
    }
    for (size_t i = 0; i < embedding->clusters * points->dim; i++)
        embedding->means[i] /= (double)max_size(sizes[i / points->dim], 1);
}

static double square_to_mean(const Embedding *embedding, size_t place, size_t cluster) {
    const float *row = matrix_row(&embedding->points, place);
    const double *mean = embedding->means + cluster * embedding->points.dim;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < embedding->points.dim; i++)
        sum += (row[i] - mean[i]) * (row[i] - mean[i]);
    return sum;
}

static double inertia_of(const Embedding *embedding, const int32_t *labels) {
    find_means(embedding, labels);
    double sum = 0;
    for (size_t place = 0; place < embedding->points.rows; place++)
        sum += square_to_mean(embedding, place, (size_t)labels[embedding->graph->order[place]]);
    return sum;
}

static Status embed(const GraphJob *job, const SpectralGraph *graph, const Spectrum *spectrum,
                    Embedding *embedding, Error *error) {
    *embedding = (Embedding){graph, .clusters = ((const SpectralParams *)job->params)->clusters};
    TRY(embedding_create(job->workspace, graph, spectrum, &embedding->points, error));
    return WORKSPACE_ARRAY(job->workspace, embedding->means,
                           embedding->clusters * embedding->points.dim, error);
}

// Checks that each vertex is nearest to the mean of its own cluster, among the clusters that occur
// in its subgraph.
static Status check_nearest(const Embedding *embedding, const Component *subgraph,
                            const int32_t *labels, Error *error) {
    const uint32_t *order = embedding->graph->order;
    bool present[MOST_CLUSTERS] = {0};
    for (size_t place = subgraph->first; place < subgraph->first + subgraph->count; place++)
        present[labels[order[place]]] = true;
    for (size_t place = subgraph->first; place < subgraph->first + subgraph->count; place++) {
        const int32_t label = labels[order[place]];
        const double limit = sqrt(square_to_mean(embedding, place, (size_t)label)) - MEAN_SLACK;
        for (size_t other = 0; limit > 0 && other < embedding->clusters; other++)
            if (present[other] && square_to_mean(embedding, place, other) < limit * limit)
                return FAIL(error, STATUS_WRONG,
                            "the eigenvectors put vertex %u in another cluster than it is in",
                            order[place]);
    }
    return STATUS_OK;
}

// The baseline is k-means on `rows`, on the CPU. It uses the job's seed, since doing better with a
// luckier seed would prove nothing. Both inertias are measured in the embedding `judged`.
static Status check_against_baseline(const GraphJob *job, const Spectrum *spectrum,
                                     const Embedding *rows, const Embedding *judged, Error *error) {
    const SpectralGraph *graph = rows->graph;
    const int32_t *labels = job->answer->integers;
    const double cost = spectral_cost(graph, labels);
    double least_cost = 0; // no normalised cut is below the sum of the eigenvalues
    for (size_t i = 0; graph->normalised && i < spectrum->count; i++)
        least_cost += spectrum->vectors[i].value;
    if (cost <= MOST_COST * least_cost)
        return STATUS_OK;
    int32_t *baseline = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, baseline, graph->csr.vertices, error));
    TRY(embedding_cluster(job, graph, spectrum, &rows->points, baseline, error));
    const double baseline_cost = spectral_cost(graph, baseline);
    if (cost <= MOST_COST * baseline_cost ||
        inertia_of(judged, labels) <= MOST_INERTIA * inertia_of(judged, baseline))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "its clusters do not follow the eigenvectors: %s is %.3g, where k-means on those "
                "gives %.3g",
                graph->normalised ? "their normalised cut" : "1 less their modularity", cost,
                baseline_cost);
}

static Status verify_ours(const GraphJob *job, const SpectralGraph *graph, Error *error) {
    const int32_t *labels = job->answer->integers;
    Spectrum spectrum;
    Embedding embedding;
    TRY(spectral_verify_vectors(job, graph, &spectrum, error));
    TRY(embed(job, graph, &spectrum, &embedding, error));
    find_means(&embedding, labels);
    const bool whole_components =
        graph->component_count >= embedding.clusters && answer_stat(job->answer, "edge_cut") == 0;
    for (size_t subgraph = 0; !whole_components && subgraph < spectral_subgraphs(graph); subgraph++)
        TRY(check_nearest(&embedding, spectral_subgraph(graph, subgraph), labels, error));
    return check_against_baseline(job, &spectrum, &embedding, &embedding, error);
}

// Where eigenvalues are nearly tied, another program may have chosen other eigenvectors than ours.
// So its inertia is measured in an embedding that has all the tied ones.
static Status verify_labels_alone(const GraphJob *job, const SpectralGraph *graph, size_t needed,
                                  Error *error) {
    const size_t count =
        min_size(needed + MOST_EXTRA_VECTORS, graph->all.count - spectral_subgraphs(graph));
    Spectrum spectrum;
    Embedding rows, judged;
    TRY(spectral_solve_again(job, graph, count, ((const SpectralParams *)job->params)->max_residual,
                             &spectrum, error));
    while (spectrum.vectors[spectrum.count - 1].value >
           TIED_VALUES * spectrum.vectors[needed - 1].value)
        spectrum.count--;
    TRY(embed(job, graph, &spectrum, &judged, error));
    spectrum.count = needed;
    TRY(embed(job, graph, &spectrum, &rows, error));
    return check_against_baseline(job, &spectrum, &rows, &judged, error);
}

static Status check_against_components(const GraphJob *job, const SpectralGraph *graph,
                                       Error *error) {
    int32_t *baseline = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, baseline, graph->csr.vertices, error));
    spectral_group_components(graph, ((const SpectralParams *)job->params)->clusters, baseline);
    if (spectral_cost(graph, job->answer->integers) <= spectral_cost(graph, baseline) * (1 + 1e-9))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "it cuts edges that weigh %g, and does worse than the %zu components kept whole",
                answer_stat(job->answer, "edge_cut"), graph->component_count);
}

// Another program's cluster numbers need not be consecutive, so a copy of them is renumbered.
static Status renumber_labels(const GraphJob *job, GraphAnswer *copy, Error *error) {
    const size_t count = job->answer->count;
    *copy = *job->answer;
    TRY(WORKSPACE_ARRAY(job->workspace, copy->integers, 2 * count, error));
    memcpy(copy->integers, job->answer->integers, count * sizeof *copy->integers);
    partition_renumber(copy->integers, count, copy->integers + count);
    return STATUS_OK;
}

static Status verify_cut(const GraphJob *job, const SpectralGraph *graph, Error *error) {
    const size_t clusters = ((const SpectralParams *)job->params)->clusters;
    const size_t needed = spectral_vectors(graph, clusters);
    if (graph->component_count >= clusters)
        TRY(check_against_components(job, graph, error));
    if (needed == 0)
        return STATUS_OK;
    return job->answer->vectors ? verify_ours(job, graph, error)
                                : verify_labels_alone(job, graph, needed, error);
}

Status spectral_verify(const GraphJob *job, Error *error) {
    const size_t clusters = ((const SpectralParams *)job->params)->clusters;
    SpectralGraph graph;
    GraphAnswer copy;
    TRY(spectral_graph_create(job, &graph, error));
    TRY(partition_score(job, &graph.csr, graph.unit, 1, error));
    const double found = answer_stat(job->answer, "communities");
    if (found != (double)clusters)
        return FAIL(error, STATUS_WRONG, "it found %.0f clusters, and was asked for %zu", found,
                    clusters);
    TRY(renumber_labels(job, &copy, error));
    TRY(verify_cut(&(GraphJob){job->graph, job->params, job->workspace, &copy}, &graph, error));
    if (copy.vectors)
        answer_set_stat(job->answer, "residual", answer_stat(&copy, "residual"));
    return STATUS_OK;
}
