// Labels have no certificate, so they are held against a rival's: those of whole components, and of
// a second k-means. Ours come with eigenvectors, which are verified and must explain each label.
// Another program gives only labels, so the verifier finds the eigenvectors itself.
#include "analytics/spectral/verify.h"

#include "analytics/spectral/embedding.h"

#include <math.h>
#include <string.h>

// Sound methods differ in where they cut, so labels are wrong only if they lose to the rival's by
// both of these factors: in the variant's cost, and in the inertia of the eigenvectors' rows.
#define MOST_COST 1.25
#define MOST_INERTIA 1.4

// Eigenvalues within this factor of the last one that is needed could each have taken its place.
#define TIED_VALUES 1.25

// K-means stops before its centroids are quite the means. The rows have unit length.
#define MEAN_SLACK 0.1

typedef struct {
    const SpectralGraph *graph;
    Matrix points;
    size_t clusters;
    double *means; // a row for each cluster, of the labels that were given last
} Embedded;

static void find_means(const Embedded *embedded, const int32_t *labels) {
    const Matrix *points = &embedded->points;
    size_t sizes[MOST_CLUSTERS] = {0};
    memset(embedded->means, 0, embedded->clusters * points->dim * sizeof *embedded->means);
    for (size_t place = 0; place < points->rows; place++) {
        const size_t label = (size_t)labels[embedded->graph->order[place]];
        sizes[label]++;
        for (size_t i = 0; i < points->dim; i++)
            embedded->means[label * points->dim + i] += matrix_row(points, place)[i];
    }
    for (size_t i = 0; i < embedded->clusters * points->dim; i++)
        embedded->means[i] /= (double)max_size(sizes[i / points->dim], 1);
}

static double square_to_mean(const Embedded *embedded, size_t place, size_t cluster) {
    const float *row = matrix_row(&embedded->points, place);
    const double *mean = embedded->means + cluster * embedded->points.dim;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < embedded->points.dim; i++)
        sum += (row[i] - mean[i]) * (row[i] - mean[i]);
    return sum;
}

static double inertia_of(const Embedded *embedded, const int32_t *labels) {
    find_means(embedded, labels);
    double sum = 0;
    for (size_t place = 0; place < embedded->points.rows; place++)
        sum += square_to_mean(embedded, place, (size_t)labels[embedded->graph->order[place]]);
    return sum;
}

static Status embed(const Job *job, const SpectralGraph *graph, const Spectrum *spectrum,
                    Embedded *embedded, Error *error) {
    *embedded = (Embedded){graph, .clusters = ((const SpectralParams *)job->params)->clusters};
    TRY(embedding_create(job->workspace, graph, spectrum, &embedded->points, error));
    return WORKSPACE_ARRAY(job->workspace, embedded->means,
                           embedded->clusters * embedded->points.dim, error);
}

// Among the clusters that a part has vertices in, each vertex's own has the nearest mean.
static Status check_nearest(const Embedded *embedded, const Component *part, const int32_t *labels,
                            Error *error) {
    const uint32_t *order = embedded->graph->order;
    bool present[MOST_CLUSTERS] = {0};
    for (size_t place = part->first; place < part->first + part->count; place++)
        present[labels[order[place]]] = true;
    for (size_t place = part->first; place < part->first + part->count; place++) {
        const int32_t label = labels[order[place]];
        const double limit = sqrt(square_to_mean(embedded, place, (size_t)label)) - MEAN_SLACK;
        for (size_t other = 0; limit > 0 && other < embedded->clusters; other++)
            if (present[other] && square_to_mean(embedded, place, other) < limit * limit)
                return FAIL(error, STATUS_WRONG,
                            "the eigenvectors put vertex %u in another cluster than it is in",
                            order[place]);
    }
    return STATUS_OK;
}

// The rival is k-means on `rows`, on the CPU. It has the job's seed, since a luckier one would
// refute nothing. Both inertias are those of `judged`.
static Status check_against_rival(const Job *job, const Spectrum *spectrum, const Embedded *rows,
                                  const Embedded *judged, Error *error) {
    const SpectralGraph *graph = rows->graph;
    const int32_t *labels = job->answer->wholes;
    const double cost = spectral_cost(graph, labels);
    double least_cost = 0; // no normalised cut is below the sum of the eigenvalues
    for (size_t i = 0; graph->normalised && i < spectrum->count; i++)
        least_cost += spectrum->vectors[i].value;
    if (cost <= MOST_COST * least_cost)
        return STATUS_OK;
    int32_t *rival = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, rival, graph->csr.vertices, error));
    TRY(embedding_cluster(job, graph, spectrum, &rows->points, rival, error));
    const double rival_cost = spectral_cost(graph, rival);
    if (cost <= MOST_COST * rival_cost ||
        inertia_of(judged, labels) <= MOST_INERTIA * inertia_of(judged, rival))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "its clusters do not follow the eigenvectors: %s is %.3g, where k-means on those "
                "gives %.3g",
                graph->normalised ? "their normalised cut" : "1 less their modularity", cost,
                rival_cost);
}

