// Local moving and Leiden's refinement on the CPU. Local moving takes each vertex to the
// neighbouring community that gains most, and looks at it again only after a neighbour has moved.
// Refinement starts with every vertex alone, and makes one pass of the same greedy moves within
// each community. The Leiden paper chooses refinement's moves at random instead.
#include "analytics/communities/level_cpu.h"

#include <math.h>
#include <string.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

enum { LEAST_CHUNKS = 4096, LONGEST_CHUNK = 256 };

typedef struct {
    int32_t community;
    double gain;
} Move;

// Vertices are visited in short chunks of consecutive ones, which keeps memory reads sequential.
// This shuffles the chunks, and returns their length.
static size_t shuffle_chunks(CpuLevel *level) {
    const size_t length = clamp_size(level->graph.vertices / LEAST_CHUNKS, 1, LONGEST_CHUNK);
    const size_t count = divide_up(level->graph.vertices, length);
    for (size_t i = 0; i < count; i++)
        level->chunk_starts[i] = (int32_t)(i * length);
    random_shuffle(&level->multilevel.random, level->chunk_starts, count);
    return length;
}

static inline double total_of(const CpuLevel *level, size_t community) {
    double total;
    __atomic_load(&level->totals[community], &total, __ATOMIC_RELAXED);
    return total;
}

static inline void add_to_total(const CpuLevel *level, int32_t community, double strength) {
#pragma omp atomic
    level->totals[community] += strength;
}

// Finds the vertex's move with the highest gain. `table.seen` has the community at the other end of
// each arc. A community may occur there again after its sum has been cleared, but then scores less
// and does no harm.
static inline Move best_move(const CpuLevel *level, SumTable table, size_t vertex, int32_t own) {
    const Csr *graph = &level->graph;
    const size_t degree = csr_degree(graph, vertex), first = graph->offsets[vertex];
    for (size_t i = 0; i < degree; i++)
        table.sums[table.seen[i]] += csr_weight(graph, first + i);
    const double strength = level->multilevel.strengths[vertex];
    const double cost = multilevel_penalty(&level->multilevel) * strength;
    const double staying = table.sums[own] - cost * (total_of(level, (size_t)own) - strength);
    double best = staying;
    uint32_t chosen = (uint32_t)own;
    for (size_t i = 0; i < degree; i++) {
        const uint32_t community = table.seen[i];
        const double score = table.sums[community] - cost * total_of(level, community);
        table.sums[community] = 0;
        chosen = score > best ? community : chosen;
        best = score > best ? score : best;
    }
    return (Move){(int32_t)chosen, best - staying};
}

// Moves one vertex if that gains, and returns the gain. A vertex's flag is set when a neighbour has
// moved since its last visit.
static double visit(const CpuLevel *level, SumTable table, size_t vertex) {
    int32_t *labels = level->multilevel.labels;
    const uint32_t *row = csr_row(&level->graph, vertex);
    const size_t degree = csr_degree(&level->graph, vertex);
    STORE(level->flags[vertex], 0);
    for (size_t i = 0; i < degree; i++) {
        table.seen[i] = (uint32_t)LOAD(labels[row[i]]);
        __builtin_prefetch(level->totals + table.seen[i]);
        __builtin_prefetch(table.sums + table.seen[i]);
    }
    const int32_t own = labels[vertex];
    const Move move = best_move(level, table, vertex, own);
    if (move.community == own)
        return 0;
    add_to_total(level, own, -level->multilevel.strengths[vertex]);
    add_to_total(level, move.community, level->multilevel.strengths[vertex]);
    STORE(labels[vertex], move.community);
    for (size_t i = 0; i < degree; i++)
        STORE(level->flags[table.seen[i] == (uint32_t)move.community ? vertex : row[i]], 1);
    STORE(level->flags[vertex], 0);
    return move.gain;
}

