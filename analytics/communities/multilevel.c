// The levels of Louvain's method, on either device. communities.c describes the algorithm.
#include "analytics/communities/multilevel.h"

#include <string.h>

enum { GAIN_DIVISOR = 10 };

static void label_singletons(int32_t *labels, size_t count) {
    for (size_t i = 0; i < count; i++)
        labels[i] = (int32_t)i;
}

Status multilevel_open(const GraphJob *job, const Csr *graph, Multilevel *multilevel,
                       Error *error) {
    const CommunityParams *params = job->params;
    *multilevel = (Multilevel){params, *graph, job->answer,
                               .random = random_stream(params->seed, "communities", 0)};
    TRY(WORKSPACE_ARRAY(job->workspace, multilevel->strengths, graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, multilevel->labels, 2 * graph->vertices, error));
    multilevel->scratch = multilevel->labels + graph->vertices;
    label_singletons(job->answer->integers, graph->vertices);
    multilevel_restart(multilevel);
    return STATUS_OK;
}

void multilevel_restart(Multilevel *multilevel) {
    const Csr *graph = &multilevel->original;
    multilevel->vertices = graph->vertices;
    multilevel->cut = multilevel->total = affinity_strengths(graph, multilevel->strengths);
    // A self-loop moves with its vertex and is never cut, so it only adds strength.
    for (size_t vertex = 0; graph->loops && vertex < graph->vertices; vertex++) {
        multilevel->strengths[vertex] += csr_loop_strength(graph, vertex);
        multilevel->total += csr_loop_strength(graph, vertex);
    }
    multilevel->min_gain = multilevel->params->min_gain;
    memcpy(multilevel->labels, multilevel->answer->integers,
           graph->vertices * sizeof *multilevel->labels);
    label_singletons(multilevel->answer->integers, graph->vertices);
}

void multilevel_aggregate(Multilevel *multilevel, const int32_t *groups, size_t count) {
    for (size_t vertex = 0; vertex < multilevel->vertices; vertex++) {
        const double strength = multilevel->strengths[vertex];
        multilevel->strengths[vertex] = 0;
        multilevel->strengths[groups[vertex]] += strength;
    }
    int32_t *memberships = multilevel->answer->integers;
#pragma omp parallel for if (multilevel->answer->count > MIB / 16)
    for (size_t vertex = 0; vertex < multilevel->answer->count; vertex++)
        memberships[vertex] = groups[memberships[vertex]];
    multilevel->vertices = count;
    multilevel->min_gain /= GAIN_DIVISOR;
}

void multilevel_coarse_offsets(const Multilevel *multilevel, const uint64_t *offsets,
                               const int32_t *groups, size_t count, uint64_t *coarse_offsets) {
    memset(coarse_offsets, 0, (count + 1) * sizeof *coarse_offsets);
    for (size_t vertex = 0; vertex < multilevel->vertices; vertex++)
        coarse_offsets[groups[vertex] + 1] += offsets[vertex + 1] - offsets[vertex];
    for (size_t group = 0; group < count; group++)
        coarse_offsets[group + 1] =
            coarse_offsets[group] + min_size(coarse_offsets[group + 1], count);
}

bool multilevel_end_round(const Multilevel *multilevel, size_t vertices, size_t arcs, double gain) {
    answer_add_round(multilevel->answer, vertices);
    multilevel->answer->work += arcs;
    return 2 * gain > multilevel->min_gain * multilevel->total;
}

void multilevel_finish(const Multilevel *multilevel) {
    double squares = 0;
    for (size_t vertex = 0; vertex < multilevel->vertices; vertex++)
        squares += multilevel->strengths[vertex] * multilevel->strengths[vertex];
    answer_set_stat(multilevel->answer, "modularity",
                    1 - (multilevel->cut + multilevel_penalty(multilevel) * squares) /
                            multilevel->total);
}

static Status keep_level(GraphAnswer *answer, Error *error) {
    const size_t bytes = answer->count * sizeof *answer->levels;
    int32_t *levels = realloc(answer->levels, (answer->level_count + 1) * bytes);
    if (!levels)
        return FAIL(error, STATUS_FAILED, "out of memory for a level of communities");
    answer->levels = levels;
    memcpy(levels + answer->level_count++ * answer->count, answer->integers, bytes);
    return STATUS_OK;
}

// Lets the original vertices move once more after the last level. Each was placed while the
// communities were still small, and may fit another one better in the end.
static Status refine(Multilevel *multilevel, const LouvainSteps *steps, void *state, Error *error) {
    multilevel_restart(multilevel);
    steps->restart(state);
    TRY(steps->move(state, error));
    const size_t count =
        partition_renumber(multilevel->labels, multilevel->vertices, multilevel->scratch);
    TRY(steps->coarsen(state, multilevel->labels, count, error));
    multilevel_aggregate(multilevel, multilevel->labels, count);
    return STATUS_OK;
}

Status louvain_run_levels(Multilevel *multilevel, const LouvainSteps *steps, void *state,
                          Error *error) {
    GraphAnswer *answer = multilevel->answer;
    do {
        label_singletons(multilevel->labels, multilevel->vertices);
        TRY(steps->move(state, error));
        const size_t count =
            partition_renumber(multilevel->labels, multilevel->vertices, multilevel->scratch);
        if (count == multilevel->vertices && answer->level_count > 0)
            break;
        TRY(steps->coarsen(state, multilevel->labels, count, error));
        multilevel_aggregate(multilevel, multilevel->labels, count);
        TRY(keep_level(answer, error));
    } while (answer->level_count != multilevel->params->max_levels);
    answer_set_stat(answer, "levels", (double)answer->level_count);
    if (multilevel->params->refine == REFINE_VERTICES)
        TRY(refine(multilevel, steps, state, error));
    multilevel_finish(multilevel);
    return STATUS_OK;
}