static Status verify_ours(const Job *job, const SpectralGraph *graph, Error *error) {
    const int32_t *labels = job->answer->wholes;
    Spectrum spectrum;
    Embedded embedded;
    TRY(spectral_verify_vectors(job, graph, &spectrum, error));
    TRY(embed(job, graph, &spectrum, &embedded, error));
    find_means(&embedded, labels);
    const bool whole_components =
        graph->component_count >= embedded.clusters && answer_finding(job->answer, "edge_cut") == 0;
    for (size_t part = 0; !whole_components && part < spectral_parts(graph); part++)
        TRY(check_nearest(&embedded, spectral_part(graph, part), labels, error));
    return check_against_rival(job, &spectrum, &embedded, &embedded, error);
}

// Of tied eigenvectors the program may have taken others than we do, so its inertia is judged in
// all.
static Status verify_labels_alone(const Job *job, const SpectralGraph *graph, size_t needed,
                                  Error *error) {
    const size_t count =
        min_size(needed + MOST_EXTRA_VECTORS, graph->all.count - spectral_parts(graph));
    Spectrum spectrum;
    Embedded rows, judged;
    TRY(spectral_solve_again(job, graph, count, ((const SpectralParams *)job->params)->max_residual,
                             &spectrum, error));
    while (spectrum.vectors[spectrum.count - 1].value >
           TIED_VALUES * spectrum.vectors[needed - 1].value)
        spectrum.count--;
    TRY(embed(job, graph, &spectrum, &judged, error));
    spectrum.count = needed;
    TRY(embed(job, graph, &spectrum, &rows, error));
    return check_against_rival(job, &spectrum, &rows, &judged, error);
}

static Status check_against_components(const Job *job, const SpectralGraph *graph, Error *error) {
    int32_t *rival = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, rival, graph->csr.vertices, error));
    spectral_group_components(graph, ((const SpectralParams *)job->params)->clusters, rival);
    if (spectral_cost(graph, job->answer->wholes) <= spectral_cost(graph, rival) * (1 + 1e-9))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "it cuts edges that weigh %g, and does worse than the %zu components kept whole",
                answer_finding(job->answer, "edge_cut"), graph->component_count);
}

// Another program may number its clusters with gaps, so a copy of the labels has those closed.
static Status close_gaps(const Job *job, GraphAnswer *copy, Error *error) {
    const size_t count = job->answer->count;
    *copy = *job->answer;
    TRY(WORKSPACE_ARRAY(job->workspace, copy->wholes, 2 * count, error));
    memcpy(copy->wholes, job->answer->wholes, count * sizeof *copy->wholes);
    partition_number(copy->wholes, count, copy->wholes + count);
    return STATUS_OK;
}

static Status verify_cut(const Job *job, const SpectralGraph *graph, Error *error) {
    const size_t clusters = ((const SpectralParams *)job->params)->clusters;
    const size_t needed = spectral_vectors(graph, clusters);
    if (graph->component_count >= clusters)
        TRY(check_against_components(job, graph, error));
    if (needed == 0)
        return STATUS_OK;
    return job->answer->vectors ? verify_ours(job, graph, error)
                                : verify_labels_alone(job, graph, needed, error);
}

Status spectral_verify(const Job *job, Error *error) {
    const size_t clusters = ((const SpectralParams *)job->params)->clusters;
    SpectralGraph graph;
    GraphAnswer copy;
    TRY(spectral_graph_create(job, &graph, error));
    TRY(partition_score(job, &graph.csr, graph.unit, 1, error));
    const double found = answer_finding(job->answer, "communities");
    if (found != (double)clusters)
        return FAIL(error, STATUS_WRONG, "it found %.0f clusters, and was asked for %zu", found,
                    clusters);
    TRY(close_gaps(job, &copy, error));
    TRY(verify_cut(&(Job){job->device_graph, job->params, job->workspace, &copy}, &graph, error));
    if (copy.vectors)
        answer_note(job->answer, "residual", answer_finding(&copy, "residual"));
    return STATUS_OK;
}