void cpu_level_move(CpuLevel *level) {
    const Multilevel *multilevel = &level->multilevel;
    const size_t vertices = multilevel->vertices, length = shuffle_chunks(level);
    memset(level->totals, 0, vertices * sizeof *level->totals);
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        level->totals[multilevel->labels[vertex]] += multilevel->strengths[vertex];
        level->flags[vertex] = csr_degree(&level->graph, vertex) > 0;
    }
    for (size_t round = 0; round < MOST_ROUNDS_PER_LEVEL; round++) {
        size_t visited = 0, arcs = 0;
        double gain = 0;
#pragma omp parallel for schedule(dynamic, 8) reduction(+ : visited, arcs, gain) if (cpu_level_is_parallel(level))
        for (size_t chunk = 0; chunk < divide_up(vertices, length); chunk++) {
            const SumTable table = cpu_level_table(level);
            const size_t first = (size_t)level->chunk_starts[chunk];
            for (size_t vertex = first; vertex < min_size(first + length, vertices); vertex++) {
                if (!LOAD(level->flags[vertex]))
                    continue;
                visited++;
                arcs += csr_degree(&level->graph, vertex);
                gain += visit(level, table, vertex);
            }
        }
        if (!multilevel_end_round(multilevel, visited, arcs, gain))
            return;
    }
}

// A vertex's state during refinement. It may move only while it is alone in its part, so never
// after another vertex has joined it. That keeps every part connected.
enum { ALONE, LEAVING, JOINED };

// NOLINTNEXTLINE(readability-non-const-parameter): an atomic writes it
static bool change_flag(uint8_t *flag, uint8_t to) {
    uint8_t was = ALONE;
    return __atomic_compare_exchange_n(flag, &was, to, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
           (to == JOINED && was == JOINED);
}

// Moves a lone vertex to the best part in its community. Arcs that leave the community count as
// leading to a dummy part of infinite strength, which is never chosen.
// NOLINTNEXTLINE(readability-non-const-parameter): an atomic writes it
static void join_part(const CpuLevel *level, SumTable table, size_t vertex, int32_t *parts) {
    const int32_t *labels = level->multilevel.labels, outside = (int32_t)level->graph.vertices;
    const uint32_t *row = csr_row(&level->graph, vertex);
    for (size_t i = 0; i < csr_degree(&level->graph, vertex); i++) {
        const int32_t part = LOAD(parts[row[i]]);
        table.seen[i] = (uint32_t)(labels[row[i]] == labels[vertex] ? part : outside);
    }
    const int32_t part = best_move(level, table, vertex, (int32_t)vertex).community;
    if ((size_t)part == vertex || !change_flag(&level->flags[vertex], LEAVING))
        return;
    if (change_flag(&level->flags[part], JOINED)) {
        add_to_total(level, part, level->multilevel.strengths[vertex]);
        STORE(parts[vertex], part);
    } else {
        STORE(level->flags[vertex], ALONE);
    }
}

void cpu_level_refine(CpuLevel *level, int32_t *parts) {
    const size_t vertices = level->multilevel.vertices, length = shuffle_chunks(level);
    for (size_t vertex = 0; vertex < vertices; vertex++)
        parts[vertex] = (int32_t)vertex;
    memcpy(level->totals, level->multilevel.strengths, vertices * sizeof *level->totals);
    level->totals[vertices] = INFINITY;
    memset(level->flags, ALONE, vertices);
    size_t arcs = 0;
#pragma omp parallel for schedule(dynamic, 8) reduction(+ : arcs) if (cpu_level_is_parallel(level))
    for (size_t chunk = 0; chunk < divide_up(vertices, length); chunk++) {
        const SumTable table = cpu_level_table(level);
        const size_t first = (size_t)level->chunk_starts[chunk];
        for (size_t vertex = first; vertex < min_size(first + length, vertices); vertex++) {
            if (LOAD(level->flags[vertex]) != ALONE)
                continue;
            arcs += csr_degree(&level->graph, vertex);
            join_part(level, table, vertex, parts);
        }
    }
    level->multilevel.answer->work += arcs;
}
