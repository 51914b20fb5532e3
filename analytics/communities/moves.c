// Moves between communities, and Leiden's refinement within them.
#include "analytics/communities/mover.h"

#include <math.h>
#include <string.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

enum { LEAST_TURNS = 4096, MOST_A_TURN = 256 };

typedef struct {
    int32_t community;
    double gain;
} Move;

// Vertices are visited in short runs, which keeps reads in order, and the runs are shuffled.
// Returns their length.
static size_t shuffle_turns(Mover *mover) {
    const size_t length = clamp_size(mover->graph.vertices / LEAST_TURNS, 1, MOST_A_TURN);
    const size_t count = divide_up(mover->graph.vertices, length);
    for (size_t i = 0; i < count; i++)
        mover->turns[i] = (int32_t)(i * length);
    random_shuffle(&mover->climb.random, mover->turns, count);
    return length;
}

static inline double total_of(const Mover *mover, size_t community) {
    double total;
    __atomic_load(&mover->totals[community], &total, __ATOMIC_RELAXED);
    return total;
}

static inline void add_to_total(const Mover *mover, int32_t community, double strength) {
#pragma omp atomic
    mover->totals[community] += strength;
}

// `table.seen` has the community of each arc. A repeat scores less, once its sum is cleared.
static inline Move best_move(const Mover *mover, SumTable table, size_t vertex, int32_t own) {
    const Csr *graph = &mover->graph;
    const size_t degree = csr_degree(graph, vertex), first = graph->offsets[vertex];
    for (size_t i = 0; i < degree; i++)
        table.sums[table.seen[i]] += csr_weight(graph, first + i);
    const double strength = mover->climb.strengths[vertex];
    const double cost = climb_penalty(&mover->climb) * strength;
    const double staying = table.sums[own] - cost * (total_of(mover, (size_t)own) - strength);
    double best = staying;
    uint32_t chosen = (uint32_t)own;
    for (size_t i = 0; i < degree; i++) {
        const uint32_t community = table.seen[i];
        const double score = table.sums[community] - cost * total_of(mover, community);
        table.sums[community] = 0;
        chosen = score > best ? community : chosen;
        best = score > best ? score : best;
    }
    return (Move){(int32_t)chosen, best - staying};
}

// A flag says that a neighbour has moved since the vertex was looked at. Returns the gain.
static double visit(const Mover *mover, SumTable table, size_t vertex) {
    int32_t *labels = mover->climb.labels;
    const uint32_t *row = csr_row(&mover->graph, vertex);
    const size_t degree = csr_degree(&mover->graph, vertex);
    STORE(mover->flags[vertex], 0);
    for (size_t i = 0; i < degree; i++) {
        table.seen[i] = (uint32_t)LOAD(labels[row[i]]);
        __builtin_prefetch(mover->totals + table.seen[i]);
        __builtin_prefetch(table.sums + table.seen[i]);
    }
    const int32_t own = labels[vertex];
    const Move move = best_move(mover, table, vertex, own);
    if (move.community == own)
        return 0;
    add_to_total(mover, own, -mover->climb.strengths[vertex]);
    add_to_total(mover, move.community, mover->climb.strengths[vertex]);
    STORE(labels[vertex], move.community);
    for (size_t i = 0; i < degree; i++)
        STORE(mover->flags[table.seen[i] == (uint32_t)move.community ? vertex : row[i]], 1);
    STORE(mover->flags[vertex], 0);
    return move.gain;
}

void mover_move(Mover *mover) {
    const Climb *climb = &mover->climb;
    const size_t vertices = climb->vertices, length = shuffle_turns(mover);
    memset(mover->totals, 0, vertices * sizeof *mover->totals);
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        mover->totals[climb->labels[vertex]] += climb->strengths[vertex];
        mover->flags[vertex] = csr_degree(&mover->graph, vertex) > 0;
    }
    for (size_t round = 0; round < MOST_ROUNDS_A_LEVEL; round++) {
        size_t visited = 0, arcs = 0;
        double gain = 0;
#pragma omp parallel for schedule(dynamic, 8) reduction(+ : visited, arcs, gain) if (mover_shares(mover))
        for (size_t turn = 0; turn < divide_up(vertices, length); turn++) {
            const SumTable table = mover_table(mover);
            const size_t first = (size_t)mover->turns[turn];
            for (size_t vertex = first; vertex < min_size(first + length, vertices); vertex++) {
                if (!LOAD(mover->flags[vertex]))
                    continue;
                visited++;
                arcs += csr_degree(&mover->graph, vertex);
                gain += visit(mover, table, vertex);
            }
        }
        if (!climb_goes_on(climb, visited, arcs, gain))
            return;
    }
}

// Only a vertex that is alone may leave, and none that has been joined, so parts stay connected.
enum { ALONE, LEAVING, JOINED };

// NOLINTNEXTLINE(readability-non-const-parameter): an atomic writes it
static bool change_flag(uint8_t *flag, uint8_t to) {
    uint8_t was = ALONE;
    return __atomic_compare_exchange_n(flag, &was, to, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
           (to == JOINED && was == JOINED);
}

// Arcs that leave the community lead to one more part, which is too costly to join.
// NOLINTNEXTLINE(readability-non-const-parameter): an atomic writes it
static void join_part(const Mover *mover, SumTable table, size_t vertex, int32_t *parts) {
    const int32_t *labels = mover->climb.labels, outside = (int32_t)mover->graph.vertices;
    const uint32_t *row = csr_row(&mover->graph, vertex);
    for (size_t i = 0; i < csr_degree(&mover->graph, vertex); i++) {
        const int32_t part = LOAD(parts[row[i]]);
        table.seen[i] = (uint32_t)(labels[row[i]] == labels[vertex] ? part : outside);
    }
    const int32_t part = best_move(mover, table, vertex, (int32_t)vertex).community;
    if ((size_t)part == vertex || !change_flag(&mover->flags[vertex], LEAVING))
        return;
    if (change_flag(&mover->flags[part], JOINED)) {
        add_to_total(mover, part, mover->climb.strengths[vertex]);
        STORE(parts[vertex], part);
    } else {
        STORE(mover->flags[vertex], ALONE);
    }
}

void mover_refine(Mover *mover, int32_t *parts) {
    const size_t vertices = mover->climb.vertices, length = shuffle_turns(mover);
    for (size_t vertex = 0; vertex < vertices; vertex++)
        parts[vertex] = (int32_t)vertex;
    memcpy(mover->totals, mover->climb.strengths, vertices * sizeof *mover->totals);
    mover->totals[vertices] = INFINITY;
    memset(mover->flags, ALONE, vertices);
    size_t arcs = 0;
#pragma omp parallel for schedule(dynamic, 8) reduction(+ : arcs) if (mover_shares(mover))
    for (size_t turn = 0; turn < divide_up(vertices, length); turn++) {
        const SumTable table = mover_table(mover);
        const size_t first = (size_t)mover->turns[turn];
        for (size_t vertex = first; vertex < min_size(first + length, vertices); vertex++) {
            if (LOAD(mover->flags[vertex]) != ALONE)
                continue;
            arcs += csr_degree(&mover->graph, vertex);
            join_part(mover, table, vertex, parts);
        }
    }
    mover->climb.answer->work += arcs;
}
