// Louvain's and Leiden's methods divide a graph into communities of high modularity: groups with
// more weight inside them than chance would give.
//
// Louvain's method (Blondel and others, 2008) alternates two phases. Local moving takes each vertex
// to the neighbouring community that raises the modularity most, in rounds, until a round gains
// little. Aggregation then turns each community into one vertex of a smaller graph, which is the
// next level. The method ends when a level merges nothing. It is fast, but may leave a community
// that is not connected.
//
// Leiden's method (Traag, Waltman and van Eck, 2019) adds a refinement between the two phases,
// which splits each community into connected parts, and aggregates those. It takes longer, and all
// its communities are connected.
//
// This file has the descriptors and parameters. The levels are in multilevel.c, and the phases in
// communities_cpu.c and louvain_cl.c.
#include "analytics/communities/communities.h"

#include <math.h>
#include <omp.h>

#define USUAL_MIN_GAIN 1e-4

static Status find(const GraphJob *job, Detector *detect, Error *error) {
    const CommunityParams *params = job->params;
    Csr graph;
    TRY(affinity_graph(job, params->weights, &graph, &(double){0}, error));
    TRY(detect(job, &graph, error));
    if (params->max_size)
        TRY(recluster(job, &graph, detect, error));
    return partition_sort_by_size(job, error);
}

static Status run_louvain(const GraphJob *job, Error *error) {
    return find(job, job->graph->device->opencl ? louvain_on_opencl : louvain_on_cpu, error);
}

static Status run_leiden(const GraphJob *job, Error *error) {
    return find(job, leiden_on_cpu, error);
}

static Status verify_louvain(const GraphJob *job, Error *error) {
    const CommunityParams *params = job->params;
    Csr graph;
    double unit;
    TRY(affinity_graph(job, params->weights, &graph, &unit, error));
    const bool is_ours = !isnan(answer_stat(job->answer, "modularity"));
    TRY(partition_score(job, &graph, unit, params->resolution, error));
    const double largest = answer_stat(job->answer, "largest_community");
    if (params->max_size && largest > (double)params->max_size)
        return FAIL(error, STATUS_WRONG, "a community has %.0f vertices, and max_size is %zu",
                    largest, params->max_size);
    // These parameters give up some modularity on purpose, so its quality is not checked.
    if (params->max_size || params->max_levels || params->min_gain > USUAL_MIN_GAIN)
        return STATUS_OK;
    return communities_check_quality(job, &graph, is_ours, error);
}

static Status verify_leiden(const GraphJob *job, Error *error) {
    const Csr *graph = &job->graph->network.out;
    int32_t *components = NULL;
    TRY(verify_louvain(job, error));
    TRY(WORKSPACE_ARRAY(job->workspace, components, 2 * graph->vertices, error));
    const size_t count = partition_components(graph, job->answer->integers, components,
                                              components + graph->vertices);
    const double communities = answer_stat(job->answer, "communities");
    if ((double)count != communities)
        return FAIL(error, STATUS_WRONG, "its %.0f communities are in %zu connected pieces",
                    communities, count);
    return STATUS_OK;
}

static Status check_leiden(const void *params, size_t vertices, bool on_opencl, Error *error) {
    (void)params, (void)vertices;
    return on_opencl ? FAIL(error, STATUS_UNSUPPORTED,
                            "leiden is for the device cpu; use that, "
                            "or louvain")
                     : STATUS_OK;
}

static size_t table_bytes(const void *params, size_t vertices) {
    (void)params;
    return (size_t)omp_get_max_threads() * vertices * (sizeof(double) + sizeof(uint32_t));
}

// Louvain's parameters are all but the last entry, and Leiden's are all but the first two.
static const Param entries[] = {
    {PARAM(CommunityParams, max_levels, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 1000,
     .automatic_help = "until no communities merge", .help = "Stop after this many levels"},
    {PARAM(CommunityParams, refine, PARAM_CHOICE, STAGE_BUILD),
     .choices = (const char *const[]){"vertices", "none", NULL},
     .help = "vertices lets single vertices change community again after the last level; none "
             "skips that step"},
    {RESOLUTION_PARAM(CommunityParams)},
    {AFFINITY_PARAM(CommunityParams)},
    {PARAM(CommunityParams, max_size, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_POINTS,
     .automatic_help = "any",
     .help = "The maximum number of vertices in a community. Larger ones are clustered again until "
             "they fit"},
    {PARAM(CommunityParams, min_gain, PARAM_REAL, STAGE_BUILD), .most = 1,
     .fallback.number = USUAL_MIN_GAIN,
     .help = "The first level ends when a round gains less modularity than this. Each later level "
             "uses a tenth of the previous threshold"},
    {SEED_PARAM(CommunityParams)},
    {PARAM(CommunityParams, iterations, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 1000,
     .fallback.number = 2,
     .help = "How many times the whole algorithm runs, each time starting from the previous "
             "communities"},
};

#define COMMUNITY_ALGORITHM                                                                        \
    .value_name = "community", .values = VALUES_INTEGER,                                           \
    .needs = {.undirected = true, .loops = true}, .nondeterministic = true,                        \
    .finds_communities = true, .vertex_bytes = 128, .arc_bytes = 32, .extra_bytes = table_bytes

const Algorithm louvain_algorithm = {
    .name = "louvain",
    .label = "Louvain",
    .help = "Communities of high modularity, by Louvain's method. They are numbered from 0, the "
            "largest first.",
    .params = &(const ParamTable){entries, COUNT_OF(entries) - 1, sizeof(CommunityParams)},
    .run = run_louvain,
    .verify = verify_louvain,
    COMMUNITY_ALGORITHM,
};

const Algorithm leiden_algorithm = {
    .name = "leiden",
    .label = "Leiden",
    .help = "Connected communities of high modularity, by Leiden's method, on the CPU only.",
    .params = &(const ParamTable){entries + 2, COUNT_OF(entries) - 2, sizeof(CommunityParams)},
    .check = check_leiden,
    .run = run_leiden,
    .verify = verify_leiden,
    COMMUNITY_ALGORITHM,
};
