#include "tests/kernels/code_kernels.h"

#include "kernels/cpu/code_scanner.h"

#include <string.h>

enum { CODES = 7 * PANEL_WIDTH, MOST_DIM = 1120, MOST_WIDTH = 5 * PANEL_WIDTH };

typedef struct {
    const CodeKernels *own;
    CodeKernels plain;
    Random random;
    CpuCodes rows, panels;
    int8_t values[TILE_QUERIES][MOST_DIM + CODE_PADDING];
    CodedQuery queries[TILE_QUERIES];
} Fixture;

// The first code and the first query have the values that overflow most easily. The factors are
// powers of two, so that every score is exact.
static void fill(Fixture *fixture, CodeShape shape) {
    uint32_t words[MOST_DIM / 4 + 2];
    uint8_t *code = (uint8_t *)words;
    for (size_t place = 0; place < CODES; place++) {
        for (size_t i = 0; i < shape.bytes; i++)
            code[i] = place == 0 ? UINT8_MAX : (uint8_t)random_next(&fixture->random);
        *code_factors(shape, code) = (CodeFactors){place % 2 ? 0.5F : 1, (float)place};
        cpu_codes_write(&fixture->rows, place, code);
        cpu_codes_write(&fixture->panels, place, code);
    }
    const int most = fixture->own->most_query_value;
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        int sum = 0;
        for (size_t d = 0; d < MOST_DIM + CODE_PADDING; d++) {
            const int value = (int)random_below(&fixture->random, 2 * (size_t)most + 1) - most;
            fixture->values[q][d] = (int8_t)(q == 0 ? -most : value);
            sum += d < code_dim(shape) ? fixture->values[q][d] : 0;
        }
        fixture->queries[q] = (CodedQuery){fixture->values[q], 0.25F, .sum = (float)sum};
    }
}

static bool same_scores(const Fixture *fixture) {
    int32_t chosen[CODES];
    for (size_t i = 0; i < CODES; i++)
        chosen[i] = (int32_t)(i * 5 % CODES);
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        float own[CODES + PAIR_ROWS], plain[CODES + PAIR_ROWS];
        const CpuCodes *rows = &fixture->rows;
        fixture->own->score(&fixture->queries[q], rows->shape, rows->bytes, chosen, CODES - q, own);
        fixture->plain.score(&fixture->queries[q], rows->shape, rows->bytes, chosen, CODES - q,
                             plain);
        for (size_t i = 0; i < CODES - q; i++)
            if (own[i] != plain[i])
                return false;
    }
    return true;
}

// The hits have to be the panels in which a plain score passes the limit.
static bool are_hits(const Fixture *fixture, size_t q, size_t panels, float limit,
                     const Hits *hits) {
    size_t hit = 0;
    for (size_t panel = 0; panel < panels; panel++) {
        float scores[PANEL_WIDTH];
        unsigned lanes = 0;
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
            fixture->plain.score(&fixture->queries[q], fixture->rows.shape, fixture->rows.bytes,
                                 &(int32_t){(int32_t)(panel * PANEL_WIDTH + lane)}, 1,
                                 &scores[lane]);
            lanes |= (unsigned)(scores[lane] <= limit) << lane;
        }
        if (!lanes)
            continue;
        if (hit == hits->count || hits->panels[hit] != panel || hits->lanes[hit] != lanes)
            return false;
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
            if (hits->scores[hit][lane] != scores[lane])
                return false;
        hit++;
    }
    return hit == hits->count;
}

static bool same_hits(const Fixture *fixture, size_t count, size_t panels) {
    const float limits[TILE_QUERIES] = {INFINITY, 0, -300, -INFINITY, 50, -20000};
    const CodedQuery *queries[TILE_QUERIES];
    Hits hits[TILE_QUERIES];
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        queries[q] = &fixture->queries[q];
        hits[q].count = 0;
    }
    fixture->own->filter(&(CodedTile){queries, limits, count}, fixture->panels.shape,
                         (const uint32_t *)fixture->panels.bytes, panels, hits);
    for (size_t q = 0; q < count; q++)
        if (!are_hits(fixture, q, panels, limits[q], &hits[q]))
            return false;
    return true;
}

