// The Jaccard similarity of two vertices is the number of neighbours that they share, divided by
// the number that either has. It is computed for the ends of every edge, or for a given list of
// pairs.
//
// The device counts the common neighbours, which is nearly all the work and grows with the degrees
// of the ends. The host then works out each similarity from that count and the two degrees, in
// float64, so both devices give the same values.
#include "analytics/jaccard/jaccard.h"

#include "base/sort.h"

enum { ROWS_PER_CHUNK = 1024 };

Status count_common_neighbours(const GraphJob *job, const VertexPairs *pairs, uint32_t **common,
                               Error *error) {
    const size_t count = pairs->ends ? pairs->count : job->graph->network.out.arcs;
    TRY(WORKSPACE_ARRAY(job->workspace, *common, count, error));
    return (job->workspace->opencl ? common_neighbours_on_opencl
                                   : common_neighbours_on_cpu)(job, pairs, *common, error);
}

static double similarity_of_pair(const Csr *graph, const uint32_t ends[2], size_t common,
                                 Neighbourhood neighbourhood) {
    if (ends[0] == ends[1])
        return 1;
    const uint32_t *row = csr_row(graph, ends[0]);
    const size_t degree = csr_degree(graph, ends[0]), place = count_below(row, degree, ends[1]);
    return jaccard_of(graph, ends[0], ends[1], common, place < degree && row[place] == ends[1],
                      neighbourhood);
}

// The edges are listed by their lower ends, so a row's last arcs are the ones that count.
static Status compare_edges(const GraphJob *job, const uint32_t *common,
                            Neighbourhood neighbourhood, Error *error) {
    const Csr *graph = &job->graph->network.out;
    uint64_t *ends = NULL; // of each vertex's edges in the list
    TRY(WORKSPACE_ARRAY(job->workspace, ends, graph->vertices, error));
#pragma omp parallel for schedule(dynamic, ROWS_PER_CHUNK)
    for (size_t from = 0; from < graph->vertices; from++) {
        const size_t degree = csr_degree(graph, from);
        ends[from] = degree - count_below(csr_row(graph, from), degree, (uint32_t)from);
    }
    for (size_t from = 1; from < graph->vertices; from++)
        ends[from] += ends[from - 1];
#pragma omp parallel for schedule(dynamic, ROWS_PER_CHUNK)
    for (size_t from = 0; from < graph->vertices; from++) {
        size_t edge = from > 0 ? ends[from - 1] : 0;
        for (size_t arc = graph->offsets[from + 1] - (ends[from] - edge); edge < ends[from]; arc++)
            job->answer->reals[edge++] =
                jaccard_of(graph, from, graph->targets[arc], common[arc], true, neighbourhood);
    }
    return STATUS_OK;
}

static Status run(const GraphJob *job, Error *error) {
    const Neighbourhood neighbourhood = ((const JaccardParams *)job->params)->neighbourhood;
    const Csr *graph = &job->graph->network.out;
    const VertexPairs *pairs = &job->graph->query_pairs;
    double *similarity = job->answer->reals;
    uint32_t *common = NULL;
    TRY(count_common_neighbours(job, pairs, &common, error));
    for (size_t i = 0; i < pairs->count; i++)
        similarity[i] = similarity_of_pair(graph, pairs->ends + 2 * i, common[i], neighbourhood);
    return pairs->ends ? STATUS_OK : compare_edges(job, common, neighbourhood, error);
}

static size_t count(const DeviceGraph *graph) {
    return graph->query_pairs.ends ? graph->query_pairs.count : csr_edges(&graph->network.out);
}

static const Param entries[] = {
    {PARAM(JaccardParams, neighbourhood, PARAM_CHOICE, STAGE_BUILD),
     .choices = (const char *const[]){"open", "closed", NULL},
     .help = "open leaves a vertex out of its own neighbours; closed includes it"},
};

const Algorithm jaccard_algorithm = {
    .name = "jaccard",
    .label = "Jaccard",
    .help = "The Jaccard similarity of each edge's two ends: the number of neighbours that they "
            "share, divided by the number that either has.",
    .value_name = "weight",
    .values = VALUES_REAL,
    .params = &(const ParamTable)PARAM_TABLE(JaccardParams, entries),
    .needs = {.undirected = true},
    .vertex_bytes = 32,
    .arc_bytes = 16,
    .count = count,
    .run = run,
    .verify = jaccard_verify,
};
