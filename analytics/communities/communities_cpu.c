// Louvain's and Leiden's methods on the CPU. Their phases are in local_moving.c and coarsen_cpu.c.
#include "analytics/communities/level_cpu.h"

#include <omp.h>
#include <string.h>

// Call cpu_level_close() even after a failure.
static Status cpu_level_open(const GraphJob *job, const Csr *graph, CpuLevel *level, Error *error) {
    *level = (CpuLevel){.graph = *graph, .stride = round_up(graph->vertices + 1, CACHE_LINE)};
    const size_t entries = level->stride * (size_t)omp_get_max_threads();
    TRY(multilevel_open(job, graph, &level->multilevel, error));
    TRY(WORKSPACE_ARRAY(job->workspace, level->totals, level->stride, error));
    TRY(WORKSPACE_ARRAY(job->workspace, level->flags, graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, level->chunk_starts, graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, level->tables.sums, entries, error));
    TRY(WORKSPACE_ARRAY(job->workspace, level->tables.seen, entries, error));
    memset(level->tables.sums, 0, entries * sizeof *level->tables.sums);
    return groups_create(graph->vertices, graph->vertices, &level->groups, error);
}

static void cpu_level_close(const GraphJob *job, CpuLevel *level) {
    job->workspace->bytes.host += level->most_coarse_bytes + 2 * level->stride * sizeof(int32_t);
    csr_destroy(&level->coarse);
    groups_destroy(&level->groups);
}

SumTable cpu_level_table(const CpuLevel *level) {
    const size_t first = level->stride * (size_t)omp_get_thread_num();
    return (SumTable){level->tables.sums + first, level->tables.seen + first};
}

static Status move(void *state, Error *error) {
    (void)error;
    cpu_level_move(state);
    return STATUS_OK;
}

static void restart(void *state) {
    CpuLevel *level = state;
    level->graph = level->multilevel.original;
}

Status louvain_on_cpu(const GraphJob *job, const Csr *graph, Error *error) {
    CpuLevel level;
    Status status = cpu_level_open(job, graph, &level, error);
    if (status == STATUS_OK)
        status = louvain_run_levels(
            &level.multilevel, &(LouvainSteps){move, cpu_level_coarsen, restart}, &level, error);
    cpu_level_close(job, &level);
    return status;
}

// One iteration of Leiden's method, through all the levels. The next level's vertices are the parts
// that refinement finds, and each starts in the community that it came from. When refinement merges
// nothing, the connected components of each community become the final communities.
static Status leiden_run_levels(CpuLevel *level, int32_t *parts, Error *error) {
    Multilevel *multilevel = &level->multilevel;
    for (bool last = false; !last;) {
        cpu_level_move(level);
        partition_renumber(multilevel->labels, multilevel->vertices, multilevel->scratch);
        cpu_level_refine(level, parts);
        size_t count = partition_renumber(parts, multilevel->vertices, multilevel->scratch);
        last = count == multilevel->vertices;
        if (last)
            count =
                partition_components(&level->graph, multilevel->labels, parts, multilevel->scratch);
        for (size_t vertex = 0; vertex < multilevel->vertices; vertex++)
            multilevel->labels[parts[vertex]] = multilevel->labels[vertex];
        TRY(cpu_level_coarsen(level, parts, count, error));
        multilevel_aggregate(multilevel, parts, count);
    }
    return STATUS_OK;
}

Status leiden_on_cpu(const GraphJob *job, const Csr *graph, Error *error) {
    CpuLevel level;
    int32_t *parts = NULL;
    Status status;
    TRY_OR_DONE(cpu_level_open(job, graph, &level, error));
    TRY_OR_DONE(WORKSPACE_ARRAY(job->workspace, parts, graph->vertices, error));
    for (size_t i = 0; i < level.multilevel.params->iterations; i++) {
        multilevel_restart(&level.multilevel);
        restart(&level);
        TRY_OR_DONE(leiden_run_levels(&level, parts, error));
    }
    multilevel_finish(&level.multilevel);
done:
    cpu_level_close(job, &level);
    return status;
}
