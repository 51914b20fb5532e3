#include "analytics/answer.h"

#include <math.h>
#include <string.h>

void answer_add_round(GraphAnswer *answer, size_t frontier) {
    FrontierTrace *trace = &answer->trace;
    if (trace->rounds >> trace->shift == TRACE_POINTS) {
        for (size_t i = 0; i < TRACE_POINTS; i++)
            trace->sums[i] = 2 * i < TRACE_POINTS ? trace->sums[2 * i] + trace->sums[2 * i + 1] : 0;
        trace->shift++;
    }
    trace->sums[trace->rounds++ >> trace->shift] += (double)frontier;
    answer->rounds++;
}

static size_t index_of_stat(const GraphAnswer *answer, const char *name) {
    size_t i = 0;
    while (i < answer->stat_count && strcmp(answer->stats[i].name, name) != 0)
        i++;
    return i;
}

double answer_stat(const GraphAnswer *answer, const char *name) {
    const size_t i = index_of_stat(answer, name);
    return i < answer->stat_count ? answer->stats[i].value : NAN;
}

void answer_set_stat(GraphAnswer *answer, const char *name, double value) {
    const size_t i = index_of_stat(answer, name);
    if (i == MOST_STATS)
        return;
    answer->stats[i] = (GraphStat){name, value};
    answer->stat_count = max_size(answer->stat_count, i + 1);
}

void answer_set_sequential_work(GraphAnswer *answer, const Csr *graph, size_t arcs) {
    answer->sequential_work = arcs;
    answer->edges = graph->directed ? arcs : arcs / 2;
}

void answer_convert_integers(GraphAnswer *answer, double unit) {
#pragma omp parallel for
    for (size_t i = 0; i < answer->count; i++) {
        int64_t integer;
        memcpy(&integer, &answer->reals[i], sizeof integer);
        answer->reals[i] = (double)integer * unit;
    }
}

void answer_destroy(GraphAnswer *answer) {
    free(answer->reals);
    free(answer->integers);
    free(answer->levels);
    free(answer->vectors);
    csr_destroy(&answer->graph);
    *answer = (GraphAnswer){0};
}

size_t trace_points(const FrontierTrace *trace) {
    return divide_up(trace->rounds, (size_t)1 << trace->shift);
}

void trace_point(const FrontierTrace *trace, size_t point, double *round, double *frontier) {
    const size_t first = point << trace->shift;
    const double rounds = (double)min_size((size_t)1 << trace->shift, trace->rounds - first);
    *round = (double)first + (rounds + 1) / 2;
    *frontier = trace->sums[point] / rounds;
}
