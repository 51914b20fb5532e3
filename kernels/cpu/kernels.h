// The CPU microkernels: one table, filled with plain C and then overwritten by instruction set.
#pragma once

#include "base/vectors.h"
#include "kernels/cpu/codes.h"

#include <stdbool.h>

// For the parts of a kernel: sizes and types become constants, and sums stay in registers.
#define INLINED static inline __attribute__((always_inline))

// A panel is PANEL_WIDTH centred points, dimension-major. A tile is TILE_QUERIES queries against
// one panel, or against several where the registers allow.
enum { PANEL_WIDTH = 16, TILE_QUERIES = 6, MAX_BLOCK_PANELS = 32 };

// The int16 filter works on quantised vectors: each value is rounded to a whole number of the
// vector's own unit, which is its length divided by QUANTISED_LENGTH. So a value fits 16 bits, and
// a dot product fits 32. The rounding only widens the filter's slack, and never changes a result.
enum { QUANTISED_LENGTH = 32000 };
typedef int32_t Int16Pair;

// Consecutive panels, each 64-byte aligned, and their points' biases.
typedef struct {
    float *panels, *biases;
    size_t panel_count, dim;
    Int16Pair *quantised; // the same panels for filter_int16, with two dimensions in each entry
    float *units;
} Block;

typedef struct {
    const float *queries[TILE_QUERIES]; // centred
    const Int16Pair *quantised[TILE_QUERIES];
    float units[TILE_QUERIES], limits[TILE_QUERIES];
} Tile;

// The panels of a block in which one query has a survivor, and their scores: bias - dot product.
struct Hits {
    _Alignas(64) float scores[MAX_BLOCK_PANELS][PANEL_WIDTH];
    uint16_t panels[MAX_BLOCK_PANELS], lanes[MAX_BLOCK_PANELS]; // a bit for each survivor
    uint32_t count;
};

// The rows that survived one query's filter, with their estimates, in no order: see shortlist.h.
typedef struct {
    float *estimates;
    uint32_t *rows;
    size_t count;
} Shortlist;

// Rows that lie side by side, to be read by number. Each counts as multiplied by factors[row *
// factor_step].
typedef struct {
    const void *values;
    const float *factors;
    size_t dim, factor_step;
    ElementType element;
} ScaledRows;

enum { PAIR_ROWS = 4 };

// In a longer list, a binary search and a move are faster than CpuKernels.insert_sorted.
enum { MOST_SHIFTED_KEYS = 192 };

enum { MOST_RANKED_KEYS = 128 };

typedef struct {
    // As elements_widen().
    void (*widen)(const void *values, ElementType element, size_t count, float *floats);

    // panel[d][lane] = rows[lane][d] * scales[lane] - centre[d], and each lane's squared norm.
    void (*pack)(const float *const rows[PANEL_WIDTH], const float scales[PANEL_WIDTH],
                 const float *centre, size_t dim, float *panel, float squared_norms[PANEL_WIDTH]);

    // Optional. The same from rows of a narrower type, which are otherwise widened first.
    void (*pack_narrow)(const void *const rows[PANEL_WIDTH], ElementType element,
                        const float scales[PANEL_WIDTH], const float *centre, size_t dim,
                        float *panel, float squared_norms[PANEL_WIDTH]);

    // The same for one row, whose squared norm it returns.
    float (*centre)(const float *row, float scale, const float *centre, size_t dim, float *centred);

    // Appends to each query's hits. A score survives unless it is above the limit, so NaN does.
    void (*filter)(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]);

    // The int16 filter. These three are set together, on processors that multiply int16 faster than
    // floats. The first two take centred vectors and their units, and fill the last pair with a
    // zero if `dim` is odd.
    void (*quantise_panel)(const float *panel, const float units[PANEL_WIDTH], size_t dim,
                           Int16Pair *quantised);
    void (*quantise_query)(const float *query, float unit, size_t dim, Int16Pair *quantised);
    void (*filter_int16)(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]);

    // One bit for each score that survives.
    unsigned (*survivors)(const float scores[PANEL_WIDTH], float limit);

    // An upper bound on the k-th least finite score, which is close to it; or else infinity.
    float (*kth_bound)(const float *scores, size_t count, size_t k);

    // Drops the rows whose estimates are above the limit. The list has room for whole panels.
    void (*cut)(Shortlist *list, float limit);

    // Lists the lanes that still survive, from the hit `hit` on, until the list has `full` rows or
    // more. The block starts at `first_row`. Returns the next hit.
    size_t (*list_hits)(const Hits *hits, size_t hit, size_t first_row, float limit, size_t full,
                        Shortlist *list);

    // Counts the keys below each. Both arrays go on to whole panels. This sorts faster than
    // anything else up to `most_ranked_keys`, which is at most MOST_RANKED_KEYS.
    void (*rank_keys)(const int32_t *keys, size_t count, int32_t *ranks);
    size_t most_ranked_keys;

    // |a - b|², |a * a_scale - b * b_scale|² and a·b, in float64.
    double (*distance)(const float *a, const float *b, size_t dim);
    double (*scaled_distance)(const float *a, double a_scale, const float *b, double b_scale,
                              size_t dim);
    double (*product)(const float *a, const float *b, size_t dim);

    // The rest give squared distances in float32, by direct differences. A pair's bits never
    // depend on its place in the call, so graphs can tell a repeated pair by its distance.

    // From a scaled query to the chosen rows. `distances` has room for PAIR_ROWS more.
    void (*distances_to)(const float *query, const ScaledRows *rows, const int32_t *chosen,
                         size_t count, float *distances);

    // As distances_to, but -dot, and the rows' factors are ignored.
    void (*products_to)(const float *query, const ScaledRows *rows, const int32_t *chosen,
                        size_t count, float *distances);

    // From the PAIR_ROWS lanes of a panel that start at `lanes` to every point of a block, a row of
    // `distances` a lane. The same either way round.
    void (*pair_distances)(const float *lanes, const Block *block, float *distances);

    // Optional. Puts each of some distinct keys into a sorted list, which loses its last, unless
    // one there differs from it only in the two lowest bits. The list is aligned, and goes on to a
    // whole cache line. Returns the first place that changed, or at least `width`.
    size_t (*insert_sorted)(uint64_t *list, size_t width, const uint64_t *keys, size_t count);

    // Runs `rounds` of independent multiply-adds in registers; returns the operations done.
    double (*multiply_add_loop)(size_t rounds, float *sink);

    CodeKernels codes;
} CpuKernels;

