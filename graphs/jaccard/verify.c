// Merges the two neighbourhoods, and counts their union. Two hubs take long, so of a large graph
// only evenly spaced pairs are merged; the rest must be possible for their degrees.
#include "graphs/jaccard/jaccard.h"

#include <math.h>

#define MOST_STEPS 2e8
#define ROUNDING 1e-12

// A row, with perhaps its own vertex slipped in.
typedef struct {
    const uint32_t *at, *end;
    uint32_t own;
} Cursor;

static uint32_t peek(const Cursor *cursor) {
    return (uint32_t)min_size(cursor->at < cursor->end ? *cursor->at : NO_VERTEX, cursor->own);
}

static bool takes(Cursor *cursor, uint32_t vertex) {
    if (peek(cursor) != vertex)
        return false;
    if (vertex == cursor->own)
        cursor->own = NO_VERTEX;
    else
        cursor->at++;
    return true;
}

static double by_merging(const Csr *graph, uint32_t a, uint32_t b, bool closed) {
    Cursor first = {csr_row(graph, a), csr_row(graph, a + 1), closed ? a : NO_VERTEX};
    Cursor second = {csr_row(graph, b), csr_row(graph, b + 1), closed ? b : NO_VERTEX};
    double both = 0, either = 0;
    for (uint32_t next; (next = (uint32_t)min_size(peek(&first), peek(&second))) != NO_VERTEX;) {
        both += takes(&first, next) + takes(&second, next) == 2;
        either++;
    }
    return a == b ? 1 : both / fmax(either, 1);
}

static Status check(const Job *job, size_t place, size_t spacing, uint32_t a, uint32_t b,
                    Error *error) {
    const Csr *graph = &job->site->network.out;
    const bool closed = ((const JaccardParams *)job->params)->neighbourhood == NEIGHBOURHOOD_CLOSED;
    const double found = job->answer->reals[place];
    const double sizes = (double)(csr_degree(graph, a) + csr_degree(graph, b)) + (closed ? 2 : 0);
    const double shared = found * sizes / (1 + found);
    if (!(found >= 0 && found <= 1 && fabs(shared - round(shared)) <= ROUNDING * sizes) ||
        (place % spacing == 0 && fabs(found - by_merging(graph, a, b, closed)) > ROUNDING))
        return FAIL(error, STATUS_WRONG,
                    "vertices %u and %u have the similarity %.17g, and their neighbours give %.17g",
                    a, b, found, by_merging(graph, a, b, closed));
    return STATUS_OK;
}

Status jaccard_verify(const Job *job, Error *error) {
    const Csr *graph = &job->site->network.out;
    const Pairs *pairs = &job->site->asked;
    double steps = 0, sum = 0;
    for (size_t i = 0; pairs->ends && i < 2 * pairs->count; i++)
        steps += (double)csr_degree(graph, pairs->ends[i]);
    for (size_t vertex = 0; !pairs->ends && vertex < graph->vertices; vertex++)
        steps += pow((double)csr_degree(graph, vertex), 2);
    const size_t spacing = 1 + (size_t)(steps / MOST_STEPS);

    for (size_t i = 0; pairs->ends && i < pairs->count; i++)
        TRY(check(job, i, spacing, pairs->ends[2 * i], pairs->ends[2 * i + 1], error));
    for (size_t from = 0, place = 0; !pairs->ends && from < graph->vertices; from++)
        for (const uint32_t *to = csr_row(graph, from); to < csr_row(graph, from + 1); to++)
            if (from < *to)
                TRY(check(job, place++, spacing, (uint32_t)from, *to, error));
    for (size_t i = 0; i < job->answer->count; i++)
        sum += job->answer->reals[i];
    job->answer->edges = job->answer->count;
    answer_note(job->answer, "mean_similarity", sum / (double)job->answer->count);
    return STATUS_OK;
}
