// The RMAT generator of graphs with skewed degrees (Chakrabarti, Zhan and Faloutsos, 2004). An edge
// is placed by choosing a quadrant of the adjacency matrix at random, then a quadrant of that, and
// so on. Each edge depends only on its number, so edges can be generated in parallel.
// kernels/opencl/pipeline.cl generates the same edges.
#pragma once

#include "base/csr_build.h"
#include "base/random.h"

enum { RMAT_EDGES_PER_VERTEX = 16, RMAT_MOST_SCALE = 30 };

// The cumulative probabilities of the quadrants (0.57, 0.19, 0.19 and 0.05), out of 65,536.
enum { RMAT_A = 37356, RMAT_B = 49807, RMAT_C = 62259 };

typedef struct {
    unsigned scale;
    uint64_t stream;
} Rmat;

static inline Rmat rmat_of(size_t scale, uint64_t seed) {
    return (Rmat){(unsigned)scale, random_stream(seed, "rmat", 0).state};
}

static inline size_t rmat_vertices(const Rmat *rmat) {
    return (size_t)1 << rmat->scale;
}

static inline size_t rmat_edges(const Rmat *rmat) {
    return RMAT_EDGES_PER_VERTEX * rmat_vertices(rmat);
}

// Permutes the vertex numbers, so that a number says nothing about a degree. Vertex 0, the largest
// hub, keeps its number.
static inline uint32_t rmat_scramble(uint32_t vertex, unsigned scale) {
    const uint32_t mask = (1U << scale) - 1;
    vertex = vertex * 0x9e3779b1 & mask;
    vertex ^= vertex >> (scale + 1) / 2;
    vertex = vertex * 0x85ebca6b & mask;
    return vertex ^ vertex >> (scale + 1) / 2;
}

// The weight is uniform in [0, 1).
static inline Arc rmat_edge(const Rmat *rmat, uint64_t edge) {
    Random random = {.state = rmat->stream + edge};
    random.state = random_next(&random);
    const float weight = (float)(random.state >> 40) * 0x1p-24F;
    uint32_t from = 0, to = 0;
    uint64_t bits = 0;
    for (unsigned level = 0; level < rmat->scale; level++, bits >>= 16) {
        if (level % 4 == 0)
            bits = random_next(&random);
        const uint32_t draw = bits & 0xffff;
        from = from << 1 | (draw >= RMAT_B);
        to = to << 1 | ((draw >= RMAT_A) ^ (draw >= RMAT_B) ^ (draw >= RMAT_C));
    }
    return (Arc){rmat_scramble(from, rmat->scale), rmat_scramble(to, rmat->scale), weight};
}
