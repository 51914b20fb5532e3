// Rows on the device, the bounds of the scan's filter, and exact distances. kernels/space.h
// explains the formulas. A program is built for one metric, with COSINE and IP defined as 0 or 1.
//
// All arithmetic is float32, since float64 is optional in OpenCL and slow on most GPUs. Where
// float32 would lose too much, a second float carries the rounding error.

// For cosine a row's 1 / norm is x * (y + z): a power of two, and a float with its rounding error.
// Under IP only queries have one, a power of two, and distances are those of the scaled query.
typedef float4 Scale;

typedef struct {
    global const void *values;  // read through elements.cl
    global const Scale *scales; // null unless COSINE, or IP and queries
    global const float *biases;
} Rows;

#define ROWS_PARAMETERS(rows)                                                                      \
    global const void *rows##_values, global const Scale *rows##_scales,                           \
        global const float *rows##_biases
#define ROWS(rows)                                                                                 \
    { rows##_values, rows##_scales, rows##_biases }

INLINE global const void *row_values(Rows rows, uint row, uint dim, ElementType element) {
    return value_address(rows.values, (size_t)row * dim, element);
}

Scale scale_of(Rows rows, uint row) {
    return COSINE ? rows.scales[row] : (Scale)(1, 1, 0, 0);
}

float scaled(float value, Scale scale) {
    return COSINE ? value * scale.x * scale.y : value;
}

// One value of a row, times its scale. The row may be a query.
INLINE float scaled_value(Rows rows, uint row, uint d, uint dim, ElementType element) {
    const float value = load_value(row_values(rows, row, dim, element), d, element);
    if (IP && rows.scales)
        return value * rows.scales[row].x * rows.scales[row].y;
    return scaled(value, scale_of(rows, row));
}

// A distance as an integer of the same order: see base/float_bits.h. Only IP has negative ones.
uint distance_bits(float distance) {
    const uint bits = as_uint(distance);
    return !IP ? bits : bits >> 31 ? ~bits : bits | 0x80000000u;
}

float distance_from_bits(uint bits) {
    return as_float(!IP ? bits : bits >> 31 ? bits & INT_MAX : ~bits);
}

float least_of(float4 values) {
    return fmin(fmin(values.x, values.y), fmin(values.z, values.w));
}

float bias_from_norm(float squared_norm, float slack) {
    if (IP)
        return -slack * sqrt(squared_norm + FLT_MIN * 65536);
    return squared_norm < 1e37f ? 0.5f * (1 - slack) * squared_norm : -INFINITY;
}

float limit_from_distance(float distance, float query_bias, float slack, uint dim) {
    if (IP) // the distance rounded too, but by less than a bias has to spare
        return distance;
    const float widened = COSINE ? distance + 4 * FLT_EPSILON : distance;
    return 0.5f * (1 + slack) * widened * widened + 4 * FLT_MIN * dim - query_bias;
}

// Scaling is carried to twice float32's precision, so the difference keeps its own full precision
// however close the directions are. Equal vectors give exactly 0.
float8 difference(float8 a, Scale a_scale, float8 b, Scale b_scale) {
    if (!COSINE)
        return a - b;
    a *= a_scale.x;
    b *= b_scale.x;
    const float8 b_high = b * b_scale.y;
    const float8 b_low = fma(b, (float8)b_scale.z, fma(b, (float8)b_scale.y, -b_high));
    return fma(a, (float8)a_scale.z, fma(a, (float8)a_scale.y, -b_high)) - b_low;
}

float squared_differences(global const void *point, Scale point_scale, global const void *query,
                          Scale query_scale, uint dim, float factor) {
    float8 sums = 0;
    uint d = 0;
    while (d + 8 <= dim) {
        float8 block = 0; // one long sum would round more
        for (const uint end = min(d + 256, dim); d + 8 <= end; d += 8) {
            const float8 step = difference(load_eight(point, d, POINTS), point_scale,
                                           load_eight(query, d, QUERIES), query_scale) *
                                factor;
            block += step * step;
        }
        sums += block;
    }
    const float4 halves = sums.lo + sums.hi;
    float sum = (halves.x + halves.z) + (halves.y + halves.w);
    for (; d < dim; d++) {
        const float8 a = load_value(point, d, POINTS), b = load_value(query, d, QUERIES);
        const float step = difference(a, point_scale, b, query_scale).s0 * factor;
        sum += step * step;
    }
    return sum;
}

// Defines a function that adds a * b to `sum`, and what that rounds away to `lost`. The product is
// a statement of its own, which a compiler may not fuse into the next.
#define DEFINE_ADD_PRODUCT(name, type)                                                             \
    void name(type a, type b, type *sum, type *lost) {                                             \
        const type product = a * b;                                                                \
        const type total = *sum + product, added = total - *sum;                                   \
        *lost += ((*sum - (total - added)) + (product - added)) + fma(a, b, -product);             \
        *sum = total;                                                                              \
    }
DEFINE_ADD_PRODUCT(add_product, float)
DEFINE_ADD_PRODUCT(add_products, float8)

// -point·query, summed to twice float32's precision, so that it keeps its own full precision when
// the terms cancel. Overflow gives -infinity, which comes first and is refused by the host.
float negated_product(global const void *point, global const void *query, Scale scale, uint dim) {
    float8 sums = 0, losses = 0;
    uint d = 0;
    for (; d + 8 <= dim; d += 8)
        add_products(load_eight(point, d, POINTS),
                     load_eight(query, d, QUERIES) * scale.x * scale.y, &sums, &losses);
    float lanes[8], sum = 0, lost = dot(losses.lo + losses.hi, (float4)1);
    vstore8(sums, 0, lanes);
    for (uint lane = 0; lane < 8; lane++)
        add_product(lanes[lane], 1, &sum, &lost);
    for (; d < dim; d++)
        add_product(load_value(point, d, POINTS), load_value(query, d, QUERIES) * scale.x * scale.y,
                    &sum, &lost);
    return isfinite(sum + lost) ? 0 - (sum + lost) : -INFINITY;
}

// The plain Euclidean distance between a scaled point `a` and a scaled query `b`, or -dot.
float row_distance(Rows a, uint a_row, Rows b, uint b_row, uint dim) {
    global const void *a_values = row_values(a, a_row, dim, POINTS);
    global const void *b_values = row_values(b, b_row, dim, QUERIES);
    if (IP)
        return negated_product(a_values, b_values, b.scales[b_row], dim);
    const Scale a_scale = scale_of(a, a_row), b_scale = scale_of(b, b_row);
    if (COSINE && (a_scale.y == 0 || b_scale.y == 0))
        return M_SQRT2_F; // a zero vector is at a right angle to everything
    const float sum = squared_differences(a_values, a_scale, b_values, b_scale, dim, 1);
    if (COSINE)
        return sum < PARALLEL_SQUARED_CHORD ? 0 : sqrt(sum);
    if (sum > 1e-25f && sum < 1e37f)
        return sqrt(sum);
    // The squares left float32's range, though their root may not.
    const float factor = sum < 1 ? 0x1p90f : 0x1p-80f;
    return sqrt(squared_differences(a_values, a_scale, b_values, b_scale, dim, factor)) *
           (sum < 1 ? 0x1p-90f : 0x1p80f);
}
