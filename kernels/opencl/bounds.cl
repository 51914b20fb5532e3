// The assignment step of k-means with Elkan's lower bounds (Elkan, 2003): what both shapes share.
//
// Each row keeps a lower bound on its distance to every centroid. When a centroid moves, its bounds
// fall by that much. Only a centroid whose bound is within the row's distance to its own centroid
// is a candidate, and has to be measured. That saves most distances once the centroids move little,
// and costs one float for each row and centroid.
//
// The rows are a scan's queries, and the centroids its points. The bounds lie in the batch's
// `scores`. A scan leaves its filter's scores there, which `raw` marks, and they become bounds when
// next read.

typedef struct {
    Rows centroids, rows;
    global Key *nearest;       // the batch's `best`
    global float *bounds;      // of each row, for the clusters rounded up to a multiple of 16
    global const float *moves; // of the centroids since the bounds were written; null for none
    uint raw, clusters, row_count, dim;
    float slack;
} Elkan;

// Mirrors CL_ELKAN_ARGUMENTS on the host.
#define ELKAN_PARAMETERS                                                                           \
    ROWS_PARAMETERS(centroids), ROWS_PARAMETERS(rows), global Key *nearest, global float *bounds,  \
        global const float *moves, uint raw, uint clusters, uint row_count, uint dim, float slack
#define ELKAN                                                                                      \
    { ROWS(centroids), ROWS(rows), nearest, bounds, moves, raw, clusters, row_count, dim, slack }

// Defines a function that brings up to date what a row has stored for the centroids from `first`
// on. A score becomes a bound by the inverse of limit_from_distance(), and if it is NaN bounds
// nothing. The bound of a centroid that has not moved stays as it is, so that repeated rounding
// does not lower it.
#define DEFINE_CURRENT_BOUNDS(name, type)                                                          \
    INLINE type name(const Elkan *elkan, uint row, uint first, type lower) {                       \
        if (elkan->raw) {                                                                          \
            const type halves = lower + elkan->rows.biases[row] - 4 * FLT_MIN * elkan->dim;        \
            lower = sqrt(fmax(halves, (type)0) * (2 / (1 + elkan->slack)));                        \
        }                                                                                          \
        if (!elkan->moves)                                                                         \
            return lower;                                                                          \
        const type moves = *(global const type *)(elkan->moves + first);                           \
        return select(lower, (lower - moves) * (1 - 2 * FLT_EPSILON), moves > 0);                  \
    }
DEFINE_CURRENT_BOUNDS(current_four, float4)
DEFINE_CURRENT_BOUNDS(current_sixteen, float16)

INLINE uint lowest_bit(uint bits) {
    return 31 - clz(bits & -bits);
}

INLINE uint joined_bits(int4 bits) {
    const int2 halves = bits.lo | bits.hi;
    return halves.x | halves.y;
}

// The exact distance, by which a scan ranks too.
Key measure_centroid(const Elkan *elkan, uint row, uint centroid) {
    return make_key(row_distance(elkan->centroids, centroid, elkan->rows, row, elkan->dim),
                    centroid);
}