typedef enum { ISA_AUTO, ISA_PLAIN, ISA_AVX2, ISA_AVX512, ISA_NEON, ISA_COUNT } Isa;

extern const char *const isa_names[ISA_COUNT + 1];

bool isa_supported(Isa isa);

// The best instruction set of this processor that is no higher than `cap`.
Isa isa_best(Isa cap);

CpuKernels cpu_kernels(Isa isa);

// Each is compiled with its own flags, and may be called only where isa_supported() says so.
void cpu_kernels_plain(CpuKernels *kernels);
void cpu_kernels_avx2(CpuKernels *kernels);
void cpu_kernels_avx2_int16(CpuKernels *kernels);
void cpu_kernels_avx2_pack(CpuKernels *kernels);
void cpu_kernels_avx2_rows(CpuKernels *kernels);
void cpu_kernels_avx512(CpuKernels *kernels);
void cpu_kernels_avx512_selection(CpuKernels *kernels);
void cpu_kernels_neon(CpuKernels *kernels);

// As vectors_row(), by the processor's own kernel.
static inline const float *cpu_widened_row(const CpuKernels *kernels, const Vectors *vectors,
                                           size_t row, float *buffer) {
    if (vectors->element == ELEMENT_FLOAT32)
        return vectors_address(vectors, row);
    kernels->widen(vectors_address(vectors, row), vectors->element, vectors->dim, buffer);
    return buffer;
}

// CpuKernels.survivors of up to MASKED_SCORES scores, which go on to a whole panel.
enum { MASKED_SCORES = 64 };
static inline uint64_t cpu_survivors_among(const CpuKernels *kernels, const float *scores,
                                           size_t count, float limit) {
    uint64_t lanes = 0;
    for (size_t first = 0; first < count; first += PANEL_WIDTH)
        lanes |= (uint64_t)kernels->survivors(scores + first, limit) << first;
    return count < MASKED_SCORES ? lanes & ((1ULL << count) - 1) : lanes;
}

// The plain pack of dimensions `first` to `dim`, adding to the norms: every pack's remainder.
void cpu_pack_rest(const float *const rows[PANEL_WIDTH], const float scales[PANEL_WIDTH],
                   const float *centre, size_t first, size_t dim, float *panel,
                   float squared_norms[PANEL_WIDTH]);

// The plain `centre`, and so every other's remainder.
float cpu_centre(const float *row, float scale, const float *centre, size_t dim, float *centred);

// Keeps the scores just written to hits->scores[hits->count], if any survived.
static inline void hits_keep(Hits *hits, size_t panel, unsigned lanes) {
    hits->panels[hits->count] = (uint16_t)panel;
    hits->lanes[hits->count] = (uint16_t)lanes;
    hits->count += lanes != 0;
}
