#include "analytics/communities/climb.h"

#include <string.h>

enum { GAIN_DIVISOR = 10 };

static void count_up(int32_t *labels, size_t count) {
    for (size_t i = 0; i < count; i++)
        labels[i] = (int32_t)i;
}

Status climb_open(const Job *job, const Csr *graph, Climb *climb, Error *error) {
    const CommunityParams *params = job->params;
    *climb = (Climb){params, *graph, job->answer,
                     .random = random_stream(params->seed, "communities", 0)};
    TRY(WORKSPACE_ARRAY(job->workspace, climb->strengths, graph->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, climb->labels, 2 * graph->vertices, error));
    climb->scratch = climb->labels + graph->vertices;
    count_up(job->answer->wholes, graph->vertices);
    climb_restart(climb);
    return STATUS_OK;
}

void climb_restart(Climb *climb) {
    const Csr *graph = &climb->bottom;
    climb->vertices = graph->vertices;
    climb->cut = climb->total = affinity_strengths(graph, climb->strengths);
    // A self-loop moves with its vertex and is never cut, so it only adds strength.
    for (size_t vertex = 0; graph->loops && vertex < graph->vertices; vertex++) {
        climb->strengths[vertex] += csr_loop_strength(graph, vertex);
        climb->total += csr_loop_strength(graph, vertex);
    }
    climb->min_gain = climb->params->min_gain;
    memcpy(climb->labels, climb->answer->wholes, graph->vertices * sizeof *climb->labels);
    count_up(climb->answer->wholes, graph->vertices);
}

void climb_rise(Climb *climb, const int32_t *groups, size_t count) {
    for (size_t vertex = 0; vertex < climb->vertices; vertex++) {
        const double strength = climb->strengths[vertex];
        climb->strengths[vertex] = 0;
        climb->strengths[groups[vertex]] += strength;
    }
    int32_t *holders = climb->answer->wholes;
#pragma omp parallel for if (climb->answer->count > MIB / 16)
    for (size_t vertex = 0; vertex < climb->answer->count; vertex++)
        holders[vertex] = groups[holders[vertex]];
    climb->vertices = count;
    climb->min_gain /= GAIN_DIVISOR;
}

void climb_rooms(const Climb *climb, const uint64_t *offsets, const int32_t *groups, size_t count,
                 uint64_t *rooms) {
    memset(rooms, 0, (count + 1) * sizeof *rooms);
    for (size_t vertex = 0; vertex < climb->vertices; vertex++)
        rooms[groups[vertex] + 1] += offsets[vertex + 1] - offsets[vertex];
    for (size_t group = 0; group < count; group++)
        rooms[group + 1] = rooms[group] + min_size(rooms[group + 1], count);
}

bool climb_goes_on(const Climb *climb, size_t vertices, size_t arcs, double gain) {
    answer_add_round(climb->answer, vertices);
    climb->answer->work += arcs;
    return 2 * gain > climb->min_gain * climb->total;
}

void climb_finish(const Climb *climb) {
    double squares = 0;
    for (size_t vertex = 0; vertex < climb->vertices; vertex++)
        squares += climb->strengths[vertex] * climb->strengths[vertex];
    answer_note(climb->answer, "modularity",
                1 - (climb->cut + climb_penalty(climb) * squares) / climb->total);
}

static Status keep_level(GraphAnswer *answer, Error *error) {
    const size_t bytes = answer->count * sizeof *answer->levels;
    int32_t *levels = realloc(answer->levels, (answer->level_count + 1) * bytes);
    if (!levels)
        return FAIL(error, STATUS_FAILED, "out of memory for a level of communities");
    answer->levels = levels;
    memcpy(levels + answer->level_count++ * answer->count, answer->wholes, bytes);
    return STATUS_OK;
}

// A vertex was placed when communities were small, and may suit another now.
static Status refine(Climb *climb, const LouvainSteps *steps, void *state, Error *error) {
    climb_restart(climb);
    steps->descend(state);
    TRY(steps->move(state, error));
    const size_t count = partition_number(climb->labels, climb->vertices, climb->scratch);
    TRY(steps->coarsen(state, climb->labels, count, error));
    climb_rise(climb, climb->labels, count);
    return STATUS_OK;
}

Status louvain_climb(Climb *climb, const LouvainSteps *steps, void *state, Error *error) {
    GraphAnswer *answer = climb->answer;
    do {
        count_up(climb->labels, climb->vertices);
        TRY(steps->move(state, error));
        const size_t count = partition_number(climb->labels, climb->vertices, climb->scratch);
        if (count == climb->vertices && answer->level_count > 0)
            break;
        TRY(steps->coarsen(state, climb->labels, count, error));
        climb_rise(climb, climb->labels, count);
        TRY(keep_level(answer, error));
    } while (answer->level_count != climb->params->max_levels);
    answer_note(answer, "levels", (double)answer->level_count);
    if (climb->params->refine == REFINE_VERTICES)
        TRY(refine(climb, steps, state, error));
    climb_finish(climb);
    return STATUS_OK;
}
