#include "analytics/bfs/bfs.h"

#include <string.h>

enum { WORD = 64, ARCS_A_SHARE = 2048, WORDS_A_SHARE = 64, BATCH = 512, AHEAD = 8 };

typedef struct {
    const Job *job;
    const Network *network;
    uint64_t *seen, *seen_next; // a bit a vertex
    size_t words;
    uint32_t *frontier, *next;
    size_t found;     // in `next`
    uint64_t *starts; // prefix sums of the frontier's degrees
} Search;

// A thread gathers vertices, and reserves room for many with one atomic.
typedef struct {
    size_t count;
    uint32_t vertices[BATCH];
} Batch;

static void flush(Search *search, Batch *batch) {
    const size_t place = __atomic_fetch_add(&search->found, batch->count, __ATOMIC_RELAXED);
    memcpy(search->next + place, batch->vertices, batch->count * sizeof *search->next);
    batch->count = 0;
}

static inline void admit(Search *search, Batch *batch, uint32_t vertex, int32_t level) {
    search->job->answer->wholes[vertex] = level;
    batch->vertices[batch->count++] = vertex;
    if (batch->count == BATCH)
        flush(search, batch);
}

static Status advance(Search *search, size_t *frontier) {
    SWAP(search->frontier, search->next);
    *frontier = search->found;
    search->found = 0;
    return STATUS_OK;
}

static Status measure(void *state, size_t frontier, uint64_t *arcs, Error *error) {
    (void)error;
    const Search *search = state;
    const Csr *out = &search->network->out;
    uint64_t sum = 0;
    for (size_t slot = 0; slot < frontier; slot++) {
        __builtin_prefetch(out->targets + out->offsets[search->frontier[slot]]);
        search->starts[slot] = sum;
        sum += csr_degree(out, search->frontier[slot]);
    }
    *arcs = search->starts[frontier] = sum;
    return STATUS_OK;
}

static size_t last_at_most(const uint64_t *starts, size_t count, uint64_t place) {
    size_t low = 0;
    for (size_t left = count; left > 1; left -= left / 2)
        low += starts[low + left / 2] <= place ? left / 2 : 0;
    return low;
}

// Follows the frontier's arcs from `place` up to `end`.
static void expand(Search *search, size_t frontier, uint64_t place, uint64_t end, int32_t level,
                   Batch *batch) {
    const Csr *out = &search->network->out;
    const uint64_t *starts = search->starts;
    uint64_t *seen = search->seen;
    for (size_t slot = last_at_most(starts, frontier, place); place < end; slot++) {
        if (slot + AHEAD < frontier)
            __builtin_prefetch(out->targets + out->offsets[search->frontier[slot + AHEAD]]);
        const uint32_t *target =
            out->targets + out->offsets[search->frontier[slot]] + (place - starts[slot]);
        for (const uint64_t last = min_size(starts[slot + 1], end); place < last;
             place++, target++) {
            uint64_t *word = &seen[*target / WORD];
            const uint64_t bit = (uint64_t)1 << *target % WORD;
            if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit) &&
                !(__atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit))
                admit(search, batch, *target, level);
        }
    }
}

static Status top_down(void *state, int32_t level, size_t *frontier, Error *error) {
    (void)error;
    Search *search = state;
    const uint64_t arcs = search->starts[*frontier];
#pragma omp parallel if (arcs > 2 * (size_t)ARCS_A_SHARE)
    {
        Batch batch;
        batch.count = 0;
#pragma omp for schedule(dynamic) nowait
        for (uint64_t place = 0; place < arcs; place += ARCS_A_SHARE)
            expand(search, *frontier, place, min_size(place + ARCS_A_SHARE, arcs), level, &batch);
        flush(search, &batch);
    }
    return advance(search, frontier);
}

// An unseen vertex has no neighbour in an earlier level, so any that is seen is in the frontier.
// Returns the arcs examined.
static size_t adopt(Search *search, size_t word, int32_t level, Batch *batch) {
    const Csr *in = &search->network->in;
    const uint64_t *seen = search->seen;
    uint64_t bits = seen[word];
    size_t work = 0;
    if (word + 1 < search->words)
        for (uint64_t left = ~seen[word + 1]; left; left &= left - 1)
            __builtin_prefetch(in->targets +
                               in->offsets[(word + 1) * WORD + (size_t)__builtin_ctzll(left)]);
    for (uint64_t left = ~bits; left; left &= left - 1) {
        const size_t vertex = word * WORD + (size_t)__builtin_ctzll(left);
        for (size_t arc = in->offsets[vertex]; arc < in->offsets[vertex + 1]; arc++) {
            work++;
            if (seen[in->targets[arc] / WORD] >> in->targets[arc] % WORD & 1) {
                bits |= left & -left;
                admit(search, batch, (uint32_t)vertex, level);
                break;
            }
        }
    }
    search->seen_next[word] = bits;
    return work;
}

static Status bottom_up(void *state, int32_t level, size_t *frontier, Error *error) {
    (void)error;
    Search *search = state;
    size_t work = 0;
#pragma omp parallel reduction(+ : work) if (search->words > 2 * (size_t)WORDS_A_SHARE)
    {
        Batch batch;
        batch.count = 0;
#pragma omp for schedule(dynamic, WORDS_A_SHARE) nowait
        for (size_t word = 0; word < search->words; word++)
            work += adopt(search, word, level, &batch);
        flush(search, &batch);
    }
    search->job->answer->work += work;
    SWAP(search->seen, search->seen_next);
    return advance(search, frontier);
}

Status bfs_on_cpu(const Job *job, Error *error) {
    const size_t vertices = job->answer->count, source = ((const BfsParams *)job->params)->source;
    Search search = {
        .job = job, .network = &job->device_graph->network, .words = vertices / WORD + 1};
    TRY(WORKSPACE_ARRAY(job->workspace, search.seen, search.words, error));
    TRY(WORKSPACE_ARRAY(job->workspace, search.seen_next, search.words, error));
    TRY(WORKSPACE_ARRAY(job->workspace, search.frontier, vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, search.next, vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, search.starts, vertices + 1, error));
    memset(job->answer->wholes, -1, vertices * sizeof *job->answer->wholes);
    memset(search.seen, 0, search.words * sizeof *search.seen);
    search.seen[search.words - 1] = UINT64_MAX << vertices % WORD; // there are no such vertices
    search.seen[source / WORD] |= (uint64_t)1 << source % WORD;
    search.frontier[0] = (uint32_t)source;
    job->answer->wholes[source] = 0;
    return bfs_search(job, &(BfsSteps){measure, top_down, bottom_up}, &search, error);
}