static const char *check_shape(Fixture *fixture, CodeShape shape) {
    Error error;
    const char *fault = NULL;
    if (cpu_codes_create(shape, CODES, false, &fixture->rows, &error) != STATUS_OK ||
        cpu_codes_create(shape, CODES, true, &fixture->panels, &error) != STATUS_OK)
        abort();
    fill(fixture, shape);
    if (!same_scores(fixture))
        fault = "score";
    for (size_t panels = 1; panels <= CODES / PANEL_WIDTH; panels++)
        if (!same_hits(fixture, TILE_QUERIES, panels) ||
            !same_hits(fixture, 1 + panels % 5, panels))
            fault = "filter";
    free(fixture->rows.bytes);
    free(fixture->panels.bytes);
    return fault;
}

// Small whole numbers, whose products are exact.
static bool same_products(Fixture *fixture, size_t count, size_t width) {
    enum { DIM = 9, MOST_ROWS = 8 };
    float rows[MOST_ROWS * DIM], weights[DIM * MOST_WIDTH];
    float own[MOST_ROWS * MOST_WIDTH], plain[MOST_ROWS * MOST_WIDTH];
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = rows[i % COUNT_OF(rows)] = (float)random_below(&fixture->random, 19) - 9;
    fixture->own->multiply(rows, count, &(Matrix){weights, DIM, width}, own);
    fixture->plain.multiply(rows, count, &(Matrix){weights, DIM, width}, plain);
    for (size_t i = 0; i < count * width; i++)
        if (own[i] != plain[i])
            return false;
    return true;
}

// A rotation keeps the length and spreads a lone value out. A code's error is small, and
// perpendicular to its vector.
static const char *check_encoding(const Fixture *fixture, size_t dim, int levels,
                                  double most_error) {
    float signs[MOST_DIM], values[MOST_DIM] = {0}, spare[MOST_DIM];
    uint8_t code[MOST_DIM];
    for (size_t d = 0; d < dim; d++) {
        signs[d] = d % 3 ? 1 : -1;
        values[d] = d == 5 ? 30 : sinf((float)(d * d));
    }
    double before = 0, after = 0, along = 0, error = 0;
    for (size_t d = 0; d < dim; d++)
        before += values[d] * values[d];
    const float *rotated = fixture->own->rotate(signs, dim, values, spare);
    const float scale = fixture->own->quantise(rotated, dim, levels, 0, code);
    for (size_t d = 0; d < dim; d++) {
        const double decoded = scale * (code[d] - 0.5 * (levels - 1));
        after += rotated[d] * rotated[d];
        along += decoded * rotated[d];
        error += pow(decoded - rotated[d], 2);
        if (fabsf(rotated[d]) > 15)
            return "rotate, which left a large value";
    }
    return fabs(after / before - 1) > 1e-5                                ? "rotate"
           : fabs(along / after - 1) > 1e-4 || error > most_error * after ? "quantise"
                                                                          : NULL;
}

const char *code_kernels_fault(const CpuKernels *kernels) {
    static const size_t bits[] = {8, 4, 1}, bytes[] = {4, 12, 32, 64, 68, 140};
    static const double most_errors[] = {1e-4, 0.02, 0.7};
    Fixture fixture = {.own = &kernels->codes, .random = random_stream(1, "kernels", 0)};
    code_kernels_plain(&fixture.plain);
    const char *fault = NULL;
    for (size_t b = 0; b < COUNT_OF(bits); b++) {
        for (size_t i = 0; i < COUNT_OF(bytes) && !fault; i++)
            fault = check_shape(&fixture, (CodeShape){bits[b], bytes[i]});
        for (size_t dim = 64; dim < MOST_DIM && !fault; dim = 3 * dim + 4)
            fault = check_encoding(&fixture, dim, 1 << bits[b], most_errors[b]);
    }
    for (size_t width = PANEL_WIDTH; width <= MOST_WIDTH && !fault; width += PANEL_WIDTH)
        if (!same_products(&fixture, 8, width) || !same_products(&fixture, 1, width))
            fault = "multiply";
    return fault;
}
